#include "report/table.h"

#include "base/numbers.h"
#include "report/columns.h"
#include "report/text.h"

enum {
	GAP = 2,
	SHORTEST_NAME = 24
};

char *format_percent(const json_t *record G_GNUC_UNUSED, const json_t *value)
{
	return text_percent(json_number_value(value));
}

char *format_seconds(const json_t *record G_GNUC_UNUSED, const json_t *value)
{
	return text_seconds(json_number_value(value));
}

char *format_count(const json_t *record G_GNUC_UNUSED, const json_t *value)
{
	return text_count(json_number_value(value));
}

char *format_number(const json_t *record G_GNUC_UNUSED, const json_t *value)
{
	return g_strdup_printf("%.0f", json_number_value(value));
}

char *format_bytes(const json_t *record G_GNUC_UNUSED, const json_t *value)
{
	return text_bytes(json_number_value(value));
}

char *format_slowest(const json_t *record, const json_t *value)
{
	if (!record_has(record, "slowest_rank"))
		return g_strdup("-");
	g_autofree char *seconds = text_seconds(json_number_value(value));
	return g_strdup_printf("%s r%.0f", seconds, record_number(record, "slowest_rank"));
}

char *column_cell(const struct column *column, const json_t *record)
{
	const json_t *value = json_object_get(
		column->shown == IN_EVENTS ? json_object_get(record, "events") : record,
		column->key);
	return !value                ? g_strdup("")
	       : json_is_null(value) ? g_strdup("-")
				     : column->format(record, value);
}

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
	if (!*place || room < 8)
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
		name_width = width > WIDEST_ALIGNED_NAME ? name_width : MAX(name_width, width);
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

static bool is_shown(const struct column *column, const struct report *report, bool with_counts)
{
	if (column->shown == WITH_MPI_CALLS)
		return report->overview.time_s[TIME_MPI] > 0;
	if (column->shown == WITH_OPENMP)
		return report->overview.job.sums.in_teams;
	if (column->shown == WITH_CYCLES)
		return metric_with_role(report->profile, ROLE_CYCLES) != NONE;
	if (column->shown == WITH_COUNTING || column->shown == WITHOUT_COUNTING)
		return !run_of(report->profile)->counting == (column->shown == WITHOUT_COUNTING);
	return column->shown == ALWAYS ||
	       (report->overview.rank_count > 1 && !(column->shown == IF_ROOM && with_counts));
}

void table_print(FILE *out, const struct report *report, const struct layout *layout,
		 const json_t *records)
{
	enum {
		ROOM_FOR_LABELS = 34
	};
	g_autoptr(GArray) counts = event_columns(report->profile, layout->counts == EXACT_COUNTS);
	for (guint i = counts->len; i--;) {
		const struct column *column = &g_array_index(counts, struct column, i);
		bool is_used = false;
		for (size_t j = 0; j < json_array_size(records); j++)
			is_used |= record_has(json_array_get(records, j),
					      column->shown == IN_EVENTS ? "events" : column->key);
		if (!is_used || layout->counts == NO_COUNTS)
			g_array_remove_index(counts, i);
	}
	for (guint next = 0, part = 0; !part || next < counts->len; part++) {
		g_autoptr(GPtrArray) lines = start_lines(json_array_size(records));
		for (const struct column *column = layout->columns;
		     column->heading && (!part || column == layout->columns); column++)
			if (is_shown(column, report, counts->len))
				append_column(lines, column, records, INT_MAX);
		for (guint first = next; next < counts->len; next++)
			if (!append_column(
				    lines, &g_array_index(counts, struct column, next), records,
				    part && next == first ? INT_MAX : PAGE_WIDTH - ROOM_FOR_LABELS))
				break;
		fputs(part ? "\n" : "", out);
		print_with_labels(out, lines, layout, records);
	}
}
