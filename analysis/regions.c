#include "analysis/regions.h"

#include "base/error.h"
#include "profile/mpi_values.h"
#include "profile/values.h"

#include <string.h>

static void add_thread(struct profile *profile, int thread)
{
	const struct thread_values *values = thread_values_at(profile, thread);
	struct cursor cursor = blob_begin(values->packed);
	for (struct value value; values_next(&cursor, &value);) {
		int own = context_at(profile, (int)value.context)->region;
		if (own == NONE || value.metric != METRIC_TIME)
			continue;
		double seconds = (double)value.amount / 1e9;
		int kind = function_kinds[function_at(profile,
						      context_function(profile, (int)value.context))
						  ->kind]
				   .time;
		region_at(profile, own)->self_s += seconds;
		for (int id = own; id != NONE; id = region_at(profile, id)->parent) {
			region_at(profile, id)->total_s += seconds;
			if (kind > TIME_COMPUTE)
				region_at(profile, id)->time_s[kind] += seconds;
		}
	}
	cursor = blob_begin(values->mpi);
	for (struct mpi_value value; mpi_values_next(&cursor, &value);)
		for (int id = value.kind == MPI_WAIT && function_in(profile, value.context)->kind ==
								FUNCTION_MPI
				      ? context_at(profile, value.context)->region
				      : NONE;
		     id != NONE; id = region_at(profile, id)->parent)
			region_at(profile, id)->wait_s += (double)value.amount / 1e9;
}

void regions_summarize(struct profile *profile, const GArray *threads)
{
	int count = profile_count(profile, TABLE_REGIONS);
	for (int id = 0; id < count; id++) {
		struct region *region = region_at(profile, id);
		region->self_s = region->total_s = region->wait_s = 0;
		memset(region->time_s, 0, sizeof region->time_s);
	}
	for (guint i = 0; count && i < threads->len; i++)
		add_thread(profile, g_array_index(threads, int, i));
}

static bool fail_for_name(const struct profile *profile, const char *name, GError **error)
{
	enum {
		MOST_LISTED = 12
	};
	int count = profile_count(profile, TABLE_REGIONS);
	if (!count)
		return fail_with(error,
				 "no region '%s': the program named none. See guide.md for how to",
				 name);
	g_autoptr(GString) names = g_string_new(NULL);
	for (int id = 0; id < MIN(count, MOST_LISTED); id++)
		g_string_append_printf(names, "%s, ", region_at(profile, id)->name);
	return fail_with(error, "no region '%s'; there are %s%s", name, names->str,
			 count > MOST_LISTED ? "..." : OUTSIDE_REGIONS);
}

bool *regions_choose(const struct profile *profile, char *const *names, GError **error)
{
	int count = profile_count(profile, TABLE_REGIONS);
	g_autofree bool *chosen = g_new0(bool, count + 1);
	for (char *const *name = names; *name; name++) {
		bool is_found = count && !g_ascii_strcasecmp(*name, OUTSIDE_REGIONS);
		chosen[0] |= is_found;
		for (int id = 0; id < count; id++)
			if (!g_ascii_strcasecmp(*name, region_at(profile, id)->name))
				is_found = chosen[id + 1] = true;
		if (!is_found) {
			fail_for_name(profile, *name, error);
			return NULL;
		}
	}
	for (int id = 0; id < count; id++)
		chosen[id + 1] |= region_at(profile, id)->parent != NONE &&
				  chosen[region_at(profile, id)->parent + 1];
	return g_steal_pointer(&chosen);
}

struct region regions_outside(const struct profile *profile, const struct overview *overview)
{
	struct region outside = {OUTSIDE_REGIONS, NONE, .total_s = overview->all_s,
				 .wait_s = overview->job.sums.wait_s};
	memcpy(outside.time_s, overview->time_s, sizeof outside.time_s);
	for (int id = 0; id < profile_count(profile, TABLE_REGIONS); id++) {
		const struct region *region = region_at(profile, id);
		if (region->parent != NONE)
			continue;
		outside.total_s = MAX(outside.total_s - region->total_s, 0);
		for (int kind = 0; kind < TIME_KINDS; kind++)
			outside.time_s[kind] = MAX(outside.time_s[kind] - region->time_s[kind], 0);
		outside.wait_s = MAX(outside.wait_s - region->wait_s, 0);
	}
	outside.self_s = outside.total_s;
	return outside;
}
