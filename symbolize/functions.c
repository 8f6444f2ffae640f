#include "symbolize/functions.h"

#include <dwarf.h>
#include <inttypes.h>
#include <string.h>

#include "symbolize/dwarf/producer.h"
#include "symbolize/names/names.h"

enum {
	MAX_OPENMP_NESTING = 16
};

static void function_destroy(void *data)
{
	struct function *function = data;
	scope_destroy(function->source.scope);
	loops_destroy(function->loops);
	g_free(function);
}

void functions_init(struct functions *functions, struct routines *routines, const char *module)
{
	*functions = (struct functions){
		.routines = routines,
		.module = module,
		.by_start = g_hash_table_new_full(NULL, NULL, NULL, function_destroy),
	};
	source_files_init(&functions->files, routines->lines, routines->symbols->file->mtime_ns);
}

void functions_deinit(struct functions *functions)
{
	g_hash_table_unref(functions->by_start);
	source_files_deinit(&functions->files);
	g_clear_pointer(&functions->openers, g_hash_table_unref);
}

// Takes over `text`.
static const char *keep(struct functions *functions, char *text)
{
	const char *kept = g_string_chunk_insert_const(functions->routines->lines->strings, text);
	g_free(text);
	return kept;
}

static struct routine routine_of(const struct function *function, struct scope *scope)
{
	if (!scope || !scope->parent)
		return function->symbol.routine;
	return routine_from_entry(function->source.routines, scope->unit, &scope->entry);
}

// Whether an inlined call is one that the compiler made up, to a part of the caller itself.
static bool is_same_routine(const struct function *function, struct scope *call,
			    const struct routine *callee, const struct routine *caller)
{
	if (!callee->name || call == function->program ||
	    name_is_outlined(entry_string(&call->entry, DW_AT_name)))
		return true;
	// gcc splits functions and inlines the parts again; true recursion has a line in the body.
	return callee->name == caller->name && callee->line == caller->line &&
	       (!call->call_line || call->call_line == caller->line);
}

static void add_frames(const struct function *function, struct scope *scope, GArray *frames)
{
	struct source_frame frame = {.routine = routine_of(function, scope)};
	if (scope && scope->parent) {
		add_frames(function, scope->parent, frames);
		struct source_frame *caller =
			&g_array_index(frames, struct source_frame, frames->len - 1);
		if (is_same_routine(function, scope, &frame.routine, &caller->routine))
			return;
		caller->file = scope->call_file;
		caller->line = scope->call_line;
	}
	g_array_append_val(frames, frame);
}

GArray *function_frames(const struct function *function, uint64_t address)
{
	const struct code_source *source = &function->source;
	struct lines *lines = source->routines->lines;
	GArray *frames = g_array_new(FALSE, FALSE, sizeof(struct source_frame));
	add_frames(function, source->scope ? scope_find(source->scope, lines, address) : NULL,
		   frames);
	struct source_frame *innermost =
		&g_array_index(frames, struct source_frame, frames->len - 1);
	struct line_row row = lines_find(lines, source->unit, address);
	innermost->file = row.file;
	innermost->line = row.line;
	return frames;
}

// Before version 17, clang's OpenMP bodies say nothing of the routine that they came from.
static bool is_anonymous_body(const char *name)
{
	return name && g_str_has_prefix(name, ".omp");
}

static void note_opener(uint64_t place, uint64_t address, void *openers)
{
	void *known;
	if (g_hash_table_lookup_extended(openers, GSIZE_TO_POINTER(address), NULL, &known) &&
	    !known)
		g_hash_table_insert(openers, GSIZE_TO_POINTER(address), GSIZE_TO_POINTER(place));
}

// A place that hands the body to the OpenMP runtime, or calls it as a wrapper does; or 0.
static uint64_t find_opener(struct functions *functions, uint64_t body)
{
	const struct symbol_table *symbols = functions->routines->symbols;
	if (!functions->openers) {
		functions->openers = g_hash_table_new(NULL, NULL);
		for_each (const struct range, range, symbols->named)
			if (is_anonymous_body(range->value))
				g_hash_table_insert(functions->openers,
						    GSIZE_TO_POINTER(range->start), NULL);
		decode_references(symbols->file, note_opener, functions->openers);
	}
	return GPOINTER_TO_SIZE(g_hash_table_lookup(functions->openers, GSIZE_TO_POINTER(body)));
}

// Of the routines inlined into `scope`, finds the last to start before the body in its file.
static void find_last_before(const struct function *function, struct scope *scope,
			     const struct routine *body, struct routine *best)
{
	struct routine routine = routine_of(function, scope);
	if (routine.name && !is_anonymous_body(routine.name) && routine.file == body->file &&
	    routine.line <= body->line && (best->file != body->file || routine.line > best->line))
		*best = routine;
	const GPtrArray *calls = scope_children(scope, function->source.routines->lines);
	for_each_pointer (struct scope, call, calls)
		find_last_before(function, call, body, best);
}

static struct function *find(struct functions *functions, uint64_t address, int nesting);

static void adopt_opener(struct functions *functions, struct function *body, int nesting)
{
	uint64_t place = find_opener(functions, body->piece.start);
	if (!place || nesting > MAX_OPENMP_NESTING)
		return;
	const struct function *opener = find(functions, place, nesting + 1);
	g_autoptr(GArray) frames = function_frames(opener, place);
	const struct source_frame *at =
		&g_array_index(frames, struct source_frame, frames->len - 1);
	struct routine *own = &body->symbol.routine, holder = at->routine;
	// The address may be loaded far from the directive, outside the inlined call that has it.
	if (own->file && opener->source.scope && (at->file != own->file || at->line != own->line)) {
		holder = opener->symbol.routine;
		find_last_before(opener, opener->source.scope, own, &holder);
	}
	*own = holder;
}

// gfortran's `main` only starts the main program, and often swallows it.
static void adopt_program(struct function *function)
{
	const GPtrArray *calls =
		scope_children(function->source.scope, function->source.routines->lines);
	for_each_pointer (struct scope, call, calls)
		if (entry_flag(&call->entry, DW_AT_main_subprogram)) {
			function->program = call;
			function->symbol.routine = routine_of(function, call);
		}
}

static void set_routine(struct functions *functions, struct function *function)
{
	const struct piece *piece = &function->piece;
	struct code_source *source = &function->source;
	struct routine *routine = &function->symbol.routine;
	Dwarf_Die *entry = source->scope ? &source->scope->entry : NULL;
	if (piece->linker_name)
		*routine = routine_from_symbol(source->routines, piece->linker_name, source->unit,
					       entry);
	else if (entry)
		*routine = routine_from_entry(source->routines, source->unit, entry);
	if (entry && g_strcmp0(routine->name, "main") == 0)
		adopt_program(function);

	function->symbol.named = routine->name;
	if (!routine->name)
		routine->name = keep(functions, g_strdup_printf("%s+0x%" PRIx64, functions->module,
								piece->start));
	else if (piece->stub)
		*routine = (struct routine){
			.name = keep(functions, g_strconcat(routine->name, "@plt", NULL))};
	if (!routine->file) {
		struct line_row row =
			lines_find(source->routines->lines, source->unit, piece->start);
		routine->file = row.file;
		routine->line = row.line;
	}
}

static void set_compiler(struct functions *functions, struct function *function)
{
	struct code_source *source = &function->source;
	const char *producer = routine_producer(source->routines, source->unit,
						source->scope ? &source->scope->entry : NULL);
	if (!producer)
		return;
	function->symbol.compiler = keep(functions, producer_compiler(producer));
	function->symbol.flags = producer_flags(producer);
	function->symbol.is_starter = source->scope && !function->program &&
				      g_strcmp0(function->symbol.routine.name, "main") == 0 &&
				      !entry_flag(&source->scope->entry, DW_AT_main_subprogram) &&
				      strstr(producer, "GNU Fortran");
}

static enum symbol_entry entry_of(const char *linker_name)
{
	if (linker_name && (name_is_outlined(linker_name) || strstr(linker_name, ".cold")))
		return ENTRY_INNER;
	return linker_name && strstr(linker_name, ".part.") ? ENTRY_PART : ENTRY_CALL;
}

static struct function *find(struct functions *functions, uint64_t address, int nesting)
{
	struct piece piece = symbol_table_find(functions->routines->symbols, address);
	void *key = GSIZE_TO_POINTER(piece.start);
	struct function *function = g_hash_table_lookup(functions->by_start, key);
	if (function)
		return function;
	function = g_new0(struct function, 1);
	g_hash_table_insert(functions->by_start, key, function);
	function->piece = piece;
	function->symbol.start = piece.start;
	function->symbol.entry = entry_of(piece.linker_name);

	struct units *units = functions->routines->lines->units;
	struct unit *unit = piece.stub ? NULL : range_map_value(units->by_address, piece.start);
	function->source = (struct code_source){functions->routines, &functions->files,
						&function->symbol.routine, unit, NULL};
	Dwarf_Die entry;
	if (unit && units_find_function(units, unit, piece.start, &entry))
		function->source.scope = scope_create(unit, &entry);
	set_routine(functions, function);
	if (unit)
		set_compiler(functions, function);
	if (is_anonymous_body(piece.linker_name))
		adopt_opener(functions, function, nesting);
	return function;
}

struct function *functions_find(struct functions *functions, uint64_t address)
{
	return find(functions, address, 0);
}
