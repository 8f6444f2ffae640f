// Locations for Python's lines and for generated code, whose names come with the raw files.
#include "aggregate/places/keys.h"

#include "aggregate/raw/reader.h"
#include "symbolize/libraries.h"

#include <string.h>

void places_learn_lines(struct places *places, const GArray *lines)
{
	for_each (struct raw_named_line, line, lines) {
		int *id = INTERNED(&places->named_ids, line->address);
		if (*id != NONE)
			continue;
		*id = (int)places->named_lines->len;
		struct source_frame frame = {{profile_intern(places->profile, line->name), NULL,
					      profile_intern(places->profile, line->file),
					      line->first_line},
					     .line = line->line};
		g_array_append_val(places->named_lines, frame);
	}
}

static int python_function(struct places *places, struct routine routine)
{
	g_autofree char *package = python_package_of(routine.file);
	g_autofree char *module =
		package ? g_strdup_printf("[Python: %s]", package) : g_strdup(RAW_PYTHON_MODULE);
	// "Grid.sweep" is a method, and "main.<locals>.step" is not.
	const char *dot = strrchr(routine.name, '.');
	g_autofree char *class = dot && dot > routine.name && dot[-1] != '>'
					 ? g_strndup(routine.name, dot - routine.name)
					 : NULL;
	routine.scope = class;
	if (package && g_str_equal(routine.name, "_find_and_load"))
		routine.name = "import";
	return places_routine(
		places, FUNCTION_CODE,
		places_module(places, &(struct binary_identity){.path = module, .build_id = ""}),
		&routine);
}

int places_named_line(struct places *places, int module, uint64_t address)
{
	int id = *INTERNED(&places->named_ids, address);
	if (id == NONE || places->keeps_addresses)
		return NONE;
	struct source_frame line = g_array_index(places->named_lines, struct source_frame, id);
	int function = line.routine.file
			       ? python_function(places, line.routine)
			       : places_routine(places, FUNCTION_CODE, module, &line.routine);
	int file = line.line > 0 ? places_file(places, line.routine.file) : NONE;
	int frame = profile_add(places->profile, TABLE_FRAMES,
				&(struct frame){function, file, line.line});
	return profile_add(places->profile, TABLE_LOCATIONS,
			   &(struct location){0, NONE, frame, .frame_count = 1});
}
