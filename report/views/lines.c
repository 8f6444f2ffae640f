// Source lines, and loops.
#include "report/views/view.h"

const struct table_view lines_view = {
	"lines",
	.default_top = 30,
	VIEW_LINES,
	"file line function=name " TIME_KEYS " executions",
	.layout = {COLUMNS(SELF_COLUMNS, COL(total_pct), SPREAD_COLUMNS), "Function and line",
		   line_label, ROUNDED_COUNTS},
	.when_empty = "No source lines: add -g to the compiler flags.",
	.page_columns = COLUMNS(COL(executions), COLS(EACH_RATE)),
	.about_rates = LINE_RATES};

static void print_lack_of_loops(FILE *out, const struct report *report, bool is_empty)
{
	if (is_empty)
		text_paragraph(out, "",
			       run_of(report->profile)->decoded
				       ? "No samples fell in a loop."
				       : "No loops: finding them needs an x86-64 program.");
}

const struct table_view loops_view = {
	"loops",
	.default_top = 30,
	VIEW_LOOPS,
	"file line end_line function=name depth=loop_depth module address=loop_start "
	"end_address=loop_end " TIME_KEYS " entries=loop_entries executions=loop_executions trips",
	.layout = {COLUMNS(COL(self_pct), COL_IF(self_s, WITHOUT_COUNTING), COL(total_pct),
			   SPREAD_COLUMNS, {"Depth", "depth", format_number, WITHOUT_COUNTING},
			   COL(trips)),
		   "Function and loop", line_label, ROUNDED_COUNTS},
	.page_columns = COLUMNS(COLS(EACH_RATE), COL(trips)),
	.print_notes = print_lack_of_loops,
	.about_rates = "Trips are a mean, of the machine loop: in a vectorised or unrolled one, "
		       "a trip does several steps."};
