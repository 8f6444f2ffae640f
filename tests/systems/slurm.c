// Jobs under a real Slurm, with two nodes on the loopback of a network namespace.
#include "tests/mpi-shim/mpi_support.h"

#define AWAIT_JOBS "while [ \"$(squeue --noheader)\" ]; do sleep 0.1; done;"

// Runs the script on the login node. Returns all that it printed.
static const char *on_cluster(void **state, const char *script)
{
	use_mpi(state);
	write_file("login.sh", script);
	return must("$MPICC -O2 -g \"$PROGRAMS/profile/ranks.c\" -o ranks &&"
		    "cc -O2 -g \"$PROGRAMS/hosts/serial.c\" -o serial &&"
		    "OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo "
		    "\"$PROGRAMS/hosts/slurm.sh\" timeout -k 5 120 bash -e login.sh > output 2>&1;"
		    "status=$?; cat output; exit $status")
		.out;
}

static json_t *assert_whole(const char *profile, const char *program, int ranks)
{
	json_t *report = report_json(profile), *run = json_object_get(report, "run");
	assert_string_equal(string_of(run, "program"), program);
	assert_near(number_of(run, "ranks"), ranks, 0);
	assert_true(run_is_complete(report));
	assert_string_equal(string_of(row_of(report, "functions", "name", "work"), "module"),
			    program);
	if (ranks > 1)
		assert_near(number_of(row_of(report, "mpi", "call", "MPI_Barrier"), "calls"),
			    2 * ranks, 0);
	return report;
}

static void a_batch_job_has_its_summary_in_its_output(void **state)
{
	const char *output = on_cluster(
		state,
		"sbatch -N2 -o job.out --wrap 'sample-run -o by-srun srun ./ranks &&"
		"  sample-run -o by-mpirun mpirun -np 2 --map-by node --bind-to none ./ranks &&"
		"  sample-run -o alone ./serial';" AWAIT_JOBS "cat job.out");
	assert_contains(output, "More: sample-annotate, or sample-report by-srun");
	assert_whole("by-srun", "ranks", 2);
	assert_whole("by-mpirun", "ranks", 2);
	assert_whole("alone", "serial", 1);
}

static void each_step_of_ranks_with_their_own_sample_run_has_a_profile(void **state)
{
	on_cluster(state, "salloc -N2 sh -ec 'srun sample-run ./ranks; srun sample-run ./ranks;"
			  "  srun sample-merge sample-ranks-1'");
	must("test -f sample-ranks-1/profile.db");
	assert_whole("sample-ranks-1", "ranks", 2);
	assert_whole("sample-ranks-2", "ranks", 2);
}

// With a terminal whose input stays open, as its end would hang up the task.
#define ON_TERMINAL(command) "mkfifo keys; script -qec \"" command "\" /dev/null <> keys"

static void an_interactive_shell_is_no_rank(void **state)
{
	write_file("typed",
		   "[ -t 0 ] || exit 0; export SLURM_OVERLAP=1\n"
		   "sample-run ./serial\n"
		   "sample-run --count ./serial\n"
		   "sample-run -o by-mpirun mpirun -np 2 --bind-to none ./ranks < /dev/null\n"
		   "srun -n2 sample-run -o nested ./ranks < /dev/null\n");
	const char *output =
		on_cluster(state, ON_TERMINAL("srun -N1 -n2 --pty bash --norc -i typed"));
	assert_contains(output, "More: sample-annotate, or sample-report sample-serial-1");
	assert_whole("sample-serial-1", "serial", 1);
	assert_string_equal(counts_of(assert_whole("sample-serial-2", "serial", 1)), "counted");
	assert_whole("by-mpirun", "ranks", 2);
	assert_whole("nested", "ranks", 2);
}

static void ranks_with_a_terminal_are_ranks(void **state)
{
	on_cluster(state, ON_TERMINAL("srun -n2 --pty sh -c 'sample-run -o p ./ranks; :'"));
	assert_whole("p", "ranks", 2);
}

static void the_tasks_of_a_job_array_stay_apart(void **state)
{
	on_cluster(state, "sbatch --array=1-2 -N1 -n2 --wrap 'sample-run srun ./ranks; srun "
			  "sample-run ./ranks';" AWAIT_JOBS);
	for (int i = 1; i <= 4; i++)
		assert_whole(text("sample-ranks-%d", i), "ranks", 2);
}

static void a_cancelled_job_says_where_it_was(void **state)
{
	on_cluster(state,
		   "job=$(sbatch --parsable -N2 --wrap 'sample-run -o p srun ./ranks hang')\n"
		   "until sample-report p 2>&1 | grep -q 'MPI_Recv.*into'; do sleep 0.1; done\n"
		   "scancel $job\n" AWAIT_JOBS);
	assert_false(run_is_complete(report_json("p")));
	const char *summary = must("sample-report p | tr '\\n' ' '").out;
	assert_contains(summary, "MPI_Recv (ranks.c:");
	assert_lacks(summary, "still running");
}

static void copies_that_srun_broadcasts_keep_their_names(void **state)
{
	on_cluster(state, "mkdir spool\n"
			  "sample-run -o before srun -N2 --bcast=$PWD/spool/ ./ranks\n"
			  "srun -N2 --bcast=$PWD/spool/ sample-run -o after ./ranks\n"
			  "test $(ls spool | wc -l) = 4");
	assert_whole("before", "ranks", 2);
	assert_whole("after", "ranks", 2);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		OPEN_MPI_TEST(a_batch_job_has_its_summary_in_its_output),
		OPEN_MPI_TEST(each_step_of_ranks_with_their_own_sample_run_has_a_profile),
		OPEN_MPI_TEST(an_interactive_shell_is_no_rank),
		OPEN_MPI_TEST(ranks_with_a_terminal_are_ranks),
		OPEN_MPI_TEST(the_tasks_of_a_job_array_stay_apart),
		OPEN_MPI_TEST(a_cancelled_job_says_where_it_was),
		OPEN_MPI_TEST(copies_that_srun_broadcasts_keep_their_names),
	};
	return RUN_TESTS(tests, argc, argv);
}
