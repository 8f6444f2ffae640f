#include "aggregate/waits/delay.h"

#include "profile/values.h"

#include <math.h>
#include <string.h>

enum {
	// Waits of fewer sample periods in all leave too few samples to tell their cause.
	FEWEST_PERIODS = 6,
	WHOLE = 1 << 20, // a fraction of 1, in a pointer
};

static int activity_in(const struct function *function)
{
	return function->kind == FUNCTION_CODE             ? RAW_RAN
	       : function->kind == FUNCTION_MPI            ? WAITED
	       : function_state(function) == STATE_KERNEL  ? RAW_IN_KERNEL
	       : function_state(function) == STATE_NO_CPU  ? RAW_WITHOUT_CPU
	       : function_state(function) == STATE_BLOCKED ? RAW_BLOCKED
							   : NONE;
}

void delay_analysis_init(struct delay_analysis *delay_analysis, const struct job_logs *job_logs)
{
	const struct profile *profile = job_logs->profile;
	int threads = (int)job_logs->thread_logs->len,
	    contexts = profile_count(profile, TABLE_CONTEXTS);
	*delay_analysis =
		(struct delay_analysis){job_logs, .lateness = sums_create(threads),
					.waiting_fractions = g_new0(GHashTable *, threads + 1),
					.activities = g_new(int, contexts + 1)};
	for (int id = 0; id < contexts; id++)
		delay_analysis->activities[id] =
			activity_in(function_at(profile, context_function(profile, id)));
	evidence_init(&delay_analysis->evidence, profile);
	evidence_init(&delay_analysis->whole_runs, profile);
	delay_analysis->whole_threads[LATE] = delay_analysis->whole_threads[WAITING] = NONE;
}

void delay_analysis_deinit(struct delay_analysis *delay_analysis)
{
	for (guint id = 0; id < delay_analysis->job_logs->thread_logs->len; id++)
		g_clear_pointer(&delay_analysis->waiting_fractions[id], g_hash_table_unref);
	g_free(delay_analysis->waiting_fractions);
	g_free(delay_analysis->activities);
	sums_destroy(&delay_analysis->lateness);
	evidence_deinit(&delay_analysis->evidence);
	evidence_deinit(&delay_analysis->whole_runs);
}

static GHashTable *find_waiting_fractions(const struct thread_log *thread_log, struct sums *time,
					  struct sums *waited)
{
	for (guint i = 0; i < thread_log->strata->len; i++) {
		const struct stratum *stratum = stratum_at(thread_log, i);
		guint count;
		struct share whole;
		for (const struct share *share =
			     stratum_shares(thread_log, stratum, &whole, &count);
		     count--; share++) {
			sums_add(time, share->context, share->part * stratum->ns);
			sums_add(waited, share->context, share->part * stratum_wait(stratum));
		}
	}
	GHashTable *fractions = g_hash_table_new(NULL, NULL);
	for (int i = 0; i < waited->count; i++) {
		int context = waited->touched[i];
		g_hash_table_insert(fractions, GINT_TO_POINTER(context),
				    GINT_TO_POINTER((int)(WHOLE * MIN(waited->values[context] /
									      time->values[context],
								      1))));
	}
	sums_reset(time);
	sums_reset(waited);
	return fractions;
}

static double waiting_fraction(const struct delay_analysis *delay_analysis, int thread, int context)
{
	GHashTable *fractions = delay_analysis->waiting_fractions[thread];
	return (double)GPOINTER_TO_INT(g_hash_table_lookup(fractions, GINT_TO_POINTER(context))) /
	       WHOLE;
}

static const struct interval *lead_up_of(const struct thread_log *thread_log, uint32_t lead_up,
					 guint *count)
{
	const struct interval *all = (const struct interval *)thread_log->intervals->data;
	guint low = 0, high = thread_log->intervals->len;
	while (low < high) {
		guint middle = low + (high - low) / 2;
		if (all[middle].lead_up < lead_up)
			low = middle + 1;
		else
			high = middle;
	}
	for (*count = 0;
	     low + *count < thread_log->intervals->len && all[low + *count].lead_up == lead_up;)
		++*count;
	return *count ? all + low : NULL;
}

static double part_within(const struct interval *interval, int64_t from, int64_t to)
{
	if (interval->start >= interval->end)
		return interval->end > from && interval->end <= to;
	return (double)MAX(MIN(interval->end, to) - MAX(interval->start, from), 0) /
	       (double)(interval->end - interval->start);
}

// The time without a CPU that may have fallen into a call. It is known only to a sample period.
static double lost_around(const struct interval *lead_up, guint count, const struct interval *call)
{
	double ns = 0;
	for (guint i = 0; i < count; i++)
		if (lead_up[i].activity == RAW_WITHOUT_CPU && lead_up[i].start < call->end &&
		    lead_up[i].end > call->start)
			ns += lead_up[i].ns;
	return ns;
}

static void add_lead_up(struct delay_analysis *delay_analysis, enum side side,
			const struct comm_event *comm_event, int64_t from, int64_t to,
			double weight)
{
	guint count;
	const struct interval *lead_up =
		lead_up_of(thread_log_at(delay_analysis->job_logs, comm_event->thread),
			   comm_event->lead_up, &count);
	for (const struct interval *interval = lead_up; interval && interval < lead_up + count;
	     interval++) {
		double part = weight * part_within(interval, from, to), waited = 0, lost = 0;
		if (interval->activity == RAW_RAN) {
			if (delay_analysis->activities[interval->context] == RAW_RAN)
				delay_analysis->variance += pow(part * interval->ns, 2);
			waited = interval->ns * waiting_fraction(delay_analysis, comm_event->thread,
								 interval->context);
			lost = MIN(interval->ns - waited, lost_around(lead_up, count, interval));
		}
		evidence_add(&delay_analysis->evidence, side, WAITED, interval->context,
			     part * waited);
		evidence_add(&delay_analysis->evidence, side, RAW_WITHOUT_CPU, interval->context,
			     part * lost);
		evidence_add(&delay_analysis->evidence, side, (int)interval->activity,
			     interval->context, part * (interval->ns - waited - lost));
	}
}

// Compares the two from when they last met. Returns the ns of waiting that this has seen.
static double add_lead_ups(struct delay_analysis *delay_analysis, const GArray *weighted_calls)
{
	double seen = 0;
	delay_analysis->variance = 0;
	for (guint i = 0; i < weighted_calls->len; i++) {
		const struct weighted_call *weighted_call =
			&g_array_index(weighted_calls, struct weighted_call, i);
		const struct matched_call *matched_call = weighted_call->matched_call;
		if (!matched_call->own->lead_up || !matched_call->late->lead_up)
			continue;
		int64_t from = matched_call->own->since;
		add_lead_up(delay_analysis, LATE, matched_call->late, from, matched_call->arrival,
			    weighted_call->weight);
		add_lead_up(delay_analysis, WAITING, matched_call->own, from,
			    matched_call->own->start, weighted_call->weight);
		seen += matched_call_wait(matched_call);
	}
	return seen;
}

static void take_whole_run(struct delay_analysis *delay_analysis, enum side side, int thread)
{
	if (delay_analysis->whole_threads[side] == thread)
		return;
	delay_analysis->whole_threads[side] = thread;
	evidence_reset(&delay_analysis->whole_runs, side);
	struct cursor cursor =
		blob_begin(thread_values_at(delay_analysis->job_logs->profile, thread)->packed);
	for (struct value value; values_next(&cursor, &value);) {
		int context = (int)value.context, activity = delay_analysis->activities[context];
		if (value.metric == METRIC_TIME && activity != NONE &&
		    (activity != WAITED || side == LATE))
			evidence_add(&delay_analysis->whole_runs, side, activity, context,
				     (double)value.amount *
					     (activity == WAITED ? waiting_fraction(delay_analysis,
										    thread, context)
								 : 1));
	}
}

static double weigh(const struct evidence *evidence, double parts[DELAY_ACTIVITIES])
{
	double sum = 0;
	for (int activity = 0; activity < DELAY_ACTIVITIES; activity++)
		parts[activity] = evidence_excess(evidence, activity);
	// A rank that waits gives its CPU away if the node is full, which is then no cause.
	parts[RAW_WITHOUT_CPU] = MAX(parts[RAW_WITHOUT_CPU] - parts[WAITED], 0);
	for (int activity = 0; activity < DELAY_ACTIVITIES; activity++)
		sum += parts[activity];
	return sum;
}

// Over the whole run, the late rank's own waits count only for what its work leaves unexplained.
static double weigh_whole_run(const struct evidence *evidence, double waited,
			      double parts[DELAY_ACTIVITIES])
{
	double sum = 0;
	for (int activity = 0; activity < WAITED; activity++)
		sum += parts[activity] = evidence_excess(evidence, activity);
	parts[WAITED] = CLAMP(waited - sum, 0, evidence_excess(evidence, WAITED));
	return sum + parts[WAITED];
}

// Samples scatter, so a small part is no evidence.
static void keep_large_parts(double parts[DELAY_ACTIVITIES], double sum)
{
	double kept = 0;
	for (int activity = 0; activity < DELAY_ACTIVITIES; activity++)
		kept += parts[activity] = parts[activity] >= sum / 5 ? parts[activity] : 0;
	for (int activity = 0; kept > 0 && activity < DELAY_ACTIVITIES; activity++)
		parts[activity] /= kept;
}

static void prepare_thread(struct delay_analysis *delay_analysis, int thread)
{
	struct sums *scratch = delay_analysis->evidence.ns[LATE];
	if (!delay_analysis->waiting_fractions[thread])
		delay_analysis->waiting_fractions[thread] = find_waiting_fractions(
			thread_log_at(delay_analysis->job_logs, thread), &scratch[0], &scratch[1]);
}

// Returns all the waiting, and in *share the late thread's part of it.
static double find_late_thread(struct delay_analysis *delay_analysis, const GArray *weighted_calls,
			       int *late, double *share)
{
	double waited = 0, *lateness = delay_analysis->lateness.values;
	for (guint i = 0; i < weighted_calls->len; i++) {
		const struct weighted_call *weighted_call =
			&g_array_index(weighted_calls, struct weighted_call, i);
		int thread = weighted_call->matched_call->late->thread;
		double ns = weighted_call->weight * matched_call_wait(weighted_call->matched_call);
		sums_add(&delay_analysis->lateness, thread, ns);
		waited += ns;
		*late = *late == NONE || lateness[thread] > lateness[*late] ? thread : *late;
	}
	*share = waited > 0 ? lateness[*late] / waited : 0;
	sums_reset(&delay_analysis->lateness);
	return waited;
}

// `sum` is that of the blame's parts, of which the late thread has to explain `owed` ns.
static void name_causes(const struct delay_analysis *delay_analysis, struct evidence *evidence,
			struct delay *blame, double sum, double owed)
{
	keep_large_parts(blame->parts, sum < owed / 4 ? INFINITY : sum);
	for (int activity = 0; activity < DELAY_ACTIVITIES; activity++) {
		struct cause *cause = &blame->causes[activity];
		*cause = NO_CAUSE;
		cause->rank = thread_log_at(delay_analysis->job_logs, blame->thread)->rank;
		cause->activity = activity == WAITED ? NONE : activity;
		if (activity == WAITED)
			cause->context = evidence_heaviest(evidence, WAITED);
		else if (blame->parts[activity] > 0 && activity != RAW_WITHOUT_CPU)
			evidence_locate(evidence, activity, cause);
	}
	blame->in_turn = NO_CAUSE;
	blame->in_turn.rank = blame->causes[WAITED].rank;
	blame->in_turn.activity = RAW_RAN;
	if (blame->parts[WAITED] > 0)
		evidence_locate_largest(evidence, blame->parts[WAITED] * owed / 2, &blame->in_turn);
}

static int waiting_thread(const GArray *weighted_calls)
{
	return g_array_index(weighted_calls, struct weighted_call, 0).matched_call->own->thread;
}

// The waiting thread may have had no sample in a routine during the logged steps, and yet run it.
static void check_shared(struct delay_analysis *delay_analysis, struct cause *cause, int waiting,
			 double ns)
{
	if (cause->frame == NONE || cause->is_shared)
		return;
	take_whole_run(delay_analysis, WAITING, waiting);
	int function = frame_at(delay_analysis->job_logs->profile, cause->frame)->function;
	cause->is_shared =
		evidence_time_under(&delay_analysis->whole_runs, WAITING, function) > ns / 2;
}

struct delay delay_find_cause(struct delay_analysis *delay_analysis, const GArray *weighted_calls,
			      bool is_sporadic, bool in_depth)
{
	struct delay blame = {.thread = NONE};
	double share,
		waited = find_late_thread(delay_analysis, weighted_calls, &blame.thread, &share);
	double period = 1e9 / MAX(run_of(delay_analysis->job_logs->profile)->rate_hz, 1), sum = 0;
	if (blame.thread == NONE || !in_depth || waited < FEWEST_PERIODS * period)
		return blame;
	int waiting = waiting_thread(weighted_calls);
	prepare_thread(delay_analysis, waiting);
	for (guint i = 0; i < weighted_calls->len; i++)
		prepare_thread(delay_analysis,
			       g_array_index(weighted_calls, struct weighted_call, i)
				       .matched_call->late->thread);

	double seen = add_lead_ups(delay_analysis, weighted_calls);
	if (seen >= FEWEST_PERIODS * period)
		sum = weigh(&delay_analysis->evidence, blame.parts);
	// Of steady waits that were logged only in part, the whole run has more samples.
	bool may_be_chance =
		!is_sporadic && seen < waited / 2 &&
		blame.parts[RAW_RAN] + blame.parts[WAITED] < 6 * sqrt(delay_analysis->variance);
	name_causes(delay_analysis, &delay_analysis->evidence, &blame, sum, share * waited);
	check_shared(delay_analysis, &blame.causes[RAW_RAN], waiting,
		     blame.parts[RAW_RAN] * waited);
	check_shared(delay_analysis, &blame.in_turn, waiting, blame.parts[WAITED] * waited);
	// The whole run can speak only for a good part of the thread's waiting.
	blame.needs_whole_run =
		(sum < waited / 4 ||
		 (may_be_chance && blame.parts[RAW_RAN] + blame.parts[WAITED] > 0)) &&
		waited > 1e9 * thread_at(delay_analysis->job_logs->profile, waiting)->wait_s / 10;
	evidence_reset(&delay_analysis->evidence, LATE);
	evidence_reset(&delay_analysis->evidence, WAITING);
	return blame;
}

void delay_find_cause_in_whole_run(struct delay_analysis *delay_analysis,
				   const GArray *weighted_calls, const GArray *explained,
				   struct delay *result)
{
	struct delay blame = {.thread = NONE, .needs_whole_run = true};
	double share,
		waited = find_late_thread(delay_analysis, weighted_calls, &blame.thread, &share);
	take_whole_run(delay_analysis, LATE, blame.thread);
	take_whole_run(delay_analysis, WAITING, waiting_thread(weighted_calls));
	// Given to the side that waited for it, a known cause is no longer a difference.
	for (guint i = 0; i < explained->len; i++) {
		const struct explained *known = &g_array_index(explained, struct explained, i);
		evidence_add(&delay_analysis->whole_runs, known->waiter, known->cause.activity,
			     known->cause.context, known->ns);
		delay_analysis->whole_threads[known->waiter] = NONE;
	}
	name_causes(delay_analysis, &delay_analysis->whole_runs, &blame,
		    weigh_whole_run(&delay_analysis->whole_runs, waited, blame.parts),
		    share * waited);
	// Ranks that take turns at being late do not differ over the whole run.
	for (int activity = 0; activity < DELAY_ACTIVITIES; activity++)
		if (blame.parts[activity] > 0)
			*result = blame;
}
