// Waiting in MPI, with one finding for each cause. What lost CPU time causes is left to that.
#include "analysis/findings/properties.h"
#include "base/numbers.h"

#include "analysis/wording.h"
#include "base/interner.h"
#include "profile/call_kinds.h"
#include "profile/work.h"

#include <math.h>
#include <string.h>

// The waits that have one cause.
struct bundle {
	const struct waiting *main;
	double seconds, estimated_s, sporadic_s, site_s;
	GPtrArray *waits;
};

static double cost_of(const struct waiting *wait)
{
	return wait->seconds + wait->between_polls_s;
}

bool wait_is_polling(const struct profile *profile, const struct waiting *wait)
{
	const char *call = function_at(profile, context_function(profile, wait->context))->name;
	return wait->between_polls_s > 0 || call_type_of(call).kind == CALL_POLL;
}

static int by_cost(const void *a, const void *b)
{
	double left = cost_of(*(struct waiting *const *)a),
	       right = cost_of(*(struct waiting *const *)b);
	return (left < right) - (left > right);
}

static void bundle_clear(void *bundle)
{
	g_ptr_array_unref(((struct bundle *)bundle)->waits);
}

// Waits of no known cause go with the rest of their site.
static GArray *bundle_waits(const struct inquiry *inquiry)
{
	const struct profile *profile = inquiry->profile;
	double latency_s = longest_latency_s(inquiry);
	g_autoptr(GPtrArray) waits = g_ptr_array_new();
	for (int id = 0; id < profile_count(profile, TABLE_WAITS); id++)
		if (waiting_at(profile, id)->cause.activity != RAW_WITHOUT_CPU &&
		    !wait_is_latency(profile, waiting_at(profile, id), latency_s))
			g_ptr_array_add(waits, waiting_at(profile, id));
	g_ptr_array_sort(waits, by_cost);
	GArray *bundles = g_array_new(FALSE, TRUE, sizeof(struct bundle));
	g_array_set_clear_func(bundles, bundle_clear);
	struct interner ids;
	interner_init(&ids);
	for (guint i = 0; i < waits->len; i++) {
		const struct waiting *wait = waits->pdata[i];
		int *of_site = INTERNED(&ids, wait->site);
		int *id = wait->cause.frame == NONE
				  ? of_site
				  : INTERNED(&ids, frame_at(profile, wait->cause.frame)->function,
					     wait->cause.activity);
		if (*id == NONE)
			*id = (int)g_array_append_vals(
				      bundles, &(struct bundle){wait, .waits = g_ptr_array_new()},
				      1)
				      ->len -
			      1;
		*of_site = *of_site == NONE ? *id : *of_site;
		struct bundle *bundle = &g_array_index(bundles, struct bundle, *id);
		g_ptr_array_add(bundle->waits, (void *)wait);
		bundle->seconds += cost_of(wait);
		bundle->estimated_s += wait->estimated_s;
		bundle->sporadic_s += wait->is_sporadic ? cost_of(wait) : 0;
		bundle->site_s += wait->site == bundle->main->site ? cost_of(wait) : 0;
	}
	interner_deinit(&ids);
	return bundles;
}

// A rank's idle threads wait with it.
static double severity_of(const struct profile *profile, const struct bundle *bundle)
{
	return bundle->seconds * site_idle_factor(row_at(profile, bundle->main->site));
}

static bool is_sporadic(const struct bundle *bundle)
{
	return bundle->sporadic_s > bundle->seconds / 2;
}

// A routine that all ranks run takes some longer, step after step, and all wait for those.
static bool is_imbalance(const struct bundle *bundle)
{
	const struct waiting *main = bundle->main;
	return main->cause.activity == RAW_RAN && main->cause.is_shared && !is_sporadic(bundle) &&
	       (main->kind == WAIT_COLLECTIVE || bundle->site_s < 0.7 * bundle->seconds);
}

static void append_how_often(GString *text, const struct profile *profile,
			     const struct bundle *bundle, int ranks)
{
	const struct row *site = row_at(profile, bundle->main->site);
	double calls = 0;
	for (guint i = 0; i < bundle->waits->len; i++) {
		const struct waiting *wait = bundle->waits->pdata[i];
		calls += wait->site == bundle->main->site && wait->is_sporadic &&
					 wait->cause.frame == bundle->main->cause.frame
				 ? wait->calls
				 : 0;
	}
	// Which rank made how many calls is not kept, but mostly all make as many.
	double all = site->calls * bundle->main->ranks / MAX(MIN(site->ranks, ranks), 1);
	g_autofree char *few = text_count(MAX(calls, 1)), *many = text_count(all);
	if (calls < all)
		g_string_append_printf(text, ", in %s of %s calls", few, many);
}

static char *describe_wait(const struct inquiry *inquiry, const struct bundle *bundle, int context)
{
	const struct profile *profile = inquiry->profile;
	const struct waiting *main = bundle->main;
	GString *text = g_string_new(NULL);
	if (main->rank_s > 0.8 * main->seconds)
		g_string_append_printf(text, "Rank %d %s", main->rank,
				       wait_is_polling(profile, main) ? "polls" : "waits");
	else
		g_string_append_printf(text, "%d ranks %s", main->ranks,
				       wait_is_polling(profile, main) ? "poll" : "wait");
	g_autofree char *path = context_call_path(profile, main->context, context == NONE ? 1 : 2);
	g_string_append_printf(
		text, " in %s",
		function_at(profile, context_function(profile, main->context))->name);
	if (*path)
		g_string_append_printf(text, " (%s)", path);
	if (bundle->site_s < 0.8 * bundle->seconds)
		g_string_append(text, " and elsewhere");
	else if (is_sporadic(bundle))
		append_how_often(text, profile, bundle, inquiry->overview->rank_count);
	return g_string_free(g_string_append_c(text, '.'), FALSE);
}

// The call path that holds most of the site's part, or NONE. The compiler may have copied a call.
static int main_path(const struct profile *profile, const struct bundle *bundle)
{
	g_autofree char *main = context_call_path(profile, bundle->main->context, 2);
	double seconds = 0;
	for (guint i = 0; i < MIN(bundle->waits->len, 100); i++) {
		const struct waiting *wait = bundle->waits->pdata[i];
		g_autofree char *path = context_call_path(profile, wait->context, 2);
		seconds +=
			wait->site == bundle->main->site && !strcmp(path, main) ? cost_of(wait) : 0;
	}
	return seconds > bundle->site_s / 2 ? bundle->main->context : NONE;
}

// Whether a counted run found all ranks doing the same in the function that holds the cause.
static bool is_dealt_evenly(const struct inquiry *inquiry, const struct cause *cause)
{
	const struct profile *profile = inquiry->profile;
	if (run_of(profile)->counting != COUNTED_EXACTLY || cause->context == NONE)
		return false;
	for (int id = 0; id < profile_count(profile, TABLE_ROWS); id++) {
		const struct row *row = row_at(profile, id);
		if (row->key.view != VIEW_FUNCTIONS ||
		    row->key.function != context_function(profile, cause->context))
			continue;
		double mean = (double)work_unpack(row->work).of[WORK_INSTRUCTIONS] /
			      run_of(profile)->ranks;
		return row->time.self > 0.8 * row->time.total &&
		       fabs(row->most_instructions - mean) < 0.01 * mean;
	}
	return false;
}

static const char *advice_for(const struct cause *cause, const struct inquiry *inquiry)
{
	const struct profile *profile = inquiry->profile;
	if (cause->activity == RAW_RAN && cause->is_shared && is_dealt_evenly(inquiry, cause))
		return "All ranks run as many instructions there, so look for a slower core or "
		       "memory.";
	if (cause->activity == RAW_BLOCKED || cause->activity == RAW_IN_KERNEL)
		return "Look for I/O, sleeps or page faults there.";
	bool is_work = cause->frame != NONE &&
		       function_at(profile, frame_at(profile, cause->frame)->function)->kind ==
			       FUNCTION_CODE;
	return !is_work           ? NULL
	       : cause->is_shared ? "Deal that work out more evenly."
				  : "Spread that work over the ranks.";
}

static void add_bundle(struct inquiry *inquiry, const struct bundle *bundle)
{
	const struct profile *profile = inquiry->profile;
	const struct waiting *main = bundle->main;
	const struct row_key *site = &row_at(profile, main->site)->key;
	bool is_estimate = bundle->estimated_s > bundle->seconds / 10;
	struct finding *finding =
		inquiry_add(inquiry, severity_of(profile, bundle), is_estimate ? 0.8 : 1);
	finding->context = main_path(profile, bundle);
	finding->what = describe_wait(inquiry, bundle, finding->context);
	finding->why = cause_in_words(profile, main);
	finding->advice = advice_for(&main->cause, inquiry);
	if (main->kind == WAIT_LOCK)
		finding->advice = "It held the window's lock. Release that sooner, or share it.";
	if (main->kind == WAIT_PROGRESS)
		finding->advice = "This MPI serves the access only when the target calls it. Have "
				  "the target call MPI_Iprobe there now and then.";
	if (!finding->advice && wait_is_polling(profile, main))
		finding->advice = "Do more work between polls.";
	finding->function = site->function;
	finding->file = site->file;
	finding->line = site->line;
	finding->is_sporadic = is_sporadic(bundle);
	finding->cause_rank = main->cause.rank;
	finding->cause_frame = main->cause.frame;
	finding->is_estimate = is_estimate;
	if (is_imbalance(bundle)) { // it is the routine that has to change
		const struct frame *frame = frame_at(profile, main->cause.frame);
		finding->function = frame->function;
		finding->file = frame->file;
		finding->line = frame->line;
	}
}

// `kinds` has a bit for each kind of wait; 0 stands for imbalance.
static void find_waits(struct inquiry *inquiry, unsigned kinds)
{
	g_autoptr(GArray) bundles = bundle_waits(inquiry);
	for (guint i = 0; i < bundles->len; i++) {
		const struct bundle *bundle = &g_array_index(bundles, struct bundle, i);
		if (inquiry_is_worth(inquiry, severity_of(inquiry->profile, bundle)) &&
		    (is_imbalance(bundle) ? !kinds : kinds >> bundle->main->kind & 1))
			add_bundle(inquiry, bundle);
	}
}

void find_late_senders(struct inquiry *inquiry)
{
	find_waits(inquiry, 1 << WAIT_LATE_SENDER);
}

void find_late_receivers(struct inquiry *inquiry)
{
	find_waits(inquiry, 1 << WAIT_LATE_RECEIVER);
}

void find_waits_at_collectives(struct inquiry *inquiry)
{
	find_waits(inquiry,
		   1 << WAIT_COLLECTIVE | 1 << WAIT_LATE_BROADCAST | 1 << WAIT_EARLY_REDUCE);
}

void find_one_sided_waits(struct inquiry *inquiry)
{
	find_waits(inquiry, 1 << WAIT_EPOCH | 1 << WAIT_LOCK | 1 << WAIT_PROGRESS);
}

void find_load_imbalance(struct inquiry *inquiry)
{
	find_waits(inquiry, 0);
}
