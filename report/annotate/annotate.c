#include "report/annotate/annotate.h"

#include "analysis/build.h"
#include "analysis/hoisting.h"
#include "analysis/hot_spots.h"
#include "analysis/names.h"
#include "analysis/summaries/summarize.h"
#include "analysis/wording.h"
#include "base/error.h"
#include "profile/sources.h"
#include "report/annotate/disassembly.h"
#include "report/annotate/source.h"
#include "report/columns.h"
#include "report/evidence.h"
#include "report/fields.h"
#include "report/notes.h"
#include "report/text.h"

static void free_block(void *item)
{
	g_hash_table_unref(((struct block *)item)->costs);
	g_clear_pointer(&((struct block *)item)->text, source_text_destroy);
	g_free(item);
}

// The row is of a line, or of one of its instructions.
static void add_to_block(GPtrArray *blocks, const struct report *report, struct frame place,
			 const struct row *row)
{
	const struct profile *profile = report->profile;
	struct block *block = NULL;
	for_each_pointer (struct block, other, blocks)
		if (other->function == place.function && other->file == place.file)
			block = other;
	if (!block) {
		block = g_new(struct block, 1);
		*block = (struct block){place.function,
					place.file,
					place.line,
					place.line,
					.text = source_scan(source_file_at(profile, place.file)),
					.costs = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
		g_ptr_array_add(blocks, block);
	}
	place.line = statement_first(block->text, place.line);
	struct cost *cost = g_hash_table_lookup(block->costs, GINT_TO_POINTER(place.line));
	if (!cost)
		g_hash_table_insert(block->costs, GINT_TO_POINTER(place.line),
				    cost = g_new0(struct cost, 1));
	bool is_line = row->key.view == VIEW_LINES;
	int64_t runs = cost->own.work.of[WORK_EXECUTIONS];
	cost_add(cost, profile, row, is_line);
	if (!is_line && report->is_hoisted[row->key.location])
		cost->own.work.of[WORK_EXECUTIONS] = runs;
	block->first = MIN(block->first, place.line);
	block->last = MAX(block->last, statement_last(block->text, place.line));
	block->self_s += row->time.self;
}

// The function's own lines, and those of the code that was inlined into it.
static GPtrArray *blocks_of_function(const struct report *report, int function)
{
	const struct profile *profile = report->profile;
	GPtrArray *blocks = g_ptr_array_new_with_free_func(free_block);
	for_each (const struct row, row, profile->tables[TABLE_ROWS]) {
		if (row->key.function == function && row->key.view == VIEW_LINES)
			add_to_block(blocks, report,
				     (struct frame){function, row->key.file, row->key.line}, row);
		if (row->key.function != function || row->key.view != VIEW_ADDRESSES ||
		    (row->time.self == 0 && !row->work))
			continue;
		const struct location *location = location_at(profile, row->key.location);
		const struct frame *innermost =
			frame_at(profile, location_innermost_frame(location));
		if (innermost->function != function && innermost->file != NONE)
			add_to_block(blocks, report, *innermost, row);
	}
	return blocks;
}

struct hot_line {
	struct frame place;
	int last_line;
	double seconds;
};

DEFINE_ORDER(by_line, struct hot_line, item->place.line)
DEFINE_ORDER_THEN(by_heat, struct hot_line, -item->seconds, by_line)

static double time_caused_by(const struct profile *profile, const struct hot_line *statement)
{
	struct frame place = statement->place;
	double seconds = time_caused_at(profile, place);
	while (place.line < statement->last_line) {
		place.line++;
		seconds += time_caused_at(profile, place);
	}
	return seconds;
}

static void print_hottest_lines(FILE *out, const struct report *report, const GPtrArray *blocks)
{
	enum {
		MOST = 3
	};
	g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(struct hot_line));
	for_each_pointer (const struct block, block, blocks) {
		GHashTableIter costs;
		void *line, *cost;
		for (g_hash_table_iter_init(&costs, block->costs);
		     g_hash_table_iter_next(&costs, &line, &cost);) {
			struct hot_line hot = {
				{block->function, block->file, GPOINTER_TO_INT(line)},
				statement_last(block->text, GPOINTER_TO_INT(line)),
				((struct cost *)cost)->self_s};
			if (((struct cost *)cost)->total_s > hot.seconds)
				hot.seconds += time_caused_by(report->profile, &hot);
			if (hot.seconds > 0)
				g_array_append_val(lines, hot);
		}
	}
	g_array_sort(lines, by_heat);
	g_autoptr(GString) text = g_string_new(NULL);
	for (guint i = 0; i < MIN(lines->len, MOST); i++) {
		const struct hot_line *line = &g_array_index(lines, struct hot_line, i);
		g_autofree char *place = frame_place(report->profile, &line->place);
		g_string_append_printf(text, "%s%s", i ? ", " : "", place);
		if (line->last_line > line->place.line)
			g_string_append_printf(text, "-%d", line->last_line);
		g_string_append_printf(text, " %.1f%%", report_percent(report, line->seconds));
	}
	if (text->len)
		text_paragraph(out, "Hottest lines: ", "%s", text->str);
}

static void print_title(FILE *out, const char *name, const char *rest)
{
	g_autofree char *title = g_strconcat(name, rest, NULL), *safe = text_printable(title);
	text_heading(out, safe);
}

static void print_work(FILE *out, const struct report *report, const struct row *row)
{
	g_autoptr(GArray) parts = columns_shown(
		report, COLUMNS({"calls", "calls", format_work, ALWAYS},
				COL_AS(instructions, "instructions"), COL_AS(flops, "flops"),
				COL(ipc), COL(gflops), COL_AS(flops_per_byte, "flops a byte")));
	g_autoptr(json_t) record = record_of_row(report, row, "calls counts");
	g_autoptr(GString) line = g_string_new(NULL);
	for (const struct column *part = (struct column *)parts->data; part->key; part++) {
		g_autofree char *cell = column_cell(part, record);
		if (record_has(record, part->key))
			g_string_append_printf(line, "%s%s %s", line->len ? ", " : "",
					       part->heading, cell);
	}
	if (line->len)
		text_paragraph(out, "Counted: ", "%s", line->str);
}

static void print_function_title(FILE *out, const struct report *report, int id)
{
	const struct profile *profile = report->profile;
	const struct function *function = function_at(profile, id);
	g_autoptr(GString) rest = g_string_new(": inlined into its callers");
	const struct row *row = NULL;
	for_each_row (other, profile, VIEW_FUNCTIONS)
		if (other->key.function == id)
			row = other;
	if (row)
		g_string_printf(rest, ": %.1f%% self (%.2f s), %.1f%% total",
				report_percent(report, row->time.self), row->time.self,
				report_percent(report, row->time.total));
	print_title(out, function->name, rest->str);
	g_autofree char *compiler = compiler_summary(profile, function->compiler);
	if (function->file != NONE)
		text_paragraph(out, "", "%s:%d%s%s", source_file_at(profile, function->file)->path,
			       function->line, compiler ? ", " : "", compiler ? compiler : "");
	if (row && row->work)
		print_work(out, report, row);
}

static void print_block(FILE *out, const struct report *report, const struct block *block,
			bool whole)
{
	enum {
		CONTEXT = 3
	};
	const struct function *function =
		block->function == NONE ? NULL : function_at(report->profile, block->function);
	int first = function ? block->first : 1;
	if (function && function->file == block->file && function->line > 0)
		first = MIN(function->line, first);
	block_print(out, report, block, first,
		    function ? MIN(block->last, INT_MAX - CONTEXT) + CONTEXT : INT_MAX, whole);
}

DEFINE_ORDER(by_own_time, struct block *, -(*item)->self_s)

static void annotate_function(FILE *out, const struct report *report, int id,
			      const struct annotation *annotation)
{
	const double least_inlined_percent = 0.5;
	g_autoptr(GPtrArray) blocks = blocks_of_function(report, id);
	g_ptr_array_sort(blocks, by_own_time);
	print_function_title(out, report, id);
	print_hottest_lines(out, report, blocks);
	if (annotation->machine_code) {
		disassembly_print(out, report, id, annotation->subject);
		return;
	}
	if (!blocks->len && !function_is_users(report->profile, id))
		text_paragraph(out, "",
			       "No source lines: this is a system library. `sample-report --view "
			       "libraries` shows which of your lines call it.");
	else if (!blocks->len && function_at(report->profile, id)->file != NONE &&
		 run_of(report->profile)->counting)
		text_paragraph(out, "",
			       "No source lines: they are kept for functions with samples or a "
			       "share of the counts.");
	else if (!blocks->len)
		text_paragraph(
			out, "",
			"No source lines were found. If it was built without -g, add -g to the "
			"compiler flags; or see the machine code with --asm.");
	for (guint i = 0; i < blocks->len; i++)
		if (((struct block *)blocks->pdata[i])->function == id)
			print_block(out, report, blocks->pdata[i], annotation->subject);
	for_each_pointer (const struct block, block, blocks) {
		if (block->function == id ||
		    report_percent(report, block->self_s) < least_inlined_percent)
			continue;
		g_autofree char *file =
			g_path_get_basename(source_file_at(report->profile, block->file)->path);
		g_autofree char *rest = g_strdup_printf(" (%s), inlined there: %.1f%%", file,
							report_percent(report, block->self_s));
		fputc('\n', out);
		print_title(out, function_at(report->profile, block->function)->name, rest);
		print_block(out, report, block, false);
	}
	evidence_print(out, report, id, INT_MAX);
}

static void annotate_file(FILE *out, const struct report *report, int file)
{
	const struct profile *profile = report->profile;
	g_autoptr(GPtrArray) blocks = g_ptr_array_new_with_free_func(free_block);
	for_each_row (row, profile, VIEW_LINES)
		if (row->key.file == file)
			add_to_block(blocks, report, (struct frame){NONE, file, row->key.line},
				     row);
	const struct block *block = blocks->pdata[0];
	g_autofree char *rest = g_strdup_printf(
		": %.1f%% self (%.2f s)", report_percent(report, block->self_s), block->self_s);
	print_title(out, source_file_at(profile, file)->path, rest);
	print_hottest_lines(out, report, blocks);
	print_block(out, report, block, true);
}

static void add_once(GPtrArray *ids, int id)
{
	if (!g_ptr_array_find(ids, GINT_TO_POINTER(id), NULL))
		g_ptr_array_add(ids, GINT_TO_POINTER(id));
}

static int by_function_heat(const void *a, const void *b, void *heat)
{
	return descending(((double *)heat)[(*(struct row *const *)a)->key.function],
			  ((double *)heat)[(*(struct row *const *)b)->key.function]);
}

// Compiled functions first, then those that exist only inlined; the costliest first in each.
static void find_subjects(const struct report *report, const struct annotation *annotation,
			  GPtrArray *functions, GPtrArray *files)
{
	const struct profile *profile = report->profile;
	const char *typed = annotation->subject;
	g_autoptr(GPtrArray) compiled = rows_of_view(profile, VIEW_FUNCTIONS),
			     lines = rows_of_view(profile, VIEW_LINES);
	g_autofree double *heat = heat_of_functions(profile);
	g_ptr_array_sort_with_data(compiled, by_function_heat, heat);
	for_each_pointer (const struct row, row, compiled) {
		const struct function *function = function_at(profile, row->key.function);
		bool is_hot = function_is_users(profile, row->key.function) &&
			      heat[row->key.function] > 0 &&
			      (!functions->len ||
			       report_percent(report, heat[row->key.function]) >= HOT_PERCENT);
		bool in_file = typed && annotation->machine_code && row->time.self > 0 &&
			       function->file != NONE &&
			       path_matches(source_file_at(profile, function->file)->path, typed);
		if (function->kind == FUNCTION_CODE &&
		    (typed ? in_file || name_matches(function->name, typed) : is_hot))
			add_once(functions, row->key.function);
	}
	g_autofree bool *file_seen = g_new0(bool, profile_count(profile, TABLE_FILES) + 1);
	for (guint i = 0; typed && i < lines->len; i++) {
		const struct row_key *key = &((struct row *)lines->pdata[i])->key;
		if (name_matches(function_at(profile, key->function)->name, typed))
			add_once(functions, key->function);
		if (!annotation->machine_code && !file_seen[key->file] &&
		    path_matches(source_file_at(profile, key->file)->path, typed))
			add_once(files, key->file);
		file_seen[key->file] = true;
	}
}

static void load_missing_sources(const struct report *report, char **directories)
{
	struct profile *profile = report->profile;
	for (int id = 0; id < profile_count(profile, TABLE_FILES); id++)
		if (!source_file_at(profile, id)->text || source_file_at(profile, id)->problem)
			source_load(profile, id, directories, 0);
	lines_leave_out_hoisted(profile, report->is_hoisted);
}

bool annotate(FILE *out, const struct report *report, const struct annotation *annotation,
	      GError **error)
{
	g_autoptr(GPtrArray) functions = g_ptr_array_new(), files = g_ptr_array_new();
	find_subjects(report, annotation, functions, files);
	const GPtrArray *subjects = files->len ? files : functions;
	if (!subjects->len && !annotation->subject)
		return fail_with(error, "no samples fell in the program's own functions; name a "
					"library's to see it");
	if (!subjects->len && !g_ascii_strncasecmp(annotation->subject, "MPI_", 4))
		return fail_with(error, "MPI calls have no source here; `sample-report --view mpi` "
					"shows the lines that make them");
	if (!subjects->len && g_file_test(annotation->subject, G_FILE_TEST_IS_DIR))
		return fail_with(error, "'%s' is a directory; name a profile with -p",
				 annotation->subject);
	if (!subjects->len)
		return fail_with(error,
				 "no function or source file named '%s' has samples; "
				 "`sample-report --view functions` lists those that do",
				 annotation->subject);
	if (annotation->source_directories)
		load_missing_sources(report, annotation->source_directories);
	guint count = annotation->top ? MIN(subjects->len, (guint)annotation->top) : subjects->len;
	for (guint i = 0; i < count; i++) {
		fputs(i ? "\n" : "", out);
		if (files->len)
			annotate_file(out, report, GPOINTER_TO_INT(files->pdata[i]));
		else
			annotate_function(out, report, GPOINTER_TO_INT(functions->pdata[i]),
					  annotation);
	}
	if (count < subjects->len)
		fprintf(out, "\n%u more; --top 0 shows all.\n", subjects->len - count);
	if (run_of(report->profile)->counting) {
		fputc('\n', out);
		notes_print_about_rates(out, report->profile, LINE_RATES);
	}
	return true;
}
