#include "report/annotate/listing.h"

#include "profile/sources.h"
#include "report/columns.h"
#include "report/text.h"

#include <string.h>

enum {
	TAB = 8,
	ENOUGH_FOR_CODE = 48, // columns, before the margin loses one of its own
	NARROWEST_COLUMN = 6
};

void cost_add(struct cost *cost, const struct profile *profile, const struct row *row,
	      bool with_total)
{
	cost->self_s += row->time.self;
	if (with_total)
		cost->total_s += row->time.total;
	totals_add_row(&cost->own, profile, row, false);
}

struct listed {
	json_t *record; // the margin's values
	char *place, *code;
	bool is_hot;
};

static void listed_clear(void *item)
{
	struct listed *row = item;
	json_decref(row->record);
	g_free(row->place);
	g_free(row->code);
}

GArray *listing_create(void)
{
	GArray *listing = g_array_new(FALSE, FALSE, sizeof(struct listed));
	g_array_set_clear_func(listing, listed_clear);
	return listing;
}

static void append_row(GArray *listing, json_t *record, const char *place, const char *code,
		       bool is_hot)
{
	struct listed row = {record, g_strdup(place), g_strdup(code), is_hot};
	g_array_append_val(listing, row);
}

static json_t *margin_record(const struct report *report, const struct cost *cost)
{
	const double beyond_rounding = 1.0001;
	// The total is shown only where calls or inlined code make it differ.
	double total_s = cost->total_s > cost->self_s * beyond_rounding ? cost->total_s : 0;
	json_t *record = json_pack("{so so sI}", "self_pct",
				   json_positive(report_percent(report, cost->self_s)), "total_pct",
				   json_positive(report_percent(report, total_s)), "executions",
				   (json_int_t)cost->own.work.of[WORK_EXECUTIONS]);
	record_add_totals(record, report->profile, &cost->own, true);
	return record;
}

void listing_add(GArray *listing, const struct report *report, const struct cost *cost,
		 const char *place, const char *code)
{
	append_row(listing, cost ? margin_record(report, cost) : NULL, place, code,
		   cost && report_percent(report, cost->self_s) >= HOT_PERCENT);
}

// Cells stay empty where they would show nothing or 0.
static char *cell_of(const struct column *column, const json_t *record)
{
	if (record_has(record, "continues"))
		return g_strdup(g_str_equal(column->key, "self_pct") ? "^" : "");
	char *cell = column_cell(column, record);
	if (!strcmp(cell, "-") || !strcmp(cell, "0") || !strcmp(cell, ">0"))
		*cell = '\0';
	return cell;
}

void listing_add_continuation(GArray *listing, const char *place, const char *code)
{
	const struct listed *last = &g_array_index(listing, struct listed, listing->len - 1);
	bool is_marked = record_has(last->record, "continues") ||
			 record_has(last->record, "self_pct") ||
			 record_has(last->record, "total_pct");
	append_row(listing, json_pack("{sb}", "continues", is_marked), place, code, last->is_hot);
}

void listing_add_gap(GArray *listing)
{
	append_row(listing, NULL, "...", NULL, false);
}

// With the space before it.
static int width_of(const struct column *column)
{
	bool is_short = g_str_equal(column->heading, "~IPC");
	g_autofree char *heading = text_printable(column->heading);
	return 1 + MAX(text_width(heading), is_short ? 0 : NARROWEST_COLUMN);
}

static bool is_empty(const struct column *column, const GArray *listing)
{
	for_each (const struct listed, row, listing) {
		g_autofree char *cell = cell_of(column, row->record);
		if (*cell)
			return false;
	}
	return true;
}

// From 1 for the first to give way; 0 for those that stay.
static int turn_to_go(const struct column *column, const GArray *listing)
{
	if (g_str_equal(column->key, "self_pct"))
		return 0;
	if (is_empty(column, listing))
		return 1;
	if (column->shown == IN_EVENTS)
		return 4;
	if (g_str_equal(column->key, "total_pct") || g_str_equal(column->key, "executions"))
		return 0;
	return g_str_equal(column->key, "flops") ? 3 : 2;
}

// Returns the headings of the columns that went although they had values.
static char *fit_columns(GArray *columns, const GArray *listing, int room)
{
	const int turns = 4;
	int longest = 0;
	for_each (const struct listed, row, listing)
		longest = MAX(longest, row->code ? text_width(row->code) : 0);
	for_each (const struct column, column, columns)
		room -= width_of(column);
	GString *gone = g_string_new(NULL);
	for (int turn = 1; turn <= turns; turn++)
		for (guint i = columns->len;
		     i-- && room < (turn == 1 ? longest : MIN(longest, ENOUGH_FOR_CODE));) {
			const struct column *column = &g_array_index(columns, struct column, i);
			if (turn_to_go(column, listing) != turn)
				continue;
			if (turn > 1)
				g_string_append_printf(gone, "%s%s", gone->len ? ", " : "",
						       column->heading);
			room += width_of(column);
			g_array_remove_index(columns, i);
		}
	return g_string_free(gone, FALSE);
}

// The headings for a NULL row.
static GString *margin_of(const GArray *columns, const struct listed *row)
{
	GString *margin = g_string_new(NULL);
	for_each (const struct column, column, columns) {
		g_autofree char *cell =
			row ? cell_of(column, row->record) : text_printable(column->heading);
		g_string_append_printf(margin, "%*s ", width_of(column) - 1, cell);
	}
	return margin;
}

void listing_print(FILE *out, const struct report *report, const GArray *listing,
		   const char *place_heading, const char *rule, const char *code_heading)
{
	g_autoptr(GArray) columns =
		columns_shown(report, COLUMNS(COL(self_pct), COL(total_pct), COL(executions),
					      COL_IF(flops, WITH_COUNTING), COLS(EACH_RATE)));
	int place_width = 1 + text_width(place_heading);
	bool has_marks = false;
	for_each (const struct listed, row, listing) {
		place_width = MAX(place_width, text_width(row->place));
		has_marks |= record_has(row->record, "continues");
	}
	g_autofree char *gone = fit_columns(columns, listing,
					    screen_of(out).width - place_width - text_width(rule));
	g_autoptr(GString) heading = margin_of(columns, NULL);
	g_string_append_printf(heading, "%*s  ", place_width, place_heading);
	text_row(out, heading->str, code_heading);
	for_each (const struct listed, row, listing) {
		g_autoptr(GString) margin = margin_of(columns, row);
		g_string_append_printf(margin, "%*s%s", place_width, row->place,
				       row->code ? rule : "");
		code_print(out, margin->str, row->code ? row->code : "", row->is_hot);
	}
	if (has_marks)
		text_paragraph(out, "^ ",
			       "continues a statement, whose first line has its figures.");
	if (*gone)
		text_paragraph(out, "", "No room for %s: widen the terminal, or add `| less -S`.",
			       gone);
}

// After the last space or operator that fits, so that names stay whole where they can.
static const char *end_of_code(const char *code, int room)
{
	const char *full = text_skip(code, room), *first = code + strspn(code, " ");
	for (const char *end = full; *full && end > first; end--)
		if (*end == ' ' || strchr(",(*/+", end[-1]))
			return end;
	return full;
}

void code_print(FILE *out, const char *margin, const char *code, bool is_hot)
{
	const int least_room = 8;
	int start = text_width(margin), room = MAX(screen_of(out).width - start, least_room),
	    indent = MIN((int)strspn(code, " ") + 2, room / 4);
	const char *rest = code;
	do {
		const char *end = end_of_code(rest, rest == code ? room : room - indent);
		g_autofree char *line = g_strchomp(
			rest == code ? g_strdup_printf("%s%.*s", margin, (int)(end - rest), rest)
				     : g_strdup_printf("%*s%*s%.*s", start, "> ", indent, "",
						       (int)(end - rest), rest));
		if (is_hot)
			text_heading(out, line);
		else
			fprintf(out, "%s\n", line);
		for (rest = end; *rest == ' ';)
			rest++;
	} while (*rest);
}

char *source_line_printable(const char *line)
{
	g_auto(GStrv) parts = g_strsplit(line, "\t", -1);
	GString *expanded = g_string_new(NULL);
	int width = 0;
	for (char **part = parts; *part; part++) {
		g_autofree char *safe = text_printable(*part);
		width += text_width(safe);
		int padding = part[1] ? TAB - width % TAB : 0;
		g_string_append_printf(expanded, "%s%*s", safe, padding, "");
		width += padding;
	}
	return g_string_free(expanded, FALSE);
}

char **source_lines(const struct source_file *file)
{
	if (!file->text)
		return NULL;
	char **lines = source_split(file->text);
	for (char **line = lines; *line; line++) {
		g_autofree char *raw = *line;
		*line = line[1] || *raw ? source_line_printable(raw) : NULL;
	}
	return lines;
}
