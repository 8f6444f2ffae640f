// Waiting in MPI, with one finding for each cause. What lost CPU time causes is left to that.
#include "analysis/findings/properties.h"
#include "base/numbers.h"

#include "analysis/wait_split.h"
#include "analysis/wording.h"
#include "base/interner.h"
#include "profile/call_kinds.h"
#include "profile/work.h"

#include <math.h>
#include <string.h>

// The waits that have one cause.
struct cause_waits {
	const struct wait_row *main;
	double seconds, estimated_s, sporadic_s, site_s;
	GPtrArray *waits;
};

static double cost_of(const struct wait_row *wait)
{
	return wait->seconds + wait->between_polls_s;
}

bool wait_is_polling(const struct profile *profile, const struct wait_row *wait)
{
	const char *call = function_at(profile, context_function(profile, wait->context))->name;
	return wait->between_polls_s > 0 || call_type_of(call).kind == CALL_POLL;
}

static int by_cost(const void *a, const void *b)
{
	double left = cost_of(*(struct wait_row *const *)a),
	       right = cost_of(*(struct wait_row *const *)b);
	return (left < right) - (left > right);
}

static void cause_waits_clear(void *cause_waits)
{
	g_ptr_array_unref(((struct cause_waits *)cause_waits)->waits);
}

// Waits of no known cause go with the rest of their site.
static GArray *cause_waits_waits(const struct analysis *analysis)
{
	const struct profile *profile = analysis->profile;
	double latency_s = longest_latency_s(analysis);
	g_autoptr(GPtrArray) waits = g_ptr_array_new();
	for (int id = 0; id < profile_count(profile, TABLE_WAITS); id++)
		if (wait_row_at(profile, id)->cause.activity != RAW_WITHOUT_CPU &&
		    !wait_is_latency(profile, wait_row_at(profile, id), latency_s))
			g_ptr_array_add(waits, wait_row_at(profile, id));
	g_ptr_array_sort(waits, by_cost);
	GArray *by_cause = g_array_new(FALSE, TRUE, sizeof(struct cause_waits));
	g_array_set_clear_func(by_cause, cause_waits_clear);
	g_auto(Interner) ids = {0};
	for (guint i = 0; i < waits->len; i++) {
		const struct wait_row *wait = waits->pdata[i];
		int *of_site = INTERNED(&ids, wait->site);
		int *id = wait->cause.frame == NONE
				  ? of_site
				  : INTERNED(&ids, frame_at(profile, wait->cause.frame)->function,
					     wait->cause.activity);
		if (*id == NONE)
			*id = (int)g_array_append_vals(
				      by_cause,
				      &(struct cause_waits){wait, .waits = g_ptr_array_new()}, 1)
				      ->len -
			      1;
		*of_site = *of_site == NONE ? *id : *of_site;
		struct cause_waits *cause_waits = &g_array_index(by_cause, struct cause_waits, *id);
		g_ptr_array_add(cause_waits->waits, (void *)wait);
		cause_waits->seconds += cost_of(wait);
		cause_waits->estimated_s += wait->estimated_s;
		cause_waits->sporadic_s += wait->is_sporadic ? cost_of(wait) : 0;
		cause_waits->site_s += wait->site == cause_waits->main->site ? cost_of(wait) : 0;
	}
	return by_cause;
}

// A rank's idle threads wait with it.
static double severity_of(const struct profile *profile, const struct cause_waits *cause_waits)
{
	return cause_waits->seconds * site_idle_factor(row_at(profile, cause_waits->main->site));
}

static bool is_sporadic(const struct cause_waits *cause_waits)
{
	return cause_waits->sporadic_s > cause_waits->seconds / 2;
}

// A routine that all ranks run takes some longer, step after step, and all wait for those.
static bool is_imbalance(const struct cause_waits *cause_waits)
{
	const struct wait_row *main = cause_waits->main;
	return main->cause.activity == RAW_RAN && main->cause.is_shared &&
	       !is_sporadic(cause_waits) &&
	       (main->kind == WAIT_COLLECTIVE || cause_waits->site_s < 0.7 * cause_waits->seconds);
}

static void append_how_often(GString *text, const struct profile *profile,
			     const struct cause_waits *cause_waits, int ranks)
{
	const struct row *site = row_at(profile, cause_waits->main->site);
	double calls = 0;
	for (guint i = 0; i < cause_waits->waits->len; i++) {
		const struct wait_row *wait = cause_waits->waits->pdata[i];
		calls += wait->site == cause_waits->main->site && wait->is_sporadic &&
					 wait->cause.frame == cause_waits->main->cause.frame
				 ? wait->calls
				 : 0;
	}
	// Which rank made how many calls is not kept, but mostly all make as many.
	double all = site->calls * cause_waits->main->ranks / MAX(MIN(site->ranks, ranks), 1);
	g_autofree char *few = text_count(MAX(calls, 1)), *many = text_count(all);
	if (calls < all)
		g_string_append_printf(text, ", in %s of %s calls", few, many);
}

static char *describe_wait(const struct analysis *analysis, const struct cause_waits *cause_waits,
			   int context)
{
	const struct profile *profile = analysis->profile;
	const struct wait_row *main = cause_waits->main;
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
	if (cause_waits->site_s < 0.8 * cause_waits->seconds)
		g_string_append(text, " and elsewhere");
	else if (is_sporadic(cause_waits))
		append_how_often(text, profile, cause_waits, analysis->overview->rank_count);
	return g_string_free(g_string_append_c(text, '.'), FALSE);
}

// The call path that holds most of the site's part, or NONE. The compiler may have copied a call.
static int main_path(const struct profile *profile, const struct cause_waits *cause_waits)
{
	g_autofree char *main = context_call_path(profile, cause_waits->main->context, 2);
	double seconds = 0;
	for (guint i = 0; i < MIN(cause_waits->waits->len, 100); i++) {
		const struct wait_row *wait = cause_waits->waits->pdata[i];
		g_autofree char *path = context_call_path(profile, wait->context, 2);
		seconds += wait->site == cause_waits->main->site && !strcmp(path, main)
				   ? cost_of(wait)
				   : 0;
	}
	return seconds > cause_waits->site_s / 2 ? cause_waits->main->context : NONE;
}

// Whether a counted run found all ranks doing the same in the function that holds the cause.
static bool is_dealt_evenly(const struct analysis *analysis, const struct cause *cause)
{
	const struct profile *profile = analysis->profile;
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

static const char *advice_for(const struct cause *cause, const struct analysis *analysis)
{
	const struct profile *profile = analysis->profile;
	if (cause->activity == RAW_RAN && cause->is_shared && is_dealt_evenly(analysis, cause))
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

static void add_cause_waits(struct analysis *analysis, const struct cause_waits *cause_waits)
{
	const struct profile *profile = analysis->profile;
	const struct wait_row *main = cause_waits->main;
	const struct row_key *site = &row_at(profile, main->site)->key;
	bool is_estimate = wait_is_estimated(cause_waits->estimated_s, cause_waits->seconds);
	struct finding *finding =
		analysis_add(analysis, severity_of(profile, cause_waits), is_estimate ? 0.8 : 1);
	finding->context = main_path(profile, cause_waits);
	finding->what = describe_wait(analysis, cause_waits, finding->context);
	finding->why = cause_in_words(profile, main);
	finding->advice = advice_for(&main->cause, analysis);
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
	finding->is_sporadic = is_sporadic(cause_waits);
	finding->cause_rank = main->cause.rank;
	finding->cause_frame = main->cause.frame;
	finding->is_estimate = is_estimate;
	if (is_imbalance(cause_waits)) { // it is the routine that has to change
		const struct frame *frame = frame_at(profile, main->cause.frame);
		finding->function = frame->function;
		finding->file = frame->file;
		finding->line = frame->line;
	}
}

// `kinds` has a bit for each kind of wait; 0 stands for imbalance.
static void find_waits(struct analysis *analysis, unsigned kinds)
{
	g_autoptr(GArray) by_cause = cause_waits_waits(analysis);
	for (guint i = 0; i < by_cause->len; i++) {
		const struct cause_waits *cause_waits =
			&g_array_index(by_cause, struct cause_waits, i);
		if (analysis_is_worth(analysis, severity_of(analysis->profile, cause_waits)) &&
		    (is_imbalance(cause_waits) ? !kinds : kinds >> cause_waits->main->kind & 1))
			add_cause_waits(analysis, cause_waits);
	}
}

void find_late_senders(struct analysis *analysis)
{
	find_waits(analysis, 1 << WAIT_LATE_SENDER);
}

void find_late_receivers(struct analysis *analysis)
{
	find_waits(analysis, 1 << WAIT_LATE_RECEIVER);
}

void find_waits_at_collectives(struct analysis *analysis)
{
	find_waits(analysis,
		   1 << WAIT_COLLECTIVE | 1 << WAIT_LATE_BROADCAST | 1 << WAIT_EARLY_REDUCE);
}

void find_one_sided_waits(struct analysis *analysis)
{
	find_waits(analysis, 1 << WAIT_EPOCH | 1 << WAIT_LOCK | 1 << WAIT_PROGRESS);
}

void find_load_imbalance(struct analysis *analysis)
{
	find_waits(analysis, 0);
}
