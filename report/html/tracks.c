#include "report/html/tracks.h"

#include "analysis/endings.h"
#include "analysis/summaries/attribution.h"
#include "analysis/wording.h"
#include "base/interner.h"
#include "profile/timeline.h"
#include "profile/values.h"

#include <math.h>

enum {
	MOST_TRACKS = 128,
	FEWEST_OF_A_RANK = 8, // threads, if it has them
	MOST_STACKS = 40000,
	UNSEEN = -2,
};

struct tracks {
	const struct report *report;
	const struct profile *profile;
	int *of_thread;        // its track, NONE, or UNSEEN if it is not selected
	int *of_context;       // its stack, NONE or UNSEEN
	GArray *ends, *groups; // of analysis/endings.h
	struct interner ids;
	json_t *stacks;
};

static const struct rank_overview *rank_in(const struct overview *overview, guint index)
{
	return &g_array_index(overview->ranks, struct rank_overview, index);
}

static int thread_in(const struct overview *overview, const struct rank_overview *rank, guint index)
{
	return g_array_index(overview->threads, int, rank->first_thread + index);
}

static bool has_track(const struct profile *profile, int thread)
{
	return thread_at(profile, thread)->working && thread_at(profile, thread)->slot_s > 0 &&
	       thread_values_at(profile, thread)->timeline;
}

// One rank for each way and place in which ranks stopped, the likely cause first. Returns how many.
static guint choose_stopped(const struct tracks *tracks, bool *chosen, guint most)
{
	const struct overview *overview = &tracks->report->overview;
	guint taken = 0;
	for_each (const struct ending_group, group, tracks->groups)
		for (guint i = 0; i < overview->ranks->len && taken < most; i++)
			if (!chosen[i] &&
			    rank_in(overview, i)->rank == group->first->process->rank) {
				chosen[i] = true;
				taken++;
			}
	return taken;
}

// A flag for each of the overview's ranks. Up to half of those chosen stopped early or are in the
// longest waits, and the others are evenly spaced.
static bool *choose_ranks(const struct tracks *tracks, guint most)
{
	const struct overview *overview = &tracks->report->overview;
	const struct profile *profile = tracks->profile;
	guint count = overview->ranks->len;
	bool *chosen = g_new0(bool, count + 1);
	guint taken = choose_stopped(tracks, chosen, most / 4);
	g_autofree guint *index_of = g_new0(guint, profile_count(profile, TABLE_THREADS) + 1);
	for (guint i = 0; i < count; i++)
		for (guint j = 0; j < rank_in(overview, i)->thread_count; j++)
			index_of[thread_in(overview, rank_in(overview, i), j)] = i + 1;
	for (int i = 0; i < 2 * profile_count(profile, TABLE_LONG_WAITS) && taken < most / 2; i++) {
		const struct long_wait *wait = long_wait_at(profile, i / 2);
		guint index = index_of[i % 2 ? wait->late_thread : wait->thread];
		if (index && !chosen[index - 1]) {
			chosen[index - 1] = true;
			taken++;
		}
	}
	guint others = count - taken, wanted = MIN(most - taken, others);
	for (guint i = 0, seen = 0; i < count; i++)
		if (!chosen[i])
			chosen[i] = (guint64)seen++ * wanted % others < wanted;
	return chosen;
}

// Code is told apart by function, and calls and states by their place too.
static int add_stack(struct tracks *tracks, int context, int parent)
{
	const struct profile *profile = tracks->profile;
	int id = context_function(profile, context);
	const struct function *function = function_at(profile, id);
	bool is_code = function->kind == FUNCTION_CODE;
	int *stack = INTERNED(&tracks->ids, parent, id, is_code ? NONE : context);
	if (*stack != NONE)
		return *stack;
	// With no room left, stacks lose their callers, which keeps each function's own time right.
	if (json_array_size(tracks->stacks) >= MOST_STACKS) {
		stack = INTERNED(&tracks->ids, parent = NONE, id, NONE);
		is_code = true;
	}
	if (*stack != NONE)
		return *stack;
	*stack = (int)json_array_size(tracks->stacks);
	json_array_append_new(tracks->stacks,
			      json_pack("{si sf si so ss si so si so}", "parent", parent, "self_s",
					0.0, "function", id, "name", json_text(function->name),
					"kind", function_kinds[function->kind].name, "shade",
					state_shade(function_state(function)), "file",
					json_file(profile, function->file), "line", function->line,
					"path",
					is_code ? json_null() : json_call_path(profile, context)));
	return *stack;
}

static int stack_of(struct tracks *tracks, int context)
{
	if (context == NONE || tracks->of_context[context] != UNSEEN)
		return context == NONE ? NONE : tracks->of_context[context];
	g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(int));
	for (; context != NONE && tracks->of_context[context] == UNSEEN;
	     context = attribution_parent(tracks->profile, context))
		g_array_append_val(path, context);
	int stack = context == NONE ? NONE : tracks->of_context[context];
	for (guint i = path->len; i--;) {
		context = g_array_index(path, int, i);
		tracks->of_context[context] = stack = add_stack(tracks, context, stack);
	}
	return stack;
}

// Pairs of a stack and its number of slots.
static json_t *stretches_of(struct tracks *tracks, int thread)
{
	json_t *pairs = json_array(), *slots = NULL;
	struct timeline_reader reader = timeline_begin(tracks->profile, thread);
	struct stretch_of_time stretch;
	for (int last = UNSEEN; timeline_next(&reader, &stretch);) {
		int stack = stack_of(tracks, stretch.context);
		if (stack != last) {
			json_array_append_new(pairs, json_integer(last = stack));
			json_array_append_new(pairs, slots = json_integer(0));
		}
		json_integer_set(
			slots, json_integer_value(slots) +
				       llround((stretch.end_s - stretch.start_s) / reader.slot_s));
	}
	return pairs;
}

// How its process ended, if not in order; or NULL.
static const char *how_stopped(const struct tracks *tracks, const struct process *process)
{
	for_each (const struct process_end, end, tracks->ends)
		if (end->process == process && !end->is_orderly && process->ending != NOT_ENDED)
			return end->how;
	return NULL;
}

static json_t *track_record(struct tracks *tracks, int id)
{
	const struct thread *thread = thread_at(tracks->profile, id);
	const struct process *process = process_at(tracks->profile, thread->process);
	const char *stopped = thread->number ? NULL : how_stopped(tracks, process);
	bool is_cause =
		tracks->groups->len &&
		g_array_index(tracks->groups, struct ending_group, 0).first->process == process;
	return json_pack("{so si si sb sf sf sf so sb so}", "rank",
			 json_number_or_none(thread_rank(tracks->profile, id)), "thread",
			 thread->number, "pid", process->pid, "leads", process->is_main, "start_s",
			 thread->start_s, "end_s", thread->start_s + thread->wall_s, "slot_s",
			 thread->slot_s, "stopped", json_text(stopped), "stopped_job", is_cause,
			 "stretches", stretches_of(tracks, id));
}

static void add_tracks(struct packing *packing, struct tracks *tracks)
{
	const struct overview *overview = &tracks->report->overview;
	guint count = MAX(overview->ranks->len, 1), all = 0, widest = 1;
	for_each (const struct rank_overview, rank, overview->ranks) {
		guint own = 0;
		for (guint j = 0; j < rank->thread_count; j++)
			own += has_track(tracks->profile, thread_in(overview, rank, j));
		all += own;
		widest = MAX(widest, own);
	}
	guint of_a_rank = all <= MOST_TRACKS
				  ? widest
				  : MIN(widest, MAX(MOST_TRACKS / count, FEWEST_OF_A_RANK));
	g_autofree bool *chosen =
		choose_ranks(tracks, all <= MOST_TRACKS ? count : MOST_TRACKS / of_a_rank);
	json_t *records = json_array();
	for (guint i = 0; i < overview->ranks->len; i++)
		for (guint j = 0, own = 0; j < rank_in(overview, i)->thread_count; j++) {
			int thread = thread_in(overview, rank_in(overview, i), j);
			bool shown = chosen[i] && has_track(tracks->profile, thread) &&
				     own++ < of_a_rank;
			tracks->of_thread[thread] = shown ? (int)json_array_size(records) : NONE;
			if (shown)
				json_array_append_new(records, track_record(tracks, thread));
		}
	packing_add_part(packing, "tracks", records, MOST_TRACKS, all);
}

// What the merge found for the costliest waits at the same place for the same rank, or NULL.
static char *usual_cause(const struct profile *profile, const struct long_wait *wait)
{
	const struct wait_row *most = NULL;
	for_each (const struct wait_row, row, profile->tables[TABLE_WAITS]) {
		int late_rank = row->cause.via_rank == NONE ? row->cause.rank : row->cause.via_rank;
		if (row->context == wait->context && row->kind == wait->kind &&
		    late_rank == thread_rank(profile, wait->late_thread) &&
		    (!most || row->seconds > most->seconds))
			most = row;
	}
	return most ? cause_in_words(profile, most) : NULL;
}

static json_t *long_wait_records(struct tracks *tracks)
{
	const struct profile *profile = tracks->profile;
	json_t *records = json_array();
	for_each (const struct long_wait, wait, profile->tables[TABLE_LONG_WAITS]) {
		if (tracks->of_thread[wait->thread] == UNSEEN)
			continue;
		json_t *record =
			json_pack("{sf sf si so si so si so}", "start_s", wait->start_s, "wait_s",
				  wait->wait_s, "stack", stack_of(tracks, wait->context), "rank",
				  json_number_or_none(thread_rank(profile, wait->thread)), "track",
				  tracks->of_thread[wait->thread], "late_rank",
				  json_number_or_none(thread_rank(profile, wait->late_thread)),
				  "late_track", MAX(tracks->of_thread[wait->late_thread], NONE),
				  "why", json_taken(usual_cause(profile, wait)));
		json_array_append_new(records, record);
	}
	return records;
}

// Each stack's seconds on all the tracks, as the tables have them. The page scales spans to these.
static void add_stack_times(struct tracks *tracks)
{
	for (int thread = 0; thread < profile_count(tracks->profile, TABLE_THREADS); thread++) {
		if (tracks->of_thread[thread] < 0)
			continue;
		struct cursor cursor =
			blob_begin(thread_values_at(tracks->profile, thread)->packed);
		for (struct value value; values_next(&cursor, &value);) {
			if (value.metric != METRIC_TIME || !value.amount)
				continue;
			json_t *stack = json_array_get(tracks->stacks,
						       stack_of(tracks, (int)value.context));
			json_t *seconds = json_object_get(stack, "self_s");
			json_real_set(seconds,
				      json_real_value(seconds) + (double)value.amount / 1e9);
		}
	}
}

static int *all_unseen(int count)
{
	int *ids = g_new(int, count + 1);
	for (int id = 0; id < count; id++)
		ids[id] = UNSEEN;
	return ids;
}

void tracks_add(struct packing *packing, const struct report *report)
{
	const struct profile *profile = report->profile;
	// A timeline is not narrowed, and would then contradict the tables.
	if (report->scope)
		return;
	g_autofree int *of_thread = all_unseen(profile_count(profile, TABLE_THREADS)),
		       *of_context = all_unseen(profile_count(profile, TABLE_CONTEXTS));
	g_autoptr(GArray) ends = process_ends(profile, &report->overview),
			  groups = ending_groups(ends);
	struct tracks tracks = {
		report, profile, of_thread, of_context, ends, groups, .stacks = json_array()};
	add_tracks(packing, &tracks);
	packing_add(packing, "long_waits", long_wait_records(&tracks), SIZE_MAX);
	add_stack_times(&tracks);
	packing_add(packing, "stacks", tracks.stacks, SIZE_MAX);
	interner_deinit(&tracks.ids);
}
