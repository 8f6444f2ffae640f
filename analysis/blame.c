#include "analysis/blame.h"

#include "base/interner.h"

#include <math.h>

bool blame_stops_at(const struct profile *profile, int function, bool is_inlined, bool is_helper)
{
	return !is_inlined && !is_helper &&
	       (function_is_user_written(profile, function) ||
		function_at(profile, function)->kind == FUNCTION_MPI);
}

int blame_find_frame(const struct profile *profile, int *context, int function)
{
	for (; *context != NONE; *context = context_at(profile, *context)->parent) {
		const struct location *location =
			location_at(profile, context_at(profile, *context)->location);
		for (int i = location->frame_count; i--;)
			if (frame_at(profile, location->first_frame + i)->function == function)
				return location->first_frame + i;
	}
	return NONE;
}

static double ratio_in(const struct profile *profile, int function, int rank)
{
	const double least_errors = 3;
	double ratio = NAN, most_s = 0;
	// Totals are even where they include the wait, so the own time is looked at too.
	for_each (const struct row, row, profile->tables[TABLE_ROWS]) {
		if ((row->key.view != VIEW_TREE && row->key.view != VIEW_FUNCTIONS) ||
		    row->key.function != function || row->slowest_rank != rank || row->ranks < 2)
			continue;
		double all_s = row->key.view == VIEW_TREE ? row->time.total : row->time.self,
		       others_s = (all_s - row->outside_ranks_s - row->max_s) / (row->ranks - 1),
		       error_s = sqrt((row->max_s + others_s) / MAX(run_of(profile)->rate_hz, 1));
		if (row->max_s - others_s > MAX(most_s, least_errors * error_s) &&
		    row->max_s > LEAST_IMBALANCE * others_s && others_s > 0) {
			most_s = row->max_s - others_s;
			ratio = row->max_s / others_s;
		}
	}
	return ratio;
}

double blame_ratio(const struct profile *profile, const struct cause *cause)
{
	return ratio_in(profile, frame_at(profile, cause->frame)->function, cause->rank);
}

// An inlined routine has no row of its own time, so the function that holds it is asked too.
bool blame_is_uneven(const struct profile *profile, const struct cause *cause)
{
	return !isnan(blame_ratio(profile, cause)) ||
	       (cause->context != NONE &&
		!isnan(ratio_in(profile, context_function(profile, cause->context), cause->rank)));
}

struct candidate {
	struct hot_location hot;
	double seconds;
	double height;           // steps above the cost, times the seconds
	const struct cost *cost; // the last that was added: a recursion counts once
};

struct search {
	struct interner ids;
	GArray *candidates;
	const struct cost *cost; // at hand
	double all_s;
	int height;
};

// Ends the search. Returns the lowest hot location with most of the cost, or else `fallback`.
static struct hot_location search_finish(struct search *search, struct hot_location fallback)
{
	double lowest = G_MAXDOUBLE;
	for_each (const struct candidate, it, search->candidates)
		if (blame_is_most(it->seconds, search->all_s) &&
		    it->height / it->seconds < lowest) {
			lowest = it->height / it->seconds;
			fallback = it->hot;
			fallback.share = it->seconds / search->all_s;
		}
	g_array_unref(search->candidates);
	interner_deinit(&search->ids);
	return fallback;
}

static int begin_cost(struct search *search, const struct cost *cost)
{
	search->cost = cost;
	search->all_s += cost->seconds;
	search->height = 0;
	return cost->id;
}

// Each cost passes its hot locations from the inside out.
static void pass(struct search *search, struct hot_location hot)
{
	int *id = INTERNED(&search->ids, hot.function, hot.file, hot.line, hot.end_line);
	if (*id == NONE) {
		*id = (int)search->candidates->len;
		g_array_append_vals(search->candidates, &(struct candidate){.hot = hot}, 1);
	}
	struct candidate *candidate = &g_array_index(search->candidates, struct candidate, *id);
	if (candidate->cost == search->cost)
		return;
	candidate->cost = search->cost;
	candidate->seconds += search->cost->seconds;
	candidate->height += search->cost->seconds * search->height++;
}

static void pass_loops(struct search *search, const struct profile *profile, int id, int context)
{
	for (; id != NONE; id = loop_at(profile, id)->parent) {
		const struct loop *loop = loop_at(profile, id);
		if (loop->file != NONE)
			pass(search, (struct hot_location){loop_routine(loop), loop->file,
							   loop->line, loop->end_line, context, 0});
	}
}

static struct hot_location whole_function(const struct profile *profile, int id, int context)
{
	const struct function *function = function_at(profile, id);
	return (struct hot_location){id, function->file, function->line, 0, context, 1};
}

struct hot_location blame_among_loops(const struct profile *profile, int function,
				      const GArray *costs)
{
	struct search search = {.candidates = g_array_new(FALSE, TRUE, sizeof(struct candidate))};
	for_each (const struct cost, cost, costs)
		pass_loops(&search, profile, begin_cost(&search, cost), NONE);
	return search_finish(&search, whole_function(profile, function, NONE));
}

struct hot_location blame_among_contexts(const struct profile *profile, const GArray *costs)
{
	struct search search = {.candidates = g_array_new(FALSE, TRUE, sizeof(struct candidate))};
	for_each (const struct cost, cost, costs)
		// The outermost frame is the program's entry point.
		for (int id = begin_cost(&search, cost);
		     id != NONE && context_at(profile, id)->parent != NONE;
		     id = context_at(profile, id)->parent) {
			int function = location_routine(profile, context_at(profile, id)->location);
			if (function == NONE)
				continue;
			const struct frame *frame = context_frame(profile, id);
			pass(&search, (struct hot_location){frame->function, frame->file,
							    frame->line, 0, id, 0});
			pass_loops(&search, profile,
				   location_at(profile, context_at(profile, id)->location)->loop,
				   id);
			pass(&search, whole_function(profile, function, id));
		}
	return search_finish(&search, (struct hot_location){NONE, NONE, 0, 0, NONE, 0});
}
