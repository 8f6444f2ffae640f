#include "symbolize/loops/noreturn.h"

#include "base/none.h"

#include <string.h>

enum {
	// Routines that report an error and stop are short, and longer ones are slow to decode.
	MAX_EXAMINED_SIZE = 4096
};

static const char *const known_names[] = {
	"abort",
	"exit",
	"_exit",
	"_Exit",
	"quick_exit",
	"pthread_exit",
	"*longjmp",
	"__longjmp_chk",
	"__assert*_fail",
	"__stack_chk_fail*",
	"__chk_fail",
	"__fortify_fail",
	"_Unwind_Resume",
	"__cxa_*throw*",
	"__cxa_bad_*",
	"__cxa_call_unexpected",
	"_ZSt9terminatev",
	"_ZSt*__throw_*",
	"_ZSt*__glibcxx_assert_fail*",
	"_gfortran_*stop_*",
	"_gfortran_runtime_error*",
	"_gfortran_os_error*",
	"_gfortran_abort",
};

static bool is_known(const char *name)
{
	for (size_t i = 0; name && i < G_N_ELEMENTS(known_names); i++)
		if ((*known_names[i] == *name || *known_names[i] == '*') &&
		    g_pattern_match_simple(known_names[i], name))
			return true;
	return false;
}

// A jump to the start of another function is a tail call; one into its middle, as to a cold part,
// or a conditional one, is taken for a path of the same error handling.
static bool has_no_way_out(const struct symbol_table *symbols, uint64_t address)
{
	struct piece piece = symbol_table_find(symbols, address);
	if (piece.start != address || piece.end - piece.start > MAX_EXAMINED_SIZE)
		return false;
	g_autoptr(GArray) code = decode_range(symbols->file, piece.start, piece.end);
	bool stops = false;
	for_each (const struct instruction, at, code) {
		bool leaves = at->flow == FLOW_JUMP &&
			      (at->target < piece.start || at->target >= piece.end);
		if (at->flow == FLOW_RETURN)
			return false;
		if (leaves) {
			struct piece other = symbol_table_find(symbols, at->target);
			if (other.start == at->target &&
			    !(other.linker_name && strstr(other.linker_name, ".cold")))
				return false;
		}
		stops |= at->flow == FLOW_CALL || at->flow == FLOW_TRAP;
	}
	return stops;
}

static bool never_returns(const struct symbol_table *symbols, const struct instruction *call)
{
	struct piece piece = {0};
	if (call->target)
		piece = symbol_table_find(symbols, call->target);
	const struct import *import =
		call->target
			? piece.stub
			: g_hash_table_lookup(symbols->imports.slots, GSIZE_TO_POINTER(call->slot));
	// A program may well call a routine of its own `err`.
	if (import && !import->definition &&
	    (!g_strcmp0(import->name, "err") || !g_strcmp0(import->name, "errx")))
		return true;
	if (import)
		return is_known(import->name) || has_no_way_out(symbols, import->definition);
	return is_known(piece.linker_name) || has_no_way_out(symbols, call->target);
}

bool noreturn_call(struct noreturn *noreturn, const struct instruction *call)
{
	uint64_t callee = call->target ? call->target : call->slot;
	int *verdict = INTERNED(&noreturn->verdicts, callee);
	if (*verdict == NONE)
		*verdict = callee && never_returns(noreturn->symbols, call);
	return *verdict;
}
