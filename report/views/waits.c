#include "report/views/waits.h"

#include "analysis/wording.h"
#include "profile/call_kinds.h"
#include "report/columns.h"
#include "report/fields.h"
#include "report/text.h"

#include <math.h>
#include <string.h>

static json_t *site_record(const struct report *report, int site)
{
	struct row *row = row_at(report->profile, site);
	g_autoptr(json_t) records = records_of_rows(report, &(GPtrArray){(void **)&row, 1},
						    "call=name caller file line");
	return json_incref(json_array_get(records, 0));
}

static json_t *json_rank(int rank)
{
	return rank == NONE ? json_null() : json_integer(rank);
}

static json_t *json_taken(char *text)
{
	json_t *value = json_text(text && *text ? text : NULL);
	g_free(text);
	return value;
}

void record_add_cause_place(json_t *record, const struct profile *profile, int id)
{
	const struct frame *frame = id == NONE ? NULL : frame_at(profile, id);
	bool has_line = frame && frame->file != NONE;
	json_object_set_new(record, "cause_function",
			    json_text(frame ? function_at(profile, frame->function)->name : NULL));
	json_object_set_new(
		record, "cause_file",
		json_text(has_line ? source_file_at(profile, frame->file)->path : NULL));
	json_object_set_new(record, "cause_line",
			    has_line ? json_integer(frame->line) : json_null());
}

static json_t *wait_record(const struct report *report, const struct wait_row *wait)
{
	static const char *const kinds[] = {
		"late_sender",  "late_receiver",  "wait_at_collective", "late_broadcast",
		"early_reduce", "wait_for_epoch", "wait_for_lock",      "wait_for_progress"};
	static const char *const activities[] = {"running", "kernel", "lost_cpu", "blocked"};
	const struct profile *profile = report->profile;
	json_t *record = site_record(report, wait->site);
	g_autoptr(json_t) more = json_pack(
		"{so ss sf sf sb sb sI sf si si sf so si so so}", "path",
		json_taken(context_call_path(profile, wait->context, 8)), "kind", kinds[wait->kind],
		"wait_s", wait->seconds, "wait_pct", report_percent(report, wait->seconds),
		"wait_estimated", wait->estimated_s > wait->seconds / 10, "sporadic",
		wait->is_sporadic, "calls", (json_int_t)CLAMP(wait->calls, 0, 0x1p62),
		"between_polls_s", wait->between_polls_s, "ranks", wait->ranks, "rank", wait->rank,
		"rank_s", wait->rank_s, "cause_rank", json_rank(wait->cause.rank), "cause_ranks",
		wait->cause_ranks, "via_rank", json_rank(wait->cause.via_rank), "cause",
		json_text(wait->cause.activity < 0 || wait->cause.activity >= RAW_ACTIVITIES
				  ? NULL
				  : activities[wait->cause.activity]));
	json_object_update(record, more);
	record_add_cause_place(record, profile, wait->cause.frame);
	json_object_set_new(record, "why", json_taken(cause_in_words(profile, wait)));
	return record;
}

static int descending(double a, double b)
{
	return (a < b) - (a > b);
}

static int by_seconds(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
	return descending((*(struct wait_row *const *)a)->seconds,
			  (*(struct wait_row *const *)b)->seconds);
}

static GPtrArray *sorted_items(const struct profile *profile, enum table table,
			       GCompareDataFunc compare)
{
	GArray *array = profile->tables[table];
	GPtrArray *items = g_ptr_array_sized_new(array->len);
	for (guint i = 0; i < array->len; i++)
		g_ptr_array_add(items, array->data + (size_t)i * g_array_get_element_size(array));
	g_ptr_array_sort_with_data(items, compare, (void *)profile);
	return items;
}

json_t *records_of_waits(const struct report *report)
{
	g_autoptr(GPtrArray) waits = sorted_items(report->profile, TABLE_WAITS, by_seconds);
	json_t *records = json_array();
	for (guint i = 0; i < waits->len; i++)
		json_array_append_new(records, wait_record(report, waits->pdata[i]));
	return records;
}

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
		json_t *record = site_record(report, bucket->site);
		for (int key = 0; key < 4; key++)
			json_object_set_new(record, keys[key],
					    key == 2 || unit == 1 ? json_integer((json_int_t)CLAMP(
									    values[key], 0, 0x1p62))
								  : json_real(values[key] * unit));
		json_object_set_new(record, "collective",
				    json_boolean(call_is_collective(record_text(record, "call"))));
		json_object_set_new(record, "site", json_integer(bucket->site));
		json_array_append_new(records, record);
	}
	return records;
}

json_t *records_of_durations(const struct report *report)
{
	return records_of_histograms(report, RAW_BY_DURATION,
				     (const char *[]){"from_s", "below_s", "calls", "time_s"},
				     1e-9);
}

json_t *records_of_sizes(const struct report *report)
{
	return records_of_histograms(
		report, RAW_BY_SIZE,
		(const char *[]){"from_bytes", "below_bytes", "messages", "bytes"}, 1);
}

static int by_bytes(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
	const struct traffic *left = *(struct traffic *const *)a,
			     *right = *(struct traffic *const *)b;
	int order = descending(left->bytes, right->bytes);
	return order ? order : descending(left->messages, right->messages);
}

json_t *records_of_traffic(const struct report *report)
{
	g_autoptr(GPtrArray) pairs = sorted_items(report->profile, TABLE_TRAFFIC, by_bytes);
	double all = 0;
	for (guint i = 0; i < pairs->len; i++)
		all += ((struct traffic *)pairs->pdata[i])->bytes;
	json_t *records = json_array();
	for (guint i = 0; i < pairs->len; i++) {
		const struct traffic *pair = pairs->pdata[i];
		json_array_append_new(
			records, json_pack("{si so sI sI so so}", "from", pair->from, "to",
					   json_rank(pair->to), "messages",
					   (json_int_t)CLAMP(pair->messages, 0, 0x1p62), "bytes",
					   (json_int_t)CLAMP(pair->bytes, 0, 0x1p62), "bytes_pct",
					   json_measured(100 * pair->bytes / all), "mean_bytes",
					   json_measured(pair->bytes / pair->messages)));
	}
	return records;
}

char *format_wait(const json_t *record, const json_t *value)
{
	g_autofree char *seconds = format_seconds(record, value);
	return g_strconcat(record_has(record, "wait_estimated") ? "~" : "", seconds, NULL);
}

static char *format_waiter(const json_t *record, const json_t *value)
{
	double others = record_number(record, "ranks") - 1;
	return others > 0 ? g_strdup_printf("%.0f +%.0f", json_number_value(value), others)
			  : format_number(record, value);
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

const struct column wait_columns[] = {{"Wait", "wait_pct", format_percent, ALWAYS},
				      {"Seconds", "wait_s", format_wait, ALWAYS},
				      {"Calls", "calls", format_count, ALWAYS},
				      {"Rank", "rank", format_waiter, ALWAYS},
				      {0}};
const struct column duration_columns[] = {{"From", "from_s", format_duration, ALWAYS},
					  {"Below", "below_s", format_duration, ALWAYS},
					  {"Calls", "calls", format_count, ALWAYS},
					  {"Seconds", "time_s", format_seconds, ALWAYS},
					  {0}};
const struct column size_columns[] = {{"From", "from_bytes", format_power_of_two, ALWAYS},
				      {"Below", "below_bytes", format_power_of_two, ALWAYS},
				      {"Count", "messages", format_count, ALWAYS},
				      {"Bytes", "bytes", format_bytes, ALWAYS},
				      {0}};
const struct column traffic_columns[] = {{"Share", "bytes_pct", format_percent, ALWAYS},
					 {"Bytes", "bytes", format_bytes, ALWAYS},
					 {"Messages", "messages", format_count, ALWAYS},
					 {"Mean", "mean_bytes", format_bytes, ALWAYS},
					 {0}};

struct label traffic_label(const json_t *record)
{
	double from = record_number(record, "from");
	return (struct label){
		.name = record_has(record, "to")
				? g_strdup_printf("%.0f -> %.0f", from, record_number(record, "to"))
				: g_strdup_printf("%.0f -> another MPI job", from)};
}

static struct label site_label(const json_t *record)
{
	char *place = record_place(record);
	return (struct label){.name = g_strdup(record_text(record, "call")),
			      place ? place : g_strdup(record_text(record, "caller"))};
}

static struct label wait_label(const json_t *record)
{
	if (!record_has(record, "call"))
		return (struct label){.indent = 2, .name = g_strdup(record_text(record, "why"))};
	struct label label = site_label(record);
	g_autofree char *kind = g_strdelimit(g_strdup(record_text(record, "kind")), "_", ' '),
			*call = label.name;
	label.name = g_strdup_printf("%s, %s%s", call,
				     record_has(record, "sporadic") ? "sporadic " : "", kind);
	const char *callers =
		record_has(record, "path") ? strstr(record_text(record, "path"), "<- ") : NULL;
	label.remark = callers ? g_strndup(callers, 3 + strcspn(callers + 3, " ")) : NULL;
	return label;
}

void waits_print(FILE *out, const struct report *report, const json_t *records, int top)
{
	g_autoptr(json_t) shown = json_array();
	size_t count = MIN(json_array_size(records), (size_t)top);
	bool has_estimates = false;
	// The rest is jitter, unless the user has asked for all.
	while (count > 1 && top != INT_MAX &&
	       record_number(json_array_get(records, count - 1), "wait_pct") < 0.1)
		count--;
	for (size_t i = 0; i < count; i++) {
		json_t *record = json_array_get(records, i);
		json_array_append(shown, record);
		has_estimates |= record_has(record, "wait_estimated");
		if (record_has(record, "why"))
			json_array_append_new(
				shown, json_pack("{sO}", "why", json_object_get(record, "why")));
	}
	table_print(out, report,
		    &(struct layout){wait_columns, "Call, kind of wait and site; cause", wait_label,
				     NO_COUNTS},
		    shown);
	print_how_many_more(out, json_array_size(records) - count);
	if (has_estimates)
		text_paragraph(out, "",
			       "~ estimated from a sample of the calls, or between hosts' clocks.");
}

static struct label bar_label(const json_t *record)
{
	enum {
		LONGEST_BAR = 30
	};
	if (!record_has(record, "share"))
		return site_label(record);
	return (struct label){
		.indent = 2,
		.name = g_strnfill(lround(LONGEST_BAR * record_number(record, "share")), '#')};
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

void durations_print(FILE *out, const struct report *report, const json_t *records, int top)
{
	print_histograms(out, report, records, top,
			 &(struct layout){duration_columns, "Call and site; share of its time",
					  bar_label, NO_COUNTS},
			 "time_s");
}

static struct label size_label(const json_t *record)
{
	struct label label = bar_label(record);
	if (!record_has(record, "share") && call_is_collective(record_text(record, "call")))
		label.remark = g_strdup("(whole calls)");
	return label;
}

void sizes_print(FILE *out, const struct report *report, const json_t *records, int top)
{
	print_histograms(out, report, records, top,
			 &(struct layout){size_columns, "Call and site; share of its count",
					  size_label, NO_COUNTS},
			 "messages");
}
