// Planted waits, each with a twin that has none. The program measures its own waiting.
#include "tests/analysis/first_finding.h"
#include "tests/mpi-shim/mpi_support.h"

#include <string.h>

#define POINTS 3 // of all threads' time

struct planted {
	json_t *report;
	const char *output;
	double waited_s, inside_s, lost_s, margin_s;
};

static struct planted plant_with(void **state, const char *before, const char *launcher,
				 const char *arguments)
{
	use_mpi(state);
	const char *out = must("[ -x plant ] || $MPICC -O2 -g \"$PROGRAMS/waits/plant.c\" -o "
			       "plant; rm -rf profile;"
			       "%s sample-run -q -o profile $MPIRUN %s ./plant %s",
			       before, launcher, arguments)
				  .out;
	json_t *report = report_json("profile");
	return (struct planted){report,
				out,
				number_after(out, "waited "),
				number_after(out, "inside "),
				number_after(out, "lost "),
				POINTS / 100.0 *
					number_of(json_object_get(report, "run"), "time_s")};
}

static struct planted plant(void **state, const char *arguments)
{
	return plant_with(state, "", "-np 2", arguments);
}

static double waits_of(json_t *report, int line, const char *cause)
{
	double seconds = 0;
	size_t i;
	json_t *wait;
	json_array_foreach (json_object_get(report, "waits"), i, wait)
		if (json_integer_value(json_object_get(wait, "line")) == line &&
		    (!cause ||
		     !g_strcmp0(json_string_value(json_object_get(wait, "cause")), cause)))
			seconds += number_of(wait, "wait_s") + number_of(wait, "between_polls_s");
	return seconds;
}

static int wait_line(const char *pattern)
{
	return line_of("waits/plant.c", text("WAIT %s", pattern));
}

// What a lost CPU caused is another finding's, and in a loop of polls is no poll's time.
static json_t *assert_found(struct planted planted, const char *property, const char *pattern,
			    const char *cause)
{
	double lost_s = planted.lost_s;
	assert_between(waits_of(planted.report, wait_line(pattern), NULL),
		       planted.waited_s - planted.margin_s - lost_s,
		       planted.waited_s + planted.margin_s + lost_s);
	skip_if_crowded(planted.output);
	json_t *finding = first_finding(planted.report);
	assert_string_equal(string_of(finding, "property"), property);
	assert_between(number_of(finding, "severity_s"),
		       planted.waited_s - planted.margin_s - 2 * lost_s,
		       planted.waited_s + planted.margin_s + lost_s);
	assert_string_equal(string_of(finding, "cause_function"), cause);
	if (strcmp(property, "load_imbalance") != 0)
		assert_near(number_of(finding, "line"), wait_line(pattern), 0);
	assert_near(number_of(finding, "cause_rank"),
		    number_of(json_object_get(planted.report, "run"), "ranks") - 1, 0);
	return finding;
}

// The twin may wait where the machine made it, but no longer than it measured.
static void assert_clean(void **state, const char *pattern)
{
	struct planted twin = plant(state, text("%s 0 1 200 2000", pattern));
	size_t i;
	json_t *finding;
	json_array_foreach (json_object_get(twin.report, "findings"), i, finding)
		if (!is_about_the_machine(finding))
			assert_between(number_of(finding, "severity_s"), 0,
				       twin.waited_s + twin.lost_s);
}

static void a_ring_with_extra_work_on_every_20th_step_is_a_sporadic_late_sender(void **state)
{
	json_t *finding = assert_found(plant(state, "ring 80000 20 200 2000"), "late_sender",
				       "ring", "remesh");
	assert_string_equal(string_of(finding, "function"), "MPI_Waitall");
	assert_true(json_is_true(json_object_get(finding, "sporadic")));
	assert_near(number_of(finding, "cause_line"), line_of("waits/plant.c", "REMESH"), 0);
	assert_contains(must("sample-report profile").out, "Rank 1 was in remesh (plant.c:");
	assert_clean(state, "ring");
}

static void a_rank_that_shares_its_core_has_lost_cpu(void **state)
{
	skip_unless("[ $(nproc) -ge 2 ] && command -v taskset", "this needs two cores");
	write_file("pin", "cpu=$(taskset -cp $$ | sed 's/.*: //' | tr ',' '\\n' | while IFS=- read "
			  "-r a b; do seq \"$a\" \"${b:-$a}\"; done |"
			  " sed -n \"$((${OMPI_COMM_WORLD_RANK:-$PMI_RANK} + 1))p\")\n"
			  "if [ \"${OMPI_COMM_WORLD_RANK:-$PMI_RANK}\" = 1 ]; then\n"
			  "  for _ in 1 2 3; do env -u LD_PRELOAD taskset -c \"$cpu\" sh -c 'while "
			  ":; do :; done' & hogs=\"$hogs $!\"; done\n"
			  "fi\n"
			  "taskset -c \"$cpu\" \"$@\"\n"
			  "[ -z \"$hogs\" ] || kill $hogs\n");
	struct planted planted =
		plant_with(state, "", "-np 2 --bind-to none sh pin", "ring 0 1 200 2000");
	json_t *finding = json_array_get(json_object_get(planted.report, "findings"), 0);
	assert_string_equal(string_of(finding, "property"), "lost_cpu");
	// Whatever else runs here may have crowded rank 0 even more.
	assert_near(number_of(finding, "cause_rank"),
		    number_after(planted.output, "rank 1 had no CPU for") >
			    number_after(planted.output, "rank 0 had no CPU for"),
		    0);
	assert_true(waits_of(planted.report, wait_line("ring"), "lost_cpu") >
		    waits_of(planted.report, wait_line("ring"), NULL) / 2);
}

static void the_cause_is_named_when_the_logs_have_been_thinned(void **state)
{
	struct planted planted = plant(state, "ring 1500 20 20000 40");
	json_t *finding = assert_found(planted, "late_sender", "ring", "remesh");
	assert_true(json_is_true(json_object_get(finding, "estimated")));
	assert_true(json_is_true(json_object_get(finding, "sporadic")));
}

static void a_steady_wait_shorter_than_a_sample_has_its_cause(void **state)
{
	json_t *finding = assert_found(plant(state, "started 150 1 5000 50"), "late_sender",
				       "started", "remesh");
	assert_true(json_is_false(json_object_get(finding, "sporadic")));
	assert_clean(state, "started");
}

static void a_chain_leads_to_the_rank_that_was_not_waiting(void **state)
{
	struct planted planted = plant_with(state, "", "-np 3", "chain 80000 1 12 10000");
	json_t *finding = first_finding(planted.report);
	assert_string_equal(string_of(finding, "property"), "late_sender");
	assert_string_equal(string_of(finding, "cause_function"), "remesh");
	// Rank 0 hears only from rank 1.
	json_t *own = json_array_get(json_object_get(report_json("profile --rank 0"), "waits"), 0);
	assert_near(number_of(own, "cause_rank"), 2, 0);
	assert_near(number_of(own, "via_rank"), 1, 0);
	must("sample-report profile --view traffic --csv | cut -d , -f 1-4 | sort > traffic;"
	     "printf '%%s\\n' 1,0,12,96 2,1,12,96 from,to,messages,bytes | diff - traffic");
}

static void a_late_receiver_is_found(void **state)
{
	assert_found(plant(state, "receiver 20000 1 40 2000"), "late_receiver", "receiver",
		     "remesh");
	assert_clean(state, "receiver");
}

static void a_loop_of_polls_is_waiting(void **state)
{
	assert_found(plant(state, "polls 20000 1 40 2000"), "late_sender", "polls", "remesh");
}

static void a_loop_of_polls_takes_no_time_from_other_routines(void **state)
{
	struct planted planted = plant(state, "polls 100000 1 10 50000");
	json_t *report = command_json("sample-report profile --rank 0 --json");
	assert_near(number_of(row_of(report, "functions", "name", "work"), "total_s"), 0.5,
		    0.05 + planted.lost_s);
}

static void untimed_polls_are_counted_and_a_long_one_is_caught_whole(void **state)
{
	use_mpi(state);
	const char *out = must("$MPICC -O2 -g \"$PROGRAMS/waits/long_poll.c\" -o long_poll && "
			       "sample-run -q -o profile $MPIRUN -np 2 ./long_poll")
				  .out;
	json_t *report = report_json("profile --rank 0"),
	       *site = row_of(report, "mpi", "call", "MPI_Test");
	assert_near(number_of(site, "calls"), number_after(out, "polls "), 0);
	// The program's longest trip may also be one in which it had no CPU.
	double no_cpu_s =
		number_of(json_array_get(json_object_get(report, "threads"), 0), "waiting_s");
	const double period_s = 0.004;
	assert_between(number_of(site, "time_s"),
		       number_after(out, "longest ") - no_cpu_s - period_s,
		       number_after(out, "loop ") + period_s);
}

static void ranks_that_work_in_turn_are_one_finding(void **state)
{
	use_mpi(state);
	skip_if_crowded(must("$MPICC -O2 -g \"$PROGRAMS/waits/turns.c\" -o turns && sample-run -q "
			     "-o profile $MPIRUN -np 2 ./turns")
				.out);
	json_t *report = report_json("profile");
	const char *message = string_of(first_finding(report), "message");
	assert_contains(message, "under advance_air");
	assert_contains(message, "was in advance_ice");
	assert_contains(message, "work in turn");
}

static void work_between_polls_is_no_waiting_and_blames_nobody(void **state)
{
	struct planted planted = plant(state, "busy 0 1 3000 0");
	json_t *finding = first_finding(planted.report);
	assert_contains(string_of(finding, "message"), "Do more work between polls.");
	assert_true(json_is_null(json_object_get(finding, "cause_rank")));
	assert_between(number_of(finding, "severity_s"), 0,
		       number_of(row_of(planted.report, "mpi", "call", "MPI_Test"), "time_s"));
}

static void waits_at_collectives_are_told_apart(void **state)
{
	static const char *const cases[][2] = {{"barrier", "wait_at_collective"},
					       {"broadcast", "late_broadcast"},
					       {"reduce", "early_reduce"}};
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		struct planted planted = plant(state, text("%s 20000 1 30 2000", cases[i][0]));
		assert_found(planted, "wait_at_collective", cases[i][0], "remesh");
		assert_non_null(find_row(planted.report, "waits", "kind", cases[i][1]));
	}
	assert_clean(state, "barrier");
}

static void more_of_the_same_work_is_load_imbalance(void **state)
{
	assert_found(plant_with(state, "EXTRA=work", "-np 2", "barrier 20000 1 40 10000"),
		     "load_imbalance", "barrier", "spin");
}

static void a_rank_that_sleeps_was_blocked(void **state)
{
	struct planted planted = plant_with(state, "EXTRA=sleep", "-np 2", "ring 30000 1 30 1000");
	json_t *wait = json_array_get(json_object_get(planted.report, "waits"), 0);
	assert_string_equal(string_of(wait, "cause"), "blocked");
	assert_string_equal(string_of(wait, "cause_function"), "read_input");
}

static void many_small_messages_are_found_and_large_ones_are_transfer(void **state)
{
	struct planted planted = plant(state, "chatter 0 1 100 500");
	json_t *finding = first_finding(planted.report);
	assert_string_equal(string_of(finding, "property"), "small_messages");
	assert_near(number_of(finding, "line"), wait_line("chatter"), 0);
	double lost_s = planted.lost_s;
	// The program's clock also runs through our wrappers, which no packing would win back.
	double wrappers_s = 2 * 100 * 2000 * number_after(planted.output, "an empty call");
	assert_between(number_of(finding, "severity_s"),
		       planted.inside_s - wrappers_s - planted.margin_s - 2 * lost_s,
		       planted.inside_s);
	json_t *size = row_of(planted.report, "sizes", "call", "MPI_Sendrecv");
	assert_near(number_of(size, "messages"), 2 * 100 * 2000, 0);
	assert_near(number_of(size, "from_bytes"), 8, 0);

	planted = plant(state, "large 0 1 1000 100");
	assert_null(find_row(planted.report, "findings", "property", "small_messages"));
	assert_between(number_of(row_of(planted.report, "mpi", "call", "MPI_Sendrecv"), "wait_s"),
		       0, planted.waited_s + planted.margin_s);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		BOTH_MPIS_TEST(a_ring_with_extra_work_on_every_20th_step_is_a_sporadic_late_sender),
		OPEN_MPI_TEST(a_rank_that_shares_its_core_has_lost_cpu),
		OPEN_MPI_TEST(the_cause_is_named_when_the_logs_have_been_thinned),
		MPICH_TEST(a_steady_wait_shorter_than_a_sample_has_its_cause),
		OPEN_MPI_TEST(a_chain_leads_to_the_rank_that_was_not_waiting),
		MPICH_TEST(a_late_receiver_is_found),
		MPICH_TEST(a_loop_of_polls_is_waiting),
		BOTH_MPIS_TEST(untimed_polls_are_counted_and_a_long_one_is_caught_whole),
		OPEN_MPI_TEST(ranks_that_work_in_turn_are_one_finding),
		MPICH_TEST(work_between_polls_is_no_waiting_and_blames_nobody),
		MPICH_TEST(a_loop_of_polls_takes_no_time_from_other_routines),
		OPEN_MPI_TEST(waits_at_collectives_are_told_apart),
		MPICH_TEST(more_of_the_same_work_is_load_imbalance),
		MPICH_TEST(a_rank_that_sleeps_was_blocked),
		OPEN_MPI_TEST(many_small_messages_are_found_and_large_ones_are_transfer),
	};
	return RUN_TESTS(tests, argc, argv);
}
