// Seeded random programs give the same results counted, and the counts that they keep themselves.
// SEEDS=N tries more of them.
#include "tests/sampler/count_support.h"

#define NO_ROOM_BELOW "-Wl,-Ttext-segment=0x10000"

static void check_seeds(int first, const char *generator_options, const char *compiler_options)
{
	skip_unless_counting_works();
	int seeds = g_getenv("SEEDS") ? (int)number_after(g_getenv("SEEDS"), "") : 8;
	assert_true(seeds > 0);
	must("cc -O1 -D_GNU_SOURCE %s -c \"$PROGRAMS/count/driver.c\"", compiler_options);
	for (int seed = first; seed < first + seeds; seed++) {
		must("python3 -B \"$PROGRAMS/count/generate.py\" %d %s > code.s && cc %s driver.o "
		     "code.s -o seed-%d",
		     seed, generator_options, compiler_options, seed);
		const char *alone = must("./seed-%d 10000", seed).out;
		for (int storm = 0; storm < 2; storm++) {
			const char *command =
				text("./seed-%d 10000%s", seed, storm ? " signals" : "");
			struct outcome counted =
				run_plain_and_counted(storm ? "-r 10000" : "", command);
			assert_string_equal(counted.out, alone);
			assert_int_equal(number_after(counted.err, "signals ") > 0, storm);
			json_t *report = report_json("profile");
			double expected = number_after(alone, "instructions ");
			if (instructions_of(report, "gen_*") != expected)
				print_error("in %s\n", command);
			assert_instructions(report, "gen_*", expected);
		}
		// The rest of a block that is left in this way may count twice.
		assert_string_equal(
			must("sample-run -q --count-into profile ./seed-%d 10000 signals changing",
			     seed)
				.out,
			alone);
	}
}

static void position_independent_programs(void **state G_GNUC_UNUSED)
{
	check_seeds(10000, "", "-fpie -pie");
}

static void programs_at_fixed_addresses(void **state G_GNUC_UNUSED)
{
	check_seeds(20000, "--no-pie", "-fno-pie -no-pie");
}

static void programs_whose_data_is_out_of_the_copies_reach(void **state G_GNUC_UNUSED)
{
	check_seeds(30000, "--no-pie", "-fno-pie -no-pie -mcmodel=medium -DFAR " NO_ROOM_BELOW);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(position_independent_programs),
		SCRATCH_TEST(programs_at_fixed_addresses),
		SCRATCH_TEST(programs_whose_data_is_out_of_the_copies_reach),
	};
	return RUN_TESTS(tests, argc, argv);
}
