#include "report/html/diff_page.h"

#include "analysis/diff/tree.h"
#include "base/readers.h"
#include "report/diff/head.h"
#include "report/export/output.h"
#include "report/html/document.h"
#include "report/html/packing.h"

enum {
	MOST_ROWS = 2000,
	MOST_TREE_ROWS = 20000
};

static json_t *json_by_side(const double *values, int sides)
{
	json_t *array = json_array();
	for (int side = 0; side < sides; side++)
		json_array_append_new(array, json_real(values[side]));
	return array;
}

static void add_tree(struct packing *packing, const struct comparison *comparison)
{
	g_autoptr(GPtrArray) paths = comparison_tree(comparison);
	json_t *records = json_array();
	for (guint i = 0; i < MIN(paths->len, MOST_TREE_ROWS); i++) {
		const struct compared_path *path = paths->pdata[i];
		json_array_append_new(
			records, json_pack("{si si so ss sb sb so}", "id", path->id, "parent",
					   path->parent, "name", json_text(path->name), "kind",
					   function_kinds[path->kind].name, "inlined",
					   path->is_inlined, "system", path->is_system, "totals",
					   json_by_side(path->total_s, comparison->sides)));
	}
	packing_add_part(packing, "tree", records, MOST_TREE_ROWS, paths->len);
}

bool diff_page_write(const char *path, const struct comparison *comparison, json_t *record,
		     const struct verdict *verdict, GError **error)
{
	static const char *const tables[] = {"functions", "loops", "mpi", "files"};
	g_auto(Packing) packing;
	packing_init(&packing, json_copy(record));
	json_t *data = packing.data;
	json_t *reasons = json_array();
	for (const struct reason *reason = verdict->reasons; reason->text; reason++)
		json_array_append_new(reasons, json_pack("{sf so}", "change_s", reason->change_s,
							 "text", json_text(reason->text)));
	record_extend(data, json_pack("{ss so so so s[oo] so s{ss ss}}", "kind", "diff", "verdict",
				      json_text(verdict->headline), "reasons", reasons, "advice",
				      json_text(verdict->advice), "method",
				      json_text(verdict->method), json_text(verdict->lack),
				      "descriptions", diff_describe_sides(record), "rates", "ipc",
				      record_has(record, "ipc_estimated") ? "~IPC" : "IPC",
				      "gflops", column_heading("gflops")));
	json_object_set_new(data, "note_on_sums", json_text(diff_note_on_sums(record)));
	json_object_set_new(data, "note_on_gains", json_taken(diff_note_on_gains(record)));
	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
		packing_add(&packing, tables[i], json_incref(json_object_get(record, tables[i])),
			    MOST_ROWS);
		json_object_del(data, tables[i]);
	}
	add_tree(&packing, comparison);
	struct readers readers = {0};
	for (guint i = 0; i < comparison->runs->len; i++)
		readers_narrow(&readers, comparison_run(comparison, i)->profile->readers);
	return output_file(path, readers, document_print, data, error);
}
