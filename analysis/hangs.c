#include "analysis/hangs.h"

#include "base/interner.h"
#include "base/numbers.h"

// Each stuck thread has one edge, to a thread that it waits for.
struct graph {
	const struct profile *profile;
	int *edges; // by thread; NONE if there is none
	bool *is_sure;
	struct interner of_rank; // by world and rank: the thread that stands for it
	struct interner absent;  // by world and collective: a rank's thread that is not in it
};

int thread_partners(const struct profile *profile, int thread, const struct partner **first)
{
	int low = (int)count_leading(struct partner, profile->tables[TABLE_PARTNERS],
				     item->thread < thread);
	int count = (int)count_leading(struct partner, profile->tables[TABLE_PARTNERS],
				       item->thread <= thread) -
		    low;
	*first = count ? partner_at(profile, low) : NULL;
	return count;
}

static const struct process *process_of(const struct profile *profile, int thread)
{
	return process_at(profile, thread_at(profile, thread)->process);
}

// The processes' last writes may be 2% of the run apart, and shorter waits need not have
// overlapped.
static bool is_long(const struct profile *profile, int thread, double seconds)
{
	const double shortest_s = 1, least_share = 0.04;
	const struct process *process = process_of(profile, thread);
	bool has_last_write = process->ending != NOT_ENDED && process->ending != ENDED_UNSEEN;
	return seconds >= MAX(shortest_s, has_last_write ? 0 : least_share * process->wall_s);
}

static bool is_stuck_in_mpi(const struct profile *profile, int id)
{
	const struct thread *thread = thread_at(profile, id);
	return thread->last_context != NONE && is_long(profile, id, thread->open_call_s) &&
	       function_in(profile, thread->last_context)->kind == FUNCTION_MPI;
}

static int thread_of_rank(struct graph *graph, const struct process *beside, int rank)
{
	return *INTERNED(&graph->of_rank, beside->world, beside->first_rank + rank);
}

// A message whose other end is posted too is under way.
static bool is_answered(const struct profile *profile, const struct partner *own, int other)
{
	const struct process *process = process_of(profile, own->thread);
	const struct partner *theirs;
	for (int count = thread_partners(profile, other, &theirs); count--; theirs++)
		if (theirs->communicator == own->communicator &&
		    raw_role_is_of_pair(theirs->role) &&
		    raw_role_sends(theirs->role) != raw_role_sends(own->role) &&
		    (theirs->peer == NONE || theirs->peer == process->rank - process->first_rank) &&
		    (theirs->tag == own->tag || theirs->tag == NONE || own->tag == NONE))
			return true;
	return false;
}

static bool is_in_world_collective(const struct profile *profile, int id, int call)
{
	const struct thread *thread = thread_at(profile, id);
	const struct partner *partner;
	return thread->open_call_s > 0 && thread->last_context != NONE &&
	       context_function(profile, thread->last_context) == call &&
	       !(thread_partners(profile, id, &partner) && partner->members);
}

// Only the members of MPI_COMM_WORLD are known.
static int absent_from_collective(struct graph *graph, int thread)
{
	const struct profile *profile = graph->profile;
	const struct process *process = process_of(profile, thread);
	int call = context_function(profile, thread_at(profile, thread)->last_context);
	int *known = INTERNED(&graph->absent, process->world, call), all_are_in = INT_MAX;
	if (*known == NONE) {
		*known = all_are_in;
		for (int rank = process->world_size; rank--;) {
			int other = thread_of_rank(graph, process, rank);
			if (other != NONE && !is_in_world_collective(profile, other, call))
				*known = other;
		}
	}
	return *known == all_are_in ? NONE : *known;
}

static void add_mpi_edge(struct graph *graph, int thread)
{
	const struct profile *profile = graph->profile;
	const struct partner *partner;
	int count = thread_partners(profile, thread, &partner), best = -1;
	for (const struct partner *end = partner + count; partner < end; partner++) {
		int other = NONE;
		if (partner->peer != NONE)
			other = thread_of_rank(graph, process_of(profile, thread), partner->peer);
		else if (raw_role_is_collective(partner->role) && !partner->members)
			other = absent_from_collective(graph, thread);
		if (other == NONE || is_answered(profile, partner, other))
			continue;
		// A sure edge to a stuck rank may close a cycle. Of the doubtful ones, that to a
		// rank outside MPI is the likeliest.
		bool is_sure = !partner->is_optional || count == 1;
		int rating = 2 * is_sure + (is_sure == is_stuck_in_mpi(profile, other));
		if (rating > best) {
			best = rating;
			graph->edges[thread] = other;
			graph->is_sure[thread] = is_sure;
		}
	}
}

static void add_thread_edge(struct graph *graph, int id)
{
	const struct profile *profile = graph->profile;
	const struct thread *thread = thread_at(profile, id);
	// A process's threads follow each other.
	int other = id;
	while (other && thread_at(profile, other - 1)->process == thread->process)
		other--;
	for (; other < profile_count(profile, TABLE_THREADS) &&
	       thread_at(profile, other)->process == thread->process;
	     other++)
		if (thread_at(profile, other)->number == thread->awaited_thread)
			graph->edges[id] = other;
	graph->is_sure[id] = true;
}

// Follows the edges from each thread, and fills in where they end: at a thread without an edge, or
// NONE in a cycle, of which the first goes into the hang.
static void follow_edges(const struct graph *graph, int count, int *ends, struct hang *hang)
{
	g_autofree int *visitor = g_new0(int, count + 1); // the start + 1 of the walk that came by
	for (int start = 0; start < count; start++) {
		int last = start;
		while (!visitor[last] && graph->edges[last] != NONE) {
			visitor[last] = start + 1;
			last = graph->edges[last];
		}
		bool closes = visitor[last] == start + 1;
		int end = closes ? NONE : visitor[last] ? ends[last] : last;
		bool is_first = closes && !hang->cycle->len;
		for (int on = last; is_first && (on != last || !hang->cycle->len);
		     on = graph->edges[on]) {
			g_array_append_val(hang->cycle, on);
			hang->is_cycle_sure &= graph->is_sure[on];
		}
		for (int on = start; visitor[on] == start + 1 && ends[on] == INT_MIN;
		     on = graph->edges[on])
			ends[on] = end;
	}
}

static void find_straggler(struct hang *hang, const struct graph *graph, const int *ends,
			   const GArray *ranks)
{
	const struct profile *profile = graph->profile;
	int count = profile_count(profile, TABLE_THREADS), outside = 0, last_outside = NONE;
	g_autofree int *waiters = g_new0(int, count + 1);
	for_each (const int, thread, ranks) {
		int end = ends[*thread];
		if (!is_stuck_in_mpi(profile, *thread)) {
			outside++;
			last_outside = *thread;
		} else if (end >= 0 && !is_stuck_in_mpi(profile, end)) {
			waiters[end]++;
			if (hang->straggler == NONE || waiters[end] > waiters[hang->straggler])
				hang->straggler = end;
		}
	}
	// Whatever the others wait for can only come from the one rank that is outside MPI.
	if (outside == 1)
		hang->straggler = last_outside;
	for_each (const int, thread, ranks)
		if (hang->straggler != NONE && is_stuck_in_mpi(profile, *thread) &&
		    (outside == 1 || ends[*thread] == hang->straggler))
			g_array_append_val(hang->waiting_ranks, process_of(profile, *thread)->rank);
	if (!hang->waiting_ranks->len)
		hang->straggler = NONE;
}

void hang_find(struct hang *hang, const struct profile *profile, const struct overview *overview)
{
	int count = profile_count(profile, TABLE_THREADS);
	*hang = (struct hang){g_array_new(FALSE, FALSE, sizeof(int)), true, NONE,
			      g_array_new(FALSE, FALSE, sizeof(int))};
	g_autofree int *edges = g_new(int, count + 1), *ends = g_new(int, count + 1),
		       *telling = overview_telling_threads(overview, profile);
	g_autofree bool *is_sure = g_new0(bool, count + 1);
	g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(int));
	struct graph graph = {profile, edges, is_sure, {0}, {0}};
	for (int id = 0; id < count; id++) {
		edges[id] = NONE;
		ends[id] = INT_MIN;
	}
	for_each (const int, id, overview->threads) {
		const struct process *process = process_of(profile, *id);
		if (process->mpi_state == RAW_MPI_STARTED &&
		    telling[thread_at(profile, *id)->process] == *id) {
			*INTERNED(&graph.of_rank, process->world, process->rank) = *id;
			g_array_append_val(ranks, *id);
		}
	}
	for_each (const int, id, overview->threads) {
		const struct thread *thread = thread_at(profile, *id);
		if (is_stuck_in_mpi(profile, *id))
			add_mpi_edge(&graph, *id);
		else if (thread->awaited && is_long(profile, *id, thread->asleep_s))
			add_thread_edge(&graph, *id);
	}
	follow_edges(&graph, count, ends, hang);
	bool has_all_ranks = overview->rank_count == run_of(profile)->ranks &&
			     (int)ranks->len == run_of(profile)->ranks;
	if (has_all_ranks && !(hang->cycle->len && hang->is_cycle_sure))
		find_straggler(hang, &graph, ends, ranks);
	if (hang->straggler != NONE)
		g_array_set_size(hang->cycle, 0);
	interner_deinit(&graph.of_rank);
	interner_deinit(&graph.absent);
}

void hang_clear(struct hang *hang)
{
	g_array_unref(hang->cycle);
	g_array_unref(hang->waiting_ranks);
}

static void append_partner(GString *words, const struct process *process,
			   const struct partner *partner)
{
	bool sends = raw_role_sends(partner->role);
	if (raw_role_is_of_pair(partner->role)) {
		g_autofree char *bytes = text_bytes((double)partner->bytes);
		g_string_append(words, sends                         ? "sending"
				       : partner->role == RAW_PROBES ? "probing"
								     : "receiving");
		if (partner->bytes != NONE)
			g_string_append_printf(words, " %s%s", sends ? "" : "up to ", bytes);
		g_string_append(words, sends ? " to " : " from ");
		if (partner->peer == NONE)
			g_string_append(words, "any rank, ");
		else
			g_string_append_printf(words, "rank %" G_GINT64_FORMAT ", ",
					       (int64_t)process->first_rank + partner->peer);
	}
	if (partner->tag != NONE)
		g_string_append_printf(words, "tag %d, ", partner->tag);
	if (partner->members)
		g_string_append_printf(words, "on a communicator of %d ranks", partner->members);
	else
		g_string_append(words, "on MPI_COMM_WORLD");
}

char *thread_wait_in_words(const struct profile *profile, int id)
{
	const int most_listed = 3;
	const struct thread *thread = thread_at(profile, id);
	const struct partner *first;
	int count = thread_partners(profile, id, &first);
	if (!count && thread->awaited)
		return g_strdup_printf(thread->awaited == RAW_AWAITS_MUTEX
					       ? "for a mutex that thread %d holds"
					       : "for the end of thread %d",
				       thread->awaited_thread);
	if (!count)
		return NULL;
	GString *words = g_string_new(NULL);
	for (int i = 0; i < MIN(count, most_listed); i++) {
		if (i)
			g_string_append(words, first[i].is_optional ? "; or " : "; and ");
		append_partner(words, process_of(profile, id), &first[i]);
	}
	if (count > most_listed)
		g_string_append(words, "; and more");
	return g_string_free(words, FALSE);
}
