#include "aggregate/places/embedded.h"

#include "analysis/summaries/summarize.h"

enum {
	MOST_SOURCE_BYTES = 64 << 20,
	MOST_FUNCTIONS = 50,
	MOST_INSTRUCTIONS = 200000
};
// A function with less of the time is not worth its disassembly.
static const double LEAST_SHARE = 0.001;

void embed_sources(struct places *places)
{
	struct profile *profile = places->profile;
	g_autoptr(GPtrArray) lines = rows_of_view(profile, VIEW_LINES);
	size_t kept = 0;
	for (guint i = 0; i < lines->len; i++) {
		const struct row_key *key = &((struct row *)lines->pdata[i])->key;
		struct source_file *file = source_file_at(profile, key->file);
		if (file->text || file->problem)
			continue;
		if (kept > MOST_SOURCE_BYTES) {
			file->problem = "not kept, as hotter files filled the limit of 64 MiB";
			continue;
		}
		places_source(places, key->file, function_at(profile, key->function)->module);
		if (file->text)
			kept += g_bytes_get_size(file->text);
	}
}

DEFINE_ORDER(by_address, struct function_piece, item->symbol->start)
DEFINE_ORDER_THEN(by_function_and_address, struct function_piece, item->function, by_address)

static void keep_piece(struct places *places, const struct function_piece *piece)
{
	struct profile *profile = places->profile;
	int module = function_at(profile, piece->function)->module;
	g_autoptr(GArray) code =
		binary_disassemble(places_module_source(places, module)->binary, piece->symbol);
	for (guint i = 0; i < code->len; i++) {
		const struct code_instruction *found =
			&g_array_index(code, struct code_instruction, i);
		struct instruction instruction = {piece->function,
						  (int64_t)found->address,
						  profile_intern(profile, found->text),
						  places_file(places, found->file),
						  found->line,
						  found->loop_depth};
		profile_add(profile, TABLE_INSTRUCTIONS, &instruction);
	}
}

void embed_instructions(struct places *places)
{
	struct profile *profile = places->profile;
	g_autoptr(GPtrArray) functions = rows_of_view(profile, VIEW_FUNCTIONS);
	g_array_sort(places->pieces, by_function_and_address);
	double all = 0;
	for (guint i = 0; i < functions->len; i++)
		all += ((struct row *)functions->pdata[i])->time.self;
	for (guint i = 0, kept = 0; i < functions->len && kept < MOST_FUNCTIONS; i++) {
		const struct row *row = functions->pdata[i];
		if (row->time.self < LEAST_SHARE * all ||
		    profile_count(profile, TABLE_INSTRUCTIONS) > MOST_INSTRUCTIONS)
			break;
		kept += function_at(profile, row->key.function)->kind == FUNCTION_CODE;
		for_each (const struct function_piece, piece, places->pieces)
			if (piece->function == row->key.function)
				keep_piece(places, piece);
	}
}
