#include "report/data.h"

#include "report/json_writer.h"
#include "report/machine.h"

#include <math.h>
#include <string.h>

enum {
	JSON_FORMAT = 1
};

static json_t *sampling_record(const struct run *run)
{
	static const char *const sources[] = {
		[RAW_HARDWARE] = "hardware", [RAW_CLOCK] = "clock", [RAW_TIMER] = "timer"};
	return json_pack("{ss so si sI sI so}", "source", sources[run->source], "source_reason",
			 json_text(run->source_reason), "rate_hz", run->rate_hz, "samples",
			 (json_int_t)run->samples, "lost_samples", (json_int_t)run->lost_samples,
			 "complete_stacks_pct",
			 json_measured(100 * (double)run->complete_stacks / (double)run->samples));
}

static json_t *counting_record(const struct profile *profile)
{
	const struct run *run = run_of(profile);
	const char *counters =
		metric_with_role(profile, ROLE_INSTRUCTIONS) == NONE ? "none" : "hardware";
	return json_pack(
		"{ss so sb sb sb so so so}", "counts", run->counting ? "counted" : counters,
		"clock_ghz", json_positive(profile_clock_ghz(profile)), "ipc_estimated",
		cycles_are_estimated(profile), "flops_estimated", flops_are_estimated(profile),
		"vector_estimated", vectors_are_estimated(profile), "counts_exact",
		run->counting ? json_boolean(run->counting == COUNTED_EXACTLY) : json_null(),
		"covered_pct", json_measured(run_covered_percent(run)), "counted_wall_s",
		json_measured(run->counting ? run->counted_wall_s : NAN));
}

static json_t *run_record(const struct report *report)
{
	const struct run *run = run_of(report->profile);
	json_t *record = json_pack(
		"{so so si si si sf so sb sb so so sf}", "command", json_text(run->command),
		"program", json_text(run->program), "ranks", run->ranks, "threads_per_rank",
		report->overview.most_threads, "hosts", run->hosts, "wall_s", run->wall_s,
		"exit_status", json_number_or_none(run->exit_status), "complete", run->complete,
		"running", run->running, "mpi_library", json_text(run->mpi_library), "cpu",
		json_text(run->cpu_model), "time_s", report->overview.all_s);
	for (int kind = 0; kind < TIME_KINDS; kind++)
		json_object_set_new(record, time_kinds[kind].key,
				    json_real(report->overview.time_s[kind]));
	record_extend(record, json_pack("{so sb}", "scope", json_text(report->scope), "estimated",
					report->is_span));
	record_extend(record, sampling_record(run));
	record_extend(record, counting_record(report->profile));
	return record;
}

void json_print_record(FILE *out, const json_t *record)
{
	struct json_writer *writer = json_writer_create(out);
	json_writer_put(writer, NULL, record);
	json_writer_destroy(writer);
}

json_t *report_head_record(const struct report *report)
{
	return json_pack("{si so so so}", "format", JSON_FORMAT, "run", run_record(report),
			 "warnings", notes_stored(report->profile, true), "hints",
			 notes_stored(report->profile, false));
}

static void put_members(struct json_writer *writer, json_t *record)
{
	const char *key;
	json_t *value;
	json_object_foreach (record, key, value)
		if (!key_is_internal(key))
			json_writer_put(writer, key, value);
}

static void put_record(void *writer, json_t *record)
{
	json_writer_open(writer, NULL, '{');
	put_members(writer, record);
	json_writer_close(writer, '}');
}

void json_print(FILE *out, const struct report *report)
{
	struct json_writer *writer = json_writer_create(out);
	g_autoptr(json_t) head = report_head_record(report),
			  rest = json_pack("{so so}", "machine", machine_record(report->machine),
					   "other_machine", machine_record(report->other_machine));
	json_writer_open(writer, NULL, '{');
	put_members(writer, head);
	for (const struct table_view *const *view = table_views; *view; view++) {
		if ((*view)->add_to_json)
			(*view)->add_to_json(rest, report);
		if ((*view)->is_extract)
			continue;
		json_writer_open(writer, (*view)->name, '[');
		view_visit_records(report, *view, NULL, put_record, writer);
		json_writer_close(writer, ']');
	}
	put_members(writer, rest);
	json_writer_close(writer, '}');
	json_writer_destroy(writer);
}

static void print_text_cell(FILE *out, const char *text)
{
	g_autofree char *safe = text_printable(text);
	g_auto(GStrv) parts = g_strsplit(safe, "\"", -1);
	g_autofree char *doubled = g_strjoinv("\"\"", parts);
	// A spreadsheet would run a cell that starts like a formula, even behind spaces.
	char first = safe[strspn(safe, " ")];
	const char *guard = first && strchr("=+-@", first) ? "'" : "";
	fprintf(out, strpbrk(safe, "\",; ") ? "\"%s%s\"" : "%s%s", guard, doubled);
}

static void print_cell(FILE *out, const json_t *value)
{
	if (json_is_string(value))
		print_text_cell(out, json_string_value(value));
	else if (!json_is_null(value))
		json_dumpf(value, out, JSON_ENCODE_ANY | JSON_REAL_PRECISION(JSON_DIGITS));
}

// The members of a nested object, such as the events, get columns of their own. Nested tables have
// no place.
static void print_line(FILE *out, json_t *record, bool heading, const char **separator)
{
	const char *key;
	json_t *value;
	json_object_foreach (record, key, value) {
		if (json_is_array(value) || key_is_internal(key))
			continue;
		if (json_is_object(value)) {
			print_line(out, value, heading, separator);
			continue;
		}
		fputs(*separator, out);
		*separator = ",";
		if (heading)
			print_text_cell(out, key);
		else
			print_cell(out, value);
	}
}

static json_t *empty_record(const struct table_view *view)
{
	static const char *const no_columns[] = {"counts", "callers", "evidence", "user_place",
						 NULL};
	json_t *record = json_object();
	g_auto(GStrv) keys = g_strsplit(view->keys ? view->keys : "", " ", -1);
	for (char **key = keys; *key; key++) {
		*strchrnul(*key, '=') = '\0';
		if (!strcmp(*key, "timed_kinds"))
			record_add_kinds(record, &(struct thread){0}, (double[TIME_KINDS]){0},
					 TIME_COMPUTE + 1, TIME_KINDS);
		else if (!g_strv_contains(no_columns, *key))
			json_object_set_new(record, *key, json_null());
	}
	return record;
}

struct csv {
	FILE *out;
	int top, count;
};

static void print_record(FILE *out, json_t *record, bool heading)
{
	print_line(out, record, heading, &(const char *){""});
	fputc('\n', out);
}

static void add_to_csv(void *data, json_t *record)
{
	struct csv *csv = data;
	if (!csv->count++)
		print_record(csv->out, record, true);
	if (csv->top <= 0 || csv->count <= csv->top)
		print_record(csv->out, record, false);
}

void csv_print(FILE *out, const struct report *report, const struct table_view *view,
	       const json_t *records, int top)
{
	struct csv csv = {out, top, 0};
	view_visit_records(report, view, records, add_to_csv, &csv);
	g_autoptr(json_t) empty = csv.count ? NULL : empty_record(view);
	if (empty)
		print_record(out, empty, true);
}
