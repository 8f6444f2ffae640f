// The parallel efficiency and its factors.
#include "analysis/efficiency.h"
#include "analysis/endings.h"
#include "report/views/view.h"

#include <math.h>

// clang-format off
#define FACTOR(field, ...) {#field, offsetof(struct efficiency, field), __VA_ARGS__}
// clang-format on
static const struct factor {
	const char *name;
	size_t offset;
	int depth;
	const char *title, *meaning;
} factors[] = {
	FACTOR(parallel, 0, "Parallel efficiency", "the threads' time outside MPI and OpenMP"),
	FACTOR(load_balance, 1, "Load balance", "falls with uneven work and serial code"),
	FACTOR(communication, 1, "Communication", "falls with messages, locks and overhead"),
	FACTOR(mpi, 0, "MPI", "the ranks' time outside MPI"),
	FACTOR(mpi_load_balance, 1, "Load balance", "the mean rank's time outside, over the most"),
	FACTOR(mpi_communication, 1, "Communication", "the busiest rank's time outside"),
	FACTOR(openmp, 0, "OpenMP", "of the time outside MPI, that outside OpenMP too"),
	FACTOR(openmp_serial, 1, "Parallel share", "falls while threads idle for serial code"),
	FACTOR(openmp_load_balance, 1, "Load balance", "falls while they wait for a slower thread"),
	FACTOR(openmp_communication, 1, "Communication",
	       "falls with locks and the runtime's overhead"),
};

static json_t *records_of_efficiency(const struct report *report)
{
	struct efficiency efficiency = efficiency_of(report->profile, &report->overview);
	json_t *records = json_array();
	for (const struct factor *factor = factors; factor < factors + G_N_ELEMENTS(factors);
	     factor++)
		json_array_append_new(
			records,
			json_pack("{ss so si ss ss}", "name", factor->name, "efficiency_pct",
				  json_measured(100 * G_STRUCT_MEMBER(double, &efficiency,
								      factor->offset)),
				  "depth", factor->depth, "title", factor->title, "meaning",
				  factor->meaning));
	return records;
}

static struct label factor_label(const json_t *record)
{
	return (struct label){2 * (int)record_number(record, "depth"),
			      g_strdup(record_text(record, "title")),
			      g_strdup(record_text(record, "meaning")), NULL};
}

static void efficiency_print(FILE *out, const struct report *report, const json_t *records, int top)
{
	g_autoptr(json_t) shown = json_array();
	for (size_t i = 0; i < MIN(json_array_size(records), (size_t)top); i++)
		if (record_has(json_array_get(records, i), "efficiency_pct"))
			json_array_append(shown, json_array_get(records, i));
	if (overview_lacks_openmp_times(&report->overview))
		text_paragraph(out, "",
			       "OpenMP's factors are unknown: threads worked in regions that were "
			       "not timed.");
	else if (!json_array_size(shown))
		text_paragraph(out, "", "No MPI calls or OpenMP regions were timed.");
	if (!json_array_size(shown))
		return;
	table_print(out, report, &efficiency_view.layout, shown);
	text_paragraph(out, "", "Each is the product of those under it.%s",
		       report->overview.time_s[TIME_MPI] > 0
			       ? " MPI_Init and MPI_Finalize are left out."
			       : "");
}

// An efficiency this far above the share of computing needs its reason.
static const double NOTICEABLE = 0.1;

static double excess_over_compute(const struct report *report, double efficiency)
{
	return efficiency - report_percent(report, report->overview.time_s[TIME_COMPUTE]) / 100;
}

// In a job that was cut short, a high efficiency beside little computing says nothing.
static bool is_on_first_screen(const struct report *report, double efficiency)
{
	const struct overview *overview = &report->overview;
	if (isnan(efficiency) || (overview->rank_count < 2 && overview->most_threads < 2))
		return false;
	if (excess_over_compute(report, efficiency) <= NOTICEABLE)
		return true;
	g_autoptr(GArray) ends = process_ends(report->profile, overview),
			  groups = ending_groups(ends);
	return !groups->len;
}

// Whether leaving out MPI's start and end adds a noticeable part of the excess, or most of it.
static bool is_raised_by_setup(const struct report *report, double efficiency)
{
	double setup_s = 0, wall_s = 0, excess = excess_over_compute(report, efficiency);
	for_each (const struct rank_overview, rank, report->overview.ranks)
		if (rank->rank != NONE) {
			setup_s += rank->sums.setup_s;
			wall_s += rank->sums.wall_s;
		}
	return excess > NOTICEABLE && efficiency * setup_s > MIN(NOTICEABLE, excess / 2) * wall_s;
}

static void print_line(FILE *out, const struct report *report)
{
	struct efficiency e = efficiency_of(report->profile, &report->overview);
	if (!is_on_first_screen(report, e.parallel))
		return;
	g_autofree char *parts = isnan(e.mpi) || isnan(e.openmp)
					 ? g_strdup("")
					 : g_strdup_printf(", or MPI %.0f%% x OpenMP %.0f%%",
							   100 * e.mpi, 100 * e.openmp);
	text_paragraph(
		out, "",
		"Parallel efficiency %.0f%%: load balance %.0f%% x communication %.0f%%%s.%s",
		100 * e.parallel, 100 * e.load_balance, 100 * e.communication, parts,
		is_raised_by_setup(report, e.parallel) ? " MPI's start and end are left out." : "");
}

static void add_for_page(json_t *all, const struct report *report)
{
	double efficiency = efficiency_of(report->profile, &report->overview).parallel;
	json_object_set_new(all, "_shows_efficiency",
			    json_boolean(is_on_first_screen(report, efficiency)));
	if (excess_over_compute(report, efficiency) > NOTICEABLE)
		json_object_set_new(
			all, "_efficiency_caveat",
			json_taken(g_strdup_printf(
				"Only %.0f%% of the time is computing. The parallel efficiency is "
				"higher: it leaves out the start and end of MPI, and counts time "
				"in I/O, in the kernel, blocked or without a CPU as useful.",
				report_percent(report, report->overview.time_s[TIME_COMPUTE]))));
}

const struct table_view efficiency_view = {
	"efficiency",
	.default_top = 20,
	.make_records = records_of_efficiency,
	.layout = {COLUMNS({"Efficiency", "efficiency_pct", format_percent, ALWAYS}), "Factor",
		   factor_label, NO_COUNTS},
	.print = efficiency_print,
	.print_leading = print_line,
	.add_to_json = add_for_page};
