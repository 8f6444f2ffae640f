#include "report/html/packing.h"

void packing_init(struct packing *packing, json_t *data)
{
	*packing = (struct packing){data, json_array(), json_object(), json_object()};
	json_object_set_new(data, "strings", packing->strings);
	json_object_set_new(data, "tables", packing->tables);
	json_t *kinds = json_array();
	for (int kind = 0; kind < TIME_KINDS; kind++)
		json_array_append_new(kinds,
				      json_pack("{ss ss ss}", "kind",
						function_kinds[time_kinds[kind].function].name,
						"key", time_kinds[kind].key, "heading",
						time_kinds[kind].heading));
	json_object_set_new(data, "time_kinds", kinds);
}

void packing_deinit(struct packing *packing)
{
	json_decref(packing->data);
	json_decref(packing->string_ids);
}

static json_t *string_id(struct packing *packing, json_t *string)
{
	json_t *id = json_object_get(packing->string_ids, json_string_value(string));
	if (!id) {
		id = json_integer((json_int_t)json_array_size(packing->strings));
		json_object_set_new_nocheck(packing->string_ids, json_string_value(string), id);
		json_array_append(packing->strings, string);
	}
	return id;
}

// A column ends with its last value, so one without any is not there.
static void put_cell(json_t *columns, const char *key, size_t index, json_t *value)
{
	json_t *column = json_object_get(columns, key);
	if (!column)
		json_object_set_new(columns, key, column = json_array());
	while (json_array_size(column) < index)
		json_array_append_new(column, json_null());
	json_array_append(column, value);
}

void packing_add_part(struct packing *packing, const char *name, json_t *records, size_t most,
		      size_t count)
{
	json_t *values = json_object(), *texts = json_object(), *value;
	size_t kept = MIN(json_array_size(records), most);
	const char *key;
	for (size_t i = 0; i < kept; i++)
		json_object_foreach (json_array_get(records, i), key, value)
			if (json_is_string(value))
				put_cell(texts, key, i, string_id(packing, value));
			else if (json_is_object(value) ? json_object_size(value) > 0
						       : !json_is_null(value))
				put_cell(values, key, i, value);
	json_object_set_new(packing->tables, name,
			    json_pack("{sI sI so so}", "kept", (json_int_t)kept, "count",
				      (json_int_t)count, "values", values, "texts", texts));
	json_decref(records);
}

void packing_add(struct packing *packing, const char *name, json_t *records, size_t most)
{
	packing_add_part(packing, name, records, most, json_array_size(records));
}
