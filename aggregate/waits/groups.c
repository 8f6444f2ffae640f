#include "aggregate/waits/groups.h"

#include "profile/mpi_values.h"
#include "profile/values.h"

static struct wait_group *group_for(struct grouping *grouping, int thread, int context, int kind,
				    bool is_sporadic)
{
	int *id = INTERNED(&grouping->ids, context, kind, is_sporadic);
	if (*id == NONE) {
		struct wait_group group = {
			thread,
			context,
			kind,
			is_sporadic,
			.weighted_calls = g_array_new(FALSE, FALSE, sizeof(struct weighted_call)),
			.origin = NO_CAUSE};
		*id = (int)g_array_append_val(grouping->groups, group)->len - 1;
	}
	return group_at(grouping, *id);
}

// One site's calls by class of duration.
struct histogram {
	double calls[RAW_CLASSES], waited[RAW_CLASSES], all_calls, all_waited;
};

// The shortest class of the site's calls that wait sporadically, or RAW_CLASSES if none do: those
// are few, hold that share of its waiting, and take several times as long as the usual call.
static int first_rare_class(const struct histogram *site, double least_waiting)
{
	const double most_calls = 0.25, fewest_calls = 8;
	int first = RAW_CLASSES;
	double long_calls = 0, long_waited = 0;
	// Down to where classes stop holding more of the waiting than of the calls, by far.
	for (int class = RAW_CLASSES - 1; class >= 0; class --) {
		if (long_waited >= least_waiting * site->all_waited &&
		    site->waited[class] * long_calls < long_waited * site->calls[class] / 3)
			break;
		long_calls += site->calls[class];
		long_waited += site->waited[class];
		first = class;
		if (long_calls >
		    most_calls * site->all_calls) // the longest are only the tail of these
			return RAW_CLASSES;
	}
	return site->all_calls >= fewest_calls && long_waited > least_waiting * site->all_waited
		       ? first
		       : RAW_CLASSES;
}

static int first_sporadic_class(const struct thread_log *thread_log, int site)
{
	struct histogram sums = {0};
	for (guint i = 0; i < thread_log->strata->len; i++) {
		const struct stratum *stratum = stratum_at(thread_log, i);
		if (stratum->site != site || stratum->is_poll)
			continue;
		sums.calls[stratum->class] += stratum->calls;
		sums.waited[stratum->class] += stratum_wait(stratum);
		sums.all_calls += stratum->calls;
		sums.all_waited += stratum_wait(stratum);
	}
	int first = first_rare_class(&sums, 0.5);
	// Beside a larger steady wait, they still have a cause of their own.
	return first < RAW_CLASSES ? first : first_rare_class(&sums, 0.2);
}

// Only calls that both ends logged have lead-ups, so those speak for the rest of a trace.
static bool is_logged(const struct matched_call *matched_call)
{
	return matched_call->late && matched_call->own->priority && matched_call->late->priority;
}

static void add_stratum(struct grouping *grouping, int thread, const struct stratum *stratum,
			bool is_sporadic, const struct matched_call *matched_calls, guint count)
{
	struct thread_log *thread_log = thread_log_at(grouping->job_logs, thread);
	double logged[WAIT_KINDS] = {0}, all[WAIT_KINDS] = {0};
	for (guint i = 0; i < count; i++) {
		int slot = stratum->is_poll ? 0 : (int)matched_calls[i].kind;
		all[slot] += matched_call_wait(&matched_calls[i]);
		logged[slot] +=
			is_logged(&matched_calls[i]) ? matched_call_wait(&matched_calls[i]) : 0;
	}
	guint paths;
	struct share whole;
	for (const struct share *share = stratum_shares(thread_log, stratum, &whole, &paths);
	     paths--; share++) {
		uint64_t unknown_ns = amount_from(share->part * stratum->unknown_ns);
		if (unknown_ns)
			mpi_values_append(thread_log->values,
					  (struct mpi_value){MPI_UNKNOWN, share->context,
							     .amount = unknown_ns});
		for (int kind = 0; kind < WAIT_KINDS; kind++) {
			double ns = share->part * stratum->waited[kind];
			if (ns < 1)
				continue;
			struct wait_group *group =
				group_for(grouping, thread, share->context, kind, is_sporadic);
			group->ns += ns;
			group->estimated_ns += stratum->is_estimate ? ns : 0;
			group->calls += stratum->calls * ns / stratum_wait(stratum);
			if (stratum->is_poll)
				group->between_polls_ns +=
					share->part *
					log_site_at(thread_log, stratum->site)->between_polls_ns;
			int slot = stratum->is_poll ? 0 : kind;
			bool has_logged = logged[slot] > 0;
			for (guint i = 0; i < count; i++)
				if (matched_calls[i].late &&
				    (!has_logged || is_logged(&matched_calls[i])) &&
				    (stratum->is_poll || (int)matched_calls[i].kind == kind))
					g_array_append_vals(
						group->weighted_calls,
						&(struct weighted_call){
							&matched_calls[i],
							ns / (has_logged ? logged : all)[slot]},
						1);
		}
	}
}

static void add_thread_log(struct grouping *grouping, int thread)
{
	const struct thread_log *thread_log = thread_log_at(grouping->job_logs, thread);
	const struct matched_call *matched_calls =
		(const struct matched_call *)thread_log->matched_calls->data;
	g_autofree int *sporadic_from = g_new(int, thread_log->sites->len + 1);
	for (guint site = 0; site < thread_log->sites->len; site++)
		sporadic_from[site] = first_sporadic_class(thread_log, (int)site);
	for (guint index = 0, next = 0; index < thread_log->strata->len; index++) {
		const struct stratum *stratum = stratum_at(thread_log, index);
		guint first = next;
		while (next < thread_log->matched_calls->len &&
		       matched_calls[next].own->stratum == index)
			next++;
		add_stratum(grouping, thread, stratum,
			    !stratum->is_poll && stratum->class >= sporadic_from[stratum->site],
			    next > first ? matched_calls + first : NULL, next - first);
	}
	interner_deinit(&grouping->ids);
}

void grouping_init(struct grouping *grouping, struct job_logs *job_logs)
{
	int threads = (int)job_logs->thread_logs->len;
	*grouping = (struct grouping){job_logs,
				      g_array_new(FALSE, TRUE, sizeof(struct wait_group)),
				      g_new0(guint, threads + 1),
				      {0}};
	for (int thread = 0; thread < threads; thread++) {
		if (thread_log_at(job_logs, thread)->sites)
			add_thread_log(grouping, thread);
		grouping->first_group[thread + 1] = grouping->groups->len;
	}
}

void grouping_deinit(struct grouping *grouping)
{
	for (guint i = 0; i < grouping->groups->len; i++)
		g_array_unref(group_at(grouping, i)->weighted_calls);
	g_array_unref(grouping->groups);
	g_free(grouping->first_group);
}
