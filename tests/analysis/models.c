// The roofline and the prediction, on profiles and machines with round numbers.
#include "analysis/models/fit.h"
#include "analysis/models/transfer.h"
#include "machine/file.h"
#include "report/data.h"
#include "report/machine.h"
#include "report/views.h"
#include "tests/support/support.h"

#include <string.h>

#define assert_exactly(value, expected) assert_near(value, expected, 1e-9)
#define assert_estimate(estimate, low, middle, high)                                               \
	(assert_exactly((estimate).low_s, low), assert_exactly((estimate).seconds, middle),        \
	 assert_exactly((estimate).high_s, high))
#define G(amount) ((int64_t)((amount)*1e9))

static const char HERE[] = "sample-machine 1\ncpu Old  One\ncores 2\nclock_ghz 2\n"
			   "flops scalar double plain 2 2\nflops scalar double fma 4 4\n"
			   "flops scalar single fma 4 4\nflops 256-bit double fma 16 16\n"
			   "flops 256-bit single fma 32 32\n"
			   "bandwidth L1 100 100\nbandwidth memory 12 10\n"
			   "ranks 2\nhosts 1\nbarrier_us 1\npoll_us 0.1\n"
			   "message 1000 1 1 0.25 2\nmessage 3000 3 3 0.25 6\nend\n";

static struct machine machine_of(const char *file)
{
	struct machine machine;
	assert_true(machine_parse(&machine, file, strlen(file), NULL));
	return machine;
}

static struct machine slower_network(void)
{
	struct machine machine = machine_of(HERE);
	machine.barrier_us = 8;
	machine.poll_us = 1.1;
	machine.sizes[0] = (struct message_times){1000, {10, 10, 4, 30}};
	machine.sizes[1] = (struct message_times){3000, {12, 12, 4, 34}};
	return machine;
}

// Its ranks live for 10 of the command's 11 seconds.
static struct profile *job_of(int ranks)
{
	struct profile *profile = profile_create();
	struct run run = {"app",
			  "app",
			  .wall_s = 11,
			  .ranks = ranks,
			  .hosts = 1,
			  .cpu_model = "Old One ",
			  .counting = COUNTED_EXACTLY};
	profile_clear(profile, TABLE_RUN);
	profile_add(profile, TABLE_RUN, &run);
	for (int metric = 0; metric < METRIC_FIRST_EVENT; metric++)
		profile_add(profile, TABLE_METRICS, &(struct metric){.name = ""});
	for (int rank = 0; rank < ranks; rank++) {
		profile_add(
			profile, TABLE_PROCESSES,
			&(struct process){rank, .host = "host", .command = "app", .is_main = true});
		profile_add(profile, TABLE_THREADS,
			    &(struct thread){rank, .working = true, .wall_s = 10, .user_s = 10,
					     .time_s[TIME_COMPUTE] = 10, .last_context = NONE});
	}
	return profile;
}

static struct row *add_row(struct profile *profile, enum view view, const char *name,
			   double seconds)
{
	int kind = view == VIEW_MPI ? FUNCTION_MPI : *name == '[' ? FUNCTION_STATE : FUNCTION_CODE;
	int function =
		profile_add(profile, TABLE_FUNCTIONS,
			    &(struct function){name, kind, NONE, NONE, 0, NONE, .compiler = NONE});
	int loop = profile_add(profile, TABLE_LOOPS,
			       &(struct loop){function, NONE, 1, .file = NONE, .routine = NONE});
	struct row row = {{view, NONE, function, NONE, NONE, NONE, NONE, loop, NONE, NONE, 0},
			  .time = {seconds, seconds, 250 * seconds, 250 * seconds}};
	return row_at(profile, profile_add(profile, TABLE_ROWS, &row));
}

static void add_code(struct profile *profile, enum view view, const char *name, double seconds,
		     struct work work)
{
	struct row *row = add_row(profile, view, name, seconds);
	work.of[WORK_INSTRUCTIONS] = MAX(work.of[WORK_INSTRUCTIONS], 1);
	row->work = work_pack(&work);
	row->rate_inputs = rate_inputs_pack(
		&(struct rate_inputs){seconds, work.of[WORK_MISSED_NS] ? 0 : seconds, seconds,
				      250 * seconds, .flops = (double)work.of[WORK_FLOPS]});
}

// A million calls, so that a microsecond each is a second. Returns its row.
static int add_site(struct profile *profile, const char *call, double transfer_s, double bytes)
{
	const double calls = 1e6;
	int site = profile_count(profile, TABLE_ROWS);
	struct row *row = add_row(profile, VIEW_MPI, call, transfer_s);
	row->calls = calls;
	row->bytes = calls * bytes;
	profile_add(profile, TABLE_BUCKETS,
		    &(struct call_bucket){site, RAW_BY_DURATION, 1, calls, 0});
	if (bytes)
		profile_add(profile, TABLE_BUCKETS,
			    &(struct call_bucket){site, RAW_BY_SIZE, 1, calls, row->bytes});
	return site;
}

// The view's JSON with the machines', and its text under "text".
static json_t *view_of(struct profile *profile, const char *name, const struct machine *here,
		       const struct machine *there)
{
	struct report report;
	assert_true(report_init(&report, profile, &(struct selection){0}, NULL));
	report.machine = here;
	report.other_machine = there;
	json_t *records = view_records(&report, view_named(name)),
	       *all = json_pack("{so}", name, records);
	roofline_view.add_to_json(all, &report);
	prediction_view.add_to_json(all, &report);
	g_autofree char *printed = NULL;
	size_t size;
	FILE *out = open_memstream(&printed, &size);
	view_print(out, &report, view_named(name), records, NONE);
	fclose(out);
	json_object_set_new(all, "text", json_string(printed));
	report_deinit(&report);
	return all;
}

static struct estimate estimate_in(json_t *record)
{
	return (struct estimate){number_of(record, "there_s"), number_of(record, "low_s"),
				 number_of(record, "high_s")};
}

static void rates_and_times_are_interpolated(void **state G_GNUC_UNUSED)
{
	struct machine machine = machine_of(HERE);
	machine.cores = 64;
	struct core_rate memory = {20, 2};
	assert_exactly(machine_rate(&machine, memory, 1), 20);
	assert_exactly(machine_rate(&machine, memory, 4), 20);
	assert_exactly(machine_rate(&machine, memory, 16), 8);
	assert_exactly(machine_rate(&machine, memory, 128), 2);
	assert_exactly(1e6 * machine_message_seconds(&machine, PATTERN_ALLREDUCE, 8), 2);
	assert_exactly(1e6 * machine_message_seconds(&machine, PATTERN_ALLREDUCE, 1500), 3);
	assert_exactly(1e6 * machine_message_seconds(&machine, PATTERN_ALLREDUCE, 9000), 18);
}

static void loops_get_their_bound_and_headroom(void **state G_GNUC_UNUSED)
{
	struct machine here = machine_of(HERE);
	g_autoptr(Profile) profile = job_of(2);
	add_row(profile, VIEW_FUNCTIONS, "all", 20);
	add_code(profile, VIEW_LOOPS, "scalar", 8,
		 (struct work){{[WORK_FLOPS] = G(8), [WORK_LOADED] = G(10)}});
	add_code(profile, VIEW_LOOPS, "stream", 4,
		 (struct work){{[WORK_FLOPS] = G(4),
				[WORK_FLOPS_256] = G(4),
				[WORK_LOADED] = G(80),
				[WORK_STORED] = G(20)}});
	add_code(profile, VIEW_LOOPS, "single", 3,
		 (struct work){{[WORK_FLOPS] = G(34),
				[WORK_SINGLE_FLOPS] = G(34),
				[WORK_FLOPS_256] = G(32)}});
	add_code(profile, VIEW_LOOPS, "too_fast", 1, (struct work){{[WORK_FLOPS] = G(8)}});
	add_code(profile, VIEW_LOOPS, "few_samples", 0.1, (struct work){{[WORK_FLOPS] = G(0.1)}});
	add_code(profile, VIEW_LOOPS, "missed", 2,
		 (struct work){{[WORK_FLOPS] = G(1), [WORK_MISSED_NS] = 1}});
	g_autoptr(json_t) all = view_of(profile, "roofline", &here, NULL);
	assert_contains(
		string_of(all, "text"),
		"  Self  Gflop/s  Flop/B  Ceiling  Headroom  Widest  Streamed  Function and loop\n"
		" 40.0%     1.00    0.80   scalar      4.0x     16x      4.0x  scalar    0x0\n"
		" 20.0%     1.00    0.04       L1      4.0x    4.0x         -  stream    0x0\n"
		" 15.0%       11       -  256-bit      2.0x    2.8x      2.0x  single    0x0\n"
		"  5.0%      8.0       -   scalar         -    2.0x         -  too_fast  0x0\n- "
		"under ");
	assert_contains(string_of(all, "text"),
			"! A loop without a headroom ran above its ceiling");
	json_t *stream = row_of(all, "roofline", "function", "stream");
	assert_exactly(number_of(stream, "ceiling_gflops"), 4);
	assert_exactly(number_of(stream, "gb_per_s"), 25);
	assert_exactly(number_of(row_of(all, "ceilings", "name", "memory"), "gb_per_s"), 10);
	assert_exactly(number_of(row_of(all, "ceilings", "name", "scalar"), "gflops"), 4);
}

static void a_routine_of_small_loops_is_on_the_roofline(void **state G_GNUC_UNUSED)
{
	struct machine here = machine_of(HERE);
	g_autoptr(Profile) profile = job_of(2);
	add_code(profile, VIEW_FUNCTIONS, "many_loops", 8, (struct work){{[WORK_FLOPS] = G(8)}});
	g_autoptr(json_t) all = view_of(profile, "roofline", &here, NULL);
	json_t *routine = row_of(all, "roofline", "function", "many_loops");
	assert_exactly(number_of(routine, "headroom"), 4);
	assert_true(json_is_null(json_object_get(routine, "address")));
}

static void counts_of_other_work_are_not_on_the_roofline(void **state G_GNUC_UNUSED)
{
	struct machine here = machine_of(HERE);
	g_autoptr(Profile) profile = job_of(2);
	add_code(profile, VIEW_FUNCTIONS, "solve", 8, (struct work){{[WORK_FLOPS] = G(8)}});
	profile_add(profile, TABLE_METRICS,
		    &(struct metric){"flops", ROLE_FLOPS, METRIC_MEASURED, .is_hardware = true});
	const struct measure flops = {.self = 2e9, .samples = 1000};
	row_at(profile, 0)->events = g_bytes_new(&flops, sizeof flops);
	run_of(profile)->counting = COUNTED_OTHER_WORK;
	g_autoptr(json_t) all = view_of(profile, "roofline", &here, NULL);
	assert_int_equal(json_array_size(json_object_get(all, "roofline")), 0);
}

static void code_follows_what_limits_it(void **state G_GNUC_UNUSED)
{
	struct machine here = machine_of(HERE), there = here;
	struct move move = {&here, &there, 2};
	const struct work dense = {{[WORK_FLOPS] = G(160), [WORK_FLOPS_256] = G(160)}},
			  stream = {{[WORK_LOADED] = G(100)}}, light = {{[WORK_LOADED] = G(20)}},
			  busy = {{[WORK_INSTRUCTIONS] = G(80), [WORK_LOADED] = G(100)}};
	assert_estimate(compute_estimate(&move, 10, &stream), 10, 10, 10);

	there.gb_per_s[IN_MEMORY].together = 5;
	assert_estimate(compute_estimate(&move, 10, &dense), 10, 10, 10);
	assert_estimate(compute_estimate(&move, 10, &busy), 10, 10, 10);
	assert_estimate(compute_estimate(&move, 10, &stream), 10, 14.5, 19);
	assert_estimate(compute_estimate(&move, 10, &light), 10, 11, 12);
	assert_estimate(compute_estimate(&move, 10, NULL), 10, 15, 20);

	there = here;
	there.clock_ghz = 4;
	assert_estimate(compute_estimate(&move, 10, &busy), 5, 5, 5);
	assert_estimate(compute_estimate(&move, 10, &stream), 5.5, 7.75, 10);
	memset(there.gflops[WIDTH_256], 0, sizeof there.gflops[WIDTH_256]);
	assert_estimate(compute_estimate(&move, 10, &dense), 40, 40, 40);
}

static void messages_are_priced_where_their_time_falls(void **state G_GNUC_UNUSED)
{
	struct machine here = machine_of(HERE), there = slower_network();
	g_autoptr(Profile) profile = job_of(2);
	int send = add_site(profile, "MPI_Isend", 0.5, 2000),
	    receive = add_site(profile, "MPI_Irecv", 0.1, 0),
	    wait = add_site(profile, "MPI_Waitall", 2.625, 0),
	    poll = add_site(profile, "MPI_Test", 0.875, 0),
	    hidden = add_site(profile, "MPI_Sendrecv", 0.5, 1000),
	    file = add_site(profile, "MPI_File_write", 1, 1000);
	row_at(profile, poll)->calls += 2e6;
	g_autofree struct transfer *got =
		transfers_estimate(profile, &(struct move){&here, &there, 2});
	assert_estimate(got[send].there, 4.25, 4.25, 8);
	assert_estimate(got[receive].there, 0.1, 0.1, 0.1);
	// The other 1.75 us of a message become 7, and fall 3 to 1.
	assert_estimate(got[wait].there, 6.5625, 6.5625, 10.5);
	assert_estimate(got[poll].there, 2.1875, 2.1875 + 1, 3.5 + 2);
	assert_estimate(got[hidden].there, 5, 9.5, 9.5);
	assert_estimate(got[file].there, 1, 1, 1);
	assert_true(got[wait].is_modelled && !got[file].is_modelled);
}

static void collectives_grow_with_the_ranks(void **state G_GNUC_UNUSED)
{
	static const struct {
		const char *call;
		double bytes, here_s, there_s;
	} cases[] = {{"MPI_Barrier", 0, 3, 24},      {"MPI_Allreduce", 1000, 6, 90},
		     {"MPI_Comm_split", 0, 6, 90},   {"MPI_Bcast", 2000, 6, 33},
		     {"MPI_Alltoallv", 8000, 7, 70}, {"MPI_Allgather", 900, 6.3, 33.3}};
	struct machine here = machine_of(HERE), there = slower_network();
	struct move move = {&here, &there, 2};
	g_autoptr(Profile) profile = job_of(8);
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
		add_site(profile, cases[i].call, cases[i].here_s + 1, cases[i].bytes);
	int post = add_site(profile, "MPI_Iallreduce", 1, 1000),
	    wait = add_site(profile, "MPI_Wait", 6, 0);
	g_autofree struct transfer *got = transfers_estimate(profile, &move);
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
		assert_exactly(got[i].there.seconds, cases[i].there_s + 1);
	assert_exactly(got[post].there.seconds, 1);
	assert_exactly(got[wait].there.seconds, 90);

	// With one-way times alone there, those stand for the allreduce on both sides.
	there.size_count = 1;
	there.sizes[0] = (struct message_times){1000, {10}};
	g_autofree struct transfer *typed = transfers_estimate(profile, &move);
	assert_exactly(typed[1].there.seconds, 7 + 3 * (10 - 1));
}

static void waiting_follows_the_work_and_all_adds_up(void **state G_GNUC_UNUSED)
{
	struct machine here = machine_of(HERE), there = slower_network();
	g_autoptr(Profile) profile = job_of(2);
	add_code(profile, VIEW_FUNCTIONS, "solve", 12, (struct work){{[WORK_FLOPS] = G(1)}});
	add_row(profile, VIEW_FUNCTIONS, state_names[STATE_BLOCKED], 2);
	int site = add_site(profile, "MPI_Allreduce", 6, 8);
	row_at(profile, site)->wait_s = 4;
	g_autoptr(json_t) all = view_of(profile, "prediction", &here, &there);
	// Work goes from 12 + 2 to 12 + 30 seconds.
	assert_estimate(estimate_in(row_of(all, "prediction", "name", "MPI_Allreduce")), 34, 42,
			42);
	assert_estimate(estimate_in(json_object_get(json_object_get(all, "predicted"), "total")),
			48, 56, 56);
	assert_contains(string_of(all, "text"),
			"Predicted: 29.00 s (25.00 to 29.00) in place of 11.00 s");
	assert_contains(string_of(all, "text"),
			"  Here  There    Low   High  Ratio      Basis  Function or MPI site\n"
			"  6.00  42.00  34.00  42.00  7.00x   messages  MPI_Allreduce\n"
			" 12.00  12.00  12.00  12.00  1.00x     counts  solve\n"
			"  2.00   2.00   2.00   2.00  1.00x  unchanged  [blocked]\n");
}

static void time_lost_in_openmp_is_waiting(void **state G_GNUC_UNUSED)
{
	struct machine here = machine_of(HERE), there = here;
	there.gflops[WIDTH_SCALAR][PRECISION_DOUBLE][ARITHMETIC_FMA] = (struct core_rate){8, 8};
	g_autoptr(Profile) profile = job_of(2);
	add_code(profile, VIEW_FUNCTIONS, "solve", 12, (struct work){{[WORK_FLOPS] = G(48)}});
	int barrier = add_row(profile, VIEW_FUNCTIONS, "omp barrier", 8)->key.function;
	function_at(profile, barrier)->kind = FUNCTION_OPENMP;
	g_autoptr(json_t) all = view_of(profile, "prediction", &here, &there);
	assert_estimate(estimate_in(row_of(all, "prediction", "name", "omp barrier")), 4, 4, 4);
}

static const char *warnings_of(struct profile *profile, const struct machine *here,
			       const struct machine *there)
{
	const char *all = "";
	profile_clear(profile, TABLE_NOTES);
	machines_check(profile, here, there);
	for (int id = 0; id < profile_count(profile, TABLE_NOTES); id++)
		all = text("%s%s\n", all, note_at(profile, id)->text);
	return all;
}

static void files_that_do_not_fit_are_warned_of(void **state G_GNUC_UNUSED)
{
	struct machine here = machine_of(HERE), other = here;
	g_autoptr(Profile) profile = job_of(2);
	machine_set_text(other.cpu, "New\033[2J");
	assert_string_equal(warnings_of(profile, &here, &other), "");
	assert_contains(warnings_of(profile, &other, NULL),
			"another CPU (New [2J) than the profile (Old One)");
	other.size_count = 0;
	other.cores = 1;
	assert_contains(warnings_of(profile, &here, &other),
			"The --predict file has no message times");
	assert_contains(warnings_of(profile, &here, &other),
			"2 threads a host, but the --predict file is of only 1");
	run_of(profile)->hosts = 2;
	assert_contains(warnings_of(profile, &here, &here),
			"several hosts, but the --machine file's");
	thread_at(profile, 0)->no_cpu_s = 5;
	assert_contains(warnings_of(profile, &here, &here), "no CPU for 25% of its time");
	thread_at(profile, 0)->work =
		work_pack(&(struct work){{[WORK_FLOPS] = 8, [WORK_FLOPS_512] = 8}});
	assert_contains(warnings_of(profile, &here, NULL),
			"512-bit vectors, which the --machine file lacks");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(rates_and_times_are_interpolated),
		SCRATCH_TEST(loops_get_their_bound_and_headroom),
		SCRATCH_TEST(a_routine_of_small_loops_is_on_the_roofline),
		SCRATCH_TEST(counts_of_other_work_are_not_on_the_roofline),
		SCRATCH_TEST(code_follows_what_limits_it),
		SCRATCH_TEST(messages_are_priced_where_their_time_falls),
		SCRATCH_TEST(collectives_grow_with_the_ranks),
		SCRATCH_TEST(waiting_follows_the_work_and_all_adds_up),
		SCRATCH_TEST(time_lost_in_openmp_is_waiting),
		SCRATCH_TEST(files_that_do_not_fit_are_warned_of),
	};
	return RUN_TESTS(tests, argc, argv);
}
