// The program's named phases, depth first in the order in which they began; then the rest.
#include "analysis/regions.h"
#include "report/views/view.h"

#include <math.h>

static json_t *region_record(const struct report *report, const struct region *region, int depth,
			     bool is_timed)
{
	json_t *record = json_pack("{so si sf sf sf sf}", "name", json_text(region->name), "depth",
				   depth, "self_s", region->self_s, "total_s", region->total_s,
				   "self_pct", report_percent(report, region->self_s), "total_pct",
				   report_percent(report, region->total_s));
	for (int kind = 0; kind < TIME_KINDS; kind++)
		if (function_kinds[time_kinds[kind].function].has_calls)
			json_object_set_new(record, time_kinds[kind].key,
					    json_real(region->time_s[kind]));
	record_extend(record,
		      json_pack("{so so so so}", "wait_s", json_measured(region->wait_s), "wall_s",
				json_measured(is_timed ? region->wall_s : NAN), "slowest_rank",
				json_number_or_none(is_timed ? region->slowest_rank : NONE),
				"entries", is_timed ? json_whole(region->entries) : json_null()));
	return record;
}

static void append_inside(json_t *records, const struct report *report, int parent, int depth)
{
	enum {
		DEEPEST = 64
	};
	for (int id = parent + 1;
	     depth < DEEPEST && id < profile_count(report->profile, TABLE_REGIONS); id++) {
		const struct region *region = region_at(report->profile, id);
		if (region->parent != parent)
			continue;
		// The regions' own timers are kept for the whole job only.
		if (region->total_s > 0 || !report->is_partial)
			json_array_append_new(
				records, region_record(report, region, depth, !report->is_partial));
		append_inside(records, report, id, depth + 1);
	}
}

static json_t *records_of_regions(const struct report *report)
{
	const double rounding_s = 1e-6;
	json_t *records = json_array();
	append_inside(records, report, NONE, 0);
	struct region outside = regions_outside(report->profile, &report->overview);
	if (profile_count(report->profile, TABLE_REGIONS) && outside.total_s > rounding_s)
		json_array_append_new(records, region_record(report, &outside, 0, false));
	return records;
}

static struct label region_label(const json_t *record)
{
	return (struct label){2 * (int)record_number(record, "depth"),
			      .name = g_strdup(record_text(record, "name"))};
}

const struct table_view regions_view = {
	"regions",
	.default_top = 60,
	.make_records = records_of_regions,
	.layout = {COLUMNS(COL(total_pct), COL(self_pct), COL(total_s), COLS(EACH_CALL_KIND),
			   COL_IF(wait_s, WITH_RANKS), COL(wall_s), COL(entries)),
		   "Region", region_label, NO_COUNTS},
	.when_empty = "The program named no regions. MPI_Pcontrol or sample_run.h does that: see "
		      "guide.md.",
	.page_columns = COLUMNS(COLS(EACH_TIMED_KIND), COL(entries))};
