#include "aggregate/waits/causes.h"

#include "aggregate/waits/groups.h"
#include "profile/mpi_values.h"
#include "profile/values.h"

// The late thread's waits on that call path, or failing that anywhere.
static struct group *next_in_chain(const struct grouping *grouping, const struct group *group)
{
	struct group *best = NULL;
	int thread = group->blame.thread, context = group->blame.causes[WAITED].context;
	for (guint i = grouping->first_group[thread]; i < grouping->first_group[thread + 1]; i++) {
		struct group *other = group_at(grouping, i);
		bool is_better_placed =
			best && other->context == context && best->context != context;
		bool is_as_well_placed =
			best && (other->context == context) == (best->context == context);
		if (!best || is_better_placed || (is_as_well_placed && other->ns > best->ns))
			best = other;
	}
	return best;
}

// What the late rank itself did most, or NONE.
static int main_doing(const struct blame *blame)
{
	int most = 0;
	for (int doing = 0; doing < WAITED; doing++)
		most = blame->parts[doing] > blame->parts[most] ? doing : most;
	return blame->parts[most] > 0 ? most : NONE;
}

// Follows the waits from `start` on to a rank that was not itself waiting. Waits may form a circle,
// and then the last rank on it that did anything of its own has the blame.
static struct cause origin_of(const struct grouping *grouping, struct group *start)
{
	g_autoptr(GPtrArray) chain = g_ptr_array_new();
	struct cause origin = NO_CAUSE;
	for (struct group *group = start;
	     group && !group->is_on_chain && group->blame.thread != NONE;
	     group = next_in_chain(grouping, group)) {
		if (group->origin.rank != NONE) {
			origin = group->origin;
			break;
		}
		group->is_on_chain = true;
		g_ptr_array_add(chain, group);
		int doing = main_doing(&group->blame);
		origin = doing == NONE ? origin : group->blame.causes[doing];
		if (group->blame.parts[WAITED] <= 0.5)
			break;
	}
	for (guint i = 0; i < chain->len; i++) {
		((struct group *)chain->pdata[i])->is_on_chain = false;
		((struct group *)chain->pdata[i])->origin = origin;
	}
	return origin;
}

static struct cause cause_of_part(const struct grouping *grouping, const struct group *group,
				  int doing)
{
	struct cause cause = NO_CAUSE;
	if (group->blame.thread == NONE)
		return cause;
	int late_rank = book_at(grouping->ledger, group->blame.thread)->rank;
	if (doing == WAITED)
		cause = origin_of(grouping, next_in_chain(grouping, group));
	else if (doing != NONE)
		cause = group->blame.causes[doing];
	bool is_circle =
		cause.rank == NONE || cause.rank == book_at(grouping->ledger, group->thread)->rank;
	if (doing == WAITED && is_circle && group->blame.in_turn.frame != NONE)
		cause = group->blame.in_turn;
	cause.via_rank = cause.rank != NONE && cause.rank != late_rank ? late_rank : NONE;
	cause.rank = cause.rank == NONE ? late_rank : cause.rank;
	return cause;
}

static void record_part(const struct grouping *grouping, const struct group *group, int doing,
			double part)
{
	// Steady imbalance is also there in the calls that something else made long.
	struct cause cause = cause_of_part(grouping, group, doing);
	bool is_sporadic = group->is_sporadic && (part > 0.5 || !cause.is_shared);
	mpi_values_append(book_at(grouping->ledger, group->thread)->values,
			  (struct mpi_value){
				  MPI_WAIT, group->context, group->kind,
				  amount_from(part * group->calls), amount_from(part * group->ns),
				  amount_from(part * group->estimated_ns),
				  amount_from(part * group->between_polls_ns), is_sporadic, cause});
}

static void record_group(const struct grouping *grouping, const struct group *group)
{
	bool has_parts = false;
	for (int doing = 0; doing < DOINGS; doing++)
		if (group->blame.parts[doing] > 0) {
			record_part(grouping, group, doing, group->blame.parts[doing]);
			has_parts = true;
		}
	if (!has_parts)
		record_part(grouping, group, NONE, 1);
}

static double time_in_caller_of(const struct profile *profile, int thread, int call)
{
	int caller = context_at(profile, call)->parent;
	double ns = 0;
	struct cursor cursor = values_begin(thread_values_at(profile, thread)->packed);
	for (struct value value; caller != NONE && values_next(&cursor, &value);)
		if (value.metric == METRIC_TIME &&
		    context_frame(profile, (int)value.context)->function ==
			    context_frame(profile, caller)->function)
			ns += (double)value.amount;
	return ns;
}

// Time between the polls is work if it is the polling routine's own, for as long as the partner
// polls there too. In a loop that only spins, it is nearly all the sampler's.
static void leave_out_work_between_polls(const struct grouping *grouping, struct group *group)
{
	const double least = 0.3, most = 1.25;
	const struct profile *profile = grouping->ledger->profile;
	int late = group->blame.thread;
	if (group->between_polls_ns == 0 || late == NONE)
		return;
	double ours_ns = group->between_polls_ns, theirs_ns = 0;
	for (guint i = grouping->first_group[late]; i < grouping->first_group[late + 1]; i++)
		if (group_at(grouping, i)->context == group->context)
			theirs_ns += group_at(grouping, i)->between_polls_ns;
	if (theirs_ns == 0)
		return;
	// Far more than fits between the polls is other work, which may be what they wait for. But
	// the later rank works on after its last poll, so then the partner's time tells.
	double share = time_in_caller_of(profile, group->thread, group->context) / ours_ns;
	if (share >= most)
		share = time_in_caller_of(profile, late, group->context) / theirs_ns;
	if (share <= least || share >= most)
		return;
	if (theirs_ns < ours_ns / 2) {
		group->between_polls_ns -= theirs_ns;
	} else {
		group->between_polls_ns = 0;
		group->blame = (struct blame){.thread = NONE};
	}
}

// The causes are weighed against each thread's waiting.
static void add_to_thread(const struct profile *profile, const struct group *group)
{
	thread_at(profile, group->thread)->wait_s += group->ns / 1e9;
}

static void add_explained(GArray *explained, const struct grouping *grouping, enum side side,
			  int waiter, int late)
{
	for (guint i = grouping->first_group[waiter]; i < grouping->first_group[waiter + 1]; i++) {
		const struct group *group = group_at(grouping, i);
		const struct blame *blame = &group->blame;
		for (int doing = 0; doing < WAITED; doing++)
			if (blame->thread == late && !blame->needs_whole_run &&
			    blame->parts[doing] > 0 && blame->causes[doing].context != NONE)
				g_array_append_vals(
					explained,
					&(struct explained){
						side, blame->causes[doing],
						blame->parts[doing] *
							(group->ns + group->between_polls_ns)},
					1);
	}
}

static void blame_groups(const struct grouping *grouping)
{
	const double least_share = 0.002;
	struct inquest inquest;
	inquest_init(&inquest, grouping->ledger);
	for (guint i = 0; i < grouping->groups->len; i++) {
		struct group *group = group_at(grouping, i);
		double wall_ns = 1e9 * thread_at(grouping->ledger->profile, group->thread)->wall_s;
		group->blame = inquest_blame(&inquest, group->witnesses, group->is_sporadic,
					     group->ns >= least_share * wall_ns);
	}
	g_autoptr(GArray) explained = g_array_new(FALSE, FALSE, sizeof(struct explained));
	for (guint i = 0; i < grouping->groups->len; i++) {
		struct group *group = group_at(grouping, i);
		if (group->blame.needs_whole_run) {
			g_array_set_size(explained, 0);
			add_explained(explained, grouping, WAITING, group->thread,
				      group->blame.thread);
			add_explained(explained, grouping, LATE, group->blame.thread,
				      group->thread);
			inquest_blame_whole_run(&inquest, group->witnesses, explained,
						&group->blame);
		}
	}
	inquest_deinit(&inquest);
}

void record_waits_with_causes(struct ledger *ledger)
{
	struct grouping grouping;
	grouping_init(&grouping, ledger);
	for (guint i = 0; i < grouping.groups->len; i++)
		add_to_thread(ledger->profile, group_at(&grouping, i));
	blame_groups(&grouping);
	for (guint i = 0; i < grouping.groups->len; i++) {
		struct group group = *group_at(&grouping, i); // others still read the original
		leave_out_work_between_polls(&grouping, &group);
		record_group(&grouping, &group);
	}
	grouping_deinit(&grouping);
}
