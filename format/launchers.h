// What is known of launchers: their programs, and the variables that they give to a rank.
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// These pass the environment on to the ranks, and are no part of the user's program.
static inline bool path_is_launcher(const char *path)
{
	// clang-format off
	static const char names[][20] = {
		"mpirun", "mpiexec", "orterun", "orted", "prterun", "prted", "prte", "hydra_pmi_proxy",
		"hydra_bstrap_proxy", "mpirun_rsh", "mpispawn", "mpiexec_mpt", "srun", "aprun", "jsrun",
		"ibrun", "flux-job", "flux-shell", "flux-broker", "ssh"};
	// clang-format on
	const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
	for (size_t i = 0; i < sizeof names / sizeof *names; i++)
		if (!strcmp(name, names[i]))
			return true;
	// As in mpiexec.hydra, and Debian's mpirun.openmpi.
	return !strncmp(name, "mpirun.", strlen("mpirun.")) ||
	       !strncmp(name, "mpiexec.", strlen("mpiexec."));
}

// Hydra names none of its starts, so the library does so from inside it.
#define ENV_LAUNCH "SAMPLE_RUN_LAUNCH"

struct launch_variables {
	const char *marker;   // only this launcher sets it
	const char *names[2]; // of one start of it; the second may be NULL
};

// The innermost launcher's, as those of enclosing ones need not reach every host. NULL for none.
static inline const struct launch_variables *launch_variables_find(void)
{
	static const struct launch_variables launchers[] = {
		{"OMPI_COMM_WORLD_RANK",
		 {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"}},
		{"MPI_LOCALRANKID", {ENV_LAUNCH}},
		{"PALS_RANKID", {"PALS_APID"}},
		{"FLUX_TASK_RANK", {"FLUX_JOB_ID"}},
		{"SLURM_PROCID", {"SLURM_STEP_ID", "SLURM_JOB_ID"}},
		{"PMIX_RANK", {"PMIX_NAMESPACE"}}};
	for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++)
		if (getenv(launchers[i].marker))
			return &launchers[i];
	return NULL;
}

// What is typed into the shell of `srun --pty bash` inherits the variables of a rank. Only a task
// with a terminal leads a session, and only an interactive shell makes a new group for a command.
static inline bool is_typed_in_slurm_task(void)
{
	const struct launch_variables *launcher = launch_variables_find();
	const char *number = getenv("SLURM_TASK_PID");
	if (!launcher || strcmp(launcher->marker, "SLURM_PROCID") != 0 || !number ||
	    !getenv("SLURM_PTY_PORT"))
		return false;
	pid_t task = 0;
	for (; *number >= '0' && *number <= '9' && task < 1 << 24; number++)
		task = 10 * task + (*number - '0');
	return getsid(task) == task && getpgrp() != task;
}

struct rank_variables {
	const char *rank, *size; // their values, or NULL
	bool size_is_slurms;
};

// From the innermost launcher. `rank` is NULL if this process is no rank.
static inline struct rank_variables rank_variables_find(void)
{
	static const char slurms_size[] = "SLURM_STEP_NUM_TASKS";
	static const char *const names[][2] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
					       {"PMI_RANK", "PMI_SIZE"},
					       {"PALS_RANKID", "PALS_NRANKS"},
					       {"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
					       {"JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE"},
					       {"PMIX_RANK", slurms_size},
					       {"SLURM_PROCID", slurms_size}};
	if (is_typed_in_slurm_task())
		return (struct rank_variables){0};
	for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
		struct rank_variables found = {getenv(names[i][0]), getenv(names[i][1]),
					       names[i][1] == slurms_size};
		// A batch script has SLURM_PROCID too, but no step and so no size.
		if (found.rank && (found.size || strcmp(names[i][0], "SLURM_PROCID") != 0))
			return found;
	}
	return (struct rank_variables){0};
}
