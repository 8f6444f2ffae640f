// Each compiled function, and the work that a counted run found in it.
#include "analysis/summaries/summarize.h"
#include "report/views/view.h"

const struct table_view functions_view = {
	"functions",
	.default_top = 30,
	VIEW_FUNCTIONS,
	"name kind module system file line class " TIME_KEYS " calls compiler flags",
	.layout = {COLUMNS(SELF_COLUMNS, COL(total_pct), SPREAD_COLUMNS), "Function",
		   function_label, ROUNDED_COUNTS},
	.when_empty = "No samples.",
	.page_columns = COLUMNS(COLS(EACH_RATE), {"Calls", "calls", format_work, ALWAYS})};

static json_t *records_of_work(const struct report *report)
{
	g_autoptr(GPtrArray) rows = rows_of_view(report->profile, VIEW_FUNCTIONS),
			     counted = g_ptr_array_new();
	for (guint i = 0; i < rows->len; i++)
		if (work_unpack(((struct row *)rows->pdata[i])->work).of[WORK_INSTRUCTIONS])
			g_ptr_array_add(counted, rows->pdata[i]);
	return records_of_rows(report, counted, work_view.keys);
}

// In two tables, as one would leave no room for the names. The wider has none for their places.
static void print_work(FILE *out, const struct report *report, const json_t *records, int top)
{
	struct layout more = {COLUMNS(COL(self_pct), COL(double_flops), COL(single_flops),
				      COL(divides), COL(square_roots), COL(loaded_bytes),
				      COL(stored_bytes)),
			      "Function", name_label, NO_COUNTS};
	g_autoptr(json_t) shown = records_first(records, top);
	table_print(out, report, &work_view.layout, shown);
	fputc('\n', out);
	table_print(out, report, &more, shown);
	print_how_many_more(out, json_array_size(records) - json_array_size(shown));
}

const struct table_view work_view = {
	"work",
	.default_top = 15,
	VIEW_FUNCTIONS,
	"name module system file line self_s self_pct calls counts",
	.make_records = records_of_work,
	.layout = {COLUMNS(COL(self_pct), {"Calls", "calls", format_work, ALWAYS},
			   COL(instructions), COL(flops), COL(vector_pct), COL(vector_bits),
			   COL(flops_per_byte)),
		   "Function", function_label, NO_COUNTS},
	.when_empty = "No counts: `sample-run --count` runs the command twice to get them.",
	.print = print_work,
	.is_extract = true};
