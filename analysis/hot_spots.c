#include "analysis/hot_spots.h"

#include "analysis/summaries/summarize.h"

#include <string.h>

// Less would show as 0%.
static bool is_visible(const struct overview *overview, double seconds)
{
	return overview->all_s > 0 && 100 * seconds / overview->all_s >= 0.5;
}

GArray *time_shares(const struct profile *profile, const struct overview *overview)
{
	GArray *shares = g_array_new(FALSE, FALSE, sizeof(struct time_share));
	for (int kind = 0; kind < TIME_KINDS; kind++) {
		struct time_share share = {"", time_kinds[kind].function, NONE,
					   overview->time_s[kind]};
		// A kind that was not timed is known only by the samples in its library.
		g_snprintf(share.name, sizeof share.name, "%s%s", time_kinds[kind].heading,
			   kind != TIME_OPENMP || overview->job.sums.in_teams ? "" : " library");
		if (kind == TIME_COMPUTE || is_visible(overview, share.seconds) ||
		    (kind == TIME_MPI && share.seconds > 0))
			g_array_append_val(shares, share);
	}
	g_autoptr(GPtrArray) rows = rows_of_view(profile, VIEW_FUNCTIONS);
	for (guint i = 0; i < rows->len; i++) {
		const struct row *row = rows->pdata[i];
		struct time_share share = {"", FUNCTION_STATE,
					   function_state(function_at(profile, row->key.function)),
					   row->time.self};
		if (share.state == NONE || !is_visible(overview, share.seconds))
			continue;
		const char *in_brackets = state_names[share.state];
		g_snprintf(share.name, sizeof share.name, "%.*s", (int)strlen(in_brackets) - 2,
			   in_brackets + 1);
		g_array_append_val(shares, share);
	}
	return shares;
}

const struct row *main_site_of(const struct profile *profile, const struct row *function_row)
{
	if (function_at(profile, function_row->key.function)->kind == FUNCTION_CODE)
		return NULL;
	for (int id = 0; id < profile_count(profile, TABLE_ROWS); id++) {
		const struct row *row = row_at(profile, id);
		if ((row->key.view == VIEW_MPI || row->key.view == VIEW_STATES ||
		     row->key.view == VIEW_IO_SITES) &&
		    row->key.function == function_row->key.function &&
		    row->time.self > function_row->time.self / 2)
			return row;
	}
	return NULL;
}

static bool is_caused(const struct profile *profile, const struct row *row)
{
	return row->key.view == VIEW_IO_SITES ||
	       (row->key.view == VIEW_STATES && run_of(profile)->places_states);
}

double time_caused_at(const struct profile *profile, struct frame line)
{
	double seconds = 0;
	for_each (const struct row, row, profile->tables[TABLE_ROWS])
		if (is_caused(profile, row) && row->key.caller == line.function &&
		    row->key.file == line.file && row->key.line == line.line)
			seconds += row->time.self;
	return seconds;
}

double *heat_of_functions(const struct profile *profile)
{
	double *heat = g_new0(double, profile_count(profile, TABLE_FUNCTIONS) + 1);
	for (int id = 0; id < profile_count(profile, TABLE_ROWS); id++) {
		const struct row *row = row_at(profile, id);
		int caller = row->key.view == VIEW_LIBRARIES || is_caused(profile, row)
				     ? context_in_user_code(profile, row->context)
				     : NONE;
		if (row->key.view == VIEW_FUNCTIONS)
			heat[row->key.function] += row->time.self;
		else if (caller != NONE)
			heat[context_function(profile, caller)] += row->time.self;
	}
	return heat;
}
