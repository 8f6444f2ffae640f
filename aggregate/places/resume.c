// Adding places to a profile that has some already.
#include "aggregate/places/keys.h"

#include <string.h>

static void keep_first(int *slot, int id)
{
	if (*slot == NONE)
		*slot = id;
}

static struct binary_identity identity_of(const struct module *module)
{
	return (struct binary_identity){module->path, module->build_id, (uint64_t)module->size,
					(uint64_t)module->mtime_ns};
}

static void resume_location(struct places *places, int id)
{
	int function = location_function(places->profile, id);
	int64_t address = location_at(places->profile, id)->address;
	if (function_at(places->profile, function)->kind != FUNCTION_CODE)
		return;
	keep_first(address ? INTERNED(&places->locations,
				      function_at(places->profile, function)->module, address)
			   : INTERNED(&places->names, TABLE_LOCATIONS, function),
		   id);
}

void places_resume(struct places *places)
{
	const struct profile *profile = places->profile;
	g_array_set_size(places->modules, profile_count(profile, TABLE_MODULES));
	for (int id = 0; id < profile_count(profile, TABLE_MODULES); id++) {
		struct binary_identity identity = identity_of(module_at(profile, id));
		keep_first(places_module_slot(places, &identity), id);
	}
	for (int id = 0; id < profile_count(profile, TABLE_FILES); id++)
		keep_first(INTERNED(&places->names, TABLE_FILES,
				    TEXT(source_file_at(profile, id)->path)),
			   id);
	for (int id = 0; id < profile_count(profile, TABLE_CLASSES); id++)
		keep_first(
			INTERNED(&places->names, TABLE_CLASSES, TEXT(class_at(profile, id)->name)),
			id);
	for (int id = 0; id < profile_count(profile, TABLE_COMPILERS); id++)
		keep_first(INTERNED(&places->names, TABLE_COMPILERS,
				    TEXT(compiler_at(profile, id)->name),
				    TEXT(compiler_at(profile, id)->flags)),
			   id);
	for (int id = 0; id < profile_count(profile, TABLE_FUNCTIONS); id++)
		keep_first(places_function_slot(places, function_at(profile, id)), id);
	for (int id = 0; id < profile_count(profile, TABLE_LOOPS); id++)
		keep_first(places_loop_slot(places, loop_at(profile, id)), id);
	for (int id = 0; id < profile_count(profile, TABLE_LOCATIONS); id++)
		resume_location(places, id);
}

void places_attach(struct places *places, int module, const struct binary_identity *identity)
{
	const struct profile *profile = places->profile;
	struct module_source *source = places_module_source(places, module);
	if (source->binary || source->error)
		return;
	*source = module_source_open(places, identity);
	// Instances of a template for lambdas are told apart by their symbols, not by their names.
	for (int id = 0; source->binary && id < profile_count(profile, TABLE_LOCATIONS); id++) {
		int function = location_function(profile, id);
		uint64_t address = (uint64_t)location_at(profile, id)->address;
		if (address && function_at(profile, function)->module == module &&
		    strstr(function_at(profile, function)->name, "{lambda"))
			keep_first(INTERNED(&places->names, TABLE_FUNCTIONS,
					    (intptr_t)binary_symbol(source->binary, address)),
				   function);
	}
}

static int copy_file(struct places *places, const struct profile *from, int id)
{
	if (id == NONE)
		return NONE;
	const struct source_file *old = source_file_at(from, id);
	int copy = places_file(places, old->path);
	struct source_file *file = source_file_at(places->profile, copy);
	if (!file->text && !file->problem) {
		file->text = old->text ? g_bytes_ref(old->text) : NULL;
		file->problem = profile_intern(places->profile, old->problem);
	}
	return copy;
}

static int copy_function(struct places *places, const struct profile *from, int id)
{
	struct function function = *function_at(from, id);
	if (function.module != NONE) {
		struct binary_identity identity = identity_of(module_at(from, function.module));
		function.module = places_module(places, &identity);
	}
	function.name = profile_intern(places->profile, function.name);
	function.file = copy_file(places, from, function.file);
	if (function.class != NONE)
		function.class = places_class(places, class_at(from, function.class)->name);
	function.compiler = NONE;
	return add_once(places, places_function_slot(places, &function), TABLE_FUNCTIONS,
			&function);
}

static int copy_loop(struct places *places, const struct profile *from, int id)
{
	if (id == NONE)
		return NONE;
	struct loop loop = *loop_at(from, id);
	loop.function = copy_function(places, from, loop.function);
	if (loop.routine != NONE)
		loop.routine = copy_function(places, from, loop.routine);
	loop.parent = copy_loop(places, from, loop.parent);
	loop.file = copy_file(places, from, loop.file);
	return add_once(places, places_loop_slot(places, &loop), TABLE_LOOPS, &loop);
}

int places_copy(struct places *places, const struct profile *from, int id)
{
	struct profile *profile = places->profile;
	const struct location *old = location_at(from, id);
	int function = copy_function(places, from, location_function(from, id));
	if (!old->work)
		return places_whole(places, function);
	int *slot =
		INTERNED(&places->locations, function_at(profile, function)->module, old->address);
	if (*slot == NONE) {
		struct location location = {old->address, copy_loop(places, from, old->loop),
					    profile_count(profile, TABLE_FRAMES),
					    .frame_count = old->frame_count};
		for (int i = 0; i < old->frame_count; i++) {
			const struct frame *frame = frame_at(from, old->first_frame + i);
			profile_add(profile, TABLE_FRAMES,
				    &(struct frame){copy_function(places, from, frame->function),
						    copy_file(places, from, frame->file),
						    frame->line});
		}
		*slot = profile_add(profile, TABLE_LOCATIONS, &location);
	}
	g_bytes_unref(location_at(profile, *slot)->work);
	location_at(profile, *slot)->work = g_bytes_ref(old->work);
	return *slot;
}
