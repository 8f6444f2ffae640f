// The findings about CPUs, states and code, on profiles that are put together in memory.
#include "tests/support/support.h"

#include "aggregate/findings/findings.h"

#include <string.h>

#define GIGA(amount) ((int64_t)((amount)*1e9))

enum {
	APP,
	LIBC
};

static struct profile *profile;
static struct overview overview;
static GArray *findings;
static int entry; // the context of the program's entry point

static int add_function(const char *name, enum function_kind kind, int module, int compiler)
{
	return profile_add(profile, TABLE_FUNCTIONS,
			   &(struct function){name, kind, module, module == APP ? 0 : NONE, 10,
					      NONE, compiler, false});
}

static int add_context(int parent, int function, int loop, int line)
{
	int frame =
		profile_add(profile, TABLE_FRAMES,
			    &(struct frame){function, function_at(profile, function)->file, line});
	int location =
		profile_add(profile, TABLE_LOCATIONS, &(struct location){0, loop, frame, 1, NULL});
	return profile_add(profile, TABLE_CONTEXTS, &(struct context){parent, location, NONE});
}

static struct row *add_row(enum view view, int function, double seconds)
{
	struct row row = {{view, NONE, function, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE},
			  {seconds, seconds, 250 * seconds, 250 * seconds},
			  .context = NONE};
	return row_at(profile, profile_add(profile, TABLE_ROWS, &row));
}

static int begin(void **state G_GNUC_UNUSED)
{
	profile = profile_create();
	profile_add(profile, TABLE_RUN, &(struct run){.source = RAW_CLOCK});
	profile_add(profile, TABLE_MODULES, &(struct module){.name = "app"});
	profile_add(profile, TABLE_MODULES,
		    &(struct module){.name = "libc.so.6", .is_system = true});
	profile_add(profile, TABLE_FILES, &(struct source_file){.path = "/src/app.c"});
	profile_add(profile, TABLE_METRICS, &(struct metric){.name = "time"});
	profile_add(profile, TABLE_METRICS, &(struct metric){.name = "calls"});
	entry = add_context(NONE, add_function("_start", FUNCTION_CODE, APP, NONE), NONE, 0);
	return 0;
}

static int end(void **state G_GNUC_UNUSED)
{
	if (findings)
		overview_deinit(&overview);
	g_clear_pointer(&findings, g_array_unref);
	profile_destroy(profile);
	return 0;
}

static void begin_again(void)
{
	end(NULL);
	begin(NULL);
}

static void expect_count(guint count)
{
	overview_init(&overview, profile, &(struct selection){0});
	findings = findings_find(profile, &overview);
	for (guint i = 0; findings->len != count && i < findings->len; i++)
		print_error("found: %s\n", g_array_index(findings, struct finding, i).what);
	assert_int_equal(findings->len, count);
}

static const struct finding *expect(guint index, const char *property, double percent)
{
	const struct finding *finding = &g_array_index(findings, struct finding, index);
	assert_string_equal(finding->property->name, property);
	assert_near(100 * finding->seconds / overview.all_s, percent, 0.1);
	return finding;
}

// A rank's threads, which all spend their 10 s alike. What is left over is time without a CPU.
struct plan {
	const char *host, *host_cpus, *cpus;
	int threads;
	double compute_s, mpi_s, wait_s, blocked_s;
	double yielded_s; // without a CPU in MPI calls
	double wall_s;    // if not 10
};

static void add_rank(struct plan plan)
{
	int process =
		profile_add(profile, TABLE_PROCESSES,
			    &(struct process){.rank = run_of(profile)->ranks++,
					      .host = plan.host ? plan.host : "node",
					      .host_cpus = plan.host_cpus ? plan.host_cpus : "0-7",
					      .mpi_state = RAW_MPI_NONE + 1,
					      .leads = true});
	double wall_s = plan.wall_s > 0 ? plan.wall_s : 10,
	       outside_s = wall_s - plan.compute_s - plan.mpi_s - plan.blocked_s;
	for (int number = 0; number < MAX(plan.threads, 1); number++) {
		profile_add(profile, TABLE_THREADS,
			    &(struct thread){.process = process,
					     .number = number,
					     .working = true,
					     .cpus = plan.cpus,
					     .wall_s = wall_s,
					     .user_s = plan.compute_s + plan.mpi_s - plan.yielded_s,
					     .waiting_s = outside_s + plan.yielded_s,
					     .blocked_s = plan.blocked_s,
					     .compute_s = plan.compute_s,
					     .mpi_s = plan.mpi_s,
					     .wait_s = plan.wait_s});
		add_row(VIEW_FUNCTIONS, add_function("work", FUNCTION_CODE, APP, NONE),
			plan.compute_s);
		add_row(VIEW_FUNCTIONS, add_function("MPI_Waitall", FUNCTION_MPI, NONE, NONE),
			plan.mpi_s);
		add_row(VIEW_FUNCTIONS, add_function(STATE_WAITING, FUNCTION_STATE, NONE, NONE),
			outside_s);
		add_row(VIEW_FUNCTIONS, add_function(STATE_BLOCKED, FUNCTION_STATE, NONE, NONE),
			plan.blocked_s);
	}
}

static void add_wait(int rank, double seconds, int late_rank, int activity, int cause_frame)
{
	int call = add_function("MPI_Waitall", FUNCTION_MPI, NONE, NONE),
	    caller = add_context(entry, add_function("halo", FUNCTION_CODE, APP, NONE), NONE, 49);
	struct row *site = add_row(VIEW_MPI, call, seconds);
	site->key.file = 0;
	site->key.line = 49;
	struct waiting wait = {(int)(site - row_at(profile, 0)),
			       add_context(caller, call, NONE, 0),
			       WAIT_LATE_SENDER,
			       .seconds = seconds,
			       .calls = 10,
			       .ranks = 1,
			       .rank = rank,
			       .rank_s = seconds,
			       .cause = {late_rank, NONE, activity, NONE, cause_frame, false},
			       .cause_ranks = 1,
			       .cause_rank_s = seconds};
	profile_add(profile, TABLE_WAITS, &wait);
}

static void a_shared_core_costs_its_rank_and_those_that_wait(void **state G_GNUC_UNUSED)
{
	add_rank((struct plan){.cpus = "1", .compute_s = 5, .mpi_s = 5, .wait_s = 5});
	add_rank((struct plan){.cpus = "02", .compute_s = 5});
	add_wait(0, 5, 1, RAW_WITHOUT_CPU, NONE);
	expect_count(1);
	const struct finding *finding = expect(0, "lost_cpu", 50);
	assert_int_equal(finding->cause_rank, 1);
	assert_int_equal(finding->line, 49);
	assert_string_equal(
		finding->what,
		"Rank 1 was ready to run but had no CPU for 50% of the time, which kept "
		"others waiting in MPI_Waitall (app.c:49).");
	assert_string_equal(finding->why, "Something else used CPU 5 of node.");
}

static void time_yielded_while_waiting_counts_once(void **state G_GNUC_UNUSED)
{
	add_rank((struct plan){
		.cpus = "1", .compute_s = 5, .mpi_s = 5, .wait_s = 5, .yielded_s = 5});
	add_rank((struct plan){.cpus = "2", .compute_s = 5});
	add_wait(0, 5, 1, RAW_WITHOUT_CPU, NONE);
	expect_count(1);
	assert_int_equal(expect(0, "lost_cpu", 50)->cause_rank, 1);
}

static void yielding_to_others_while_a_rank_works_is_no_loss(void **state G_GNUC_UNUSED)
{
	add_rank((struct plan){
		.cpus = "1", .compute_s = 5, .mpi_s = 5, .wait_s = 5, .yielded_s = 5});
	add_rank((struct plan){.cpus = "2", .compute_s = 10});
	add_wait(0, 5, 1, RAW_RAN, NONE);
	expect_count(1);
	expect(0, "late_sender", 25);
}

static void a_cpu_lost_during_transfers_counts(void **state G_GNUC_UNUSED)
{
	add_rank((struct plan){
		.cpus = "1", .compute_s = 2, .mpi_s = 8, .wait_s = 4, .yielded_s = 4});
	expect_count(1);
	expect(0, "lost_cpu", 20);
}

static void threads_on_one_core_win_what_the_host_has_room_for(void **state G_GNUC_UNUSED)
{
	static const struct {
		const char *host_cpus, *advice;
		double percent;
	} hosts[] = {{"0-7", "slot:PE=4 or --bind-to none", 75},
		     {"0-3", "slot:PE=2 and OMP_NUM_THREADS=2", 50}};
	for (size_t i = 0; i < G_N_ELEMENTS(hosts); i++, begin_again()) {
		add_rank((struct plan){NULL, hosts[i].host_cpus, "1", 4, .compute_s = 2.5});
		add_rank((struct plan){NULL, hosts[i].host_cpus, "2", 4, .compute_s = 2.5});
		expect_count(1);
		const struct finding *finding = expect(0, "bad_pinning", hosts[i].percent);
		assert_contains(finding->what, "4 threads of rank 0 are bound to CPU 0 of the");
		assert_contains(finding->what, "1 more group");
		assert_contains(finding->advice, hosts[i].advice);
	}
}

static void ranks_on_one_core_are_found_beside_unbound_ones(void **state G_GNUC_UNUSED)
{
	add_rank((struct plan){.cpus = "1", .compute_s = 5});
	add_rank((struct plan){.cpus = "1", .compute_s = 5});
	add_rank((struct plan){.cpus = "ff", .compute_s = 5, .mpi_s = 5, .wait_s = 5});
	add_wait(2, 5, 0, RAW_WITHOUT_CPU, NONE);
	expect_count(1);
	assert_contains(expect(0, "bad_pinning", 50)->what, "2 ranks are bound to CPU 0 of the 8");
}

static void ranks_on_other_hosts_share_nothing(void **state G_GNUC_UNUSED)
{
	add_rank((struct plan){"a", .cpus = "1", .compute_s = 5});
	add_rank((struct plan){"b", .cpus = "1", .compute_s = 5});
	expect_count(1);
	assert_contains(expect(0, "lost_cpu", 50)->what, "2 ranks");
}

static void threads_that_live_in_turn_share_nothing(void **state G_GNUC_UNUSED)
{
	add_rank((struct plan){.cpus = "1", .threads = 2, .compute_s = 2.5, .wall_s = 5});
	add_rank((struct plan){.cpus = "2", .compute_s = 10});
	expect_count(1);
	expect(0, "lost_cpu", 25);
}

static void a_stranger_on_a_crowded_core_is_told_apart(void **state G_GNUC_UNUSED)
{
	add_rank((struct plan){.cpus = "1", .threads = 2, .compute_s = 2.5});
	expect_count(2);
	expect(0, "lost_cpu", 50);
	expect(1, "bad_pinning", 25);
}

static void taking_turns_wins_nothing(void **state G_GNUC_UNUSED)
{
	add_rank((struct plan){NULL, "0-1", "3", 4, .compute_s = 5});
	expect_count(1);
	assert_contains(expect(0, "oversubscribed", 0)->advice, "OMP_NUM_THREADS=2");
}

static void threads_that_often_sleep_are_not_called_too_many(void **state G_GNUC_UNUSED)
{
	add_rank((struct plan){NULL, "0-1", "3", 3, .compute_s = 2, .blocked_s = 4});
	expect_count(1);
	assert_string_equal(g_array_index(findings, struct finding, 0).property->name, "lost_cpu");
}

// The same waits cost nothing where they leave the CPU to useful work.
static void too_many_ranks_cost_the_cpu_time_that_they_spin_away(void **state G_GNUC_UNUSED)
{
	for (int yields = 0; yields < 2; yields++, begin_again()) {
		for (int rank = 0; rank < 4; rank++) {
			add_rank((struct plan){NULL, "0-1", "3", .compute_s = yields ? 5 : 3,
					       .mpi_s = 4, .wait_s = 4,
					       .yielded_s = yields ? 4 : 2});
			add_wait(rank, 4, (rank + 1) % 4, RAW_WITHOUT_CPU, NONE);
		}
		expect_count(1);
		assert_contains(expect(0, "oversubscribed", yields ? 0 : 40)->advice,
				"at most 2 ranks");
	}
}

static int add_loop(int function, int parent, int line, int end_line)
{
	return profile_add(profile, TABLE_LOOPS,
			   &(struct loop){function, parent, 1, 0, line, end_line, 0, 0});
}

static void add_state(const char *name, int near, double seconds)
{
	int state = add_function(name, FUNCTION_STATE, NONE, NONE),
	    context = add_context(near, state, NONE, 0);
	struct row *row = add_row(VIEW_STATES, state, seconds);
	row->key.caller = context_function(profile, context_in_user_code(profile, near));
	row->context = context;
}

static void kernel_time_is_placed_as_deep_as_most_of_it_lies(void **state G_GNUC_UNUSED)
{
	static const struct {
		double in_loop[2], elsewhere[2]; // two lines of one routine, and two other routines
		const char *place;
	} cases[] = {{{3, 0.5}, {0.25, 0.25}, "mostly near output (app.c:21)."},
		     {{1.5, 1.5}, {0.5, 0.5}, "mostly near output (app.c:20-24)."},
		     {{0.5, 0.5}, {1.5, 1.5}, "kernel near main (app.c:90)."}};
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++, begin_again()) {
		add_rank((struct plan){.compute_s = 10});
		int step = add_context(entry, add_function("main", FUNCTION_CODE, APP, NONE), NONE,
				       90);
		int output = add_function("output", FUNCTION_CODE, APP, NONE),
		    loop = add_loop(output, NONE, 20, 24);
		for (int j = 0; j < 2; j++) {
			add_state(STATE_KERNEL, add_context(step, output, loop, 21 + j),
				  cases[i].in_loop[j]);
			add_state(STATE_KERNEL,
				  add_context(step, add_function("other", FUNCTION_CODE, APP, NONE),
					      NONE, 60),
				  cases[i].elsewhere[j]);
		}
		expect_count(1);
		assert_contains(expect(0, "kernel_time", 40)->what, cases[i].place);
	}
}

static int add_sleep(double seconds)
{
	int context = add_context(entry, add_function("nap", FUNCTION_CODE, APP, NONE), NONE, 33);
	add_state(STATE_BLOCKED, context, seconds);
	return context;
}

static void only_a_long_sleep_is_a_finding(void **state G_GNUC_UNUSED)
{
	add_rank((struct plan){.compute_s = 7, .blocked_s = 3});
	add_sleep(3);
	expect_count(1);
	assert_int_equal(expect(0, "blocked", 30)->line, 33);
	begin_again();
	add_rank((struct plan){.compute_s = 9.5, .blocked_s = 0.5});
	add_sleep(0.5);
	expect_count(0);
}

static void threads_that_hand_work_to_each_other_are_not_blocked(void **state G_GNUC_UNUSED)
{
	add_rank((struct plan){.threads = 2, .compute_s = 5, .blocked_s = 5});
	add_sleep(10);
	expect_count(0);
}

static void a_sleep_that_a_wait_names_is_reported_once(void **state G_GNUC_UNUSED)
{
	add_rank((struct plan){.compute_s = 6, .mpi_s = 4, .wait_s = 4});
	add_rank((struct plan){.compute_s = 6, .blocked_s = 4});
	int nap = add_sleep(4);
	add_wait(0, 4, 1, RAW_BLOCKED, (int)(context_frame(profile, nap) - frame_at(profile, 0)));
	expect_count(1);
	expect(0, "late_sender", 20);
}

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
	row->pace =
		pace_pack(&(struct pace){seconds, seconds, seconds, row->time.samples,
					 2e9 * seconds, (double)work.of[WORK_INSTRUCTIONS],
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
		waiting_at(profile, 0)->cause.context = context;
		waiting_at(profile, 0)->cause.is_shared = true;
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

static void counts_tell_ailments_apart(void **state G_GNUC_UNUSED)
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
			    &(struct metric){"event", role, METRIC_MEASURED, true});
	add_counted_by_hardware(0.3, 0.05);
	add_counted_by_hardware(3, 1);
	add_counted_by_hardware(0.8, 0.05);
	expect_count(2);
	assert_contains(expect(0, "low_ipc", 11.1)->what, "IPC 0.3: it mostly stalls");
	expect(1, "not_vectorized", 8.3);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, begin, end)

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(a_shared_core_costs_its_rank_and_those_that_wait),
		TEST(time_yielded_while_waiting_counts_once),
		TEST(yielding_to_others_while_a_rank_works_is_no_loss),
		TEST(a_cpu_lost_during_transfers_counts),
		TEST(threads_on_one_core_win_what_the_host_has_room_for),
		TEST(ranks_on_one_core_are_found_beside_unbound_ones),
		TEST(ranks_on_other_hosts_share_nothing),
		TEST(threads_that_live_in_turn_share_nothing),
		TEST(a_stranger_on_a_crowded_core_is_told_apart),
		TEST(taking_turns_wins_nothing),
		TEST(threads_that_often_sleep_are_not_called_too_many),
		TEST(too_many_ranks_cost_the_cpu_time_that_they_spin_away),
		TEST(kernel_time_is_placed_as_deep_as_most_of_it_lies),
		TEST(only_a_long_sleep_is_a_finding),
		TEST(threads_that_hand_work_to_each_other_are_not_blocked),
		TEST(a_sleep_that_a_wait_names_is_reported_once),
		TEST(work_that_counts_show_to_be_even_is_not_to_be_dealt_out),
		TEST(unoptimised_code_is_one_finding),
		TEST(unknown_flags_are_not_taken_for_none),
		TEST(system_libraries_are_not_blamed),
		TEST(advice_on_vectors_fits_the_flags),
		TEST(counts_tell_ailments_apart),
		TEST(loops_that_share_a_cost_give_way_to_the_one_around_them),
		TEST(small_scalar_routines_add_up),
		TEST(a_polling_loop_is_not_slow_code),
		TEST(counts_of_other_work_support_nothing),
		TEST(hardware_counts_say_less),
	};
	return RUN_TESTS(tests, argc, argv);
}
