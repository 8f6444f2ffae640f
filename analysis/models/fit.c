#include "analysis/models/fit.h"

#include <math.h>

double profile_busy_cores(const struct profile *profile)
{
	double threads = 0;
	for (int id = 0, earlier = 0; id < profile_count(profile, TABLE_THREADS); id++) {
		const struct thread *thread = thread_at(profile, id);
		if (id && thread[-1].process != thread->process)
			earlier = 0;
		if (thread->working && process_at(profile, thread->process)->is_main)
			threads += !thread->at_once || earlier++ < thread->at_once;
	}
	return MAX(ceil(threads / MAX(run_of(profile)->hosts, 1)), 1);
}

static void check_cpu(struct profile *profile, const struct machine *here)
{
	char cpu[sizeof here->cpu];
	machine_set_text(cpu, run_of(profile)->cpu_model ? run_of(profile)->cpu_model : "");
	if (*cpu && *here->cpu && g_ascii_strcasecmp(cpu, here->cpu))
		profile_note(profile, true,
			     "The --machine file is of another CPU (%s) than the profile (%s). Run "
			     "sample-machine where the program ran.",
			     here->cpu, cpu);
}

static void check_cores(struct profile *profile, const struct machine *machine, const char *option)
{
	double busy = profile_busy_cores(profile);
	if (busy > machine->cores)
		profile_note(
			profile, true,
			"The job has %.0f threads a host, but the %s file is of only %.0f at "
			"once. Each is still given a core at that rate, which may be too much.",
			busy, option, machine->cores);
}

static void check_widths(struct profile *profile, const struct machine *machine, const char *option)
{
	const double least_share = 0.01; // of the flops: a library's few do not count
	struct work work = {0};
	for_each (const struct thread, thread, profile->tables[TABLE_THREADS]) {
		struct work own = work_unpack(thread->work);
		work_add(&work, &own);
	}
	for (enum width width = WIDTH_128; width < WIDTHS; width++)
		if (work_flops_at(&work, width) > least_share * (double)work.of[WORK_FLOPS] &&
		    !machine_gflops(machine, width, PRECISION_DOUBLE, 1))
			profile_note(profile, true,
				     "The program uses %s vectors, which the %s file lacks. They "
				     "are taken at its widest.",
				     width_names[width], option);
}

static void check_networks(struct profile *profile, const struct machine *here,
			   const struct machine *there)
{
	const struct run *run = run_of(profile);
	if (run->ranks < 2)
		return;
	if (!here->size_count || !there->size_count)
		profile_note(profile, true,
			     "The %s file has no message times, so MPI transfers are left as they "
			     "are. `mpirun -np 2 sample-machine -o FILE` measures them.",
			     here->size_count ? "--predict" : "--machine");
	else if (here->hosts && (here->hosts > 1) != (run->hosts > 1))
		profile_note(profile, true,
			     "The job ran on %s, but the --machine file's messages went %s. Start "
			     "sample-machine as you start the job.",
			     run->hosts > 1 ? "several hosts" : "one host",
			     here->hosts > 1 ? "between hosts" : "within one");
}

// A rank without a CPU makes its partners' transfers long too, and the model takes that for work.
static void check_disturbance(struct profile *profile)
{
	double lost_s = 0, all_s = 0;
	for_each (const struct thread, thread, profile->tables[TABLE_THREADS]) {
		if (!thread->working)
			continue;
		lost_s += thread->no_cpu_s;
		all_s += thread->wall_s;
	}
	const double tolerated = 0.1; // less is within the model's own error
	if (lost_s > tolerated * all_s)
		profile_note(
			profile, true,
			"The job had no CPU for %.0f%% of its time, inside MPI calls and outside, "
			"and the prediction carries that over. Profile it on an idle machine.",
			100 * lost_s / all_s);
}

void machines_check(struct profile *profile, const struct machine *here,
		    const struct machine *there)
{
	check_cpu(profile, here);
	check_cores(profile, here, "--machine");
	check_widths(profile, here, "--machine");
	if (!there)
		return;
	check_cores(profile, there, "--predict");
	check_widths(profile, there, "--predict");
	check_networks(profile, here, there);
	check_disturbance(profile);
}
