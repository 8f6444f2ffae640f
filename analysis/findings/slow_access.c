// Loops that wait for their data.
#include "analysis/findings/properties.h"

#include "analysis/findings/slow_loops.h"
#include "analysis/loops/wording.h"
#include "base/numbers.h"

#include <math.h>

// The most that is claimed: data that is needed has to be moved in any case.
static const double most_gains[BOUNDS] = {
	[BOUND_BANDWIDTH] = 1.0 / 3, [BOUND_STRIDE] = 2.0 / 3, [BOUND_INDIRECT] = 1.0 / 3};

static struct loop_fault judge_memory(const struct profile *profile G_GNUC_UNUSED,
				      const struct diagnosis *diagnosis)
{
	const struct array_access *culprit = diagnosis->culprit;
	// Data in a cache is no fault, unless the order of access keeps it from a nearer one.
	enum cache_level nearest = diagnosis->bound == BOUND_STRIDE     ? IN_L2
				   : diagnosis->bound == BOUND_INDIRECT ? IN_L3
									: IN_MEMORY;
	if (!culprit || culprit->farthest_level < (int)nearest)
		return (struct loop_fault){0};
	return (struct loop_fault){MIN(diagnosis->share_above_core, most_gains[diagnosis->bound]),
				   .kind = diagnosis->bound};
}

static char *arrays_from_memory(const struct diagnosis *diagnosis)
{
	const guint most = 4;
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	double bytes = 0;
	for (const struct array_access *at = diagnosis->accesses;
	     at < diagnosis->accesses + diagnosis->access_count; at++) {
		if (at->farthest_level < IN_MEMORY || !at->moved_bytes)
			continue;
		if (at->array &&
		    g_ptr_array_find_with_equal_func(names, at->array, g_str_equal, NULL))
			continue;
		bytes += (double)at->footprint_bytes;
		if (at->array)
			g_ptr_array_add(names, (void *)at->array);
	}
	g_autofree char *size = text_bytes(bytes);
	GString *text = g_string_new(NULL);
	g_string_printf(text, "~%s", size);
	for (guint i = 0; i < MIN(names->len, most); i++)
		g_string_append_printf(text, "%s%s", i ? ", " : " (", (char *)names->pdata[i]);
	return g_string_free(g_string_append(text, names->len > most ? ", ...)"
						   : names->len      ? ")"
								     : ""),
			     FALSE);
}

static void describe_memory(const struct profile *profile G_GNUC_UNUSED,
			    const struct slow_loops *loops, struct finding *finding)
{
	const struct array_access *culprit = loops->main.culprit;
	g_autofree char *array = array_in_words(culprit),
			*arrays = arrays_from_memory(&loops->main),
			*stride = text_count(fabs((double)culprit->stride_bytes)),
			*footprint = text_bytes((double)culprit->footprint_bytes);
	const char *place = loops->place, *s = slow_loops_s(loops),
		   *it = *s ? "it" : "the costliest";
	if (loops->main.bound == BOUND_BANDWIDTH) {
		finding->what = g_strdup_printf(
			"%s wait%s for memory: %s streams %s, more than the caches hold.", place, s,
			it, arrays);
	} else if (loops->main.bound == BOUND_INDIRECT) {
		finding->what = g_strdup_printf(
			"%s wait%s for memory: %s jumps about in %s, over ~%s, by %s.", place, s,
			it, array, footprint,
			culprit->pattern == ACCESS_INDIRECT ? "indirect access"
							    : "calculated indices");
		finding->advice = "Sort the indices or renumber the data, so that neighbours are "
				  "used together.";
	} else if (culprit->has_conflicts) {
		finding->what = g_strdup_printf(
			"%s miss%s the cache: a stride of %s bytes puts %s into few of its sets.",
			place, *s ? "es" : "", stride, array);
		finding->advice = "Make the innermost loop go along the array, or pad that "
				  "dimension by a few elements.";
	} else {
		finding->what = g_strdup_printf(
			"%s wait%s for memory: %s goes through %s with a stride of %s bytes.",
			place, s, it, array, stride);
		finding->advice = "Swap the loops or change the layout, so that the innermost loop "
				  "goes along the array.";
	}
}

void find_memory_bound(struct analysis *analysis)
{
	slow_loops_find(analysis, judge_memory, describe_memory);
}

static struct loop_fault judge_sharing(const struct profile *profile G_GNUC_UNUSED,
				       const struct diagnosis *diagnosis)
{
	return (struct loop_fault){.gain = diagnosis->bound == BOUND_SHARING ? HALVED : 0};
}

static void describe_sharing(const struct profile *profile G_GNUC_UNUSED,
			     const struct slow_loops *loops, struct finding *finding)
{
	g_autofree char *array = array_in_words(loops->main.culprit);
	finding->what = g_strdup_printf("In %s, threads store to different parts of the same cache "
					"lines of %s: false sharing.",
					loops->place, array);
	if (loops->main.culprit->stride_bytes)
		finding->advice = "Give each thread a block of elements, and not every few.";
}

void find_false_sharing(struct analysis *analysis)
{
	slow_loops_find(analysis, judge_sharing, describe_sharing);
}
