// The number of steps is not known, so the computing of all other routines stands for it: the run
// is cut where they have done a quarter of theirs, a half, and three quarters.
#include "analysis/summaries/growth.h"

#include "profile/timeline.h"

#include <math.h>

enum {
	CELLS = 256, // of the run's time
	PARTS = 4,
	MOST_THREADS = 64,
	MOST_ROUTINES = 16,
	FEWEST_SAMPLES = 60 // of the other routines
};

struct course {
	const struct profile *profile;
	struct row *rows[MOST_ROUTINES];
	int count;
	double all_s[CELLS], own_s[MOST_ROUTINES][CELLS];
};

static void add_stretch(double cells[CELLS], struct stretch_of_time stretch, double cell_s)
{
	double from = CLAMP(stretch.start_s / cell_s, 0, CELLS),
	       to = CLAMP(stretch.end_s / cell_s, 0, CELLS);
	for (int cell = (int)from; cell < to; cell++)
		cells[cell] += (MIN(to, cell + 1) - MAX(from, cell)) * cell_s;
}

static void add_thread(struct course *course, int thread, const struct attribution *attribution,
		       const int *row_ids)
{
	const struct profile *profile = course->profile;
	double cell_s = run_of(profile)->wall_s / CELLS;
	struct timeline_reader reader = timeline_begin(profile, thread);
	for (struct stretch_of_time stretch; timeline_next(&reader, &stretch);) {
		if (stretch.context == NONE ||
		    function_in(profile, stretch.context)->kind != FUNCTION_CODE)
			continue;
		add_stretch(course->all_s, stretch, cell_s);
		for_each_link (link, attribution, attribution->of_context[stretch.context])
			for (int i = 0; link->self && i < course->count; i++)
				if (row_ids[link->row] == course->rows[i] - row_at(profile, 0))
					add_stretch(course->own_s[i], stretch, cell_s);
	}
}

// A phase that only begins late grows at one point alone. The last two parts are taken together, as
// they differ least and the other routines have few samples there.
static bool keeps_growing(const double parts[PARTS])
{
	const double least_step = 1.15, least_in_all = 2.5;
	return parts[0] > 0 && parts[1] > least_step * parts[0] &&
	       (parts[2] + parts[3]) / 2 > least_step * parts[1] &&
	       parts[3] > least_in_all * parts[0];
}

// With few samples, of the routine or of the others, the quarters differ widely by chance.
static bool is_beyond_chance(const double parts[PARTS], double others_s, double rate_hz)
{
	const double least_errors = 4;
	double error = sqrt((1 / parts[0] + 1 / parts[PARTS - 1] + 2 * PARTS / others_s) / rate_hz);
	return log(parts[PARTS - 1] / parts[0]) > least_errors * error;
}

static void judge(const struct course *course, int which)
{
	const double *own_s = course->own_s[which];
	int first = 0, end = CELLS;
	while (first < end && own_s[first] == 0)
		first++;
	while (end > first && own_s[end - 1] == 0)
		end--;
	double others_s = 0, sum_s = 0, done_s = 0, parts[PARTS] = {0};
	for (int cell = first; cell < end; cell++) {
		others_s += course->all_s[cell] - own_s[cell];
		sum_s += own_s[cell];
	}
	if (end - first < CELLS / 2 || others_s * run_of(course->profile)->rate_hz < FEWEST_SAMPLES)
		return;
	for (int cell = first; cell < end; cell++) {
		parts[CLAMP((int)(PARTS * done_s / others_s), 0, PARTS - 1)] += own_s[cell];
		done_s += course->all_s[cell] - own_s[cell];
	}
	if (!keeps_growing(parts) ||
	    !is_beyond_chance(parts, others_s, run_of(course->profile)->rate_hz))
		return;
	course->rows[which]->first_part = parts[0] / sum_s;
	course->rows[which]->last_part = parts[PARTS - 1] / sum_s;
}

void growth_summarize(struct profile *profile, const GArray *threads,
		      const struct attribution *attribution, const int *row_ids)
{
	const double least_share = 0.1; // of the time
	g_autofree struct course *course = g_new0(struct course, 1);
	course->profile = profile;
	double all_s = 0;
	for_each_row (row, profile, VIEW_FUNCTIONS)
		all_s += row->time.self;
	for_each (struct row, row, profile->tables[TABLE_ROWS])
		if (course->count < MOST_ROUTINES && row->time.self > least_share * all_s &&
		    (row->key.view == VIEW_ROUTINES || row->key.view == VIEW_ENTRIES))
			course->rows[course->count++] = row;
	if (!course->count || !(run_of(profile)->wall_s > 0))
		return;
	for (guint i = 0; i < threads->len; i += 1 + threads->len / MOST_THREADS)
		add_thread(course, g_array_index(threads, int, i), attribution, row_ids);
	for (int i = 0; i < course->count; i++)
		judge(course, i);
}
