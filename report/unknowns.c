#include "report/unknowns.h"

#include "report/text.h"

#include <string.h>

static const struct {
	const char *keys, *reason;
} reasons[] = {
	{" wait_s ", "not known, or not told from transfer"},
	{" max_s ", "no rank spent time there"},
	{" rank ", "not an MPI rank"},
	{" bytes_per_call bytes_per_s ", "no data moved"},
	{" work_s count ", "not timed as a construct"},
	{" bound ", "not decided"},
	{" trips ", "not counted in full"},
	{" vector_bits ", "no vectors seen"},
	{" headroom widest_headroom memory_headroom ", "it runs above that ceiling"},
	{" flops instructions ", "no counts for this row alone"},
};

bool unknown_is_in(const char *cell)
{
	return g_str_equal(cell, "-") || g_str_has_prefix(cell, "- ") ||
	       g_str_has_suffix(cell, " -");
}

static const char *why_no_rate(const struct profile *profile, const char *key, const json_t *record)
{
	const json_t *samples = json_object_get(record, "samples");
	bool is_of_flops = !g_str_equal(key, "ipc");
	if (json_is_false(json_object_get(record, "covered")))
		return "not counted in full";
	if (is_of_flops && json_is_number(json_object_get(record, "flops")) &&
	    record_number(record, "flops") == 0 && record_number(record, "self_s") > 0)
		return "no flops";
	if (run_of(profile)->counting && json_is_null(json_object_get(record, "instructions")))
		return "no counts for this row alone";
	if (g_str_equal(key, "flops_per_byte"))
		return "no loads or stores counted";
	if (g_str_equal(key, "vector_pct"))
		return run_of(profile)->counting ? "no flops counted"
						 : "no flops, or too few samples";
	if (run_of(profile)->counting == COUNTED_OTHER_WORK)
		return "the second run did other work";
	if (samples && json_number_value(samples) < FEWEST_SAMPLES)
		return "too few samples";
	return "too few samples, or no counts for this row alone";
}

static const char *reason_for(const struct profile *profile, const struct column *column,
			      const json_t *record)
{
	if (json_is_array(json_object_get(record, column->key)))
		return "not measured on that side";
	if (column->shown == IN_EVENTS)
		return "the event was not counted";
	if (column_is_rate(column->key))
		return why_no_rate(profile, column->key, record);
	g_autofree char *word = g_strdup_printf(" %s ", column->key);
	for (size_t i = 0; i < G_N_ELEMENTS(reasons); i++)
		if (strstr(reasons[i].keys, word))
			return reasons[i].reason;
	return "not measured";
}

void unknowns_add(json_t *unknowns, const struct profile *profile, const struct column *column,
		  const json_t *record)
{
	const char *reason = reason_for(profile, column, record);
	g_autofree char *heading = text_printable(column->heading);
	if (!json_object_get(unknowns, reason))
		json_object_set_new(unknowns, reason, json_object());
	json_object_set_new(json_object_get(unknowns, reason), heading, json_null());
}

void unknowns_print(FILE *out, json_t *unknowns)
{
	g_autoptr(GString) line = g_string_new(NULL);
	const char *reason, *heading;
	json_t *headings, *unused;
	json_object_foreach (unknowns, reason, headings) {
		const char *separator = line->len ? " Under " : "under ";
		json_object_foreach (headings, heading, unused) {
			g_string_append_printf(line, "%s%s", separator, heading);
			separator = ", ";
		}
		g_string_append_printf(line, ": %s.", reason);
	}
	text_paragraph(out, "- ", "%s", line->str);
}
