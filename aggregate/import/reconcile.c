#include "aggregate/import/reconcile.h"

#include "profile/call_kinds.h"

#include <math.h>

// The sampler's estimates of the pauses outside calls run a little low, as each interval's is
// capped.
static const double PAUSE_SLACK = 1.25;
// Chance explains CPU time without samples up to this share of it, plus this many periods.
static const double CHANCE_SHARE = 0.05, CHANCE_PERIODS = 4;

// The kernel's ticks miss some of its time. With less than half seen, the rest gets no place.
static const double MOST_KERNEL_SCALE = 2;

struct sampled {
	double ns, cycles;
};

struct samples {
	struct sampled all, outside; // of calls and OpenMP's waits
	struct sampled own; // of `outside`, in the sampler's entry to calls and exit from them
	double kernel_ns, placed_kernel_ns, blocked_ns; // of the states' cells
};

static void add_sampled(struct sampled *sum, const struct raw_node *cell)
{
	if (cell->which == RAW_SAMPLED_NS)
		sum->ns += (double)cell->value;
	else
		sum->cycles += (double)cell->value;
}

static struct samples sum_samples(const struct raw_thread *thread)
{
	struct samples samples = {0};
	for (guint i = 1; i < thread->nodes->len; i++) {
		const struct raw_node *node = raw_node_at(thread, i),
				      *place = raw_node_at(thread, node->parent);
		if (node->kind != RAW_CELL)
			continue;
		if (node->which == RAW_KERNEL_NS)
			samples.kernel_ns += (double)node->value;
		if (node->which == RAW_KERNEL_NS && node->reason)
			samples.placed_kernel_ns += (double)node->value;
		if (node->which == RAW_BLOCKED_NS && node->reason)
			samples.blocked_ns += (double)node->value;
		if (!raw_node_is_time(thread, node))
			continue;
		add_sampled(&samples.all, node);
		if (!raw_node_is_timed(place))
			add_sampled(&samples.outside, node);
		if (raw_node_is_profiler_mark(place))
			add_sampled(&samples.own, node);
	}
	// The timer's samples of the kernel are like its others.
	if (thread->source == RAW_TIMER) {
		samples.all.ns += samples.placed_kernel_ns;
		samples.outside.ns += samples.placed_kernel_ns;
	}
	return samples;
}

static void split_by_state(const struct raw_thread *thread, struct reconciled_times *reconciled)
{
	double wall = (double)thread->wall_ns, cpu = MIN((double)thread->cpu_ns, wall);
	double ticks = (double)thread->user_ticks_ns + (double)thread->kernel_ticks_ns;
	reconciled->kernel = ticks > 0 ? cpu * (double)thread->kernel_ticks_ns / ticks : 0;
	reconciled->user = cpu - reconciled->kernel;
	reconciled->no_cpu = MIN((double)thread->no_cpu_ns, wall - cpu);
	reconciled->blocked = wall - cpu - reconciled->no_cpu;
}

static double openmp_lost_ns(const struct raw_thread *thread)
{
	double ns = 0;
	for (guint i = 0; thread->constructs && i < thread->constructs->len; i++)
		ns += raw_construct_lost_ns(raw_construct_at(thread, i));
	return ns;
}

static bool has_timers(const struct raw_thread *thread)
{
	return thread->sites->len || openmp_lost_ns(thread) > 0;
}

// The pauses outside calls, fitted into the time that is left for them. Returns their sum.
static double fit_pauses(const struct raw_thread *thread, struct reconciled_times *reconciled,
			 double room, double slack)
{
	double kernel = thread->source == RAW_TIMER ? 0 : reconciled->kernel;
	double no_cpu = reconciled->no_cpu, blocked = reconciled->blocked;
	if (has_timers(thread) || reconciled->blocked_scale > 0) {
		kernel = MIN(kernel, slack * (double)thread->outside_kernel_ns * kernel /
					     MAX((double)thread->kernel_ticks_ns, 1));
		no_cpu = MIN(no_cpu, slack * (double)thread->outside_no_cpu_ns);
		blocked = MIN(blocked, slack * (double)thread->outside_blocked_ns);
	}
	double pauses = kernel + no_cpu + blocked, share = pauses > room ? room / pauses : 1;
	reconciled->unplaced[STATE_KERNEL] = kernel * share;
	reconciled->unplaced[STATE_NO_CPU] = no_cpu * share;
	reconciled->unplaced[STATE_BLOCKED] = blocked * share;
	return pauses * share;
}

// The time of a cycle. Samples cover all the user time, unless the exact count says otherwise or
// the counter was closed or stopped for some of it.
static double ns_per_cycle(const struct raw_thread *thread, double user, struct sampled all)
{
	if (!thread->is_timed_by_cycles)
		return 0;
	double cycles = MAX(all.cycles, (double)thread->counts[0].count);
	double covered = MAX(user - all.ns, 0);
	if (thread->counts[0].enabled_ns)
		covered = MIN(covered, (double)thread->counts[0].enabled_ns);
	return cycles > 0 ? covered / cycles : 0;
}

// What was measured, before it is made to add up.
struct measured {
	struct reconciled_times reconciled;
	struct samples samples;
	double cycle, sampled, own, available;
	double excess; // of timers, samples and pauses together, over the wall time
};

static struct measured measure_thread(const struct raw_thread *thread)
{
	struct measured measured = {.samples = sum_samples(thread)};
	struct reconciled_times *reconciled = &measured.reconciled;
	split_by_state(thread, reconciled);
	double timed = openmp_lost_ns(thread);
	for (guint i = 0; i < thread->sites->len; i++) {
		const struct raw_site *site = raw_site_at(thread, i);
		double ns = (double)(site->ns + (thread->open_site == i + 1 ? thread->open_ns : 0));
		reconciled->calls[call_type_of(site->name).time] += ns;
		timed += ns;
	}

	measured.cycle = ns_per_cycle(thread, reconciled->user, measured.samples.all);
	measured.sampled =
		measured.samples.outside.ns + measured.samples.outside.cycles * measured.cycle;
	measured.own = measured.samples.own.ns + measured.samples.own.cycles * measured.cycle;
	measured.available = MAX((double)thread->wall_ns - timed, 0);
	// A timed sleep includes the wait for a CPU after it.
	double asleep = MIN(measured.samples.blocked_ns,
			    MIN(measured.available, (double)thread->wall_ns - reconciled->user));
	reconciled->blocked_scale = asleep > 0 ? asleep / measured.samples.blocked_ns : 0;
	measured.available -= asleep;
	if (has_timers(thread))
		measured.excess =
			MAX(measured.sampled + fit_pauses(thread, reconciled, INFINITY, 1) -
				    measured.available,
			    0);
	return measured;
}

// A timer starts and stops midway through the sampler's own work, so both hold half of that.
static double own_overlap(const struct measured *measured)
{
	return MIN(measured->excess, measured->own / 2);
}

static void place_kernel_time(const struct raw_thread *thread, struct reconciled_times *reconciled,
			      const struct samples *samples)
{
	double *unplaced = &reconciled->unplaced[STATE_KERNEL];
	if (thread->source == RAW_TIMER) {
		reconciled->kernel_scale = reconciled->sample_scale;
	} else if (samples->kernel_ns > 0) {
		reconciled->kernel_scale = MIN(*unplaced / samples->kernel_ns, MOST_KERNEL_SCALE);
		*unplaced =
			MAX(*unplaced - reconciled->kernel_scale * samples->placed_kernel_ns, 0);
	}
}

struct reconciled_times reconcile_times(const struct raw_thread *thread, unsigned rate_hz)
{
	struct measured measured = measure_thread(thread);
	struct reconciled_times reconciled = measured.reconciled;
	struct sampled all = measured.samples.all, outside = measured.samples.outside;
	double cycle = measured.cycle, available = measured.available;
	double sampled = measured.sampled - own_overlap(&measured);
	reconciled.own_share = measured.own > 0 ? 1 - own_overlap(&measured) / measured.own : 1;
	double rest = MAX(available - sampled, 0);
	// The kernel's ticks take some of a yielding rank's kernel time for user time, which makes
	// its cycles look long. That must not crowd out the pauses that the sampler saw.
	if (outside.cycles > 0 && has_timers(thread)) {
		double seen = (double)thread->outside_kernel_ns +
			      (double)thread->outside_no_cpu_ns +
			      (double)thread->outside_blocked_ns;
		rest = MAX(rest, MIN(seen, available));
	}

	// More CPU time without samples than chance explains must not be spread over what has some.
	double visible = reconciled.user + (thread->source == RAW_TIMER ? reconciled.kernel : 0);
	double missing = visible - all.ns - all.cycles * cycle;
	// The kernel's split of CPU time is itself sampled, by its tick. Where the two differ by no
	// more than that explains, the task clock is believed.
	bool has_clock = thread->source == RAW_CLOCK ||
			 (thread->source == RAW_HARDWARE && !thread->is_timed_by_cycles);
	if (has_clock && missing > 0) {
		double doubt = MIN(missing, reconciled.kernel / 2);
		reconciled.kernel += doubt;
		reconciled.user -= doubt;
		missing -= doubt;
	}
	double *unsampled = &reconciled.unplaced[STATE_UNSAMPLED];
	if (missing >
	    CHANCE_SHARE * (reconciled.user + reconciled.kernel) + CHANCE_PERIODS * 1e9 / rate_hz)
		*unsampled = MIN(missing, rest);
	double left = available - *unsampled -
		      fit_pauses(thread, &reconciled, rest - *unsampled, PAUSE_SLACK);

	// The clock's samples are not that far out, so the kernel had more of the time outside
	// calls. That does not follow where a runtime may have spent the kernel's time in yielding.
	double chance = CHANCE_SHARE * sampled + CHANCE_PERIODS * 1e9 / rate_hz;
	double *kernel = &reconciled.unplaced[STATE_KERNEL];
	bool may_yield = reconciled.calls[TIME_MPI] > 0 || openmp_lost_ns(thread) > 0;
	if (has_clock && !may_yield && left - sampled > chance) {
		double more = MIN(left - sampled, MAX(reconciled.kernel - *kernel, 0));
		*kernel += more;
		left -= more;
	}

	// Samples stand for no more than the thread's CPU time. A wait for a CPU after its last
	// sample is missing from the pauses that the sampler saw.
	double *no_cpu = &reconciled.unplaced[STATE_NO_CPU];
	double beyond =
		MIN(left - reconciled.user - reconciled.kernel, reconciled.no_cpu - *no_cpu);
	if (sampled > 0 && beyond > chance) {
		*no_cpu += beyond;
		left -= beyond;
	}

	// What remains is sampling error, and the part of a period after the last sample.
	if (sampled > 0)
		reconciled.sample_scale = left / sampled;
	else
		*unsampled += left;
	reconciled.cycle_scale = reconciled.sample_scale * cycle;
	place_kernel_time(thread, &reconciled, &measured.samples);
	return reconciled;
}
