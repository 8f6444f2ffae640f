#include "analysis/regions.h"

#include "base/error.h"
#include "profile/call_kinds.h"
#include "profile/construct_values.h"
#include "profile/mpi_values.h"
#include "profile/values.h"
#include "profile/work.h"

#include <string.h>

static const struct function *function_of(const struct profile *profile, uint64_t context)
{
	return function_at(profile, context_function(profile, (int)context));
}

static void add_thread(struct profile *profile, int thread)
{
	const struct thread_values *values = thread_values_at(profile, thread);
	struct cursor cursor = values_begin(values->packed);
	for (struct value value; values_next(&cursor, &value);) {
		int own = context_at(profile, (int)value.context)->region;
		double seconds = (double)value.amount / 1e9;
		for (int id = own; id != NONE && value.metric == METRIC_TIME;
		     id = region_at(profile, id)->parent) {
			struct region *region = region_at(profile, id);
			region->self_s += id == own ? seconds : 0;
			region->total_s += seconds;
			region->mpi_s += function_of(profile, value.context)->kind == FUNCTION_MPI
						 ? seconds
						 : 0;
		}
	}
	cursor = values_begin(values->mpi);
	for (struct mpi_value value; mpi_values_next(&cursor, &value);)
		for (int id = value.kind == MPI_WAIT ? context_at(profile, value.context)->region
						     : NONE;
		     id != NONE; id = region_at(profile, id)->parent)
			region_at(profile, id)->wait_s += (double)value.amount / 1e9;
}

void regions_summarize(struct profile *profile, const GArray *threads)
{
	int count = profile_count(profile, TABLE_REGIONS);
	for (int id = 0; id < count; id++) {
		struct region *region = region_at(profile, id);
		region->self_s = region->total_s = region->mpi_s = region->wait_s = 0;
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

struct narrowing {
	struct profile *profile;
	const bool *chosen;
	double *inside_s, *all_s; // by function
};

static bool is_inside(const struct narrowing *narrowing, uint64_t context)
{
	return narrowing->chosen[context_at(narrowing->profile, (int)context)->region + 1];
}

static void replace(GBytes **packed, GByteArray *bytes)
{
	g_bytes_unref(*packed);
	*packed = g_byte_array_free_to_bytes(bytes);
}

// Some of a thread's time: by state outside timed calls, and in MPI calls and OpenMP's waits.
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

static void add_to_thread(struct thread *thread, const struct function *function,
			  struct value value)
{
	thread->samples += (int64_t)MIN(value.count, INT32_MAX);
	if (function_kinds[function->kind].time != NONE)
		thread->time_s[function_kinds[function->kind].time] += (double)value.amount / 1e9;
}

static void narrow_values(struct narrowing *narrowing, int id)
{
	struct profile *profile = narrowing->profile;
	struct thread *thread = thread_at(profile, id);
	struct time_sums all = {0}, inside = {0};
	memset(thread->time_s, 0, sizeof thread->time_s);
	thread->samples = 0;
	g_clear_pointer(&thread->work, g_bytes_unref);
	g_clear_pointer(&thread->rate_inputs, g_bytes_unref);
	GByteArray *kept = g_byte_array_new();
	struct cursor cursor = values_begin(thread_values_at(profile, id)->packed);
	for (struct value value; values_next(&cursor, &value);) {
		int function = context_function(profile, (int)value.context);
		double seconds = value.metric == METRIC_TIME ? (double)value.amount / 1e9 : 0;
		narrowing->all_s[function] += seconds;
		if (value.metric == METRIC_TIME)
			add_time(&all, function_at(profile, function), value);
		if (!is_inside(narrowing, value.context))
			continue;
		narrowing->inside_s[function] += seconds;
		values_append(kept, value);
		if (value.metric != METRIC_TIME)
			continue;
		add_time(&inside, function_at(profile, function), value);
		add_to_thread(thread, function_at(profile, function), value);
	}
	narrow_states(thread, all, inside);
	replace(&thread_values_at(profile, id)->packed, kept);
}

static void narrow_mpi_values(const struct narrowing *narrowing, int id)
{
	struct profile *profile = narrowing->profile;
	GByteArray *kept = g_byte_array_new();
	struct cursor cursor = values_begin(thread_values_at(profile, id)->mpi);
	for (struct mpi_value value; mpi_values_next(&cursor, &value);) {
		if (value.kind == MPI_TRAFFIC || is_inside(narrowing, value.context))
			mpi_values_append(kept, value);
	}
	replace(&thread_values_at(profile, id)->mpi, kept);
	mpi_values_add_up(profile, id);
	process_at(profile, thread_at(profile, id)->process)->before_mpi_s = 0;
}

static void narrow_constructs(const struct narrowing *narrowing, int id)
{
	GBytes **packed = &thread_values_at(narrowing->profile, id)->openmp;
	GByteArray *kept = g_byte_array_new();
	struct cursor cursor = values_begin(*packed);
	for (struct construct_value value; construct_values_next(&cursor, &value);)
		if (narrowing->chosen[value.region + 1])
			construct_values_append(kept, &value);
	replace(packed, kept);
}

// Counts know no regions, so they stay only for functions that run nowhere else.
static void narrow_counts(const struct narrowing *narrowing, int id)
{
	const double nearly_all = 0.98;
	struct profile *profile = narrowing->profile;
	GBytes **counted = &thread_values_at(profile, id)->counted;
	struct work_list list = work_list_begin(*counted), kept = {.bytes = g_byte_array_new()};
	for (struct work work; work_list_next(&list, &work);) {
		int function = location_function(profile, (int)list.location);
		if (narrowing->inside_s[function] > nearly_all * narrowing->all_s[function])
			work_list_append(&kept, (int)list.location, &work);
	}
	if (*counted)
		replace(counted, kept.bytes);
	else
		g_byte_array_unref(kept.bytes);
}

bool regions_narrow(struct profile *profile, char *const *names, GError **error)
{
	g_autofree bool *chosen = choose(profile, names, error);
	if (!chosen)
		return false;
	int functions = profile_count(profile, TABLE_FUNCTIONS),
	    threads = profile_count(profile, TABLE_THREADS);
	g_autofree double *inside_s = g_new0(double, functions + 1),
			  *all_s = g_new0(double, functions + 1);
	struct narrowing narrowing = {profile, chosen, inside_s, all_s};
	for (int id = 0; id < threads; id++) {
		narrow_values(&narrowing, id);
		narrow_mpi_values(&narrowing, id);
		narrow_constructs(&narrowing, id);
	}
	for (int id = 0; id < threads; id++)
		narrow_counts(&narrowing, id);
	profile_clear(profile, TABLE_COUNTS); // the hardware's totals are of the whole run
	return true;
}

struct region regions_outside(const struct profile *profile, const struct overview *overview)
{
	struct region outside = {OUTSIDE_REGIONS, NONE, .total_s = overview->all_s,
				 .mpi_s = overview->time_s[TIME_MPI],
				 .wait_s = overview->job.sums.wait_s};
	for (int id = 0; id < profile_count(profile, TABLE_REGIONS); id++) {
		const struct region *region = region_at(profile, id);
		if (region->parent != NONE)
			continue;
		outside.total_s = MAX(outside.total_s - region->total_s, 0);
		outside.mpi_s = MAX(outside.mpi_s - region->mpi_s, 0);
		outside.wait_s = MAX(outside.wait_s - region->wait_s, 0);
	}
	outside.self_s = outside.total_s;
	return outside;
}
