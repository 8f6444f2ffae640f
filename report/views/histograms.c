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

static double weight_of(const struct call_bucket *bucket)
{
	return bucket->by == RAW_BY_DURATION ? bucket->amount : bucket->count;
}

static json_t *bucket_record(const struct call_bucket *bucket)
{
	double below = ldexp(1, bucket->class), from = floor(below / 2);
	if (bucket->by == RAW_BY_DURATION)
		return json_pack("{sf sf so sf}", "from_s", from * 1e-9, "below_s", below * 1e-9,
				 "calls", json_whole(bucket->count), "time_s",
				 bucket->amount * 1e-9);
	return json_pack("{so so so so}", "from_bytes", json_whole(from), "below_bytes",
			 json_whole(below), "messages", json_whole(bucket->count), "bytes",
			 json_whole(bucket->amount));
}

// A record for each bucket, with its share of its site's time or messages.
static json_t *records_of_histograms(const struct report *report, enum raw_histogram by)
{
	const struct profile *profile = report->profile;
	g_autoptr(GPtrArray) buckets = sorted_items(profile, TABLE_BUCKETS, by_site_and_class);
	g_autofree double *sums = g_new0(double, profile_count(profile, TABLE_ROWS) + 1);
	for (guint i = 0; i < buckets->len; i++) {
		const struct call_bucket *bucket = buckets->pdata[i];
		if (bucket->by == (int)by)
			sums[bucket->site] += weight_of(bucket);
	}
	json_t *records = json_array();
	for (guint i = 0; i < buckets->len; i++) {
		const struct call_bucket *bucket = buckets->pdata[i];
		if (bucket->by != (int)by)
			continue;
		json_t *record = record_of_row(report, row_at(profile, bucket->site),
					       "call=name caller file line");
		record_extend(record, bucket_record(bucket));
		record_extend(record,
			      json_pack("{sb si so}", "collective",
					call_is_collective(record_text(record, "call")), "site",
					bucket->site, "_share",
					json_measured(weight_of(bucket) / sums[bucket->site])));
		json_array_append_new(records, record);
	}
	return records;
}

static json_t *records_of_durations(const struct report *report)
{
	return records_of_histograms(report, RAW_BY_DURATION);
}

static json_t *records_of_sizes(const struct report *report)
{
	return records_of_histograms(report, RAW_BY_SIZE);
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
	const double longest_bar = 30;
	if (!json_object_get(record, "site"))
		return call_label(record);
	return (struct label){
		2,
		.name = g_strnfill(
			lround(longest_bar * CLAMP(record_number(record, "_share"), 0, 1)), '#')};
}

static struct label size_label(const json_t *record)
{
	struct label label = bar_label(record);
	if (!json_object_get(record, "site") && record_has(record, "collective"))
		label.remark = g_strdup("(whole calls)");
	return label;
}

// Each site, and under it its buckets.
static json_t *arrange_histograms(const struct report *report, const json_t *records, int top,
				  size_t *left_out)
{
	json_t *shown = json_array(), *record;
	int last_site = NONE, sites = 0;
	size_t i;
	json_array_foreach (records, i, record) {
		int site = (int)record_number(record, "site");
		if (site != last_site && ++sites <= top)
			json_array_append_new(
				shown, record_of_row(report, row_at(report->profile, site),
						     "call=name caller file line collective"));
		if (sites <= top)
			json_array_append(shown, record);
		last_site = site;
	}
	*left_out = MAX(sites - top, 0);
	return shown;
}

const struct table_view durations_view = {
	"durations",
	.default_top = 4,
	.make_records = records_of_durations,
	.layout = {COLUMNS({"From", "from_s", format_duration, ALWAYS},
			   {"Below", "below_s", format_duration, ALWAYS}, COL(calls), COL(time_s)),
		   "Call and site; share of its time", bar_label, NO_COUNTS},
	"No MPI calls were timed.",
	.arrange = arrange_histograms};

const struct table_view sizes_view = {
	"sizes",
	.default_top = 10,
	.make_records = records_of_sizes,
	.layout = {COLUMNS({"From", "from_bytes", format_power_of_two, ALWAYS},
			   {"Below", "below_bytes", format_power_of_two, ALWAYS},
			   {"Count", "messages", format_count, ALWAYS}, COL(bytes)),
		   "Call and site; share of its count", size_label, NO_COUNTS},
	.arrange = arrange_histograms,
	.print_notes = print_notes_on_sizes};
