// Waiting in MPI, with one finding for each cause. Waits for a rank without a CPU belong to
// lost_cpu.c.
#include "analysis/findings/properties.h"

#include "analysis/wait_split.h"
#include "analysis/wording.h"
#include "base/interner.h"
#include "base/numbers.h"
#include "profile/call_kinds.h"
#include "profile/work.h"

#include <math.h>
#include <string.h>

// The waits that have one cause.
struct cause_waits {
	const struct wait_row *main;
	double seconds, estimated_s, sporadic_s, site_s;
	GPtrArray *waits;
	// The late rank's own waits for this one, which the same cure ends.
	const struct cause_waits *in_turn;
	bool is_in_turn; // of another
};

static double cost_of(const struct wait_row *wait)
{
	return wait->seconds + wait->between_polls_s;
}

DEFINE_ORDER(by_cost, struct wait_row *, -cost_of(*item))

static void cause_waits_clear(void *group)
{
	g_ptr_array_unref(((struct cause_waits *)group)->waits);
}

static bool may_take_turns(const struct profile *profile, const struct cause_waits *group)
{
	const struct wait_row *wait = group->main;
	return !group->in_turn && !group->is_in_turn && wait->cause.activity == RAW_RAN &&
	       cause_is_own_code(profile, &wait->cause) && !wait->cause.is_shared;
}

static bool wait_for_each_other(const struct cause_waits *one, const struct cause_waits *other)
{
	return one->main->site != other->main->site && one->main->rank == other->main->cause.rank &&
	       other->main->rank == one->main->cause.rank &&
	       blame_is_most(MIN(one->seconds, other->seconds), MAX(one->seconds, other->seconds));
}

// Two ranks that wait about as long for work that only the other has. The message between them is
// what has to change, rather than a collective that brings them back in step.
static void join_turns(const struct profile *profile, GArray *by_cause)
{
	for_each (struct cause_waits, one, by_cause)
		for_each (struct cause_waits, other, by_cause) {
			if (!may_take_turns(profile, one))
				break;
			if (other <= one || !may_take_turns(profile, other) ||
			    !wait_for_each_other(one, other))
				continue;
			bool is_collective = one->main->kind == WAIT_COLLECTIVE;
			struct cause_waits *first = is_collective ? other : one,
					   *second = is_collective ? one : other;
			first->in_turn = second;
			second->is_in_turn = true;
		}
}

// Waits of no known cause go with the rest of their site, and all polls for nobody together.
static GArray *group_by_cause(const struct analysis *analysis)
{
	const struct profile *profile = analysis->profile;
	double latency_s = longest_latency_s(analysis);
	g_autoptr(GPtrArray) waits = g_ptr_array_new();
	for_each (struct wait_row, wait, profile->tables[TABLE_WAITS])
		if (wait->cause.activity != RAW_WITHOUT_CPU &&
		    !wait_is_latency(profile, wait, latency_s))
			g_ptr_array_add(waits, wait);
	g_ptr_array_sort(waits, by_cost);
	GArray *by_cause = g_array_new(FALSE, TRUE, sizeof(struct cause_waits));
	g_array_set_clear_func(by_cause, cause_waits_clear);
	g_auto(Interner) ids = {0};
	int polls = NONE;
	for_each_pointer (const struct wait_row, wait, waits) {
		bool is_for_nobody = wait->cause.rank == NONE && wait_is_polling(profile, wait);
		int *of_site = INTERNED(&ids, wait->site);
		if (*of_site == NONE && is_for_nobody)
			*of_site = polls;
		int *id = wait->cause.frame == NONE
				  ? of_site
				  : INTERNED(&ids, frame_at(profile, wait->cause.frame)->function,
					     wait->cause.activity);
		if (*id == NONE) {
			*id = (int)by_cause->len;
			polls = is_for_nobody ? *id : polls;
			g_array_append_vals(by_cause,
					    &(struct cause_waits){wait, .waits = g_ptr_array_new()},
					    1);
		}
		if (*of_site == NONE)
			*of_site = *id;
		struct cause_waits *group = &g_array_index(by_cause, struct cause_waits, *id);
		g_ptr_array_add(group->waits, (void *)wait);
		// Most of the site's waits have shown that what lies between its polls is work.
		bool works = wait->site == group->main->site && group->main->between_polls_s == 0;
		double cost = works ? wait->seconds : cost_of(wait);
		group->seconds += cost;
		group->estimated_s += wait->estimated_s;
		if (wait->is_sporadic)
			group->sporadic_s += cost;
		if (wait->site == group->main->site)
			group->site_s += cost;
	}
	join_turns(profile, by_cause);
	return by_cause;
}

// A rank's idle threads wait with it.
static double severity_of(const struct profile *profile, const struct cause_waits *group)
{
	return group->seconds * site_idle_factor(row_at(profile, group->main->site)) +
	       (group->in_turn ? severity_of(profile, group->in_turn) : 0);
}

static bool is_sporadic(const struct cause_waits *group)
{
	return blame_is_most(group->sporadic_s, group->seconds);
}

// A routine that all ranks run takes longer on some of them, step after step, and the others wait.
static bool is_imbalance(const struct cause_waits *group)
{
	const double most_at_one_site = 0.7; // with more, the site is what has to change
	const struct wait_row *main = group->main;
	return main->cause.activity == RAW_RAN && main->cause.is_shared && !is_sporadic(group) &&
	       (main->kind == WAIT_COLLECTIVE || group->site_s < most_at_one_site * group->seconds);
}

// Calls are counted by site, and not by path.
static bool has_one_path(const struct profile *profile, int site)
{
	int callers = 0;
	for_each_row (row, profile, VIEW_MPI_CALLERS)
		callers += row->key.parent == site;
	return callers <= 1;
}

static void append_how_often(GString *text, const struct profile *profile,
			     const struct cause_waits *group, int ranks)
{
	const struct row *site = row_at(profile, group->main->site);
	double calls = 0;
	for_each_pointer (const struct wait_row, wait, group->waits)
		if (wait->site == group->main->site && wait->is_sporadic &&
		    wait->cause.frame == group->main->cause.frame)
			calls += wait->calls;
	// Which rank made how many calls is not kept, but mostly all make as many.
	double all = site->calls * group->main->ranks / MAX(MIN(site->ranks, ranks), 1);
	g_autofree char *few = text_count(MAX(calls, 1)), *many = text_count(all);
	if (!has_one_path(profile, group->main->site))
		g_string_append_printf(text, ", in %s long call%s", few, calls < 1.5 ? "" : "s");
	else if (calls < all)
		g_string_append_printf(text, ", in %s of %s calls", few, many);
}

static char *describe_wait(const struct analysis *analysis, const struct cause_waits *group,
			   int context)
{
	const struct profile *profile = analysis->profile;
	const struct wait_row *main = group->main;
	GString *text = g_string_new(NULL);
	if (main->rank_s > NEARLY_ALL_OF_FINDING * main->seconds)
		g_string_append_printf(text, "Rank %d %s", main->rank,
				       wait_is_polling(profile, main) ? "polls" : "waits");
	else
		g_string_append_printf(text, "%d ranks %s", main->ranks,
				       wait_is_polling(profile, main) ? "poll" : "wait");
	g_autofree char *call = call_in_words(profile, main->context, context == NONE ? 1 : 2);
	g_string_append_printf(text, " in %s", call);
	if (group->site_s < NEARLY_ALL_OF_FINDING * group->seconds)
		g_string_append(text, " and elsewhere");
	else if (is_sporadic(group))
		append_how_often(text, profile, group, analysis->overview->rank_count);
	return g_string_free(g_string_append_c(text, '.'), FALSE);
}

// The call path that holds most of the site's part, or NONE. The compiler may have copied a call.
static int main_path(const struct profile *profile, const struct cause_waits *group)
{
	g_autofree char *main = context_call_path(profile, group->main->context, 2);
	const guint most_tried = 100; // the costliest come first, and each takes a string
	double seconds = 0;
	for (guint i = 0; i < MIN(group->waits->len, most_tried); i++) {
		const struct wait_row *wait = group->waits->pdata[i];
		g_autofree char *path = context_call_path(profile, wait->context, 2);
		if (wait->site == group->main->site && !strcmp(path, main))
			seconds += cost_of(wait);
	}
	return blame_is_most(seconds, group->site_s) ? group->main->context : NONE;
}

// How far the rank with most instructions in the cause's function is above the mean, as a share of
// it. NAN without the counts of all ranks.
static double excess_of_work(const struct analysis *analysis, const struct cause *cause)
{
	const struct profile *profile = analysis->profile;
	const double least_own = 0.8; // of its time, as its callees' instructions are not compared
	if (run_of(profile)->counting != COUNTED_EXACTLY || cause->context == NONE ||
	    analysis->overview->rank_count < run_of(profile)->ranks)
		return NAN;
	for_each_row (row, profile, VIEW_FUNCTIONS)
		if (row->key.function == context_function(profile, cause->context) &&
		    row->time.self > least_own * row->time.total)
			return row->most_instructions * run_of(profile)->ranks /
				       (double)work_unpack(row->work).of[WORK_INSTRUCTIONS] -
			       1;
	return NAN;
}

static bool is_dealt_evenly(const struct analysis *analysis, const struct cause *cause)
{
	const double most_excess = 0.01; // less work cannot explain a wait that is worth a finding
	return fabs(excess_of_work(analysis, cause)) < most_excess;
}

// By counts, which have no noise, or else by times.
static bool is_dealt_unevenly(const struct analysis *analysis, const struct cause *cause)
{
	const double least_excess = 0.05;
	return excess_of_work(analysis, cause) > least_excess ||
	       (!is_dealt_evenly(analysis, cause) && blame_is_uneven(analysis->profile, cause));
}

static const char *advice_for(const struct analysis *analysis, const struct cause_waits *group)
{
	const struct profile *profile = analysis->profile;
	const struct wait_row *wait = group->main;
	const struct cause *cause = &wait->cause;
	if (cause->activity == RAW_RAN && cause->is_shared && is_dealt_evenly(analysis, cause))
		return "All ranks run as many instructions there, so look for a slower core or "
		       "memory.";
	if (cause->activity == RAW_BLOCKED || cause->activity == RAW_IN_KERNEL)
		return state_advice(cause->activity == RAW_BLOCKED ? STATE_BLOCKED : STATE_KERNEL,
				    cause_reason(profile, cause));
	// With work of their own each, the ranks need only do it at the same time.
	if (group->in_turn)
		return wait->kind == WAIT_LATE_RECEIVER ? NULL
							: "These ranks work in turn: let them work "
							  "at once, or spread that work.";
	return !cause_is_own_code(profile, cause) ? NULL
	       : cause->is_shared                 ? "Deal that work out more evenly."
						  : "Spread that work over the ranks.";
}

// Ranks that do the same work wait a little for one another, and no change to it would help.
static bool stands_clear(const struct analysis *analysis, const struct cause_waits *group)
{
	const struct profile *profile = analysis->profile;
	const struct cause *cause = &group->main->cause;
	double seconds = severity_of(profile, group);
	if (!analysis_is_worth(analysis, seconds))
		return false;
	// Polls with work between them cost their own time, whoever is late.
	if (is_main_cost(seconds, analysis->overview->all_s) ||
	    (wait_is_polling(profile, group->main) && cause->rank == NONE))
		return true;
	return cause->frame != NONE && (cause->activity != RAW_RAN || !cause->is_shared ||
					is_dealt_unevenly(analysis, cause));
}

// A send or collective that ends in MPI_Wait is a nonblocking one already.
static bool is_nonblocking(const struct profile *profile, const struct wait_row *wait)
{
	const char *call = function_at(profile, row_at(profile, wait->site)->key.function)->name;
	return call_type_of(call).kind == CALL_RECEIVE && wait->kind != WAIT_LATE_SENDER &&
	       wait->kind < WAIT_EPOCH;
}

static void add_cause_waits(struct analysis *analysis, const struct cause_waits *group)
{
	const struct profile *profile = analysis->profile;
	const struct wait_row *main = group->main;
	bool is_estimate = wait_is_estimated(group->estimated_s, group->seconds);
	struct finding *finding =
		analysis_add(analysis, severity_of(profile, group), is_estimate ? 0.8 : 1);
	finding_set_call(finding, profile, row_at(profile, main->site), main_path(profile, group));
	finding->what = describe_wait(analysis, group, finding->context);
	finding->why = cause_in_words(profile, main);
	if (group->in_turn) {
		g_autofree char *first = finding->why,
				*second = cause_in_words(profile, group->in_turn->main);
		finding->why =
			g_strdup_printf("%s At other times it waits itself. %s", first, second);
	}
	finding->advice = advice_for(analysis, group);
	if (main->kind == WAIT_LOCK)
		finding->advice = "It held the window's lock. Release that sooner, or share it.";
	if (main->kind == WAIT_PROGRESS)
		finding->advice = "This MPI serves the access only when the target calls it. Have "
				  "the target call MPI_Iprobe there now and then.";
	if (!finding->advice && wait_is_polling(profile, main))
		finding->advice = "Do more work between polls.";
	if (!finding->advice && is_nonblocking(profile, main))
		finding->advice = "Give the waiting rank more to do before it waits.";
	finding->is_sporadic = is_sporadic(group);
	finding->cause_rank = main->cause.rank;
	finding->cause_frame = main->cause.frame;
	finding->is_estimate = is_estimate;
	if (is_imbalance(group)) { // it is the routine that has to change
		const struct frame *frame = frame_at(profile, main->cause.frame);
		finding_set_place(finding, frame->function, frame->file, frame->line,
				  finding->context);
	}
}

void find_waits(struct analysis *analysis)
{
	unsigned kinds = analysis->property->variant;
	g_autoptr(GArray) by_cause = group_by_cause(analysis);
	for_each (const struct cause_waits, group, by_cause)
		if (!group->is_in_turn &&
		    (is_imbalance(group) ? kinds == IMBALANCE : kinds >> group->main->kind & 1) &&
		    stands_clear(analysis, group))
			add_cause_waits(analysis, group);
}
