#include "report/views.h"

#include "analysis/summaries/summarize.h"
#include "base/error.h"
#include "report/columns.h"
#include "report/fields.h"
#include "report/summary.h"
#include "report/text.h"
#include "report/views/calls.h"
#include "report/views/counters.h"
#include "report/views/efficiency.h"
#include "report/views/findings.h"
#include "report/views/mpi_notes.h"
#include "report/views/openmp.h"
#include "report/views/prediction.h"
#include "report/views/processes.h"
#include "report/views/regions.h"
#include "report/views/roofline.h"
#include "report/views/waits.h"
#include "report/views/work.h"

#include <string.h>

char *record_place(const json_t *record)
{
	if (!record_has(record, "file"))
		return NULL;
	g_autofree char *name = g_path_get_basename(record_text(record, "file"));
	double line = record_number(record, "line"), end_line = record_number(record, "end_line");
	return end_line > line ? g_strdup_printf("%s:%.0f-%.0f", name, line, end_line)
			       : g_strdup_printf("%s:%.0f", name, line);
}

static struct label function_label(const json_t *record)
{
	const char *name = record_text(record, "name"), *module = record_text(record, "module");
	char *place = record_has(record, "system") ? NULL : record_place(record);
	if (!place && module && module[0] != '[' && !strstr(name, module))
		place = g_strdup(module);
	return (struct label){.name = g_strdup(name), place};
}

static struct label line_label(const json_t *record)
{
	char *place = record_place(record);
	if (!place)
		place = g_strdup_printf("%s-%s", record_text(record, "address"),
					record_text(record, "end_address"));
	return (struct label){.name = g_strdup(record_text(record, "function")), place};
}

static struct label name_label(const json_t *record)
{
	return (struct label){.name = g_strdup(record_text(record, "name")), NULL};
}

// Under a site that several places lead to, those that matter.
static json_t *arrange_mpi(const struct report *report G_GNUC_UNUSED, const json_t *records,
			   int top)
{
	enum {
		MOST_CALLERS = 4
	};
	json_t *shown = json_array();
	for (size_t i = 0; i < MIN(json_array_size(records), (size_t)top); i++) {
		json_t *site = json_array_get(records, i),
		       *callers = json_object_get(site, "callers");
		json_array_append(shown, site);
		for (size_t j = 0; json_array_size(callers) > 1 && j < MOST_CALLERS; j++)
			if (record_number(json_array_get(callers, j), "time_pct") >= 0.1)
				json_array_append(shown, json_array_get(callers, j));
	}
	return shown;
}

static struct label library_label(const json_t *record)
{
	char *place = record_place(record);
	const char *function = record_text(record, "function");
	return (struct label){0, g_strdup(record_text(record, "module")),
			      place ? place : g_strdup(function),
			      place ? g_strconcat("in ", function, NULL) : NULL};
}

static struct label mpi_label(const json_t *record)
{
	char *place = record_place(record);
	if (!record_has(record, "call"))
		return (struct label){
			.indent = 2,
			.name = g_strconcat("<- ", record_text(record, "function"), NULL),
			place};
	const char *caller = record_text(record, "caller");
	return (struct label){0, g_strdup(record_text(record, "call")),
			      place ? place : g_strdup(caller),
			      place ? g_strconcat("in ", caller, NULL)
				    : g_strdup(record_text(record, "address"))};
}

static struct label state_label(const json_t *record)
{
	const char *near = record_text(record, "near");
	return (struct label){.name = g_strjoin(near ? " near " : "", record_text(record, "name"),
						near ? near : "", NULL),
			      record_place(record)};
}

static struct label rank_label(const json_t *record)
{
	return (struct label){.name = g_strdup(record_text(record, "host")),
			      record_has(record, "rank") ? NULL : g_strdup("(no rank)")};
}

static char *program_of(const json_t *record)
{
	g_auto(GStrv) words = g_strsplit(record_text(record, "command"), " ", 2);
	return g_path_get_basename(words[0] ? words[0] : "?");
}

static struct label thread_label(const json_t *record)
{
	double lives = record_number(record, "lives");
	return (struct label){.name = program_of(record),
			      lives > 1
				      ? g_strdup_printf("(%.0f in turn)", lives)
				      : g_strdup(record_has(record, "working") ? NULL : "(idle)")};
}

static struct label process_label(const json_t *record)
{
	g_autofree char *program = program_of(record);
	return (struct label){
		.name = g_strdup_printf("%s %s", program, record_text(record, "how")),
		record_has(record, "last_seen")
			? g_strconcat(record_number(record, "unseen_s") > 0 ? "after " : "in ",
				      record_text(record, "last_seen"), NULL)
			: NULL};
}

#define COLUMNS(...)                                                                               \
	(const struct column[])                                                                    \
	{                                                                                          \
		__VA_ARGS__,                                                                       \
		{                                                                                  \
			0                                                                          \
		}                                                                                  \
	}
#define SELF                                                                                       \
	{"Self", "self_pct", format_percent, ALWAYS},                                              \
	{                                                                                          \
		"Seconds", "self_s", format_seconds, ALWAYS                                        \
	}
#define TOTAL                                                                                      \
	{                                                                                          \
		"Total", "total_pct", format_percent, ALWAYS                                       \
	}
#define SPREAD                                                                                     \
	{"Min", "min_s", format_seconds, IF_ROOM}, {"Mean", "mean_s", format_seconds, IF_ROOM},    \
	{                                                                                          \
		"Max", "max_s", format_slowest, WITH_RANKS                                         \
	}
#define SECONDS(heading, key)                                                                      \
	{                                                                                          \
		heading, key, format_seconds, ALWAYS                                               \
	}
#define TIMES                                                                                      \
	SECONDS("Wall", "wall_s"), SECONDS("Compute", "compute_s"), SECONDS("MPI", "mpi_s"),       \
		{"OpenMP", "openmp_s", format_seconds, WITH_OPENMP}, SECONDS("User", "user_s"),    \
		SECONDS("Kernel", "kernel_s"), SECONDS("No CPU", "waiting_s"),                     \
		SECONDS("Blocked", "blocked_s")

#define SPREAD_KEYS "min_s mean_s max_s slowest_rank"
#define TIME_KEYS "self_s total_s self_pct total_pct samples " SPREAD_KEYS " counts"
#define PATH_RATES                                                                                 \
	"Counts are by function, so a call path has rates only if it holds nearly all its "        \
	"functions' time."
#define NO_LINES "No source lines: add -g to the compiler flags."

const struct table_view table_views[] = {
	{"functions", .rows = VIEW_FUNCTIONS,
	 "name kind module system file line class " TIME_KEYS " calls compiler flags",
	 .layout = {COLUMNS(SELF, TOTAL, SPREAD), "Function", function_label, ROUNDED_COUNTS},
	 "No samples.", .default_top = 30},
	{"work",
	 .rows = VIEW_FUNCTIONS,
	 "name module system file line self_s self_pct calls counts",
	 records_of_work,
	 {work_columns, "Function", function_label, NO_COUNTS},
	 "No counts: `sample-run --count` runs the command twice to get them.",
	 .print = work_print,
	 .is_extract = true,
	 .default_top = 15},
	{"lines", .rows = VIEW_LINES, "file line function=name " TIME_KEYS " executions",
	 .layout = {COLUMNS(SELF, TOTAL, SPREAD), "Function and line", line_label, ROUNDED_COUNTS},
	 NO_LINES, .about_counts = LINE_RATES, .default_top = 30},
	{"loops", .rows = VIEW_LOOPS,
	 "file line end_line function=name depth=loop_depth module address=loop_start "
	 "end_address=loop_end " TIME_KEYS " entries=loop_entries executions=loop_executions trips",
	 .layout = {COLUMNS({"Self", "self_pct", format_percent, ALWAYS},
			    {"Seconds", "self_s", format_seconds, WITHOUT_COUNTING}, TOTAL, SPREAD,
			    {"Depth", "depth", format_number, WITHOUT_COUNTING},
			    {"Trips", "trips", format_trips, WITH_COUNTING}),
		    "Function and loop", line_label, ROUNDED_COUNTS},
	 "No samples fell in a loop.",
	 .about_counts = "Trips are a mean, of the machine loop: in a vectorised or unrolled one, "
			 "a trip does several steps.",
	 .default_top = 30},
	{"tree",
	 .rows = VIEW_TREE,
	 "depth=tree_depth name kind inlined module file line " TIME_KEYS,
	 records_of_tree,
	 {COLUMNS(TOTAL, SECONDS("Seconds", "total_s"),
		  {"Self", "self_pct", format_percent, ALWAYS},
		  {"Max", "max_s", format_slowest, WITH_RANKS}),
	  "Call tree", tree_label, ROUNDED_COUNTS},
	 "No samples.",
	 arrange_tree,
	 .about_counts = PATH_RATES,
	 .default_top = 60},
	{"callers", .rows = VIEW_CALLS,
	 "caller callee=name time_s=total_s time_pct=total_pct calls counts " SPREAD_KEYS,
	 .layout = {COLUMNS({"Total", "time_pct", format_percent, ALWAYS},
			    SECONDS("Seconds", "time_s"), SECONDS("Self", "self_s")),
		    "Callers (from), function, callees (to)", callers_label, ROUNDED_COUNTS},
	 "No samples.", arrange_callers, .about_counts = PATH_RATES, .default_top = 15},
	{"classes", .rows = VIEW_CLASSES, "name " TIME_KEYS " mpi_s openmp_s",
	 .layout = {COLUMNS(SELF, TOTAL, {"MPI", "mpi_s", format_seconds, WITH_MPI_CALLS},
			    {"OpenMP", "openmp_s", format_seconds, WITH_OPENMP}, SPREAD),
		    "Class or module", name_label, ROUNDED_COUNTS},
	 "No samples fell in a C++ class or a Fortran module.", .default_top = 30},
	{"modules", .rows = VIEW_MODULES, "name path=module_path " TIME_KEYS,
	 .layout = {COLUMNS(SELF, TOTAL, SPREAD), "Module", name_label, ROUNDED_COUNTS},
	 "No samples.", .default_top = 30},
	{"libraries", .rows = VIEW_LIBRARIES,
	 "module function=name file line self_s self_pct samples " SPREAD_KEYS " counts",
	 .layout = {COLUMNS(SELF, SPREAD), "Library, and the line that called it", library_label,
		    ROUNDED_COUNTS},
	 "No samples fell in a system library.", .about_counts = PATH_RATES, .default_top = 30},
	{"mpi", .rows = VIEW_MPI,
	 "call=name caller file line address=site_address calls bytes time_s=self_s "
	 "wait_s transfer_s unknown_s wait_estimated collective "
	 "time_pct=self_pct " SPREAD_KEYS " path=call_path callers=site_callers counts",
	 .layout = {COLUMNS({"Time", "time_pct", format_percent, ALWAYS},
			    SECONDS("Seconds", "time_s"),
			    {"Waiting", "wait_s", format_wait, WITH_RANKS},
			    {"Calls", "calls", format_count, ALWAYS},
			    {"Bytes", "bytes", format_bytes, ALWAYS},
			    {"Max", "max_s", format_slowest, WITH_RANKS}),
		    "Call and site", mpi_label, ROUNDED_COUNTS},
	 "No MPI calls were timed.", arrange_mpi, .print_notes = print_unknown_waits,
	 .default_top = 30},
	{"waits", .make_records = records_of_waits, .layout.columns = wait_columns,
	 .print = waits_print, .print_notes = print_notes_on_waits, .default_top = 15},
	{"durations", .make_records = records_of_durations, .layout.columns = duration_columns,
	 .when_empty = "No MPI calls were timed.", .print = durations_print, .default_top = 4},
	{"sizes", .make_records = records_of_sizes, .layout.columns = size_columns,
	 .print = sizes_print, .print_notes = print_notes_on_sizes, .default_top = 10},
	{"traffic",
	 .make_records = records_of_traffic,
	 {traffic_columns, "From and to, in world ranks", traffic_label, NO_COUNTS},
	 .print_notes = print_notes_on_traffic,
	 .default_top = 30,
	 .ignores_regions = true},
	{"openmp", .make_records = records_of_openmp, .layout.columns = openmp_columns,
	 .when_empty = "No OpenMP constructs were timed.", .print = openmp_print,
	 .default_top = 20},
	{"efficiency", .make_records = records_of_efficiency, .layout.columns = efficiency_columns,
	 .print = efficiency_print, .default_top = 20},
	{"findings", .make_records = records_of_findings,
	 .layout.columns = (const struct column[]){{0}},
	 .when_empty = "Nothing was found that could win back 2% of the time.",
	 .print = findings_print, .default_top = 20},
	{"regions",
	 .make_records = records_of_regions,
	 {region_columns, "Region", region_label, NO_COUNTS},
	 "The program named no regions. MPI_Pcontrol or sample_run.h does that: see regions.md.",
	 .default_top = 60},
	{"roofline", .make_records = records_of_roofline, .layout.columns = roofline_columns,
	 .when_empty = "No loop has both counts and 50 samples. `sample-run --count` gives counts, "
		       "and a longer run or a higher -r more samples.",
	 .print = roofline_print, .default_top = 20},
	{"prediction", .make_records = records_of_prediction, .layout.columns = prediction_columns,
	 .when_empty = "No samples.", .print = prediction_print, .default_top = 20},
	{"states", .rows = VIEW_STATES, "name near=caller file line self_s self_pct " SPREAD_KEYS,
	 .layout = {COLUMNS(SELF, SPREAD), "State", state_label, ROUNDED_COUNTS},
	 "All of the time was in functions or MPI calls.", .default_top = 30},
	{"ranks",
	 .make_records = records_of_ranks,
	 {COLUMNS({"Rank", "rank", format_number, ALWAYS},
		  {"Threads", "threads", format_number, ALWAYS}, TIMES,
		  {"Memory", "peak_bytes", format_bytes, ALWAYS}),
	  "Host", rank_label, ROUNDED_COUNTS},
	 "No ranks.",
	 .default_top = 64},
	{"threads",
	 .make_records = records_of_threads,
	 {COLUMNS({"Rank", "rank", format_number, ALWAYS},
		  {"Thread", "thread", format_number, ALWAYS}, TIMES),
	  "Program", thread_label, ROUNDED_COUNTS},
	 "No threads.",
	 .default_top = 64},
	{"counters", .make_records = records_of_counters,
	 .layout.columns = (const struct column[]){{0}}, .print = counters_print,
	 .default_top = 64},
	{"processes",
	 .make_records = records_of_processes,
	 {COLUMNS({"Rank", "rank", format_number, ALWAYS}, {"PID", "pid", format_number, ALWAYS},
		  SECONDS("Wall", "wall_s")),
	  "Ending", process_label, ROUNDED_COUNTS},
	 "No processes.",
	 .default_top = 64},
	{0},
};

const struct table_view *view_named(const char *name)
{
	for (const struct table_view *view = table_views; view->name; view++)
		if (!g_ascii_strcasecmp(view->name, name))
			return view;
	return NULL;
}

json_t *view_records(const struct report *report, const struct table_view *view)
{
	if (view->make_records)
		return view->make_records(report);
	g_autoptr(GPtrArray) rows = rows_of_view(report->profile, view->rows);
	return records_of_rows(report, rows, view->keys);
}

static const char *sort_key(const struct table_view *view, const json_t *record, const char *name)
{
	for (const struct column *column = view->layout.columns; column->heading; column++)
		if (!g_ascii_strcasecmp(column->heading, name))
			return column->key;
	g_autofree char *with_unit = g_strconcat(name, "_s", NULL);
	const char *key;
	json_t *value;
	json_object_foreach ((json_t *)record, key, value)
		if (!g_ascii_strcasecmp(key, name) || !g_ascii_strcasecmp(key, with_unit))
			return key;
	json_object_foreach (json_object_get(record, "events"), key, value)
		if (!g_ascii_strcasecmp(key, name))
			return key;
	static const char *const headings[][2] = {
		{"Gflop/s", "gflops"},      {"Vector", "vector_pct"},   {"~IPC", "ipc"},
		{"Double", "double_flops"}, {"Single", "single_flops"}, {"Roots", "square_roots"},
		{"Loaded", "loaded_bytes"}, {"Stored", "stored_bytes"}, {"Function", "name"},
		{"Class", "name"},          {"Module", "name"}};
	for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
		if (!g_ascii_strcasecmp(headings[i][0], name) &&
		    json_object_get(record, headings[i][1]))
			return headings[i][1];
	return NULL;
}

static const json_t *sort_value(const json_t *record, const char *key)
{
	const json_t *event = json_object_get(json_object_get(record, "events"), key);
	return event ? event : json_object_get(record, key);
}

static int by_key(const void *a, const void *b, void *key)
{
	const json_t *left = sort_value(*(json_t *const *)a, key),
		     *right = sort_value(*(json_t *const *)b, key);
	if (json_is_null(left) || json_is_null(right))
		return json_is_null(left) - json_is_null(right);
	if (json_is_string(left))
		return g_strcmp0(json_string_value(left), json_string_value(right));
	int order = (json_number_value(left) < json_number_value(right)) -
		    (json_number_value(left) > json_number_value(right));
	bool is_label = !strcmp(key, "rank") || !strcmp(key, "thread") || !strcmp(key, "line");
	return is_label ? -order : order;
}

bool view_sort(const struct table_view *view, json_t *records, const char *column, GError **error)
{
	if (view->rows == VIEW_TREE)
		return fail_with(error, "the tree is always in the order of total time");
	json_t *first = json_array_get(records, 0), *value;
	const char *key = first ? sort_key(view, first, column) : "";
	if (!key) {
		g_autoptr(GString) keys = g_string_new(NULL);
		json_object_foreach (first, key, value)
			g_string_append_printf(keys, "%s%s", keys->len ? ", " : "", key);
		return fail_with(error, "the %s view has no column '%s'; it has %s", view->name,
				 column, keys->str);
	}
	g_autoptr(GPtrArray) sorted = g_ptr_array_new();
	for (size_t i = 0; i < json_array_size(records); i++)
		g_ptr_array_add(sorted, json_incref(json_array_get(records, i)));
	g_ptr_array_sort_with_data(sorted, by_key, (void *)key);
	for (guint i = 0; i < sorted->len; i++)
		json_array_set_new(records, i, sorted->pdata[i]);
	return true;
}

json_t *records_first(const json_t *records, size_t count)
{
	json_t *first = json_array();
	for (size_t i = 0; i < MIN(count, json_array_size(records)); i++)
		json_array_append(first, json_array_get(records, i));
	return first;
}

void print_how_many_more(FILE *out, size_t count)
{
	if (count)
		fprintf(out, "%zu more; --top 0 shows all.\n", count);
}

static void print_records(FILE *out, const struct report *report, const struct table_view *view,
			  const json_t *records, int top)
{
	size_t count = json_array_size(records);
	if (!count && !view->when_empty)
		return;
	if (!count) {
		bool lacks_decoder = view->rows == VIEW_LOOPS && !run_of(report->profile)->decoded;
		text_paragraph(out, "", "%s",
			       lacks_decoder ? "No loops: finding them needs an x86-64 program."
					     : view->when_empty);
		return;
	}
	if (view->ignores_regions && report->regions)
		text_paragraph(out, "",
			       "This view is of the whole run: --region does not apply to it.");
	top = top == NONE ? view->default_top : top ? top : INT_MAX;
	if (view->print) {
		view->print(out, report, records, top);
		return;
	}
	g_autoptr(json_t) shown =
		view->arrange ? view->arrange(report, records, top) : records_first(records, top);
	table_print(out, report, &view->layout, shown);
	if (view->rows != VIEW_TREE && view->rows != VIEW_CALLS && count > (size_t)top)
		print_how_many_more(out, count - top);
	if (run_of(report->profile)->counting && view->rows != VIEW_MPI &&
	    view->rows != VIEW_STATES && view->make_records != records_of_processes &&
	    view->layout.counts != NO_COUNTS)
		summary_print_about_rates(out, report->profile, view->about_counts);
}

void view_print(FILE *out, const struct report *report, const struct table_view *view,
		const json_t *records, int top)
{
	print_records(out, report, view, records, top);
	if (view->print_notes)
		view->print_notes(out, report, !json_array_size(records));
}
