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

// The calls on one path by class of duration.
struct histogram {
	double calls[RAW_CLASSES], waited[RAW_CLASSES], all_calls, all_waited;
	int first_sporadic; // class, or RAW_CLASSES
};

// The shortest class of the path's calls that wait sporadically, or RAW_CLASSES. Sporadic calls
// are few, and hold at least the share `least_waiting` of the path's waiting.
static int first_rare_class(const struct histogram *path, double least_waiting)
{
	const double most_calls =
		0.25; // with more, the longest are only the tail of the usual calls
	const double fewest_calls = 8; // to tell a usual call from a rare one
	const double least_gap = 3;    // a rare call waits this many times as long as a usual one
	int first = RAW_CLASSES;
	double long_calls = 0, long_waited = 0;
	for (int class = RAW_CLASSES - 1; class >= 0; class --) {
		if (long_waited >= least_waiting * path->all_waited &&
		    path->waited[class] * long_calls < long_waited * path->calls[class] / least_gap)
			break;
		long_calls += path->calls[class];
		long_waited += path->waited[class];
		first = class;
		if (long_calls > most_calls * path->all_calls)
			return RAW_CLASSES;
	}
	return path->all_calls >= fewest_calls && long_waited > least_waiting * path->all_waited
		       ? first
		       : RAW_CLASSES;
}

static int first_sporadic_class(const struct histogram *path)
{
	// Sporadic waits have a cause of their own even beside a larger steady wait.
	const double main_share = 0.5, minor_share = 0.2;
	int first = first_rare_class(path, main_share);
	return first < RAW_CLASSES ? first : first_rare_class(path, minor_share);
}

static void histogram_add(struct histogram *path, int class, double calls, double waited)
{
	path->calls[class] += calls;
	path->waited[class] += waited;
	path->all_calls += calls;
	path->all_waited += waited;
}

static struct histogram *histogram_for(GHashTable *by_context, int context)
{
	if (!g_hash_table_contains(by_context, GINT_TO_POINTER(context)))
		g_hash_table_insert(by_context, GINT_TO_POINTER(context),
				    g_new0(struct histogram, 1));
	return g_hash_table_lookup(by_context, GINT_TO_POINTER(context));
}

static GHashTable *histograms_by_context(const struct thread_log *log)
{
	GHashTable *by_context = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	for_each (const struct stratum, stratum, log->strata)
		for (guint i = 0; !stratum->is_poll && i < stratum_share_count(log, stratum); i++) {
			struct share share = stratum_share(log, stratum, i);
			histogram_add(histogram_for(by_context, share.context), stratum->class,
				      share.part * stratum->calls,
				      share.part * stratum_wait(stratum));
		}
	GHashTableIter all;
	g_hash_table_iter_init(&all, by_context);
	for (struct histogram *path; g_hash_table_iter_next(&all, NULL, (void **)&path);)
		path->first_sporadic = first_sporadic_class(path);
	return by_context;
}

// Polls wait for one kind of partner, whichever kinds the logged ones met.
static bool speaks_for(const struct matched_call *call, const struct stratum *stratum,
		       enum wait_kind kind)
{
	return call->late_thread != NONE && (stratum->is_poll || call->kind == kind);
}

// Spreads `ns` of the group's waiting over the stratum's matched calls. Only calls that both ends
// logged have lead-ups, so those speak for the rest of a trace.
static void add_weighted_calls(struct wait_group *group, const struct stratum *stratum, double ns)
{
	double logged_ns = 0, all_ns = 0;
	for (guint i = 0; i < stratum->matched_count; i++) {
		const struct matched_call *call = &stratum->matched[i];
		if (speaks_for(call, stratum, group->kind))
			all_ns += call->wait_ns;
		if (speaks_for(call, stratum, group->kind) && call->is_logged)
			logged_ns += call->wait_ns;
	}
	for (guint i = 0; i < stratum->matched_count; i++) {
		struct weighted_call one = {&stratum->matched[i], group->thread,
					    ns / (logged_ns > 0 ? logged_ns : all_ns)};
		if (speaks_for(one.call, stratum, group->kind) &&
		    (logged_ns <= 0 || one.call->is_logged))
			g_array_append_val(group->weighted_calls, one);
	}
}

static void add_share(struct grouping *grouping, int thread, const struct stratum *stratum,
		      bool is_sporadic, struct share share)
{
	struct thread_log *log = thread_log_at(grouping->logs, thread);
	struct mpi_value unknown = {MPI_UNKNOWN, share.context,
				    .amount = amount_from(share.part * stratum->unknown_ns)};
	if (unknown.amount)
		mpi_values_append(log->values, unknown);
	for (int kind = 0; kind < WAIT_KINDS; kind++) {
		double ns = share.part * stratum->waited[kind];
		if (ns < 1)
			continue;
		struct wait_group *group =
			group_for(grouping, thread, share.context, kind, is_sporadic);
		group->ns += ns;
		group->calls += stratum->calls * ns / stratum_wait(stratum);
		if (stratum->is_estimate)
			group->estimated_ns += ns;
		if (stratum->is_poll)
			group->between_polls_ns +=
				share.part * log_site_at(log, stratum->site)->between_polls_ns;
		add_weighted_calls(group, stratum, ns);
	}
}

static void add_thread_log(struct grouping *grouping, int thread)
{
	const struct thread_log *log = thread_log_at(grouping->logs, thread);
	g_autoptr(GHashTable) histograms = histograms_by_context(log);
	for_each (const struct stratum, stratum, log->strata)
		for (guint i = 0; i < stratum_share_count(log, stratum); i++) {
			struct share share = stratum_share(log, stratum, i);
			bool is_sporadic =
				!stratum->is_poll &&
				stratum->class >=
					histogram_for(histograms, share.context)->first_sporadic;
			add_share(grouping, thread, stratum, is_sporadic, share);
		}
	interner_deinit(&grouping->ids);
}

void grouping_init(struct grouping *grouping, struct job_logs *logs)
{
	int threads = job_logs_count(logs);
	*grouping = (struct grouping){logs, g_array_new(FALSE, TRUE, sizeof(struct wait_group)),
				      .of_thread = g_new0(struct group_range, threads + 1)};
	for (int thread = 0; thread < threads; thread++) {
		if (thread_log_at(logs, thread)->sites)
			add_thread_log(grouping, thread);
		grouping->of_thread[thread] =
			(struct group_range){grouping->own_count, grouping->groups->len};
		grouping->own_count = grouping->groups->len;
	}
}

void grouping_deinit(struct grouping *grouping)
{
	for (guint i = 0; i < grouping->own_count; i++)
		g_array_unref(group_at(grouping, i)->weighted_calls);
	g_array_unref(grouping->groups);
	g_free(grouping->of_thread);
}
