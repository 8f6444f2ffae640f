#include "aggregate/import/reconcile.h"

#include <math.h>

struct sampled {
	double ns, cycles;
};

struct samples {
	struct sampled all, outside; // of calls and OpenMP's waits
	struct sampled own;          // of those, in the sampler's entry to them and exit from them
};

static void add_sampled(struct sampled *sum, const struct raw_node *cell)
{
	sum->ns += cell->which == RAW_SAMPLED_NS ? (double)cell->value : 0;
	sum->cycles += cell->which == RAW_FIRST_EVENT ? (double)cell->value : 0;
}

static struct samples sum_samples(const struct raw_thread *thread)
{
	struct samples samples = {0};
	for (guint i = 1; i < thread->nodes->len; i++) {
		const struct raw_node *node = raw_node_at(thread, i),
				      *place = raw_node_at(thread, node->parent);
		if (node->kind != RAW_CELL)
			continue;
		add_sampled(&samples.all, node);
		if (!raw_node_is_timed(place))
			add_sampled(&samples.outside, node);
		if (raw_node_is_profiler_mark(place))
			add_sampled(&samples.own, node);
	}
	return samples;
}

static void split_by_state(const struct raw_thread *thread, struct reconciled_times *reconciled)
{
	double wall = (double)thread->wall_ns, cpu = MIN((double)thread->cpu_ns, wall);
	double ticks = (double)thread->user_ticks_ns + (double)thread->kernel_ticks_ns;
	reconciled->kernel = ticks > 0 ? cpu * (double)thread->kernel_ticks_ns / ticks : 0;
	reconciled->user = cpu - reconciled->kernel;
	reconciled->waiting = MIN((double)thread->no_cpu_ns, wall - cpu);
	reconciled->blocked = wall - cpu - reconciled->waiting;
}

static bool has_timers(const struct raw_thread *thread, const struct reconciled_times *reconciled)
{
	return thread->sites->len || reconciled->openmp > 0;
}

// The pauses outside calls, fitted into the time that is left for them. `slack` is for the
// sampler's estimates of them, which run a little low, as each interval's is capped.
static double fit_pauses(const struct raw_thread *thread, struct reconciled_times *reconciled,
			 double room, double slack)
{
	double kernel = thread->source == RAW_TIMER ? 0 : reconciled->kernel;
	double waiting = reconciled->waiting, blocked = reconciled->blocked;
	if (has_timers(thread, reconciled)) {
		kernel = MIN(kernel, slack * (double)thread->outside_kernel_ns * kernel /
					     MAX((double)thread->kernel_ticks_ns, 1));
		waiting = MIN(waiting, slack * (double)thread->outside_no_cpu_ns);
		blocked = MIN(blocked, slack * (double)thread->outside_blocked_ns);
	}
	double pauses = kernel + waiting + blocked, share = pauses > room ? room / pauses : 1;
	reconciled->outside_kernel = kernel * share;
	reconciled->outside_waiting = waiting * share;
	reconciled->outside_blocked = blocked * share;
	return pauses * share;
}

// The time of a cycle. Samples cover all the user time, unless the exact count says otherwise or
// the counter was closed or stopped for some of it.
static double ns_per_cycle(const struct raw_thread *thread, double user, struct sampled all)
{
	double cycles = MAX(all.cycles, (double)thread->counts[0].count);
	double covered = MAX(user - all.ns, 0);
	if (thread->counts[0].enabled_ns)
		covered = MIN(covered, (double)thread->counts[0].enabled_ns);
	return cycles > 0 ? covered / cycles : 0;
}

// What was measured, before it is made to add up.
struct claims {
	struct reconciled_times reconciled;
	struct samples samples;
	double cycle, sampled, own, available;
	double excess; // of timers, samples and pauses together, over the wall time
};

static struct claims claims_of(const struct raw_thread *thread)
{
	struct claims claims = {.reconciled.calls = thread->open_site ? (double)thread->open_ns : 0,
				.samples = sum_samples(thread)};
	struct reconciled_times *reconciled = &claims.reconciled;
	split_by_state(thread, reconciled);
	for (guint i = 0; i < thread->sites->len; i++)
		reconciled->calls += (double)g_array_index(thread->sites, struct raw_site, i).ns;
	for (guint i = 0; thread->constructs && i < thread->constructs->len; i++)
		reconciled->openmp += raw_construct_lost_ns(raw_construct_at(thread, i));

	claims.cycle = ns_per_cycle(thread, reconciled->user, claims.samples.all);
	claims.sampled = claims.samples.outside.ns + claims.samples.outside.cycles * claims.cycle;
	claims.own = claims.samples.own.ns + claims.samples.own.cycles * claims.cycle;
	claims.available = MAX((double)thread->wall_ns - reconciled->calls - reconciled->openmp, 0);
	if (has_timers(thread, reconciled))
		claims.excess = MAX(claims.sampled + fit_pauses(thread, reconciled, INFINITY, 1) -
					    claims.available,
				    0);
	return claims;
}

// A timer starts and stops midway through the sampler's own work, so both hold half of that.
static double own_overlap(const struct claims *claims)
{
	return MIN(claims->excess, claims->own / 2);
}

// The most of a site's failed polls that can be the caller's: a wait for memory each. A site too
// small for samples to tell keeps its timer's word.
static double doubtful_ns(const struct raw_site *site, unsigned rate_hz)
{
	const double memory_ns = 100, most = 0.75, fewest_samples = 10;
	double ns = (double)MIN(site->failed_ns, site->ns);
	return ns * rate_hz / 1e9 < fewest_samples
		       ? 0
		       : MIN(most * ns, memory_ns * (double)site->failed_polls);
}

void reconcile_polls(struct raw_thread *thread, unsigned rate_hz)
{
	double doubtful = 0;
	for (guint i = 0; i < thread->sites->len; i++)
		doubtful += doubtful_ns(&g_array_index(thread->sites, struct raw_site, i), rate_hz);
	if (doubtful == 0)
		return;
	struct claims claims = claims_of(thread);
	double share = MIN((claims.excess - own_overlap(&claims)) / doubtful, 1);
	for (guint i = 0; i < thread->sites->len; i++) {
		struct raw_site *site = &g_array_index(thread->sites, struct raw_site, i);
		uint64_t cut = (uint64_t)(share * doubtful_ns(site, rate_hz));
		site->ns -= cut;
		site->failed_ns -= cut;
		site->between_polls_ns += site->between_polls_ns ? cut : 0;
	}
}

struct reconciled_times reconcile_times(const struct raw_thread *thread, unsigned rate_hz)
{
	struct claims claims = claims_of(thread);
	struct reconciled_times reconciled = claims.reconciled;
	struct sampled all = claims.samples.all, outside = claims.samples.outside;
	double cycle = claims.cycle, available = claims.available;
	double sampled = claims.sampled - own_overlap(&claims);
	reconciled.own_share = claims.own > 0 ? 1 - own_overlap(&claims) / claims.own : 1;
	double rest = MAX(available - sampled, 0);
	// The kernel's ticks take some of a yielding rank's kernel time for user time, which makes
	// its cycles look long. That must not crowd out the pauses that the sampler saw.
	if (outside.cycles > 0 && has_timers(thread, &reconciled)) {
		double seen = (double)thread->outside_kernel_ns +
			      (double)thread->outside_no_cpu_ns +
			      (double)thread->outside_blocked_ns;
		rest = MAX(rest, MIN(seen, available));
	}

	// More CPU time without samples than chance explains must not be spread over what has some.
	double visible = reconciled.user + (thread->source == RAW_TIMER ? reconciled.kernel : 0);
	double missing = visible - all.ns - all.cycles * cycle;
	// The kernel's split of CPU time is itself sampled, by its tick. Where the two differ by no
	// more than that explains, the task clock's word holds.
	if (thread->source == RAW_CLOCK && missing > 0) {
		double doubt = MIN(missing, reconciled.kernel / 2);
		reconciled.kernel += doubt;
		reconciled.user -= doubt;
		missing -= doubt;
	}
	if (missing > 0.05 * (reconciled.user + reconciled.kernel) + 4e9 / rate_hz)
		reconciled.unsampled = MIN(missing, rest);
	double left = available - reconciled.unsampled -
		      fit_pauses(thread, &reconciled, rest - reconciled.unsampled, 1.25);

	// What remains is sampling error, and the part of a period after the last sample.
	if (sampled > 0)
		reconciled.sample_scale = left / sampled;
	else
		reconciled.unsampled += left;
	reconciled.cycle_scale = reconciled.sample_scale * cycle;
	return reconciled;
}
