#include "aggregate/budget.h"

struct sampled {
	double ns, cycles;
};

static void sum_samples(const struct raw_thread *thread, struct sampled *all,
			struct sampled *outside)
{
	for (guint i = 1; i < thread->nodes->len; i++) {
		const struct raw_node *node = raw_node_at(thread, i);
		if (node->kind != RAW_CELL)
			continue;
		double ns = node->which == RAW_SAMPLED_NS ? (double)node->value : 0;
		double cycles = node->which == RAW_FIRST_EVENT ? (double)node->value : 0;
		*all = (struct sampled){all->ns + ns, all->cycles + cycles};
		if (!raw_node_is_timed(raw_node_at(thread, node->parent)))
			*outside = (struct sampled){outside->ns + ns, outside->cycles + cycles};
	}
}

static void split_by_state(const struct raw_thread *thread, struct budget *budget)
{
	double wall = (double)thread->wall_ns, cpu = MIN((double)thread->cpu_ns, wall);
	double ticks = (double)thread->user_ticks_ns + (double)thread->kernel_ticks_ns;
	budget->kernel = ticks > 0 ? cpu * (double)thread->kernel_ticks_ns / ticks : 0;
	budget->user = cpu - budget->kernel;
	budget->waiting = MIN((double)thread->waiting_ns, wall - cpu);
	budget->blocked = wall - cpu - budget->waiting;
}

// The pauses outside calls, fitted into the time that is left for them.
static double fit_pauses(const struct raw_thread *thread, struct budget *budget, double room)
{
	double kernel = thread->source == RAW_TIMER ? 0 : budget->kernel;
	double waiting = budget->waiting, blocked = budget->blocked;
	if (thread->sites->len || budget->openmp > 0) {
		// The sampler's estimates run a little low, as each interval's is capped.
		const double slack = 1.25;
		kernel = MIN(kernel, slack * (double)thread->outside_kernel_ns * kernel /
					     MAX((double)thread->kernel_ticks_ns, 1));
		waiting = MIN(waiting, slack * (double)thread->outside_waiting_ns);
		blocked = MIN(blocked, slack * (double)thread->outside_blocked_ns);
	}
	double pauses = kernel + waiting + blocked, share = pauses > room ? room / pauses : 1;
	budget->outside_kernel = kernel * share;
	budget->outside_waiting = waiting * share;
	budget->outside_blocked = blocked * share;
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

struct budget budget_of(const struct raw_thread *thread, unsigned rate_hz)
{
	struct budget budget = {.calls = thread->open_site ? (double)thread->open_ns : 0};
	split_by_state(thread, &budget);
	for (guint i = 0; i < thread->sites->len; i++)
		budget.calls += (double)g_array_index(thread->sites, struct raw_site, i).ns;

	for (guint i = 0; thread->constructs && i < thread->constructs->len; i++)
		budget.openmp += raw_construct_lost_ns(raw_construct_at(thread, i));

	struct sampled all = {0}, outside = {0};
	sum_samples(thread, &all, &outside);
	double cycle = ns_per_cycle(thread, budget.user, all);
	double sampled = outside.ns + outside.cycles * cycle;
	double available = MAX((double)thread->wall_ns - budget.calls - budget.openmp, 0);
	double rest = MAX(available - sampled, 0);
	// The kernel's ticks take some of a yielding rank's kernel time for user time, which makes
	// its cycles look long. That must not crowd out the pauses that the sampler saw.
	if (outside.cycles > 0 && (thread->sites->len || budget.openmp > 0)) {
		double seen = (double)thread->outside_kernel_ns +
			      (double)thread->outside_waiting_ns +
			      (double)thread->outside_blocked_ns;
		rest = MAX(rest, MIN(seen, available));
	}

	// More CPU time without samples than chance explains must not be spread over what has some.
	double visible = budget.user + (thread->source == RAW_TIMER ? budget.kernel : 0);
	double missing = visible - all.ns - all.cycles * cycle;
	// The kernel's split of CPU time is itself sampled, by its tick. Where the two differ by no
	// more than that explains, the task clock's word holds.
	if (thread->source == RAW_CLOCK && missing > 0) {
		double doubt = MIN(missing, budget.kernel / 2);
		budget.kernel += doubt;
		budget.user -= doubt;
		missing -= doubt;
	}
	if (missing > 0.05 * (budget.user + budget.kernel) + 4e9 / rate_hz)
		budget.unsampled = MIN(missing, rest);
	double left =
		available - budget.unsampled - fit_pauses(thread, &budget, rest - budget.unsampled);

	// What remains is sampling error, and the part of a period after the last sample.
	if (sampled > 0)
		budget.sample_scale = left / sampled;
	else
		budget.unsampled += left;
	budget.cycle_scale = budget.sample_scale * cycle;
	return budget;
}
