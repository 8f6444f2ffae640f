// The findings that rest on the counts and the flags of hot code.
#include "tests/analysis/findings_support.h"

#define GIGA(amount) ((int64_t)((amount)*1e9))

// What a loop does in each 100 cycles.
struct mix {
	double instructions, flops, vector_flops, divides, bytes, trips;
};

static const struct mix scalar = {300, 100, .bytes = 800}, streaming = {40, 40, 40, .bytes = 480};

static void set_counts(struct row *row, struct mix mix)
{
	double seconds = row->time.self, scale = 2 * seconds / 100; // at 2 GHz
	struct work work = {{[WORK_INSTRUCTIONS] = GIGA(scale * mix.instructions),
			     [WORK_FLOPS] = GIGA(scale * mix.flops),
			     [WORK_DOUBLE_FLOPS] = GIGA(scale * mix.flops),
			     [WORK_FLOPS_256] = GIGA(scale * mix.vector_flops),
			     [WORK_DIVIDES] = GIGA(scale * mix.divides),
			     [WORK_LOADED] = GIGA(scale * mix.bytes),
			     [WORK_LOOP_ENTRIES] = 1,
			     [WORK_LOOP_TRIPS] = mix.trips > 0 ? (int64_t)mix.trips : 1000}};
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

static void work_that_counts_show_to_be_even_is_not_to_be_dealt_out(void **state G_GNUC_UNUSED)
{
	for (int percent = 50; percent <= 60; percent += 10) {
		begin_again();
		add_rank((struct plan){.compute_s = 8, .mpi_s = 2, .wait_s = 2});
		add_rank((struct plan){.compute_s = 10});
		int function = add_function("sweep", FUNCTION_CODE, APP, NONE),
		    context = add_context(entry, function, NONE, 12);
		struct row *row = add_row(VIEW_FUNCTIONS, function, 20);
		set_counts(row, (struct mix){.instructions = 200});
		row->most_instructions =
			(double)work_unpack(row->work).of[WORK_INSTRUCTIONS] * percent / 100;
		add_wait(0, 2, 1, RAW_RAN, profile_count(profile, TABLE_FRAMES) - 1);
		wait_row_at(profile, 0)->cause.context = context;
		wait_row_at(profile, 0)->cause.is_shared = true;
		expect_count(1);
		assert_contains(expect(0, "late_sender", 5)->advice,
				percent == 50 ? "slower core" : "more evenly");
	}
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
	} builds[] = {
		{"-march=x86-64 -O2", "Try -O3 -march=native.", 50},
		{"-march=znver3 -O2", "Try -O3.", 50},
		{"-march=x86-64 -O3",
		 "Try -march=native. -fopt-info-vec-missed says what is in the way.", 25},
		{"-march=znver3 -O3",
		 "-fopt-info-vec-missed says what is in the way; a sum needs `omp simd reduction`.",
		 25},
		{"-march=znver3 -Ofast", "-fopt-info-vec-missed says what is in the way.", 25},
		{"-O3 -fno-tree-vectorize", "Build it without -fno-tree-vectorize.", 50},
		{NULL, "Try -O3 -march=native, if it was built without.", 25}};
	for (size_t i = 0; i < G_N_ELEMENTS(builds); i++, begin_again()) {
		add_kernel("gcc 12.2.0", builds[i].flags, 10, 1, scalar);
		expect_count(1);
		assert_string_equal(expect(0, "not_vectorized", builds[i].percent)->advice,
				    builds[i].advice);
	}
}

static void counts_tell_bottlenecks_apart(void **state G_GNUC_UNUSED)
{
	const struct {
		struct mix mix;
		const char *property, *words;
		double percent;
	} loops[] = {{{300, 100, .bytes = 800, .trips = 5},
		      "not_vectorized",
		      "in a loop of 5 trips",
		      25},
		     {streaming, "low_ipc", "IPC ~0.4 with 0.08 flop a byte: it waits for memory.",
		      33.3},
		     {{5, .bytes = 10}, "low_ipc", "IPC ~0.05: it waits for memory.", 33.3},
		     {{40, 14, .divides = 7, .bytes = 56},
		      "low_ipc",
		      "every 14 cycles: it waits for the divider",
		      50},
		     {{75, 25, .bytes = 66}, "low_ipc", "each flop waits for the one before", 25},
		     {{80, 25, .bytes = 200},
		      "low_ipc",
		      "for memory, or each flop for the one before",
		      20},
		     {{.instructions = 20}, "low_ipc", "it mostly stalls", 33.3},
		     {{118, 40, .bytes = 320}, "not_vectorized", "one at a time", 50},
		     {.mix = {118, 40, .bytes = 105}},       // a recurrence
		     {.mix = {90, 500, 500, .bytes = 2400}}, // wide vectors at a low IPC
		     {.mix = {80, .bytes = 200}},            // may be branches
		     {.mix = {300, 10, .bytes = 800}},       // too few flops to matter
		     {.mix = {200, 400, 400, .bytes = 800}}};
	for (size_t i = 0; i < G_N_ELEMENTS(loops); i++, begin_again()) {
		add_kernel("gcc 12.2.0", "-O2", 10, 1, loops[i].mix);
		expect_count(loops[i].property != NULL);
		if (loops[i].property)
			assert_contains(expect(0, loops[i].property, loops[i].percent)->what,
					loops[i].words);
	}
}

static void loops_that_share_a_cost_give_way_to_the_one_around_them(void **state G_GNUC_UNUSED)
{
	add_kernel("gcc 12.2.0", "-O2", 6, 1, scalar);
	add_kernel("gcc 12.2.0", "-O2", 3.5, 3, scalar);
	add_kernel("gcc 12.2.0", "-O2", 0.5, 5, scalar); // each with too few samples of its own
	expect_count(3);
	assert_int_equal(expect(0, "not_vectorized", 30)->end_line, 22);
	assert_int_equal(expect(1, "not_vectorized", 17.5)->end_line, 40);
	assert_int_equal(expect(2, "not_vectorized", 2.5)->end_line, 40);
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

static void counts_of_other_work_support_nothing(void **state G_GNUC_UNUSED)
{
	add_kernel("gcc 12.2.0", "-O2", 10, 1, scalar);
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

static void hardware_counts_say_less(void **state G_GNUC_UNUSED)
{
	for (int role = ROLE_CYCLES; role <= ROLE_VECTOR_FLOPS; role++)
		profile_add(profile, TABLE_METRICS,
			    &(struct metric){"event", role, METRIC_MEASURED, .is_hardware = true});
	add_counted_by_hardware(0.3, 0.05);
	add_counted_by_hardware(3, 1);
	add_counted_by_hardware(0.8, 0.05);
	expect_count(2);
	assert_contains(expect(0, "low_ipc", 11.1)->what, "IPC 0.3: it mostly stalls");
	expect(1, "not_vectorized", 8.3);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(work_that_counts_show_to_be_even_is_not_to_be_dealt_out),
		TEST(unoptimised_code_is_one_finding),
		TEST(unknown_flags_are_not_taken_for_none),
		TEST(system_libraries_are_not_blamed),
		TEST(advice_on_vectors_fits_the_flags),
		TEST(counts_tell_bottlenecks_apart),
		TEST(loops_that_share_a_cost_give_way_to_the_one_around_them),
		TEST(small_scalar_routines_add_up),
		TEST(a_polling_loop_is_not_slow_code),
		TEST(counts_of_other_work_support_nothing),
		TEST(hardware_counts_say_less),
	};
	return RUN_TESTS(tests, argc, argv);
}
