#include "analysis/summaries/summarize.h"

#include "analysis/regions.h"
#include "analysis/summaries/attribution.h"
#include "analysis/summaries/construct_rows.h"
#include "analysis/summaries/growth.h"
#include "analysis/summaries/memory_rows.h"
#include "analysis/summaries/rank_sums.h"
#include "analysis/summaries/sampled_work.h"
#include "analysis/summaries/wait_rows.h"
#include "analysis/summaries/work_rows.h"
#include "profile/tree_nodes.h"
#include "profile/work.h"

#include <string.h>

struct summary {
	struct profile *profile;
	struct attribution attribution;
	int metrics;
	struct measure *job; // by slot, then metric
};

static void add_ranks(struct summary *summary, const GArray *threads, rank_adder *add, void *data)
{
	struct sum_plan plan;
	sum_plan_init(&plan, summary->profile, &summary->attribution);
	struct rank_sums sums;
	rank_sums_init(&sums, &plan);
	add(data, &sums, &plan, threads);
	sum_plan_deinit(&plan);
	summary->job = rank_sums_finish(&sums, summary->profile);
	rank_sums_deinit(&sums);
}

// Returns the measures by row, then metric.
static struct measure *measure_rows(struct summary *summary)
{
	int metrics = summary->metrics;
	struct measure *rows = g_new0(
		struct measure, (size_t)profile_count(summary->profile, TABLE_ROWS) * metrics + 1);
	// Children come after their parents.
	const struct attribution *attribution = &summary->attribution;
	for (int slot = attribution->slots; slot--;) {
		int parent = attribution->parents[slot];
		struct measure *own = &summary->job[(size_t)slot * metrics];
		struct measure *above =
			parent == NONE ? NULL : &summary->job[(size_t)parent * metrics];
		for (int metric = 0; metric < metrics; metric++) {
			own[metric].total += own[metric].self;
			own[metric].total_samples += own[metric].samples;
			if (above) {
				above[metric].total += own[metric].total;
				above[metric].total_samples += own[metric].total_samples;
			}
		}
		for_each_link (link, attribution, attribution_of_slot(attribution, slot)) {
			struct measure *sum = &rows[(size_t)link->row * metrics];
			for (int metric = 0; link->self && metric < metrics; metric++) {
				sum[metric].self += own[metric].self;
				sum[metric].samples += own[metric].samples;
			}
			for (int metric = 0; link->total && metric < metrics; metric++) {
				sum[metric].total += own[metric].total;
				sum[metric].total_samples += own[metric].total_samples;
			}
			int *heaviest = &row_at(summary->profile, link->row)->context;
			if (link->self &&
			    own->self >
				    summary->job[(size_t)attribution->slot_of[*heaviest] * metrics]
					    .self)
				*heaviest = attribution->contexts[slot];
		}
	}
	return rows;
}

static int innermost_class(const struct profile *profile, int context)
{
	for (; context != NONE; context = attribution_parent(profile, context)) {
		const struct location *location =
			location_at(profile, context_at(profile, context)->location);
		for (int i = location->frame_count; i--;) {
			const struct function *function = function_at(
				profile, frame_at(profile, location->first_frame + i)->function);
			if (function->kind == FUNCTION_CODE && function->class != NONE)
				return function->class;
		}
	}
	return NONE;
}

// A class's own time in timed calls is that of the calls with no other class between.
static void add_calls_to_classes(struct summary *summary)
{
	struct profile *profile = summary->profile;
	const struct attribution *attribution = &summary->attribution;
	g_autofree int *class_rows = g_new0(int, profile_count(profile, TABLE_CLASSES) + 1);
	for_each_row (row, profile, VIEW_CLASSES)
		class_rows[row->key.class] = (int)(row - row_at(profile, 0));
	for (int slot = 0; slot < attribution->slots; slot++) {
		int context = attribution->contexts[slot];
		enum function_kind kind = function_in(profile, context)->kind;
		int id = function_kind_is_timed(kind) ? innermost_class(profile, context) : NONE;
		if (id != NONE)
			row_at(profile, class_rows[id])->timed_s[function_kinds[kind].time] +=
				summary->job[(size_t)slot * summary->metrics].self / 1e9;
	}
}

// Calls and bytes are known by site, and not by the stack above it.
static bool has_calls(enum view view)
{
	return view != VIEW_TREE && view != VIEW_MPI_CALLERS;
}

// Fills in the rows, and drops those that the selection has left empty. Returns their new ids.
static int *finish_rows(struct profile *profile, const struct measure *measures, int metrics)
{
	int count = profile_count(profile, TABLE_ROWS), kept = 0;
	int *new_ids = g_new(int, count + 1);
	for (int id = 0; id < count; id++, measures += metrics) {
		struct row row = *row_at(profile, id);
		bool has_values = measures[METRIC_CALLS].samples > 0 && has_calls(row.key.view);
		for (int metric = 0; metric < metrics; metric++)
			has_values |= metric != METRIC_CALLS &&
				      (measures[metric].total > 0 || measures[metric].self > 0);
		has_values |= work_unpack(row.work).of[WORK_INSTRUCTIONS] > 0;
		new_ids[id] = has_values ? kept++ : NONE;
		if (!has_values) {
			g_bytes_unref(row.work);
			g_bytes_unref(row.rate_inputs);
			g_bytes_unref(row.sampled_work);
			g_bytes_unref(row.folded);
			continue;
		}
		row.key.parent = row.key.parent == NONE ? NONE : new_ids[row.key.parent];
		row.time = (struct measure){measures->self / 1e9, measures->total / 1e9,
					    measures->samples, measures->total_samples};
		if (has_calls(row.key.view)) {
			row.calls = measures[METRIC_CALLS].samples;
			row.bytes = measures[METRIC_CALLS].self;
		}
		if (metrics > METRIC_FIRST_EVENT)
			row.events = g_bytes_new(measures + METRIC_FIRST_EVENT,
						 (metrics - METRIC_FIRST_EVENT) * sizeof *measures);
		*row_at(profile, new_ids[id]) = row;
	}
	g_array_set_size(profile->tables[TABLE_ROWS], kept);
	return new_ids;
}

// The compiler may have copied a call, so the costliest caller need not have the costliest context.
static void follow_heaviest_callers(struct profile *profile)
{
	g_autoptr(GPtrArray) callers = rows_of_view(profile, VIEW_MPI_CALLERS);
	for (guint i = callers->len; i--;) {
		const struct row *caller = callers->pdata[i];
		row_at(profile, caller->key.parent)->context = caller->context;
	}
}

static void add_all_ranks(void *profile, struct rank_sums *sums, const struct sum_plan *plan,
			  const GArray *threads)
{
	rank_sums_add(sums, plan, profile, threads);
}

void summarize(struct profile *profile, const struct selection *selection)
{
	summarize_with(profile, selection, add_all_ranks, profile);
}

void summarize_with(struct profile *profile, const struct selection *selection, rank_adder *add,
		    void *data)
{
	int metrics = profile_count(profile, TABLE_METRICS);
	struct summary summary = {.profile = profile, .metrics = metrics};
	g_autoptr(GArray) threads = selection_threads(selection, profile);
	struct work_sums work = {0};
	if (run_of(profile)->counting)
		work_sums_init(&work, profile, threads);
	attribution_init(&summary.attribution, profile, threads, work.has_work);
	add_ranks(&summary, threads, add, data);
	sampled_work_summarize(profile, threads, &summary.attribution, summary.job);
	if (work.profile)
		work_fill_rows(&work, &summary.attribution);
	if (work.profile && !selection_is_partial(selection))
		work_fill_threads(&work);
	g_autofree struct measure *measures = measure_rows(&summary);
	add_calls_to_classes(&summary);
	g_autofree int *row_ids = finish_rows(profile, measures, metrics);
	mpi_summarize(profile, threads, &summary.attribution, row_ids);
	growth_summarize(profile, threads, &summary.attribution, row_ids);
	follow_heaviest_callers(profile);
	regions_summarize(profile, threads);
	openmp_summarize(profile, threads);
	memory_summarize(profile, threads);

	g_free(summary.job);
	work_sums_deinit(&work);
	attribution_deinit(&summary.attribution);
}

static int descending(double a, double b)
{
	return (a < b) - (a > b);
}

// Ties go by name and line, so that the order does not depend on which rank was read first.
static int by_cost(const void *a, const void *b, void *profile)
{
	const struct row *left = *(struct row *const *)a, *right = *(struct row *const *)b;
	int order = view_spreads_total(left->key.view)
			    ? 0
			    : descending(left->time.self, right->time.self);
	if (!order)
		order = descending(left->time.total, right->time.total);
	if (!order && left->time.total == 0)
		order = descending((double)work_unpack(left->work).of[WORK_INSTRUCTIONS],
				   (double)work_unpack(right->work).of[WORK_INSTRUCTIONS]);
	if (!order && (left->key.function == NONE) != (right->key.function == NONE))
		order = left->key.function == NONE ? 1 : -1;
	if (!order && left->key.function != NONE)
		order = strcmp(function_at(profile, tree_nodes_first_function(left))->name,
			       function_at(profile, tree_nodes_first_function(right))->name);
	return order ? order : descending(right->key.line, left->key.line);
}

GPtrArray *rows_of_view(const struct profile *profile, enum view view)
{
	GPtrArray *rows = g_ptr_array_new();
	for_each (struct row, row, profile->tables[TABLE_ROWS])
		if (row->key.view == (int)view)
			g_ptr_array_add(rows, row);
	g_ptr_array_sort_with_data(rows, by_cost, (void *)profile);
	return rows;
}
