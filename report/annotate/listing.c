#include "report/annotate/listing.h"

#include "base/numbers.h"
#include "profile/sources.h"
#include "report/table.h"
#include "report/text.h"

#include <string.h>

enum {
	TAB = 8,
	LEAST_FOR_CODE = 45, // columns, beside a margin of many events
	CONTEXT = 3
};

void cost_add(struct cost *cost, const struct profile *profile, const struct row *row,
	      bool with_total)
{
	cost->self_s += row->time.self;
	if (with_total)
		cost->total_s += row->time.total;
	totals_add_row(&cost->own, profile, row, false);
}

static void append_share(GString *margin, const struct report *report, double seconds)
{
	g_autofree char *share = text_percent(report_percent(report, seconds));
	g_string_append_printf(margin, "%s%6s", margin->len ? " " : "", seconds > 0 ? share : "");
}

// The headings for a NULL record. Cells stay empty where they would show nothing or 0.
static char *append_counts(GString *margin, const struct report *report, const json_t *record)
{
	enum {
		NARROWEST = 6,
		WIDEST = 14
	};
	g_autoptr(GArray) columns = columns_shown(
		report, COLUMNS(COL(executions), COL_IF(flops, WITH_COUNTING), COLS(EACH_RATE)));
	for_each (const struct column, column, columns) {
		g_autofree char *name = text_printable(column->heading),
				*heading = text_shorten_name(name, WIDEST);
		g_autofree char *cell = record ? column_cell(column, record) : g_strdup(heading);
		bool is_blank = !strcmp(cell, "-") || !strcmp(cell, "0") || !strcmp(cell, ">0");
		g_string_append_printf(
			margin, " %*s",
			MAX(text_width(heading), g_str_equal(heading, "~IPC") ? 0 : NARROWEST),
			is_blank ? "" : cell);
	}
	return g_string_free(margin, FALSE);
}

char *margin_text(const struct report *report, const struct cost *cost)
{
	const double beyond_rounding = 1.0001;
	GString *margin = g_string_new(NULL);
	append_share(margin, report, cost ? cost->self_s : 0);
	// The total is shown only where calls or inlined code make it differ.
	append_share(margin, report,
		     cost && cost->total_s > cost->self_s * beyond_rounding ? cost->total_s : 0);
	g_autoptr(json_t) record = json_object();
	if (cost)
		record_add_totals(record, report->profile, &cost->own, true);
	if (cost && cost->own.work.of[WORK_EXECUTIONS])
		json_object_set_new(record, "executions",
				    json_integer(cost->own.work.of[WORK_EXECUTIONS]));
	return append_counts(margin, report, record);
}

char *margin_heading(const struct report *report)
{
	return append_counts(g_string_new("  Self  Total"), report, NULL);
}

void costed_line_print(FILE *out, const struct report *report, const char *line, const char *margin,
		       double self_s)
{
	g_autofree char *fitted =
		text_cut(line, MAX(PAGE_WIDTH, text_width(margin) + LEAST_FOR_CODE));
	if (report_percent(report, self_s) >= HOT_PERCENT)
		text_heading(out, fitted);
	else
		fprintf(out, "%s\n", fitted);
}

char *source_line_printable(const char *line)
{
	g_auto(GStrv) parts = g_strsplit(line, "\t", -1);
	GString *expanded = g_string_new(NULL);
	int width = 0;
	for (char **part = parts; *part && width <= PAGE_WIDTH; part++) {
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

static bool is_near_cost(GHashTable *costs, int line)
{
	for (int other = MAX(line - CONTEXT, 1); other - CONTEXT <= line; other++) {
		const struct cost *cost = g_hash_table_lookup(costs, GINT_TO_POINTER(other));
		if (cost && (cost->total_s > 0 || cost->self_s > 0 ||
			     !cost->own.work.of[WORK_INSTRUCTIONS]))
			return true;
	}
	return false;
}

static int ascending(const void *a, const void *b)
{
	return descending(GPOINTER_TO_INT(b), GPOINTER_TO_INT(a));
}

static void print_line(FILE *out, const struct report *report, GHashTable *costs, int number,
		       const char *text)
{
	const struct cost *cost = g_hash_table_lookup(costs, GINT_TO_POINTER(number));
	g_autofree char *margin = margin_text(report, cost);
	g_autofree char *line = g_strdup_printf("%s %5d | %s", margin, number, text);
	costed_line_print(out, report, g_strchomp(line), margin, cost ? cost->self_s : 0);
}

void listing_print(FILE *out, const struct report *report, int file, GHashTable *costs, int first,
		   int last, bool whole)
{
	const struct source_file *source = source_file_at(report->profile, file);
	g_auto(GStrv) lines = source_lines(source);
	int count = lines ? (int)g_strv_length(lines) : 0;
	if (!lines)
		text_paragraph(out, "",
			       "No source for %s: %s. If it has moved, give its directory with "
			       "--source-dir.",
			       source->path, source->problem ? source->problem : "it was not kept");
	else if (source->problem)
		text_paragraph(out, "Warning: ", "%s %s.", source->path, source->problem);
	g_autofree char *heading = margin_heading(report);
	fprintf(out, "%s  Line\n", heading);
	for (int number = MAX(first, 1), printed = 0; number <= MIN(last, count); number++) {
		if (!whole && number != first && !is_near_cost(costs, number))
			continue;
		if (printed && printed != number - 1)
			fprintf(out, "%*s\n", text_width(heading) + 6, "...");
		print_line(out, report, costs, printed = number, lines[number - 1]);
	}
	// Costs that matter are shown even where the text is missing.
	GList *numbers = g_list_sort(g_hash_table_get_keys(costs), ascending);
	for (GList *item = numbers; item; item = item->next)
		if (GPOINTER_TO_INT(item->data) > count &&
		    report_percent(report, ((struct cost *)g_hash_table_lookup(costs, item->data))
						   ->total_s) >= LEAST_PERCENT)
			print_line(out, report, costs, GPOINTER_TO_INT(item->data), "");
	g_list_free(numbers);
}
