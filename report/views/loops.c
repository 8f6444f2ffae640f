// Loops, and what bounds the hottest.
#include "report/evidence.h"
#include "report/views/view.h"

static void print_evidence(FILE *out, const struct report *report, bool is_empty G_GNUC_UNUSED)
{
	const int most = 5;
	evidence_print(out, report, NONE, most);
}

const struct table_view loops_view = {
	"loops",
	.default_top = 30,
	VIEW_LOOPS,
	"file line end_line function=name depth=loop_depth module address=loop_start "
	"end_address=loop_end " TIME_KEYS
	" entries=loop_entries executions=loop_executions trips evidence routine",
	.layout = {COLUMNS(COL(self_pct), COL_IF(self_s, WITHOUT_COUNTING), COL(total_pct),
			   SPREAD_COLUMNS, COL(trips), COL_IF(bound, WITH_VECTOR_BITS)),
		   "Function and loop", line_label, ROUNDED_COUNTS},
	.when_empty = "No samples fell in a loop.",
	.page_columns = COLUMNS(COLS(EACH_RATE), COL(vector_bits), COL(trips),
				COL_IF(bound, WITH_VECTOR_BITS)),
	.print_notes = print_evidence,
	.about_rates = "Trips are a mean, of the machine loop: in a vectorised or unrolled one, "
		       "a trip does several steps."};
