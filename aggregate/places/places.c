#include "aggregate/places/places.h"

#include "aggregate/places/keys.h"
#include "base/error.h"
#include "format/layout.h"
#include "profile/sources.h"
#include "symbolize/elf/search.h"
#include "symbolize/libraries.h"

#include <inttypes.h>
#include <string.h>

enum {
	RECENT_BITS = 15
};

// Ranks mostly have the same frames. One found here costs one miss of the CPU's cache, and not
// four.
struct recent_frame {
	uint64_t address;
	int parent, module, region;
	int context; // + 1
};

// Functions that ended in a jump, and so left no frame. Each is a location or NONE.
struct skipped {
	int own, imported;
};

void places_init(struct places *places, struct profile *profile, char *const *source_directories)
{
	*places =
		(struct places){.profile = profile,
				.source_directories = source_directories,
				.modules = g_array_new(FALSE, TRUE, sizeof(struct module_source)),
				.pieces = g_array_new(FALSE, TRUE, sizeof(struct function_piece))};
	places->named_lines = g_array_new(FALSE, FALSE, sizeof(struct source_frame));
	places->skipped = g_array_new(FALSE, FALSE, sizeof(struct skipped));
	places->recent = g_new0(struct recent_frame, 1 << RECENT_BITS);
}

void places_deinit(struct places *places)
{
	for (guint i = 0; i < places->modules->len; i++) {
		g_clear_pointer(&places_module_source(places, i)->binary, binary_close);
		g_free(places_module_source(places, i)->error);
	}
	g_array_unref(places->modules);
	g_array_unref(places->pieces);
	g_array_unref(places->named_lines);
	interner_deinit(&places->named_ids);
	interner_deinit(&places->names);
	interner_deinit(&places->locations);
	item_index_deinit(&places->contexts);
	interner_deinit(&places->skipped_ids);
	g_array_unref(places->skipped);
	g_free(places->recent);
}

bool path_is_profiler(const char *path)
{
	const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
	return !strcmp(name, "libsample-run.so") || !strcmp(name, "libsample-count.so") ||
	       g_str_has_prefix(name, "libsample-mpi-");
}

struct binary *binary_open_kept(const struct binary_identity *identity, const char *raw_directory,
				char *const *binaries, GError **error)
{
	g_autofree char *name = identity->build_id[0]
					? g_strdup(identity->build_id)
					: g_strdup_printf("%" PRIu64 "-%" PRIu64, identity->size,
							  identity->mtime_ns);
	g_autofree char *copy =
		raw_directory ? g_strconcat(raw_directory, "/" BINARY_COPY_PREFIX, name, NULL)
			      : NULL;
	g_autoptr(GError) cause = NULL;
	struct binary *binary = binary_open(identity, copy, &cause);
	if (binary)
		return binary;
	struct binary_identity elsewhere = *identity;
	g_autofree char *path = search_build(identity->build_id, binaries);
	if ((elsewhere.path = path))
		return binary_open(&elsewhere, NULL, error);
	(void)fail_with(error, "%s%s", cause->message,
			identity->build_id[0]
				? ". A copy of it will do: sample-merge --binary COPY PROFILE"
				: "");
	return NULL;
}

struct module_source module_source_open(const struct places *places,
					const struct binary_identity *identity)
{
	g_autoptr(GError) error = NULL;
	struct module_source source = {.mtime_ns = identity->mtime_ns,
				       .is_profiler = path_is_profiler(identity->path)};
	if (identity->path[0] != '[' && !source.is_profiler)
		source.binary =
			binary_open_kept(identity, places->raw_directory, places->binaries, &error);
	source.error = error ? g_strdup(error->message) : NULL;
	return source;
}

int *places_module_slot(struct places *places, const struct binary_identity *identity)
{
	// Copies of one build on several hosts differ in their time, and a launcher's in their
	// path.
	bool by_time = !identity->build_id[0];
	return INTERNED(&places->names, TABLE_MODULES, TEXT(by_time ? identity->path : NULL),
			TEXT(identity->build_id), by_time ? identity->size : 0,
			by_time ? identity->mtime_ns : 0);
}

int places_module(struct places *places, const struct binary_identity *identity)
{
	int *id = places_module_slot(places, identity);
	if (*id != NONE)
		return *id;
	struct profile *profile = places->profile;
	g_autofree char *name = g_path_get_basename(identity->path);
	struct module_source source =
		places->keeps_addresses
			? (struct module_source){.is_profiler = path_is_profiler(identity->path)}
			: module_source_open(places, identity);
	g_array_append_val(places->modules, source);
	return add_once(places, id, TABLE_MODULES,
			&(struct module){profile_intern(profile, identity->path),
					 profile_intern(profile, name),
					 profile_intern(profile, identity->build_id),
					 module_is_library(identity->path), (int64_t)identity->size,
					 (int64_t)identity->mtime_ns});
}

int places_file(struct places *places, const char *path)
{
	path = profile_intern(places->profile, path);
	return path ? add_once(places, INTERNED(&places->names, TABLE_FILES, (intptr_t)path),
			       TABLE_FILES, &(struct source_file){.path = path})
		    : NONE;
}

int places_class(struct places *places, const char *name)
{
	name = profile_intern(places->profile, name);
	return name ? add_once(places, INTERNED(&places->names, TABLE_CLASSES, (intptr_t)name),
			       TABLE_CLASSES, &(struct class){name})
		    : NONE;
}

static int compiler_id(struct places *places, const struct symbol *symbol)
{
	struct compiler compiler = {profile_intern(places->profile, symbol->compiler),
				    profile_intern(places->profile, symbol->flags)};
	int *id = INTERNED(&places->names, TABLE_COMPILERS, (intptr_t)compiler.name,
			   (intptr_t)compiler.flags);
	return compiler.name ? add_once(places, id, TABLE_COMPILERS, &compiler) : NONE;
}

int *places_function_slot(struct places *places, const struct function *function)
{
	return INTERNED(&places->names, TABLE_FUNCTIONS, TEXT(function->name), function->kind,
			function->module, function->file, function->line);
}

int places_routine(struct places *places, enum function_kind kind, int module,
		   const struct routine *routine)
{
	struct function function = {profile_intern(places->profile, routine->name),
				    kind,
				    module,
				    places_file(places, routine->file),
				    routine->line,
				    places_class(places, routine->scope),
				    .compiler = NONE};
	return add_once(places, places_function_slot(places, &function), TABLE_FUNCTIONS,
			&function);
}

int *places_loop_slot(struct places *places, const struct loop *loop)
{
	return INTERNED(&places->names, TABLE_LOOPS, loop->function, loop->parent, loop->file,
			loop->file == NONE ? loop->address : loop->line,
			loop->file == NONE ? loop->end_address : 0);
}

// The copies that a compiler makes of one source loop, such as a vector body and its remainder,
// are one loop here.
int places_loop(struct places *places, int function, const struct code_loop *found)
{
	if (!found)
		return NONE;
	struct loop loop = {function,
			    places_loop(places, function, found->parent),
			    1,
			    places_file(places, found->file),
			    found->line,
			    found->end_line,
			    (int64_t)found->start,
			    (int64_t)found->end,
			    NONE};
	const struct function *compiled = function_at(places->profile, function);
	if (found->routine.name && (strcmp(found->routine.name, compiled->name) != 0 ||
				    found->routine.line != compiled->line))
		loop.routine =
			places_routine(places, FUNCTION_CODE, compiled->module, &found->routine);
	if (loop.parent != NONE) {
		const struct loop *parent = loop_at(places->profile, loop.parent);
		if (loop.file != NONE && parent->file == loop.file && parent->line == loop.line)
			return loop.parent;
		loop.depth = parent->depth + 1;
	}
	int *id = places_loop_slot(places, &loop);
	struct loop *kept = loop_at(places->profile, add_once(places, id, TABLE_LOOPS, &loop));
	kept->end_line = MAX(kept->end_line, loop.end_line);
	kept->address = MIN(kept->address, loop.address);
	kept->end_address = MAX(kept->end_address, loop.end_address);
	return *id;
}

static int add_bare_location(struct places *places, int function, uint64_t address)
{
	int frame = profile_add(places->profile, TABLE_FRAMES, &(struct frame){function, NONE, 0});
	return profile_add(places->profile, TABLE_LOCATIONS,
			   &(struct location){(int64_t)address, NONE, frame, .frame_count = 1});
}

// The instances of `forall<{lambda}>` for the lambdas of one routine have one name and one line.
// They are different kernels, so each is named by the line of the lambda that was inlined into it.
static int compiled_function_id(struct places *places, int module, const struct code_place *place)
{
	static const char lambda[] = "{lambda}";
	struct routine routine = place->symbol->routine;
	const char *arguments = strchr(routine.name, '<'),
		   *mark = arguments ? strstr(arguments, lambda) : NULL;
	if (!mark || mark > strrchr(routine.name, '>'))
		return places_routine(places, FUNCTION_CODE, module, &routine);
	int *id = INTERNED(&places->names, TABLE_FUNCTIONS, (intptr_t)place->symbol);
	if (*id == NONE) {
		struct function copy = *function_at(
			places->profile, places_routine(places, FUNCTION_CODE, module, &routine));
		*id = profile_add(places->profile, TABLE_FUNCTIONS, &copy);
	}
	struct function *function = function_at(places->profile, *id);
	for (size_t i = 1; i < place->frame_count && !strcmp(function->name, routine.name); i++) {
		const struct routine *inlined = &place->frames[i].routine;
		if (!g_str_has_suffix(inlined->name, lambda) || inlined->line <= 0)
			continue;
		g_autofree char *name =
			g_strdup_printf("%.*s{lambda at line %d}%s", (int)(mark - routine.name),
					routine.name, inlined->line, mark + strlen(lambda));
		function->name = profile_intern(places->profile, name);
	}
	return *id;
}

static int add_piece(struct places *places, int module, struct code_place place)
{
	struct profile *profile = places->profile;
	int function = compiled_function_id(places, module, &place);
	int *piece = INTERNED(&places->names, TABLE_INSTRUCTIONS, (intptr_t)place.symbol);
	if (*piece == NONE) {
		*piece = (int)places->pieces->len;
		function_at(profile, function)->is_starter = place.symbol->is_starter;
		g_array_append_vals(places->pieces,
				    &(struct function_piece){function, place.symbol}, 1);
		if (function_at(profile, function)->compiler == NONE)
			function_at(profile, function)->compiler =
				compiler_id(places, place.symbol);
	}
	return function;
}

int places_function(struct places *places, int module, const struct symbol *symbol)
{
	return add_piece(places, module, (struct code_place){.symbol = symbol});
}

int places_whole(struct places *places, int function)
{
	int *id = INTERNED(&places->names, TABLE_LOCATIONS, function);
	if (*id == NONE)
		*id = add_bare_location(places, function, 0);
	return *id;
}

static int add_location(struct places *places, int module, struct binary *binary, uint64_t address)
{
	struct profile *profile = places->profile;
	struct code_place place = binary_resolve(binary, address);
	int function = add_piece(places, module, place);
	struct location location = {(int64_t)address, places_loop(places, function, place.loop),
				    profile_count(profile, TABLE_FRAMES),
				    .frame_count = (int)place.frame_count};
	for (size_t i = 0; i < place.frame_count; i++) {
		const struct source_frame *frame = &place.frames[i];
		int inlined = i ? places_routine(places, FUNCTION_CODE, module, &frame->routine)
				: function;
		int file = frame->line > 0 ? places_file(places, frame->file) : NONE;
		profile_add(profile, TABLE_FRAMES, &(struct frame){inlined, file, frame->line});
	}
	return profile_add(profile, TABLE_LOCATIONS, &location);
}

int places_code(struct places *places, int module, uint64_t address)
{
	int *id = INTERNED(&places->locations, module, address);
	if (*id != NONE)
		return *id;
	struct binary *binary =
		module == NONE ? NULL : places_module_source(places, module)->binary;
	if (binary)
		return *id = add_location(places, module, binary, address);
	const char *name =
		module == NONE ? "[unknown code]" : module_at(places->profile, module)->name;
	if ((!strcmp(name, RAW_PYTHON_MODULE) || !strcmp(name, RAW_GENERATED_MODULE)) &&
	    (*id = places_named_line(places, module, address)) != NONE)
		return *id;
	g_autofree char *bracketed =
		name[0] == '[' ? g_strdup(name) : g_strdup_printf("[%s]", name);
	int function =
		places_routine(places, FUNCTION_CODE, module, &(struct routine){.name = bracketed});
	return *id = add_bare_location(places, function, address);
}

int places_named(struct places *places, enum function_kind kind, const char *name,
		 const char *detail)
{
	int *id = INTERNED(&places->names, TABLE_LOCATIONS, kind, TEXT(name), TEXT(detail));
	if (*id != NONE)
		return *id;
	const char *path = function_kinds[kind].module;
	int module = path ? places_module(places,
					  &(struct binary_identity){.path = path, .build_id = ""})
			  : NONE;
	*id = add_bare_location(
		places, places_routine(places, kind, module, &(struct routine){.name = name}), 0);
	location_at(places->profile, *id)->detail = profile_intern(places->profile, detail);
	return *id;
}

// The functions by which the user's code at `caller` has reached a library or a timed call.
static struct skipped find_skipped(struct places *places, int caller, int callee)
{
	const struct profile *profile = places->profile;
	struct skipped skipped = {NONE, NONE};
	int from = location_function(profile, caller), to = location_function(profile, callee);
	struct function reached = *function_at(profile, to);
	if (!function_is_users(profile, from) || function_is_users(profile, to) ||
	    reached.kind == FUNCTION_OPENMP || reached.kind == FUNCTION_MARK)
		return skipped;
	int module = function_at(profile, from)->module;
	struct binary *binary = places_module_source(places, module)->binary;
	struct binary *library = reached.module == NONE
					 ? NULL
					 : places_module_source(places, reached.module)->binary;
	struct callee called =
		binary ? binary_callee(binary, location_at(profile, caller)->address, library)
		       : (struct callee){0};
	// MPI's bindings may be linked into the program, and are left out of its calls' stacks.
	if (called.exit &&
	    !g_regex_match_simple("^p?mpi[_:]", binary_symbol(binary, called.exit)->routine.name,
				  G_REGEX_RAW | G_REGEX_CASELESS, 0))
		skipped.own = places_code(places, module, called.exit);
	// A library's function often jumps to a variant for the CPU, whose name says less.
	if (called.import && reached.kind == FUNCTION_CODE &&
	    strcmp(reached.name, called.import) != 0)
		skipped.imported = places_whole(
			places, places_routine(places, FUNCTION_CODE, reached.module,
					       &(struct routine){.name = called.import}));
	return skipped;
}

static int add_context(struct places *places, struct context context)
{
	return item_index_add(&places->contexts, places->profile->tables[TABLE_CONTEXTS], &context,
			      sizeof context);
}

int places_context(struct places *places, int parent, int location, int region)
{
	if (parent == NONE)
		return add_context(places, (struct context){NONE, location, region});
	struct context caller = *context_at(places->profile, parent);
	int *id = INTERNED(&places->skipped_ids, caller.location, location);
	if (*id == NONE) {
		struct skipped found = find_skipped(places, caller.location, location);
		*id = (int)g_array_append_val(places->skipped, found)->len - 1;
	}
	struct skipped skipped = g_array_index(places->skipped, struct skipped, *id);
	if (skipped.own != NONE)
		parent = add_context(places, (struct context){parent, skipped.own, caller.region});
	if (skipped.imported != NONE)
		parent = add_context(places,
				     (struct context){parent, skipped.imported, caller.region});
	return add_context(places, (struct context){parent, location, caller.region});
}

int places_frame(struct places *places, int parent, int module, uint64_t address, int region)
{
	uint64_t hash =
		raw_mix(address + ((uint64_t)parent << 32) + ((uint64_t)module << 24) + region);
	struct recent_frame *frame = &places->recent[hash >> (64 - RECENT_BITS)];
	if (!frame->context || frame->address != address || frame->parent != parent ||
	    frame->module != module || frame->region != region)
		*frame = (struct recent_frame){
			address, parent, module, region,
			1 + places_context(places, parent, places_code(places, module, address),
					   region)};
	return frame->context - 1;
}

const struct source_file *places_source(struct places *places, int id, int module)
{
	struct source_file *file = source_file_at(places->profile, id);
	if (file->text || file->problem)
		return file;
	// A packaged library's time says nothing about the headers that it was built from.
	const struct module_source *source = places_module_source(places, module);
	bool dated = !g_str_has_prefix(file->path, "/usr/");
	source_load(places->profile, id, places->source_directories, dated ? source->mtime_ns : 0);
	if (file->text && !file->problem && source->binary &&
	    !binary_fits_source(source->binary, file->path, file->text))
		file->problem = SOURCE_CHANGED;
	return file;
}
