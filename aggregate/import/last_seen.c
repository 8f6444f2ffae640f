#include "aggregate/import/last_seen.h"

static void add_sleep(struct thread_import *import)
{
	const struct raw_thread *raw = import->raw;
	struct thread *thread = &import->result.thread;
	if (!raw->open_site && !import->is_in_construct)
		thread->last_context = import->nodes[raw->asleep_node].context;
	thread->unseen_s = 0;
	thread->asleep_s = (double)MIN(raw->asleep_ns, raw->wall_ns) / 1e9;
	thread->awaited = raw->awaited;
	thread->awaited_thread = (int)raw->awaited_thread;
}

// A thread that only polls now and then, between its work, is not waiting.
static bool mostly_polls(const struct raw_thread *raw, uint64_t ns)
{
	double polling_ns = 0;
	for_each (const struct raw_site, site, raw->sites)
		polling_ns += (double)site->failed_ns + (double)site->between_polls_ns;
	return polling_ns > (double)MIN(ns, raw->cpu_ns) / 2;
}

static void add_partners(struct thread_import *import)
{
	const struct raw_thread *raw = import->raw;
	const struct raw_partner *first = &g_array_index(raw->partners, struct raw_partner, 0);
	bool polls = raw_site_at(raw, raw_node_at(raw, first->node)->which)->failed_polls;
	if (polls && !mostly_polls(raw, first->ns))
		return;
	if (polls) {
		import->result.thread.last_context = import->nodes[first->node].context;
		import->result.thread.open_call_s = (double)first->ns / 1e9;
	}
	import->result.partners = g_array_new(FALSE, FALSE, sizeof(struct partner));
	for_each (const struct raw_partner, it, raw->partners) {
		bool has_tag = it->role <= RAW_PROBES && it->tag >= 0;
		struct partner partner = {NONE,
					  it->role,
					  MAX(it->peer, NONE),
					  has_tag ? it->tag : NONE,
					  it->members,
					  it->is_optional || polls,
					  (int64_t)it->communicator,
					  it->bytes};
		if (it->peer != RAW_OTHER_JOB)
			g_array_append_val(import->result.partners, partner);
	}
}

void import_last_seen(struct thread_import *import)
{
	const struct raw_thread *raw = import->raw;
	if (raw->alive && raw->asleep_node && !import->result.thread.ended_process)
		add_sleep(import);
	if (raw->alive && raw->partners->len)
		add_partners(import);
}
