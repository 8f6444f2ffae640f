// The findings that rest on the counts and the flags of hot code.
#include "tests/analysis/findings_support.h"

#include "analysis/loops/wording.h"

#define GIGA(amount) ((int64_t)((amount)*1e9))

// What a loop does in each 100 cycles.
struct mix {
	double instructions, flops, vector_flops, bytes;
};

static const struct mix scalar = {300, 100, .bytes = 800}, streaming = {40, 40, 40, .bytes = 480};

static void set_counts(struct row *row, struct mix mix)
{
	double seconds = row->time.self, scale = 2 * seconds / 100; // at 2 GHz
	struct work work = {{[WORK_INSTRUCTIONS] = GIGA(scale * mix.instructions),
			     [WORK_FLOPS] = GIGA(scale * mix.flops),
			     [WORK_DOUBLE_FLOPS] = GIGA(scale * mix.flops),
			     [WORK_FLOPS_256] = GIGA(scale * mix.vector_flops),

			     [WORK_LOADED] = GIGA(scale * mix.bytes)}};
	row->work = work_pack(&work);
	row->rate_inputs = rate_inputs_pack(
		&(struct rate_inputs){seconds, seconds, seconds, row->time.samples, 2e9 * seconds,
				      (double)work.of[WORK_INSTRUCTIONS],
				      (double)work.of[WORK_FLOPS], work_vector_flops(&work)});
	run_of(profile)->counting = COUNTED_EXACTLY;
}

// A routine with a loop at lines 20 to 40, in which equal loops from line 21 on share its time.
static int add_kernel(const char *compiler, const char *flags, double seconds, int loops,
		      struct mix mix)
{
	int function = add_function(
		"kernel", FUNCTION_CODE, APP,
		profile_add(profile, TABLE_COMPILERS, &(struct compiler){compiler, flags}));
	set_counts(add_row(VIEW_FUNCTIONS, function, seconds), mix);
	int outer = add_loop(function, NONE, 20, 40);
	for (int i = 0; i < loops; i++) {
		struct row *row = add_row(VIEW_LOOPS, function, seconds / loops);
		row->key.loop = add_loop(function, outer, 21 + 2 * i, 22 + 2 * i);
		set_counts(row, mix);
	}
	return function;
}

// Rank 0 waits for rank 1 in a routine that both run, and that has `percent` of its work there.
static struct row *add_shared_cause(double wait_s, int percent)
{
	begin_again();
	add_rank((struct plan){.compute_s = 10 - wait_s, .mpi_s = wait_s, .wait_s = wait_s});
	add_rank((struct plan){.compute_s = 10});
	int function = add_function("sweep", FUNCTION_CODE, APP, NONE),
	    context = add_context(entry, function, NONE, 12);
	add_wait(0, wait_s, 1, RAW_RAN, profile_count(profile, TABLE_FRAMES) - 1);
	wait_row_at(profile, 0)->cause.context = context;
	wait_row_at(profile, 0)->cause.is_shared = true;
	struct row *row = add_row(VIEW_FUNCTIONS, function, 20 - wait_s);
	if (percent) {
		set_counts(row, (struct mix){.instructions = 200});
		row->most_instructions =
			(double)work_unpack(row->work).of[WORK_INSTRUCTIONS] * percent / 100;
	}
	return row;
}

static const struct finding *the_finding(void)
{
	expect_count(1);
	return &g_array_index(findings, struct finding, 0);
}

static void work_that_counts_show_to_be_even_is_not_to_be_dealt_out(void **state G_GNUC_UNUSED)
{
	add_shared_cause(1, 60);
	assert_contains(the_finding()->advice, "more evenly");
	add_shared_cause(1, 50);
	expect_count(0);
	add_shared_cause(9, 50);
	assert_contains(the_finding()->advice, "slower core");
}

static void counts_of_some_ranks_do_not_show_uneven_work(void **state G_GNUC_UNUSED)
{
	add_shared_cause(1, 50);
	run_of(profile)->ranks = 4; // of which two are selected
	expect_count(0);
}

static void a_small_wait_needs_a_clear_difference_in_its_cause(void **state G_GNUC_UNUSED)
{
	for (int tenths = 11; tenths <= 17; tenths += 6) {
		struct row *row = add_shared_cause(1, 0);
		row->time.self = 1.4 + 0.14 * tenths;
		row->max_s = 0.14 * tenths;
		row->ranks = 2;
		run_of(profile)->rate_hz = 250;
		row->slowest_rank = 1;
		if (tenths == 11)
			expect_count(0);
		else
			assert_contains(the_finding()->why, "sweep (app.c:12) 1.7 times as long.");
	}
}

static void the_advice_for_a_nonblocking_send_is_not_to_use_one(void **state G_GNUC_UNUSED)
{
	add_rank((struct plan){.compute_s = 5, .mpi_s = 5, .wait_s = 5});
	add_rank((struct plan){.compute_s = 10});
	add_wait(0, 5, 1, NONE, NONE);
	wait_row_at(profile, 0)->kind = WAIT_LATE_RECEIVER;
	assert_string_equal(the_finding()->advice,
			    "Give the waiting rank more to do before it waits.");
}

static void unoptimised_code_is_one_finding(void **state G_GNUC_UNUSED)
{
	add_kernel("gcc 12.2.0", "-g", 5, 1, scalar);
	add_kernel("gfortran 12.2.0", "-O2 -g -O0", 3, 1, streaming);
	add_kernel("gcc 12.2.0", "-O0 -O2", 2, 1, (struct mix){.instructions = 200});
	expect_count(1);
	assert_string_equal(expect(0, "unoptimized", 40)->what,
			    "kernel (app.c:21-22) and other hot code were built without -O.");
}

static void unknown_flags_are_not_taken_for_none(void **state G_GNUC_UNUSED)
{
	struct mix healthy = {.instructions = 200};
	add_kernel("clang 14.0.6", NULL, 3, 1, healthy);
	add_kernel("icx 2024.0", "-g", 3, 1, healthy);
	add_kernel("gcc 12.2.0", "-g -fltrans", 3, 1, healthy);
	expect_count(0);
}

static void system_libraries_are_not_blamed(void **state G_GNUC_UNUSED)
{
	const int functions[] = {add_kernel("gcc 12.2.0", "-O0", 3, 1, scalar),
				 add_kernel("gcc 12.2.0", "-O2", 3, 1, scalar),
				 add_kernel("gcc 12.2.0", "-O2", 3, 1, streaming)};
	for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
		function_at(profile, functions[i])->module = LIBC;
	expect_count(0);
}

static void advice_on_vectors_fits_the_flags(void **state G_GNUC_UNUSED)
{
	static const struct {
		const char *flags, *advice;
		double percent;
	} builds[] = {{"-march=x86-64 -O2", "Try -O3 -march=native.", 50},
		      {"-march=znver3 -O2", "Try -O3.", 50},
		      {"-march=x86-64 -O3", "-fopt-info-vec-missed says what is in the way.", 25},
		      {"-O3 -fno-tree-vectorize", "Build it without -fno-tree-vectorize.", 50},
		      {NULL, "Try -O3 -march=native, if it was built without.", 25}};
	for (size_t i = 0; i < G_N_ELEMENTS(builds); i++, begin_again()) {
		add_kernel("gcc 12.2.0", builds[i].flags, 10, 1, scalar);
		expect_count(1);
		assert_string_equal(expect(0, "not_vectorized", builds[i].percent)->advice,
				    builds[i].advice);
	}
}

// Gives the last loop a body of ten instructions, and one access.
static void add_body(struct body body, struct array_access access)
{
	body.loop = profile_count(profile, TABLE_LOOPS) - 1;
	body.instructions = 10;
	body.replays = 20;
	access.body = profile_add(profile, TABLE_BODIES, &body);
	access.array = "u";
	profile_add(profile, TABLE_ACCESSES, &access);
	run_of(profile)->has_mixes = true;
}

static void a_measured_trip_settles_what_the_code_leaves_open(void **state G_GNUC_UNUSED)
{
	const struct array_access cached = {.stride_bytes = 8, .moved_bytes = 64, .used_bytes = 64},
				  unsure = {.stride_bytes = 8,
					    .farthest_level = IN_MEMORY,
					    .moved_bytes = 128,
					    .used_bytes = 128},
				  far = {.stride_bytes = 8,
					 .level = IN_MEMORY,
					 .farthest_level = IN_MEMORY,
					 .moved_bytes = 128,
					 .used_bytes = 128};
	const struct {
		double ipc;
		struct body body;
		struct array_access access;
		const char *property, *bound;
	} loops[] = {{0.4, {0}, unsure, "memory_bound", "bandwidth"},
		     {3, {0}, unsure, NULL, NULL},
		     {3, {0}, far, NULL, NULL}, // too quick for what the footprint says
		     {0.4, {.divide_instructions = 1}, far, "memory_bound", "bandwidth"},
		     {0.7, {.divide_instructions = 3}, cached, "low_ipc", "divider"},
		     {0.7, {.chain_cycles = 14}, cached, "low_ipc", "chain"},
		     {0.7, {.chain_cycles = 14, .trips = 4}, cached, NULL, NULL},
		     {0.2, {0}, cached, "low_ipc", NULL}};
	for (size_t i = 0; i < G_N_ELEMENTS(loops); i++, begin_again()) {
		add_kernel("gcc 12.2.0", "-O3", 10, 1,
			   (struct mix){100 * loops[i].ipc, 40, 40, 480});
		add_body(loops[i].body, loops[i].access);
		expect_count(loops[i].property != NULL);
		for_each (const struct finding, finding, findings) {
			assert_string_equal(finding->property->name, loops[i].property);
			assert_int_equal(g_strcmp0(finding->bound, loops[i].bound), 0);
		}
	}
}

static void no_flag_is_advised_where_the_code_is_in_the_way(void **state G_GNUC_UNUSED)
{
	const struct {
		struct body body;
		struct array_access access;
		const char *words;
	} loops[] = {{{.call = "exp"}, {.stride_bytes = 8}, "it calls exp"},
		     {{.carried = CARRIES_RECURRENCE}, {0}, "recurrence"},
		     {{.carried = CARRIES_SUM}, {0}, "it is a sum"},
		     {{0}, {.stride_bytes = 800, .moved_bytes = 64, .used_bytes = 8}, "a stride"},
		     {{.trips = 3}, {0}, "a few trips"},
		     {{.has_branches = true}, {0}, "a branch"},
		     {{.sets_errno = true}, {0}, "errno"}};
	for (size_t i = 0; i < G_N_ELEMENTS(loops); i++, begin_again()) {
		add_kernel("gcc 12.2.0", "-O2", 10, 1, scalar);
		add_body(loops[i].body, loops[i].access);
		expect_count(1);
		const struct finding *finding = (const struct finding *)findings->data;
		assert_contains(finding->what, loops[i].words);
		assert_lacks(finding->advice, "-march");
	}
	add_kernel("gcc 12.2.0", "-O2", 10, 1, scalar);
	add_body((struct body){.carried = CARRIES_SUM},
		 (struct array_access){.pattern = ACCESS_INDIRECT});
	expect_count(0);
}

static void a_loop_that_reads_a_clock_needs_no_vectors(void **state G_GNUC_UNUSED)
{
	add_kernel("gcc 12.2.0", "-O2", 10, 1, scalar);
	add_body((struct body){.call = "clock_gettime"}, (struct array_access){0});
	expect_count(0);
}

static void a_finding_says_which_loops_it_is_about(void **state G_GNUC_UNUSED)
{
	add_kernel("gcc 12.2.0", "-O2", 6, 1, scalar);
	add_kernel("gcc 12.2.0", "-O2", 3.5, 3, scalar);
	add_kernel("gcc 12.2.0", "-O2", 0.5, 5, scalar); // each too small for a finding
	expect_count(3);
	assert_contains(expect(0, "not_vectorized", 30)->what, "kernel (app.c:21-22) does");
	assert_contains(expect(1, "not_vectorized", 17.5)->what, "3 loops of kernel (app.c:21-26)");
	assert_contains(expect(2, "not_vectorized", 2.5)->what, "5 loops of kernel (app.c:21-30)");
}

static void small_scalar_routines_add_up(void **state G_GNUC_UNUSED)
{
	for (int i = 0; i < 40; i++)
		add_kernel("gcc 12.2.0", "-O2", 1, 1, scalar);
	expect_count(1);
	assert_contains(expect(0, "not_vectorized", 50)->what, "and 39 lesser routines");
}

static void a_polling_loop_is_not_slow_code(void **state G_GNUC_UNUSED)
{
	for (int polls = 0; polls < 2; polls++, begin_again()) {
		int kernel = add_kernel("gcc 12.2.0", "-O2", 10, 1,
					(struct mix){.instructions = 20}),
		    call = add_function("MPI_Test", FUNCTION_MPI, NONE, NONE);
		struct row *site = add_row(VIEW_MPI, call, 1);
		site->calls = polls ? 1e8 : 1e4;
		site->context = add_context(add_context(entry, kernel, NONE, 21), call, NONE, 0);
		expect_count(!polls);
	}
}

static void counts_of_other_work_give_no_ipc(void **state G_GNUC_UNUSED)
{
	add_kernel("gcc 12.2.0", "-O2", 10, 1, (struct mix){.instructions = 20});
	run_of(profile)->counting = COUNTED_OTHER_WORK;
	expect_count(0);
}

static void add_counted_by_hardware(double ipc, double flops_a_cycle)
{
	struct row *row =
		add_row(VIEW_FUNCTIONS, add_function("kernel", FUNCTION_CODE, APP, NONE), 5);
	struct measure events[] = {{.self = 1e10, .samples = 1000},
				   {.self = 1e10 * ipc, .samples = 1000},
				   {.self = 1e10 * flops_a_cycle, .samples = 1000},
				   {.self = 0}};
	row->events = g_bytes_new(events, sizeof events);
}

static void code_outside_loops_is_judged_by_its_ipc(void **state G_GNUC_UNUSED)
{
	for (int role = ROLE_CYCLES; role <= ROLE_VECTOR_FLOPS; role++)
		profile_add(profile, TABLE_METRICS,
			    &(struct metric){"event", role, METRIC_MEASURED, .is_hardware = true});
	add_counted_by_hardware(0.3, 0.05);
	add_counted_by_hardware(3, 1);
	add_counted_by_hardware(0.8, 0.05);
	expect_count(1);
	assert_contains(expect(0, "low_ipc", 11.1)->what, "IPC 0.3: the evidence does not decide");
}

static void counts_of_other_work_give_no_bandwidth(void **state G_GNUC_UNUSED)
{
	add_kernel("gcc 12.2.0", "-O2", 10, 1, scalar);
	struct diagnosis diagnosis = diagnosis_of(profile, row_at(profile, 1));
	diagnosis.trip_cycles = 4; // which the hardware's counters give in either case
	g_autofree char *counted = diagnosis_in_words(profile, &diagnosis);
	assert_contains(counted, "loads and stores 16");
	run_of(profile)->counting = COUNTED_OTHER_WORK;
	g_autofree char *other = diagnosis_in_words(profile, &diagnosis);
	assert_lacks(other, "loads and stores");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(work_that_counts_show_to_be_even_is_not_to_be_dealt_out),
		TEST(counts_of_some_ranks_do_not_show_uneven_work),
		TEST(a_small_wait_needs_a_clear_difference_in_its_cause),
		TEST(the_advice_for_a_nonblocking_send_is_not_to_use_one),
		TEST(unoptimised_code_is_one_finding),
		TEST(unknown_flags_are_not_taken_for_none),
		TEST(system_libraries_are_not_blamed),
		TEST(advice_on_vectors_fits_the_flags),
		TEST(a_measured_trip_settles_what_the_code_leaves_open),
		TEST(no_flag_is_advised_where_the_code_is_in_the_way),
		TEST(a_loop_that_reads_a_clock_needs_no_vectors),
		TEST(a_finding_says_which_loops_it_is_about),
		TEST(small_scalar_routines_add_up),
		TEST(a_polling_loop_is_not_slow_code),
		TEST(counts_of_other_work_give_no_ipc),
		TEST(code_outside_loops_is_judged_by_its_ipc),
		TEST(counts_of_other_work_give_no_bandwidth),
	};
	return RUN_TESTS(tests, argc, argv);
}
