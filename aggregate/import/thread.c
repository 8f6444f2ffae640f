#include "aggregate/import/thread.h"

#include "aggregate/import/calls.h"
#include "aggregate/import/last_seen.h"
#include "aggregate/import/memory.h"
#include "aggregate/import/states.h"
#include "aggregate/import/timeline.h"
#include "aggregate/openmp/import.h"
#include "aggregate/trace/import.h"
#include "profile/values.h"

static void add_events(struct thread_import *import)
{
	double scales[RAW_MAX_EVENTS];
	import->result.throttled =
		counts_scale(import->process->raw, import->raw, import->process->events, scales);
	for (guint i = 1; i < import->raw->nodes->len; i++) {
		const struct raw_node *node = raw_node_at(import->raw, i);
		if (!raw_node_is_event(node) || !node->count)
			continue;
		const struct event_target *target =
			&import->process->events[node->which - RAW_FIRST_EVENT];
		struct value value = {
			import_sample_context(import, &import->nodes[i]), target->metric,
			node->count,
			amount_from((double)node->value * scales[node->which - RAW_FIRST_EVENT])};
		if (target->metric != NONE)
			values_append(import->result.values, value);
		value.metric = target->second_metric;
		if (target->second_metric != NONE)
			values_append(import->result.values, value);
	}
}

// From a cell's value to ns. Inside a timed call the timer has the time, and samples only tell that
// stacks are whole.
static double sample_scale(const struct thread_import *import, const struct raw_node *cell)
{
	const struct reconciled_times *reconciled = &import->reconciled;
	const struct raw_node *place = raw_node_at(import->raw, cell->parent);
	if (raw_node_is_timed(place))
		return 0;
	double scale =
		cell->which == RAW_SAMPLED_NS ? reconciled->sample_scale : reconciled->cycle_scale;
	return raw_node_is_profiler_mark(place) ? scale * reconciled->own_share : scale;
}

static void add_samples(struct thread_import *import)
{
	struct thread *thread = &import->result.thread;
	struct value_writer writer = {import->result.values, 0, {0}};
	for (guint i = 1; i < import->raw->nodes->len; i++) {
		const struct raw_node *node = raw_node_at(import->raw, i);
		if (import->raw->source == RAW_TIMER && node->reason &&
		    node->which == RAW_KERNEL_NS) {
			thread->samples += (int64_t)node->count;
			import->result.complete_stacks +=
				import->nodes[i].is_cut ? 0 : (int64_t)node->count;
		}
		if (!raw_node_is_time(import->raw, node) || !node->count)
			continue;
		const struct placed_node *placed = &import->nodes[i];
		double ns = (double)node->value * sample_scale(import, node);
		value_writer_add(&writer,
				 (struct value){import_sample_context(import, placed), METRIC_TIME,
						node->count, amount_from(ns)});
		if (!placed->is_profiler && !placed->is_runtime)
			thread->time_s[TIME_COMPUTE] += ns / 1e9;
		if ((placed->is_untimed && import->raw->number) || import->raw->is_in_league)
			thread->untimed_s += ns / 1e9;
		thread->samples += (int64_t)node->count;
		if (!placed->is_cut)
			import->result.complete_stacks += (int64_t)node->count;
	}
	value_writer_flush(&writer);
}

// A thread that nearly always sleeps, such as a shell's, would bury the rest under its blocked
// time.
static bool is_working(const struct thread_import *import)
{
	// MPI's own threads run while it starts, which is much of a short run.
	const double least_busy = 0.05, least_busy_for_mpi = 0.5;
	const struct raw_thread *raw = import->raw;
	const struct thread *thread = &import->result.thread;
	// A member of an OpenMP team that sleeps through serial code is what the user needs to see.
	for (guint i = 1; i < raw->nodes->len && raw->number; i++)
		if (raw_node_at(raw, i)->kind == RAW_FRAME &&
		    module_is_openmp(import->places->profile,
				     process_module(import->process, raw_node_at(raw, i)->which)))
			return true;
	return thread->in_teams || thread->time_s[TIME_MPI] > 0 ||
	       thread->user_s + thread->kernel_s + thread->time_s[TIME_IO] >
		       (raw->is_mpi_helper ? least_busy_for_mpi : least_busy) *
			       (thread->wall_s - thread->no_cpu_s);
}

static struct thread thread_row(const struct thread_import *import)
{
	const struct raw_thread *raw = import->raw;
	const struct reconciled_times *reconciled = &import->reconciled;
	// A call that has ended is no longer where the thread is.
	uint32_t last = raw->last_node;
	if (raw_node_at(raw, last)->kind == RAW_CALL)
		last = raw_node_at(raw, last)->parent;
	struct thread thread = {.number = (int)raw->number,
				.lives = (int)raw->threads,
				.ended_process = raw->faulted,
				.clock_khz = raw->clock_khz,
				.cpus = profile_intern(import->places->profile,
						       raw->cpus && *raw->cpus ? raw->cpus : NULL),
				.unseen_s = (double)MIN(raw->unseen_ns, raw->wall_ns) / 1e9,
				.wall_s = (double)raw->wall_ns / 1e9,
				.user_s = reconciled->user / 1e9,
				.kernel_s = reconciled->kernel / 1e9,
				.no_cpu_s = reconciled->no_cpu / 1e9,
				.blocked_s = reconciled->blocked / 1e9,
				.times_io = import->process->raw->times_io,
				.in_teams = raw->constructs->len > 0,
				.largest_team = raw->largest_team,
				.last_context = raw->alive ? import->nodes[last].context : NONE};
	for (int kind = 0; kind < TIME_KINDS; kind++)
		thread.time_s[kind] = reconciled->calls[kind] / 1e9;
	return thread;
}

static void add_log(struct thread_import *import)
{
	const struct raw_thread *raw = import->raw;
	g_autofree int *of_nodes = g_new(int, raw->nodes->len),
		       *of_intervals = g_new(int, raw->intervals->len + 1);
	for (guint i = 0; i < raw->nodes->len; i++)
		of_nodes[i] = import->nodes[i].context;
	for (guint i = 0; i < raw->intervals->len; i++) {
		const struct raw_interval *it =
			&g_array_index(raw->intervals, struct raw_interval, i);
		of_intervals[i] = it->activity == RAW_IN_KERNEL || it->activity == RAW_BLOCKED
					  ? import_activity_context(import, it->node, it->activity)
					  : of_nodes[it->node];
	}
	thread_log_init(&import->result.thread_log, import->process->raw, raw,
			&(struct raw_contexts){of_nodes, import->site_contexts, of_intervals,
					       import->result.thread.last_context});
}

struct imported_thread thread_import(struct places *places, const struct imported_process *process,
				     const struct raw_thread *raw)
{
	g_autofree struct placed_node *nodes = g_new(struct placed_node, raw->nodes->len);
	g_autofree int *site_contexts = g_new(int, raw->sites->len + 1);
	struct thread_import import = {
		places,
		process,
		raw,
		reconcile_times(raw, process->raw->rate_hz),
		nodes,
		site_contexts,
		.result = {.values = g_byte_array_new(), .pauses = g_byte_array_new()}};
	import_place_nodes(&import);
	import.result.thread = thread_row(&import);
	import.result.thread.working = is_working(&import);
	openmp_import(&import);
	add_samples(&import);
	add_events(&import);
	import_calls(&import);
	import_last_seen(&import);
	import_memory(&import);
	import_timeline(&import);
	import_states(&import);
	import.result.blobs.trace = trace_import_key(&import);
	add_log(&import);
	return import.result;
}
