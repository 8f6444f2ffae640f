// OpenMP programs that could trip a profiler up.
#include "tests/sampler/openmp_support.h"

static void build_awkward(void **state)
{
	build_with(*state, "awkward.cpp", "-pthread -lstdc++");
}

static void several_masters_forks_exceptions_and_deep_nests_do_no_harm(void **state)
{
	build_awkward(state);
	json_t *report =
		profile_unharmed("OMP_CANCELLATION=true OMP_WAIT_POLICY=passive", "./program");
	assert_near(number_of(construct_at(report, "parallel",
					   line_of("openmp/awkward.cpp", "changing teams")),
			      "count"),
		    60, 0);
	assert_contains(must("sample-report profile").out, "not timed");
}

static void a_deadlock_is_last_seen_at_its_lock(void **state)
{
	build_awkward(state);
	assert_int_equal(shell("sample-run -q -o profile ./program deadlock").status, 128 + 14);
	json_t *report = report_json("profile");
	int line = line_of("openmp/awkward.cpp", "never returns");
	assert_between(number_of(construct_at(report, "lock", line), "wait_s"), 0.5, 60);
	assert_contains(
		string_of(json_array_get(json_object_get(report, "processes"), 0), "last_seen"),
		text("omp lock (awkward.cpp:%d", line));
	assert_time_adds_up(report);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		BOTH_RUNTIMES_TEST(several_masters_forks_exceptions_and_deep_nests_do_no_harm),
		RUNTIME_TEST(a_deadlock_is_last_seen_at_its_lock, "libgomp"),
		RUNTIME_TEST(a_deadlock_is_last_seen_at_its_lock, "libomp"),
	};
	return RUN_TESTS(tests, argc, argv);
}
