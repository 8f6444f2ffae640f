// Jobs that never end explain themselves, while they run and after they are killed.
#include "tests/sampler/outside_support.h"

// Returns the summary, in one line, from when it first has `sign`. Then ends the job. Open MPI 4
// can fail to start while another job removes the directory that they share in $TMPDIR.
static const char *summary_while_stuck(const char *command, const char *sign)
{
	return must("mkdir tmp; TMPDIR=$PWD/tmp sample-run -q -o p %s >output 2>&1 & job=$!; "
		    "until [ -e stuck ]; do kill -0 $job || ! cat output >&2 || exit; "
		    "sleep 0.1; done; "
		    "for try in $(seq 200); do sleep 0.3; "
		    "sample-report p 2>&1 | tr -s ' \\n' ' ' >summary; "
		    "! grep -q '%s' summary || break; done; "
		    "sample-report p --json >running.json; kill $job; wait $job; cat summary",
		    command, sign)
		.out;
}

static json_t *stack_of(json_t *report, const char *key, int number)
{
	size_t i;
	json_t *row;
	json_array_foreach (json_object_get(report, "stacks"), i, row)
		if (json_is_integer(json_object_get(row, "rank")) && number_of(row, key) == number)
			return row;
	fail_msg("no stack of %s %d", key, number);
	return NULL;
}

static const char *mpi_hang(void **state, const char *how, const char *sign)
{
	use_mpi(state);
	must("$MPICC -O2 -g " OUTSIDE "hangs.c -o hangs");
	return summary_while_stuck(text("$MPIRUN -np 3 ./hangs %s", how), sign);
}

static void two_sends_are_a_cycle(void **state)
{
	const char *summary = mpi_hang(state, "sends", "Deadlock");
	assert_contains(summary, "Deadlock. Rank 0 waits for 1, which waits for 0.");
	assert_contains(summary, text("Rank 0 is in MPI_Send (hangs.c:%d), sending 800.0 kB to "
				      "rank 1, tag 7, on MPI_COMM_WORLD.",
				      line_of("outside/hangs.c", "// SENDS")));
	json_t *report = report_json("p"), *send = row_of(report, "mpi", "call", "MPI_Send");
	assert_near(number_of(send, "wait_s"), number_of(send, "time_s"), 0.01);
	assert_string_equal(string_of(stack_of(report, "rank", 2), "call"), "MPI_Barrier");
	assert_contains(must("sample-report p").out, "Rank 0 waits for 1, which waits for 0.");
}

static void polls_and_requests_have_their_partners(void **state)
{
	assert_contains(mpi_hang(state, "requests", "which waits for"),
			"Rank 0 waits for 1, which waits for 0.");
	for (int rank = 0; rank < 2; rank++) {
		json_t *stack = stack_of(command_json("cat running.json"), "rank", rank),
		       *partner = json_array_get(json_object_get(stack, "partners"), 0);
		assert_string_equal(string_of(stack, "call"), rank ? "MPI_Waitall" : "MPI_Test");
		assert_near(number_of(partner, "peer"), 1 - rank, 0);
		assert_near(number_of(partner, "tag"), 7 + rank, 0);
		assert_string_equal(string_of(partner, "communicator"), "3 ranks");
	}
}

static void the_rank_that_all_others_wait_for_is_named(void **state)
{
	const char *summary = mpi_hang(state, "straggler", "All other ranks");
	assert_contains(summary,
			"All other ranks wait for rank 1. ! Rank 1 is in read_input (hangs.c:");
	assert_contains(summary, "asleep in read.");
	assert_lacks(summary, "eadlock");
}

static void a_mutex_has_its_holder(void **state G_GNUC_UNUSED)
{
	must("cc -O2 -g -pthread " OUTSIDE "locks.c -o locks");
	assert_contains(summary_while_stuck("./locks", "Deadlock"),
			"Thread 1 waits for 2, which waits for 1.");
	json_t *report = report_json("p");
	assert_string_equal(string_of(stack_of(report, "thread", 0), "waits"),
			    "for the end of thread 1");
	assert_near(number_of(stack_of(report, "thread", 1), "holder"), 2, 0);
	assert_contains(must("sample-report p --view stacks").out,
			text("locks.c:%d", line_of("outside/locks.c", "// DUMP")));
	assert_contains(must("sample-report p").out, "Deadlock");
}

static void a_sleep_keeps_its_place_when_a_handler_ends_the_program(void **state G_GNUC_UNUSED)
{
	must("cc -O2 -g -I\"$SOURCE\" " OUTSIDE "cleanup.c -o cleanup && "
	     "sample-run -q -o p ./cleanup");
	json_t *sleep = row_of(report_json("p"), "states", "reason", "pause");
	assert_string_equal(string_of(sleep, "near"), "await_work");
	assert_true(number_of(sleep, "self_s") > 0.9);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		BOTH_MPIS_TEST(two_sends_are_a_cycle),
		BOTH_MPIS_TEST(polls_and_requests_have_their_partners),
		BOTH_MPIS_TEST(the_rank_that_all_others_wait_for_is_named),
		SCRATCH_TEST(a_mutex_has_its_holder),
		SCRATCH_TEST(a_sleep_keeps_its_place_when_a_handler_ends_the_program),
	};
	return RUN_TESTS(tests, argc, argv);
}
