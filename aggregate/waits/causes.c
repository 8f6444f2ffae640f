#include "aggregate/waits/causes.h"

#include "aggregate/values.h"
#include "aggregate/waits/blame.h"
#include "aggregate/waits/mpi_values.h"

#include <string.h>

// One thread's waits of one kind on one call path. Those in a site's few long calls are apart from
// the rest, as they mostly have another cause.
struct group {
	int thread, context;
	enum wait_kind kind;
	bool is_sporadic;
	double ns, estimated_ns, between_polls_ns, calls;
	GArray *witnesses;
	struct blame blame;
	bool is_on_chain;
	struct cause origin; // once it has been followed; else no rank
};

struct grouping {
	struct ledger *ledger;
	GArray *groups;
	guint *first_group; // by thread, and one more
	struct interner ids;
};

static struct group *group_at(const struct grouping *grouping, guint index)
{
	return &g_array_index(grouping->groups, struct group, index);
}

static struct group *group_for(struct grouping *grouping, int thread, int context, int kind,
			       bool is_sporadic)
{
	int *id = INTERNED(&grouping->ids, context, kind, is_sporadic);
	if (*id == NONE) {
		struct group group = {thread,
				      context,
				      kind,
				      is_sporadic,
				      .witnesses =
					      g_array_new(FALSE, FALSE, sizeof(struct witness)),
				      .origin = NO_CAUSE};
		*id = (int)g_array_append_val(grouping->groups, group)->len - 1;
	}
	return group_at(grouping, *id);
}

// The shortest class of the site's calls that wait sporadically, or RAW_CLASSES if none do: those
// are few, hold that share of its waiting, and take several times as long as the usual call.
static int first_sporadic_class(const struct book *book, int site, double least_waiting)
{
	const double most_calls = 0.25, fewest_calls = 8;
	double calls[RAW_CLASSES] = {0}, waited[RAW_CLASSES] = {0}, all_calls = 0, all_waited = 0;
	for (guint i = 0; i < book->strata->len; i++) {
		const struct stratum *stratum = stratum_at(book, i);
		if (stratum->site != site || stratum->is_poll)
			continue;
		calls[stratum->class] += stratum->calls;
		waited[stratum->class] += stratum_wait(stratum);
		all_calls += stratum->calls;
		all_waited += stratum_wait(stratum);
	}
	int first = RAW_CLASSES;
	double long_calls = 0, long_waited = 0;
	// Down to where classes stop holding more of the waiting than of the calls, by far.
	for (int class = RAW_CLASSES - 1; class >= 0; class --) {
		if (long_waited >= least_waiting * all_waited &&
		    waited[class] * long_calls < long_waited * calls[class] / 3)
			break;
		long_calls += calls[class];
		long_waited += waited[class];
		first = class;
		if (long_calls > most_calls * all_calls) // the longest are only the tail of these
			return RAW_CLASSES;
	}
	return all_calls >= fewest_calls && long_waited > least_waiting * all_waited ? first
										     : RAW_CLASSES;
}

// Only calls that both ends logged have trails, so those speak for the rest of a trace.
static bool is_logged(const struct instance *instance)
{
	return instance->late && instance->own->priority && instance->late->priority;
}

static void add_stratum(struct grouping *grouping, int thread, const struct stratum *stratum,
			bool is_sporadic, const struct instance *instances, guint count)
{
	struct book *book = book_at(grouping->ledger, thread);
	double logged[WAIT_KINDS] = {0}, all[WAIT_KINDS] = {0};
	for (guint i = 0; i < count; i++) {
		int slot = stratum->is_poll ? 0 : (int)instances[i].kind;
		all[slot] += instance_wait(&instances[i]);
		logged[slot] += is_logged(&instances[i]) ? instance_wait(&instances[i]) : 0;
	}
	guint paths;
	struct share whole;
	for (const struct share *share = stratum_shares(book, stratum, &whole, &paths); paths--;
	     share++) {
		if (!stratum->is_known && amount_from(share->part * stratum->ns))
			mpi_values_append(book->values,
					  (struct mpi_value){MPI_UNEXPLAINED, share->context,
							     .amount = amount_from(share->part *
										   stratum->ns)});
		for (int kind = 0; kind < WAIT_KINDS; kind++) {
			double ns = share->part * stratum->waited[kind];
			if (ns < 1)
				continue;
			struct group *group =
				group_for(grouping, thread, share->context, kind, is_sporadic);
			group->ns += ns;
			group->estimated_ns += stratum->is_estimate ? ns : 0;
			group->calls += stratum->calls * ns / stratum_wait(stratum);
			if (stratum->is_poll)
				group->between_polls_ns +=
					share->part *
					ledger_site_at(book, stratum->site)->between_polls_ns;
			int slot = stratum->is_poll ? 0 : kind;
			bool has_logged = logged[slot] > 0;
			for (guint i = 0; i < count; i++)
				if (instances[i].late &&
				    (!has_logged || is_logged(&instances[i])) &&
				    (stratum->is_poll || (int)instances[i].kind == kind))
					g_array_append_vals(
						group->witnesses,
						&(struct witness){
							&instances[i],
							ns / (has_logged ? logged : all)[slot]},
						1);
		}
	}
}

static void add_book(struct grouping *grouping, int thread)
{
	const struct book *book = book_at(grouping->ledger, thread);
	const struct instance *instances = (const struct instance *)book->instances->data;
	g_autofree int *sporadic_from = g_new(int, book->sites->len + 1);
	for (guint site = 0; site < book->sites->len; site++) {
		sporadic_from[site] = first_sporadic_class(book, (int)site, 0.5);
		// Beside a larger steady wait, they still have a cause of their own.
		if (sporadic_from[site] == RAW_CLASSES)
			sporadic_from[site] = first_sporadic_class(book, (int)site, 0.2);
	}
	interner_init(&grouping->ids);
	for (guint index = 0, next = 0; index < book->strata->len; index++) {
		const struct stratum *stratum = stratum_at(book, index);
		guint first = next;
		while (next < book->instances->len && instances[next].own->stratum == index)
			next++;
		add_stratum(grouping, thread, stratum,
			    !stratum->is_poll && stratum->class >= sporadic_from[stratum->site],
			    next > first ? instances + first : NULL, next - first);
	}
	interner_deinit(&grouping->ids);
}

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

// Whether what lies between the polls is work: the partner polls there too, and the time is
// the polling routine's own. In a loop that only spins, it is nearly all the sampler's.
static bool works_between_polls(const struct grouping *grouping, const struct group *group)
{
	int late = group->blame.thread;
	if (group->between_polls_ns == 0 || late == NONE)
		return false;
	double theirs_ns = 0;
	for (guint i = grouping->first_group[late]; i < grouping->first_group[late + 1]; i++)
		if (group_at(grouping, i)->context == group->context)
			theirs_ns += group_at(grouping, i)->between_polls_ns;
	if (theirs_ns < group->between_polls_ns / 2)
		return false;
	// Far more than fits between the polls is other work, which may be what they wait for.
	double share = time_in_caller_of(grouping->ledger->profile, group->thread, group->context) /
		       group->between_polls_ns;
	return share > 0.3 && share < 1.25;
}

static void add_to_thread(const struct profile *profile, const struct group *group)
{
	struct thread *thread = thread_at(profile, group->thread);
	thread->wait_s += group->ns / 1e9;
	if (!strcmp(function_at(profile, context_function(profile, group->context))->name,
		    "MPI_Finalize"))
		thread->setup_s = MAX(thread->setup_s - group->ns / 1e9, 0);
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
		g_array_unref(group->witnesses);
	}
	inquest_deinit(&inquest);
}

void record_waits_with_causes(struct ledger *ledger)
{
	int threads = (int)ledger->books->len;
	g_autoptr(GArray) groups = g_array_new(FALSE, TRUE, sizeof(struct group));
	g_autofree guint *first_group = g_new0(guint, threads + 1);
	struct grouping grouping = {ledger, groups, first_group, {0}};
	for (int thread = 0; thread < threads; thread++) {
		if (book_at(ledger, thread)->sites)
			add_book(&grouping, thread);
		first_group[thread + 1] = groups->len;
	}
	for (guint i = 0; i < groups->len; i++)
		add_to_thread(ledger->profile, group_at(&grouping, i));
	blame_groups(&grouping);
	for (guint i = 0; i < groups->len; i++) {
		struct group group = *group_at(&grouping, i);
		if (works_between_polls(&grouping, &group)) {
			group.between_polls_ns = 0;
			group.blame = (struct blame){.thread = NONE};
		}
		record_group(&grouping, &group);
	}
}
