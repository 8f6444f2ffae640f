#include "report/html/diff_page.h"

#include "analysis/diff/tree.h"
#include "analysis/diff/verdict.h"
#include "base/readers.h"
#include "report/diff/head.h"
#include "report/diff/pair.h"
#include "report/diff/series.h"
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
		     GError **error)
{
	static const char *const tables[] = {"functions", "loops", "mpi", "files"};
	bool is_pair = !comparison->is_scaling && comparison->sides == 2;
	g_auto(Packing) packing;
	packing_init(&packing, json_copy(record));
	json_t *data = packing.data;
	json_object_set_new(data, "kind", json_string("diff"));
	if (is_pair)
		record_extend(data, json_pack("{so so so so}", "verdict",
					      json_taken(pair_verdict(record)), "reasons",
					      pair_reasons(record), "advice",
					      json_taken(comparison_build_advice(comparison)),
					      "method", pair_method(record)));
	else
		json_object_set_new(data, "verdict",
				    json_taken(comparison->is_scaling ? scaling_verdict(record)
								      : series_verdict(record)));
	json_object_set_new(data, "rates",
			    json_pack("{ss ss}", "ipc",
				      record_has(record, "ipc_estimated") ? "~IPC" : "IPC",
				      "gflops", column_heading("gflops")));
	json_object_set_new(data, "descriptions", diff_describe_sides(record));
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
