#include "aggregate/import/calls.h"

#include "profile/call_kinds.h"
#include "profile/values.h"

static const struct raw_node *timed_call_of(const struct raw_thread *raw,
					    const struct raw_node *node)
{
	const struct raw_node *parent = raw_node_at(raw, node->parent);
	return node->kind == RAW_CELL && parent->kind == RAW_CALL ? parent : NULL;
}

// The site's call on one file.
static int file_context(struct thread_import *import, guint site, uint32_t file)
{
	int caller = context_at(import->places->profile, import->site_contexts[site])->parent;
	return import_call_context(import, caller, raw_site_at(import->raw, site), file);
}

// The call that the thread was in when its record ended.
static void add_open_call(struct thread_import *import)
{
	const struct raw_thread *raw = import->raw;
	struct thread *thread = &import->result.thread;
	guint site = raw->open_site - 1;
	thread->last_context = import->site_contexts[site];
	const uint32_t sightings[] = {raw->last_node, raw->asleep_node};
	for (size_t i = 0; i < G_N_ELEMENTS(sightings); i++)
		if (raw_node_at(raw, sightings[i])->kind == RAW_CALL &&
		    raw_node_at(raw, sightings[i])->which == site)
			thread->last_context = import->nodes[sightings[i]].context;
	if (raw->open_file && call_type_of(raw_site_at(raw, site)->name).time == TIME_IO)
		thread->last_context = file_context(import, site, raw->open_file);
	thread->unseen_s = 0;
	thread->open_call_s = (double)MAX(raw->open_ns, 1) / 1e9;
	values_add_time(import->result.values, thread->last_context, (double)raw->open_ns);
}

// Calls on files have a site for each stack. Moves what is known by file out of `rest`, which
// begins as a copy of the sites.
static void add_file_uses(struct thread_import *import, struct raw_file_use *rest)
{
	for_each (const struct raw_file_use, use, import->raw->file_uses) {
		struct raw_file_use *left = &rest[use->site];
		// The site was written first, and so may lack the last calls.
		struct raw_file_use own = {use->site, use->file, MIN(use->calls, left->calls),
					   MIN(use->ns, left->ns), MIN(use->bytes, left->bytes)};
		int context = file_context(import, use->site, use->file);
		values_append(import->result.values,
			      (struct value){context, METRIC_CALLS, own.calls, own.bytes});
		values_add_time(import->result.values, context, (double)own.ns);
		// Bytes that arrive after the call, and the open call, have no file of their own.
		*left = (struct raw_file_use){
			use->site, left->calls - own.calls > 1 ? 0 : use->file,
			left->calls - own.calls, left->ns - own.ns, left->bytes - own.bytes};
	}
}

static int site_context(struct thread_import *import, const struct raw_site *site,
			const struct stacks *stacks)
{
	if (stacks->is_seen)
		return stacks->context;
	int caller = places_code(import->places, process_module(import->process, site->module),
				 site->address);
	int region = process_region(import->process, site->region);
	return import_call_context(import, import_bare_context(import, caller, region), site, 0);
}

static void add_site(struct thread_import *import, guint index, const struct stacks *stacks,
		     const struct raw_file_use *rest)
{
	const struct raw_site *site = raw_site_at(import->raw, index);
	struct thread *thread = &import->result.thread;
	int context =
		rest->file ? file_context(import, index, rest->file) : import->site_contexts[index];
	values_append(import->result.values,
		      (struct value){context, METRIC_CALLS, rest->calls, rest->bytes});
	if (stacks->ns == 0)
		values_add_time(import->result.values, context, (double)rest->ns);
	if (call_is_setup(site->name))
		thread->setup_s += (double)site->ns / 1e9;
	if (import->raw->open_site == index + 1)
		add_open_call(import);
	if (call_type_of(site->name).kind == CALL_ABORT) {
		thread->ended_process = true;
		thread->unseen_s = 0;
		thread->last_context = context_at(import->places->profile, context)->parent;
	}
}

void import_calls(struct thread_import *import)
{
	const struct raw_thread *raw = import->raw;
	g_autofree struct stacks *stacks = g_new0(struct stacks, raw->sites->len + 1);
	for (guint i = 1; i < raw->nodes->len; i++) {
		const struct raw_node *node = raw_node_at(raw, i), *call = timed_call_of(raw, node);
		if (call)
			stacks_add(&stacks[call->which], import->nodes[i].context,
				   node->which == RAW_CALL_NS ? (double)node->value : 0);
	}
	g_autofree struct raw_file_use *rest = g_new0(struct raw_file_use, raw->sites->len + 1);
	for (guint i = 0; i < raw->sites->len; i++) {
		const struct raw_site *site = raw_site_at(raw, i);
		rest[i] = (struct raw_file_use){i, 0, site->calls, site->ns, site->bytes};
		import->site_contexts[i] = site_context(import, site, &stacks[i]);
	}
	add_file_uses(import, rest);
	for (guint i = 1; i < raw->nodes->len; i++) {
		const struct raw_node *node = raw_node_at(raw, i), *call = timed_call_of(raw, node);
		if (call && node->which == RAW_CALL_NS && node->value)
			values_add_time(import->result.values, import->nodes[i].context,
					(double)rest[call->which].ns * (double)node->value /
						stacks[call->which].ns);
	}
	for (guint i = 0; i < raw->sites->len; i++)
		add_site(import, i, &stacks[i], &rest[i]);
}
