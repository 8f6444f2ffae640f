#include "analysis/summaries/rank_sums.h"

#include "analysis/selection.h"
#include "base/subtotals.h"
#include "base/sums.h"
#include "profile/values.h"

#include <math.h>

struct feed {
	guint own, total;
};

// Whole numbers, whose sum does not depend on their order.
struct slot_sum {
	unsigned __int128 amount;
	uint64_t count;
	bool is_unknown;
};

// Apart from the rows, which are too large to stay in the cache.
struct spread {
	double least_ns, most_ns, outside_ranks_ns;
	int slowest_rank, ranks;
};

static GArray *array_of(size_t size, size_t count)
{
	return g_array_set_size(g_array_new(FALSE, TRUE, size), count);
}

static guint list_rows(GArray *rows, const struct profile *profile,
		       const struct attribution *attribution, int slot, bool of_total)
{
	for_each_link (link, attribution, attribution_of_slot(attribution, slot))
		if (view_spreads_total(row_at(profile, link->row)->key.view) == of_total &&
		    (of_total ? link->total : link->self))
			g_array_append_val(rows, link->row);
	return rows->len;
}

void sum_plan_init(struct sum_plan *plan, const struct profile *profile,
		   const struct attribution *attribution)
{
	*plan = (struct sum_plan){profile_count(profile, TABLE_METRICS),
				  profile_count(profile, TABLE_ROWS),
				  g_array_append_vals(array_of(sizeof(int), 0),
						      attribution->slot_of,
						      profile_count(profile, TABLE_CONTEXTS)),
				  g_array_append_vals(array_of(sizeof(int), 0),
						      attribution->parents, attribution->slots),
				  array_of(sizeof(struct feed), attribution->slots + 1),
				  array_of(sizeof(int), 0)};
	for (int slot = 0; slot < attribution->slots; slot++) {
		struct feed *feed = &g_array_index(plan->feeds, struct feed, slot);
		feed->total = list_rows(plan->fed_rows, profile, attribution, slot, false);
		feed[1].own = list_rows(plan->fed_rows, profile, attribution, slot, true);
	}
}

void sum_plan_deinit(struct sum_plan *plan)
{
	g_array_unref(plan->slot_of);
	g_array_unref(plan->parents);
	g_array_unref(plan->feeds);
	g_array_unref(plan->fed_rows);
}

void rank_sums_init(struct rank_sums *sums, const struct sum_plan *plan)
{
	*sums = (struct rank_sums){
		array_of(sizeof(struct slot_sum), (size_t)plan->feeds->len * plan->metrics),
		array_of(sizeof(struct spread), plan->rows), 0};
}

void rank_sums_deinit(struct rank_sums *sums)
{
	g_array_unref(sums->by_slot);
	g_array_unref(sums->by_row);
}

// The time of the rank at hand.
struct rank_time {
	struct sums own, of_rows;
	struct subtotals totals;
};

static void add_thread(struct rank_sums *sums, const struct sum_plan *plan, GBytes *values,
		       struct sums *own)
{
	struct cursor cursor = blob_begin(values);
	for (struct value value; values_next(&cursor, &value);) {
		int slot = g_array_index(plan->slot_of, int, value.context);
		struct slot_sum *sum = &g_array_index(sums->by_slot, struct slot_sum,
						      (size_t)slot * plan->metrics + value.metric);
		sum->amount += value.amount;
		sum->count += value.count;
		if (value.metric == METRIC_CALLS && value.count == UNKNOWN_COUNT)
			sum->is_unknown = true;
		if (value.metric == METRIC_TIME)
			sums_add(own, slot, (double)value.amount);
	}
}

static void sum_rows(struct rank_time *time, const struct sum_plan *plan)
{
	struct sums *own = &time->own, of_rows = time->of_rows;
	struct subtotals *totals = &time->totals;
	const struct feed *feeds = (const struct feed *)plan->feeds->data;
	const int *rows = (const int *)plan->fed_rows->data;
	for (int i = 0; i < own->count; i++) {
		int slot = own->touched[i];
		struct feed feed = feeds[slot];
		double ns = own->values[slot];
		subtotals_add(totals, slot, ns);
		for (guint at = feed.own; at < feed.total; at++)
			sums_add(&of_rows, rows[at], ns);
	}
	subtotals_sum(totals);
	for (int i = 0; i < totals->count; i++) {
		const struct feed *feed = &feeds[totals->listed[i]];
		double ns = totals->values[totals->listed[i]];
		for (guint at = feed->total; at < feed[1].own; at++)
			sums_add(&of_rows, rows[at], ns);
	}
	time->of_rows = of_rows;
	sums_reset(own);
	subtotals_reset(totals);
}

static inline void join_spread(struct spread *spread, struct spread more)
{
	spread->outside_ranks_ns += more.outside_ranks_ns;
	if (!more.ranks)
		return;
	spread->least_ns = spread->ranks ? MIN(spread->least_ns, more.least_ns) : more.least_ns;
	spread->ranks += more.ranks;
	if (more.most_ns > spread->most_ns ||
	    (more.most_ns == spread->most_ns && more.slowest_rank < spread->slowest_rank)) {
		spread->most_ns = more.most_ns;
		spread->slowest_rank = more.slowest_rank;
	}
}

static void close_rank(struct rank_sums *sums, struct sums *of_rows, int rank)
{
	for (int i = 0; i < of_rows->count; i++) {
		struct spread *spread =
			&g_array_index(sums->by_row, struct spread, of_rows->touched[i]);
		double ns = of_rows->values[of_rows->touched[i]];
		if (rank == NONE)
			spread->outside_ranks_ns = ns;
		else
			join_spread(spread,
				    (struct spread){ns, ns, .slowest_rank = rank, .ranks = 1});
	}
	sums_reset(of_rows);
	sums->ranks += rank != NONE;
}

void rank_sums_add(struct rank_sums *sums, const struct sum_plan *plan,
		   const struct profile *profile, const GArray *threads)
{
	int slots = (int)plan->parents->len;
	struct rank_time time = {sums_create(slots), sums_create(plan->rows),
				 subtotals_create((const int *)plan->parents->data, slots)};
	for_each (const int, thread, threads) {
		int rank = thread_rank(profile, *thread);
		add_thread(sums, plan, thread_values_at(profile, *thread)->packed, &time.own);
		if (thread + 1 != thread_end && thread_rank(profile, thread[1]) == rank)
			continue;
		sum_rows(&time, plan);
		close_rank(sums, &time.of_rows, rank);
	}
	sums_destroy(&time.own);
	sums_destroy(&time.of_rows);
	subtotals_destroy(&time.totals);
}

void rank_sums_join(struct rank_sums *sums, const struct rank_sums *more)
{
	const struct slot_sum *part = (const struct slot_sum *)more->by_slot->data;
	for_each (struct slot_sum, sum, sums->by_slot) {
		sum->amount += part->amount;
		sum->count += part->count;
		sum->is_unknown |= part++->is_unknown;
	}
	for (guint id = 0; id < sums->by_row->len; id++)
		join_spread(&g_array_index(sums->by_row, struct spread, id),
			    g_array_index(more->by_row, struct spread, id));
	sums->ranks += more->ranks;
}

struct measure *rank_sums_finish(const struct rank_sums *sums, struct profile *profile)
{
	for (int id = 0; id < profile_count(profile, TABLE_ROWS); id++) {
		const struct spread *spread = &g_array_index(sums->by_row, struct spread, id);
		struct row *row = row_at(profile, id);
		row->ranks = spread->ranks;
		row->min_s = spread->ranks < sums->ranks ? 0 : spread->least_ns / 1e9;
		row->max_s = spread->most_ns / 1e9;
		row->outside_ranks_s = spread->outside_ranks_ns / 1e9;
		row->slowest_rank = spread->ranks ? spread->slowest_rank : NONE;
	}
	struct measure *measures = g_new(struct measure, sums->by_slot->len), *measure = measures;
	for_each (const struct slot_sum, sum, sums->by_slot)
		*measure++ =
			(struct measure){.self = sum->is_unknown ? NAN : (double)sum->amount,
					 .samples = sum->is_unknown ? NAN : (double)sum->count};
	return measures;
}
