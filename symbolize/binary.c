#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "symbolize/dwarf/variables.h"
#include "symbolize/functions.h"
#include "symbolize/loops/trips.h"
#include "symbolize/source/check.h"
#include "symbolize/symbolize.h"

struct binary {
	struct elf_file *file;
	char *module;
	GStringChunk *strings;
	struct debug_files debug_files;
	struct symbol_table symbols;
	struct units units;
	struct lines lines;
	struct routines routines;
	struct functions functions;
	struct noreturn noreturn;
	struct trips trips;
	GHashTable *frames; // an address to its array of struct source_frame
};

static bool check_identity(const struct elf_file *file, const struct binary_identity *identity,
			   GError **error)
{
	g_autofree char *change = NULL;
	if (identity->build_id && *identity->build_id) {
		if (strcmp(identity->build_id, file->build_id) != 0)
			change = g_strdup_printf("its build ID was %.12s and is %.12s",
						 identity->build_id,
						 *file->build_id ? file->build_id : "missing");
	} else if (identity->size && identity->size != file->size) {
		change = g_strdup_printf("it had %" PRIu64 " bytes and has %" PRIu64,
					 identity->size, file->size);
	} else if (identity->size && identity->mtime_ns != file->mtime_ns) {
		change = g_strdup("its modification time differs, and it has no build ID");
	}
	return !change || fail_with(error,
				    "%s was rebuilt or changed since the run (%s); put the old "
				    "file back, or run again",
				    identity->path, change);
}

static struct elf_file *open_build(const struct binary_identity *identity, const char *path,
				   GError **error)
{
	struct elf_file *file = elf_file_open(path, error);
	if (file && !check_identity(file, identity, error))
		g_clear_pointer(&file, elf_file_close);
	return file;
}

static const struct import *import_of(const struct binary *binary, const struct instruction *at)
{
	const struct imports *imports = &binary->symbols.imports;
	return at->target ? range_map_value(imports->stubs, at->target)
			  : g_hash_table_lookup(imports->slots, GSIZE_TO_POINTER(at->slot));
}

static const char *shown_name(struct binary *binary, const char *linker_name)
{
	return routine_from_symbol(&binary->routines, linker_name, NULL, NULL).name;
}

static const char *callee_name(void *data, const struct instruction *call)
{
	struct binary *binary = data;
	const struct import *import = import_of(binary, call);
	if (import && import->name)
		return shown_name(binary, import->name);
	return call->target ? binary_symbol(binary, call->target)->routine.name : NULL;
}

struct binary *binary_open(const struct binary_identity *identity, const char *copy, GError **error)
{
	struct elf_file *file = open_build(identity, identity->path, error);
	if (!file && copy && (file = open_build(identity, copy, NULL))) {
		g_clear_error(error);
		g_free(file->path);
		file->path = g_strdup(identity->path); // its debug files are beside the original
	}
	if (!file)
		return NULL;
	struct binary *binary = g_new0(struct binary, 1);
	binary->file = file;
	binary->module = g_path_get_basename(identity->path);
	binary->strings = g_string_chunk_new(16384);
	binary->frames = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	debug_files_init(&binary->debug_files, file);
	symbol_table_init(&binary->symbols, file, &binary->debug_files);
	units_init(&binary->units, &binary->debug_files, file);
	lines_init(&binary->lines, &binary->units, binary->strings);
	routines_init(&binary->routines, &binary->lines, &binary->symbols);
	functions_init(&binary->functions, &binary->routines, binary->module);
	binary->noreturn.symbols = &binary->symbols;
	binary->trips = (struct trips){file, callee_name, .binary = binary};
	trips_init(&binary->trips);
	return binary;
}

void binary_close(struct binary *binary)
{
	if (!binary)
		return;
	trips_deinit(&binary->trips);
	interner_deinit(&binary->noreturn.verdicts);
	functions_deinit(&binary->functions);
	routines_deinit(&binary->routines);
	lines_deinit(&binary->lines);
	units_deinit(&binary->units);
	symbol_table_deinit(&binary->symbols);
	debug_files_deinit(&binary->debug_files);
	g_hash_table_unref(binary->frames);
	g_string_chunk_free(binary->strings);
	g_free(binary->module);
	elf_file_close(binary->file);
	g_free(binary);
}

const char *binary_problem(const struct binary *binary)
{
	const char *problem = binary->debug_files.problem;
	return problem ? problem : decode_problem(binary->file->machine);
}

bool binary_fits_source(struct binary *binary, const char *path, GBytes *text)
{
	return source_fits_lines(&binary->lines, path, text);
}

static const struct loops *loops_of(struct binary *binary, struct function *function)
{
	if (!function->loops)
		function->loops =
			loops_create(&binary->noreturn, &function->piece, &function->source);
	return function->loops;
}

const GArray *binary_loop_edges(struct binary *binary, const struct symbol *symbol)
{
	return loops_of(binary, functions_find(&binary->functions, symbol->start))->edges;
}

const struct symbol *binary_symbol(struct binary *binary, uint64_t elf_pc)
{
	return &functions_find(&binary->functions, elf_pc)->symbol;
}

bool binary_operation(const struct binary *binary, uint64_t elf_pc, struct operation *operation)
{
	return decode_operation(binary->file, elf_pc, operation);
}

void binary_set_vector_bits(struct binary *binary, int bits)
{
	const int least = 128, most = 2048;
	if (bits >= least && bits <= most && bits % least == 0)
		binary->file->vector_bits = bits;
}

struct code_place binary_resolve(struct binary *binary, uint64_t elf_pc)
{
	struct function *function = functions_find(&binary->functions, elf_pc);
	GArray *frames = g_hash_table_lookup(binary->frames, GSIZE_TO_POINTER(elf_pc));
	if (!frames) {
		frames = function_frames(function, elf_pc);
		g_hash_table_insert(binary->frames, GSIZE_TO_POINTER(elf_pc), frames);
	}
	return (struct code_place){&function->symbol, (const struct source_frame *)frames->data,
				   frames->len,
				   range_map_value(loops_of(binary, function)->by_address, elf_pc)};
}

const struct code_trip *binary_trip(struct binary *binary, uint64_t elf_pc)
{
	struct function *function = functions_find(&binary->functions, elf_pc);
	return trips_find(&binary->trips, &loops_of(binary, function)->forest, elf_pc);
}

const GArray *binary_steps(struct binary *binary, uint64_t elf_pc)
{
	struct function *function = functions_find(&binary->functions, elf_pc);
	return trips_find_steps(&binary->trips, &loops_of(binary, function)->forest, elf_pc);
}

GArray *binary_variables(struct binary *binary, uint64_t elf_pc, uint64_t bias, const GArray *held)
{
	struct variable_search search = {elf_pc, bias, held, binary->strings,
					 g_array_new(FALSE, FALSE, sizeof(struct code_variable))};
	struct scope *function = functions_find(&binary->functions, elf_pc)->source.scope;
	if (function)
		variables_find(&search, scope_find(function, &binary->lines, elf_pc));
	return search.found;
}

struct code_variable binary_static_variable(struct binary *binary, uint64_t elf_address)
{
	struct piece piece = symbol_table_find_data(&binary->symbols, elf_address);
	if (!piece.linker_name)
		return (struct code_variable){0};
	return (struct code_variable){shown_name(binary, piece.linker_name), piece.start,
				      .size = piece.end - piece.start};
}

static const char *name_of_import(struct binary *binary, const struct import *import)
{
	return import && import->name && !import->definition ? shown_name(binary, import->name)
							     : NULL;
}

static struct callee exit_of(struct binary *binary, uint64_t start, struct binary *reached)
{
	const struct function *function = functions_find(&binary->functions, start);
	struct callee callee = {0};
	if (function->piece.start != start)
		return callee;
	g_autoptr(GArray) code = decode_range(binary->file, start, function->piece.end);
	for_each (const struct instruction, at, code) {
		bool leaves =
			at->slot ||
			(at->target && (at->target < start || at->target >= function->piece.end));
		if ((at->flow != FLOW_JUMP && at->flow != FLOW_BRANCH) || !leaves)
			continue;
		const struct import *target = import_of(binary, at);
		const char *import = name_of_import(binary, target);
		if (import && reached && !symbol_table_defines(&reached->symbols, target->name))
			continue;
		callee = callee.exit
				 ? (struct callee){import == callee.import ? import : NULL, start}
				 : (struct callee){import, at->address};
	}
	return callee;
}

struct callee binary_callee(struct binary *binary, uint64_t elf_pc, struct binary *reached)
{
	struct instruction call;
	if (!decode_call_before(binary->file, elf_pc + 1, &call))
		return (struct callee){0};
	const struct import *import = import_of(binary, &call);
	const char *name = name_of_import(binary, import);
	return name ? (struct callee){name, 0}
		    : exit_of(binary, import ? import->definition : call.target, reached);
}

// Names the function that an instruction calls or jumps to, unless it is the one that holds it.
static void append_target(struct binary *binary, const struct function *function,
			  const struct instruction *instruction, GString *text)
{
	const struct import *import = g_hash_table_lookup(binary->symbols.imports.slots,
							  GSIZE_TO_POINTER(instruction->slot));
	if (import && import->name) {
		g_string_append_printf(text, " <%s>", shown_name(binary, import->name));
	} else if (instruction->target) {
		const struct function *callee =
			functions_find(&binary->functions, instruction->target);
		if (callee != function || instruction->flow == FLOW_CALL)
			g_string_append_printf(text, " <%s>", callee->symbol.routine.name);
	}
}

GArray *binary_disassemble(struct binary *binary, const struct symbol *symbol)
{
	struct function *function = functions_find(&binary->functions, symbol->start);
	GArray *listing = g_array_new(FALSE, FALSE, sizeof(struct code_instruction));
	g_autoptr(GArray) code =
		decode_range(binary->file, function->piece.start, function->piece.end);
	g_autoptr(GString) text = g_string_new("");
	for_each (const struct instruction, at, code) {
		decode_format(binary->file, at, g_string_truncate(text, 0));
		append_target(binary, function, at, text);
		struct line_row row =
			lines_find(&binary->lines, function->source.unit, at->address);
		const struct code_loop *loop =
			range_map_value(loops_of(binary, function)->by_address, at->address);
		struct code_instruction instruction = {
			at->address,
			g_string_chunk_insert_const(binary->strings, text->str),
			row.file,
			row.line,
			loop ? loop->depth : 0,
			at->flow == FLOW_CALL ? 0 : at->target,
			at->flow == FLOW_NEXT || at->flow == FLOW_CALL || at->flow == FLOW_BRANCH};
		g_array_append_val(listing, instruction);
	}
	return listing;
}
