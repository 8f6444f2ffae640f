#include "analysis/narrowing/narrow.h"

#include "analysis/narrowing/focus.h"
#include "analysis/narrowing/span.h"
#include "analysis/narrowing/states.h"
#include "analysis/regions.h"
#include "base/error.h"
#include "base/interner.h"
#include "base/sums.h"
#include "profile/construct_values.h"
#include "profile/memory_values.h"
#include "profile/mpi_values.h"
#include "profile/values.h"
#include "profile/work.h"

struct narrowing {
	struct profile *profile;
	const struct selection *selection;
	bool *regions, *focus; // as they were chosen, or NULL
	struct time_span span;
	double span_scale; // makes the thread's shares add up to its part of the span
	// Calls and constructs are counted by site, whatever the stack above the site.
	int *sites;                      // by context: the first context of its site
	struct sums site_kept, site_all; // of the thread's time
	double *function_kept, *function_all;
};

static double share_of(const struct narrowing *it, int context)
{
	if ((it->regions && !it->regions[context_at(it->profile, context)->region + 1]) ||
	    (it->focus && !it->focus[context]))
		return 0;
	return selection_has_span(it->selection)
		       ? it->span_scale * time_span_share(&it->span, context)
		       : 1;
}

static double site_share_of(const struct narrowing *it, int context)
{
	double all = it->site_all.values[it->sites[context]];
	return all > 0 ? it->site_kept.values[it->sites[context]] / all : share_of(it, context);
}

// A focus may hold some of a site's calls, and it is then not known how many.
static bool is_site_split(const struct narrowing *it, int context)
{
	double share = site_share_of(it, context);
	return share > 0 && share < 1 && !selection_has_span(it->selection);
}

static int *find_sites(const struct profile *profile)
{
	int count = profile_count(profile, TABLE_CONTEXTS), *sites = g_new(int, count + 1);
	struct interner ids = {0};
	for (int id = 0; id < count; id++) {
		const struct context *context = context_at(profile, id);
		enum function_kind kind = function_in(profile, id)->kind;
		int *first =
			(kind == FUNCTION_MPI || kind == FUNCTION_OPENMP) && context->parent != NONE
				? INTERNED(&ids, context->location, context->region,
					   context_at(profile, context->parent)->location)
				: &(int){NONE};
		sites[id] = *first = *first == NONE ? id : *first;
	}
	interner_deinit(&ids);
	return sites;
}

static void fit_span(struct narrowing *it, int thread)
{
	time_span_take_thread(&it->span, thread);
	double kept = 0, all = 0;
	struct cursor cursor = blob_begin(thread_values_at(it->profile, thread)->packed);
	for (struct value value; values_next(&cursor, &value);)
		if (value.metric == METRIC_TIME) {
			kept += time_span_share(&it->span, (int)value.context) *
				(double)value.amount;
			all += (double)value.amount;
		}
	// A thread that mostly sleeps unseen has time for only a part of its life.
	bool is_whole = thread_at(it->profile, thread)->working && kept > 0;
	it->span_scale = is_whole ? it->span.whole_share * all / kept : 1;
}

static void add_up_times(struct narrowing *it, GBytes *packed)
{
	sums_reset(&it->site_kept);
	sums_reset(&it->site_all);
	struct cursor cursor = blob_begin(packed);
	for (struct value value; values_next(&cursor, &value);) {
		int context = (int)value.context, function = context_function(it->profile, context);
		double ns = value.metric == METRIC_TIME ? (double)value.amount : 0,
		       kept = ns * share_of(it, context);
		sums_add(&it->site_kept, it->sites[context], kept);
		sums_add(&it->site_all, it->sites[context], ns);
		it->function_kept[function] += kept;
		it->function_all[function] += ns;
	}
}

static void scale(uint64_t *amount, double share)
{
	if (share != 1)
		*amount = amount_from(share * (double)*amount);
}

static void replace(GBytes **blob, GByteArray *narrowed)
{
	g_bytes_unref(*blob);
	*blob = g_byte_array_free_to_bytes(narrowed);
}

static GByteArray *narrow_values(const struct narrowing *it, struct cursor cursor)
{
	GByteArray *kept = g_byte_array_new();
	for (struct value value; values_next(&cursor, &value);) {
		int context = (int)value.context;
		bool is_calls = value.metric == METRIC_CALLS, is_split = is_site_split(it, context);
		double share = is_calls ? site_share_of(it, context) : share_of(it, context);
		if (share == 0 || (is_calls && is_split))
			continue;
		scale(&value.count, share);
		scale(&value.amount, share);
		values_append(kept, value);
		if (is_split && function_in(it->profile, context)->kind == FUNCTION_MPI)
			values_append(kept,
				      (struct value){context, METRIC_CALLS, UNKNOWN_COUNT, 0});
	}
	return kept;
}

// The traffic has no place or time, and stays whole.
static GByteArray *narrow_mpi(const struct narrowing *it, struct cursor cursor)
{
	GByteArray *kept = g_byte_array_new();
	for (struct mpi_value value; mpi_values_next(&cursor, &value);) {
		double share = value.kind == MPI_TRAFFIC  ? 1
			       : value.kind > MPI_TRAFFIC ? share_of(it, value.context)
			       : is_site_split(it, value.context)
				       ? 0
				       : site_share_of(it, value.context);
		uint64_t *amounts[] = {&value.count, &value.amount, &value.estimated_ns,
				       &value.between_polls_ns};
		for (size_t i = 0; i < G_N_ELEMENTS(amounts); i++)
			scale(amounts[i], share);
		if (share > 0)
			mpi_values_append(kept, value);
	}
	return kept;
}

static GByteArray *narrow_constructs(const struct narrowing *it, struct cursor cursor)
{
	GByteArray *kept = g_byte_array_new();
	for (struct construct_value value; construct_values_next(&cursor, &value);) {
		double share = !it->regions || it->regions[value.region + 1];
		if (share > 0 && (it->focus || selection_has_span(it->selection)))
			share = value.context == NONE ? 0 : site_share_of(it, value.context);
		for (size_t i = 0; i < G_N_ELEMENTS(value.totals); i++)
			scale(&value.totals[i], share);
		for (size_t i = 0; i < G_N_ELEMENTS(value.lost_ns); i++)
			scale(&value.lost_ns[i], share);
		if (share > 0)
			blob_append(kept, &construct_value_format, &value, NULL);
	}
	return kept;
}

// When memory was taken is not known.
static GByteArray *narrow_memory(const struct narrowing *it, struct cursor cursor)
{
	GByteArray *kept = g_byte_array_new();
	for (struct memory_value value; blob_next(&cursor, &memory_value_format, &value);)
		if (!selection_has_span(it->selection) && share_of(it, value.context) > 0)
			blob_append(kept, &memory_value_format, &value, NULL);
	return kept;
}

static void narrow_thread(struct narrowing *it, int thread)
{
	struct thread_values *values = thread_values_at(it->profile, thread);
	if (selection_has_span(it->selection))
		fit_span(it, thread);
	add_up_times(it, values->packed);
	g_autoptr(GBytes) before = values->packed;
	values->packed = g_byte_array_free_to_bytes(narrow_values(it, blob_begin(before)));
	replace(&values->mpi, narrow_mpi(it, blob_begin(values->mpi)));
	replace(&values->openmp, narrow_constructs(it, blob_begin(values->openmp)));
	replace(&values->memory, narrow_memory(it, blob_begin(values->memory)));
	g_clear_pointer(&values->timeline, g_bytes_unref);
	narrow_thread_times(it->profile, thread, before);
}

// Counts know no stack and no time, so they stay only for functions that run nowhere else.
static void narrow_counts(const struct narrowing *it, GBytes **counted)
{
	const double nearly_all = 0.98;
	struct work_list all = work_list_begin(*counted), kept = {.bytes = g_byte_array_new()};
	for (struct work work; work_list_next(&all, &work);) {
		int function = location_function(it->profile, (int)all.last.location);
		if (it->function_kept[function] > nearly_all * it->function_all[function])
			work_list_append(&kept, (int)all.last.location, &work);
	}
	replace(counted, kept.bytes);
}

static bool has_time(const struct narrowing *it)
{
	for (int id = 0; id < profile_count(it->profile, TABLE_FUNCTIONS); id++)
		if (it->function_kept[id] > 0)
			return true;
	return false;
}

bool profile_narrow(struct profile *profile, const struct selection *selection, GError **error)
{
	g_autofree bool *regions = NULL, *focus = NULL;
	if ((selection->regions &&
	     !(regions = regions_choose(profile, selection->regions, error))) ||
	    (selection->focus && !(focus = focus_choose(profile, selection->focus, error))))
		return false;
	int contexts = profile_count(profile, TABLE_CONTEXTS),
	    functions = profile_count(profile, TABLE_FUNCTIONS);
	g_autofree int *sites = find_sites(profile);
	g_autofree double *kept = g_new0(double, functions + 1),
			  *all = g_new0(double, functions + 1);
	struct narrowing it = {profile,
			       selection,
			       regions,
			       focus,
			       .sites = sites,
			       sums_create(contexts),
			       sums_create(contexts),
			       kept,
			       all};
	time_span_init(&it.span, profile, selection->from_s, selection_end_s(selection));
	for (int id = 0; id < profile_count(profile, TABLE_THREADS); id++)
		narrow_thread(&it, id);
	for_each (struct thread_values, values, profile->tables[TABLE_VALUES])
		if (values->counted)
			narrow_counts(&it, &values->counted);
	profile_clear(profile, TABLE_COUNTS); // the hardware's totals are of the whole run
	time_span_deinit(&it.span);
	sums_destroy(&it.site_kept);
	sums_destroy(&it.site_all);
	if (has_time(&it) || !(selection->focus || selection_has_span(selection)))
		return true;
	g_autofree char *scope = selection_scope(selection);
	return fail_with(error, "no time was spent %s; the run took %.2f s", scope,
			 run_of(profile)->wall_s);
}
