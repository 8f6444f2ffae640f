// Each rank's memory over time, the lines that touch new pages, and with --memory those that
// allocate, which are the view's records.
#include "analysis/resident.h"
#include "profile/memory_values.h"
#include "report/views/view.h"

static json_t *line_record(const struct profile *profile, const struct memory_row *row)
{
	return json_pack("{so so so}", "function", json_function(profile, row->function), "file",
			 json_file(profile, row->file), "line", json_line(row->file, row->line));
}

static int by_peak(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
	const struct memory_row *left = *(struct memory_row *const *)a,
				*right = *(struct memory_row *const *)b;
	int order = descending(left->peak_bytes, right->peak_bytes);
	return order ? order : descending(left->allocated_bytes, right->allocated_bytes);
}

static json_t *records_of_allocations(const struct report *report)
{
	g_autoptr(GPtrArray) rows = sorted_items(report->profile, TABLE_MEMORY, by_peak);
	json_t *records = json_array();
	for_each_pointer (const struct memory_row, row, rows) {
		if (row->allocated_bytes <= 0)
			continue;
		json_t *record = line_record(report->profile, row);
		record_extend(record, json_pack("{so so so so so}", "allocations",
						json_count(MAX(row->allocations, 1)),
						"allocated_bytes", json_whole(row->allocated_bytes),
						"peak_bytes", json_whole(row->peak_bytes),
						"live_bytes", json_whole(row->live_bytes), "path",
						json_call_path(report->profile, row->context)));
		json_array_append_new(records, record);
	}
	return records;
}

static int by_faults(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
	return descending((*(struct memory_row *const *)a)->fault_s,
			  (*(struct memory_row *const *)b)->fault_s);
}

static json_t *records_of_faults(const struct report *report)
{
	g_autoptr(GPtrArray) rows = sorted_items(report->profile, TABLE_MEMORY, by_faults);
	json_t *records = json_array();
	for_each_pointer (const struct memory_row, row, rows) {
		if (row->fault_s <= 0)
			break;
		json_t *record = line_record(report->profile, row);
		record_extend(record, json_pack("{sf sf so}", "fault_s", row->fault_s, "refault_s",
						row->refault_s, "growth_bytes",
						json_whole(row->growth_bytes)));
		json_array_append_new(records, record);
	}
	return records;
}

static json_t *readings_of(const struct process *process)
{
	json_t *readings = json_array();
	struct cursor cursor = blob_begin(process->resident);
	for (struct resident_value value = {0}; blob_next(&cursor, &resident_value_format, &value);)
		json_array_append_new(readings, json_pack("[f f]", (double)value.ms / 1e3,
							  1024 * (double)value.kib));
	return readings;
}

DEFINE_ORDER(by_rank_peak, struct rank_overview, -(double)item->peak_kib)

// The largest first. Only so many have their readings, as a job may have a million ranks.
static json_t *records_of_resident(const struct report *report, guint most_with_readings)
{
	g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(struct rank_overview));
	g_array_sort(g_array_append_vals(ranks, report->overview.ranks->data,
					 report->overview.ranks->len),
		     by_rank_peak);
	json_t *records = json_array();
	for_each (const struct rank_overview, rank, ranks) {
		if (rank->rank == NONE)
			continue;
		const struct process *process = process_at(report->profile, rank->process);
		struct growth growth = resident_growth(process);
		json_array_append_new(
			records,
			json_pack("{si so so so so so so}", "rank", rank->rank, "peak_bytes",
				  json_positive(1024 * (double)rank->peak_kib), "quarter_bytes",
				  json_positive(growth.at_bytes[0]), "half_bytes",
				  json_positive(growth.at_bytes[1]), "three_quarters_bytes",
				  json_positive(growth.at_bytes[2]), "growth_bytes_per_s",
				  json_positive(growth.is_steady ? growth.bytes_per_s : 0),
				  "readings",
				  json_array_size(records) < most_with_readings
					  ? readings_of(process)
					  : json_null()));
	}
	return records;
}

static struct label growth_label(const json_t *record)
{
	if (!record_has(record, "growth_bytes_per_s"))
		return (struct label){.name = g_strdup("")};
	g_autofree char *rate = format_bytes(record, json_object_get(record, "growth_bytes_per_s"));
	return (struct label){.name = g_strdup_printf("grows by %s a second", rate)};
}

static void memory_print(FILE *out, const struct report *report, const json_t *records, int top)
{
	g_autoptr(json_t) resident = records_of_resident(report, 0),
			  faults = records_of_faults(report);
	table_print_first(
		out, report,
		&(struct layout){COLUMNS(COL(rank),
					 {"By 25%", "quarter_bytes", format_bytes, ALWAYS},
					 {"By 50%", "half_bytes", format_bytes, ALWAYS},
					 {"By 75%", "three_quarters_bytes", format_bytes, ALWAYS},
					 COL_AS(peak_bytes, "Peak")),
				 "Resident memory over the run", growth_label, NO_COUNTS},
		resident, top);
	table_print_first(out, report,
			  &(struct layout){COLUMNS(FAULT_COLUMNS), "Line that touches new pages",
					   line_label, NO_COUNTS},
			  faults, top);
	table_print_first(out, report, &memory_view.layout, records, top);
}

static void print_notes(FILE *out, const struct report *report, bool is_empty G_GNUC_UNUSED)
{
	static const char *const notes[] = {
		[RAW_ALLOCATOR_IGNORED] =
			"`sample-run --memory` also shows which lines allocate it.",
		[RAW_ALLOCATOR_SAMPLED] = "Large blocks count exactly, and small ones are sampled. "
					  "Each process has its own peak.",
		[RAW_ALLOCATOR_BUILT_IN] = "A program has a malloc of its own linked in, whose "
					   "calls cannot be sampled."};
	text_paragraph(out, "", "%s", notes[run_of(report->profile)->allocator]);
}

static void add_tables(json_t *all, const struct report *report)
{
	const guint most_with_readings = 32;
	json_object_set_new(all, "resident", records_of_resident(report, most_with_readings));
	json_object_set_new(all, "page_faults", records_of_faults(report));
}

const struct table_view memory_view = {
	"memory",
	.default_top = 20,
	.make_records = records_of_allocations,
	.layout = {COLUMNS(COL_AS(peak_bytes, "At peak"), COL(live_bytes), COL(allocated_bytes),
			   COL(allocations)),
		   "Line that allocates", line_label, NO_COUNTS},
	.page_columns = COLUMNS(COL_AS(peak_bytes, "At peak"), COL(live_bytes),
				COL(allocated_bytes), COL(allocations)),
	.print = memory_print,
	.add_to_json = add_tables,
	.print_notes = print_notes};
