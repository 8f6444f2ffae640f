// Who sent how much to whom.
#include "report/views/mpi_notes.h"
#include "report/views/view.h"

static int by_bytes(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
	const struct traffic *left = *(struct traffic *const *)a,
			     *right = *(struct traffic *const *)b;
	int order = descending(left->bytes, right->bytes);
	return order ? order : descending(left->messages, right->messages);
}

static json_t *records_of_traffic(const struct report *report)
{
	g_autoptr(GPtrArray) pairs = sorted_items(report->profile, TABLE_TRAFFIC, by_bytes);
	double all = 0;
	for (guint i = 0; i < pairs->len; i++)
		all += ((struct traffic *)pairs->pdata[i])->bytes;
	json_t *records = json_array();
	for (guint i = 0; i < pairs->len; i++) {
		const struct traffic *pair = pairs->pdata[i];
		json_array_append_new(
			records,
			json_pack("{si so so so so so}", "from", pair->from, "to",
				  json_number_or_none(pair->to), "messages",
				  json_whole(pair->messages), "bytes", json_whole(pair->bytes),
				  "bytes_pct", json_measured(100 * pair->bytes / all), "mean_bytes",
				  json_measured(pair->bytes / pair->messages)));
	}
	return records;
}

static struct label traffic_label(const json_t *record)
{
	double from = record_number(record, "from");
	return (struct label){
		.name = record_has(record, "to")
				? g_strdup_printf("%.0f -> %.0f", from, record_number(record, "to"))
				: g_strdup_printf("%.0f -> another MPI job", from)};
}

const struct table_view traffic_view = {
	"traffic",
	.default_top = 30,
	.make_records = records_of_traffic,
	.layout = {COLUMNS({"Share", "bytes_pct", format_percent, ALWAYS}, COL(bytes),
			   {"Messages", "messages", format_count, ALWAYS},
			   {"Each", "mean_bytes", format_bytes, ALWAYS}),
		   "From and to, in world ranks", traffic_label, NO_COUNTS},
	.print_notes = print_notes_on_traffic,
	.is_of_whole_run = true};
