#include "symbolize/dwarf/units.h"

#include <dwarf.h>
#include <stdlib.h>

enum {
	MAX_NESTING = 200,
	NO_PARENT = -1,
};

struct entry {
	Dwarf_Die die;
	int parent;
};

void units_add_ranges(const struct units *units, Dwarf_Die *entry, GArray *map, void *value)
{
	Dwarf_Addr base, start, end;
	for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;)
		if (start && range_map_find(units->code, start))
			range_map_add(map, start, end, value);
}

static void unit_destroy(void *data)
{
	struct unit *unit = data;
	g_clear_pointer(&unit->entries, g_array_unref);
	g_clear_pointer(&unit->functions, g_array_unref);
	g_free(unit);
}

struct unit *units_holding(struct units *units, Dwarf_CU *handle)
{
	struct unit *unit = g_hash_table_lookup(units->by_handle, handle);
	if (unit)
		return unit;
	unit = g_new0(struct unit, 1);
	dwarf_cu_die(handle, &unit->head, NULL, NULL, NULL, NULL, NULL, NULL);
	unit->root = unit->head;
	g_ptr_array_add(units->all, unit);
	g_hash_table_insert(units->by_handle, handle, unit);
	return unit;
}

void units_init(struct units *units, struct debug_files *files, const struct elf_file *binary)
{
	*units = (struct units){
		.files = files,
		.code = binary->code,
		.by_address = range_map_create(),
		.by_handle = g_hash_table_new(NULL, NULL),
		.all = g_ptr_array_new_with_free_func(unit_destroy),
	};
	if (!files->dwarf)
		return;
	// The units' own ranges serve for all compilers; clang writes no .debug_aranges.
	Dwarf_CU *handle = NULL;
	uint8_t type;
	int status;
	while (!(status = dwarf_get_units(files->dwarf, handle, &handle, NULL, &type, NULL, NULL)))
		if (type == DW_UT_compile || type == DW_UT_skeleton) {
			struct unit *unit = units_holding(units, handle);
			units_add_ranges(units, &unit->head, units->by_address, unit);
		}
	if (status < 0)
		debug_files_complain(files, "its debug information is damaged (%s); build it again",
				     dwarf_errmsg(-1));
	range_map_seal(units->by_address);
}

void units_deinit(struct units *units)
{
	g_array_unref(units->by_address);
	g_hash_table_unref(units->by_handle);
	g_ptr_array_unref(units->all);
}

static int add_entry(struct unit *unit, const Dwarf_Die *die, int parent)
{
	struct entry entry = {*die, parent};
	g_array_append_val(unit->entries, entry);
	return (int)unit->entries->len - 1;
}

// Damaged sibling links could lead to one entry again and again, so the walk only moves forward.
static bool is_ahead(const struct unit *unit, const Dwarf_Die *die)
{
	size_t count = unit->entries->len;
	return !count || g_array_index(unit->entries, struct entry, count - 1).die.addr < die->addr;
}

static void index_children(struct units *units, struct unit *unit, Dwarf_Die *holder, int parent,
			   int depth)
{
	Dwarf_Die die;
	if (depth > MAX_NESTING || dwarf_child(holder, &die))
		return;
	do {
		if (!is_ahead(unit, &die))
			return;
		int index = parent;
		switch (dwarf_tag(&die)) {
		case DW_TAG_subprogram:
			index = add_entry(unit, &die, parent);
			if (dwarf_hasattr(&die, DW_AT_low_pc) || dwarf_hasattr(&die, DW_AT_ranges))
				units_add_ranges(units, &die, unit->functions,
						 GINT_TO_POINTER(index));
			break;
		case DW_TAG_namespace:
		case DW_TAG_module:
		case DW_TAG_class_type:
		case DW_TAG_structure_type:
		case DW_TAG_union_type:
			index = add_entry(unit, &die, parent);
			break;
		case DW_TAG_lexical_block:
			break;
		default:
			continue;
		}
		index_children(units, unit, &die, index, depth + 1);
	} while (dwarf_siblingof(&die, &die) == 0);
}

static void index_unit(struct units *units, struct unit *unit)
{
	if (unit->entries)
		return;
	unit->entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
	unit->functions = range_map_create();
	Dwarf_Die split;
	if (debug_files_split_unit(units->files, &unit->head, &split)) {
		unit->root = split;
		g_hash_table_insert(units->by_handle, split.cu, unit);
	}
	index_children(units, unit, &unit->root, NO_PARENT, 0);
	range_map_seal(unit->functions);
}

bool units_find_function(struct units *units, struct unit *unit, uint64_t address,
			 Dwarf_Die *function)
{
	index_unit(units, unit);
	const struct range *range = range_map_find(unit->functions, address);
	if (range)
		*function =
			g_array_index(unit->entries, struct entry, GPOINTER_TO_INT(range->value))
				.die;
	return range;
}

DEFINE_ORDER(by_position, struct entry, item->die.addr)

bool units_find_parent(struct units *units, const Dwarf_Die *entry, Dwarf_Die *parent)
{
	struct unit *unit = units_holding(units, entry->cu);
	index_unit(units, unit);
	if (!unit->entries->len)
		return false;
	const struct entry *found = bsearch(&(struct entry){.die = *entry}, unit->entries->data,
					    unit->entries->len, sizeof(struct entry), by_position);
	if (!found || found->parent == NO_PARENT)
		return false;
	*parent = g_array_index(unit->entries, struct entry, found->parent).die;
	return true;
}
