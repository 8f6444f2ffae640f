// sample-diff on real builds with planted changes.
#include "tests/mpi-shim/mpi_support.h"

#include <string.h>

// With enough work for the 50 samples that an IPC needs, in the shortest routine on a fast CPU.
static void profile_build(const char *name, const char *flags, const char *options)
{
	must("mkdir %s.d && cc -O2 %s \"$PROGRAMS/diff/kernels.c\" -o %s.d/app-%s && sample-run -q "
	     "-r 5000 %s -o %s %s.d/app-%s 8000000 && rm -r %s.d",
	     name, flags, name, name, options, name, name, name, name);
}

static json_t *first_code(json_t *comparison)
{
	json_t *first = row_of(comparison, "functions", "kind", "code");
	assert_true(json_is_true(json_object_get(first, "significant")));
	return first;
}

static double side_of(json_t *record, const char *key, size_t side)
{
	json_t *value = json_array_get(json_object_get(record, key), side);
	assert_true(json_is_number(value));
	return json_number_value(value);
}

static double lost_cpu_s(const char *profile)
{
	return number_of(json_array_get(json_object_get(report_json(profile), "ranks"), 0),
			 "waiting_s");
}

static void planted_changes_come_first_with_their_cause(void **state G_GNUC_UNUSED)
{
	skip_unless_counting_works();
	profile_build("plain", "-g", "--count");
	profile_build("more", "-g -DASSEMBLE_PCT=600", "--count");
	profile_build("hostile", "-g -DSTRIDE=1234567", "--count");

	json_t *comparison = command_json("sample-diff --json plain more"),
	       *first = first_code(comparison);
	// Wall times do not compare where a busy machine took much of them.
	if (lost_cpu_s("plain") + lost_cpu_s("more") < number_of(first, "change_s") / 2)
		assert_true(json_is_true(json_object_get(comparison, "significant")));
	assert_string_equal(string_of(first, "name"), "assemble");
	assert_string_equal(string_of(first, "cause"), "instructions");
	assert_near(side_of(first, "instructions", 1) / side_of(first, "instructions", 0), 6,
		    0.001);
	assert_near(number_of(first, "from_instructions_s") + number_of(first, "from_ipc_s"),
		    number_of(first, "change_s"), 1e-6);
	assert_string_equal(
		string_of(json_array_get(json_object_get(comparison, "loops"), 0), "name"),
		"assemble");
	assert_contains(must("sample-diff plain more").out,
			"assemble is slower from 6.0 times the instructions");
	assert_contains(must("sample-diff more plain").out,
			"assemble is faster from 83% fewer instructions");

	first = first_code(command_json("sample-diff --json plain hostile"));
	assert_string_equal(string_of(first, "name"), "gather");
	assert_string_equal(string_of(first, "cause"), "ipc");
	assert_near(side_of(first, "instructions", 1), side_of(first, "instructions", 0), 0);
	assert_true(side_of(first, "ipc", 1) < side_of(first, "ipc", 0));

	const char *listing =
		must("sample-diff --annotate ASSEMBLE plain more | grep '// ASSEMBLE'").out;
	assert_contains(listing,
			text("  160M    960M    %d |", line_of("diff/kernels.c", "// ASSEMBLE")));

	assert_int_equal(
		shell("sample-diff --fail-above 0.1 --fail-on instructions plain hostile").status,
		0);
	struct outcome gate =
		shell("sample-diff --fail-above 10%% --fail-on instructions plain more");
	assert_int_equal(gate.status, 3);
	assert_contains(gate.err, "more instructions than A, and the limit is 10%");
	must("export COLUMNS=100; { sample-diff plain more; sample-diff plain more hostile; } | "
	     "awk 'length > 100 { "
	     "exit 1 }'");
}

static void an_inlined_routine_has_not_vanished(void **state G_GNUC_UNUSED)
{
	skip_unless_counting_works();
	profile_build("apart", "-g", "--count");
	profile_build("inlined", "-g -DINLINED", "--count");
	json_t *comparison = command_json("sample-diff --json apart inlined");
	json_t *smooth = row_of(comparison, "functions", "name", "smooth"),
	       *solve = row_of(comparison, "functions", "name", "solve");
	assert_true(side_of(smooth, "self_s", 1) > 0);
	assert_true(json_is_true(json_array_get(json_object_get(smooth, "inlined"), 1)));
	assert_near(side_of(smooth, "instructions", 1) / side_of(smooth, "instructions", 0), 1,
		    0.3);
	assert_near(side_of(solve, "instructions", 1) / side_of(solve, "instructions", 0), 1, 0.3);

	profile_build("bare-apart", "", "--count");
	profile_build("bare-inlined", "-DINLINED", "--count");
	comparison = command_json("sample-diff --json bare-apart bare-inlined");
	smooth = row_of(comparison, "functions", "name", "smooth");
	solve = row_of(comparison, "functions", "name", "solve");
	assert_string_equal(string_of(smooth, "cause"), "inlining");
	assert_string_equal(string_of(smooth, "inlined_into"), "solve");
	assert_near(side_of(solve, "instructions", 1) / side_of(solve, "instructions", 0), 1, 0.3);
}

static void an_edited_source_is_shown_once_with_its_changes(void **state G_GNUC_UNUSED)
{
	must("cp \"$PROGRAMS/diff/kernels.c\" . && cc -O2 -g kernels.c -o app && sample-run -q -r "
	     "1000 -o old ./app &&"
	     "sed -i '1i // a new first line\n; s|x = x . 0.999 + 1;.*|x = x * 0.5 + 4; // "
	     "EDITED|' kernels.c &&"
	     "cc -O2 -g kernels.c -o app && sample-run -q -r 1000 -o new ./app");
	const char *listing = must("sample-diff --annotate assemble old new").out;
	assert_true(
		g_regex_match_simple(" A +x = x \\* 0.999.*\n.* B +x = x \\* 0.5", listing, 0, 0));
	assert_true(side_of(row_of(command_json("sample-diff --json old new"), "loops", "name",
				   "smooth"),
			    "self_s", 1) > 0);
}

static void a_serial_section_holds_the_scaling_loss(void **state)
{
	use_mpi(state);
	must("$MPICC -O2 -g \"$PROGRAMS/diff/serial.c\" -o serial && for n in 2 1; do sample-run "
	     "-q -o np$n $MPIRUN -np $n ./serial 0.6 0.8 || exit; done");
	json_t *scaling = command_json("sample-diff --json --scaling strong np2 np1");
	assert_near(side_of(scaling, "workers", 1), 2, 0);
	json_t *first = row_of(scaling, "functions", "kind", "code");
	assert_string_equal(string_of(first, "name"), "write_restart");
	// What rank 1 waited while rank 0 had no CPU is not the routine's.
	json_t *run = json_object_get(report_json("np2"), "run");
	assert_between(number_of(first, "loss_pct") / 100 * number_of(run, "time_s"), 0.4,
		       number_of(run, "mpi_s") + 0.1);
	assert_near(number_of(json_array_get(json_object_get(scaling, "mpi"), 0), "line"),
		    line_of("diff/serial.c", "BARRIER"), 0);
	assert_contains(must("sample-diff --scaling strong np1 np2").out, "write_restart");
}

static void a_serial_section_holds_the_loss_of_idle_threads(void **state G_GNUC_UNUSED)
{
	must("cc -O2 -g -fopenmp \"$PROGRAMS/diff/serial_threads.c\" -o serial && for n in 1 2; do "
	     "OMP_NUM_THREADS=$n "
	     "sample-run -q -o t$n ./serial || exit; done");
	json_t *first = row_of(command_json("sample-diff --json --scaling strong t1 t2"),
			       "functions", "kind", "code");
	assert_string_equal(string_of(first, "name"), "write_restart");
	json_t *run = json_object_get(report_json("t2"), "run");
	assert_between(number_of(first, "loss_pct") / 100 * number_of(run, "time_s"), 0.3,
		       number_of(run, "wall_s"));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(planted_changes_come_first_with_their_cause),
		SCRATCH_TEST(an_inlined_routine_has_not_vanished),
		SCRATCH_TEST(an_edited_source_is_shown_once_with_its_changes),
		MPICH_TEST(a_serial_section_holds_the_scaling_loss),
		SCRATCH_TEST(a_serial_section_holds_the_loss_of_idle_threads),
	};
	return RUN_TESTS(tests, argc, argv);
}
