// The flop recipes against libpfm4's tables, and their check against imitations of counters.
#include "launch/events/flop_recipes.h"
#include "launch/events/catalogue.h"
#include "launch/events/hybrid.h"
#include "tests/support/support.h"

#include <linux/perf_event.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// Some of libpfm4's tables refuse several unit masks at once, though the hardware adds them up.
static bool encode_masks(const char *name, uint64_t *config)
{
	g_auto(GStrv) parts = g_strsplit(name, ":", -1);
	*config = 0;
	for (char **mask = parts + (parts[1] != NULL); *mask; mask++) {
		struct event_code code;
		if (!catalogue_encode(mask == parts ? name : text("%s:%s", parts[0], *mask), &code,
				      NULL) ||
		    code.type != PERF_TYPE_RAW)
			return false;
		*config |= code.config;
	}
	return true;
}

enum {
	AGREES,
	DIFFERS,
	UNKNOWN_CPU
};

static int compare_encodings(const struct flop_recipe *recipe, const char *pmu)
{
	g_setenv("LIBPFM_FORCE_PMU", pmu, TRUE);
	if (g_strcmp0(catalogue_cpu(), pmu) != 0)
		return UNKNOWN_CPU;
	for (const struct flop_event *event = recipe->events; event->name; event++) {
		uint64_t config;
		if (!encode_masks(event->name, &config) || config != event->config) {
			print_error("%s on %s is %#lx, not %#lx\n", event->name, pmu, config,
				    event->config);
			return DIFFERS;
		}
	}
	return AGREES;
}

// In a child, as libpfm4 settles on its CPU once.
static bool check_encodings(const struct flop_recipe *recipe, const char *pmu)
{
	if (fork() == 0)
		_exit(compare_encodings(recipe, pmu));
	int status;
	assert_true(wait(&status) > 0 && WIFEXITED(status));
	assert_int_not_equal(WEXITSTATUS(status), DIFFERS);
	print_message("%s: %s\n", pmu,
		      WEXITSTATUS(status) == AGREES ? "agrees"
						    : "skipped, unknown to this libpfm4");
	return WEXITSTATUS(status) == AGREES;
}

static void recipes_agree_with_libpfm4(void **state G_GNUC_UNUSED)
{
	int checked = 0;
	for (const struct flop_recipe *recipe = flop_recipes; recipe->cpus; recipe++) {
		g_auto(GStrv) pmus = g_strsplit(recipe->pmus, " ", -1);
		for (char **pmu = pmus; *pmu; pmu++)
			checked += **pmu && check_encodings(recipe, *pmu);
	}
	assert_between(checked, 3, 100);
}

static void the_loops_do_the_flops_that_they_claim(void **state G_GNUC_UNUSED)
{
	struct flop_loop loops[MOST_FLOP_LOOPS];
	size_t count = flop_loops_find(loops);
	assert_between(count, 3, MOST_FLOP_LOOPS);
	for (size_t i = 0; i < count; i++)
		assert_near(loops[i].run(), loops[i].flops, 0);
}

static double honesty;

// As Intel documents it: a bit for each width and precision, counting instructions, an FMA twice.
static double intel_counter(struct event_code code, void (*work)(const void *) G_GNUC_UNUSED,
			    const void *argument)
{
	const struct flop_loop *loop = argument;
	bool single = strstr(loop->name, "single");
	unsigned bit =
		2 * g_bit_storage(loop->vector_bits / 128) * (loop->vector_bits > 0) + single;
	double lanes = loop->vector_bits ? loop->vector_bits / (single ? 32.0 : 64.0) : 1;
	return (code.config & 0xff) == 0xc7 && code.config >> (8 + bit) & 1 ? loop->flops / lanes
									    : 0;
}

static double zen4_counter(struct event_code code, void (*work)(const void *) G_GNUC_UNUSED,
			   const void *loop)
{
	return code.config == 0x1f03 ? honesty * ((const struct flop_loop *)loop)->flops : -1;
}

static const char *refusal(const char *vendor, const char *pmu, flop_counter *counter)
{
	struct flop_recipe chosen;
	g_autoptr(GError) error = NULL;
	assert_false(flop_recipe_choose(vendor, pmu, counter, &chosen, &error));
	assert_null(chosen.events[0].name);
	return text("%s", error->message);
}

static void a_recipe_is_trusted_only_if_it_counts_right(void **state G_GNUC_UNUSED)
{
	struct flop_recipe chosen;
	assert_true(flop_recipe_choose("intel", "skx", intel_counter, &chosen, NULL));
	assert_int_equal(chosen.events[2].flops, 4);
	assert_contains(refusal("intel", "hsw", zen4_counter), "no flop events are known");
	assert_contains(refusal("amd", "amd64_fam19h_zen3", zen4_counter), "does not count");
	honesty = 0.5;
	assert_contains(refusal("amd", "amd64_fam19h_zen4", zen4_counter),
			"counted 50% of a known");
	honesty = 0;
	assert_contains(refusal("amd", "amd64_fam19h_zen4", zen4_counter), "counted 0% of a known");
	honesty = 1;
	assert_true(flop_recipe_choose("amd", NULL, zen4_counter, &chosen, NULL));
	assert_string_equal(chosen.cpus, "AMD Zen 4");
}

static double neoverse_counter(struct event_code code, void (*work)(const void *) G_GNUC_UNUSED,
			       const void *loop)
{
	return code.config == 0x80c1 ? ((const struct flop_loop *)loop)->flops : 0;
}

static void a_cpu_that_no_recipe_names_gets_its_vendors(void **state G_GNUC_UNUSED)
{
	struct flop_recipe chosen;
	honesty = 1;
	assert_true(flop_recipe_choose("amd", "amd64_fam1ah_zen6", zen4_counter, &chosen, NULL));
	assert_true(flop_recipe_choose("arm", "arm_v3", neoverse_counter, &chosen, NULL));
	honesty = 0.5;
	assert_contains(refusal("amd", "amd64_fam1ah_zen6", zen4_counter),
			"no flop events are known");
}

#if defined(__x86_64__)
// Without a second counter it adds at most 15 a cycle. A step takes an FMA's 4 cycles.
static double unpaired_counter(struct event_code code G_GNUC_UNUSED,
			       void (*work)(const void *) G_GNUC_UNUSED, const void *loop)
{
	return MIN(((const struct flop_loop *)loop)->flops, 15 * 4 * FLOP_LOOP_STEPS);
}

static void a_kernel_that_does_not_pair_amds_counters_is_noticed(void **state G_GNUC_UNUSED)
{
	skip_unless("grep -qw fma /proc/cpuinfo", "this CPU has no FMA");
	assert_contains(refusal("amd", "amd64_fam17h_zen2", unpaired_counter),
			"47% of a known dense");
}
#endif

static void hybrid_cores_are_noticed_unless_the_job_stays_on_one_kind(void **state G_GNUC_UNUSED)
{
	cpu_set_t affinity;
	CPU_ZERO(&affinity);
	CPU_SET(3, &affinity);
	must("mkdir software cpu_core && echo 0-7 > cpu_core/cpus");
	assert_null(hybrid_obstacle(".", &affinity));
	must("mkdir cpu_atom && echo 8-15 > cpu_atom/cpus");
	assert_null(hybrid_obstacle(".", &affinity));
	CPU_SET(9, &affinity);
	g_autofree char *cores = hybrid_obstacle(".", &affinity);
	assert_string_equal(cores, "0-7");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(recipes_agree_with_libpfm4),
		SCRATCH_TEST(the_loops_do_the_flops_that_they_claim),
		SCRATCH_TEST(a_recipe_is_trusted_only_if_it_counts_right),
		SCRATCH_TEST(a_cpu_that_no_recipe_names_gets_its_vendors),
#if defined(__x86_64__)
		SCRATCH_TEST(a_kernel_that_does_not_pair_amds_counters_is_noticed),
#endif
		SCRATCH_TEST(hybrid_cores_are_noticed_unless_the_job_stays_on_one_kind),
	};
	return RUN_TESTS(tests, argc, argv);
}
