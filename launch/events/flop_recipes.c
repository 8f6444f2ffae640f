#include "launch/events/flop_recipes.h"

#include "base/error.h"

#include <linux/perf_event.h>
#include <math.h>
#include <string.h>

#define INTEL(masks) "FP_ARITH_INST_RETIRED:" masks

const struct flop_recipe flop_recipes[] = {
	// An FMA already counts twice.
	{"Intel Skylake to Granite Rapids",
	 "intel",
	 " skl skx clx icl icx spr emr gnr ",
	 {{INTEL("SCALAR_DOUBLE:SCALAR_SINGLE"), 0x03c7, 1, RAW_ROLE_SCALAR_FLOPS},
	  {INTEL("128B_PACKED_DOUBLE"), 0x04c7, 2, RAW_ROLE_VECTOR_FLOPS},
	  {INTEL("128B_PACKED_SINGLE:256B_PACKED_DOUBLE"), 0x18c7, 4, RAW_ROLE_VECTOR_FLOPS},
	  {INTEL("256B_PACKED_SINGLE:512B_PACKED_DOUBLE"), 0x60c7, 8, RAW_ROLE_VECTOR_FLOPS},
	  {INTEL("512B_PACKED_SINGLE"), 0x80c7, 16, RAW_ROLE_VECTOR_FLOPS}}},
	// These have no masks for AVX-512.
	{"Intel Broadwell and Alder Lake",
	 "intel",
	 " bdw bdw_ep adl_glc ",
	 {{INTEL("SCALAR_DOUBLE:SCALAR_SINGLE"), 0x03c7, 1, RAW_ROLE_SCALAR_FLOPS},
	  {INTEL("128B_PACKED_DOUBLE"), 0x04c7, 2, RAW_ROLE_VECTOR_FLOPS},
	  {INTEL("128B_PACKED_SINGLE:256B_PACKED_DOUBLE"), 0x18c7, 4, RAW_ROLE_VECTOR_FLOPS},
	  {INTEL("256B_PACKED_SINGLE"), 0x20c7, 8, RAW_ROLE_VECTOR_FLOPS}}},
	{"AMD Zen 2, 3 and 5",
	 "amd",
	 " amd64_fam17h_zen2 amd64_fam19h_zen3 amd64_fam1ah_zen5 ",
	 {{"RETIRED_SSE_AVX_FLOPS:ANY", 0x0f03, 1, RAW_ROLE_FLOPS}}},
	{"AMD Zen 4",
	 "amd",
	 " amd64_fam19h_zen4 ",
	 {{"RETIRED_SSE_AVX_FLOPS:ANY", 0x1f03, 1, RAW_ROLE_FLOPS}}},
	// These count speculated operations too.
	{"Arm Neoverse V1, V2, N2 and A64FX",
	 "arm",
	 " arm_v1 arm_v2 arm_n2 arm_a64fx ",
	 {{"FP_FIXED_OPS_SPEC", 0x80c1, 1, RAW_ROLE_FLOPS},
	  {"FP_SCALE_OPS_SPEC", 0x80c0, 0, RAW_ROLE_FLOPS}}},
	{0},
};

static struct flop_recipe fitted_to_cpu(const struct flop_recipe *recipe, unsigned widest_bits)
{
	struct flop_recipe fitted = {.cpus = recipe->cpus};
	size_t count = 0;
	for (const struct flop_event *event = recipe->events; event->name; event++) {
		unsigned flops = event->flops ? event->flops : scalable_vector_bits() / 128;
		// Each event that is left out frees a counter.
		if (flops && flops <= widest_bits / 32) {
			fitted.events[count] = *event;
			fitted.events[count++].flops = flops;
		}
	}
	return fitted;
}

static void run_loop(const void *loop)
{
	((const struct flop_loop *)loop)->run();
}

static bool check_loop(const struct flop_recipe *recipe, const struct flop_loop *loop,
		       flop_counter *count, GError **error)
{
	const double tolerance = 0.03;
	double flops = 0;
	for (const struct flop_event *event = recipe->events; event->name; event++) {
		double counted =
			count((struct event_code){.type = PERF_TYPE_RAW, .config = event->config},
			      run_loop, loop);
		if (counted < 0)
			return fail_with(error, "the event %s does not count on this machine",
					 event->name);
		flops += counted * event->flops;
	}
	return fabs(flops / loop->flops - 1) <= tolerance ||
	       fail_with(error, "the events for %s counted %.0f%% of a known %s loop", recipe->cpus,
			 100 * flops / loop->flops, loop->name);
}

bool flop_recipe_choose(const char *vendor, const char *pmu, flop_counter *count,
			struct flop_recipe *chosen, GError **error)
{
	struct flop_loop loops[MOST_FLOP_LOOPS];
	size_t loop_count = flop_loops_find(loops);
	g_autofree char *word = g_strdup_printf(" %s ", pmu ? pmu : "");
	g_autoptr(GError) first_failure = NULL;
	bool is_listed = false;
	for (const struct flop_recipe *recipe = flop_recipes; recipe->cpus; recipe++)
		is_listed |= strstr(recipe->pmus, word) != NULL;
	for (const struct flop_recipe *recipe = flop_recipes; recipe->cpus; recipe++) {
		if (is_listed ? !strstr(recipe->pmus, word) : strcmp(recipe->vendor, vendor) != 0)
			continue;
		*chosen = fitted_to_cpu(recipe, MAX(loops[loop_count - 1].vector_bits, 256));
		size_t passed = 0;
		while (passed < loop_count && check_loop(chosen, &loops[passed], count,
							 first_failure ? NULL : &first_failure))
			passed++;
		if (passed == loop_count)
			return true;
	}
	*chosen = (struct flop_recipe){0};
	if (first_failure && (is_listed || !pmu))
		return fail_with(error, "%s", first_failure->message);
	return fail_with(error, "no flop events are known for this CPU%s%s",
			 pmu ? ", libpfm4's " : "", pmu ? pmu : "");
}
