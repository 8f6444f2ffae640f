#include "report/html/listings.h"

#include "analysis/summaries/summarize.h"
#include "profile/sources.h"
#include "report/annotate/listing.h"
#include "report/columns.h"

enum {
	MOST_TEXT = 3 << 20, // bytes, of all files
	MOST_LINES = 30000,
};

// The rows of one file's lines, which are together.
struct listed_file {
	int id;
	guint first, end;
	double self_s, largest_total_s;
};

static const struct row *row_in(const GPtrArray *rows, guint index)
{
	return rows->pdata[index];
}

DEFINE_ORDER(by_line, struct row *, (*item)->key.line)
DEFINE_ORDER_THEN(by_place, struct row *, (*item)->key.file, by_line)

// A file that only calls the hot ones matters too.
static const double CALLING_WEIGHT = 0.01;
DEFINE_ORDER(by_weight, struct listed_file,
	     -(item->self_s + CALLING_WEIGHT * item->largest_total_s))

// The files of system libraries are left out, unless the profile has their text.
static GArray *files_of(const struct profile *profile, const GPtrArray *rows)
{
	GArray *files = g_array_new(FALSE, FALSE, sizeof(struct listed_file));
	for (guint first = 0; first < rows->len;) {
		struct listed_file file = {row_in(rows, first)->key.file, first, first, 0, 0};
		for (; file.end < rows->len && row_in(rows, file.end)->key.file == file.id;
		     file.end++) {
			file.self_s += row_in(rows, file.end)->time.self;
			file.largest_total_s =
				MAX(file.largest_total_s, row_in(rows, file.end)->time.total);
		}
		if (file.id != NONE &&
		    (source_file_at(profile, file.id)->text ||
		     function_is_users(profile, row_in(rows, first)->key.function)))
			g_array_append_val(files, file);
		first = file.end;
	}
	g_array_sort(files, by_weight);
	return files;
}

static json_t *line_record(const struct profile *profile, int file, int line,
			   const struct cost *cost)
{
	int64_t runs = cost->own.work.of[WORK_EXECUTIONS];
	json_t *record = json_pack(
		"{si si sf sf so so}", "file", file, "line", line, "self_s", cost->self_s,
		"total_s", cost->total_s, "executions", runs ? json_integer(runs) : json_null(),
		"covered", runs ? json_boolean(totals_is_covered(&cost->own)) : json_null());
	record_add_rates(record, profile, &cost->own);
	return record;
}

static void append_lines(json_t *lines, const struct profile *profile, const GPtrArray *rows,
			 const struct listed_file *file, int index)
{
	for (guint at = file->first; at < file->end;) {
		struct cost cost = {0};
		int line = row_in(rows, at)->key.line;
		for (; at < file->end && row_in(rows, at)->key.line == line; at++)
			cost_add(&cost, profile, row_in(rows, at), true);
		json_array_append_new(lines, line_record(profile, index, line, &cost));
	}
}

// The lines that each of a file's routines spans, up to its last one with a cost.
static void append_extents(json_t *extents, const struct profile *profile, const GPtrArray *rows,
			   const struct listed_file *file, int index)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	for (guint at = file->end; at-- > file->first;) {
		const struct row_key *key = &row_in(rows, at)->key;
		const struct function *function = function_at(profile, key->function);
		if (function->file == file->id && function->line > 0 &&
		    key->line >= function->line && g_hash_table_add(seen, (void *)function))
			json_array_append_new(extents, json_pack("{so si si si}", "name",
								 json_text(function->name), "file",
								 index, "line", function->line,
								 "end_line", key->line));
	}
}

static json_t *file_record(const struct source_file *source, double self_s, size_t *room)
{
	bool fits = source->text && g_bytes_get_size(source->text) <= *room;
	g_auto(GStrv) lines = fits ? source_split(source->text) : NULL;
	g_autofree char *text = fits ? g_strjoinv("\n", lines) : NULL;
	if (fits)
		*room -= g_bytes_get_size(source->text);
	const char *problem = source->text && !fits
				      ? "the page has no room for it; sample-annotate shows it"
				      : source->problem;
	return json_pack("{so sf so so}", "path", json_text(source->path), "self_s", self_s, "text",
			 json_text(text), "problem", json_text(problem));
}

void listings_add(struct packing *packing, const struct report *report)
{
	const struct profile *profile = report->profile;
	g_autoptr(GPtrArray) rows = rows_of_view(profile, VIEW_LINES);
	g_ptr_array_sort(rows, by_place);
	g_autoptr(GArray) files = files_of(profile, rows);
	json_t *records = json_array(), *lines = json_array(), *extents = json_array();
	size_t room = MOST_TEXT;
	for (guint i = 0; i < files->len && json_array_size(lines) < MOST_LINES; i++) {
		const struct listed_file *file = &g_array_index(files, struct listed_file, i);
		json_array_append_new(records, file_record(source_file_at(profile, file->id),
							   file->self_s, &room));
		append_lines(lines, profile, rows, file, (int)i);
		append_extents(extents, profile, rows, file, (int)i);
	}
	packing_add_part(packing, "files", records, SIZE_MAX, files->len);
	packing_add(packing, "lines", lines, SIZE_MAX);
	packing_add(packing, "extents", extents, SIZE_MAX);
}
