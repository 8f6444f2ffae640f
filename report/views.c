#include "report/views.h"

#include "base/error.h"

#include <string.h>

#define VIEW(name, help) &name##_view,
const struct table_view *const table_views[] = {
#include "report/views/views.def"
	NULL};

const struct table_view *view_named(const char *name)
{
	const struct table_view *const *view = table_views;
	while (*view && g_ascii_strcasecmp((*view)->name, name) != 0)
		view++;
	return *view;
}

static const char *sort_key(const struct table_view *view, const json_t *record, const char *name)
{
	for (const struct column *column = view->layout.columns; column && column->key; column++)
		if (!g_ascii_strcasecmp(column_complete(*column).heading, name))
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
	bool is_name = !g_ascii_strcasecmp(name, "Function") ||
		       !g_ascii_strcasecmp(name, "Class") || !g_ascii_strcasecmp(name, "Module");
	return is_name && json_object_get(record, "name") ? "name"
							  : column_key_of_heading(name, record);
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
	int order = descending(json_number_value(left), json_number_value(right));
	bool is_label = !strcmp(key, "rank") || !strcmp(key, "thread") || !strcmp(key, "line");
	return is_label ? -order : order;
}

bool view_sort(const struct table_view *view, json_t *records, const char *column, GError **error)
{
	if (view == &tree_view)
		return fail_with(error, "the tree is always in the order of total time");
	json_t *first = json_array_get(records, 0), *value;
	const char *key = first ? sort_key(view, first, column) : "";
	if (!key) {
		g_autoptr(GString) keys = g_string_new(NULL);
		json_object_foreach (first, key, value)
			if (!key_is_internal(key))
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
