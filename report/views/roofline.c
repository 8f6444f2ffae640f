// Hot loops and routines under the ceilings of the report's machine.
#include "analysis/models/roofline.h"
#include "analysis/blame.h"
#include "analysis/models/fit.h"
#include "analysis/summaries/summarize.h"
#include "report/machine.h"
#include "report/views/view.h"

static json_t *point_record(const struct report *report, struct row *row,
			    const struct totals *totals, const struct roofline_point *point)
{
	json_t *record = record_of_row(report, row,
				       row->key.view == VIEW_LOOPS
					       ? "file line end_line function=name "
						 "address=loop_start self_s self_pct samples"
					       : "file line function=name self_s self_pct samples");
	if (row->key.view != VIEW_LOOPS)
		record_extend(record, json_pack("{sn sn}", "end_line", "address"));
	bool has_flops = point->gflops > 0;
	record_extend(
		record,
		json_pack("{sf sf so so so so ss so so so so}", "gflops", point->gflops, "gb_per_s",
			  point->gb_per_s, "flops_per_byte",
			  json_measured(totals_flops_per_byte(totals, report->profile)),
			  "precision",
			  json_text(has_flops ? precision_names[point->precision] : NULL), "width",
			  json_text(has_flops ? width_names[point->width] : NULL), "vector_pct",
			  json_measured(totals_vector_percent(totals, report->profile)), "bound",
			  point->is_bound_by_bytes ? level_names[IN_L1] : width_names[point->width],
			  "ceiling_gflops", json_measured(point->ceiling_gflops), "headroom",
			  json_measured(point->headroom), "widest_headroom",
			  json_measured(point->widest_headroom), "memory_headroom",
			  json_measured(point->memory_headroom)));
	return record;
}

static bool place_row(const struct report *report, const struct row *row, double busy,
		      struct totals *totals, struct roofline_point *point)
{
	*totals = (struct totals){0};
	totals_add_row(totals, report->profile, row, false);
	return roofline_place(point, totals, report->profile, report->machine, busy);
}

// A routine of many small loops has enough samples only as a whole.
static json_t *records_of_roofline(const struct report *report)
{
	const struct profile *profile = report->profile;
	json_t *records = json_array();
	if (!report->machine)
		return records;
	double busy = profile_busy_cores(profile);
	struct totals totals;
	struct roofline_point point;
	g_autoptr(GPtrArray) rows = rows_of_view(profile, VIEW_LOOPS);
	g_autofree double *placed_s = g_new0(double, profile_count(profile, TABLE_FUNCTIONS) + 1);
	for_each_pointer (const struct row, row, rows)
		if (place_row(report, row, busy, &totals, &point))
			placed_s[row->key.function] += row->time.self;
	for_each_row (row, profile, VIEW_FUNCTIONS)
		if (!blame_is_most(placed_s[row->key.function], row->time.self))
			g_ptr_array_add(rows, (void *)row);
	g_ptr_array_sort(rows, rows_by_self);
	for_each_pointer (struct row, row, rows)
		if (place_row(report, row, busy, &totals, &point))
			json_array_append_new(records, point_record(report, row, &totals, &point));
	return records;
}

static json_t *records_of_ceilings(const struct report *report)
{
	const struct machine *machine = report->machine;
	json_t *records = json_array();
	for (enum precision precision = 0; machine && precision < PRECISIONS; precision++)
		for (enum width width = 0; width < WIDTHS; width++) {
			double gflops = machine_gflops(machine, width, precision, 1);
			if (gflops)
				json_array_append_new(records,
						      json_pack("{ss ss sf sn}", "name",
								width_names[width], "precision",
								precision_names[precision],
								"gflops", gflops, "gb_per_s"));
		}
	double busy = profile_busy_cores(report->profile);
	for (enum cache_level level = 0; machine && level < CACHE_LEVELS; level++) {
		double rate = machine_rate(machine, machine->gb_per_s[level],
					   roofline_busy_at(level, busy));
		if (rate)
			json_array_append_new(records,
					      json_pack("{ss sn sn sf}", "name", level_names[level],
							"precision", "gflops", "gb_per_s", rate));
	}
	return records;
}

// The peak rates of one precision, or with NULL the bandwidths.
static void print_ceilings(FILE *out, const json_t *ceilings, const char *prefix,
			   const char *precision)
{
	g_autoptr(GString) list = g_string_new(NULL);
	for (size_t i = 0; i < json_array_size(ceilings); i++) {
		const json_t *ceiling = json_array_get(ceilings, i);
		g_autofree char *figure =
			text_figure(record_number(ceiling, precision ? "gflops" : "gb_per_s"));
		if (!g_strcmp0(record_text(ceiling, "precision"), precision))
			g_string_append_printf(list, "%s%s %s", list->len ? ", " : "",
					       record_text(ceiling, "name"), figure);
	}
	text_paragraph(out, prefix, "%s", list->str);
}

static void roofline_print(FILE *out, const struct report *report, const json_t *records, int top)
{
	g_autoptr(json_t) shown = records_first(records, top),
			  ceilings = records_of_ceilings(report);
	view_print_first(out, report, &roofline_view, records, top);
	fputc('\n', out);
	text_heading(out, "Ceilings of one thread");
	print_ceilings(out, ceilings, "  Gflop/s, double  ", "double");
	print_ceilings(out, ceilings, "  Gflop/s, single  ", "single");
	print_ceilings(out, ceilings, "  GB/s             ", NULL);
	fputc('\n', out);
	text_paragraph(
		out, "",
		"Ceiling is a loop's lower one: the peak at its own vector width, or L1's "
		"bandwidth. Headroom is the most that it could gain under that, and Widest with "
		"the widest vectors. Bytes are what instructions load and store, not what "
		"reaches memory: Streamed is the headroom if all of them did.");
	bool is_above = false;
	for (size_t i = 0; i < json_array_size(shown); i++)
		is_above |= !record_has(json_array_get(shown, i), "headroom");
	if (is_above)
		text_paragraph(
			out, "! ",
			"A loop without a headroom ran above its ceiling: the machine file is of "
			"a slower machine, or was measured on a busy one.");
}

static void add_ceilings(json_t *all, const struct report *report)
{
	json_object_set_new(all, "ceilings", records_of_ceilings(report));
}

const struct table_view roofline_view = {
	"roofline",
	.default_top = 20,
	.make_records = records_of_roofline,
	.layout = {COLUMNS(COL(self_pct), COL(gflops), COL(flops_per_byte),
			   COL_AS(bound, "Ceiling"), COL(headroom), COL(widest_headroom),
			   {"Streamed", "memory_headroom", format_factor, ALWAYS}),
		   "Function and loop", line_label, NO_COUNTS},
	.when_empty =
		"No routine has both counts and 50 samples. `sample-run --count` gives counts, "
		"and a longer run or a higher -r more samples.",
	.page_columns = COLUMNS(COL(gflops), COL(flops_per_byte), COL_AS(bound, "Ceiling"),
				COL(headroom), COL(widest_headroom)),
	.print = roofline_print,
	.add_to_json = add_ceilings};
