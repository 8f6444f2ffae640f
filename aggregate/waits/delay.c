#include "aggregate/waits/delay.h"

#include "profile/call_kinds.h"
#include "profile/values.h"

#include <math.h>

enum {
	// Waits of fewer sample periods in all leave too few samples to tell their cause.
	FEWEST_PERIODS = 6,
	WHOLE = 1 << 20, // a fraction of 1, in a pointer
};

// Samples scatter, so an activity with less of the difference is no evidence.
static const double LEAST_PART = 0.2;
// A difference that explains less of the waiting than this names no cause.
static const double LEAST_EXPLAINED = 0.25;
// A difference within this many standard deviations of sampling may be chance.
static const double CHANCE_DEVIATIONS = 6;
// Whole runs differ by all of a thread's waiting, so they cannot explain a smaller share of it.
static const double LEAST_FOR_WHOLE_RUN = 0.1;

static int activity_in(const struct function *function)
{
	if (function_is_mpi(function) && call_is_setup(function->name))
		return NONE;
	return function->kind == FUNCTION_CODE             ? RAW_RAN
	       : function_is_mpi(function)                 ? WAITED
	       : function->kind == FUNCTION_IO             ? RAW_RAN
	       : function_state(function) == STATE_KERNEL  ? RAW_IN_KERNEL
	       : function_state(function) == STATE_NO_CPU  ? RAW_WITHOUT_CPU
	       : function_state(function) == STATE_BLOCKED ? RAW_BLOCKED
							   : NONE;
}

void delay_analysis_init(struct delay_analysis *analysis, const struct job_logs *logs)
{
	const struct profile *profile = logs->profile;
	int threads = job_logs_count(logs), contexts = profile_count(profile, TABLE_CONTEXTS);
	*analysis = (struct delay_analysis){logs, .lateness = sums_create(threads),
					    .waiting_fractions = g_new0(GHashTable *, threads + 1),
					    .activities = g_new(int, contexts + 1)};
	for (int id = 0; id < contexts; id++)
		analysis->activities[id] = activity_in(function_in(profile, id));
	evidence_init(&analysis->evidence, profile);
	evidence_init(&analysis->whole_runs, profile);
	analysis->whole_threads[LATE] = analysis->whole_threads[WAITING] = NONE;
}

void delay_analysis_deinit(struct delay_analysis *analysis)
{
	for (int id = 0; id < job_logs_count(analysis->logs); id++)
		g_clear_pointer(&analysis->waiting_fractions[id], g_hash_table_unref);
	g_free(analysis->waiting_fractions);
	g_free(analysis->activities);
	sums_destroy(&analysis->lateness);
	evidence_deinit(&analysis->evidence);
	evidence_deinit(&analysis->whole_runs);
}

// A call that may have been waiting must not take the blame for a delay. The time of files, of
// one-sided accesses and of quick locks is unknown too, but is their own.
static double most_wait_of(const struct thread_log *log, const struct stratum *stratum)
{
	struct call_type type = log_site_at(log, stratum->site)->type;
	bool is_own = type.time != TIME_MPI || type.kind == CALL_ACCESS ||
		      (type.kind == CALL_EPOCH && stratum->class < RAW_FIRST_LONG_CLASS);
	return stratum_wait(stratum) + (is_own ? 0 : stratum->unknown_ns);
}

static GHashTable *find_waiting_fractions(const struct thread_log *log, struct sums *time,
					  struct sums *waited)
{
	for_each (const struct stratum, stratum, log->strata) {
		double wait_ns = most_wait_of(log, stratum);
		for (guint path = 0; path < stratum_share_count(log, stratum); path++) {
			struct share share = stratum_share(log, stratum, path);
			sums_add(time, share.context, share.part * stratum->ns);
			sums_add(waited, share.context, share.part * wait_ns);
		}
	}
	GHashTable *fractions = g_hash_table_new(NULL, NULL);
	for (int i = 0; i < waited->count; i++) {
		int context = waited->touched[i];
		int fraction =
			(int)(WHOLE * MIN(waited->values[context] / time->values[context], 1));
		g_hash_table_insert(fractions, GINT_TO_POINTER(context), GINT_TO_POINTER(fraction));
	}
	sums_reset(time);
	sums_reset(waited);
	return fractions;
}

static double waiting_fraction(const struct delay_analysis *analysis, int thread, int context)
{
	GHashTable *fractions = analysis->waiting_fractions[thread];
	return (double)GPOINTER_TO_INT(g_hash_table_lookup(fractions, GINT_TO_POINTER(context))) /
	       WHOLE;
}

static const struct interval *lead_up_of(const struct thread_log *log, uint32_t lead_up,
					 guint *count)
{
	guint first =
		count_leading_in(log->intervals, log->interval_count, item->lead_up < lead_up);
	*count = count_leading_in(log->intervals, log->interval_count, item->lead_up <= lead_up) -
		 first;
	return *count ? &log->intervals[first] : NULL;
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
			ns += (double)lead_up[i].ns;
	return ns;
}

static void add_lead_up(struct delay_analysis *analysis, enum side side, int thread,
			uint32_t number, int64_t from, int64_t to, double weight)
{
	guint count;
	const struct interval *lead_up =
		lead_up_of(thread_log_at(analysis->logs, thread), number, &count);
	for (const struct interval *interval = lead_up; interval && interval < lead_up + count;
	     interval++) {
		double part = weight * part_within(interval, from, to), waited = 0, lost = 0;
		if (interval->activity == RAW_RAN) {
			if (analysis->activities[interval->context] == RAW_RAN)
				analysis->variance += pow(part * (double)interval->ns, 2);
			waited = (double)interval->ns *
				 waiting_fraction(analysis, thread, interval->context);
			lost = MIN((double)interval->ns - waited,
				   lost_around(lead_up, count, interval));
		}
		evidence_add(&analysis->evidence, side, WAITED, interval->context, part * waited);
		evidence_add(&analysis->evidence, side, RAW_WITHOUT_CPU, interval->context,
			     part * lost);
		evidence_add(&analysis->evidence, side, (int)interval->activity, interval->context,
			     part * ((double)interval->ns - waited - lost));
	}
}

// Adds what each pair of threads did since they last met. Returns the ns of waiting so covered.
static double add_lead_ups(struct delay_analysis *analysis, const GArray *calls)
{
	double seen = 0;
	analysis->variance = 0;
	for_each (const struct weighted_call, one, calls) {
		const struct matched_call *call = one->call;
		if (!call->lead_up || !call->late_lead_up)
			continue;
		add_lead_up(analysis, LATE, call->late_thread, call->late_lead_up, call->since,
			    call->start + (int64_t)call->wait_ns, one->weight);
		add_lead_up(analysis, WAITING, one->thread, call->lead_up, call->since, call->start,
			    one->weight);
		seen += call->wait_ns;
	}
	return seen;
}

static void take_whole_run(struct delay_analysis *analysis, enum side side, int thread)
{
	if (analysis->whole_threads[side] == thread)
		return;
	analysis->whole_threads[side] = thread;
	evidence_reset(&analysis->whole_runs, side);
	struct cursor cursor =
		blob_begin(thread_values_at(analysis->logs->profile, thread)->packed);
	for (struct value value; values_next(&cursor, &value);) {
		int context = (int)value.context, activity = analysis->activities[context];
		if (value.metric != METRIC_TIME || activity == NONE ||
		    (activity == WAITED && side == WAITING))
			continue;
		double part = activity == WAITED ? waiting_fraction(analysis, thread, context) : 1;
		evidence_add(&analysis->whole_runs, side, activity, context,
			     (double)value.amount * part);
	}
	// The rest of a call that has ended can make a rank late, as it does in a lead-up.
	const struct thread_log *log = thread_log_at(analysis->logs, thread);
	for_each (const struct stratum, stratum, log->strata)
		for (guint path = 0; path < stratum_share_count(log, stratum); path++) {
			struct share share = stratum_share(log, stratum, path);
			if (analysis->activities[share.context] == WAITED)
				evidence_add(&analysis->whole_runs, side, RAW_RAN, share.context,
					     share.part *
						     (stratum->ns - most_wait_of(log, stratum)));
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

static void keep_large_parts(double parts[DELAY_ACTIVITIES], double sum)
{
	double kept = 0;
	for (int activity = 0; activity < DELAY_ACTIVITIES; activity++)
		if (parts[activity] >= LEAST_PART * sum)
			kept += parts[activity];
		else
			parts[activity] = 0;
	for (int activity = 0; kept > 0 && activity < DELAY_ACTIVITIES; activity++)
		parts[activity] /= kept;
}

static void prepare_thread(struct delay_analysis *analysis, int thread)
{
	struct sums *scratch = analysis->evidence.ns[LATE];
	if (!analysis->waiting_fractions[thread])
		analysis->waiting_fractions[thread] = find_waiting_fractions(
			thread_log_at(analysis->logs, thread), &scratch[0], &scratch[1]);
}

// Returns all the waiting, and in *share the late thread's part of it.
static double find_late_thread(struct delay_analysis *analysis, const GArray *calls, int *late,
			       double *share)
{
	double waited = 0, *lateness = analysis->lateness.values;
	for_each (const struct weighted_call, one, calls) {
		int thread = one->call->late_thread;
		double ns = one->weight * one->call->wait_ns;
		sums_add(&analysis->lateness, thread, ns);
		waited += ns;
		if (*late == NONE || lateness[thread] > lateness[*late])
			*late = thread;
	}
	*share = waited > 0 ? lateness[*late] / waited : 0;
	sums_reset(&analysis->lateness);
	return waited;
}

// `sum` is the total of the delay's parts. The late thread caused `owed` ns of waiting.
static void name_causes(const struct delay_analysis *analysis, struct evidence *evidence,
			struct delay *delay, double sum, double owed)
{
	keep_large_parts(delay->parts, sum < LEAST_EXPLAINED * owed ? INFINITY : sum);
	for (int activity = 0; activity < DELAY_ACTIVITIES; activity++) {
		struct cause *cause = &delay->causes[activity];
		*cause = NO_CAUSE;
		cause->rank = thread_log_at(analysis->logs, delay->thread)->rank;
		cause->activity = activity == WAITED ? NONE : activity;
		if (activity == WAITED)
			cause->context = evidence_heaviest(evidence, WAITED, NONE);
		else if (delay->parts[activity] > 0 && activity != RAW_WITHOUT_CPU)
			evidence_locate(evidence, activity, cause);
	}
	delay->in_turn = NO_CAUSE;
	delay->in_turn.rank = delay->causes[WAITED].rank;
	delay->in_turn.activity = RAW_RAN;
	if (delay->parts[WAITED] > 0)
		evidence_locate_largest(evidence, delay->parts[WAITED] * owed / 2, &delay->in_turn);
}

static double least_telling_ns(const struct delay_analysis *analysis)
{
	return FEWEST_PERIODS * 1e9 / MAX(run_of(analysis->logs->profile)->rate_hz, 1);
}

static int waiting_thread(const GArray *calls)
{
	return g_array_index(calls, struct weighted_call, 0).thread;
}

// The waiting thread may have had no sample in a routine during the logged steps, and yet run it.
static void check_shared(struct delay_analysis *analysis, struct cause *cause, int waiting,
			 double ns)
{
	if (cause->frame == NONE || cause->is_shared)
		return;
	take_whole_run(analysis, WAITING, waiting);
	int function = frame_at(analysis->logs->profile, cause->frame)->function;
	const double least_share = 0.02; // of the wait; less may be a call at the start
	cause->is_shared = evidence_time_under(&analysis->whole_runs, WAITING, function) >
			   MIN(ns / 2, MAX(least_share * ns, least_telling_ns(analysis)));
}

struct delay delay_find_cause(struct delay_analysis *analysis, const GArray *calls,
			      bool is_sporadic, bool in_depth)
{
	struct delay delay = {.thread = NONE};
	double share, waited = find_late_thread(analysis, calls, &delay.thread, &share);
	if (delay.thread == NONE || !in_depth || waited < least_telling_ns(analysis))
		return delay;
	int waiting = waiting_thread(calls);
	prepare_thread(analysis, waiting);
	for_each (const struct weighted_call, one, calls)
		prepare_thread(analysis, one->call->late_thread);

	double seen = add_lead_ups(analysis, calls), sum = 0;
	if (seen >= least_telling_ns(analysis))
		sum = weigh(&analysis->evidence, delay.parts);
	bool is_faint = delay.parts[RAW_RAN] + delay.parts[WAITED] <
			CHANCE_DEVIATIONS * sqrt(analysis->variance);
	name_causes(analysis, &analysis->evidence, &delay, sum, share * waited);
	check_shared(analysis, &delay.causes[RAW_RAN], waiting, delay.parts[RAW_RAN] * waited);
	check_shared(analysis, &delay.in_turn, waiting, delay.parts[WAITED] * waited);
	// The whole run has more samples for steady waits that were mostly not logged, and to tell
	// which of the routines that both run differ.
	bool may_be_chance =
		is_faint && !is_sporadic && (seen < waited / 2 || delay.causes[RAW_RAN].is_shared);
	delay.needs_whole_run =
		(sum < LEAST_EXPLAINED * waited ||
		 (may_be_chance && delay.parts[RAW_RAN] + delay.parts[WAITED] > 0)) &&
		waited > LEAST_FOR_WHOLE_RUN * 1e9 *
				 thread_at(analysis->logs->profile, waiting)->wait_s;
	evidence_reset(&analysis->evidence, LATE);
	evidence_reset(&analysis->evidence, WAITING);
	return delay;
}

void delay_find_cause_in_whole_run(struct delay_analysis *analysis, const GArray *calls,
				   const GArray *explained, struct delay *result)
{
	struct delay delay = {.thread = NONE, .needs_whole_run = true};
	double share, waited = find_late_thread(analysis, calls, &delay.thread, &share);
	take_whole_run(analysis, LATE, delay.thread);
	take_whole_run(analysis, WAITING, waiting_thread(calls));
	// Add each explained wait to the waiting thread, so that its cause is not found again.
	for_each (const struct explained, known, explained) {
		evidence_add(&analysis->whole_runs, known->waiter, known->cause.activity,
			     known->cause.context, known->ns);
		analysis->whole_threads[known->waiter] = NONE;
	}
	name_causes(analysis, &analysis->whole_runs, &delay,
		    weigh_whole_run(&analysis->whole_runs, waited, delay.parts), share * waited);
	// Ranks that take turns at being late do not differ over the whole run.
	for (int activity = 0; activity < DELAY_ACTIVITIES; activity++)
		if (delay.parts[activity] > 0)
			*result = delay;
}
