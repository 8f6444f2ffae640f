#include "report/records.h"

#include "analysis/wording.h"

#include <math.h>

enum {
	LONGEST_CALL_PATH = 8
};

json_t *json_text(const char *text)
{
	g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
	return valid ? json_string(valid) : json_null();
}

json_t *json_taken(char *text)
{
	json_t *value = json_text(text && *text ? text : NULL);
	g_free(text);
	return value;
}

json_t *json_measured(double value)
{
	return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_positive(double value)
{
	return json_measured(value > 0 ? value : NAN);
}

json_t *json_count(double value)
{
	return value >= 0 && value < 0x1p62 ? json_integer(llround(value)) : json_measured(value);
}

json_t *json_whole(double value)
{
	return isnan(value) ? json_null() : json_integer((json_int_t)CLAMP(value, 0, 0x1p62));
}

json_t *json_number_or_none(int number)
{
	return number == NONE ? json_null() : json_integer(number);
}

json_t *json_function(const struct profile *profile, int function)
{
	return json_text(function == NONE ? NULL : function_at(profile, function)->name);
}

json_t *json_file(const struct profile *profile, int file)
{
	return json_text(file == NONE ? NULL : source_file_at(profile, file)->path);
}

json_t *json_call_path(const struct profile *profile, int context)
{
	return json_taken(context_call_path(profile, context, LONGEST_CALL_PATH));
}

json_t *json_callers(const struct profile *profile, int context)
{
	const struct frame *frames[LONGEST_CALL_PATH];
	int count = context_user_frames(profile, context, frames, LONGEST_CALL_PATH);
	json_t *places = json_array();
	for (int i = 1; i < count; i++)
		json_array_append_new(places, json_taken(frame_place(profile, frames[i])));
	return places;
}

json_t *json_address(int64_t address)
{
	return json_taken(g_strdup_printf("0x%" G_GINT64_MODIFIER "x", address));
}

json_t *json_line(int file, int line)
{
	return file == NONE ? json_null() : json_integer(line);
}

json_t *json_location(const struct profile *profile, int location)
{
	return location == NONE ? json_null()
				: json_address(location_at(profile, location)->address);
}

char *record_place(const json_t *record)
{
	if (!record_has(record, "file"))
		return NULL;
	g_autofree char *name = g_path_get_basename(record_text(record, "file"));
	double line = record_number(record, "line"), end_line = record_number(record, "end_line");
	return end_line > line ? g_strdup_printf("%s:%.0f-%.0f", name, line, end_line)
			       : g_strdup_printf("%s:%.0f", name, line);
}

char *record_program(const json_t *record)
{
	g_auto(GStrv) words = g_strsplit(record_text(record, "command"), " ", 2);
	return g_path_get_basename(words[0] ? words[0] : "?");
}

void record_extend(json_t *record, json_t *more)
{
	json_object_update(record, more);
	json_decref(more);
}

static void add_place(json_t *record, const struct profile *profile, const struct frame *frame,
		      const char *const keys[3])
{
	frame = frame ? frame : &(struct frame){NONE, NONE, 0};
	json_object_set_new(record, keys[0], json_function(profile, frame->function));
	json_object_set_new(record, keys[1], json_file(profile, frame->file));
	json_object_set_new(record, keys[2], json_line(frame->file, frame->line));
}

void record_add_cause_place(json_t *record, const struct profile *profile, int id)
{
	add_place(record, profile, id == NONE ? NULL : frame_at(profile, id),
		  (const char *[]){"cause_function", "cause_file", "cause_line"});
}

void record_add_user_place(json_t *record, const struct profile *profile, int context)
{
	const struct frame *frame = NULL;
	context_user_frames(profile, context, &frame, 1);
	add_place(record, profile, frame,
		  (const char *[]){"user_function", "user_file", "user_line"});
}

json_t *records_first(const json_t *records, size_t count)
{
	json_t *first = json_array();
	for (size_t i = 0; i < MIN(count, json_array_size(records)); i++)
		json_array_append(first, json_array_get(records, i));
	return first;
}

GPtrArray *sorted_items(const struct profile *profile, enum table table, GCompareDataFunc compare)
{
	GArray *array = profile->tables[table];
	GPtrArray *items = g_ptr_array_sized_new(array->len);
	for (guint i = 0; i < array->len; i++)
		g_ptr_array_add(items, array->data + (size_t)i * g_array_get_element_size(array));
	g_ptr_array_sort_with_data(items, compare, (void *)profile);
	return items;
}
