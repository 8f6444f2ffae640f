#include "symbolize/dwarf/scopes.h"

#include <dwarf.h>

enum {
	MAX_NESTING = 200
};

struct scope *scope_create(struct unit *unit, const Dwarf_Die *function)
{
	struct scope *scope = g_new0(struct scope, 1);
	scope->unit = unit;
	scope->entry = *function;
	return scope;
}

void scope_destroy(struct scope *scope)
{
	if (scope && scope->children) {
		g_ptr_array_unref(scope->children);
		g_array_unref(scope->by_address);
	}
	g_free(scope);
}

static void add_call(struct scope *scope, struct lines *lines, Dwarf_Die *entry)
{
	struct scope *call = scope_create(scope->unit, entry);
	call->parent = scope;
	call->depth = scope->depth + 1;
	int line = entry_number(entry, DW_AT_call_line);
	call->call_file = line ? lines_file_of(lines, entry, DW_AT_call_file) : NULL;
	call->call_line = call->call_file ? line : 0;
	g_ptr_array_add(scope->children, call);
	units_add_ranges(lines->units, entry, scope->by_address, call);
}

// `reached` keeps the walk moving forward, whatever damaged sibling links say.
static void read_calls(struct scope *scope, struct lines *lines, Dwarf_Die *block, int depth,
		       void **reached)
{
	Dwarf_Die die;
	if (depth > MAX_NESTING || dwarf_child(block, &die))
		return;
	do {
		if (die.addr <= *reached)
			return;
		*reached = die.addr;
		int tag = dwarf_tag(&die);
		if (tag == DW_TAG_inlined_subroutine)
			add_call(scope, lines, &die);
		else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
			 tag == DW_TAG_catch_block)
			read_calls(scope, lines, &die, depth + 1, reached);
	} while (dwarf_siblingof(&die, &die) == 0);
}

const GPtrArray *scope_children(struct scope *scope, struct lines *lines)
{
	if (!scope->children) {
		scope->children = g_ptr_array_new_with_free_func((GDestroyNotify)scope_destroy);
		scope->by_address = range_map_create();
		void *reached = scope->entry.addr;
		read_calls(scope, lines, &scope->entry, scope->depth, &reached);
		range_map_seal(scope->by_address);
	}
	return scope->children;
}

struct scope *scope_find(struct scope *scope, struct lines *lines, uint64_t address)
{
	for (;;) {
		scope_children(scope, lines);
		struct scope *call = range_map_value(scope->by_address, address);
		if (!call)
			return scope;
		scope = call;
	}
}
