#include "sampler/safe/sampling/events.h"

#include "format/settings.h"
#include "sampler/safe/stacks/frames.h"
#include "sampler/safe/states/times.h"
#include "sampler/safe/system/descriptors.h"
#include "sampler/safe/system/ticks.h"

#include <errno.h>
#include <linux/perf_event.h>

enum {
	BATCH = 8,                        // samples between two choices of the period
	MOST_PERIODS_A_SAMPLE = 4,        // skid and a lost signal explain no more
	MOST_SAMPLES_WITHOUT_CYCLES = 32, // nor does a blocked signal
	DELIVERY_NS = 50 * NS_PER_US,     // from an overflow to its handler, at most
	SLOWDOWN = 8,                     // of an event, for which its stratum is cut short
	WATCHDOG_PERIODS = 16,
	MIN_WATCHDOG_NS = 50 * NS_PER_MS,
	EVERY_TICK_NS = 50 * NS_PER_US, // a timer of this period fires at nearly every tick
	MIN_CLOCK_NS = 20 * NS_PER_US,
	MIN_HARDWARE_PERIOD = 10007, // well above what the handler itself counts
	TWO_SLOWEST_TICKS_NS = 20 * NS_PER_MS,
	TIMER_COOKIE = 0x53616d70,
};

static const struct event_spec task_clock = {.type = PERF_TYPE_SOFTWARE,
					     .config = PERF_COUNT_SW_TASK_CLOCK};

static uint64_t wanted_period_ns(void)
{
	return NS_PER_S / process.rate_hz + 37; // no multiple of the kernel's tick
}

// Uniform in [0, limit).
static uint64_t random_below(struct events *events, uint64_t limit)
{
	events->random = events->random * 6364136223846793005U + 1442695040888963407U;
	return scaled(limit, events->random >> 32, 1ULL << 32);
}

// No loop of the program's can keep step with a period that keeps changing.
static uint64_t jittered(struct events *events, uint64_t period)
{
	return period - period / 8 + random_below(events, period / 8 * 2 + 1);
}

// A first period of random length gives threads shorter than one their fair share of samples. It
// is not very short, as it repeats for as long as a thread blocks the signal.
static uint64_t first_period(struct events *events, uint64_t period, uint64_t least)
{
	uint64_t part = period / 16 + random_below(events, period - period / 8);
	return MAX(part, least);
}

static uint64_t least_period(const struct event_spec *spec)
{
	return spec->type == PERF_TYPE_SOFTWARE ? 1 : MIN_HARDWARE_PERIOD;
}

// An adapting event's counts are cut into strata, and one count of each, drawn at random, stands
// for all of it. A sample at the end would give the next phase half a period too much, and take
// back only half of that phase's own period. Returns the period that reaches the count.
static uint64_t draw_period(struct events *events, const struct event_spec *spec, uint64_t ahead,
			    uint64_t stratum)
{
	uint64_t period = ahead + 1 + random_below(events, stratum);
	return MAX(period, MAX(stratum / 16, least_period(spec))); // as for a first period
}

static int open_event(struct events *events, unsigned index)
{
	struct event_spec *spec = &process.events[index];
	struct counter *counter = &events->counters[index];
	uint64_t period = spec->hz ? draw_period(events, spec, 0, spec->period) : spec->period;
	int status = spec->is_foreign ? -ERROR_OTHER_CPU : counter_open(counter, spec, period);
	if (status) {
		spec->error = -status;
	} else if (spec->hz) {
		counter->stratum = spec->period;
		counter_enable(counter);
	} else {
		counter_grant_one(counter);
	}
	return status;
}

static int open_source(struct events *events, enum raw_source source)
{
	int status = source == RAW_HARDWARE ? open_event(events, 0) : 0;
	if (!status)
		status = counter_open(&events->clock, &task_clock,
				      first_period(events, events->period_ns, MIN_CLOCK_NS));
	if (status) {
		counter_close(&events->counters[0]);
		return status;
	}
	events->clock.period = events->period_ns;
	counter_enable(&events->clock);
	return 0;
}

static bool set_timer(struct events *events, uint64_t first, uint64_t period)
{
	struct itimerspec times = {{period / NS_PER_S, period % NS_PER_S},
				   {first / NS_PER_S, first % NS_PER_S}};
	return !sys(SYS_timer_settime, events->timer, 0, &times, 0);
}

static uint64_t watchdog_period_ns(const struct events *events)
{
	if (events->source == RAW_TIMER)
		return events->period_ns;
	return MAX(events->period_ns * WATCHDOG_PERIODS, MIN_WATCHDOG_NS);
}

static uint64_t timer_period_ns(const struct events *events)
{
	return events->source != RAW_TIMER && process.follows_ticks ? EVERY_TICK_NS
								    : watchdog_period_ns(events);
}

static bool start_timer(struct events *events, uint64_t first)
{
	struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
				 .sigev_signo = SAMPLE_SIGNAL,
				 .sigev_value.sival_int = TIMER_COOKIE};
	event._sigev_un._tid = (int)sys(SYS_gettid);
	events->has_timer = !sys(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &events->timer);
	return events->has_timer && set_timer(events, first, timer_period_ns(events));
}

// A lack of descriptors may pass and concerns one thread; any other failure holds for all.
static void note_failure(enum raw_source source, int error)
{
	process.source_error[source] = error;
	if (error != EMFILE && error != ENFILE)
		process.source = source + 1;
	else if (source == RAW_CLOCK)
		process_lose(RAW_LOST_DESCRIPTORS);
}

void events_start(struct events *events)
{
	events->random += ticks_now();
	events->period_ns = wanted_period_ns();
	for (events->source = process.source; events->source < RAW_TIMER; events->source++) {
		int status = open_source(events, events->source);
		if (!status)
			break;
		note_failure(events->source, -status);
	}
	// Events that were not asked for come only with the cycles that they are compared with.
	for (unsigned i = 1; i < process.event_count; i++)
		if (events->source == RAW_HARDWARE || process.events[i].role == RAW_ROLE_OTHER)
			open_event(events, i);
	events->user_ns = times_own_user_ns();
	events->unwatched_ns = events->unheard_ns = events->samples_since_cycles = 0;
	uint64_t first = events->source == RAW_TIMER ? first_period(events, events->period_ns, 1)
						     : timer_period_ns(events);
	if (!start_timer(events, first) && events->source == RAW_TIMER) {
		events->source = RAW_NO_SOURCE;
		process_lose(RAW_LOST_THREADS);
	}
	events->running = true;
}

void events_start_at_first_tick(struct events *events)
{
	bool has_requested = false; // and so must be counted from the start
	for (unsigned i = 1; i < process.event_count; i++)
		has_requested |= process.events[i].role == RAW_ROLE_OTHER;
	events->source = process.source;
	events->period_ns = wanted_period_ns();
	if (events->source < RAW_TIMER && !has_requested && start_timer(events, 1))
		events->running = events->is_put_off = true;
	else
		events_start(events);
}

void events_stop(struct events *events)
{
	events->running = events->is_put_off = false;
	if (events->has_timer && process_is_recording())
		sys(SYS_timer_delete, events->timer);
	events->has_timer = false;
	counter_close(&events->clock);
	for (unsigned i = 0; i < process.event_count; i++)
		counter_close(&events->counters[i]);
}

void events_read(struct events *events)
{
	for (unsigned i = 0; i < process.event_count; i++)
		counter_read(&events->counters[i]);
}

bool events_sent(const siginfo_t *info)
{
	if (info->si_code == SI_TIMER)
		return info->si_value.sival_int == TIMER_COOKIE;
	return (info->si_code == POLL_IN || info->si_code == POLL_HUP) &&
	       descriptors_may_be_ours(info->si_fd);
}

uint64_t events_scheduled_ns(struct events *events)
{
	if (events->source >= RAW_TIMER)
		return 0;
	counter_read(&events->clock);
	return events->clock.of_closed.enabled_ns + events->clock.last.enabled_ns;
}

// Of a clock that has been silent although the thread ran. It may just have been in the kernel.
static bool clock_works(struct counter *clock)
{
	uint64_t before = clock->last.enabled_ns;
	if (counter_read(clock))
		return clock->last.enabled_ns != before;
	process_lose(RAW_LOST_CLOSED);
	return false;
}

// Of a cycle counter that has been silent although the task clock was not. It may just have been
// waiting for its turn on the PMU. One that has ever signalled can interrupt.
static bool cycles_work(struct counter *cycles)
{
	if (!counter_read(cycles))
		process_lose(RAW_LOST_CLOSED);
	else if (!cycles->last.count)
		note_failure(RAW_HARDWARE, cycles->last.running_ns ? ENODATA : EBUSY);
	else if (!cycles->samples && cycles->last.count > MOST_PERIODS_A_SAMPLE * cycles->stratum)
		note_failure(RAW_HARDWARE, EOPNOTSUPP);
	else
		return true;
	return false;
}

// The tick that found the thread in its own code is a sample too.
static struct overflow explain_first_tick(struct events *events)
{
	events_stop(events);
	events_start(events);
	uint64_t ns = process.kernel_tick_ns;
	return (struct overflow){events->user_ns ? OVERFLOW_SAMPLE : OVERFLOW_NONE, RAW_SAMPLED_NS,
				 ns, .time_ns = ns};
}

// Whether the program ran for longer since the timer's last signal than it can with the signal
// unblocked. A long system call holds the signal back too, but does end where the time went.
static bool notice_blocking(struct events *events, uint64_t overruns)
{
	uint64_t period = watchdog_period_ns(events), before = events->user_ns;
	events->user_ns = times_own_user_ns();
	uint64_t user_ns = events->user_ns - before;
	// User time goes by ticks, which overrate a thread that shares its CPU, so the signal must
	// be late too.
	uint64_t slack = events->period_ns + TWO_SLOWEST_TICKS_NS;
	if (user_ns <= period + slack || timer_period_ns(events) * overruns <= slack)
		return false;
	__atomic_fetch_add(&process.lost[RAW_LOST_LATE],
			   timer_period_ns(events) * overruns / wanted_period_ns(),
			   __ATOMIC_RELAXED);
	return true;
}

// An overflow in the kernel gives no sample, and so no new period. A loop that keeps step with the
// period could have every overflow there.
static void vary_silent_clock(struct events *events, uint64_t passed_ns)
{
	if (events->unheard_ns >= BATCH * events->period_ns && counter_read(&events->clock)) {
		counter_set_period(&events->clock, jittered(events, events->period_ns));
		events->unheard_ns = 0;
	}
	events->unheard_ns += passed_ns;
}

static struct overflow explain_timer(struct events *events, const siginfo_t *info)
{
	if (events->is_put_off)
		return explain_first_tick(events);
	uint64_t passed_ns = timer_period_ns(events) * (1 + (uint64_t)info->si_overrun);
	vary_silent_clock(events, passed_ns);
	events->unwatched_ns += passed_ns;
	if (events->unwatched_ns < watchdog_period_ns(events))
		return (struct overflow){.kind = OVERFLOW_NONE};
	events->unwatched_ns = 0;
	bool was_blocked = notice_blocking(events, info->si_overrun);
	if (events->source == RAW_TIMER) {
		// The timer fires on the kernel's tick alone, which may be slower than our rate.
		uint64_t ns = events->period_ns * (1 + (uint64_t)info->si_overrun);
		return (struct overflow){was_blocked ? OVERFLOW_LATE : OVERFLOW_SAMPLE,
					 RAW_SAMPLED_NS, ns, .time_ns = ns};
	}
	bool silent = !events->heard;
	events->heard = false;
	bool lacks_cycles = events->source == RAW_HARDWARE &&
			    events->samples_since_cycles > MOST_SAMPLES_WITHOUT_CYCLES;
	if ((silent && !clock_works(&events->clock)) ||
	    (lacks_cycles && !cycles_work(&events->counters[0]))) {
		events_stop(events);
		events_start(events);
	}
	return (struct overflow){.kind = silent ? OVERFLOW_SILENCE : OVERFLOW_NONE};
}

// A sample stands for its stratum, and for all that was counted beyond it without a signal.
static struct overflow explain_count(struct events *events, unsigned index)
{
	struct counter *counter = &events->counters[index];
	if (index == 0)
		events->samples_since_cycles = 0;
	// The period before may have run out again while its sample was being taken.
	if (!counter_read(counter) ||
	    (counter->stratum && 2 * (counter->last.count - counter->armed) < counter->period))
		return (struct overflow){.kind = OVERFLOW_NONE};
	uint64_t before = counter->charged;
	counter->samples++;
	counter->charged = MAX(before + counter->stratum, counter->last.count);
	return (struct overflow){OVERFLOW_SAMPLE, RAW_FIRST_EVENT + index,
				 counter->charged - before, .counter = counter};
}

static struct overflow explain_clock(struct events *events, bool is_hidden)
{
	uint64_t ns = events->clock.period, now = ticks_now();
	// An overflow that seems hidden may have a signal of its own, just before or after.
	if ((is_hidden || events->was_hidden) &&
	    ticks_to_ns(ticks_between(events->clock_ticks, now)) < ns / 2)
		return (struct overflow){.kind = OVERFLOW_NONE};
	events->clock_ticks = now;
	events->was_hidden = is_hidden;
	events->heard = true;
	events->unheard_ns = 0;
	events->samples_since_cycles++;
	return (struct overflow){OVERFLOW_SAMPLE, RAW_SAMPLED_NS, ns, ns,
				 .counter = &events->clock};
}

struct overflow events_explain(struct events *events, const siginfo_t *info)
{
	events->signals++;
	if (events->running && info->si_code == SI_TIMER)
		return explain_timer(events, info);
	if (events->clock.fd && info->si_fd == events->clock.fd)
		return explain_clock(events, false);
	for (unsigned i = 0; i < process.event_count; i++)
		if (events->counters[i].fd && info->si_fd == events->counters[i].fd)
			return explain_count(events, i);
	return (struct overflow){.kind = OVERFLOW_NONE};
}

struct overflow events_explain_hidden(struct events *events, const struct overflow *signalled)
{
	struct counter *clock = &events->clock;
	if (events->source != RAW_HARDWARE || !signalled->counter || signalled->counter == clock ||
	    process.events[signalled->counter - events->counters].type == PERF_TYPE_SOFTWARE ||
	    clock->is_new || !counter_read(clock))
		return (struct overflow){.kind = OVERFLOW_NONE};
	// An older overflow without a signal was in the kernel.
	uint64_t ns = clock->last.count - clock->armed;
	if (ns < clock->period || ns % clock->period >= MIN(DELIVERY_NS, clock->period / 2))
		return (struct overflow){.kind = OVERFLOW_NONE};
	return explain_clock(events, true);
}

// The stratum that would have given the wanted rate in the last batch, approached in steps.
static uint64_t adapted_stratum(const struct events *events, const struct counter *counter,
				const struct event_spec *spec)
{
	double counted = (double)(counter->last.count - counter->batch_start.count);
	double ns = (double)(counter->last.enabled_ns - counter->batch_start.enabled_ns) + 1;
	double wanted_ns = (double)events->period_ns * process.rate_hz / spec->hz;
	double wanted = counted / ns * wanted_ns;
	uint64_t known = MAX(counter->stratum, spec->period);
	uint64_t chosen = wanted < 4.0 * known ? (uint64_t)(wanted + 0.5) : 4 * known;
	return MAX(chosen, least_period(spec));
}

// Keeps samples to less than half of the thread's time. Returns whether it has changed the period.
static bool fit_period_to_cost(struct events *events, uint64_t sampled_ns, uint64_t cost_ticks)
{
	struct batch *batch = &events->batch;
	// One slow sample, such as one that lost its CPU, is no reason to slow down.
	uint64_t cost_ns = ticks_to_ns(cost_ticks), before = events->period_ns;
	batch->cost_ns += MIN(cost_ns, sampled_ns);
	batch->sampled_ns += sampled_ns;
	if (++batch->samples < BATCH)
		return false;
	if (batch->cost_ns > batch->sampled_ns / 2) {
		events->period_ns = 2 * batch->sampled_ns / BATCH;
		// New code is costly only while it is being learned, which is not worth a warning.
		if (batch->known_frames == frames_count())
			process_lose(RAW_LOST_SLOWED);
	} else if (batch->cost_ns < batch->sampled_ns / 8) {
		events->period_ns = MAX(before / 2, wanted_period_ns());
	}
	*batch = (struct batch){.known_frames = frames_count()};
	return events->period_ns != before;
}

// A fixed period may be shorter than the handler, so such an event rests from its overflow until
// here. Its signal may have been lost in that of another.
static void resume_fixed(struct events *events, const struct counter *signalled)
{
	for (unsigned i = 0; i < process.event_count; i++) {
		struct counter *counter = &events->counters[i];
		if (!process.events[i].hz &&
		    (counter == signalled ||
		     (counter_read(counter) &&
		      counter->last.count - counter->armed >= counter->period)))
			counter_grant_one(counter);
	}
}

static bool ends_batch(struct counter *counter, bool is_due)
{
	if (++counter->batch_samples < BATCH && !counter->is_new && !is_due)
		return false;
	counter->batch_samples = 0;
	counter->is_new = false;
	return true;
}

static void rearm_adapting(struct events *events, struct counter *counter)
{
	const struct event_spec *spec = &process.events[counter - events->counters];
	bool is_overdue = counter->last.enabled_ns - counter->batch_start.enabled_ns >
			  4 * events->period_ns * BATCH * (process.rate_hz / spec->hz);
	if (ends_batch(counter, is_overdue)) {
		counter->stratum = adapted_stratum(events, counter, spec);
		counter->batch_start = counter->last;
	}
	uint64_t ahead = counter->charged - MIN(counter->last.count, counter->charged);
	counter_set_period(counter, draw_period(events, spec, ahead, counter->stratum));
}

// A slow phase would lie within one or two strata of the fast phase before it, and get all or
// nothing of each. A stratum may end at any count that its draw had no part in choosing.
static void notice_slowdown(struct events *events, struct counter *counter,
			    const struct event_spec *spec)
{
	unsigned periods = MAX(process.rate_hz / spec->hz, 1); // for one sample of this event
	if (++counter->time_samples % periods || !counter_read(counter))
		return;
	uint64_t counted = counter->last.count - counter->watched.count;
	uint64_t ns = counter->last.running_ns - counter->watched.running_ns;
	counter->watched = counter->last;
	uint64_t shorter = counter->stratum / SLOWDOWN;
	// Short strata cost samples once the event is fast again, so twice its rate is the limit.
	if (!counted || counted >= shorter || shorter < least_period(spec) ||
	    2 * ns < periods * events->period_ns ||
	    counter->samples > 2 * (counter->time_samples / periods + BATCH))
		return;
	counter->stratum = shorter;
	counter->charged = counter->last.count;
	counter->batch_start = counter->last;
	counter->batch_samples = 0;
	counter_set_period(counter, draw_period(events, spec, 0, shorter));
}

void events_rearm(struct events *events, const struct overflow *overflow, uint64_t cost_ticks)
{
	struct counter *counter = overflow->counter;
	resume_fixed(events, counter);
	for (unsigned i = 0; overflow->time_ns && i < process.event_count; i++)
		if (events->counters[i].stratum)
			notice_slowdown(events, &events->counters[i], &process.events[i]);
	if (events->source == RAW_HARDWARE) // a sample of cycles comes with each of time
		cost_ticks *= 2;
	bool changed =
		overflow->time_ns && fit_period_to_cost(events, overflow->time_ns, cost_ticks);
	if (changed && events->source == RAW_TIMER)
		set_timer(events, events->period_ns, events->period_ns);
	if (counter && counter->stratum) {
		rearm_adapting(events, counter);
	} else if (counter == &events->clock && ends_batch(counter, changed)) {
		if (events->source == RAW_HARDWARE) // to find its hidden overflows from here
			counter_read(counter);
		counter_set_period(counter, jittered(events, events->period_ns));
	}
}
