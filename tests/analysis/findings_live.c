// Planted bottlenecks other than waits, and their clean twins. On a busy machine any program loses
// CPU time, so that finding may come before the planted one.
#include "tests/sampler/count_support.h"

#include <string.h>

static json_t *report;

static void build(const char *compiler, const char *name)
{
	must("%s -g -pthread \"$PROGRAMS/findings/%s.c\" -o %s -lm", compiler, name, name);
}

static const char *profile(const char *command)
{
	const char *out = must("rm -rf p; sample-run -q -o p -r 1000 %s", command).out;
	report = report_json("p");
	return out;
}

static json_t *found(const char *property)
{
	return find_row(report, "findings", "property", property);
}

static json_t *first(const char *property)
{
	json_t *findings = json_object_get(report, "findings");
	json_t *finding = row_of(report, "findings", "property", property);
	assert_ptr_equal(finding, json_array_get(findings, finding != found("lost_cpu") &&
								   json_array_get(findings, 0) ==
									   found("lost_cpu")));
	return finding;
}

static double percent(double seconds)
{
	return 100 * seconds / number_of(json_object_get(report, "run"), "time_s");
}

static double severity(const char *property)
{
	return found(property) ? number_of(found(property), "severity_pct") : 0;
}

static void assert_place(json_t *finding, const char *function, const char *file,
			 const char *marker)
{
	assert_string_equal(string_of(finding, "function"), function);
	assert_contains(string_of(finding, "file"), file);
	assert_int_equal(number_of(finding, "line"), line_of(text("findings/%s", file), marker));
}

// Tests of placement go by the host's CPUs, so all of them must be ours.
static int need_cpus(void)
{
	skip_unless("[ $(nproc) -ge 2 ] && [ $(nproc) = $(getconf _NPROCESSORS_ONLN) ] && "
		    "[ -r /proc/self/schedstat ]",
		    "this needs a whole host of two CPUs or more, with scheduler statistics");
	return (int)number_after(must("echo cpus $(nproc)").out, "cpus");
}

static void a_rank_that_shares_its_core_is_named(void **state G_GNUC_UNUSED)
{
	need_cpus();
	build("mpicc -O2", "ring");
	const char *out = profile("mpirun -np 2 --bind-to hwthread ./ring 30 1");
	double lost[] = {number_after(out, "lost0"), number_after(out, "lost1")};
	double in_mpi = number_after(out, "mpi0") + number_after(out, "mpi1");
	json_t *finding = first("lost_cpu");
	assert_ptr_equal(finding, json_array_get(json_object_get(report, "findings"), 0));
	assert_null(found("bad_pinning"));
	assert_null(found("oversubscribed"));
	// The work is even, so all the rest is lost. If rank 0 is disturbed too, not every wait can
	// be traced, and the ranks also lose time in MPI_Init.
	double all = percent(lost[0] + lost[1] + in_mpi);
	if (lost[0] < lost[1] / 10) {
		assert_near(severity("lost_cpu"), all, 3);
		assert_int_equal(number_of(finding, "line"),
				 line_of("findings/ring.c", "the wait"));
	}
	assert_between(
		severity("lost_cpu"), percent(lost[0] + lost[1]) - 3,
		percent(number_after(out, "queued0") + number_after(out, "queued1") + in_mpi) + 3);
	if (lost[0] < lost[1] / 2)
		assert_int_equal(number_of(finding, "cause_rank"), 1);
}

static void ranks_lose_no_more_than_the_kernel_says(void **state G_GNUC_UNUSED)
{
	need_cpus();
	build("mpicc -O2", "ring");
	const char *out = profile("mpirun -np 2 --bind-to hwthread ./ring 15");
	// Each second that one loses, the other may wait.
	assert_between(severity("lost_cpu"), 0,
		       2 * percent(number_after(out, "queued0") + number_after(out, "queued1")) +
			       1);
	assert_null(found("bad_pinning"));
	assert_null(found("oversubscribed"));
}

static void threads_that_mpirun_binds_to_one_core_are_found(void **state G_GNUC_UNUSED)
{
	need_cpus();
	build("mpicc -O2 -DWITH_MPI", "team");
	const char *out = profile("mpirun -np 1 --bind-to hwthread ./team 2 0.5");
	json_t *finding = first("bad_pinning");
	// Each waited for as long as the other ran.
	assert_near(severity("bad_pinning"), percent(number_after(out, "cpu")), 3);
	assert_contains(string_of(finding, "message"), "2 threads of rank 0 are bound to CPU");
	assert_contains(string_of(finding, "advice"), "--map-by slot:PE=2");
	assert_between(severity("lost_cpu") + severity("bad_pinning"), 0,
		       percent(number_after(out, "queued")) + 3);

	profile("mpirun -np 1 --bind-to none ./team 2 0.2");
	assert_null(found("bad_pinning"));
	assert_null(found("oversubscribed"));
}

static void more_threads_than_cpus_win_nothing_by_themselves(void **state G_GNUC_UNUSED)
{
	int cpus = need_cpus();
	skip_unless(text("[ %d -le 16 ]", cpus), "this host is too large to fill");
	build("cc -O2", "team");
	profile(text("./team %d 0.15", 3 * cpus));
	assert_contains(string_of(first("oversubscribed"), "advice"),
			text("OMP_NUM_THREADS=%d,", cpus));
	assert_between(severity("oversubscribed"), 0, 3);
}

static void more_spinning_ranks_than_cpus_are_found(void **state G_GNUC_UNUSED)
{
	int cpus = need_cpus();
	skip_unless(text("[ %d -le 16 ]", cpus), "this host is too large to fill");
	build("mpicc -O2", "chatter");
	const char *out = profile(
		text("env OMPI_MCA_mpi_yield_when_idle=0 mpirun -np %d --bind-to none ./chatter 40",
		     2 * cpus));
	assert_contains(
		string_of(row_of(report, "findings", "property", "oversubscribed"), "message"),
		text("%d ranks share the %d CPUs", 2 * cpus, cpus));
	// At least the CPU time that they spin away, and at most as much again for the rank that
	// then has no CPU.
	double spun = percent(number_after(out, "spun"));
	assert_between(severity("oversubscribed"), 0.8 * spun,
		       2 * (spun + percent(number_after(out, "other"))));
}

static void kernel_time_is_found_at_its_call(void **state G_GNUC_UNUSED)
{
	build("cc -O2", "pauses");
	const char *out = profile("./pauses kernel");
	assert_place(first("kernel_time"), "read_zeros", "pauses.c", "// the read");
	assert_near(severity("kernel_time"), percent(number_after(out, "planted")), 3);
	assert_null(found("blocked"));
}

static void a_sleep_is_found_and_a_join_is_not(void **state G_GNUC_UNUSED)
{
	build("cc -O2", "pauses");
	const char *out = profile("./pauses sleep");
	assert_place(first("blocked"), "nap", "pauses.c", "the sleep");
	assert_near(severity("blocked"), percent(number_after(out, "planted")), 3);
	assert_null(found("kernel_time"));

	profile("./pauses join");
	assert_null(found("blocked"));
	assert_null(found("kernel_time"));
}

static void an_unoptimised_loop_is_found(void **state G_GNUC_UNUSED)
{
	build("gcc", "loops");
	const char *out = profile("./loops polynomial");
	assert_place(first("unoptimized"), "polynomial", "loops.c", "polynomial's loop");
	assert_near(severity("unoptimized"), percent(number_after(out, "seconds")) / 2, 3);

	build("gcc -O1", "loops");
	profile("./loops polynomial");
	assert_null(found("unoptimized"));
}

static void a_scalar_loop_is_found_until_it_is_vectorised(void **state G_GNUC_UNUSED)
{
	build("gcc -O2", "loops");
	const char *out = profile("./loops polynomial");
	assert_place(first("not_vectorized"), "polynomial", "loops.c", "polynomial's loop");
	assert_near(severity("not_vectorized"), percent(number_after(out, "seconds")) / 2, 3);

	build("gcc -O3", "loops");
	profile("./loops polynomial");
	assert_null(found("not_vectorized"));
}

static void loops_that_stall_are_told_apart(void **state G_GNUC_UNUSED)
{
	static const struct {
		const char *name, *property, *bound;
	} loops[] = {{"divide", "low_ipc", "divider"},
		     {"chain", "low_ipc", "chain"},
		     {"chase", "memory_bound", "indirect"}};
	skip_unless_counting_works();
	build("gcc -O2 -fno-math-errno", "loops");
	for (size_t i = 0; i < G_N_ELEMENTS(loops); i++) {
		const char *command = text("./loops %s", loops[i].name);
		must("ROUNDS=%.0f sample-run -q --count-into p %s",
		     number_after(profile(command), "rounds"), command);
		report = report_json("p");
		json_t *finding = first(loops[i].property);
		assert_place(finding, loops[i].name, "loops.c", text("%s's loop", loops[i].name));
		assert_string_equal(string_of(finding, "bound"), loops[i].bound);
		assert_null(found("not_vectorized"));
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(a_rank_that_shares_its_core_is_named),
		SCRATCH_TEST(ranks_lose_no_more_than_the_kernel_says),
		SCRATCH_TEST(threads_that_mpirun_binds_to_one_core_are_found),
		SCRATCH_TEST(more_threads_than_cpus_win_nothing_by_themselves),
		SCRATCH_TEST(more_spinning_ranks_than_cpus_are_found),
		SCRATCH_TEST(kernel_time_is_found_at_its_call),
		SCRATCH_TEST(a_sleep_is_found_and_a_join_is_not),
		SCRATCH_TEST(an_unoptimised_loop_is_found),
		SCRATCH_TEST(a_scalar_loop_is_found_until_it_is_vectorised),
		SCRATCH_TEST(loops_that_stall_are_told_apart),
	};
	return RUN_TESTS(tests, argc, argv);
}
