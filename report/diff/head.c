#include "report/diff/head.h"

#include "analysis/build.h"
#include "report/diff/records.h"
#include "report/notes.h"
#include "report/text.h"

#include <math.h>
#include <string.h>

static bool is_alike(const json_t *sides, const char *key)
{
	for (size_t i = 1; i < json_array_size(sides); i++)
		if (!json_equal(json_object_get(json_array_get(sides, 0), key),
				json_object_get(json_array_get(sides, i), key)))
			return false;
	return true;
}

static char *describe_side(const json_t *sides, const json_t *side)
{
	const json_t *profiles = json_object_get(side, "profiles");
	GString *line = g_string_new(json_string_value(json_array_get(profiles, 0)));
	if (json_array_size(profiles) > 1)
		g_string_append_printf(line, " and %zu more", json_array_size(profiles) - 1);
	g_string_append_printf(line, ": %s", record_text(side, "program"));
	if (record_has(side, "compiler")) {
		g_string_append_printf(line, " (%s", record_text(side, "compiler"));
		g_autoptr(GPtrArray) builds = g_ptr_array_new();
		for (size_t i = 0; i < json_array_size(sides); i++)
			g_ptr_array_add(builds,
					(void *)record_text(json_array_get(sides, i), "flags"));
		build_append_own_flags(line, record_text(side, "flags"), builds);
		g_string_append_c(line, ')');
	}
	double ranks = record_number(side, "ranks"),
	       threads = record_number(side, "threads_per_rank");
	g_string_append_printf(line, ", %.0f rank%s x %.0f thread%s", ranks, ranks == 1 ? "" : "s",
			       threads, threads == 1 ? "" : "s");
	if (!is_alike(sides, "hosts"))
		g_string_append_printf(line, " on %.0f host%s", record_number(side, "hosts"),
				       record_number(side, "hosts") == 1 ? "" : "s");
	for (const char *const *key = (const char *[]){"cpu", "mpi_library", NULL}; *key; key++)
		if (!is_alike(sides, *key) && record_has(side, *key))
			g_string_append_printf(line, ", %.*s",
					       (int)strcspn(record_text(side, *key), ","),
					       record_text(side, *key));
	return g_string_free(line, FALSE);
}

// What follows the program's name, which may itself differ.
static const char *arguments_of(const json_t *side)
{
	const char *program = record_text(side, "program"),
		   *found = g_strrstr(record_text(side, "command"), program);
	return found ? found + strlen(program) : "";
}

json_t *diff_describe_sides(const json_t *comparison)
{
	json_t *lines = json_array();
	const json_t *sides = json_object_get(comparison, "sides");
	bool has_own_arguments = false;
	for (size_t i = 1; i < json_array_size(sides); i++)
		has_own_arguments |= strcmp(arguments_of(json_array_get(sides, 0)),
					    arguments_of(json_array_get(sides, i))) != 0;
	for (size_t i = 0; i < json_array_size(sides); i++) {
		const json_t *side = json_array_get(sides, i);
		g_autofree char *line = describe_side(sides, side),
				*whole = g_strconcat(
					line,
					has_own_arguments && *arguments_of(side) ? ", with" : "",
					has_own_arguments ? arguments_of(side) : "", NULL);
		json_array_append_new(lines, json_text(whole));
	}
	return lines;
}

const char *diff_note_on_sums(const json_t *comparison)
{
	size_t i;
	json_t *side;
	json_array_foreach (json_object_get(comparison, "sides"), i, side)
		if (record_number(side, "ranks") > 1 || record_number(side, "threads_per_rank") > 1)
			return "Seconds are summed over ranks and threads, so a change can exceed "
			       "that of the wall time.";
	return NULL;
}

char *diff_note_on_gains(const json_t *comparison)
{
	size_t i, last = json_array_size(json_object_get(comparison, "sides")) - 1;
	json_t *function;
	double lost = 0, net = 100 - rint(record_on_side(comparison, "efficiency_pct", last));
	json_array_foreach (json_object_get(comparison, "functions"), i, function)
		lost += MAX(record_number(function, "loss_pct"), 0);
	lost = rint(lost);
	if (lost > 0 && lost > net + 1) // a point may be rounding
		return g_strdup_printf(
			"Some functions lose %.0f%% of the time in all, and the rest of the run "
			"gains %.0f%%: it takes less time than perfect scaling would give it.",
			lost, lost - net);
	return NULL;
}

void diff_print_head(FILE *out, const json_t *comparison, const struct verdict *verdict)
{
	text_paragraph(out, "", "%s", verdict->headline);
	g_autofree char *gains = diff_note_on_gains(comparison);
	if (gains)
		text_paragraph(out, "", "%s", gains);
	g_autoptr(json_t) lines = diff_describe_sides(comparison);
	for (size_t i = 0; i < json_array_size(lines); i++) {
		const json_t *side = json_array_get(json_object_get(comparison, "sides"), i);
		g_autofree char *prefix = g_strconcat(record_text(side, "label"), "  ", NULL);
		text_paragraph(out, prefix, "%s", json_string_value(json_array_get(lines, i)));
	}
	paragraphs_print(out, "Warning: ", json_incref(json_object_get(comparison, "warnings")));
	fputc('\n', out);
	for (int i = 0; verdict->reasons[i].text; i++) {
		g_autofree char *prefix =
			g_strdup_printf("%d. %+6.2f s  ", i + 1, verdict->reasons[i].change_s);
		text_paragraph(out, prefix, "%s", verdict->reasons[i].text);
	}
	const char *sums = diff_note_on_sums(comparison);
	if (verdict->reasons[0].text && sums)
		text_paragraph(out, "", "%s", sums);
	fputs(verdict->reasons[0].text ? "\n" : "", out);
	if (verdict->advice) {
		text_paragraph(out, "", "%s", verdict->advice);
		fputc('\n', out);
	}
}

void diff_print_method(FILE *out, const struct verdict *verdict)
{
	text_paragraph(out, "", "%s", verdict->method);
	if (verdict->lack)
		text_paragraph(out, "", "%s", verdict->lack);
}

struct label diff_unit_label(const json_t *record)
{
	char *place = json_object_get(record, "line") ? record_place(record) : NULL;
	const json_t *inlined = json_object_get(record, "inlined");
	const char *name = record_text(record, "name");
	if (json_array_size(inlined) == 2 &&
	    !json_equal(json_array_get(inlined, 0), json_array_get(inlined, 1)) &&
	    (record_has(record, "inlined_into") ||
	     !g_strcmp0(record_text(record, "cause"), "inlining") ||
	     record_has(record, "significant"))) {
		g_free(place);
		const char *side = json_is_true(json_array_get(inlined, 0)) ? "A" : "B";
		place = record_has(record, "inlined_into")
				? g_strdup_printf("(%s: in %s)", side,
						  record_text(record, "inlined_into"))
				: g_strdup_printf("(inlined in %s)", side);
	}
	return (struct label){.name = g_strdup(name),
			      place ? place : g_strdup(record_text(record, "caller"))};
}
