#include "analysis/regions.h"

#include "base/error.h"
#include "profile/call_kinds.h"
#include "profile/mpi_values.h"
#include "profile/schema.h"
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
		return fail_with(
			error, "no region '%s': the program named none. See regions.md for how to",
			name);
	g_autoptr(GString) names = g_string_new(NULL);
	for (int id = 0; id < MIN(count, MOST_LISTED); id++)
		g_string_append_printf(names, "%s, ", region_at(profile, id)->name);
	return fail_with(error, "no region '%s'; there are %s%s", name, names->str,
			 count > MOST_LISTED ? "..." : OUTSIDE_REGIONS);
}

// By region + 1.
static bool *choose(const struct profile *profile, char *const *names, GError **error)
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

// Some of a thread's time: by state outside timed calls, and in them.
struct time_sums {
	double user_s, kernel_s, no_cpu_s, blocked_s;
	double calls_s, call_samples, setup_s;
};

static void add_time(struct time_sums *sums, const struct function *function, struct value value)
{
	double seconds = (double)value.amount / 1e9;
	if (function_kind_is_timed(function->kind)) {
		sums->calls_s += seconds;
		sums->call_samples += (double)value.count;
		if (call_is_setup(function->name))
			sums->setup_s += seconds;
	} else if (function_state(function) == STATE_KERNEL) {
		sums->kernel_s += seconds;
	} else if (function_state(function) == STATE_NO_CPU) {
		sums->no_cpu_s += seconds;
	} else if (function_state(function) == STATE_BLOCKED) {
		sums->blocked_s += seconds;
	} else {
		sums->user_s += seconds;
	}
}

static double part_of(double part, double whole)
{
	return whole > 0 ? CLAMP(part / whole, 0, 1) : 0;
}

// The kernel tells the states inside calls only for a thread's whole life. The samples in the
// regions' calls give their user time. The rest is shared as in all the thread's calls, once
// MPI_Init and MPI_Finalize, which mostly sleep, have taken their part of the blocked time.
static void narrow_states(struct thread *thread, struct time_sums all, struct time_sums inside)
{
	double kernel_s = MAX(thread->kernel_s - all.kernel_s, 0),
	       no_cpu_s = MAX(thread->no_cpu_s - all.no_cpu_s, 0),
	       blocked_s = MAX(thread->blocked_s - all.blocked_s, 0);
	double user_s = MAX(all.calls_s - kernel_s - no_cpu_s - blocked_s, 0);
	double paused_s =
		MAX(inside.calls_s - user_s * part_of(inside.call_samples, all.call_samples), 0);
	double setup_s = MIN(blocked_s, all.setup_s),
	       own_setup_s = MIN(paused_s, setup_s * part_of(inside.setup_s, all.setup_s));
	blocked_s -= setup_s;
	double others_s = kernel_s + no_cpu_s + blocked_s,
	       share = part_of(paused_s - own_setup_s, others_s);
	thread->kernel_s = inside.kernel_s + share * kernel_s;
	thread->no_cpu_s = inside.no_cpu_s + share * no_cpu_s;
	thread->blocked_s = inside.blocked_s + share * blocked_s + own_setup_s;
	thread->user_s = inside.user_s + MAX(inside.calls_s - share * others_s - own_setup_s, 0);
	thread->wall_s = thread->user_s + thread->kernel_s + thread->no_cpu_s + thread->blocked_s;
	thread->setup_s = inside.setup_s;
}

// The time of each function, in the chosen regions and in all.
struct function_time {
	double inside_s, all_s;
};

static void narrow_thread(struct profile *profile, int id, const bool *chosen,
			  struct function_time *times)
{
	struct thread *thread = thread_at(profile, id);
	struct time_sums all = {0}, inside = {0};
	memset(thread->time_s, 0, sizeof thread->time_s);
	thread->samples = 0;
	g_clear_pointer(&thread->work, g_bytes_unref);
	g_clear_pointer(&thread->rate_inputs, g_bytes_unref);
	process_at(profile, thread->process)->before_mpi_s = 0;
	struct cursor cursor = blob_begin(thread_values_at(profile, id)->packed);
	for (struct value value; values_next(&cursor, &value);) {
		if (value.metric != METRIC_TIME)
			continue;
		int function = context_function(profile, (int)value.context);
		int kind = function_kinds[function_at(profile, function)->kind].time;
		double seconds = (double)value.amount / 1e9;
		times[function].all_s += seconds;
		add_time(&all, function_at(profile, function), value);
		if (!chosen[context_at(profile, (int)value.context)->region + 1])
			continue;
		times[function].inside_s += seconds;
		add_time(&inside, function_at(profile, function), value);
		thread->samples += (int64_t)MIN(value.count, INT32_MAX);
		if (kind != NONE)
			thread->time_s[kind] += seconds;
	}
	narrow_states(thread, all, inside);
}

static void narrow_blobs(struct profile *profile, const bool *chosen,
			 const struct function_time *times)
{
	// Counts know no regions, so they stay only for functions that run nowhere else.
	const double nearly_all = 0.98;
	g_autofree bool *contexts = g_new0(bool, profile_count(profile, TABLE_CONTEXTS) + 1),
			*locations = g_new0(bool, profile_count(profile, TABLE_LOCATIONS) + 1);
	for (int id = 0; id < profile_count(profile, TABLE_CONTEXTS); id++)
		contexts[id + 1] = chosen[context_at(profile, id)->region + 1];
	for (int id = 0; id < profile_count(profile, TABLE_LOCATIONS); id++) {
		struct function_time time = times[location_function(profile, id)];
		locations[id + 1] = time.inside_s > nearly_all * time.all_s;
	}
	const bool *const kept[TABLES] = {[TABLE_REGIONS] = chosen,
					  [TABLE_CONTEXTS] = contexts,
					  [TABLE_LOCATIONS] = locations};
	for (int id = 0; id < profile_count(profile, TABLE_THREADS); id++) {
		for (const struct schema_column *column = schema[TABLE_VALUES].columns;
		     column->name; column++)
			blob_filter(column->format,
				    &COLUMN_OF(thread_values_at(profile, id), column, GBytes *),
				    kept);
		mpi_values_add_up(profile, id);
	}
}

bool regions_narrow(struct profile *profile, char *const *names, GError **error)
{
	g_autofree bool *chosen = choose(profile, names, error);
	if (!chosen)
		return false;
	g_autofree struct function_time *times =
		g_new0(struct function_time, profile_count(profile, TABLE_FUNCTIONS) + 1);
	for (int id = 0; id < profile_count(profile, TABLE_THREADS); id++)
		narrow_thread(profile, id, chosen, times);
	narrow_blobs(profile, chosen, times);
	profile_clear(profile, TABLE_COUNTS); // the hardware's totals are of the whole run
	return true;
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
