// What a merge makes of known raw files.
#include "aggregate/import/reconcile.h"
#include "tests/support/support.h"
#include "tests/support/synthetic.h"

#include <signal.h>

static const double EXACT = 1e-6;

static void write_rank(const char *profile, int rank, int size, const char *stacks)
{
	synthetic_write(
		text("%s/raw/%d.raw", profile, rank),
		&(struct synthetic_process){rank, size, RAW_EXITED, .threads = {{stacks, 0}}});
}

static double function_value(json_t *report, const char *name, const char *key)
{
	return number_of(row_of(report, "functions", "name", name), key);
}

static double sum_of(json_t *report, const char *table, const char *key)
{
	double sum = 0;
	for (size_t i = 0; i < json_array_size(json_object_get(report, table)); i++)
		sum += number_of(json_array_get(json_object_get(report, table), i), key);
	return sum;
}

static void recursion_counts_once_in_total(void **state G_GNUC_UNUSED)
{
	write_rank("p", 0, 1, "main;solve;solve;step;solve 10\nmain;solve 5\nmain 1");
	json_t *report = report_json("p");
	assert_near(function_value(report, "[solve]", "self_s"), 0.015, EXACT);
	assert_near(function_value(report, "[solve]", "total_s"), 0.015, EXACT);
	assert_near(function_value(report, "[step]", "total_s"), 0.010, EXACT);
	assert_near(function_value(report, "[main]", "total_s"), 0.016, EXACT);
}

static void spread_covers_ranks_that_lack_the_function(void **state G_GNUC_UNUSED)
{
	write_rank("p", 0, 3, "main;flux 100\nmain;MPI_Waitall 500");
	write_rank("p", 1, 3, "main;flux 200\nmain;remesh 400");
	write_rank("p", 2, 3, "main;flux 600");
	json_t *report = report_json("p");
	assert_near(function_value(report, "[flux]", "min_s"), 0.1, EXACT);
	assert_near(function_value(report, "[flux]", "mean_s"), 0.3, EXACT);
	assert_near(function_value(report, "[flux]", "max_s"), 0.6, EXACT);
	assert_near(function_value(report, "[flux]", "slowest_rank"), 2, 0);
	assert_near(function_value(report, "[remesh]", "min_s"), 0, 0);
	assert_near(function_value(report, "MPI_Waitall", "slowest_rank"), 0, 0);
	assert_string_equal(string_of(row_of(report, "mpi", "call", "MPI_Waitall"), "caller"),
			    "[main]");
}

static void ranks_and_threads_can_be_selected(void **state G_GNUC_UNUSED)
{
	for (int rank = 0; rank < 3; rank++)
		synthetic_write(text("p/raw/%d.raw", rank),
				&(struct synthetic_process){
					rank, 3, RAW_EXITED,
					.threads = {{text("main;a %d", 100 * (rank + 1)), 0},
						    {"work;a 7", 0}}});
	assert_near(function_value(report_json("p"), "[a]", "self_s"), 0.621, EXACT);
	assert_near(function_value(report_json("p --rank 0,2"), "[a]", "self_s"), 0.414, EXACT);
	json_t *report = report_json("p --rank 1-2 --thread 1");
	assert_near(function_value(report, "[a]", "self_s"), 0.014, EXACT);
	assert_near(function_value(report, "[a]", "mean_s"), 0.007, EXACT);
	assert_null(find_row(report, "functions", "name", "[main]"));
	assert_int_equal(shell("sample-report p --rank 3").status, 1);
}

static void idle_threads_keep_their_blocked_time_to_themselves(void **state G_GNUC_UNUSED)
{
	synthetic_write(
		"p/raw/0.raw",
		&(struct synthetic_process){0, 1, RAW_EXITED,
					    .threads = {{"main 800", 200}, {"progress 1", 999}}});
	json_t *report = report_json("p");
	assert_near(function_value(report, "[blocked]", "self_s"), 0.2, EXACT);
	assert_near(function_value(report, "[main]", "total_s"), 0.8, EXACT);
	assert_near(sum_of(report, "threads", "blocked_s"), 1.199, EXACT);
	assert_near(number_of(json_object_get(report, "run"), "threads_per_rank"), 1, 0);
}

static void spinning_in_openmp_is_not_called_compute(void **state G_GNUC_UNUSED)
{
	write_rank("p", 0, 1, "main;solve 700\nmain;libgomp.so.1 300");
	assert_contains(must("sample-report p").out, "Compute 70%, OpenMP library 30%.");
}

static void a_funnel_for_waits_is_split_by_its_callers(void **state G_GNUC_UNUSED)
{
	write_rank("p", 0, 1,
		   "main;a;left;funnel;MPI_Wait 300\nmain;b;left;funnel;MPI_Wait "
		   "300\nmain;right;funnel;MPI_Wait 400");
	json_t *site = row_of(report_json("p"), "mpi", "call", "MPI_Wait");
	assert_true(g_str_has_prefix(string_of(site, "path"), "[funnel] <- [left]"));
	assert_near(number_of(row_of(site, "callers", "function", "[left]"), "time_s"), 0.6, EXACT);
	assert_contains(must("sample-report p --view mpi").out, "<- [right]");
}

static void library_time_is_traced_to_the_users_code(void **state G_GNUC_UNUSED)
{
	write_rank("p", 0, 1,
		   "main;source;libm.so.6 600\nmain;source;libm.so.6;libc.so.6 100\nmain 300");
	json_t *library = row_of(report_json("p"), "libraries", "module", "libm.so.6");
	assert_string_equal(string_of(library, "function"), "[source]");
	assert_near(number_of(library, "self_s"), 0.6, EXACT);
	assert_contains(must("sample-report p | tr -s ' '").out,
			"70.0% 0.70 [libm.so.6] <- [source]");
}

static void a_sleeping_openmp_worker_is_not_idle(void **state G_GNUC_UNUSED)
{
	synthetic_write("p/raw/0.raw",
			&(struct synthetic_process){0, 1, RAW_EXITED,
						    .threads = {{.stacks = "main 1000"},
								{"libgomp.so.1;work 10", 990}}});
	assert_near(function_value(report_json("p"), "[blocked]", "self_s"), 0.99, EXACT);
}

static void the_rank_that_failed_comes_before_its_victims(void **state G_GNUC_UNUSED)
{
	for (int rank = 0; rank < 2; rank++)
		synthetic_write(text("p/raw/%d.raw", rank),
				&(struct synthetic_process){rank, 2, RAW_SIGNALLED,
							    rank ? SIGSEGV : SIGTERM,
							    .threads = {{.stacks = "main 10"}}});
	assert_contains(must("sample-report p").out,
			"! Rank 1 died of SIGSEGV.\n! Rank 0 died of SIGTERM.\n");
}

static const char *random_stacks(GRand *random, int *total_ms)
{
	g_autoptr(GString) stacks = g_string_new(NULL);
	for (int lines = g_rand_int_range(random, 1, 30); lines--;) {
		g_string_append(stacks, "main");
		for (int depth = g_rand_int_range(random, 0, 8); depth--;)
			g_string_append_printf(stacks, ";f%d", g_rand_int_range(random, 0, 6));
		int ms = g_rand_int_range(random, 1, 5000);
		g_string_append_printf(stacks, "%s %d\n",
				       g_rand_int_range(random, 0, 4) ? "" : ";MPI_Wait", ms);
		*total_ms += ms;
	}
	return text("%s", stacks->str);
}

// Writes the same ranks into p and, under names that sort in another order, into shuffled.
static double write_random_job(guint32 seed)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	int size = g_rand_int_range(random, 1, 9), total_ms = 0;
	must("rm -rf p shuffled");
	for (int rank = 0; rank < size; rank++) {
		struct synthetic_process process = {rank, size, .ending = RAW_EXITED};
		for (int i = g_rand_int_range(random, 1, 4); i--;) {
			process.threads[i].stacks = random_stacks(random, &total_ms);
		}
		synthetic_write(text("p/raw/%d.raw", rank), &process);
		synthetic_write(text("shuffled/raw/%u.raw", g_rand_int(random)), &process);
	}
	return total_ms / 1000.0;
}

static void totals_are_conserved_in_every_view(void **state G_GNUC_UNUSED)
{
	for (guint32 seed = 1; seed <= 25; seed++) {
		double total = write_random_job(seed);
		json_t *report = report_json("p");
		assert_near(sum_of(report, "functions", "self_s"), total, EXACT);
		assert_near(sum_of(report, "modules", "self_s"), total, EXACT);
		assert_near(sum_of(report, "tree", "self_s"), total, EXACT);
		assert_near(sum_of(report, "threads", "wall_s"), total, EXACT);
		assert_near(sum_of(report, "ranks", "compute_s") + sum_of(report, "mpi", "time_s"),
			    total, EXACT);
		assert_near(function_value(report, "[main]", "total_s"), total, EXACT);
	}
}

static void the_order_of_ranks_does_not_matter(void **state G_GNUC_UNUSED)
{
	static const char *const tables[] = {"functions", "modules", "tree",   "callers",
					     "mpi",       "ranks",   "threads"};
	for (guint32 seed = 101; seed <= 125; seed++) {
		write_random_job(seed);
		json_t *straight = report_json("p"), *shuffled = report_json("shuffled");
		for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
			if (!json_equal(json_object_get(straight, tables[i]),
					json_object_get(shuffled, tables[i])))
				fail_msg("seed %u: %s differ", seed, tables[i]);
	}
}

static struct reconciled_times reconciled_with_samples(struct raw_thread thread,
						       uint64_t sampled_ns)
{
	g_autoptr(GArray) nodes = g_array_new(FALSE, TRUE, sizeof(struct raw_node));
	g_autoptr(GArray) sites = g_array_new(FALSE, TRUE, sizeof(struct raw_site));
	g_array_append_vals(
		nodes,
		(struct raw_node[]){
			{0}, {.kind = RAW_CELL, .which = RAW_SAMPLED_NS, .value = sampled_ns}},
		2);
	thread.nodes = nodes;
	thread.sites = sites;
	return reconcile_times(&thread, 250);
}

static void kernel_time_is_no_functions_own(void **state G_GNUC_UNUSED)
{
	struct raw_thread thread = {.source = RAW_CLOCK,
				    .wall_ns = 10e9,
				    .cpu_ns = 8e9,
				    .user_ticks_ns = 6e9,
				    .kernel_ticks_ns = 2e9,
				    .no_cpu_ns = 5e8};
	struct reconciled_times times = reconciled_with_samples(thread, 6e9);
	assert_near(times.sample_scale, 1, EXACT);
	assert_near(times.unplaced[STATE_KERNEL], 2e9, 1);
	assert_near(times.unplaced[STATE_NO_CPU], 5e8, 1);
	assert_near(times.unplaced[STATE_BLOCKED], 15e8, 1);
}

// In 10 s, of which 1 s asleep, a thread has 4 s of samples in its code and 3 s in the sampler's.
static struct reconciled_times reconciled_with_calls(const struct raw_site *site)
{
	g_autoptr(GArray) nodes = g_array_new(FALSE, TRUE, sizeof(struct raw_node));
	g_autoptr(GArray) sites = g_array_new(FALSE, TRUE, sizeof(struct raw_site));
	const struct raw_node list[] = {
		{0},
		{.kind = RAW_CELL, .which = RAW_SAMPLED_NS, .value = 4e9},
		{.kind = RAW_MARK, .which = RAW_MARK_PROFILER},
		{.parent = 2, .kind = RAW_CELL, .which = RAW_SAMPLED_NS, .value = 3e9},
		{.kind = RAW_CALL},
		{.parent = 4, .kind = RAW_CELL, .which = RAW_SAMPLED_NS, .value = 2e9}};
	struct raw_thread thread = {.nodes = g_array_append_vals(nodes, list, G_N_ELEMENTS(list)),
				    .sites = g_array_append_vals(sites, site, 1),
				    .source = RAW_CLOCK,
				    .wall_ns = 10e9,
				    .cpu_ns = 9e9,
				    .user_ticks_ns = 9e9,
				    .outside_blocked_ns = 1e9};
	return reconcile_times(&thread, 250);
}

static void other_functions_do_not_pay_for_what_timers_and_samples_share(void **state G_GNUC_UNUSED)
{
	static const struct {
		double timer_s, own_share, blocked_s;
	} cases[] = {{2, 1, 1}, {3.5, 0.5, 1}, {4.5, 0.5, 0}};
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		struct raw_site site = {"MPI_Send", .ns = cases[i].timer_s * 1e9};
		struct reconciled_times times = reconciled_with_calls(&site);
		assert_near(times.sample_scale, 1, EXACT);
		assert_near(times.unplaced[STATE_BLOCKED] / 1e9, cases[i].blocked_s, EXACT);
		assert_near(times.own_share, cases[i].own_share, EXACT);
		assert_near(times.calls[TIME_MPI] / 1e9, cases[i].timer_s, EXACT);
	}
}

static void a_wait_for_a_cpu_that_no_sample_saw_is_not_spread(void **state G_GNUC_UNUSED)
{
	g_autoptr(GArray) nodes = g_array_new(FALSE, TRUE, sizeof(struct raw_node));
	g_autoptr(GArray) sites = g_array_new(FALSE, TRUE, sizeof(struct raw_site));
	const struct raw_node list[] = {{0},
					{.kind = RAW_CELL, .which = RAW_SAMPLED_NS, .value = 4e9}};
	struct raw_thread thread = {
		.nodes = g_array_append_vals(nodes, list, G_N_ELEMENTS(list)),
		.sites = g_array_append_vals(sites, &(struct raw_site){.name = "MPI_Send"}, 1),
		.source = RAW_CLOCK,
		.wall_ns = 7e9,
		.cpu_ns = 4e9,
		.user_ticks_ns = 4e9,
		.no_cpu_ns = 3e9};
	struct reconciled_times times = reconcile_times(&thread, 250);
	assert_near(times.sample_scale, 1, EXACT);
	assert_near(times.unplaced[STATE_NO_CPU] / 1e9, 3, EXACT);
}

static void time_without_samples_is_not_spread_over_the_rest(void **state G_GNUC_UNUSED)
{
	struct raw_thread thread = {
		.source = RAW_CLOCK, .wall_ns = 10e9, .cpu_ns = 10e9, .user_ticks_ns = 10e9};
	struct reconciled_times times = reconciled_with_samples(thread, 4e9);
	assert_near(times.sample_scale, 1, EXACT);
	assert_near(times.unplaced[STATE_UNSAMPLED], 6e9, 1);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(recursion_counts_once_in_total),
		SCRATCH_TEST(spread_covers_ranks_that_lack_the_function),
		SCRATCH_TEST(ranks_and_threads_can_be_selected),
		SCRATCH_TEST(idle_threads_keep_their_blocked_time_to_themselves),
		SCRATCH_TEST(spinning_in_openmp_is_not_called_compute),
		SCRATCH_TEST(a_funnel_for_waits_is_split_by_its_callers),
		SCRATCH_TEST(library_time_is_traced_to_the_users_code),
		SCRATCH_TEST(a_sleeping_openmp_worker_is_not_idle),
		SCRATCH_TEST(the_rank_that_failed_comes_before_its_victims),
		SCRATCH_TEST(totals_are_conserved_in_every_view),
		SCRATCH_TEST(the_order_of_ranks_does_not_matter),
		cmocka_unit_test(kernel_time_is_no_functions_own),
		cmocka_unit_test(other_functions_do_not_pay_for_what_timers_and_samples_share),
		cmocka_unit_test(a_wait_for_a_cpu_that_no_sample_saw_is_not_spread),
		cmocka_unit_test(time_without_samples_is_not_spread_over_the_rest),
	};
	return RUN_TESTS(tests, argc, argv);
}
