#include "analysis/summaries/spreads.h"

// Apart from the rows, which are too large to stay in the cache.
struct spread {
	double least_ns, most_ns;
	int slowest_rank, ranks;
};

static guint list_rows(struct spreads *spreads, const struct attribution *attribution, int slot,
		       bool of_total, guint next)
{
	for_each_link (link, attribution, attribution_of_slot(attribution, slot))
		if (view_spreads_total(row_at(spreads->profile, link->row)->key.view) == of_total &&
		    (of_total ? link->total : link->self))
			spreads->rows[next++] = link->row;
	return next;
}

void spreads_init(struct spreads *spreads, struct profile *profile,
		  const struct attribution *attribution)
{
	int slots = attribution->slots, rows = profile_count(profile, TABLE_ROWS);
	*spreads = (struct spreads){profile,
				    .rows = g_new(int, attribution->links->len + 1),
				    .feeds = g_new0(struct feed, slots + 1),
				    .by_row = g_new0(struct spread, rows + 1),
				    .own = sums_create(slots),
				    .of_rows = sums_create(rows),
				    .totals = subtotals_create(attribution->parents, slots)};
	for (int id = 0; id < slots; id++) {
		struct feed *feed = &spreads->feeds[id];
		feed->total = list_rows(spreads, attribution, id, false, feed->own);
		feed[1].own = list_rows(spreads, attribution, id, true, feed->total);
	}
}

void spreads_finish(struct spreads *spreads)
{
	for (int id = 0; id < profile_count(spreads->profile, TABLE_ROWS); id++) {
		const struct spread *spread = &spreads->by_row[id];
		struct row *row = row_at(spreads->profile, id);
		row->ranks = spread->ranks;
		row->min_s = spread->ranks < spreads->ranks ? 0 : spread->least_ns / 1e9;
		row->max_s = spread->most_ns / 1e9;
		row->slowest_rank = spread->ranks ? spread->slowest_rank : NONE;
	}
	g_free(spreads->rows);
	g_free(spreads->feeds);
	g_free(spreads->by_row);
	sums_destroy(&spreads->own);
	sums_destroy(&spreads->of_rows);
	subtotals_destroy(&spreads->totals);
}

static void sum_rows(struct spreads *spreads)
{
	struct sums *own = &spreads->own, of_rows = spreads->of_rows;
	struct subtotals *totals = &spreads->totals;
	for (int i = 0; i < own->count; i++) {
		int slot = own->touched[i];
		struct feed feed = spreads->feeds[slot];
		double ns = own->values[slot];
		subtotals_add(totals, slot, ns);
		for (guint at = feed.own; at < feed.total; at++)
			sums_add(&of_rows, spreads->rows[at], ns);
	}
	subtotals_sum(totals);
	for (int i = 0; i < totals->count; i++) {
		const struct feed *feed = &spreads->feeds[totals->listed[i]];
		double ns = totals->values[totals->listed[i]];
		for (guint at = feed->total; at < feed[1].own; at++)
			sums_add(&of_rows, spreads->rows[at], ns);
	}
	spreads->of_rows = of_rows;
	sums_reset(own);
	subtotals_reset(totals);
}

void spreads_close_rank(struct spreads *spreads, int rank)
{
	sum_rows(spreads);
	for (int i = 0; i < spreads->of_rows.count; i++) {
		int id = spreads->of_rows.touched[i];
		double ns = spreads->of_rows.values[id];
		struct spread *spread = &spreads->by_row[id];
		if (rank == NONE) {
			row_at(spreads->profile, id)->outside_ranks_s = ns / 1e9;
			continue;
		}
		spread->least_ns = spread->ranks++ ? MIN(spread->least_ns, ns) : ns;
		if (ns > spread->most_ns) {
			spread->most_ns = ns;
			spread->slowest_rank = rank;
		}
	}
	sums_reset(&spreads->of_rows);
	spreads->ranks += rank != NONE;
}
