#include "report/annotate/source.h"

#include "report/table.h"
#include "report/text.h"

enum {
	CONTEXT = 3
};

static struct cost *cost_at(const struct block *block, int line)
{
	return g_hash_table_lookup(block->costs, GINT_TO_POINTER(line));
}

static bool is_near_cost(const struct block *block, int line)
{
	int last = statement_last(block->text, line);
	for (int other = statement_first(block->text, MAX(line - CONTEXT, 1));
	     other - CONTEXT <= last; other++) {
		const struct cost *cost = cost_at(block, other);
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

static void add_statement(GArray *listing, const struct report *report, const struct block *block,
			  int first, char **lines)
{
	for (int line = first; line <= statement_last(block->text, first); line++) {
		g_autofree char *number = g_strdup_printf("%d", line);
		if (line == first)
			listing_add(listing, report, cost_at(block, line), number, lines[line - 1]);
		else
			listing_add_continuation(listing, number, lines[line - 1]);
	}
}

// Costs that matter are shown even where the text is missing.
static void add_lines_without_text(GArray *listing, const struct report *report,
				   const struct block *block, int line_count)
{
	g_autoptr(GList) numbers = g_list_sort(g_hash_table_get_keys(block->costs), ascending);
	for (GList *item = numbers; item; item = item->next) {
		int line = GPOINTER_TO_INT(item->data);
		g_autofree char *number = g_strdup_printf("%d", line);
		if (line > line_count &&
		    report_percent(report, cost_at(block, line)->total_s) >= LEAST_PERCENT)
			listing_add(listing, report, cost_at(block, line), number, "");
	}
}

void block_print(FILE *out, const struct report *report, const struct block *block, int first,
		 int last, bool whole)
{
	const struct source_file *source = source_file_at(report->profile, block->file);
	g_auto(GStrv) lines = source_lines(source);
	int count = lines ? (int)g_strv_length(lines) : 0;
	if (!lines)
		text_paragraph(out, "",
			       "No source for %s: %s. If it has moved, give its directory with "
			       "--source-dir.",
			       source->path, source->problem ? source->problem : "it was not kept");
	else if (source->problem)
		text_paragraph(out, "Warning: ", "%s %s.", source->path, source->problem);
	g_autoptr(GArray) listing = listing_create();
	first = statement_first(block->text, MAX(first, 1));
	bool follows_gap = false;
	for (int line = first; lines && line <= MIN(last, count);
	     line = statement_last(block->text, line) + 1) {
		bool is_shown = whole || line == first || is_near_cost(block, line);
		if (is_shown && follows_gap)
			listing_add_gap(listing);
		if (is_shown)
			add_statement(listing, report, block, line, lines);
		follows_gap = !is_shown;
	}
	add_lines_without_text(listing, report, block, count);
	listing_print(out, report, listing, "Line", " | ", "");
}
