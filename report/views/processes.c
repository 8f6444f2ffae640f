// How each process ended, and where.
#include "analysis/endings.h"
#include "report/views/view.h"

static json_t *process_record(const struct process_end *end)
{
	static const char *const endings[] = {
		[ENDED_EXIT] = "exit",       [ENDED_EXEC] = "exec",     [ENDED_SIGNAL] = "signal",
		[ENDED_ABORT] = "mpi_abort", [ENDED_UNSEEN] = "killed", [ENDED_UNKNOWN] = "unknown",
		[NOT_ENDED] = "running"};
	const struct process *process = end->process;
	bool has_code = process->ending == ENDED_EXIT || process->ending == ENDED_SIGNAL ||
			process->ending == ENDED_ABORT;
	return json_pack(
		"{so so si so sb sf ss so ss sb so so so}", "rank",
		json_number_or_none(process->rank), "host", json_text(process->host), "pid",
		process->pid, "command", json_text(process->command), "leads", process->is_main,
		"wall_s", process->wall_s, "ending", endings[process->ending], "code",
		has_code ? json_integer(process->ending_code) : json_null(), "how", end->how,
		"orderly", end->is_orderly, "last_seen", json_text(end->place), "in_call_s",
		json_positive(end->in_call_s), "unseen_s", json_positive(end->unseen_s));
}

static json_t *records_of_processes(const struct report *report)
{
	g_autoptr(GArray) ends = process_ends(report->profile, &report->overview);
	json_t *records = json_array();
	for (guint i = 0; i < ends->len; i++)
		json_array_append_new(records,
				      process_record(&g_array_index(ends, struct process_end, i)));
	return records;
}

static struct label process_label(const json_t *record)
{
	g_autofree char *program = record_program(record);
	return (struct label){
		.name = g_strdup_printf("%s %s", program, record_text(record, "how")),
		record_has(record, "last_seen")
			? g_strconcat(record_number(record, "unseen_s") > 0 ? "after " : "in ",
				      record_text(record, "last_seen"), NULL)
			: NULL};
}

const struct table_view processes_view = {
	"processes", .default_top = 64, .make_records = records_of_processes,
	.layout = {COLUMNS(COL(rank), {"PID", "pid", format_number, ALWAYS}, COL(wall_s)), "Ending",
		   process_label, NO_COUNTS},
	.when_empty = "No processes."};
