// sample-run --trace on real jobs, and its exports read back.
#include "aggregate/merge.h"
#include "tests/mpi-shim/mpi_support.h"
#include "tests/report/export_support.h"
#include "tests/sampler/openmp_support.h"

// Checks every call and message of the profile `p` against its report.
static const char *otf2_totals(void)
{
	skip_without_otf2();
	return must("sample-report p --json > report.json && sample-export --format otf2 -o t p &&"
		    "python3 \"$PROGRAMS/export/otf2_totals.py\" t/traces.otf2 report.json")
		.out;
}

static void build_program(void **state, const char *source)
{
	use_mpi(state);
	must("$MPICC -O2 -g \"$PROGRAMS/%s\" -o app", source);
}

static bool has_estimates(const char *profile)
{
	return number_after(must("echo seconds $(sqlite3 %s/profile.db 'SELECT "
				 "sum(estimated_wait_s) FROM summaries')",
				 profile)
				    .out,
			    "seconds ") > 0;
}

static void every_call_and_message_is_in_the_otf2_archive(void **state)
{
	use_mpi(state);
	must("$MPICC -O1 -g " EVERY_CALL " -o app");
	assert_contains(must("sample-run --trace -o p $MPIRUN -np 3 ./app").err, "The trace has");
	must("test ! -e p/raw");
	const char *totals = otf2_totals();
	assert_true(number_after(totals, "messages ") > 20);
	assert_true(number_after(totals, "collectives ") > 100);
	// Some ranks alone are a whole archive too.
	const char *some = must("sample-export --format otf2 --rank 1-2 -o some.otf2 p &&"
				"otf2-print -Werror -A some.otf2")
				   .out;
	assert_contains(some, "MPI Rank 2");
	assert_lacks(some, "MPI Rank 0");
	assert_lacks(some, "INVALID");
}

static void long_lists_of_requests_and_loops_of_polls_are_kept(void **state)
{
	build_program(state, "export/requests.c");
	must("sample-run -q --trace -o p $MPIRUN -np 2 ./app");
	assert_false(has_estimates("p"));
	json_t *report = report_json("p"), *trace = command_json("sample-export -f perfetto p");
	json_t *waits = row_of(report, "mpi", "call", "MPI_Waitall");
	assert_near(sum_of_events(trace, "X", "MPI_Waitall", NULL), 120, 0);
	assert_near(sum_of_events(trace, "X", "MPI_Waitall", "dur") / 1e6,
		    number_of(waits, "time_s"), 1e-3 * number_of(waits, "time_s"));
	assert_near(sum_of_events(trace, "s", "message", NULL), 8001, 0);
	assert_near(sum_of_events(trace, "f", "message", NULL), 8001, 0);
	assert_near(number_after(otf2_totals(), "messages "), 8001, 0);
}

static void waits_are_exact_with_a_trace_and_keep_their_cause(void **state)
{
	build_program(state, "waits/plant.c");
	const char *job = "$MPIRUN -np 2 ./app barrier 20000 250 5000 5";
	must("sample-run -q -o plain %s", job);
	assert_true(has_estimates("plain"));
	const char *out = must("sample-run -q --trace -o p %s", job).out;
	assert_false(has_estimates("p"));
	json_t *report = report_json("p");
	// The program reads its clock a moment outside ours, and may lose its CPU just then.
	json_t *barrier = row_of(report, "mpi", "call", "MPI_Barrier");
	double outside_s = number_after(out, "inside ") - number_of(barrier, "time_s");
	assert_near(number_of(barrier, "wait_s"), number_after(out, "waited "),
		    2 * ABS(outside_s) + 0.001);
	assert_near(number_of(row_of(report, "waits", "cause_function", "remesh"), "cause_rank"), 1,
		    0);
}

static void assert_windows_change_nothing(const char *job)
{
	must("rm -rf p; sample-run -q --keep-raw --trace -o p $MPIRUN %s", job);
	g_autoptr(Profile)
		whole = merge_raw("p/raw", NULL, NULL),
		windowed = merge_raw("p/raw", &(struct merge_options){.trace_window = 8}, NULL);
	assert_true(profile_count(whole, TABLE_WAITS) > 0);
	assert_int_equal(profile_count(windowed, TABLE_WAITS), profile_count(whole, TABLE_WAITS));
	assert_int_equal(profile_count(windowed, TABLE_LONG_WAITS),
			 profile_count(whole, TABLE_LONG_WAITS));
	for (int id = 0; id < profile_count(whole, TABLE_ROWS); id++) {
		assert_near(row_at(windowed, id)->wait_s, row_at(whole, id)->wait_s, 1e-8);
		assert_near(row_at(windowed, id)->unknown_s, row_at(whole, id)->unknown_s, 1e-8);
		assert_near(row_at(windowed, id)->estimated_wait_s, 0, 0);
	}
}

static void a_trace_that_is_paired_piece_by_piece_gives_the_same_waits(void **state)
{
	build_program(state, "waits/generated.c");
	assert_windows_change_nothing("-np 2 ./app 7 1000 200");
	build_program(state, "waits/kinds.c");
	assert_windows_change_nothing("-np 2 ./app");
	build_program(state, "export/requests.c");
	assert_windows_change_nothing("-np 2 ./app");
	must("$MPICC -O1 -g " EVERY_CALL " -o app");
	assert_windows_change_nothing("-np 3 ./app");
}

static void calls_with_too_distant_partners_are_unknown(void **state)
{
	build_program(state, "waits/backlog.c");
	double waited_s =
		number_after(must("sample-run -q --trace -o p $MPIRUN -np 2 ./app").out, "waited ");
	json_t *report = report_json("p");
	assert_true(number_of(row_of(report, "mpi", "call", "MPI_Recv"), "unknown_s") > 0);
	assert_between(number_of(row_of(report, "mpi", "call", "MPI_Probe"), "wait_s"), 0.1,
		       waited_s);
}

static void a_trace_stops_at_its_limit_and_says_so(void **state)
{
	build_program(state, "waits/plant.c");
	// Twice as many calls as fill it, for the times of quick calls take few bytes.
	const char *err =
		must("sample-run -q --trace-size 1 -o p $MPIRUN -np 2 ./app barrier 0 1 70000 0")
			.err;
	assert_contains(err, "The trace was cut after");
	assert_contains(err, "--trace-size");
	assert_between(number_after(must("echo size $(cat p/trace/* | wc -c)").out, "size "),
		       0.99e6, 1.01e6);
	assert_near(number_of(row_of(report_json("p"), "mpi", "call", "MPI_Barrier"), "calls"),
		    140000, 0);
	assert_true(has_estimates("p"));
	skip_without_otf2();
	assert_contains(
		must("sample-export -f otf2 -o t p && otf2-print -Werror --silent t/*.otf2").err,
		"The trace was cut");
}

static void a_killed_job_keeps_its_trace_and_the_call_that_hung(void **state)
{
	build_program(state, "profile/ranks.c");
	shell("sample-run -q --trace -o p $MPIRUN -np 2 ./app hang &"
	      "until [ -s ready-0 -a -s ready-1 ] && sample-export -f perfetto p | grep -q "
	      "MPI_Recv &&"
	      "  [ $(sample-export -f perfetto p | grep -c '\"X\".*MPI_Barrier') = 4 ];"
	      "do sleep 0.1; done; kill -KILL $(cat ready-?); wait");
	must("rm -r p/raw");
	json_t *trace = command_json("sample-export -f perfetto p");
	assert_near(sum_of_events(trace, "X", "MPI_Barrier", NULL), 4, 0);
	assert_near(sum_of_events(trace, "X", "MPI_Recv", NULL), 1, 0);
}

// The stand-in for ssh runs its command here, in a clean environment as on another host.
static void remote_ranks_are_traced(void **state)
{
	build_program(state, "export/requests.c");
	skip_unless("$MPIRUN --version | grep -q ') 4'", "written for the launcher of Open MPI 4");
	write_file("remote", "#!/bin/sh\nshift\ntouch used\nexec env -i PATH=/usr/bin:/bin "
			     "HOME=\"$PWD\" sh -c \"$*\"\n");
	must("chmod +x remote; sample-run -q --trace -o p $MPIRUN --mca plm_rsh_agent $PWD/remote "
	     "--host 127.0.0.2:2 -np 2 ./app && test -e used");
	assert_near(sum_of_events(command_json("sample-export -f perfetto p"), "X", "MPI_Waitall",
				  NULL),
		    120, 0);
}

static void openmp_constructs_have_the_reports_times(void **state)
{
	build_with(*state, "constructs.c", "");
	const char *passive = "export OMP_WAIT_POLICY=passive;";
	assert_string_equal(must("%s sample-run -q --trace -o p ./program", passive).out,
			    must("%s ./program", passive).out);
	json_t *report = report_json("p"), *trace = command_json("sample-export -f perfetto p"),
	       *row;
	double waits_s = 0, tasks = 0;
	size_t i;
	json_array_foreach (json_object_get(report, "openmp"), i, row) {
		const char *construct = string_of(row, "construct");
		waits_s += !strcmp(construct, "barrier") ? number_of(row, "wait_s") : 0;
		tasks += !strcmp(construct, "task") ? number_of(row, "count") : 0;
	}
	assert_true(waits_s > 0 && tasks > 100);
	assert_near(sum_of_events(trace, "X", "omp barrier", "dur") / 1e6, waits_s,
		    1e-3 * waits_s + 1e-6);
	// A task that gave way to another is several slices.
	assert_between(sum_of_events(trace, "X", "omp task", NULL), tasks, 2 * tasks);
	assert_true(number_after(otf2_totals(), "calls ") > tasks);
}

static void a_trace_that_is_lost_or_damaged_costs_only_itself(void **state)
{
	build_with(*state, "constructs.c", "");
	// The shell's own calls on files may have made the directory by then.
	const char *err = must("sample-run -q --trace -o blocked sh -c 'env -u LD_PRELOAD sh -c "
			       "\"until [ -f blocked/trace ]; do rm -rf blocked/trace; touch "
			       "blocked/trace; done\"; exec ./program'")
				  .err;
	assert_contains(err, "could not be written");
	assert_true(json_is_true(
		json_object_get(json_object_get(report_json("blocked"), "run"), "complete")));

	must("sample-run -q --trace -o p ./program && mkdir alone && cp p/profile.db alone &&"
	     "printf damage | dd of=$(ls p/trace/*) bs=1 seek=100 conv=notrunc");
	assert_contains(must("sample-export -f perfetto -o out.json p").err, "checksum");
	assert_contains(must("sample-export -f perfetto -o out.json alone").err, "No such file");
	assert_near(sum_of_events(command_json("cat out.json"), "X", "omp parallel", NULL), 0, 0);
	skip_without_otf2();
	assert_contains(shell("sample-export -f otf2 -o t alone").err, "whole directory");
	must("test ! -e t");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		OPEN_MPI_TEST(every_call_and_message_is_in_the_otf2_archive),
		MPICH_TEST(long_lists_of_requests_and_loops_of_polls_are_kept),
		OPEN_MPI_TEST(waits_are_exact_with_a_trace_and_keep_their_cause),
		OPEN_MPI_TEST(a_trace_that_is_paired_piece_by_piece_gives_the_same_waits),
		OPEN_MPI_TEST(calls_with_too_distant_partners_are_unknown),
		OPEN_MPI_TEST(a_trace_stops_at_its_limit_and_says_so),
		OPEN_MPI_TEST(a_killed_job_keeps_its_trace_and_the_call_that_hung),
		OPEN_MPI_TEST(remote_ranks_are_traced),
		BOTH_RUNTIMES_TEST(openmp_constructs_have_the_reports_times),
		RUNTIME_TEST(a_trace_that_is_lost_or_damaged_costs_only_itself, "libgomp"),
	};
	return RUN_TESTS(tests, argc, argv);
}
