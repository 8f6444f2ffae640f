#include "report/listing.h"

#include "aggregate/sources.h"
#include "report/text.h"

enum {
	TAB = 8,
	CONTEXT = 3
};

void cost_add(struct cost *cost, const struct row *row, bool self, bool total)
{
	cost->self_s += self ? row->time.self : 0;
	cost->total_s += total ? row->time.total : 0;
}

static char *share(const struct report *report, double seconds)
{
	return seconds > 0 ? text_percent(report_percent(report, seconds)) : g_strdup("");
}

char *margin_text(const struct report *report, const struct cost *cost)
{
	g_autofree char *self = share(report, cost ? cost->self_s : 0);
	// The total is shown only where calls or inlined code make it differ.
	g_autofree char *total =
		share(report, cost && cost->total_s > cost->self_s * 1.0001 ? cost->total_s : 0);
	return g_strdup_printf("%6s %6s", self, total);
}

char *margin_heading(const struct report *report G_GNUC_UNUSED)
{
	return g_strdup_printf("%6s %6s", "Self", "Total");
}

static char *expand(const char *line)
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
		*line = line[1] || *raw ? expand(raw) : NULL;
	}
	return lines;
}

static bool is_near_cost(GHashTable *costs, int line)
{
	for (int other = MAX(line - CONTEXT, 1); other - CONTEXT <= line; other++)
		if (g_hash_table_contains(costs, GINT_TO_POINTER(other)))
			return true;
	return false;
}

static int ascending(const void *a, const void *b)
{
	return (GPOINTER_TO_INT(a) > GPOINTER_TO_INT(b)) -
	       (GPOINTER_TO_INT(a) < GPOINTER_TO_INT(b));
}

static void print_line(FILE *out, const struct report *report, GHashTable *costs, int number,
		       const char *text)
{
	const struct cost *cost = g_hash_table_lookup(costs, GINT_TO_POINTER(number));
	g_autofree char *margin = margin_text(report, cost);
	g_autofree char *line = g_strdup_printf("%s %5d | %s", margin, number, text);
	g_autofree char *fitted = text_cut(g_strchomp(line), PAGE_WIDTH);
	if (cost && report_percent(report, cost->self_s) >= 1)
		text_heading(out, fitted);
	else
		fprintf(out, "%s\n", fitted);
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
	// Costs are shown even where the text is missing.
	GList *numbers = g_list_sort(g_hash_table_get_keys(costs), ascending);
	for (GList *item = numbers; item; item = item->next)
		if (GPOINTER_TO_INT(item->data) > count)
			print_line(out, report, costs, GPOINTER_TO_INT(item->data), "");
	g_list_free(numbers);
}
