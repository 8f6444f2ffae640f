#include "aggregate/warnings.h"

#include "aggregate/source_failure.h"
#include "symbolize/libraries.h"

// The kernel's work to start a thread and to end it, or a process, falls outside the record. These
// are several times what that takes.
static const double THREAD_EDGES_S = 300e-6, PROCESS_END_S = 2e-3, END_S_A_KIB = 0.5e-6;

static void add_cpu_time(struct warnings *warnings, const struct raw_process *raw)
{
	double threads_s = 0, period_s = 1.0 / raw->rate_hz;
	for (guint i = 0; i < raw->threads->len; i++) {
		const struct raw_thread *thread = raw->threads->pdata[i];
		double cpu_s = (double)thread->cpu_ns / 1e9, lives = (double)thread->threads;
		threads_s += cpu_s + THREAD_EDGES_S * lives;
		warnings->cpu_by_source[thread->source] += (double)thread->cpu_ns + 1;
		if (cpu_s < 2 * period_s * lives)
			warnings->short_threads_s += cpu_s;
	}
	warnings->cpu_s += (double)raw->cpu_ns / 1e9;
	warnings->unseen_threads_s += MAX((double)raw->cpu_ns / 1e9 - threads_s, 0);
	// A process's clock goes on through an exec.
	if (!raw->lifetime_cpu_ns)
		warnings->processes_s += (double)raw->cpu_ns / 1e9;
	else if (raw->ending != RAW_EXECUTED)
		warnings->processes_s += (double)raw->lifetime_cpu_ns / 1e9 + PROCESS_END_S +
					 END_S_A_KIB * (double)raw->peak_kib;
}

static void note_unread_python(struct profile *profile, uint32_t version)
{
	g_autofree char *name =
		version >> 24 ? g_strdup_printf("%u.%u", version >> 24, version >> 16 & 255)
			      : g_strdup("before 3.10");
	profile_note(profile, true,
		     "The script's functions are unknown: this is Python %s, and only 3.10 to 3.14 "
		     "with the GIL are read.",
		     name);
}

void warnings_add_process(struct warnings *warnings, struct profile *profile,
			  const struct raw_process *raw)
{
	add_cpu_time(warnings, raw);
	for (int reason = 0; reason < RAW_LOSSES; reason++)
		warnings->lost[reason] += (double)raw->lost[reason];
	int errors[] = {[RAW_HARDWARE] = raw->hardware_error, [RAW_CLOCK] = raw->clock_error};
	for (int source = RAW_HARDWARE; source < RAW_TIMER; source++) {
		g_autofree char *reason =
			errors[source]
				? source_failure_explain(source, errors[source], raw->paranoid)
				: NULL;
		if (reason)
			warnings->reasons[source + 1] = profile_intern(profile, reason);
	}
	struct run *run = run_of(profile);
	run->rate_hz = (int)raw->rate_hz;
	if (raw->cpu_model[0] && (!run->cpu_model || raw->rank == 0))
		run->cpu_model = profile_intern(profile, raw->cpu_model);
	if (raw->mpi_library[0])
		run->mpi_library = profile_intern(profile, raw->mpi_library);
	if (raw->unread_python)
		note_unread_python(profile, raw->unread_python);
	if (raw->mpi_untimed[0])
		profile_note(profile, true, "MPI calls were not timed: %s", raw->mpi_untimed);
}

static void note_losses(const struct warnings *warnings, struct profile *profile)
{
	static const struct {
		bool of_samples;
		const char *what;
	} losses[RAW_LOSSES] = {
		[RAW_LOST_MEMORY] =
			{true,
			 "samples or MPI calls were lost, or their stacks cut, for lack of memory "
			 "or past the limit of 2 million code addresses"},
		[RAW_LOST_CONTEXTS] =
			{true,
			 "samples were lost at the limit of 2 million calling contexts a thread"},
		[RAW_LOST_LATE] = {true, NULL},
		[RAW_LOST_FORKING] = {true, NULL},
		[RAW_LOST_UNWINDER] = {true,
				       "samples were lost because libunwind could not be loaded; "
				       "is it installed on every node?"},
		[RAW_LOST_THREADS] = {false, "threads were not sampled, for lack of memory or "
					     "timers or past the limit of 16,384 at once"},
		[RAW_LOST_DESCRIPTORS] =
			{false,
			 "threads used the POSIX timer to leave the program its descriptors"},
		[RAW_LOST_CLOSED] = {false, "times the program closed the sampler's descriptors, "
					    "which were then opened again"},
		[RAW_LOST_SIGNAL] = {false, "threads were no longer sampled once the program "
					    "needed SIGURG itself"},
		[RAW_LOST_CHANNELS] = {false,
				       "messages are missing from the waits and the traffic, past "
				       "the limit of 262,144 kinds of message a process"},
		[RAW_LOST_REQUESTS] =
			{false, "MPI requests lack their bytes and waits, for lack of memory"},
		[RAW_LOST_ALLOCATIONS] = {false,
					  "sampled allocations are missing, for lack of memory"},
		[RAW_LOST_REGIONS] = {false, "times a region was not begun, past the limits of "
					     "1,000 names and 32 levels"},
		[RAW_LOST_REGION_ENDS] = {false,
					  "times a thread ended a region that it had not begun"},
		[RAW_LOST_CONSTRUCTS] = {false, "OpenMP constructs were not timed, past the limits "
						"of 8 nested regions and 512 kinds of task"},
		[RAW_LOST_SLOWED] = {false,
				     "times a thread's rate was lowered for a while, as samples "
				     "took over half of its time"},
	};
	for (int reason = 0; reason < RAW_LOSSES; reason++) {
		double count = warnings->lost[reason];
		if (losses[reason].of_samples)
			run_of(profile)->lost_samples += (int64_t)MIN(count, 1e15);
		if (count > 0 && losses[reason].what)
			profile_note(profile, true, "%.0f %s.", count, losses[reason].what);
	}
}

static void note_unseen_time(const struct warnings *warnings, struct profile *profile,
			     const struct job *job)
{
	// Launchers use a little CPU time too.
	const double least_s = 0.5, least_share = 0.1;
	if (warnings->unseen_threads_s > MAX(least_s, least_share * warnings->cpu_s))
		profile_note(profile, true,
			     "%.1f s of CPU time were used by threads that were not sampled.",
			     warnings->unseen_threads_s);
	double unseen_s = job->cpu_s - warnings->processes_s;
	if (job->warning)
		profile_note(profile, true, "%s", job->warning);
	else if (run_of(profile)->complete && run_of(profile)->hosts == 1 &&
		 unseen_s > MAX(least_s, 2 * least_share * job->cpu_s))
		profile_note(profile, true,
			     "%.1f s of CPU time were used by processes that were not sampled.",
			     unseen_s);
}

struct module_time {
	double self, without_lines, total;
	bool has_lines;
};

static void note_modules(struct places *places)
{
	// Of the time in code: what a module must hold to be worth a warning, and a hint about -g.
	const double least_share = 0.01, least_bare_share = 0.05;
	struct profile *profile = places->profile;
	int count = profile_count(profile, TABLE_MODULES);
	g_autofree struct module_time *times = g_new0(struct module_time, count + 1);
	double code_s = 0;
	for (int id = 0; id < profile_count(profile, TABLE_ROWS); id++) {
		const struct row *row = row_at(profile, id);
		if (row->key.view == VIEW_MODULES)
			times[row->key.module].total = row->time.total;
		const struct function *function = row->key.view == VIEW_FUNCTIONS
							  ? function_at(profile, row->key.function)
							  : NULL;
		if (!function || function->kind != FUNCTION_CODE || function->module == NONE)
			continue;
		code_s += row->time.self;
		times[function->module].self += row->time.self;
		times[function->module].has_lines |= function->file != NONE;
		if (function->file == NONE)
			times[function->module].without_lines += row->time.self;
	}
	g_autoptr(GString) built = g_string_new(NULL), packaged = g_string_new(NULL);
	for (int id = 0; id < count; id++) {
		const struct module *module = module_at(profile, id);
		const struct module_source *source = places_module_source(places, id);
		const char *problem = source->binary ? binary_problem(source->binary) : NULL;
		GString *bare = path_is_packaged(module->path) ? packaged : built;
		if (times[id].total < least_share * code_s)
			continue;
		run_of(profile)->unnamed_modules += source->error != NULL;
		if (source->error)
			profile_note(profile, true, "No names for %s: %s", module->name,
				     source->error);
		else if (problem && !module->is_system)
			profile_note(profile, true, "%s: %s", module->name, problem);
		else if (!module->is_system && source->binary &&
			 times[id].without_lines >
				 MAX(least_bare_share * code_s, times[id].self / 2))
			g_string_append_printf(bare, "%s%s%s", bare->len ? ", " : "",
					       times[id].has_lines ? "part of " : "", module->name);
	}
	if (packaged->len)
		profile_note(profile, false,
			     "For source lines in %s, install its package of debug symbols and run "
			     "again.",
			     packaged->str);
	if (built->len)
		profile_note(
			profile, false,
			"No debug information in %s: add -g to the compiler flags to see source "
			"lines. It does not slow the program.",
			built->str);
}

// Of the functions in one state, or of all with NONE.
static double seconds_in(const struct profile *profile, int state)
{
	double seconds = 0;
	for (int id = 0; id < profile_count(profile, TABLE_ROWS); id++) {
		const struct row *row = row_at(profile, id);
		if (row->key.view == VIEW_FUNCTIONS &&
		    (state == NONE ||
		     function_state(function_at(profile, row->key.function)) == state))
			seconds += row->time.self;
	}
	return seconds;
}

// A cause is named if what was measured of it makes up half of the time.
static void note_unsampled(const struct warnings *warnings, struct profile *profile)
{
	const double least_share = 0.05, least_s = 0.05;
	double all = seconds_in(profile, NONE);
	double unsampled = seconds_in(profile, STATE_UNSAMPLED);
	if (unsampled <= MAX(least_share * all, least_s))
		return;
	// Nothing is amiss with those: the other samples are a fair share of their code.
	bool is_of_short_threads = unsampled - warnings->short_threads_s <= least_share * all;
	const char *cause = "";
	if (is_of_short_threads)
		cause = ": threads or processes ended before their first sample";
	else if (warnings->lost[RAW_LOST_LATE] / run_of(profile)->rate_hz > unsampled / 2)
		cause = ": SIGURG, the sampler's signal, was blocked";
	else if (warnings->lost[RAW_LOST_HANDLER] > 0)
		cause = ", and the program replaced the sampler's handler of SIGURG";
	profile_note(profile, !is_of_short_threads, "%.0f%% of the time has no samples%s.",
		     100 * unsampled / all, cause);
}

static void note_cut_stacks(struct profile *profile)
{
	const struct run *run = run_of(profile);
	const int64_t fewest_samples = 100, whole_tenths = 9; // a few cut stacks are usual
	if (run->samples <= fewest_samples ||
	    run->complete_stacks >= run->samples / 10 * whole_tenths)
		return;
	double cut = (double)(run->samples - run->complete_stacks), incomplete = 0;
	for (int id = 0; id < profile_count(profile, TABLE_ROWS); id++) {
		const struct row *row = row_at(profile, id);
		if (row->key.view == VIEW_TREE &&
		    g_str_equal(function_at(profile, row->key.function)->name, MARK_INCOMPLETE))
			incomplete += row->time.total_samples;
	}
	g_autofree char *where =
		incomplete > cut / 2
			? g_strdup("at code whose caller could not be found")
			: g_strdup_printf("at the limit of %d frames or of a million contexts",
					  RAW_MAX_DEPTH);
	profile_note(profile, true,
		     "%.0f%% of the stacks are cut short, %s. Own times are right; totals of "
		     "callers are too low.",
		     100 * cut / (double)run->samples, where);
}

void warnings_finish(const struct warnings *warnings, struct places *places, const struct job *job)
{
	struct run *run = run_of(places->profile);
	run->source = RAW_TIMER;
	for (int source = RAW_CLOCK; source >= RAW_HARDWARE; source--)
		if (warnings->cpu_by_source[source] > warnings->cpu_by_source[run->source])
			run->source = source;
	run->source_reason = warnings->reasons[run->source];
	note_losses(warnings, places->profile);
	note_unseen_time(warnings, places->profile, job);
	note_modules(places);
	note_unsampled(warnings, places->profile);
	note_cut_stacks(places->profile);
}
