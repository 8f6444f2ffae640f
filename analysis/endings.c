#include "analysis/endings.h"

#include "analysis/wording.h"

#include <signal.h>

static char *signal_name(int number)
{
	static const char *const names[] = {
		[SIGHUP] = "HUP",   [SIGINT] = "INT",   [SIGQUIT] = "QUIT", [SIGILL] = "ILL",
		[SIGTRAP] = "TRAP", [SIGABRT] = "ABRT", [SIGBUS] = "BUS",   [SIGFPE] = "FPE",
		[SIGUSR1] = "USR1", [SIGSEGV] = "SEGV", [SIGUSR2] = "USR2", [SIGPIPE] = "PIPE",
		[SIGALRM] = "ALRM", [SIGTERM] = "TERM", [SIGXCPU] = "XCPU", [SIGXFSZ] = "XFSZ",
		[SIGSYS] = "SYS"};
	return (size_t)number < G_N_ELEMENTS(names) && names[number]
		       ? g_strconcat("SIG", names[number], NULL)
		       : g_strdup_printf("signal %d", number);
}

static char *describe_ending(const struct process *process)
{
	g_autofree char *signal = signal_name(process->ending_code);
	switch ((enum ending)process->ending) {
	case ENDED_EXIT:
		return g_strdup_printf(
			"exited with status %d%s", process->ending_code,
			process->mpi_state == RAW_MPI_STARTED ? " without MPI_Finalize" : "");
	case ENDED_EXEC:
		return g_strdup("went on to another program");
	case ENDED_SIGNAL:
		return g_strdup_printf("died of %s", signal);
	case ENDED_ABORT:
		return g_strdup_printf("called MPI_Abort with code %d", process->ending_code);
	case ENDED_UNSEEN:
		return g_strdup(process->ending_code == SIGKILL ? "died of SIGKILL"
								: "ended without notice");
	case ENDED_UNKNOWN:
		return g_strdup("left an incomplete file");
	case NOT_ENDED:
		break;
	}
	return g_strdup("still running");
}

char *last_place_in_words(const struct profile *profile, int context)
{
	if (context == NONE)
		return NULL;
	const struct function *function = function_in(profile, context);
	const char *detail = context_detail(profile, context);
	const char *before_detail = !detail                         ? ""
				    : function->kind == FUNCTION_IO ? ", on "
								    : ", asleep in ";
	int users = context_in_user_code(profile, context);
	if (!function_kind_is_timed(function->kind) && users != NONE)
		function = function_at(profile, context_frame(profile, users)->function);
	g_autofree char *path = context_call_path(profile, context, 3);
	return g_strconcat(function->name, *path ? " (" : "", path, *path ? ")" : "", before_detail,
			   detail, NULL);
}

// A running thread would have been sampled many times since its last sample, and this thread was
// blocked for at least half of that time.
static bool is_stale(const struct profile *profile, const struct thread *thread)
{
	const double shortest_s = 0.5, missed_samples = 20;
	return thread->unseen_s >
		       MAX(shortest_s, missed_samples / MAX(run_of(profile)->rate_hz, 1)) &&
	       thread->blocked_s > thread->unseen_s / 2;
}

bool process_is_orderly(const struct process *process)
{
	return process->ending == ENDED_EXEC || process_was_cut_off(process) ||
	       (process->ending == ENDED_EXIT && process->mpi_state != RAW_MPI_STARTED);
}

static struct process_end end_of(const struct profile *profile, const struct thread *thread)
{
	const struct process *process = process_at(profile, thread->process);
	bool has_place = process->ending > ENDED_EXEC && process->ending != ENDED_UNKNOWN;
	struct process_end end = {process, .how = describe_ending(process)};
	end.is_orderly = process_is_orderly(process);
	end.place = last_place_in_words(profile, has_place ? thread->last_context : NONE);
	if (end.place)
		end.in_call_s = thread->open_call_s > 0 ? thread->open_call_s : thread->asleep_s;
	if (end.place && is_stale(profile, thread))
		end.unseen_s = thread->unseen_s;
	return end;
}

static void clear_end(void *end)
{
	g_free(((struct process_end *)end)->how);
	g_free(((struct process_end *)end)->place);
}

GArray *process_ends(const struct profile *profile, const struct overview *overview)
{
	g_autofree int *telling = overview_telling_threads(overview, profile);
	GArray *ends = g_array_new(FALSE, FALSE, sizeof(struct process_end));
	g_array_set_clear_func(ends, clear_end);
	for (guint i = 0; i < overview->threads->len; i++) {
		int id = g_array_index(overview->threads, int, i);
		if (telling[thread_at(profile, id)->process] != id)
			continue;
		struct process_end end = end_of(profile, thread_at(profile, id));
		g_array_append_val(ends, end);
	}
	return ends;
}

// A launcher ends the other ranks in these ways once one has failed.
static bool is_victim(const struct process *process)
{
	return process->ending == ENDED_UNSEEN || process->ending == NOT_ENDED ||
	       (process->ending == ENDED_SIGNAL && process->ending_code == SIGTERM);
}

static bool are_alike(const struct process_end *a, const struct process_end *b)
{
	return g_str_equal(a->how, b->how) && !g_strcmp0(a->place, b->place) &&
	       (a->unseen_s > 0) == (b->unseen_s > 0) &&
	       a->process->is_main == b->process->is_main &&
	       (a->process->is_main || !g_strcmp0(a->process->command, b->process->command));
}

// The odd one out is the likely cause, so small groups come first.
static int by_suspicion(const void *a, const void *b)
{
	const struct ending_group *left = a, *right = b;
	if (left->first->process->is_main != right->first->process->is_main)
		return left->first->process->is_main ? -1 : 1;
	int order = is_victim(left->first->process) - is_victim(right->first->process);
	return order ? order : (int)left->ranks->len - (int)right->ranks->len;
}

static void clear_group(void *group)
{
	g_array_unref(((struct ending_group *)group)->ranks);
}

GArray *ending_groups(const GArray *ends)
{
	const guint most_groups = 200; // bounds the search for each process's group
	GArray *groups = g_array_new(FALSE, FALSE, sizeof(struct ending_group));
	g_array_set_clear_func(groups, clear_group);
	for (guint i = 0; i < ends->len; i++) {
		const struct process_end *end = &g_array_index(ends, struct process_end, i);
		guint at = 0;
		while (at < groups->len &&
		       !are_alike(g_array_index(groups, struct ending_group, at).first, end))
			at++;
		if (end->is_orderly || at == most_groups)
			continue;
		if (at == groups->len) {
			struct ending_group group = {end, g_array_new(FALSE, FALSE, sizeof(int)),
						     end->in_call_s, end->unseen_s};
			g_array_append_val(groups, group);
		}
		struct ending_group *group = &g_array_index(groups, struct ending_group, at);
		g_array_append_vals(group->ranks, &(int){MAX(end->process->rank, 0)}, 1);
		group->shortest_unseen_s = MIN(group->shortest_unseen_s, end->unseen_s);
		group->shortest_call_s = MIN(group->shortest_call_s, end->in_call_s);
	}
	g_array_sort(groups, by_suspicion);
	return groups;
}
