// MPI jobs, however they are started and however they end.
#include "tests/mpi-shim/mpi_support.h"

#include <string.h>

#define AWAIT_RANKS "until [ -s ready-0 -a -s ready-1 ]; do sleep 0.05; done;"
// Until rank 0's file shows it in its last call.
#define AWAIT_HANG                                                                                 \
	AWAIT_RANKS "until sample-report p 2>&1 | grep -q 'MPI_Recv.*into'; do sleep 0.1; done;"

static void build(void **state)
{
	use_mpi(state);
	must("$MPICC -O2 -g \"$PROGRAMS/profile/ranks.c\" -o ranks");
}

static const char *place(const char *marker)
{
	return text("ranks.c:%d", line_of("profile/ranks.c", marker));
}

static void assert_work_of_rank(const char *profile, const char *out, int rank,
				const char *function)
{
	json_t *report = report_json(text("%s --rank %d", profile, rank));
	double measured = number_after(out, text("work%d", rank));
	assert_near(number_of(row_of(report, "functions", "name", function), "self_s"), measured,
		    0.03 + 0.15 * measured);
}

static json_t *assert_two_ranks(const char *profile, const char *out)
{
	json_t *report = report_json(profile);
	assert_near(number_of(json_object_get(report, "run"), "ranks"), 2, 0);
	assert_true(run_is_complete(report));
	assert_near(number_of(row_of(report, "mpi", "call", "MPI_Barrier"), "calls"), 4, 0);
	assert_work_of_rank(profile, out, 0, "work");
	assert_work_of_rank(profile, out, 1, "work");
	return report;
}

static void a_wait_is_charged_to_the_path_that_waited(void **state)
{
	build(state);
	json_t *report = assert_two_ranks("p", must("sample-run -o p $MPIRUN -np 2 ./ranks").out);
	assert_string_equal(string_of(row_of(report, "mpi", "call", "MPI_Barrier"), "path"),
			    text("%s <- %s", place("the one barrier"), place("the long one")));
	assert_int_equal(json_array_size(json_object_get(report, "processes")), 2);
	assert_string_equal(must("ls p").out, "profile.db\nprofile.html\n");
}

static void calls_that_gfortran_gives_no_line_get_theirs(void **state)
{
	use_mpi(state);
	for (const char **build = (const char *[]){"f90 -O0", "f90 -O2", "f -O2", NULL}; *build;
	     build++) {
		const char *expected =
			must("rm -rf p; set -- $HERE/lost_lines.%s; $MPIFC -g $@ -o lost && "
			     "sample-run -o p $MPIRUN -np 1 ./lost more >&2 &&"
			     "grep -n '! runs' $1 | sed 's/:.* /,/'",
			     *build)
				.out;
		assert_string_equal(must("sample-report p --view mpi --csv --sort line | cut -d, "
					 "-f4,6 | tail -n +2")
					    .out,
				    expected);
	}
}

static void ranks_behind_scripts_are_told_apart(void **state)
{
	build(state);
	write_file("rank.sh", "#!/bin/sh\ndate > /dev/null\n./ranks system\necho done\n");
	write_file("job.sh",
		   "#!/bin/sh\nls > /dev/null\n$MPIRUN -np 2 ./rank.sh\nls > /dev/null\n");
	json_t *report = assert_two_ranks("p", must("chmod +x *.sh; sample-run -o p ./job.sh").out);
	assert_string_equal(string_of(json_object_get(report, "run"), "program"), "ranks");
	assert_near(number_of(json_object_get(report, "run"), "threads_per_rank"), 1, 0);
}

static void each_program_of_an_mpmd_job_has_its_names(void **state)
{
	build(state);
	skip_unless_mpmd_works();
	const char *out =
		must("$MPICC -O2 -g -DWORK=ocean \"$PROGRAMS/profile/ranks.c\" -o other &&"
		     "sample-run -o p $MPIRUN -np 1 ./ranks : -np 1 ./other")
			.out;
	assert_work_of_rank("p", out, 0, "work");
	assert_work_of_rank("p", out, 1, "ocean");
}

// Through a file, as a launcher may lose the output of a rank that fails at once.
static void assert_name_is_refused(void)
{
	shell(": > refusal; $MPIRUN -np 2 sh -c 'exec sample-run -o p ./ranks 2>> refusal'");
	assert_contains(must("cat refusal").out, "already holds a profile");
}

static void every_rank_may_have_its_own_sample_run(void **state)
{
	build(state);
	struct outcome run = must("$MPIRUN -np 2 sample-run -o p ./ranks");
	assert_string_equal(run.err, "sample-run: to see the profile, during the job or after it, "
				     "run: sample-report p\n");
	assert_name_is_refused();
	json_t *report = assert_two_ranks("p", run.out);
	assert_true(json_is_null(json_object_get(json_object_get(report, "run"), "exit_status")));
	assert_name_is_refused();

	must("$MPIRUN -np 2 sample-run ./ranks");
	assert_two_ranks("sample-ranks-2", must("$MPIRUN -np 2 sample-run ./ranks").out);
	must("$MPIRUN -np 2 sample-merge sample-ranks-1 && test -f sample-ranks-1/profile.db");
}

static void jobs_started_together_stay_apart(void **state)
{
	build(state);
	// Each has a directory for Open MPI's own files, which two starting at once race to make.
	must("for i in 1 2; do mkdir tmp$i; TMPDIR=$PWD/tmp$i sample-run -q $MPIRUN -np 2 ./ranks "
	     "& done; wait");
	for (int i = 1; i <= 2; i++)
		assert_near(number_of(row_of(report_json(text("sample-ranks-%d", i)), "mpi", "call",
					     "MPI_Barrier"),
				      "calls"),
			    4, 0);
}

// The stand-in for ssh runs its command here, in a clean environment as on another host.
static void remote_ranks_are_sampled_beside_the_users_own_settings(void **state)
{
	build(state);
	skip_unless("$MPIRUN --version | grep -q ') 4'", "written for the launcher of Open MPI 4");
	write_file("remote", "#!/bin/sh\nshift\ntouch used\nexec env -i PATH=/usr/bin:/bin "
			     "HOME=\"$PWD\" sh -c \"$*\"\n");
	write_file("agent", "#!/bin/sh\necho agent $1\nshift\nexec \"$@\"\n");
	const char *out = must("chmod +x remote agent; mkdir 'a b'; cp -r \"$BUILD/bin\" "
			       "\"$BUILD/lib\" 'a b';"
			       "OMPI_MCA_orte_fork_agent=\"$PWD/agent first\" 'a b/bin/sample-run' "
			       "-o p $MPIRUN"
			       " --mca plm_rsh_agent $PWD/remote --host 127.0.0.2:2 -np 2 -x "
			       "TESTED=yes ./ranks variable")
				  .out;
	assert_contains(out, "variable yes");
	assert_contains(out, "agent first");
	assert_two_ranks("p", out);
	must("test -e used");
}

static void a_program_is_found_where_open_mpi_would_find_it(void **state)
{
	build(state);
	assert_two_ranks("p", must("sample-run -o p $MPIRUN -np 2 ranks").out);
}

static void mpi_abort_loses_nothing_of_its_caller(void **state)
{
	build(state);
	// Open MPI 5's message ends in a zero byte.
	struct outcome alone = shell(
			       "$MPIRUN -np 2 ./ranks abort; status=$?; rm output; exit $status"),
		       run = shell("sample-run -o p $MPIRUN -np 2 ./ranks abort 2> err; status=$?; "
				   "tr -d '\\0' < err >&2; exit $status");
	assert_int_equal(run.status, alone.status);
	assert_contains(run.err, text("Rank 1 called MPI_Abort with code 7 in main (%s",
				      place("the abort")));
	json_t *report = report_json("p --rank 1");
	assert_false(run_is_complete(report));
	assert_near(number_of(row_of(report, "mpi", "call", "MPI_Barrier"), "calls"), 2, 0);
	assert_work_of_rank("p", must("cat output").out, 1, "work");
}

static void a_crash_names_its_rank_and_line(void **state)
{
	build(state);
	struct outcome run = shell("sample-run -o p $MPIRUN -np 2 ./ranks crash");
	// The Hydra of MPICH 4.2 at times exits with 0, without the profiler too.
	if (run.status == 0)
		must("$MPIRUN --version | grep 'Version: *4\\.2\\.'");
	assert_contains(run.err,
			text("Rank 1 died of SIGSEGV, last seen in main (%s", place("the crash")));
	assert_work_of_rank("p", must("cat output").out, 1, "work");
}

static void a_job_without_mpi_finalize_is_profiled(void **state)
{
	build(state);
	struct outcome run = shell("sample-run -o p $MPIRUN -np 1 ./ranks unfinished");
	assert_contains(run.err, "Rank 0 exited with status 0 without MPI_Finalize");
	assert_work_of_rank("p", run.out, 0, "work");
}

static json_t *assert_hang_is_explained(const char *report_arguments)
{
	json_t *report = report_json(report_arguments);
	assert_false(run_is_complete(report));
	assert_contains(string_of(process_of_rank(report, 0), "last_seen"),
			text("MPI_Recv (%s", place("MPI_Recv(")));
	assert_contains(string_of(process_of_rank(report, 1), "last_seen"), "ranks.c");
	assert_lacks(string_of(process_of_rank(report, 1), "last_seen"), "MPI_");
	assert_between(number_of(row_of(report, "mpi", "call", "MPI_Recv"), "time_s"),
		       number_of(process_of_rank(report, 0), "in_call_s") - 1e-6, 240);
	return report;
}

static void a_hung_job_ended_by_a_signal_says_where_it_hung(void **state)
{
	build(state);
	for (const char **kill = (const char *[]){"-TERM $pid", "-INT -- -$pid", NULL}; *kill;
	     kill++) {
		struct outcome run = shell("rm -rf p ready*; set -m; sample-run -o p $MPIRUN -np 2 "
					   "./ranks hang & pid=$!;" AWAIT_HANG "kill %s; wait $pid",
					   *kill);
		assert_contains(run.err, "last seen in MPI_Recv");
		assert_hang_is_explained("p/profile.db");
	}
}

static void a_running_job_can_be_looked_at_and_a_killed_one_merged_later(void **state)
{
	build(state);
	must("sample-run -o p $MPIRUN -np 2 ./ranks hang > /dev/null 2>&1 & pid=$!;" AWAIT_HANG
	     "sample-report p > live; sample-merge p; echo $? > merged; ls p > files;"
	     "kill -KILL $pid $(cat ready-?);"
	     "until ! sample-report p | grep -q 'so far'; do sleep 0.1; done");
	assert_contains(
		must("cat live").out,
		text("Rank 0 is still running, last seen in MPI_Recv (%s", place("MPI_Recv(")));
	assert_string_equal(must("cat merged files").out, "1\nraw\n");
	assert_string_equal(string_of(process_of_rank(assert_hang_is_explained("p"), 0), "ending"),
			    "killed");
	assert_string_equal(must("ls p").out, "profile.db\nraw\n");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		BOTH_MPIS_TEST(a_wait_is_charged_to_the_path_that_waited),
		BOTH_MPIS_TEST(calls_that_gfortran_gives_no_line_get_theirs),
		BOTH_MPIS_TEST(ranks_behind_scripts_are_told_apart),
		BOTH_MPIS_TEST(each_program_of_an_mpmd_job_has_its_names),
		BOTH_MPIS_TEST(every_rank_may_have_its_own_sample_run),
		OPEN_MPI_TEST(jobs_started_together_stay_apart),
		OPEN_MPI_TEST(remote_ranks_are_sampled_beside_the_users_own_settings),
		OPEN_MPI_TEST(a_program_is_found_where_open_mpi_would_find_it),
		BOTH_MPIS_TEST(mpi_abort_loses_nothing_of_its_caller),
		BOTH_MPIS_TEST(a_crash_names_its_rank_and_line),
		OPEN_MPI_TEST(a_job_without_mpi_finalize_is_profiled),
		BOTH_MPIS_TEST(a_hung_job_ended_by_a_signal_says_where_it_hung),
		OPEN_MPI_TEST(a_running_job_can_be_looked_at_and_a_killed_one_merged_later),
	};
	return RUN_TESTS(tests, argc, argv);
}
