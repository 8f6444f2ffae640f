// Threads of the job that take turns on a CPU: bound to too few, or too many for the host.
#include "analysis/findings/properties.h"

#include "analysis/findings/library_threads.h"

#include <math.h>

// The costliest shared CPU set of one kind, which stands for the others.
struct example {
	const struct cpu_set *cpu_set;
	const struct process *process;
	int cpu_sets, threads, ranks, processes;
	int at_once; // the sum over its processes of the threads that worked at once
	int largest_team;
	double gain_s, crowded_s;
};

static void count_members(struct example *example, const struct profile *profile)
{
	const GArray *threads = example->cpu_set->threads;
	g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL),
			      processes = g_hash_table_new(NULL, NULL);
	double longest_s = 0;
	for_each (const int, id, threads) {
		const struct thread *thread = thread_at(profile, *id);
		const struct process *process = process_at(profile, thread->process);
		example->ranks += process->rank != NONE &&
				  g_hash_table_add(ranks, GINT_TO_POINTER(process->rank));
		int earlier = GPOINTER_TO_INT(g_hash_table_lookup(processes, process));
		g_hash_table_insert(processes, (void *)process, GINT_TO_POINTER(earlier + 1));
		example->processes += !earlier;
		example->at_once += !thread->at_once || earlier < thread->at_once;
		example->largest_team = MAX(example->largest_team, thread->largest_team);
		if (!example->process || thread->wall_s > longest_s) {
			example->process = process;
			longest_s = thread->wall_s;
		}
	}
	// Threads start late, but those of processes that come and go never all live at once.
	example->threads = example->processes <= MAX(example->ranks, 1)
				   ? example->at_once
				   : (int)ceil(MIN(example->cpu_set->size, example->at_once));
}

static struct example choose_example(const struct cpu_loss *loss, const struct profile *profile,
				     bool confined)
{
	struct example example = {0};
	double most_s = 0;
	for (guint id = 0; id < loss->cpu_sets->len; id++) {
		const struct cpu_set *cpu_set = &g_array_index(loss->cpu_sets, struct cpu_set, id);
		const struct cpu_set_loss *cost = &loss->of_cpu_set[id];
		double weight = cost->crowded_s + cost->gain_s;
		if (cpu_set_is_confined(cpu_set) != confined || !(weight > 0))
			continue;
		example.cpu_sets++;
		example.gain_s += cost->gain_s;
		example.crowded_s += cost->crowded_s;
		if (weight > most_s)
			example.cpu_set = cpu_set;
		most_s = MAX(most_s, weight);
	}
	if (example.cpu_set)
		count_members(&example, profile);
	return example;
}

static bool is_mpi(const struct example *example)
{
	return example->process->mpi_state != RAW_MPI_NONE;
}

static bool has_threaded_ranks(const struct example *example)
{
	return example->at_once > example->processes;
}

static char *describe_cpu_set(const struct example *example)
{
	const struct cpu_set *cpu_set = example->cpu_set;
	GString *text = g_string_new(NULL);
	if (!has_threaded_ranks(example))
		g_string_printf(text, "%d %s", example->threads,
				example->ranks > 1 ? "ranks" : "processes");
	else if (example->ranks > 1)
		g_string_printf(text, "%d threads of %d ranks", example->threads, example->ranks);
	else if (is_mpi(example) && example->ranks)
		g_string_printf(text, "%d threads of rank %d", example->threads,
				example->process->rank);
	else
		g_string_printf(text, "%d threads", example->threads);
	g_autofree char *cpus = mask_in_words(cpu_set->mask);
	const char *host = example->process->host;
	if (cpu_set->cpus < cpu_set->host_cpus)
		g_string_append_printf(text, " are bound to %s of the %d on %s", cpus,
				       cpu_set->host_cpus, host);
	else
		g_string_append_printf(text, " share the %d CPU%s of %s", cpu_set->cpus,
				       cpu_set->cpus == 1 ? "" : "s", host);
	if (example->cpu_sets > 1)
		g_string_append_printf(text, ", and %d more group%s alike", example->cpu_sets - 1,
				       example->cpu_sets == 2 ? " is" : "s are");
	return g_string_free(g_string_append_c(text, '.'), FALSE);
}

static int cpus_a_rank(const struct example *example)
{
	return example->cpu_set->host_cpus / example->cpu_set->host_ranks;
}

static const char *advise_confined(const struct example *example)
{
	if (!is_mpi(example))
		return "Look at taskset, OMP_PLACES, OMP_PROC_BIND and the job's allocation.";
	int threads = example->threads / MAX(example->ranks, 1),
	    cpus = MIN(threads, cpus_a_rank(example));
	if (!has_threaded_ranks(example) || cpus < 2)
		return "Give each rank its own core: mpirun --bind-to core, with no taskset.";
	if (cpus < threads)
		return advice_printf("Use mpirun --map-by slot:PE=%d and OMP_NUM_THREADS=%d.", cpus,
				     cpus);
	return advice_printf("Use mpirun --map-by slot:PE=%d or --bind-to none, or srun -c %d.",
			     cpus, cpus);
}

static const char *advise_oversubscribed(const struct example *example)
{
	// libgomp starts new threads for a nested team, while those of its pool spin.
	if (example->largest_team > 1 && example->largest_team <= cpus_a_rank(example))
		return "No single team is too large. Set OMP_WAIT_POLICY=passive, so that idle "
		       "threads "
		       "leave their CPUs, or run fewer teams at once.";
	if (has_threaded_ranks(example) && cpus_a_rank(example) > 0)
		return advice_printf("Use fewer threads, as with OMP_NUM_THREADS=%d, or more CPUs.",
				     cpus_a_rank(example));
	return advice_printf("Run at most %d %s there, or ask for more CPUs.",
			     example->cpu_set->host_cpus,
			     has_threaded_ranks(example) ? "ranks, of one thread each,"
			     : is_mpi(example)           ? "ranks"
							 : "at a time");
}

// Names the library whose own threads have a good part of the time, if there is one.
static void blame_library(const struct analysis *analysis, const struct example *example,
			  struct finding *finding)
{
	const double least_share = 0.05;
	const struct profile *profile = analysis->profile;
	g_autofree double *seconds = g_new0(double, profile_count(profile, TABLE_MODULES) + 1);
	for_each_row (row, profile, VIEW_TREE) {
		int module = row->time.self > 0 ? library_of_thread(profile, row->context) : NONE;
		seconds[module + 1] += row->time.self;
	}
	for (int id = 0; id < profile_count(profile, TABLE_MODULES); id++) {
		if (seconds[id + 1] < least_share * analysis->cpu_loss->undisturbed_s)
			continue;
		g_free(finding->why);
		finding->why = g_strdup_printf("%s starts threads of its own.",
					       module_at(profile, id)->name);
		int callers = MAX(example->processes, 1) * MAX(example->largest_team, 1);
		finding->advice = advice_printf("Set %s=%d.", library_threads_variable(profile, id),
						MAX(example->cpu_set->cpus / callers, 1));
	}
}

// Even where it costs nothing, this much time without a CPU calls for an explanation.
static bool is_glaring(const struct analysis *analysis, const struct example *example)
{
	const double least_share = 0.25;
	return example->cpu_set->demand > (1 + least_share) * example->cpu_set->cpus &&
	       analysis_is_worth(analysis, example->crowded_s) &&
	       example->crowded_s > least_share * analysis->overview->time_s[TIME_COMPUTE];
}

void find_shared_cpus(struct analysis *analysis)
{
	bool confined = analysis->property->variant == BOUND_TO_TOO_FEW;
	struct example example = choose_example(analysis->cpu_loss, analysis->profile, confined);
	bool is_costly = analysis_is_worth(analysis, example.gain_s);
	if (example.process && (is_costly || is_glaring(analysis, &example))) {
		struct finding *finding = analysis_add(analysis, example.gain_s, 0.8);
		finding->what = describe_cpu_set(&example);
		finding->why = g_strdup(confined    ? "Other CPUs go unused."
					: is_costly ? "They wait for those whose turn it is not."
						    : "Taking turns costs them little.");
		finding->advice =
			confined ? advise_confined(&example) : advise_oversubscribed(&example);
		if (has_threaded_ranks(&example))
			blame_library(analysis, &example, finding);
		finding->cause_rank = example.ranks == 1 ? example.process->rank : NONE;
		finding->is_estimate = true;
	}
}
