#include "sampler/safe/states/looks.h"

#include "sampler/safe/states/sleeper.h"
#include "sampler/safe/system/process.h"

enum {
	// A round costs some 10 us, which is nothing to a program that never sleeps.
	SLOW_NS = 20 * NS_PER_MS,
	FAST_NS = NS_PER_MS,
	// Looks stay frequent while threads sleep for at least this part of the time, ...
	LEAST_SLEEP_SHARE = 200,
	// ... and for no longer than this after a sleep.
	LONGEST_HURRY_NS = 2 * NS_PER_S,
	// With many threads, rounds are spaced to take no more than this part of one core.
	MOST_COST_SHARE = 40,
	// A thread that was off its CPU for less than this part of an interval is taken to be
	// awake.
	LEAST_OFF_SHARE = 50,
	// Sleeps that all these rounds have missed are too rare to be guessed from the next one
	// seen.
	MOST_CARRIED_NS = 32 * FAST_NS,
	// A thread is crowded once it has waited for a CPU for this part of its CPU time.
	CROWDED_SHARE = 4,
	// Only a long sleep is taken to go on after so short a wake.
	LONG_SLEEP_NS = NS_PER_S,
	LONGEST_WAKE_NS = 200 * NS_PER_US,
};

static int64_t hurry_ns;

bool looks_hurry(uint64_t asleep_ns)
{
	int64_t before = LOAD(hurry_ns), bought = (int64_t)asleep_ns * LEAST_SLEEP_SHARE;
	STORE(hurry_ns, MIN(before + bought, LONGEST_HURRY_NS));
	return !before;
}

static int64_t ns_between(uint64_t start_ticks, uint64_t end_ticks)
{
	return (int64_t)ticks_to_ns(ticks_between(start_ticks, end_ticks));
}

static struct look_clocks read_clocks(struct thread_state *thread, int tid)
{
	uint64_t now = ticks_now(), ended = LOAD(thread->sleeps.ended);
	uint64_t since = LOAD(thread->sleeps.since);
	return (struct look_clocks){tid,
				    now,
				    times_cpu_ns(tid),
				    thread->looks.clocks.run_queue_ns,
				    thread_call_ticks(thread, now),
				    ended + (since ? ticks_between(since, now) : 0)};
}

static struct node *countable(const struct sighting *sighting)
{
	return sighting->is_timed ? NULL : sighting->node;
}

static void charge(struct looks *looks, struct node *cell, uint64_t ns)
{
	cell_add(cell, ns);
	STORE(looks->placed_ns, looks->placed_ns + (cell ? ns : 0));
}

// Gives the time asleep between two looks to the sleeps that those looks found.
static void charge_interval(struct looks *looks, const struct look_clocks *now,
			    const struct sighting *before)
{
	const struct look_clocks *last = &looks->clocks;
	int64_t wall = ns_between(last->ticks, now->ticks);
	int64_t in_calls = ns_between(last->call_ticks, now->call_ticks);
	int64_t in_sleeps = ns_between(last->sleep_ticks, now->sleep_ticks);
	int64_t asleep = wall - (int64_t)(now->cpu_ns - last->cpu_ns) -
			 (int64_t)(now->run_queue_ns - last->run_queue_ns) - in_sleeps;
	struct node *first = countable(before), *second = countable(&looks->now);
	int ends = (first != NULL) + (second != NULL);
	// The kernel adds time in the run queue only when it ends, so `asleep` may be negative.
	if (!ends || asleep < 0) {
		int64_t unseen = asleep < 0 ? asleep : MAX(asleep - in_calls, 0);
		looks->carried_ns =
			MIN(MAX((int64_t)looks->carried_ns + unseen, 0), MOST_CARRIED_NS);
		return;
	}
	// How much the thread slept inside timed calls is not known, which leaves a range.
	int64_t most = MAX(MIN(asleep, wall - in_calls - in_sleeps), 0);
	// Where the thread often waits for a CPU, `asleep` may hold such a wait that has not ended.
	bool is_crowded = now->run_queue_ns > now->cpu_ns / CROWDED_SHARE;
	uint64_t ns = MIN(MAX(wall * ends / 2, is_crowded ? 0 : asleep - in_calls), most);
	charge(looks, first, ns / ends);
	charge(looks, second, ns / ends);
	if (now->cpu_ns == last->cpu_ns)
		return;
	looks_hurry(ns);
	// A sleep that only one look has seen is a sample of those that were too short for any.
	if (first && before->looks == 1) {
		charge(looks, first, wall < SLOW_NS && !is_crowded ? looks->carried_ns : 0);
		looks->carried_ns = 0;
	}
}

static bool is_still_asleep(const struct looks *looks, const struct look_clocks *now)
{
	// A fatal signal restarts a system call, from a few bytes before its end.
	const uint64_t longest_instruction = 4;
	return looks->now.node && (now->cpu_ns == looks->clocks.cpu_ns ||
				   looks->now.pc - LOAD(looks->dying_pc) <= longest_instruction);
}

// Launchers send SIGCONT and other signals before they kill, which wake a thread for a moment.
static bool may_sleep_on(const struct sighting *before, const struct look_clocks *now,
			 const struct look_clocks *last)
{
	return before->node && ns_between(before->since_ticks, now->ticks) > LONG_SLEEP_NS &&
	       now->cpu_ns - last->cpu_ns < LONGEST_WAKE_NS;
}

static void look_at(struct thread_state *thread, int tid)
{
	struct looks *looks = &thread->looks;
	struct look_clocks now = read_clocks(thread, tid), *last = &looks->clocks;
	if (!now.cpu_ns)
		return;
	if (last->tid != tid) {
		last->ticks = thread->first_ticks;
		last->cpu_ns = thread->times.at_start.cpu;
		last->run_queue_ns = now.run_queue_ns = thread->times.at_start.waiting;
		looks->now.node = NULL;
	}
	struct sighting before = looks->now;
	int64_t wall = ns_between(last->ticks, now.ticks);
	int64_t off_cpu = MAX(wall - (int64_t)(now.cpu_ns - last->cpu_ns), 0);
	bool has_run = now.cpu_ns != last->cpu_ns;
	bool is_brief = may_sleep_on(&before, &now, last);
	// The next look tells whether it has gone back to its sleep, or is dying in it.
	if (has_run && is_brief && sleeper_is_awake(tid))
		return;
	polling_end_batch(&thread->polling); // an untimed poll that sleeps gets no sample
	uint64_t since = LOAD(thread->sleeps.since);
	bool is_timed = since || thread_is_in_call(thread);
	if (is_still_asleep(looks, &now)) {
		looks->now.looks++;
	} else {
		// A timed sleep needs its stack only in case it never ends, as when a signal's
		// handler runs in it and ends the process.
		bool is_same_sleep = since && since < last->ticks;
		if (!is_same_sleep)
			looks->now = (struct sighting){0};
		bool may_sleep = off_cpu > wall / LEAST_OFF_SHARE && !(is_timed && has_run);
		if ((is_same_sleep || may_sleep) && !LOAD(looks->is_saving) &&
		    sleeper_find(thread, tid, now.cpu_ns, &looks->now))
			looks->now.since_ticks = is_brief && before.node == looks->now.node
							 ? before.since_ticks
						 : has_run ? now.ticks
							   : last->ticks;
		looks->unread_ns += off_cpu;
		if (looks->unread_ns > FAST_NS || countable(&before) || countable(&looks->now)) {
			now.run_queue_ns = MAX(times_run_queue_ns(tid), last->run_queue_ns);
			looks->unread_ns = 0;
		}
	}
	charge_interval(looks, &now, &before);
	if (countable(&looks->now)) {
		STORE(looks->latest, looks->now.node);
		STORE(looks->latest_ticks, now.ticks);
	}
	*last = now;
}

uint64_t looks_take_round(void)
{
	static uint64_t last_ticks, usual_cost_ns;
	if (process.is_to_count)
		return NS_PER_S;
	uint64_t start = ticks_now();
	STORE(hurry_ns, MAX(LOAD(hurry_ns) - MIN(ns_between(last_ticks, start), FAST_NS), 0));
	last_ticks = start;
	for (uint32_t i = 0; i < threads_count(); i++) {
		struct thread_state *thread = threads_at(i);
		int tid = LOAD(thread->times.tid);
		// The threads of an MPI library are no part of the program's time.
		if (tid && thread->is_programs)
			look_at(thread, tid);
		else
			thread->looks.now.node = NULL;
	}
	// A round that has lost its CPU, or has learned new code, must not put off the next.
	usual_cost_ns =
		MIN((uint64_t)ns_between(start, ticks_now()), 2 * usual_cost_ns + NS_PER_US);
	uint64_t mean_ns = MAX(LOAD(hurry_ns) ? FAST_NS : SLOW_NS, usual_cost_ns * MOST_COST_SHARE);
	if (mean_ns != SLOW_NS)
		return mean_ns * 3 / 4 + raw_mix(start) % (mean_ns / 2); // in step with no loop
	// Ranks wait out each other's pauses, so the helpers of a host all wake at the same
	// moments.
	uint64_t now = sys_clock_ns(CLOCK_MONOTONIC), slot = now / SLOW_NS + 1;
	return slot * SLOW_NS + raw_mix(slot) % (SLOW_NS / 2) - now;
}
