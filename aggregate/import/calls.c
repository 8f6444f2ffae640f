#include "aggregate/import/calls.h"

#include "profile/call_kinds.h"
#include "profile/values.h"

static const struct raw_node *timed_call_of(const struct raw_thread *raw,
					    const struct raw_node *node)
{
	const struct raw_node *parent = raw_node_at(raw, node->parent);
	return node->kind == RAW_CELL && parent->kind == RAW_CALL ? parent : NULL;
}

// The call that the thread was in when its record ended.
static void add_open_call(struct thread_import *import, int site_context)
{
	const struct raw_thread *raw = import->raw;
	struct thread *thread = &import->result.thread;
	const struct raw_node *last = raw_node_at(raw, raw->last_node);
	bool seen_in_it = last->kind == RAW_CALL && last->which == raw->open_site - 1;
	thread->last_context = seen_in_it ? import->nodes[raw->last_node].context : site_context;
	thread->unseen_s = 0;
	thread->open_call_s = (double)MAX(raw->open_ns, 1) / 1e9;
	values_add_time(import->result.values, thread->last_context, (double)raw->open_ns);
}

static int site_context(struct thread_import *import, const struct raw_site *site,
			const struct stacks *stacks)
{
	if (stacks->is_seen)
		return stacks->context;
	int caller = places_code(import->places, process_module(import->process, site->module),
				 site->address);
	int region = process_region(import->process, site->region);
	return import_call_context(import, import_bare_context(import, caller, region), site);
}

static void add_site(struct thread_import *import, guint index, const struct stacks *stacks)
{
	const struct raw_site *site = raw_site_at(import->raw, index);
	struct thread *thread = &import->result.thread;
	int context = import->site_contexts[index] = site_context(import, site, stacks);
	values_append(import->result.values,
		      (struct value){context, METRIC_CALLS, site->calls, site->bytes});
	if (stacks->ns == 0)
		values_add_time(import->result.values, context, (double)site->ns);
	if (call_is_setup(site->name))
		thread->setup_s += (double)site->ns / 1e9;
	if (import->raw->open_site == index + 1)
		add_open_call(import, context);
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
	for (guint i = 1; i < raw->nodes->len; i++) {
		const struct raw_node *node = raw_node_at(raw, i), *call = timed_call_of(raw, node);
		if (call && node->which == RAW_CALL_NS && node->value)
			values_add_time(import->result.values, import->nodes[i].context,
					(double)raw_site_at(raw, call->which)->ns *
						(double)node->value / stacks[call->which].ns);
	}
	for (guint i = 0; i < raw->sites->len; i++)
		add_site(import, i, &stacks[i]);
}
