#include "aggregate/waits/causes.h"

#include "aggregate/waits/sharing.h"
#include "analysis/blame.h"
#include "profile/mpi_values.h"
#include "profile/values.h"

// The late thread's waits on that call path, or failing that anywhere.
static struct wait_group *next_in_chain(const struct grouping *grouping,
					const struct wait_group *group)
{
	struct wait_group *best = NULL;
	int thread = group->delay.thread, context = group->delay.causes[WAITED].context;
	for_each_group_index (i, grouping, thread) {
		struct wait_group *other = group_at(grouping, i);
		// A match of the call path outranks any amount of waiting.
		int gain = best ? (other->context == context) - (best->context == context) : 1;
		if (gain > 0 || (!gain && other->ns > best->ns))
			best = other;
	}
	return best;
}

// What the late rank itself did most, or NONE.
static int main_activity(const struct delay *delay)
{
	int most = 0;
	for (int activity = 0; activity < WAITED; activity++)
		if (delay->parts[activity] > delay->parts[most])
			most = activity;
	return delay->parts[most] > 0 ? most : NONE;
}

// Follows the waits from `start` on to a rank that was not itself waiting. Waits may form a circle,
// and then the last rank on it that did anything of its own has the blame.
static struct cause origin_of(const struct grouping *grouping, struct wait_group *start)
{
	g_autoptr(GPtrArray) chain = g_ptr_array_new();
	struct cause origin = NO_CAUSE;
	for (struct wait_group *group = start;
	     group && !group->is_on_chain && group->delay.thread != NONE;
	     group = next_in_chain(grouping, group)) {
		if (group->origin.rank != NONE) {
			origin = group->origin;
			break;
		}
		group->is_on_chain = true;
		g_ptr_array_add(chain, group);
		int activity = main_activity(&group->delay);
		if (activity != NONE)
			origin = group->delay.causes[activity];
		if (!blame_is_most(group->delay.parts[WAITED], 1))
			break;
	}
	for_each_pointer (struct wait_group, group, chain) {
		group->is_on_chain = false;
		group->origin = origin;
	}
	return origin;
}

static struct cause cause_of_part(const struct grouping *grouping, const struct wait_group *group,
				  int activity)
{
	struct cause cause = NO_CAUSE;
	if (group->delay.thread == NONE)
		return cause;
	int late_rank = thread_log_at(grouping->logs, group->delay.thread)->rank;
	if (activity == WAITED)
		cause = origin_of(grouping, next_in_chain(grouping, group));
	else if (activity != NONE)
		cause = group->delay.causes[activity];
	bool is_circle = cause.rank == NONE ||
			 cause.rank == thread_log_at(grouping->logs, group->thread)->rank;
	if (activity == WAITED && is_circle && group->delay.in_turn.frame != NONE)
		cause = group->delay.in_turn;
	if (cause.rank == NONE)
		cause.rank = late_rank;
	cause.via_rank = cause.rank == late_rank ? NONE : late_rank;
	return cause;
}

static void record_part(const struct grouping *grouping, const struct wait_group *group,
			int activity, double part)
{
	// Steady imbalance is also there in the calls that something else made long.
	struct cause cause = cause_of_part(grouping, group, activity);
	bool is_sporadic = group->is_sporadic && (blame_is_most(part, 1) || !cause.is_shared);
	mpi_values_append(thread_log_at(grouping->logs, group->thread)->values,
			  (struct mpi_value){
				  MPI_WAIT, group->context, group->kind,
				  amount_from(part * group->calls), amount_from(part * group->ns),
				  amount_from(part * group->estimated_ns),
				  amount_from(part * group->between_polls_ns), is_sporadic, cause});
}

static void record_group(const struct grouping *grouping, const struct wait_group *group)
{
	bool has_parts = false;
	for (int activity = 0; activity < DELAY_ACTIVITIES; activity++)
		if (group->delay.parts[activity] > 0) {
			record_part(grouping, group, activity, group->delay.parts[activity]);
			has_parts = true;
		}
	if (!has_parts)
		record_part(grouping, group, NONE, 1);
}

static double time_in_caller_of(const struct profile *profile, int thread, int call)
{
	int caller = context_at(profile, call)->parent;
	double ns = 0;
	struct cursor cursor = blob_begin(thread_values_at(profile, thread)->packed);
	for (struct value value; caller != NONE && values_next(&cursor, &value);)
		if (value.metric == METRIC_TIME &&
		    context_frame(profile, (int)value.context)->function ==
			    context_frame(profile, caller)->function)
			ns += (double)value.amount;
	return ns;
}

// Time between the polls is work if it is the polling routine's own, for as long as the partner
// polls there too. A loop that only spins has too little there, or mostly the sampler's.
static void leave_out_work_between_polls(const struct grouping *grouping, struct wait_group *group)
{
	// The polling routine's own time over the time between polls, if that time is work.
	const double least = 0.3, most = 1.25, least_ns_a_poll = 10;
	const struct profile *profile = grouping->logs->profile;
	int late = group->delay.thread;
	if (group->between_polls_ns <= least_ns_a_poll * group->calls || late == NONE)
		return;
	double ours_ns = group->between_polls_ns, theirs_ns = 0;
	for_each_group_index (i, grouping, late)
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
		group->delay = (struct delay){.thread = NONE};
	}
}

static void add_explained(GArray *explained, const struct grouping *grouping, enum side side,
			  int waiter, int late)
{
	for_each_group_index (i, grouping, waiter) {
		const struct wait_group *group = group_at(grouping, i);
		const struct delay *delay = &group->delay;
		if (delay->thread != late || delay->needs_whole_run)
			continue;
		for (int activity = 0; activity < WAITED; activity++) {
			struct explained known = {side, delay->causes[activity],
						  delay->parts[activity] *
							  (group->ns + group->between_polls_ns)};
			if (delay->parts[activity] > 0 && known.cause.context != NONE)
				g_array_append_val(explained, known);
		}
	}
}

static void blame_by_lead_ups(const struct grouping *grouping, struct delay_analysis *analysis)
{
	const double least_share = 0.002; // of a thread's time: no report shows the cause of less
	for_each (struct wait_group, group, grouping->groups) {
		double wall_ns = 1e9 * thread_at(grouping->logs->profile, group->thread)->wall_s;
		group->delay = delay_find_cause(analysis, group->weighted_calls, group->is_sporadic,
						group->ns >= least_share * wall_ns);
	}
}

static void blame_by_whole_runs(const struct grouping *grouping, struct delay_analysis *analysis)
{
	g_autoptr(GArray) explained = g_array_new(FALSE, FALSE, sizeof(struct explained));
	for (guint i = 0; i < grouping->own_count; i++) {
		struct wait_group *group = group_at(grouping, i);
		if (!group->delay.needs_whole_run)
			continue;
		g_array_set_size(explained, 0);
		add_explained(explained, grouping, WAITING, group->thread, group->delay.thread);
		add_explained(explained, grouping, LATE, group->delay.thread, group->thread);
		delay_find_cause_in_whole_run(analysis, group->weighted_calls, explained,
					      &group->delay);
	}
}

static void blame_groups(struct grouping *grouping)
{
	// The causes are weighed against each thread's waiting.
	for_each (const struct wait_group, group, grouping->groups)
		thread_at(grouping->logs->profile, group->thread)->wait_s += group->ns / 1e9;
	g_autoptr(GPtrArray) asked_for = share_late_logs(grouping);
	struct delay_analysis analysis;
	if (grouping->own_count) // it takes memory for every context
		delay_analysis_init(&analysis, grouping->logs);
	blame_by_lead_ups(grouping, &analysis);
	share_late_groups(grouping, asked_for);
	blame_by_whole_runs(grouping, &analysis);
	if (grouping->own_count)
		delay_analysis_deinit(&analysis);
}

void record_waits_with_causes(struct job_logs *logs)
{
	struct grouping grouping;
	grouping_init(&grouping, logs);
	blame_groups(&grouping);
	// Chains of waits lead through all threads, so the first process of a team follows them.
	share_results(&grouping);
	for (int thread = 0; !logs->team->rank && thread < job_logs_count(logs); thread++)
		for_each_group_index (i, &grouping, thread) {
			struct wait_group group =
				*group_at(&grouping, i); // others still read the original
			leave_out_work_between_polls(&grouping, &group);
			record_group(&grouping, &group);
		}
	grouping_deinit(&grouping);
}
