#include "report/table.h"

#include "report/text.h"

#include <string.h>

enum {
	GAP = 2,
	SHORTEST_NAME = 24,
	SHORTEST_PLACE = 8
};

static void append_label(GString *line, struct label label, int room, int name_width)
{
	g_autofree char *name = text_printable(label.name ? label.name : "");
	g_autofree char *place = text_printable(label.place ? label.place : "");
	int indent = CLAMP(label.indent, 0, MAX(room - SHORTEST_NAME, 0));
	room -= indent;
	int for_place = *place ? text_width(place) + GAP : 0;
	g_autofree char *short_name =
		text_shorten_name(name, MIN(room, MAX(room - for_place, SHORTEST_NAME)));
	g_string_append_printf(line, "%*s%s", indent, "", short_name);
	room -= text_width(short_name);
	if (!*place || room < SHORTEST_PLACE)
		return;
	// Places line up where they can.
	int padding = GAP + CLAMP(name_width - indent - text_width(short_name), 0,
				  MAX(room - for_place, 0));
	g_autofree char *short_place = text_shorten_name(place, room - padding);
	g_string_append_printf(line, "%*s%s", padding, "", short_place);
	g_autofree char *remark = label.remark ? text_printable(label.remark) : NULL;
	if (remark && padding + text_width(short_place) + text_width(remark) < room)
		g_string_append_printf(line, " %s", remark);
}

// Returns false, and adds nothing, if that would take the lines past `limit`.
static bool append_column(GPtrArray *lines, const struct column *column, const json_t *records,
			  int limit)
{
	enum {
		WIDEST_HEADING = 40
	};
	g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *heading = text_printable(column->heading);
	g_ptr_array_add(cells, text_shorten_name(heading, WIDEST_HEADING));
	for (size_t i = 0; i < json_array_size(records); i++)
		g_ptr_array_add(cells, column_cell(column, json_array_get(records, i)));
	int width = 0;
	for (guint i = 0; i < cells->len; i++)
		width = MAX(width, text_width(cells->pdata[i]));
	if (text_width(((GString *)lines->pdata[0])->str) + width + GAP > limit)
		return false;
	for (guint i = 0; i < cells->len; i++)
		g_string_append_printf(lines->pdata[i], "%*s%s%*s",
				       width - text_width(cells->pdata[i]), "",
				       (char *)cells->pdata[i], GAP, "");
	return true;
}

static void free_line(void *line)
{
	g_string_free(line, TRUE);
}

static GPtrArray *start_lines(size_t records)
{
	GPtrArray *lines = g_ptr_array_new_with_free_func(free_line);
	for (size_t i = 0; i <= records; i++)
		g_ptr_array_add(lines, g_string_new(" "));
	return lines;
}

static void print_with_labels(FILE *out, GPtrArray *lines, const struct layout *layout,
			      const json_t *records)
{
	enum {
		WIDEST_ALIGNED_NAME = 36
	};
	size_t count = json_array_size(records);
	GString *heading = lines->pdata[0];
	int room = MAX(PAGE_WIDTH - text_width(heading->str), SHORTEST_NAME), name_width = 0;
	text_heading(out, g_string_append(heading, layout->label_heading)->str);

	g_autofree struct label *labels = g_new0(struct label, count + 1);
	for (size_t i = 0; i < count; i++) {
		if (!json_is_null(json_array_get(records, i)))
			labels[i] = layout->label(json_array_get(records, i));
		int width = labels[i].place && labels[i].name
				    ? labels[i].indent + text_width(labels[i].name)
				    : 0;
		if (width <= WIDEST_ALIGNED_NAME)
			name_width = MAX(name_width, width);
	}
	for (size_t i = 0; i < count; i++) {
		GString *line = lines->pdata[i + 1];
		append_label(line, labels[i], room, name_width);
		fprintf(out, "%s\n", g_strchomp(line->str));
		g_free(labels[i].name);
		g_free(labels[i].place);
		g_free(labels[i].remark);
	}
}

// The rates and events that any of the records has.
static GArray *count_columns(const struct report *report, const struct layout *layout,
			     const json_t *records)
{
	GArray *counts = columns_shown(report, COLUMNS(COLS(EACH_RATE)));
	for (guint i = counts->len; i--;) {
		struct column *column = &g_array_index(counts, struct column, i);
		bool is_used = false;
		for (size_t j = 0; j < json_array_size(records); j++)
			is_used |= record_has(json_array_get(records, j),
					      column->shown == IN_EVENTS ? "events" : column->key);
		if (!is_used || layout->counts == NO_COUNTS)
			g_array_remove_index(counts, i);
		else if (column->shown == IN_EVENTS && layout->counts == EXACT_COUNTS)
			column->format = format_count;
	}
	return counts;
}

void table_print(FILE *out, const struct report *report, const struct layout *layout,
		 const json_t *records)
{
	enum {
		ROOM_FOR_LABELS = 34
	};
	g_autoptr(GArray) own = columns_shown(report, layout->columns),
			  counts = count_columns(report, layout, records);
	for (guint next = 0, part = 0; !part || next < counts->len; part++) {
		g_autoptr(GPtrArray) lines = start_lines(json_array_size(records));
		// Further tables repeat only the first column.
		for (guint i = 0; i < (part ? 1 : own->len); i++)
			if (g_array_index(own, struct column, i).shown != IF_ROOM || !counts->len)
				append_column(lines, &g_array_index(own, struct column, i), records,
					      INT_MAX);
		for (guint first = next; next < counts->len; next++)
			if (!append_column(
				    lines, &g_array_index(counts, struct column, next), records,
				    part && next == first ? INT_MAX : PAGE_WIDTH - ROOM_FOR_LABELS))
				break;
		fputs(part ? "\n" : "", out);
		print_with_labels(out, lines, layout, records);
	}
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

struct label name_label(const json_t *record)
{
	return (struct label){.name = g_strdup(record_text(record, "name")), NULL};
}

struct label function_label(const json_t *record)
{
	const char *name = record_text(record, "name"), *module = record_text(record, "module");
	char *place = record_has(record, "system") ? NULL : record_place(record);
	if (!place && module && module[0] != '[' && !strstr(name, module))
		place = g_strdup(module);
	return (struct label){.name = g_strdup(name), place};
}

struct label line_label(const json_t *record)
{
	char *place = record_place(record);
	if (!place)
		place = g_strjoin("-", record_text(record, "address"),
				  record_text(record, "end_address"), NULL);
	const char *name = record_has(record, "routine") ? "routine" : "function";
	return (struct label){.name = g_strdup(record_text(record, name)), place};
}

bool record_is_users_call(const json_t *record)
{
	return !g_strcmp0(record_text(record, "caller"), record_text(record, "user_function"));
}

struct label call_label(const json_t *record)
{
	g_autoptr(json_t) users =
		json_pack("{sO* sO*}", "file", json_object_get(record, "user_file"), "line",
			  json_object_get(record, "user_line"));
	char *place = record_place(record_has(users, "file") ? users : record);
	return (struct label){.name = g_strdup(record_text(record, "call")),
			      place ? place : g_strdup(record_text(record, "caller"))};
}

struct label site_label(const json_t *record, const char *name, const char *function)
{
	char *place = record_place(record);
	if (place)
		return (struct label){0, g_strdup(name), place, g_strconcat("in ", function, NULL)};
	return (struct label){0, g_strdup(name), g_strdup(function),
			      g_strdup(record_text(record, "address"))};
}
