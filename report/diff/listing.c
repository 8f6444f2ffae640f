// The --annotate half of pair.h.
#include "report/diff/pair.h"

#include "analysis/diff/lines.h"
#include "analysis/names.h"
#include "base/error.h"
#include "report/annotate/listing.h"
#include "report/columns.h"
#include "report/text.h"

#include <math.h>

static void append_cell(GString *line, double value, cell_format *format)
{
	g_autoptr(json_t) number = json_real(value);
	g_autofree char *cell = value > 0 ? format(NULL, number) : NULL;
	g_string_append_printf(line, "%7s ", cell ? cell : "");
}

static void print_line(FILE *out, const struct compared_line *line, bool has_counts, bool is_edited)
{
	g_autoptr(GString) text = g_string_new(NULL);
	for (int side = 0; side < 2; side++)
		append_cell(text, line->seconds[side], format_seconds);
	for (int side = 0; has_counts && side < 2; side++)
		append_cell(text, line->instructions[side], format_estimate);
	g_autofree char *code = source_line_printable(line->text ? line->text : "");
	g_string_append_printf(text, "%5d %c ", line->numbers[line->numbers[1] != 0],
			       !is_edited || (line->numbers[0] && line->numbers[1]) ? '|'
			       : line->numbers[0]                                   ? 'A'
										    : 'B');
	code_print(out, text->str, code, false);
}

static void print_function(FILE *out, struct comparison *comparison, const struct unit *unit)
{
	struct unit_cost a = unit_mean(comparison, unit, 0), b = unit_mean(comparison, unit, 1);
	text_paragraph(out, "", "%s: %.2f s in A, %.2f s in B%s", unit->name, a.seconds, b.seconds,
		       unit->change.is_significant ? "" : "; the change could be noise");
	g_autoptr(GArray) lines = compare_lines(comparison, unit);
	if (!lines->len) {
		text_paragraph(out, "", "No source lines: add -g to the compiler flags.");
		return;
	}
	bool has_counts = !isnan(a.instructions) || !isnan(b.instructions), has_side[2] = {0},
	     is_edited = false;
	for_each (const struct compared_line, line, lines)
		for (int side = 0; side < 2; side++)
			has_side[side] |= line->numbers[side] != 0;
	text_paragraph(out, "", "%s", unit->file);
	fprintf(out, " Sec. A  Sec. B %s Line\n", has_counts ? "Instr.A Instr.B " : "");
	for_each (const struct compared_line, line, lines) {
		is_edited |= has_side[0] && has_side[1] && !(line->numbers[0] && line->numbers[1]);
		print_line(out, line, has_counts, has_side[0] && has_side[1]);
	}
	if (is_edited)
		text_paragraph(out, "",
			       "The source was edited in between: A and B mark the lines that only "
			       "one has.");
}

bool pair_annotate(FILE *out, struct comparison *comparison, const char *name, GError **error)
{
	enum {
		MOST = 3
	};
	int count = 0;
	for (guint i = 0; i < comparison->units[UNIT_FUNCTION]->len && count < MOST; i++) {
		const struct unit *unit = comparison->units[UNIT_FUNCTION]->pdata[i];
		if (unit->function_kind != FUNCTION_CODE || !name_matches(unit->name, name))
			continue;
		fputs(count++ ? "\n" : "", out);
		print_function(out, comparison, unit);
	}
	return count ||
	       fail_with(error, "neither side has a function named '%s'; --top 0 lists them all",
			 name);
}
