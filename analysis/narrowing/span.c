#include "analysis/narrowing/span.h"

#include "profile/timeline.h"

void time_span_init(struct time_span *span, const struct profile *profile, double from_s,
		    double to_s)
{
	int count = profile_count(profile, TABLE_CONTEXTS), *parents = g_new(int, count + 1);
	for (int id = 0; id < count; id++)
		parents[id] = context_at(profile, id)->parent;
	*span = (struct time_span){profile,
				   from_s,
				   to_s,
				   parents,
				   .inside = subtotals_create(parents, count),
				   .all = subtotals_create(parents, count)};
}

void time_span_deinit(struct time_span *span)
{
	subtotals_destroy(&span->inside);
	subtotals_destroy(&span->all);
	g_free(span->parents);
}

void time_span_take_thread(struct time_span *span, int thread)
{
	subtotals_reset(&span->inside);
	subtotals_reset(&span->all);
	double inside_s = 0, all_s = 0;
	struct timeline_reader reader = timeline_begin(span->profile, thread);
	for (struct stretch_of_time it; timeline_next(&reader, &it);) {
		double seconds = MAX(MIN(it.end_s, span->to_s) - MAX(it.start_s, span->from_s), 0);
		inside_s += seconds;
		all_s += it.end_s - it.start_s;
		if (it.context == NONE)
			continue;
		subtotals_add(&span->inside, it.context, seconds);
		subtotals_add(&span->all, it.context, it.end_s - it.start_s);
	}
	subtotals_sum(&span->inside);
	subtotals_sum(&span->all);
	span->whole_share = all_s > 0 ? inside_s / all_s : 0;
}

double time_span_share(const struct time_span *span, int context)
{
	while (context != NONE && !(span->all.values[context] > 0))
		context = span->parents[context];
	return context == NONE ? span->whole_share
			       : span->inside.values[context] / span->all.values[context];
}
