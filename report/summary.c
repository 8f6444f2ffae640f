#include "report/summary.h"

#include "analysis/build.h"
#include "analysis/hot_spots.h"
#include "analysis/summaries/summarize.h"
#include "analysis/wording.h"
#include "base/numbers.h"
#include "profile/call_kinds.h"
#include "report/views/view.h"

enum {
	MOST_LINES = 32,  // of the first screen, also in a pipe or a tall terminal
	LINES_AROUND = 4, // that sample-run and the prompt add
	MOST_FINDINGS = 4,
	FEWEST_FINDINGS = 2,
	MOST_ROUTINES = 8,
	USUAL_ROUTINES = 5, // before another table gets room
	FEWEST_ROUTINES = 3
};

// A routine past the first few needs this share of the time.
static const double LEAST_ROUTINE_PERCENT = 1;
// A place with this part of the time is named without a qualification.
static const double NEARLY_ALL = 0.95;

static void append_size(GString *line, const struct report *report)
{
	const struct overview *overview = &report->overview;
	int ranks = run_of(report->profile)->ranks, hosts = run_of(report->profile)->hosts;
	if (overview->rank_count != ranks)
		g_string_append_printf(line, "%d of ", overview->rank_count);
	g_string_append_printf(line, "%d rank%s x ", ranks, ranks == 1 ? "" : "s");
	if (overview->fewest_threads != overview->most_threads)
		g_string_append_printf(line, "%d to ", overview->fewest_threads);
	g_string_append_printf(line, "%d thread%s", overview->most_threads,
			       overview->most_threads == 1 ? "" : "s");
	if (hosts > 1 && !report->is_partial)
		g_string_append_printf(line, " on %d hosts", hosts);
}

static void append_shares(GString *line, const struct report *report)
{
	g_autoptr(GArray) shares = time_shares(report->profile, &report->overview);
	for (guint i = 0; i < shares->len; i++) {
		const struct time_share *share = &g_array_index(shares, struct time_share, i);
		g_string_append_printf(line, "%s %s %.0f%%", i ? "," : "", share->name,
				       report_percent(report, share->seconds));
	}
	g_string_append_c(line, '.');
}

static void append_peak(GString *line, const struct report *report)
{
	const double alike = 0.8; // of the largest peak, for one figure to stand for all ranks
	const struct rank_overview *least = NULL, *most = NULL;
	for_each (const struct rank_overview, rank, report->overview.ranks) {
		if (rank->rank == NONE || rank->peak_kib <= 0)
			continue;
		if (!least || rank->peak_kib < least->peak_kib)
			least = rank;
		if (!most || rank->peak_kib > most->peak_kib)
			most = rank;
	}
	if (!most)
		return;
	g_autofree char *low = text_bytes(1024 * (double)least->peak_kib),
			*high = text_bytes(1024 * (double)most->peak_kib);
	if ((double)least->peak_kib < alike * (double)most->peak_kib)
		g_string_append_printf(line, " Peak memory %s to %s a rank, most on rank %d.", low,
				       high, most->rank);
	else
		g_string_append_printf(line, " Peak memory %s%s.", high,
				       report->overview.rank_count > 1 ? " a rank" : "");
}

void summary_print_head(FILE *out, const struct report *report)
{
	const struct run *run = run_of(report->profile);
	g_autoptr(GString) line = g_string_new(run->program);
	if (report->overview.compiler != NONE) {
		g_autofree char *compiler =
			compiler_summary(report->profile, report->overview.compiler);
		g_string_append_printf(line, " (%s)", compiler);
	}
	append_size(g_string_append(line, ": "), report);
	g_string_append_printf(line, ", %.*f s%s.", run->wall_s < 1 ? 2 : 1, run->wall_s,
			       run->running ? " so far" : "");
	if (report->scope)
		g_string_append_printf(line, " %c%s, %.2f s%s:", g_ascii_toupper(report->scope[0]),
				       report->scope + 1, report->overview.job.sums.wall_s,
				       report->is_span ? ", as estimated from the timeline" : "");
	if (report->overview.all_s > 0)
		append_shares(line, report);
	append_peak(line, report);
	text_paragraph(out, "", "%s", line->str);
	paragraphs_print(out, "! ", notes_on_endings(report));
	notes_print_warnings(out, report->profile);
	fputc('\n', out);
}

// A timed call or a state has no line of its own, so it is shown with its main place.
static void add_main_place(json_t *record, const struct report *report, const struct row *row)
{
	const struct row *site =
		row->key.function == NONE ? NULL : main_site_of(report->profile, row);
	if (!site)
		return;
	const struct frame *frame = NULL;
	context_user_frames(report->profile, site->context, &frame, 1);
	g_autofree char *where = frame ? frame_place(report->profile, frame) : NULL;

	bool is_near = site->key.view == VIEW_STATES && !run_of(report->profile)->places_states;
	if (where)
		json_object_set_new(
			record, "where",
			json_taken(g_strconcat(
				site->time.self > NEARLY_ALL * row->time.self ? "" : "mostly ",
				is_near ? "near " : "", where, NULL)));
}

static struct label main_place_label(const json_t *record)
{
	struct label label = routines_view.layout.label(record);
	if (!label.place)
		label.place = g_strdup(record_text(record, "where"));
	return label;
}

// Real codes make all their calls from a few lines, so the callers of those lines matter more.
static struct label mpi_label(const json_t *record)
{
	const json_t *caller = json_array_get(json_object_get(record, "callers"), 0);
	g_autofree char *place = record_place(caller);
	if (!place)
		return mpi_view.layout.label(record);
	double share = record_number(caller, "time_s") / record_number(record, "time_s");
	g_autofree char *part =
		share < NEARLY_ALL ? g_strdup_printf("%.0f%% ", 100 * share) : g_strdup("");
	return (struct label){0, g_strdup(record_text(record, "call")),
			      record_is_users_call(record) ? record_place(record) : NULL,
			      g_strconcat(part, "<- ", place, NULL)};
}

// The first screen has no loop of a library's, no place that is only an address, and no second row
// for starting and ending MPI.
static bool is_worth_a_row(const struct profile *profile, const struct row *row)
{
	const struct frame *frame;
	if (row->key.view == VIEW_LOOPS)
		return loop_at(profile, row->key.loop)->file != NONE &&
		       function_is_user_written(profile,
						loop_routine(loop_at(profile, row->key.loop)));
	return row->key.view != VIEW_MPI ||
	       (call_is_communication(function_at(profile, row->key.function)->name) &&
		context_user_frames(profile, row->context, &frame, 1));
}

// The first rows of a view that hold at least the given share of the time.
static json_t *leading_records(const struct report *report, const struct table_view *view, int most,
			       double least_percent)
{
	g_autoptr(GPtrArray) rows = view == &routines_view
					    ? routine_rows(report->profile)
					    : rows_of_view(report->profile, view->rows);
	json_t *records = json_array();
	for_each_pointer (const struct row, row, rows) {
		if (json_array_size(records) == (size_t)most ||
		    report_percent(report, row->time.self) < least_percent)
			break;
		if (!is_worth_a_row(report->profile, row))
			continue;
		json_t *record = record_of_row(report, row, view->keys);
		if (view == &routines_view)
			add_main_place(record, report, row);
		json_array_append_new(records, record);
	}
	return records;
}

// Their entry points may be many, and each small.
static void print_libraries(FILE *out, const struct report *report)
{
	const double least_percent = 5;
	g_autoptr(GPtrArray) rows = rows_of_view(report->profile, VIEW_MODULES);
	g_autoptr(json_t) shares = json_object(); // a Python package has several modules
	for_each_pointer (const struct row, row, rows) {
		const struct module *module = module_at(report->profile, row->key.module);
		g_autofree char *name = module_in_words(module), *key = g_utf8_make_valid(name, -1);
		if (module->is_system && name[0] != '[')
			json_object_set_new(
				shares, key,
				json_real(json_real_value(json_object_get(shares, key)) +
					  report_percent(report, row->time.self)));
	}
	g_autoptr(GString) list = g_string_new(NULL);
	const char *name;
	json_t *share;
	json_object_foreach (shares, name, share)
		if (json_real_value(share) >= least_percent)
			g_string_append_printf(list, "%s%s %.0f%%", list->len ? ", " : "", name,
					       json_real_value(share));
	if (list->len)
		text_paragraph(out, "", "In libraries: %s.", list->str);
}

#define CODE_COLUMNS COLUMNS(SELF_COLUMNS, COL_AS(max_s, "Slowest rank"))

static void print_loops(FILE *out, const struct report *report)
{
	g_autoptr(json_t) records =
		leading_records(report, &loops_view, MOST_LEADING_ROWS, LEAST_LEADING_PERCENT);
	table_print_first(out, report,
			  &(struct layout){CODE_COLUMNS, "Loop", line_label, ROUNDED_COUNTS},
			  records, INT_MAX);
}

static void print_mpi(FILE *out, const struct report *report)
{
	g_autoptr(json_t) records =
		leading_records(report, &mpi_view, MOST_LEADING_ROWS, LEAST_LEADING_PERCENT);
	table_print_first(
		out, report,
		&(struct layout){COLUMNS(COL(time_pct), COL(time_s), COL_IF(wait_s, WITH_RANKS),
					 COL(calls), COL(bytes)),
				 "MPI call", mpi_label, NO_COUNTS},
		records, INT_MAX);
}

static void print_notes(FILE *out, const struct report *report)
{
	print_libraries(out, report);
	efficiency_view.print_leading(out, report);
	paragraphs_print(out, "", notes_on_method(report));
}

static char *drafted(FILE *out, const struct report *report,
		     void (*print)(FILE *out, const struct report *report))
{
	struct draft draft;
	draft_begin(&draft, out);
	print(draft.file, report);
	return draft_end(&draft);
}

// The findings and the routines, which shrink to fit the screen.
struct answer {
	json_t *findings, *routines;
	int finding_count, routine_count;
};

static void print_answer(FILE *out, const struct report *report, const struct answer *answer)
{
	findings_view.print(out, report, answer->findings, answer->finding_count);
	fputs(json_array_size(answer->findings) ? "\n" : "", out);
	g_autoptr(json_t) routines = records_first(answer->routines, answer->routine_count);
	table_print_first(
		out, report,
		&(struct layout){CODE_COLUMNS, "Function", main_place_label, ROUNDED_COUNTS},
		routines, INT_MAX);
}

static int answer_lines(FILE *out, const struct report *report, const struct answer *answer)
{
	struct draft draft;
	draft_begin(&draft, out);
	print_answer(draft.file, report, answer);
	g_autofree char *text = draft_end(&draft);
	return text_count_lines(text);
}

// The hottest code stays, however many calls and states come before it.
static int fewest_routines(const json_t *routines)
{
	for (size_t i = 0; i < json_array_size(routines); i++)
		if (!g_strcmp0(record_text(json_array_get(routines, i), "kind"), "code"))
			return MAX((int)i + 1, FEWEST_ROUTINES);
	return FEWEST_ROUTINES;
}

static void fit_answer(FILE *out, const struct report *report, struct answer *answer, int room)
{
	int fewest = fewest_routines(answer->routines);
	while (answer->routine_count > fewest &&
	       record_number(json_array_get(answer->routines, answer->routine_count - 1),
			     "self_pct") < LEAST_ROUTINE_PERCENT)
		answer->routine_count--;
	while (answer->routine_count > fewest && answer_lines(out, report, answer) > room)
		answer->routine_count--;
	while (answer->finding_count > FEWEST_FINDINGS && answer_lines(out, report, answer) > room)
		answer->finding_count--;
}

// Those that fit. Loops come last, as they repeat the routines' time.
static GString *further_tables(FILE *out, const struct report *report, int room)
{
	void (*const tables[])(FILE *, const struct report *) = {
		print_mpi, io_view.print_leading, openmp_view.print_leading, print_loops};
	GString *all = g_string_new(NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
		g_autofree char *table = drafted(out, report, tables[i]);
		if (text_count_lines(all->str) + text_count_lines(table) <= room)
			g_string_append(all, table);
	}
	return all;
}

void summary_print(FILE *out, const struct report *report, int top)
{
	g_autofree char *head = drafted(out, report, summary_print_head),
			*notes = drafted(out, report, print_notes);
	g_autoptr(json_t)
		findings = view_records(report, &findings_view),
		routines = leading_records(report, &routines_view, top_or(top, MOST_ROUTINES),
					   top == NONE ? LEAST_PERCENT : 0);
	int room = MIN(screen_of(out).height, MOST_LINES) - LINES_AROUND - text_count_lines(head) -
		   text_count_lines(notes);
	struct answer answer = {findings, routines, MOST_FINDINGS,
				MAX(USUAL_ROUTINES, fewest_routines(routines))};
	g_autoptr(GString) tables = further_tables(
		out, report, top == NONE ? room - answer_lines(out, report, &answer) : INT_MAX);
	answer.routine_count = (int)json_array_size(routines);
	if (top == NONE)
		fit_answer(out, report, &answer, room - text_count_lines(tables->str));
	fputs(head, out);
	print_answer(out, report, &answer);
	fprintf(out, "%s%s", tables->str, notes);
}
