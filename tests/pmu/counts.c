// Counts from the hardware source, against programs whose instructions are known.
#include "analysis/rates.h"
#include "profile/database.h"
#include "tests/pmu/machine.h"

#include <stdio.h>

// A function's count is off by up to a period at each end, so each needs some 50 samples. A real
// CPU gets through more instructions in that time.
static int millions(int in_guest)
{
	return machine_is_guest() ? in_guest : 20 * in_guest;
}

static double instructions_of(json_t *report, const char *function)
{
	return number_of(function_of(report, function), "instructions");
}

static json_t *totals_of(json_t *report, size_t row)
{
	json_t *totals = json_array_get(json_object_get(report, "counters"), row);
	assert_non_null(totals);
	return totals;
}

static json_t *events_of(json_t *row)
{
	return json_object_get(row, "events");
}

static void assert_calls(json_t *report, const char *call, int calls)
{
	json_t *row = row_of(report, "mpi", "call", call);
	assert_int_equal(number_of(row, "calls"), calls);
	assert_int_equal(number_of(row, "line"), line_of("../pmu/programs/ranks.c", call));
}

static void mpi_job_is_counted(void **state G_GNUC_UNUSED)
{
	double each = 1e6 * millions(400);
	struct outcome run = machine_profile(text("-r 1000 mpirun -np 2 ranks %d", millions(400)));
	json_t *report = machine_report("");
	assert_string_equal(string_of(run_in(report), "source"), "hardware");
	assert_string_equal(string_of(run_in(report), "counts"), "hardware");
	assert_int_equal(number_of(run_in(report), "ranks"), 2);
	assert_within_pct(number_of(run_in(report), "complete_stacks_pct"), 100, 1);
	assert_calls(report, "MPI_Barrier", 2 * 4);
	assert_calls(report, "MPI_Allreduce", 2 * 25);
	assert_true(number_of(function_of(report, "MPI_Allreduce"), "instructions") > 0);
	assert_within_pct(instructions_of(report, "shared_work"), 2 * each, 5);
	assert_within_pct(instructions_of(report, "extra_work"), each / 4, 5);

	json_t *job = totals_of(report, 0), *first = totals_of(report, 1),
	       *second = totals_of(report, 2);
	assert_true(json_is_null(json_object_get(job, "rank")));
	assert_int_equal(number_of(second, "rank"), 1);
	assert_true(number_of(first, "instructions") > each);
	assert_true(number_of(second, "instructions") > 1.25 * each);
	assert_near(number_of(first, "instructions") + number_of(second, "instructions"),
		    number_of(job, "instructions"), 2);

	json_t *rank = machine_report("--rank 0");
	assert_within_pct(instructions_of(rank, "shared_work"), each, 5);
	assert_within_pct(number_of(function_of(rank, "shared_work"), "self_s"),
			  number_after(run.out, "rank 0 shared "), 5);
	assert_null(find_row(rank, "functions", "name", "extra_work"));
}

static void functions_and_totals_match_the_program(void **state G_GNUC_UNUSED)
{
	double all = 1e6 * millions(1200);
	struct outcome run = machine_profile(text("known %d", millions(1200)));
	json_t *report = machine_report("");
	assert_within_pct(instructions_of(report, "heavy"), 0.75 * all, 5);
	assert_within_pct(instructions_of(report, "light"), 0.25 * all, 5);
	assert_within_pct(number_of(function_of(report, "heavy"), "self_s"),
			  number_after(run.out, "heavy took "), 5);
	assert_within_pct(number_of(function_of(report, "light"), "self_s"),
			  number_after(run.out, "light took "), 5);
	// Beyond the program's own there are only those of the samples.
	double total = number_of(totals_of(report, 0), "instructions");
	assert_true(total >= all * (machine_is_guest() ? 1 : 0.99));
	assert_within_pct(total, all, 1);
	assert_contains(machine_must("sample-report profile --view counters").out, "instructions");
	if (!machine_is_guest())
		return;
	assert_within_pct(number_of(function_of(report, "heavy"), "ipc"), 1.0, 5);
	assert_within_pct(number_of(function_of(report, "light"), "ipc"), 1.0, 5);
	assert_within_pct(number_of(totals_of(report, 0), "ipc"), 1.0, 0.5);
	assert_within_pct(number_of(totals_of(report, 0), "counted_pct"), 100, 0.01);
	assert_lacks(text_of(report, "hints"), "scaled");
}

// No report shows how many samples an event had, so this reads the profile itself.
static double samples_of(enum metric_role role)
{
	write_file("profile.base64", machine_must("base64 profile/profile.db").out);
	must("base64 -d profile.base64 >copy.db");
	g_autoptr(Profile) profile = database_read("copy.db", false, NULL);
	assert_non_null(profile);
	struct totals totals = {0};
	for (int id = 0; id < profile_count(profile, TABLE_ROWS); id++)
		if (row_at(profile, id)->key.view == VIEW_FUNCTIONS)
			totals_add_row(&totals, profile, row_at(profile, id), false);
	int metric = metric_with_role(profile, role);
	assert_int_not_equal(metric, NONE);
	return totals.events[metric - METRIC_FIRST_EVENT].samples;
}

static void periods_adapt_to_the_chosen_rate(void **state G_GNUC_UNUSED)
{
	struct outcome run = machine_profile(text("-r 500 known %d", millions(800)));
	double seconds =
		number_after(run.out, "heavy took ") + number_after(run.out, "light took ");
	assert_within_pct(samples_of(ROLE_CYCLES) / seconds, 500, 10);
	assert_within_pct(samples_of(ROLE_INSTRUCTIONS) / seconds, 500, 10);
}

// System calls leave few cycles for each sample, which must not be taken for costly samples.
static void rate_holds_after_a_spell_in_the_kernel(void **state G_GNUC_UNUSED)
{
	struct outcome run = machine_profile(text("-r 4000 known %d kernel", millions(100)));
	json_t *report = machine_report("");
	assert_within_pct(number_of(function_of(report, "heavy"), "samples") /
				  number_after(run.out, "heavy took "),
			  4000, 15);
	assert_lacks(text_of(report, "warnings"), "rate was lowered");
}

// Each spelling of the raw code for retired instructions is an event of its own.
static const char *instructions_spelled(int way)
{
	bool is_arm = !strcmp(machine_must("uname -m").out, "aarch64\n");
	return text("r%0*x", way + 2, is_arm ? 0x08 : 0xc0);
}

static void events_that_share_counters_are_scaled(void **state G_GNUC_UNUSED)
{
	const char *names[12 + 1] = {0};
	for (size_t i = 0; i + 1 < G_N_ELEMENTS(names); i++)
		names[i] = instructions_spelled((int)i);
	g_autofree char *list = g_strjoinv(",", (char **)names);
	double all = 1e6 * millions(1600);
	struct outcome run = machine_profile(text("-r 500 -e %s known %d", list, millions(1600)));
	json_t *report = machine_report(""), *totals = totals_of(report, 0);
	json_t *heavy = function_of(report, "heavy"), *light = function_of(report, "light");
	assert_between(number_of(totals, "counted_pct"), 10, 90);
	assert_contains(text_of(report, "hints"), "scaled");
	// The program's clock also holds the kernel's work of switching so many events, which the
	// report gives a row of its own.
	json_t *kernel = find_row(report, "functions", "name", "[kernel]");
	double heavy_s = number_of(heavy, "self_s"), light_s = number_of(light, "self_s");
	double own_heavy_s = number_after(run.out, "heavy took ");
	double own_s = own_heavy_s + number_after(run.out, "light took ");
	assert_within_pct(heavy_s + light_s + (kernel ? number_of(kernel, "self_s") : 0), own_s, 5);
	assert_within_pct(heavy_s / (heavy_s + light_s), own_heavy_s / own_s, 5);
	assert_within_pct(number_of(heavy, "instructions"), 0.75 * all, 5);
	for (const char **name = names; *name; name++) {
		assert_within_pct(number_of(events_of(totals), *name), all, 5);
		assert_within_pct(number_of(events_of(heavy), *name), 0.75 * all, 5);
		assert_within_pct(number_of(events_of(light), *name), 0.25 * all, 5);
	}
}

static void what_was_not_counted_is_never_zero(void **state G_GNUC_UNUSED)
{
	machine_profile("-e L1D_CACHE_REFILL,cache-misses,INST_RETIRED@2000000 known 400");
	json_t *report = machine_report("");
	assert_contains(text_of(report, "warnings"), "L1D_CACHE_REFILL opened but counted nothing");
	assert_contains(text_of(report, "warnings"), "Cannot count cache-misses");
	assert_contains(text_of(report, "hints"), "No flop rate");
	json_t *rows[] = {totals_of(report, 0), function_of(report, "heavy")};
	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
		assert_true(json_is_null(json_object_get(events_of(rows[i]), "L1D_CACHE_REFILL")));
		assert_true(json_is_null(json_object_get(events_of(rows[i]), "cache-misses")));
		assert_true(json_is_null(json_object_get(rows[i], "flops")));
		assert_true(json_is_null(json_object_get(rows[i], "gflops")));
	}
	assert_within_pct(number_of(events_of(rows[1]), "INST_RETIRED"), 300e6, 5);
}

static void check_and_list_show_the_counters(void **state G_GNUC_UNUSED)
{
	assert_contains(machine_must("sample-run --check | grep '^hardware'").out, "WILL BE USED");
	assert_contains(machine_must("sample-run --list-events").out,
			machine_is_guest() ? "INST_RETIRED" : "instructions");
}

static void paranoid_kernel_leaves_the_timer(void **state G_GNUC_UNUSED)
{
	guest_set_paranoia(3);
	struct outcome check = machine_shell("sample-run --check");
	struct outcome run = machine_shell("ENTER_KERNEL= sample-run -o profile known 600");
	guest_set_paranoia(2);
	assert_contains(check.out, "kernel.perf_event_paranoid=2");
	assert_int_equal(run.status, 0);
	assert_contains(run.err, "perf_event_paranoid");
	json_t *report = machine_report(""), *heavy = function_of(report, "heavy");
	assert_string_equal(string_of(run_in(report), "source"), "timer");
	assert_contains(string_of(run_in(report), "source_reason"), "perf_event_paranoid is 3");
	assert_true(json_is_null(json_object_get(heavy, "instructions")));
	assert_within_pct(number_of(heavy, "self_s"), number_after(run.out, "heavy took "), 5);
}

static int boot(void **state G_GNUC_UNUSED)
{
	return guest_boot("initrd", "neoverse-n1", 0);
}

#define TESTS_FOR_ANY_MACHINE                                                                      \
	MACHINE_TEST(mpi_job_is_counted), MACHINE_TEST(functions_and_totals_match_the_program),    \
		MACHINE_TEST(periods_adapt_to_the_chosen_rate),                                    \
		MACHINE_TEST(rate_holds_after_a_spell_in_the_kernel),                              \
		MACHINE_TEST(events_that_share_counters_are_scaled),                               \
		MACHINE_TEST(check_and_list_show_the_counters)

int main(int argc, char **argv)
{
	const struct CMUnitTest here[] = {TESTS_FOR_ANY_MACHINE};
	const struct CMUnitTest in_guest[] = {
		TESTS_FOR_ANY_MACHINE,
		MACHINE_TEST(what_was_not_counted_is_never_zero),
		MACHINE_TEST(paranoid_kernel_leaves_the_timer),
	};
	int failed = RUN_TESTS(here, argc, argv);
	return failed + cmocka_run_group_tests(in_guest, boot, guest_stop);
}
