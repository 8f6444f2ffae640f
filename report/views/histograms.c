// The durations of the calls at each MPI site, and the sizes of their messages. --top counts sites.
#include "profile/call_kinds.h"
#include "report/views/mpi_notes.h"
#include "report/views/view.h"

#include <math.h>

static int by_site_and_class(const void *a, const void *b, void *profile)
{
	const struct call_bucket *left = *(struct call_bucket *const *)a,
				 *right = *(struct call_bucket *const *)b;
	int order = descending(row_at(profile, left->site)->time.self,
			       row_at(profile, right->site)->time.self);
	return order                       ? order
	       : left->site != right->site ? left->site - right->site
					   : left->class - right->class;
}

static json_t *records_of_histograms(const struct report *report, enum raw_histogram by,
				     const char *const keys[4], double unit)
{
	g_autoptr(GPtrArray) buckets =
		sorted_items(report->profile, TABLE_BUCKETS, by_site_and_class);
	json_t *records = json_array();
	for (guint i = 0; i < buckets->len; i++) {
		const struct call_bucket *bucket = buckets->pdata[i];
		if (bucket->by != (int)by)
			continue;
		double below = ldexp(1, bucket->class),
		       values[] = {floor(below / 2), below, bucket->count, bucket->amount};
		json_t *record = record_of_row(report, row_at(report->profile, bucket->site),
					       "call=name caller file line");
		for (int key = 0; key < 4; key++)
			json_object_set_new(record, keys[key],
					    key == 2 || unit == 1 ? json_whole(values[key])
								  : json_real(values[key] * unit));
		json_object_set_new(record, "collective",
				    json_boolean(call_is_collective(record_text(record, "call"))));
		json_object_set_new(record, "site", json_integer(bucket->site));
		json_array_append_new(records, record);
	}
	return records;
}

static json_t *records_of_durations(const struct report *report)
{
	return records_of_histograms(report, RAW_BY_DURATION,
				     (const char *[]){"from_s", "below_s", "calls", "time_s"},
				     1e-9);
}

static json_t *records_of_sizes(const struct report *report)
{
	return records_of_histograms(
		report, RAW_BY_SIZE,
		(const char *[]){"from_bytes", "below_bytes", "messages", "bytes"}, 1);
}

static char *format_duration(const json_t *record G_GNUC_UNUSED, const json_t *value)
{
	static const char *const units[] = {"ns", "us", "ms", "s"};
	double amount = json_number_value(value) * 1e9;
	size_t unit = 0;
	for (; amount >= 1000 && unit + 1 < G_N_ELEMENTS(units); unit++)
		amount /= 1000;
	return g_strdup_printf("%.*f %s", amount < 10 && unit, amount, units[unit]);
}

static char *format_power_of_two(const json_t *record G_GNUC_UNUSED, const json_t *value)
{
	static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
	double amount = json_number_value(value);
	size_t unit = 0;
	for (; amount >= 1024 && unit + 1 < G_N_ELEMENTS(units); unit++)
		amount /= 1024;
	return g_strdup_printf("%.0f %s", amount, units[unit]);
}

static struct label bar_label(const json_t *record)
{
	enum {
		LONGEST_BAR = 30
	};
	if (!record_has(record, "share"))
		return call_label(record);
	return (struct label){
		.indent = 2,
		.name = g_strnfill(lround(LONGEST_BAR * record_number(record, "share")), '#')};
}

static struct label size_label(const json_t *record)
{
	struct label label = bar_label(record);
	if (!record_has(record, "share") && call_is_collective(record_text(record, "call")))
		label.remark = g_strdup("(whole calls)");
	return label;
}

// Under each site its classes, with a bar for their share of `key`.
static void print_histograms(FILE *out, const struct report *report, const json_t *records, int top,
			     const struct layout *layout, const char *key)
{
	g_autoptr(json_t) shown = json_array();
	size_t left_out = 0, count = json_array_size(records);
	for (size_t first = 0, end; first < count; first = end) {
		const json_t *site = json_array_get(records, first);
		double sum = 0;
		for (end = first;
		     end < count && record_number(json_array_get(records, end), "site") ==
					    record_number(site, "site");
		     end++)
			sum += record_number(json_array_get(records, end), key);
		if (top <= 0) {
			left_out++;
			continue;
		}
		top--;
		json_array_append_new(shown, json_pack("{sO sO sO sO}", "call",
						       json_object_get(site, "call"), "caller",
						       json_object_get(site, "caller"), "file",
						       json_object_get(site, "file"), "line",
						       json_object_get(site, "line")));
		for (size_t i = first; i < end; i++) {
			json_t *record = json_copy(json_array_get(records, i));
			json_object_set_new(
				record, "share",
				json_real(sum > 0 ? CLAMP(record_number(record, key) / sum, 0, 1)
						  : 0));
			json_array_append_new(shown, record);
		}
	}
	table_print(out, report, layout, shown);
	print_how_many_more(out, left_out);
}

static void print_durations(FILE *out, const struct report *report, const json_t *records, int top)
{
	print_histograms(out, report, records, top, &durations_view.layout, "time_s");
}

static void print_sizes(FILE *out, const struct report *report, const json_t *records, int top)
{
	print_histograms(out, report, records, top, &sizes_view.layout, "messages");
}

const struct table_view durations_view = {
	"durations",
	4,
	.make_records = records_of_durations,
	{COLUMNS({"From", "from_s", format_duration, ALWAYS},
		 {"Below", "below_s", format_duration, ALWAYS}, COL(calls), COL(time_s)),
	 "Call and site; share of its time", bar_label, NO_COUNTS},
	"No MPI calls were timed.",
	.print = print_durations};

const struct table_view sizes_view = {
	"sizes",
	10,
	.make_records = records_of_sizes,
	{COLUMNS({"From", "from_bytes", format_power_of_two, ALWAYS},
		 {"Below", "below_bytes", format_power_of_two, ALWAYS},
		 {"Count", "messages", format_count, ALWAYS}, COL(bytes)),
	 "Call and site; share of its count", size_label, NO_COUNTS},
	.print = print_sizes,
	.print_notes = print_notes_on_sizes};
