// Each call is paired with its true partners, by MPI's own rules, or its waiting is unknown. The
// programs measure their own waiting, which a busy machine lengthens for both them and the profile.
#include "tests/mpi-shim/mpi_support.h"

#include <string.h>

// Over the rows of mpi[] that have that value for `key`.
static double sum_of(json_t *report, const char *key, const char *value, const char *field)
{
	double sum = 0;
	size_t i;
	json_t *site;
	json_array_foreach (json_object_get(report, "mpi"), i, site)
		if (!strcmp(string_of(site, key), value))
			sum += json_number_value(json_object_get(site, field));
	return sum;
}

// A site that is mostly unknown has no `wait_s`, though some of its calls may be known to wait.
static double known_beside_unknown(json_t *report, const char *key, const char *value)
{
	double sum = 0;
	size_t i;
	json_t *site;
	json_array_foreach (json_object_get(report, "mpi"), i, site)
		if (!strcmp(string_of(site, key), value) &&
		    json_is_null(json_object_get(site, "wait_s")))
			sum += number_of(site, "time_s") - number_of(site, "unknown_s");
	return sum;
}

// Each line of the output is a name and its seconds of waiting, and perhaps how many must show.
static void assert_waits_as_printed(json_t *report, const char *key, const char *output,
				    double share, double margin_s)
{
	g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
	assert_true(g_strv_length(lines) > 2);
	for (char **line = lines; **line; line++) {
		const char *name = text("%.*s", (int)strcspn(*line, " "), *line);
		double truth = number_after(*line, " "),
		       found = sum_of(report, key, name, "wait_s");
		double least = strstr(*line, "least") ? number_after(*line, "least") : truth;
		if (found + known_beside_unknown(report, key, name) <
			    (1 - share) * least - margin_s ||
		    found > (1 + share) * truth + margin_s)
			fail_msg("the profile has %g s for: %s", found, *line);
	}
}

static void build(const char *program, const char *flags)
{
	must("$MPICC %s -g \"$PROGRAMS/waits/%s.c\" -o app", flags, program);
}

// SEEDS tries more than the first two, of which one is traced.
static void generated_programs_report_the_waits_that_they_planted(void **state)
{
	use_mpi(state);
	build("generated", "-O1");
	int seeds = g_getenv("SEEDS") ? (int)g_ascii_strtoll(g_getenv("SEEDS"), NULL, 10) : 2;
	for (int seed = 1; seed <= seeds; seed++) {
		const char *output =
			must("rm -rf profile; sample-run -q %s -o profile $MPIRUN -np 2 "
			     "./app %d 100 3000",
			     seed % 2 ? "" : "--trace", seed)
				.out;
		print_message("seed %d\n", seed);
		// Less than one planted wait.
		assert_waits_as_printed(report_json("profile"), "call", output, 0, 0.002);
	}
}

static void thinned_logs_keep_both_ends_of_reordered_messages(void **state)
{
	use_mpi(state);
	build("generated", "-O1");
	const char *output = must("sample-run -q -o profile $MPIRUN -np 2 ./app 7 4000 200").out;
	json_t *report = report_json("profile");
	assert_true(json_is_true(
		json_object_get(row_of(report, "mpi", "call", "MPI_Wait"), "wait_estimated")));
	assert_waits_as_printed(report, "call", output, 0.2, 0.02);
}

static void no_flood_of_calls_pushes_a_wait_out_of_the_log(void **state)
{
	use_mpi(state);
	build("repeats", "-O1");
	for (const char **call = (const char *[]){"flush", "probe", "queue", "batches", NULL};
	     *call; call++) {
		const char *output =
			must("sample-run -q -o %s $MPIRUN -np 2 ./app %s", *call, *call).out;
		assert_near(sum_of(report_json(*call), "call", "MPI_Recv", "wait_s"),
			    number_after(output, "waited"), 0.003);
	}
	json_t *finding = row_of(report_json("flush"), "findings", "property", "small_messages");
	assert_string_equal(string_of(finding, "function"), "MPI_Put");
}

static void a_rank_is_not_blamed_for_its_partners_calls(void **state)
{
	use_mpi(state);
	build("busy_in_mpi", "-O1");
	must("sample-run -q -o profile $MPIRUN -np 2 ./app");
	json_t *report = report_json("profile"), *wait;
	assert_non_null(find_row(report, "waits", "call", "MPI_Barrier"));
	size_t i;
	json_array_foreach (json_object_get(report, "waits"), i, wait)
		if (json_integer_value(json_object_get(wait, "cause_rank")) == 1)
			assert_false(g_regex_match_simple("Rank 1 was in MPI_Win_(un)?lock",
							  string_of(wait, "why"), 0, 0));
}

static json_t *check_kinds(const char *options, const char *argument)
{
	const char *output =
		must("rm -rf profile; sample-run -q %s -o profile $MPIRUN -np 2 ./app %s", options,
		     argument)
			.out;
	assert_between(number_after(output, "plain_message"), 0.001, 1000);
	json_t *report = report_json("profile --rank 0");
	assert_waits_as_printed(report, "caller", output, 0.1, 0.003);
	return report;
}

static void every_kind_of_call_has_its_waits(void **state)
{
	use_mpi(state);
	build("kinds", mpi_declares("MPI_Session_init") ? "-O0 -DMPI_4" : "-O0");
	check_kinds("--trace", "");
	json_t *report = check_kinds("", "");
	assert_string_equal(string_of(row_of(report, "waits", "kind", "wait_for_lock"), "caller"),
			    "held_lock");
	assert_non_null(find_row(report, "waits", "kind", "wait_for_epoch"));
}

static void a_program_with_only_sessions_is_timed(void **state)
{
	use_mpi(state);
	if (!mpi_declares("MPI_Session_init"))
		skip_because("this MPI has no sessions");
	build("kinds", "-O0 -DMPI_4");
	json_t *report = check_kinds("", "sessions");
	assert_near(number_of(json_object_get(report, "run"), "ranks"), 2, 0);
	assert_near(sum_of(report, "call", "MPI_Session_init", "calls"), 2, 0);
}

static void check_two_jobs(const char *script, int ranks)
{
	const char *output =
		must("rm -rf profile; sample-run -q -o profile sh -c '%s'", script).out;
	json_t *report = report_json("profile");
	assert_near(number_of(json_object_get(report, "run"), "ranks"), ranks, 0);
	assert_near(sum_of(report, "call", "MPI_Recv", "wait_s"),
		    number_after(output, "for 0:") + number_after(output, "for 1:"), 0.005);
	// One rank of each job has all the work.
	assert_between(number_of(row_of(report, "efficiency", "name", "mpi_load_balance"),
				 "efficiency_pct"),
		       50, 55);
	assert_between(
		number_of(row_of(report, "efficiency", "name", "parallel"), "efficiency_pct"), 30,
		55);
	assert_contains(must("sample-report profile").out, "2 MPI jobs");
}

static void jobs_of_one_script_are_kept_apart(void **state)
{
	use_mpi(state);
	build("worlds", "-O1");
	check_two_jobs("$MPIRUN -np 2 ./app 0; $MPIRUN -np 2 ./app 1", 2);
	// The second starts while the first is held up after its work.
	check_two_jobs("mkfifo ready go; $MPIRUN -np 2 ./app 0 ready go & cat ready; "
		       "$MPIRUN -np 2 ./app 1 go; wait",
		       4);
}

static void spawned_ranks_are_apart_and_their_messages_counted(void **state)
{
	use_mpi(state);
	build("worlds", "-O1");
	// Shared memory does not reach from one job to another.
	must("sample-run -q -o profile $MPIRUN --mca btl self,tcp --mca btl_tcp_if_include lo -np "
	     "1 ./app spawn");
	json_t *report = report_json("profile"),
	       *receive = row_of(report, "mpi", "call", "MPI_Recv");
	assert_near(number_of(json_object_get(report, "run"), "ranks"), 3, 0);
	assert_int_equal(json_array_size(json_object_get(report, "warnings")), 0);
	assert_true(json_is_null(json_object_get(receive, "wait_s")));
	assert_near(number_of(receive, "unknown_s"), number_of(receive, "time_s"), 1e-6);
	assert_contains(must("sample-report profile --view waits").out,
			"may be waiting or transfer");
	assert_string_equal(
		must("sample-report profile --view traffic --csv | cut -d, -f1-4 | sort").out,
		"1,,1,8\n2,,1,8\nfrom,to,messages,bytes\n");
}

static void traffic_has_all_that_was_sent(void **state)
{
	use_mpi(state);
	must("$MPICC -O1 -g \"$HERE/traffic.c\" -o app");
	must("sample-run -q -o profile $MPIRUN -np 2 ./app");
	assert_calls_as_expected();
	const char *view = must("sample-report profile --view traffic").out;
	assert_contains(view, "Collectives moved 16.0 kB, all in MPI_Alltoall");
	json_t *pair = json_array_get(json_object_get(report_json("profile"), "traffic"), 0);
	assert_near(number_of(pair, "messages"), 5, 0);
	assert_near(number_of(pair, "to"), 0, 0);
}

static void any_number_of_open_requests_keep_their_bytes(void **state)
{
	use_mpi(state);
	must("$MPICC -O1 -g \"$HERE/traffic.c\" -o app");
	must("sample-run -q -o profile $MPIRUN -np 2 ./app many");
	assert_calls_as_expected();
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		BOTH_MPIS_TEST(generated_programs_report_the_waits_that_they_planted),
		OPEN_MPI_TEST(thinned_logs_keep_both_ends_of_reordered_messages),
		OPEN_MPI_TEST(no_flood_of_calls_pushes_a_wait_out_of_the_log),
		OPEN_MPI_TEST(a_rank_is_not_blamed_for_its_partners_calls),
		BOTH_MPIS_TEST(every_kind_of_call_has_its_waits),
		BOTH_MPIS_TEST(a_program_with_only_sessions_is_timed),
		BOTH_MPIS_TEST(jobs_of_one_script_are_kept_apart),
		OPEN_MPI_TEST(spawned_ranks_are_apart_and_their_messages_counted),
		BOTH_MPIS_TEST(traffic_has_all_that_was_sent),
		OPEN_MPI_TEST(any_number_of_open_requests_keep_their_bytes),
	};
	return RUN_TESTS(tests, argc, argv);
}
