// Time in the kernel, blocked or without a CPU, by the code that caused it.
#include "report/views/view.h"

static struct label state_label(const json_t *record)
{
	GString *name = g_string_new(record_text(record, "name"));
	if (record_has(record, "reason"))
		g_string_append_printf(name, " %s", record_text(record, "reason"));
	if (record_has(record, "near"))
		g_string_append_printf(name, " %s %s", record_text(record, "_preposition"),
				       record_text(record, "near"));
	return (struct label){.name = g_string_free(name, FALSE), record_place(record)};
}

const struct table_view states_view = {
	"states",
	.default_top = 30,
	VIEW_STATES,
	"name near=caller file line self_s self_pct " SPREAD_KEYS " reason=detail _preposition",
	.layout = {COLUMNS(SELF_COLUMNS, SPREAD_COLUMNS), "State", state_label, NO_COUNTS},
	.when_empty = "All of the time was in functions or timed calls."};
