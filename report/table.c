#include "report/table.h"

#include "report/text.h"
#include "report/unknowns.h"

#include <string.h>

enum {
	GAP = 2,
	LEAST_FOR_LABELS = 24, // beyond their indents, before a column goes into another table
	WIDEST_ALIGNED_NAME = 40
};

// A column with its text.
struct cells {
	const struct column *column;
	char **texts; // the heading, and then one for each record
	int width;    // with the gap after it
};

static void cells_clear(void *cells)
{
	g_strfreev(((struct cells *)cells)->texts);
}

// Time in a timed call or a state has no rates to know.
static bool is_without_rates(const struct column *column, const json_t *record)
{
	const char *kind = record_text(record, "kind");
	return kind && !g_str_equal(kind, "code") && column_is_rate(column->key);
}

static void append_cells(GArray *all, const struct column *column, const json_t *records)
{
	size_t count = json_array_size(records);
	struct cells cells = {column, g_new0(char *, count + 2), 0};
	cells.texts[0] = text_printable(column->heading);
	for (size_t i = 0; i < count; i++) {
		const json_t *record = json_array_get(records, i);
		cells.texts[i + 1] = is_without_rates(column, record) ? g_strdup("")
								      : column_cell(column, record);
	}
	for (char **text = cells.texts; *text; text++)
		cells.width = MAX(cells.width, text_width(*text) + GAP);
	g_array_append_val(all, cells);
}

// The heading's, and then one for each record.
static GArray *labels_of(const struct layout *layout, const json_t *records)
{
	GArray *labels = g_array_new(FALSE, FALSE, sizeof(struct label));
	g_array_set_clear_func(labels, label_clear);
	for (size_t i = 0; i <= json_array_size(records); i++) {
		struct label label = {0};
		if (!i)
			label.name = g_strdup(layout->label_heading);
		else if (!json_is_null(json_array_get(records, i - 1)))
			label = layout->label(json_array_get(records, i - 1));
		label = label_printable(label);
		g_array_append_val(labels, label);
	}
	return labels;
}

// With each counting for at most `most` beyond its indent.
static int widest_label(const GArray *labels, int most)
{
	int widest = 0;
	for_each (const struct label, label, labels)
		widest = MAX(widest, MIN(label_width(label), label->indent + most));
	return widest;
}

static void print_row(FILE *out, const GPtrArray *part, guint row, const struct label *label,
		      int room, int name_width)
{
	g_autoptr(GString) numbers = g_string_new(" ");
	for_each_pointer (const struct cells, cells, part)
		g_string_append_printf(numbers, "%*s%s%*s",
				       cells->width - GAP - text_width(cells->texts[row]), "",
				       cells->texts[row], GAP, "");
	g_string_append_printf(numbers, "%*s", MAX(label->indent, 0), "");
	// Places line up where they can.
	int name_end = label->indent + text_width(label->name);
	g_autofree char *text =
		label_text(label, MIN(name_width, name_end + room - label_width(label)));
	if (!row) {
		text_heading(out, g_string_append(numbers, text)->str);
	} else if (label_width(label) <= room || !*label->place) {
		text_row(out, numbers->str, text);
	} else {
		g_autofree char *below = g_strnfill(text_width(numbers->str) + LABEL_GAP, ' '),
				*place = g_strjoin(" ", label->place, label->remark, NULL);
		text_row(out, numbers->str, label->name);
		text_row(out, below, place);
	}
}

static void print_part(FILE *out, const GPtrArray *part, GArray *labels, int room)
{
	int name_width = 0;
	for_each (struct label, label, labels) {
		label_shorten(label, room);
		int width = label->indent + text_width(label->name);
		if (*label->place && width <= WIDEST_ALIGNED_NAME)
			name_width = MAX(name_width, width);
	}
	for (guint row = 0; row < labels->len; row++)
		print_row(out, part, row, &g_array_index(labels, struct label, row), room,
			  name_width);
}

// The layout's columns, and then the rates and events that any of the records has.
static GArray *columns_of(const struct report *report, const struct layout *layout,
			  const json_t *records)
{
	GArray *columns = columns_shown(report, layout->columns);
	g_autoptr(GArray) rates = columns_of_rates(report, layout->columns);
	for_each (struct column, column, rates) {
		bool is_used = false;
		for (size_t j = 0; j < json_array_size(records); j++)
			is_used |= record_has(json_array_get(records, j),
					      column->shown == IN_EVENTS ? "events" : column->key);
		if (column->shown == IN_EVENTS && layout->counts == EXACT_COUNTS)
			column->format = format_count;
		if (is_used && layout->counts != NO_COUNTS)
			g_array_append_val(columns, *column);
	}
	return columns;
}

static void drop_spare_columns(GArray *all, int room)
{
	for_each (const struct cells, cells, all)
		room -= cells->width;
	for (guint i = all->len; room < 0 && i--;) {
		const struct column *column = g_array_index(all, struct cells, i).column;
		if (column->shown == IF_ROOM || column->shown == SPARE)
			g_array_remove_index(all, i);
	}
}

static void print_unknowns(FILE *out, const struct report *report, const GArray *all,
			   const json_t *records)
{
	g_autoptr(json_t) unknowns = json_object();
	for_each (const struct cells, cells, all)
		for (size_t i = 0; i < json_array_size(records); i++)
			if (unknown_is_in(cells->texts[i + 1]))
				unknowns_add(unknowns, report->profile, cells->column,
					     json_array_get(records, i));
	unknowns_print(out, unknowns);
}

void table_print(FILE *out, const struct report *report, const struct layout *layout,
		 const json_t *records)
{
	g_autoptr(GArray) columns = columns_of(report, layout, records),
			  labels = labels_of(layout, records),
			  all = g_array_new(FALSE, FALSE, sizeof(struct cells));
	g_array_set_clear_func(all, cells_clear);
	for_each (const struct column, column, columns)
		append_cells(all, column, records);
	int width = screen_of(out).width - 1, for_labels = widest_label(labels, LEAST_FOR_LABELS);
	drop_spare_columns(all, width - widest_label(labels, UNLIMITED));
	struct cells *cells = (struct cells *)all->data;
	// Further tables repeat the first column, and a thread's number with its rank.
	guint repeated = all->len > 1 && g_str_equal(cells[1].column->key, "thread") ? 2 : 1;
	guint next = repeated;
	do {
		g_autoptr(GPtrArray) part = g_ptr_array_new();
		int room = width;
		fputs(next > repeated ? "\n" : "", out);
		for (guint i = 0; i < repeated; i++) {
			g_ptr_array_add(part, &cells[i]);
			room -= cells[i].width;
		}
		while (next < all->len &&
		       (part->len == repeated || room - cells[next].width >= for_labels)) {
			room -= cells[next].width;
			g_ptr_array_add(part, &cells[next++]);
		}
		print_part(out, part, labels, room);
	} while (next < all->len);
	print_unknowns(out, report, all, records);
}

void table_print_first(FILE *out, const struct report *report, const struct layout *layout,
		       const json_t *records, int top)
{
	if (!json_array_size(records))
		return;
	g_autoptr(json_t) first = records_first(records, top);
	table_print(out, report, layout, first);
	print_how_many_more(out, json_array_size(records) - json_array_size(first));
	fputc('\n', out);
}

void print_how_many_more(FILE *out, size_t count)
{
	if (count)
		fprintf(out, "%zu more; --top 0 shows all.\n", count);
}
