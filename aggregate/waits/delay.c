#include "aggregate/waits/delay.h"

#include "profile/values.h"

#include <math.h>
#include <string.h>

enum {
	// Waits of fewer sample periods in all leave too few samples to tell their cause.
	FEWEST_PERIODS = 6,
	WHOLE = 1 << 20, // a fraction of 1, in a pointer
};

static int doing_in(const struct function *function)
{
	return function->kind == FUNCTION_CODE          ? RAW_RAN
	       : function->kind == FUNCTION_MPI         ? WAITED
	       : !strcmp(function->name, STATE_KERNEL)  ? RAW_IN_KERNEL
	       : !strcmp(function->name, STATE_WAITING) ? RAW_WITHOUT_CPU
	       : !strcmp(function->name, STATE_BLOCKED) ? RAW_BLOCKED
							: NONE;
}

void inquest_init(struct inquest *inquest, const struct ledger *ledger)
{
	const struct profile *profile = ledger->profile;
	int threads = (int)ledger->books->len, contexts = profile_count(profile, TABLE_CONTEXTS);
	*inquest = (struct inquest){ledger, .lateness = sums_create(threads),
				    .waiting_fractions = g_new0(GHashTable *, threads + 1),
				    .doings = g_new(int, contexts + 1)};
	for (int id = 0; id < contexts; id++)
		inquest->doings[id] = doing_in(function_at(profile, context_function(profile, id)));
	evidence_init(&inquest->evidence, profile);
	evidence_init(&inquest->whole_runs, profile);
	inquest->whole_threads[LATE] = inquest->whole_threads[WAITING] = NONE;
}

void inquest_deinit(struct inquest *inquest)
{
	for (guint id = 0; id < inquest->ledger->books->len; id++)
		g_clear_pointer(&inquest->waiting_fractions[id], g_hash_table_unref);
	g_free(inquest->waiting_fractions);
	g_free(inquest->doings);
	sums_destroy(&inquest->lateness);
	evidence_deinit(&inquest->evidence);
	evidence_deinit(&inquest->whole_runs);
}

static GHashTable *find_waiting_fractions(const struct book *book, struct sums *time,
					  struct sums *waited)
{
	for (guint i = 0; i < book->strata->len; i++) {
		const struct stratum *stratum = stratum_at(book, i);
		guint count;
		struct share whole;
		for (const struct share *share = stratum_shares(book, stratum, &whole, &count);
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

static double waiting_fraction(const struct inquest *inquest, int thread, int context)
{
	GHashTable *fractions = inquest->waiting_fractions[thread];
	return (double)GPOINTER_TO_INT(g_hash_table_lookup(fractions, GINT_TO_POINTER(context))) /
	       WHOLE;
}

static const struct episode *trail_of(const struct book *book, uint32_t trail, guint *count)
{
	const struct episode *all = (const struct episode *)book->episodes->data;
	guint low = 0, high = book->episodes->len;
	while (low < high) {
		guint middle = low + (high - low) / 2;
		if (all[middle].trail < trail)
			low = middle + 1;
		else
			high = middle;
	}
	for (*count = 0; low + *count < book->episodes->len && all[low + *count].trail == trail;)
		++*count;
	return *count ? all + low : NULL;
}

static double part_within(const struct episode *episode, int64_t from, int64_t to)
{
	if (episode->start >= episode->end)
		return episode->end > from && episode->end <= to;
	return (double)MAX(MIN(episode->end, to) - MAX(episode->start, from), 0) /
	       (double)(episode->end - episode->start);
}

// The time without a CPU that may have fallen into a call. It is known only to a sample period.
static double lost_around(const struct episode *trail, guint count, const struct episode *call)
{
	double ns = 0;
	for (guint i = 0; i < count; i++)
		if (trail[i].activity == RAW_WITHOUT_CPU && trail[i].start < call->end &&
		    trail[i].end > call->start)
			ns += trail[i].ns;
	return ns;
}

static void add_trail(struct inquest *inquest, enum side side, const struct party *party,
		      int64_t from, int64_t to, double weight)
{
	guint count;
	const struct episode *trail =
		trail_of(book_at(inquest->ledger, party->thread), party->trail, &count);
	for (const struct episode *episode = trail; episode && episode < trail + count; episode++) {
		double part = weight * part_within(episode, from, to), waited = 0, lost = 0;
		if (episode->activity == RAW_RAN) {
			if (inquest->doings[episode->context] == RAW_RAN)
				inquest->variance += pow(part * episode->ns, 2);
			waited = episode->ns *
				 waiting_fraction(inquest, party->thread, episode->context);
			lost = MIN(episode->ns - waited, lost_around(trail, count, episode));
		}
		evidence_add(&inquest->evidence, side, WAITED, episode->context, part * waited);
		evidence_add(&inquest->evidence, side, RAW_WITHOUT_CPU, episode->context,
			     part * lost);
		evidence_add(&inquest->evidence, side, (int)episode->activity, episode->context,
			     part * (episode->ns - waited - lost));
	}
}

// Compares the two from when they last met. Returns the ns of waiting that this has seen.
static double add_trails(struct inquest *inquest, const GArray *witnesses)
{
	double seen = 0;
	inquest->variance = 0;
	for (guint i = 0; i < witnesses->len; i++) {
		const struct witness *witness = &g_array_index(witnesses, struct witness, i);
		const struct instance *instance = witness->instance;
		if (!instance->own->trail || !instance->late->trail)
			continue;
		int64_t from = instance->own->since;
		add_trail(inquest, LATE, instance->late, from, instance->arrival, witness->weight);
		add_trail(inquest, WAITING, instance->own, from, instance->own->start,
			  witness->weight);
		seen += instance_wait(instance);
	}
	return seen;
}

static void take_whole_run(struct inquest *inquest, enum side side, int thread)
{
	if (inquest->whole_threads[side] == thread)
		return;
	inquest->whole_threads[side] = thread;
	evidence_reset(&inquest->whole_runs, side);
	struct cursor cursor =
		values_begin(thread_values_at(inquest->ledger->profile, thread)->packed);
	for (struct value value; values_next(&cursor, &value);) {
		int context = (int)value.context, doing = inquest->doings[context];
		if (value.metric == METRIC_TIME && doing != NONE &&
		    (doing != WAITED || side == LATE))
			evidence_add(&inquest->whole_runs, side, doing, context,
				     (double)value.amount *
					     (doing == WAITED
						      ? waiting_fraction(inquest, thread, context)
						      : 1));
	}
}

static double weigh(const struct evidence *evidence, double parts[DOINGS])
{
	double sum = 0;
	for (int doing = 0; doing < DOINGS; doing++)
		parts[doing] = evidence_excess(evidence, doing);
	// A rank that waits gives its CPU away if the node is full, which is then no cause.
	parts[RAW_WITHOUT_CPU] = MAX(parts[RAW_WITHOUT_CPU] - parts[WAITED], 0);
	for (int doing = 0; doing < DOINGS; doing++)
		sum += parts[doing];
	return sum;
}

// Over the whole run, the late rank's own waits count only for what its work leaves unexplained.
static double weigh_whole_run(const struct evidence *evidence, double waited, double parts[DOINGS])
{
	double sum = 0;
	for (int doing = 0; doing < WAITED; doing++)
		sum += parts[doing] = evidence_excess(evidence, doing);
	parts[WAITED] = CLAMP(waited - sum, 0, evidence_excess(evidence, WAITED));
	return sum + parts[WAITED];
}

// Samples scatter, so a small part is no evidence.
static void keep_large_parts(double parts[DOINGS], double sum)
{
	double kept = 0;
	for (int doing = 0; doing < DOINGS; doing++)
		kept += parts[doing] = parts[doing] >= sum / 5 ? parts[doing] : 0;
	for (int doing = 0; kept > 0 && doing < DOINGS; doing++)
		parts[doing] /= kept;
}

static void prepare_thread(struct inquest *inquest, int thread)
{
	struct sums *scratch = inquest->evidence.ns[LATE];
	if (!inquest->waiting_fractions[thread])
		inquest->waiting_fractions[thread] = find_waiting_fractions(
			book_at(inquest->ledger, thread), &scratch[0], &scratch[1]);
}

// Returns all the waiting, and in *share the late thread's part of it.
static double find_late_thread(struct inquest *inquest, const GArray *witnesses, int *late,
			       double *share)
{
	double waited = 0, *lateness = inquest->lateness.values;
	for (guint i = 0; i < witnesses->len; i++) {
		const struct witness *witness = &g_array_index(witnesses, struct witness, i);
		int thread = witness->instance->late->thread;
		double ns = witness->weight * instance_wait(witness->instance);
		sums_add(&inquest->lateness, thread, ns);
		waited += ns;
		*late = *late == NONE || lateness[thread] > lateness[*late] ? thread : *late;
	}
	*share = waited > 0 ? lateness[*late] / waited : 0;
	sums_reset(&inquest->lateness);
	return waited;
}

// `sum` is that of the blame's parts, of which the late thread has to explain `owed` ns.
static void name_causes(const struct inquest *inquest, struct evidence *evidence,
			struct blame *blame, double sum, double owed)
{
	keep_large_parts(blame->parts, sum < owed / 4 ? INFINITY : sum);
	for (int doing = 0; doing < DOINGS; doing++) {
		struct cause *cause = &blame->causes[doing];
		*cause = NO_CAUSE;
		cause->rank = book_at(inquest->ledger, blame->thread)->rank;
		cause->activity = doing == WAITED ? NONE : doing;
		if (doing == WAITED)
			cause->context = evidence_heaviest(evidence, WAITED);
		else if (blame->parts[doing] > 0 && doing != RAW_WITHOUT_CPU)
			evidence_locate(evidence, doing, cause);
	}
	blame->in_turn = NO_CAUSE;
	blame->in_turn.rank = blame->causes[WAITED].rank;
	blame->in_turn.activity = RAW_RAN;
	if (blame->parts[WAITED] > 0)
		evidence_locate_largest(evidence, blame->parts[WAITED] * owed / 2, &blame->in_turn);
}

static int waiting_thread(const GArray *witnesses)
{
	return g_array_index(witnesses, struct witness, 0).instance->own->thread;
}

// The waiting thread may have had no sample in a routine during the logged steps, and yet run it.
static void check_shared(struct inquest *inquest, struct cause *cause, int waiting, double ns)
{
	if (cause->frame == NONE || cause->is_shared)
		return;
	take_whole_run(inquest, WAITING, waiting);
	int function = frame_at(inquest->ledger->profile, cause->frame)->function;
	cause->is_shared = evidence_time_under(&inquest->whole_runs, WAITING, function) > ns / 2;
}

struct blame inquest_blame(struct inquest *inquest, const GArray *witnesses, bool is_sporadic,
			   bool in_depth)
{
	struct blame blame = {.thread = NONE};
	double share, waited = find_late_thread(inquest, witnesses, &blame.thread, &share);
	double period = 1e9 / MAX(run_of(inquest->ledger->profile)->rate_hz, 1), sum = 0;
	if (blame.thread == NONE || !in_depth || waited < FEWEST_PERIODS * period)
		return blame;
	int waiting = waiting_thread(witnesses);
	prepare_thread(inquest, waiting);
	for (guint i = 0; i < witnesses->len; i++)
		prepare_thread(inquest,
			       g_array_index(witnesses, struct witness, i).instance->late->thread);

	double seen = add_trails(inquest, witnesses);
	if (seen >= FEWEST_PERIODS * period)
		sum = weigh(&inquest->evidence, blame.parts);
	// Of steady waits that were logged only in part, the whole run has more samples.
	bool may_be_chance =
		!is_sporadic && seen < waited / 2 &&
		blame.parts[RAW_RAN] + blame.parts[WAITED] < 6 * sqrt(inquest->variance);
	name_causes(inquest, &inquest->evidence, &blame, sum, share * waited);
	check_shared(inquest, &blame.causes[RAW_RAN], waiting, blame.parts[RAW_RAN] * waited);
	check_shared(inquest, &blame.in_turn, waiting, blame.parts[WAITED] * waited);
	// The whole run can speak only for a good part of the thread's waiting.
	blame.needs_whole_run =
		(sum < waited / 4 ||
		 (may_be_chance && blame.parts[RAW_RAN] + blame.parts[WAITED] > 0)) &&
		waited > 1e9 * thread_at(inquest->ledger->profile, waiting)->wait_s / 10;
	evidence_reset(&inquest->evidence, LATE);
	evidence_reset(&inquest->evidence, WAITING);
	return blame;
}

void inquest_blame_whole_run(struct inquest *inquest, const GArray *witnesses,
			     const GArray *explained, struct blame *result)
{
	struct blame blame = {.thread = NONE, .needs_whole_run = true};
	double share, waited = find_late_thread(inquest, witnesses, &blame.thread, &share);
	take_whole_run(inquest, LATE, blame.thread);
	take_whole_run(inquest, WAITING, waiting_thread(witnesses));
	// Given to the side that waited for it, a known cause is no longer a difference.
	for (guint i = 0; i < explained->len; i++) {
		const struct explained *known = &g_array_index(explained, struct explained, i);
		evidence_add(&inquest->whole_runs, known->waiter, known->cause.activity,
			     known->cause.context, known->ns);
		inquest->whole_threads[known->waiter] = NONE;
	}
	name_causes(inquest, &inquest->whole_runs, &blame,
		    weigh_whole_run(&inquest->whole_runs, waited, blame.parts), share * waited);
	// Ranks that take turns at being late do not differ over the whole run.
	for (int doing = 0; doing < DOINGS; doing++)
		if (blame.parts[doing] > 0)
			*result = blame;
}
