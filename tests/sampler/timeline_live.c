// A timeline's stretches add up to the profile's times, and its waits are where they were planted.
#include "aggregate/directory.h"
#include "profile/timeline.h"
#include "tests/mpi-shim/mpi_support.h"
#include "tests/sampler/openmp_support.h"

static struct profile *open_profile(void)
{
	struct profile *profile = profile_open("profile", true, &(struct merge_options){0}, NULL);
	assert_non_null(profile);
	return profile;
}

static const char *name_at(const struct profile *profile, int context)
{
	return context == NONE ? ""
			       : function_at(profile, context_function(profile, context))->name;
}

static double seconds_on_timelines(const struct profile *profile, const char *name)
{
	double seconds = 0;
	for (int id = 0; id < profile_count(profile, TABLE_THREADS); id++) {
		struct timeline_reader reader = timeline_begin(profile, id);
		struct stretch_of_time stretch;
		while (thread_at(profile, id)->working && timeline_next(&reader, &stretch))
			if (!strcmp(name_at(profile, stretch.context), name))
				seconds += stretch.end_s - stretch.start_s;
	}
	return seconds;
}

// Timers put these there, so only the slots' grain and a worker's time before its birth differ.
static void assert_agrees(const char *name)
{
	g_autoptr(Profile) profile = open_profile();
	json_t *report = report_json("profile");
	double all_s = number_of(json_object_get(report, "run"), "time_s");
	double seconds = number_of(row_of(report, "functions", "name", name), "self_s");
	assert_between(seconds, 0.03 * all_s, all_s);
	assert_near(seconds_on_timelines(profile, name), seconds, 0.02 * all_s + 0.2 * seconds);
}

static void openmp_waits_add_up(void **state)
{
	static const char *const cases[][3] = {{"active", "loop", "omp barrier"},
					       {"passive", "critical", "omp critical"},
					       {"passive", "serial", "omp idle"}};
	build_with(*state, "planted.c", "");
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		must("rm -rf profile; OMP_NUM_THREADS=2 OMP_WAIT_POLICY=%s sample-run -q -o "
		     "profile "
		     "./program %s",
		     cases[i][0], cases[i][1]);
		assert_agrees(cases[i][2]);
	}
}

static int context_at_time(const struct profile *profile, int thread, double seconds)
{
	struct timeline_reader reader = timeline_begin(profile, thread);
	struct stretch_of_time stretch;
	while (timeline_next(&reader, &stretch))
		if (stretch.start_s <= seconds && seconds < stretch.end_s)
			return stretch.context;
	return NONE;
}

// How much of a long wait its late thread spent in a routine, or below.
static double late_seconds_in(const struct profile *profile, const struct long_wait *wait,
			      const char *routine)
{
	struct timeline_reader reader = timeline_begin(profile, wait->late_thread);
	double seconds = 0;
	for (struct stretch_of_time stretch; timeline_next(&reader, &stretch);) {
		int context = stretch.context;
		while (context != NONE && strcmp(name_at(profile, context), routine) != 0)
			context = context_at(profile, context)->parent;
		if (context != NONE)
			seconds += MAX(MIN(stretch.end_s, wait->start_s + wait->wait_s) -
					       MAX(stretch.start_s, wait->start_s),
				       0);
	}
	return seconds;
}

// A busy machine adds waits of its own, but in those nobody runs `remesh`.
static void sporadic_waits_are_on_the_timeline(void **state)
{
	use_mpi(state);
	must("$MPICC -O2 -g \"$PROGRAMS/waits/plant.c\" -o plant && "
	     "sample-run -q -o profile $MPIRUN -np 2 ./plant ring 100000 20 100 2000");
	assert_agrees("MPI_Waitall");
	g_autoptr(Profile) profile = open_profile();
	int planted = 0;
	for (int id = 0; id < profile_count(profile, TABLE_LONG_WAITS); id++) {
		const struct long_wait *wait = long_wait_at(profile, id);
		if (wait->wait_s < 0.02 ||
		    strcmp(name_at(profile, wait->context), "MPI_Waitall") != 0)
			continue;
		int context =
			context_at_time(profile, wait->thread, wait->start_s + wait->wait_s / 2);
		assert_string_equal(name_at(profile, context), "MPI_Waitall");
		if (late_seconds_in(profile, wait, "remesh") < 0.04)
			continue;
		assert_int_equal(
			process_at(profile, thread_at(profile, wait->late_thread)->process)->rank,
			1);
		planted++;
	}
	assert_int_equal(planted, 5);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {RUNTIME_TEST(openmp_waits_add_up, "libgomp"),
					   OPEN_MPI_TEST(sporadic_waits_are_on_the_timeline)};
	return RUN_TESTS(tests, argc, argv);
}
