// OpenMP's teams count themselves. Any other working thread counts from its start to its end,
// except in the long pauses on its timeline, as while it waits for others to end.
#include "aggregate/import/concurrency.h"

#include "aggregate/openmp/import.h"

#include <math.h>

// Threads overlap for a moment as they start and end, and libraries run short ones of their own. So
// a count must hold for this long in all, and for this share of the run.
static const double LEAST_S = 0.01, LEAST_SHARE = 0.01;

struct edge {
	double at_s;
	int step; // 1 where a thread begins to work, and -1 where it stops
};

struct sweep {
	const struct raw_process *raw;
	uint64_t origin_ticks;
	double run_s;
	int most_in_teams;
	GArray *edges;
};

static void add_work(const struct sweep *sweep, double from_s, double to_s)
{
	if (from_s < to_s)
		g_array_append_vals(sweep->edges, (struct edge[]){{from_s, 1}, {to_s, -1}}, 2);
}

static bool is_pause(const struct raw_thread *thread, guint index)
{
	uint32_t slot = g_array_index(thread->timeline, uint32_t, index);
	const struct raw_node *node = raw_node_at(thread, slot >> 2);
	return !slot || (slot & 3) == RAW_BLOCKED ||
	       (node->kind == RAW_OPENMP &&
		raw_construct_at(thread, node->which)->kind == RAW_OMP_IDLE);
}

static void add_thread(const struct sweep *sweep, const struct raw_thread *raw,
		       const struct thread *thread)
{
	double tick_s = sweep->raw->clock.ns_per_tick / 1e9, period_s = 1.0 / sweep->raw->rate_hz;
	double start_s =
		raw->start_ticks ? (double)(raw->start_ticks - sweep->origin_ticks) * tick_s : 0;
	double span_s = thread->lives > 1 ? sweep->run_s - start_s : thread->wall_s;
	double slot_s = thread->slot_s, margin_s = slot_s + period_s;
	// Many short pauses between two samples look like one, as long as the usual gap between the
	// thread's samples. And a timeline is empty for threads that end before their first sample.
	double gap_s = span_s / (double)MAX(thread->samples, 1);
	double shortest_s = MIN(2 * MAX(gap_s, margin_s), span_s / 2);
	double longest_s = span_s - (thread->wall_s - thread->blocked_s) + margin_s;
	if (sweep->most_in_teams && openmp_is_worker(raw)) {
		shortest_s = 0;
		longest_s = INFINITY;
	} else if (!raw->start_ticks) {
		shortest_s = INFINITY;
	}
	double from_s = 0;
	guint slots = raw->timeline->len;
	for (guint first = 0, end = 0; first <= slots; first = ++end) {
		while (end < slots && is_pause(raw, end))
			end++;
		double stops_s = first * slot_s, resumes_s = end < slots ? end * slot_s : span_s;
		if (resumes_s - stops_s <= shortest_s || resumes_s - stops_s > longest_s)
			continue;
		// The ends of a pause are known only to within a sample.
		add_work(sweep, start_s + from_s, start_s + stops_s - margin_s);
		from_s = resumes_s + margin_s;
	}
	add_work(sweep, start_s + from_s, start_s + span_s);
}

DEFINE_ORDER(by_time, struct edge, item->at_s)

// The highest count that has `least_s` at it and above it. `seconds` is by count, up to `most`.
static int highest_with(const double *seconds, int most, double least_s)
{
	for (double sum_s = 0; most > 1 && (sum_s += seconds[most]) < least_s;)
		most--;
	return most;
}

static int most_by_time(GArray *edges, int threads, double least_s)
{
	g_autofree double *seconds = g_new0(double, threads + 1);
	g_array_sort(edges, by_time);
	const struct edge *edge = (const struct edge *)edges->data;
	int count = 0;
	for (guint i = 0; i + 1 < edges->len; i++) {
		count += edge[i].step;
		seconds[CLAMP(count, 0, threads)] += edge[i + 1].at_s - edge[i].at_s;
	}
	return highest_with(seconds, threads, least_s);
}

DEFINE_ORDER(descending, double, -*item)

void concurrency_measure(const struct raw_process *raw, struct imported_thread *threads)
{
	g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(struct edge));
	struct sweep sweep = {raw, UINT64_MAX, .edges = edges};
	for (guint i = 0; i < raw->threads->len; i++) {
		const struct raw_thread *thread = raw->threads->pdata[i];
		sweep.run_s = MAX(sweep.run_s, threads[i].thread.wall_s);
		sweep.most_in_teams = MAX(sweep.most_in_teams, thread->most_in_teams);
		if (thread->start_ticks)
			sweep.origin_ticks = MIN(sweep.origin_ticks, thread->start_ticks);
	}
	g_autofree double *cpu_s = g_new0(double, raw->threads->len + 1);
	int working = 0;
	for (guint i = 0; i < raw->threads->len; i++) {
		const struct thread *thread = &threads[i].thread;
		if (!thread->working)
			continue;
		cpu_s[++working] = thread->user_s + thread->kernel_s;
		add_thread(&sweep, raw->threads->pdata[i], thread);
	}
	// On a busy host, a thread with next to nothing to do may live long.
	qsort(cpu_s + 1, working, sizeof *cpu_s, descending);
	int most = MIN(most_by_time(edges, working, MAX(LEAST_S, LEAST_SHARE * sweep.run_s)),
		       highest_with(cpu_s, working, LEAST_S));
	for (guint i = 0; i < raw->threads->len; i++)
		threads[i].thread.at_once = MAX(MAX(most, sweep.most_in_teams), 1);
}
