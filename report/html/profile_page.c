#include "report/html/profile_page.h"

#include "analysis/build.h"
#include "analysis/hot_spots.h"
#include "analysis/summaries/summarize.h"
#include "base/error.h"
#include "base/files.h"
#include "base/readers.h"
#include "base/worker.h"
#include "format/layout.h"
#include "profile/tree_nodes.h"
#include "report/data.h"
#include "report/export/output.h"
#include "report/html/document.h"
#include "report/html/listings.h"
#include "report/html/tracks.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
	MOST_ROWS = 2000,
	MOST_TREE_ROWS = 20000,
	MOST_RANKS = 8192,
	MOST_BINS = 128, // of ranks, on a side of the matrix
};

// If there are too many rows, those with the most total time are kept.
static void add_rows(struct packing *packing, const struct report *report,
		     const struct table_view *view)
{
	g_autoptr(GPtrArray) rows = rows_of_view(report->profile, view->rows);
	guint count = rows->len;
	if (count > MOST_ROWS) {
		g_ptr_array_sort(rows, rows_by_total);
		g_ptr_array_set_size(rows, MOST_ROWS);
	}
	json_t *records = records_of_rows(report, rows, view->keys);
	for (size_t i = 0; i < json_array_size(records); i++) // the page shows them in words
		json_object_del(json_array_get(records, i), "accesses");
	packing_add_part(packing, view->name, records, MOST_ROWS, count);
}

// The first nodes of the rows, each as a row with its own parent. A folded node gets an id after
// those of the rows.
static GArray *unfold(const struct profile *profile, const GPtrArray *rows, GArray *ids)
{
	GArray *kept = g_array_new(FALSE, FALSE, sizeof(struct row));
	for_each_pointer (const struct row, row, rows) {
		struct tree_nodes nodes = tree_nodes_begin(row);
		int id = row->key.parent;
		for (struct row node;
		     kept->len < MOST_TREE_ROWS && tree_nodes_next(&nodes, &node);) {
			node.key.parent = id;
			id = nodes.row ? profile_count(profile, TABLE_ROWS) + (int)kept->len
				       : (int)(row - row_at(profile, 0));
			g_array_append_val(kept, node);
			g_array_append_val(ids, id);
		}
	}
	return kept;
}

// A parent is never smaller than its child, so what is kept is still a tree.
static void add_tree(struct packing *packing, const struct report *report)
{
	g_autoptr(GPtrArray) rows = rows_of_view(report->profile, VIEW_TREE);
	size_t count = 0;
	for_each_pointer (const struct row, row, rows)
		count += tree_nodes_count(row);
	g_ptr_array_sort(rows, rows_by_total);
	g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(int)),
			  nodes = unfold(report->profile, rows, ids);
	g_ptr_array_set_size(rows, 0);
	for_each (struct row, node, nodes)
		g_ptr_array_add(rows, node);
	json_t *records = records_of_rows(
		report, rows, "name kind inlined system file line self_s total_s " SPREAD_KEYS);
	for (guint i = 0; i < nodes->len; i++) {
		json_t *record = json_array_get(records, i);
		json_object_set_new(record, "id", json_integer(g_array_index(ids, int, i)));
		json_object_set_new(record, "parent",
				    json_integer(g_array_index(nodes, struct row, i).key.parent));
	}
	packing_add_part(packing, "tree", records, MOST_TREE_ROWS, count);
}

// Evenly spaced ranks, with only the members that the page shows.
static void add_ranks(struct packing *packing, const struct report *report)
{
	g_autoptr(GArray) columns = columns_shown(report, ranks_view.page_columns);
	g_autoptr(json_t) ranks = view_records(report, &ranks_view);
	json_t *records = json_array();
	size_t count = json_array_size(ranks), step = (count + MOST_RANKS - 1) / MOST_RANKS;
	for (size_t i = 0; i < count; i += step) {
		json_t *record = json_object();
		for (const struct column *column = (struct column *)columns->data; column->key;
		     column++) {
			const char *key = column->shown == IN_EVENTS ? "events" : column->key;
			json_object_set(record, key,
					json_object_get(json_array_get(ranks, i), key));
		}
		json_array_append_new(records, record);
	}
	packing_add_part(packing, "ranks", records, MOST_RANKS, count);
}

static json_t *share_records(const struct report *report)
{
	g_autoptr(GArray) shares = time_shares(report->profile, &report->overview);
	json_t *records = json_array();
	for_each (const struct time_share, share, shares)
		json_array_append_new(records, json_pack("{ss ss si sf}", "name", share->name,
							 "kind", function_kinds[share->kind].name,
							 "shade", state_shade(share->state),
							 "time_s", share->seconds));
	return records;
}

static void add_matrix(struct packing *packing, const struct profile *profile)
{
	int ranks = MAX(run_of(profile)->ranks, 1), width = (ranks - 1) / MOST_BINS + 1;
	g_autofree struct traffic *cells = g_new0(struct traffic, (size_t)MOST_BINS * MOST_BINS);
	for_each (const struct traffic, pair, profile->tables[TABLE_TRAFFIC]) {
		if (pair->from < 0 || pair->from >= ranks || pair->to < 0 || pair->to >= ranks)
			continue;
		struct traffic *cell = &cells[pair->from / width * MOST_BINS + pair->to / width];
		cell->messages += pair->messages;
		cell->bytes += pair->bytes;
	}
	json_t *records = json_array();
	for (int i = 0; i < MOST_BINS * MOST_BINS; i++)
		if (cells[i].messages > 0)
			json_array_append_new(records, json_pack("{si si sf sf}", "from",
								 i / MOST_BINS, "to", i % MOST_BINS,
								 "messages", cells[i].messages,
								 "bytes", cells[i].bytes));
	packing_add(packing, "matrix", records, SIZE_MAX);
	json_object_set_new(packing->data, "ranks_a_bin", json_integer(width));
}

static json_t *head_of(const struct report *report)
{
	const struct overview *overview = &report->overview;
	g_autofree char *compiler = compiler_summary(report->profile, overview->compiler);
	json_t *head = report_head_record(report);
	record_extend(head, json_pack("{ss so sb si si sI so so}", "kind", "profile", "compiler",
				      json_text(compiler), "partial", report->is_partial,
				      "selected_ranks", overview->rank_count, "fewest_threads",
				      overview->fewest_threads, "started",
				      (json_int_t)run_of(report->profile)->started, "endings",
				      notes_on_endings(report), "method", notes_on_method(report)));
	efficiency_view.add_to_json(head, report);
	roofline_view.add_to_json(head, report);
	memory_view.add_to_json(head, report);
	return head;
}

static json_t *data_of(const struct report *report)
{
	static const struct table_view *const of_rows[] = {
		&functions_view, &loops_view, &classes_view, &libraries_view, &mpi_view, &io_view};
	static const struct table_view *const others[] = {
		&findings_view, &efficiency_view, &waits_view,    &sizes_view,
		&openmp_view,   &regions_view,    &roofline_view, &memory_view};
	g_auto(Packing) packing;
	packing_init(&packing, head_of(report));
	json_t *columns = json_object();
	for (const struct table_view *const *view = table_views; *view; view++)
		if ((*view)->page_columns)
			json_object_set_new(columns, (*view)->name,
					    columns_describe(report, (*view)->page_columns));
	json_object_set_new(columns, "page_faults",
			    columns_describe(report, COLUMNS(FAULT_COLUMNS)));
	record_extend(packing.data,
		      json_pack("{so so}", "columns", columns, "shares", share_records(report)));
	for (size_t i = 0; i < G_N_ELEMENTS(of_rows); i++)
		add_rows(&packing, report, of_rows[i]);
	for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
		packing_add(&packing, others[i]->name, view_records(report, others[i]), MOST_ROWS);
	add_tree(&packing, report);
	add_ranks(&packing, report);
	add_matrix(&packing, report->profile);
	listings_add(&packing, report);
	tracks_add(&packing, report);
	return json_incref(packing.data);
}

bool page_write(const char *path, const struct report *report, GError **error)
{
	g_autoptr(json_t) data = data_of(report);
	return output_file(path, report->profile->readers, document_print, data, error);
}

struct page_file {
	int fd;
	struct profile *profile;
};

static int write_page(void *subject, GError **error)
{
	const struct page_file *page = subject;
	struct report report;
	if (!report_init(&report, page->profile, &(struct selection){0}, error))
		return EXIT_FAILURE;
	g_autoptr(json_t) data = data_of(&report);
	report_deinit(&report);
	FILE *out = fdopen(page->fd, "w");
	document_print(out, data);
	bool failed = ferror(out);
	if (!fclose(out) && !failed)
		return EXIT_SUCCESS;
	(void)fail_with(error, "%s", g_strerror(errno));
	return EXIT_FAILURE;
}

// In place and not synced: the user is waiting, and it can be made again.
bool page_leave(const char *directory, struct profile *profile, GError **error)
{
	g_autofree char *path = g_build_filename(directory, PAGE_FILE, NULL),
			*template = g_strconcat(path, ".XXXXXX.draft", NULL);
	directory_remove_matching(directory,
				  "^profile\\.html\\.[[:alnum:]]{6}\\.draft$"); // of killed ones
	struct page_file page = {readers_create_file(profile->readers, template), profile};
	bool is_placed = page.fd >= 0 && !rename(template, path);
	bool written = (is_placed || fail_with(error, "%s", g_strerror(errno))) &&
		       !worker_run(write_page, &page, error).status;
	if (page.fd >= 0)
		close(page.fd);
	if (!written)
		unlink(is_placed ? path : template);
	g_prefix_error(error, "cannot write %s: ", path);
	return written;
}
