// Source lines.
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
