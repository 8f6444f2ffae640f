#include "analysis/loops/wording.h"

#include "base/numbers.h"

#include <math.h>

char *array_in_words(const struct array_access *access)
{
	g_autofree char *size = text_bytes((double)access->array_bytes);
	if (access->array || !access->array_bytes)
		return g_strdup(access->array ? access->array : "an array");
	return g_strdup_printf("%s of %s", access_has_many_arrays(access) ? "arrays" : "an array",
			       size);
}

char *obstacle_in_words(const struct diagnosis *diagnosis)
{
	static const char *const words[OBSTACLES] = {
		[OBSTACLE_CHECKS] = "it has run-time checks",
		[OBSTACLE_RECURRENCE] =
			"it is a recurrence, in which each trip needs the last one's result",
		[OBSTACLE_INDIRECT] = "its access is indirect",
		[OBSTACLE_STRIDE] = "it goes through memory with a stride",
		[OBSTACLE_BRANCH] = "it has a branch",
		[OBSTACLE_ERRNO] = "its sqrt must set errno",
		[OBSTACLE_SUM] = "it is a sum, which the compiler must not reorder",
		[OBSTACLE_FLAGS] = "the compiler's flags did not ask for vectors"};
	if (diagnosis->obstacle == OBSTACLE_CALL)
		return g_strdup_printf("it calls %s", diagnosis->body->call);
	if (diagnosis->obstacle == OBSTACLE_FEW_TRIPS)
		return g_strdup("it has only a few trips");
	return g_strdup(words[diagnosis->obstacle]);
}

static void append_vectors(GString *text, const struct profile *profile,
			   const struct diagnosis *diagnosis)
{
	double share = totals_vector_percent(&diagnosis->totals, profile),
	       bits = totals_vector_bits(&diagnosis->totals);
	g_autofree char *obstacle = obstacle_in_words(diagnosis);
	if (diagnosis->is_scalar)
		g_string_append_printf(text, " Scalar%s%s.", obstacle ? ": " : "",
				       obstacle ? obstacle : "");
	else if (share > 0 && bits > 0)
		g_string_append_printf(text, " %s%.0f%% of its flops in %.0f-bit vectors.",
				       vectors_are_estimated(profile) ? "~" : "", share, bits);
}

static void append_measured(GString *text, const struct profile *profile,
			    const struct diagnosis *diagnosis)
{
	const struct totals *totals = &diagnosis->totals;
	if (!isfinite(diagnosis->trip_cycles))
		return;
	g_string_append_printf(text, " A trip takes %s%.*f cycles",
			       cycles_are_estimated(profile) ? "~" : "",
			       diagnosis->trip_cycles < 10, diagnosis->trip_cycles);
	double bytes = (double)totals->work.of[WORK_LOADED] + (double)totals->work.of[WORK_STORED] +
		       totals->sampled.loaded_bytes + totals->sampled.stored_bytes;
	g_autofree char *rate = text_bytes(bytes / totals->time.amount);
	if (bytes > 0 && (!run_of(profile)->counting || totals_has_counted_rates(totals, profile)))
		g_string_append_printf(text, ", and a thread loads and stores %s/s", rate);
	g_string_append_c(text, '.');
}

char *diagnosis_in_words(const struct profile *profile, const struct diagnosis *diagnosis)
{
	static const char *const bounds[BOUNDS] = {"The evidence does not decide what bounds it.",
						   "Bound by bandwidth.",
						   "Bound by a stride.",
						   "Bound by indirect access.",
						   "Bound by false sharing.",
						   "Bound by a chain of dependent operations.",
						   "Bound by the divider.",
						   "Bound by the core."};
	GString *text = g_string_new(bounds[diagnosis->bound]);
	append_vectors(text, profile, diagnosis);
	append_measured(text, profile, diagnosis);
	return g_string_free(text, FALSE);
}

char *access_in_words(const struct array_access *access)
{
	static const char *const patterns[ACCESS_PATTERNS] = {
		"in one place", "contiguous", "indirect", "no fixed stride", "stride unknown"};
	g_autofree char *array = array_in_words(access),
			*stride = text_count(fabs((double)access->stride_bytes)),
			*footprint = text_bytes((double)access->footprint_bytes);
	GString *text = g_string_new(NULL);
	if (access->file != NONE)
		g_string_printf(text, "line %d ", access->line);
	g_string_append_printf(text, "%s %s: ",
			       !access->stores ? "reads"
			       : access->loads ? "updates"
					       : "writes",
			       array);
	if (access->stride_bytes)
		g_string_append_printf(text, "stride %s%s B", access->stride_bytes < 0 ? "-" : "",
				       stride);
	else
		g_string_append(text, patterns[access->pattern]);
	if (access->footprint_bytes) {
		g_string_append_printf(text, ", over ~%s, from %s", footprint,
				       level_names[access->level]);
		if (access->farthest_level > access->level)
			g_string_append_printf(text, " to %s", level_names[access->farthest_level]);
	}
	g_string_append(text, access->has_conflicts ? ", in few cache sets" : "");
	g_string_append(text, access->is_falsely_shared ? ", falsely shared" : "");
	return g_string_free(text, FALSE);
}
