// The findings about time in which the program did not run: without a CPU, in the kernel, asleep.
#include "tests/analysis/findings_support.h"

static void a_shared_core_costs_its_rank_and_those_that_wait(void **state G_GNUC_UNUSED)
{
	add_rank((struct plan){.cpus = "1", .compute_s = 5, .mpi_s = 5, .wait_s = 5});
	add_rank((struct plan){.cpus = "02", .compute_s = 5});
	add_wait(0, 5, 1, RAW_WITHOUT_CPU, NONE);
	expect_count(1);
	const struct finding *finding = expect(0, "lost_cpu", 50);
	assert_int_equal(finding->cause_rank, 1);
	assert_int_equal(finding->line, 49);
	assert_string_equal(finding->what, "Rank 1 was ready to run but had no CPU, which kept "
					   "others waiting in MPI_Waitall (app.c:49).");
	assert_string_equal(finding->why, "Something else used CPU 5 of node.");
}

static void a_small_loss_of_cpu_is_only_a_caution(void **state G_GNUC_UNUSED)
{
	add_rank((struct plan){.cpus = "1", .compute_s = 9, .mpi_s = 1, .wait_s = 1});
	add_rank((struct plan){.cpus = "02", .compute_s = 9});
	add_wait(0, 1, 1, RAW_WITHOUT_CPU, NONE);
	expect_count(0);
	assert_true(findings_leave_out_lost_cpu(profile, &overview));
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

	// Nested teams of two: that setting is already in force.
	begin_again();
	add_rank((struct plan){NULL, "0-1", "3", 4, .compute_s = 5});
	for_each (struct thread, thread, profile->tables[TABLE_THREADS])
		thread->largest_team = 2;
	expect_count(1);
	assert_contains(expect(0, "oversubscribed", 0)->advice, "OMP_WAIT_POLICY=passive");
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
			add_state(state_names[STATE_KERNEL],
				  add_context(step, output, loop, 21 + j), cases[i].in_loop[j]);
			add_state(state_names[STATE_KERNEL],
				  add_context(step, add_function("other", FUNCTION_CODE, APP, NONE),
					      NONE, 60),
				  cases[i].elsewhere[j]);
		}
		expect_count(1);
		assert_contains(expect(0, "kernel_time", 40)->what, cases[i].place);
	}
}

static void code_from_a_header_passes_the_blame_to_its_caller(void **state G_GNUC_UNUSED)
{
	add_rank((struct plan){.compute_s = 10});
	int grow = add_context(entry, add_function("grow", FUNCTION_CODE, APP, NONE), NONE, 33),
	    resize = add_function("std::vector<double>::resize", FUNCTION_CODE, APP, NONE);
	function_at(profile, resize)->file = profile_add(
		profile, TABLE_FILES, &(struct source_file){.path = "/usr/include/c++/12/vector"});
	add_state(state_names[STATE_KERNEL], add_context(grow, resize, NONE, 900), 4);
	expect_count(1);
	assert_contains(expect(0, "kernel_time", 40)->what, "near grow (app.c:33).");
}

static int add_sleep(double seconds)
{
	int context = add_context(entry, add_function("nap", FUNCTION_CODE, APP, NONE), NONE, 33);
	add_state(state_names[STATE_BLOCKED], context, seconds);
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

static int add_call_in_module(int parent, const char *path, const char *name)
{
	int module = profile_add(profile, TABLE_MODULES, &(struct module){path, .name = name});
	return add_context(parent, add_function("call", FUNCTION_CODE, module, NONE), NONE, 0);
}

static void a_constructors_sleep_is_a_finding_unless_it_is_packaged(void **state G_GNUC_UNUSED)
{
	for (int is_own = 0; is_own < 2; is_own++, begin_again()) {
		add_rank((struct plan){.compute_s = 7, .blocked_s = 3});
		int linker = add_call_in_module(NONE, "/lib/ld-linux.so.2", "ld-linux.so.2"),
		    constructor = add_call_in_module(
			    linker, is_own ? "/home/libnet.so" : "/usr/lib/libnet.so", "libnet.so");
		add_state(state_names[STATE_BLOCKED], constructor, 3);
		expect_count(is_own);
	}
}

static void page_faults_are_not_placed_in_the_allocator(void **state G_GNUC_UNUSED)
{
	add_rank((struct plan){.compute_s = 10});
	int step = add_function("step", FUNCTION_CODE, APP, NONE),
	    allocates = add_context(add_context(entry, step, NONE, 20),
				    add_function("calloc", FUNCTION_CODE, LIBC, NONE), NONE, 0);
	profile_add(profile, TABLE_MEMORY,
		    &(struct memory_row){step, 0, 20, allocates, .refault_s = 3});
	profile_add(profile, TABLE_MEMORY,
		    &(struct memory_row){step, 0, 30, add_context(entry, step, NONE, 30),
					 .refault_s = 2});
	expect_count(1);
	assert_int_equal(expect(0, "page_faults", 20)->line, 30);
}

static void page_faults_of_many_routines_are_one_finding(void **state G_GNUC_UNUSED)
{
	add_rank((struct plan){.compute_s = 10});
	for (int i = 1; i <= 4; i++) {
		int routine = add_function(text("temporary_%d", i), FUNCTION_CODE, APP, NONE);
		profile_add(profile, TABLE_MEMORY,
			    &(struct memory_row){routine, 0, i,
						 add_context(entry, routine, NONE, i),
						 .refault_s = 0.05 * i});
	}
	expect_count(1);
	assert_contains(expect(0, "page_faults", 5)->what, "temporary_4 (app.c:4) and other");
	assert_contains(expect(0, "page_faults", 5)->advice, "MALLOC_TRIM_THRESHOLD_");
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

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(a_shared_core_costs_its_rank_and_those_that_wait),
		TEST(a_small_loss_of_cpu_is_only_a_caution),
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
		TEST(code_from_a_header_passes_the_blame_to_its_caller),
		TEST(only_a_long_sleep_is_a_finding),
		TEST(a_constructors_sleep_is_a_finding_unless_it_is_packaged),
		TEST(page_faults_are_not_placed_in_the_allocator),
		TEST(page_faults_of_many_routines_are_one_finding),
		TEST(threads_that_hand_work_to_each_other_are_not_blocked),
		TEST(a_sleep_that_a_wait_names_is_reported_once),
	};
	return RUN_TESTS(tests, argc, argv);
}
