#include "report/views/work.h"

#include "analysis/summaries/summarize.h"
#include "report/columns.h"
#include "report/fields.h"
#include "report/views.h"

const struct column work_columns[] = {{"Self", "self_pct", format_percent, ALWAYS},
				      {"Calls", "calls", format_work, ALWAYS},
				      {"Instr.", "instructions", format_work, ALWAYS},
				      {"Flops", "flops", format_work, ALWAYS},
				      {"Vector", "vector_pct", format_whole_percent, ALWAYS},
				      {"Bits", "vector_bits", format_number, ALWAYS},
				      {"Flop/B", "flops_per_byte", format_rate, ALWAYS},
				      {0}};

json_t *records_of_work(const struct report *report)
{
	g_autoptr(GPtrArray) rows = rows_of_view(report->profile, VIEW_FUNCTIONS),
			     counted = g_ptr_array_new();
	for (guint i = 0; i < rows->len; i++)
		if (work_unpack(((struct row *)rows->pdata[i])->work).of[WORK_INSTRUCTIONS])
			g_ptr_array_add(counted, rows->pdata[i]);
	return records_of_rows(report, counted, view_named("work")->keys);
}

static struct label name_label(const json_t *record)
{
	return (struct label){.name = g_strdup(record_text(record, "name"))};
}

// In two tables, as one would leave no room for the names. The wider has none for their places.
void work_print(FILE *out, const struct report *report, const json_t *records, int top)
{
	static const struct column more_columns[] = {
		{"Self", "self_pct", format_percent, ALWAYS},
		{"Double", "double_flops", format_work, ALWAYS},
		{"Single", "single_flops", format_work, ALWAYS},
		{"Divides", "divides", format_work, ALWAYS},
		{"Roots", "square_roots", format_work, ALWAYS},
		{"Loaded", "loaded_bytes", format_work_bytes, ALWAYS},
		{"Stored", "stored_bytes", format_work_bytes, ALWAYS},
		{0}};
	struct layout layout = view_named("work")->layout;
	g_autoptr(json_t) shown = records_first(records, top);
	table_print(out, report, &layout, shown);
	fputc('\n', out);
	layout.columns = more_columns;
	layout.label = name_label;
	table_print(out, report, &layout, shown);
	if (json_array_size(records) > (size_t)top)
		fprintf(out, "%zu more; --top 0 shows all.\n", json_array_size(records) - top);
}
