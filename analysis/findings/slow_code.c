// Loops whose instructions could be fewer or wider, or that stall in the core.
#include "analysis/findings/properties.h"

#include "analysis/findings/slow_loops.h"
#include "analysis/loops/wording.h"

#include <string.h>

// Code without optimisation, with checks, or that waits for its data has a finding for that.
static bool has_other_finding(const struct diagnosis *diagnosis)
{
	return diagnosis->build.level == 0 || diagnosis->has_checks ||
	       diagnosis->bound == BOUND_SHARING ||
	       (diagnosis->culprit && (diagnosis->bound != BOUND_BANDWIDTH ||
				       diagnosis->culprit->farthest_level == IN_MEMORY));
}

static struct loop_fault judge_checks(const struct profile *profile G_GNUC_UNUSED,
				      const struct diagnosis *diagnosis)
{
	return (struct loop_fault){diagnosis->has_checks ? HALVED : 0, 0, true};
}

static void describe_checks(const struct profile *profile G_GNUC_UNUSED,
			    const struct slow_loops *loops, struct finding *finding)
{
	const char *flag = loops->main.build.check_flag, *check = loops->main.body->check;
	finding->what =
		g_strdup_printf("%s run%s with %s left on.", loops->place, slow_loops_s(loops),
				strstr(check, "san_") ? "a sanitizer's checks" : "bounds checks");
	if (flag || g_str_has_prefix(check, "std::"))
		finding->advice =
			advice_printf("Build without %s.", flag ? flag : "-D_GLIBCXX_ASSERTIONS");
}

void find_runtime_checks(struct analysis *analysis)
{
	slow_loops_find(analysis, judge_checks, describe_checks);
}

// No vectors would help it, so where its IPC is known that is the better evidence.
static bool stalls_in_core(const struct profile *profile, const struct diagnosis *diagnosis)
{
	const double low_ipc = 1;
	return (diagnosis->bound == BOUND_CHAIN || diagnosis->bound == BOUND_DIVIDER) &&
	       (!diagnosis->is_scalar || diagnosis->obstacle == OBSTACLE_RECURRENCE) &&
	       totals_ipc(&diagnosis->totals, profile) < low_ipc;
}

// A loop of calls that goes through no array, such as one that waits for a clock.
static bool only_calls(const struct diagnosis *diagnosis)
{
	for (int i = 0; i < diagnosis->access_count; i++)
		if (diagnosis->accesses[i].stride_bytes)
			return false;
	return diagnosis->obstacle == OBSTACLE_CALL;
}

// Only flags are sure to help, and only where the data comes quickly enough. Nothing helps indirect
// access to data in the cache.
static struct loop_fault judge_scalar(const struct profile *profile,
				      const struct diagnosis *diagnosis)
{
	bool is_of_flags = diagnosis->obstacle == OBSTACLE_FLAGS;
	// A profile without mixes has no bodies, so its loops are judged by their counts alone.
	if (!diagnosis->is_scalar || diagnosis->obstacle == OBSTACLE_INDIRECT ||
	    only_calls(diagnosis) || has_other_finding(diagnosis) ||
	    stalls_in_core(profile, diagnosis) || diagnosis->row->key.loop == NONE ||
	    (!diagnosis->body && run_of(profile)->has_mixes))
		return (struct loop_fault){0};
	bool is_sure = (is_of_flags || diagnosis->obstacle == OBSTACLE_SUM) &&
		       !diagnosis->may_wait_for_memory;
	return (struct loop_fault){is_sure ? HALVED : HALVED / 2, diagnosis->obstacle, is_of_flags};
}

static const char *advise_scalar(const struct diagnosis *diagnosis)
{
	static const char *const cures[OBSTACLES] = {
		[OBSTACLE_CALL] = "Let the compiler inline that call, or move it out of the loop.",
		[OBSTACLE_RECURRENCE] = "No flag helps: work on several independent ones at once.",
		[OBSTACLE_STRIDE] = "Make the innermost loop go along the arrays.",
		[OBSTACLE_FEW_TRIPS] = "Make a longer loop the innermost.",
		[OBSTACLE_BRANCH] =
			"Move the condition out of the loop, or compute both ways and choose.",
		[OBSTACLE_ERRNO] = "Try -O3 -fno-math-errno.",
		[OBSTACLE_SUM] = "Try `omp simd reduction` and -fopenmp-simd, or -O3 -ffast-math."};
	const struct build *build = &diagnosis->build;
	if (cures[diagnosis->obstacle])
		return cures[diagnosis->obstacle];
	if (build->no_vectors)
		return advice_printf("Build it without %s.", build->no_vectors);
	if (!build->is_known)
		return "Try -O3 -march=native, if it was built without.";
	if (!build->vectorizes)
		return build->is_for_cpu ? "Try -O3." : "Try -O3 -march=native.";
	return advice_printf("%s says what is in the way.",
			     build->is_gcc ? "-fopt-info-vec-missed" : "The vectoriser's report");
}

static void describe_scalar(const struct profile *profile, const struct slow_loops *loops,
			    struct finding *finding)
{
	const double stray_percent = 0.5; // less is shown as 0%
	g_autofree char *obstacle =
		loops->main.obstacle == OBSTACLE_FLAGS ? NULL : obstacle_in_words(&loops->main);
	bool is_one = *slow_loops_s(loops);
	finding->what = g_strdup_printf(
		"%s %s %sall %s flops one at a time%s%s.", loops->place, is_one ? "does" : "do",
		totals_vector_percent(&loops->totals, profile) > stray_percent ? "nearly " : "",
		is_one ? "its" : "their",
		!obstacle ? ""
		: is_one  ? ": "
			  : ". Of the costliest: ",
		obstacle ? obstacle : "");
	finding->advice = advise_scalar(&loops->main);
	if (obstacle && loops->main.obstacle != OBSTACLE_SUM)
		finding->confidence = 0.4;
}

void find_scalar_code(struct analysis *analysis)
{
	slow_loops_find(analysis, judge_scalar, describe_scalar);
}

// Compilers prefer 256 bits on CPUs with wider vectors too.
static struct loop_fault judge_width(const struct profile *profile,
				     const struct diagnosis *diagnosis)
{
	const double gain = 1.0 / 3, most_of_flops = 50, preferred_bits = 256, least_widening = 1.5;
	bool is_narrow = totals_vector_percent(&diagnosis->totals, profile) > most_of_flops &&
			 least_widening * totals_vector_bits(&diagnosis->totals) <=
				 MIN(run_of(profile)->vector_bits, preferred_bits);
	bool would_gain =
		(diagnosis->bound == BOUND_CORE || diagnosis->bound == BOUND_DIVIDER ||
		 (diagnosis->body && !diagnosis->bound && !diagnosis->may_wait_for_memory)) &&
		!diagnosis->obstacle;
	return (struct loop_fault){is_narrow && would_gain && !diagnosis->build.is_for_cpu &&
						   !has_other_finding(diagnosis)
					   ? gain
					   : 0,
				   0, true};
}

static void describe_width(const struct profile *profile, const struct slow_loops *loops,
			   struct finding *finding)
{
	finding->what = g_strdup_printf("%s use%s %.0f-bit vectors, on a CPU with %d-bit ones.",
					loops->place, slow_loops_s(loops),
					totals_vector_bits(&loops->main.totals),
					run_of(profile)->vector_bits);
	if (loops->main.build.is_known && !loops->main.build.vectorizes)
		finding->advice = "Try -O3 -march=native.";
}

void find_narrow_vectors(struct analysis *analysis)
{
	slow_loops_find(analysis, judge_width, describe_width);
}

static struct loop_fault judge_ipc(const struct profile *profile, const struct diagnosis *diagnosis)
{
	const double very_low_ipc = 0.5, most_unexplained = 1.0 / 3;
	if (has_other_finding(diagnosis))
		return (struct loop_fault){0};
	if (stalls_in_core(profile, diagnosis))
		return (struct loop_fault){MIN(diagnosis->share_above_core, HALVED),
					   .kind = diagnosis->bound};
	// A scalar loop has its finding already.
	bool stalls = !diagnosis->bound && !judge_scalar(profile, diagnosis).gain &&
		      totals_ipc(&diagnosis->totals, profile) < very_low_ipc;
	return (struct loop_fault){.gain = stalls ? most_unexplained : 0};
}

static void describe_ipc(const struct profile *profile, const struct slow_loops *loops,
			 struct finding *finding)
{
	enum bound bound = loops->main.bound;
	double ipc = totals_ipc(&loops->totals, profile);
	finding->what =
		g_strdup_printf("%s run%s at IPC %s%.*f: %s.", loops->place, slow_loops_s(loops),
				cycles_are_estimated(profile) ? "~" : "", ipc < 0.1 ? 2 : 1, ipc,
				bound == BOUND_DIVIDER ? "the divider is the limit"
				: bound == BOUND_CHAIN ? "each operation waits for the one before"
						       : "the evidence does not decide why");
	finding->advice =
		bound == BOUND_DIVIDER
			? "Do fewer divides and roots, as by multiplying with a reciprocal."
		: bound == BOUND_CHAIN ? "Work on several independent chains at once."
				       : NULL;
	if (!bound)
		finding->confidence = 0.3;
}

void find_low_ipc(struct analysis *analysis)
{
	slow_loops_find(analysis, judge_ipc, describe_ipc);
}
