// The times of functions and MPI sites on the report's other machine.
#include "analysis/models/prediction.h"
#include "base/numbers.h"
#include "report/views/view.h"

static json_t *sum_record(struct predicted_sum sum)
{
	return json_pack("{so so so so so}", "here_s", json_measured(sum.here_s), "there_s",
			 json_measured(sum.there.seconds), "low_s", json_measured(sum.there.low_s),
			 "high_s", json_measured(sum.there.high_s), "ratio",
			 json_measured(sum.there.seconds / sum.here_s));
}

static json_t *records_of_prediction(const struct report *report)
{
	static const char *const bases[] = {[BASIS_COUNTS] = "counts",
					    [BASIS_TIME] = "time",
					    [BASIS_MESSAGES] = "messages",
					    [BASIS_WAITING] = "waiting",
					    [BASIS_UNCHANGED] = "unchanged"};
	if (!report->other_machine)
		return json_array();
	g_auto(Prediction) prediction;
	prediction_init(&prediction, report->profile, &report->overview, report->machine,
			report->other_machine);
	json_t *records = json_array();
	for (guint i = 0; i < prediction.rows->len; i++) {
		const struct predicted_row *predicted =
			&g_array_index(prediction.rows, struct predicted_row, i);
		json_t *record = record_of_row(report, predicted->row,
					       "name kind module system caller file line");
		record_extend(record, sum_record((struct predicted_sum){predicted->row->time.self,
									predicted->there}));
		json_object_set_new(record, "basis", json_string(bases[predicted->basis]));
		json_array_append_new(records, record);
	}
	return records;
}

static json_t *prediction_totals(const struct report *report)
{
	if (!report->other_machine)
		return json_null();
	g_auto(Prediction) prediction;
	prediction_init(&prediction, report->profile, &report->overview, report->machine,
			report->other_machine);
	return json_pack("{so so so so so so}", "wall",
			 report->is_partial ? json_null() : sum_record(prediction.wall), "total",
			 sum_record(prediction.total), "compute", sum_record(prediction.compute),
			 "transfer", sum_record(prediction.transfer), "waiting",
			 sum_record(prediction.waiting), "unchanged",
			 sum_record(prediction.unchanged));
}

static char *format_ratio(const json_t *record G_GNUC_UNUSED, const json_t *value)
{
	g_autofree char *ratio = format_rate(NULL, value);
	return g_strconcat(ratio, "x", NULL);
}

// clang-format off
#define TIME_COLUMNS \
	{"Here", "here_s", format_seconds, ALWAYS}, {"There", "there_s", format_seconds, ALWAYS}, \
	{"Low", "low_s", format_seconds, ALWAYS}, {"High", "high_s", format_seconds, ALWAYS}, \
	{"Ratio", "ratio", format_ratio, ALWAYS}
// clang-format on

static struct label row_label(const json_t *record)
{
	char *place = record_has(record, "system") && !record_has(record, "caller")
			      ? g_strdup(record_text(record, "module"))
			      : record_place(record);
	return (struct label){.name = g_strdup(record_text(record, "name")),
			      place ? place : g_strdup(record_text(record, "caller"))};
}

static void print_verdict(FILE *out, const struct report *report, const json_t *wall)
{
	g_autofree char *here = text_seconds(record_number(wall, "here_s")),
			*there = text_seconds(record_number(wall, "there_s")),
			*low = text_seconds(record_number(wall, "low_s")),
			*high = text_seconds(record_number(wall, "high_s"));
	const char *cpu = report->other_machine->cpu;
	text_paragraph(out, "", "Predicted: %s s (%s to %s) in place of %s s, on %s.", there, low,
		       high, here, *cpu ? cpu : "the other machine");
	fputc('\n', out);
}

static void print_totals(FILE *out, const struct report *report, const json_t *totals)
{
	static const struct column columns[] = {TIME_COLUMNS, {0}};
	static const char *const parts[][2] = {
		{"compute", "Computing"},
		{"transfer", "MPI transfer"},
		{"waiting", "Waiting for other ranks and threads"},
		{"unchanged", "Left as it is: blocked, without a CPU, or other MPI time"},
		{"total", "Total"}};
	g_autoptr(json_t) shown = json_array();
	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
		json_t *part = json_object_get(totals, parts[i][0]);
		json_object_set_new(part, "name", json_string(parts[i][1]));
		if (record_number(part, "here_s") > 0)
			json_array_append(shown, part);
	}
	table_print(out, report,
		    &(struct layout){columns, "Seconds of all threads", row_label, NO_COUNTS},
		    shown);
	fputc('\n', out);
}

static void prediction_print(FILE *out, const struct report *report, const json_t *records, int top)
{
	g_autoptr(json_t) totals = prediction_totals(report);
	if (report->other_machine && record_has(totals, "wall"))
		print_verdict(out, report, json_object_get(totals, "wall"));
	print_totals(out, report, totals);
	view_print_first(out, report, &prediction_view, records, top);
	fputc('\n', out);
	text_paragraph(
		out, "",
		"A model of the same binary, ranks and threads: code follows the peak rates, the "
		"clock and memory bandwidth, messages their measured times, and waiting the work "
		"that is waited for. The range spans what the profile cannot tell apart. It leaves "
		"out run-to-run noise, cache sizes and the design of the core: see machines.md.");
	if (!run_of(report->profile)->counting)
		text_paragraph(out, "",
			       "Without counts any of those rates may set a function's pace. "
			       "`sample-run --count` narrows the ranges.");
}

static void add_totals(json_t *all, const struct report *report)
{
	json_object_set_new(all, "predicted", prediction_totals(report));
}

const struct table_view prediction_view = {
	"prediction",
	.default_top = 20,
	.make_records = records_of_prediction,
	.layout = {COLUMNS(TIME_COLUMNS, {"Basis", "basis", format_word, ALWAYS}),
		   "Function or MPI site", row_label, NO_COUNTS},
	.when_empty = "No samples.",
	.print = prediction_print,
	.add_to_json = add_totals};
