// Time in the kernel, blocked or without a CPU, and the code that it was near.
#include "report/views/view.h"

static struct label state_label(const json_t *record)
{
	const char *near = record_text(record, "near");
	return (struct label){.name = g_strjoin(near ? " near " : "", record_text(record, "name"),
						near ? near : "", NULL),
			      record_place(record)};
}

const struct table_view states_view = {
	"states",
	.default_top = 30,
	VIEW_STATES,
	"name near=caller file line self_s self_pct " SPREAD_KEYS,
	.layout = {COLUMNS(SELF_COLUMNS, SPREAD_COLUMNS), "State", state_label, NO_COUNTS},
	.when_empty = "All of the time was in functions or MPI calls."};
