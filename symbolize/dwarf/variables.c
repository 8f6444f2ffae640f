#include "symbolize/dwarf/variables.h"

#include "base/arrays.h"
#include "format/raw.h"

#include <dwarf.h>

enum {
	MOST_LEVELS = 8, // of members and bases; std::vector alone has four
	MOST_FOUND = 1024,
};

// An address of 0 is not known.
struct place {
	uint64_t address;
	bool is_value; // the variable holds this address, and is itself in a register or nowhere
};

struct walk {
	const struct variable_search *search;
	uint64_t frame_base;
	const char *separator; // of a member from its object
};

static uint64_t held_at(const struct walk *walk, uint64_t place)
{
	for_each (const struct held_address, held, walk->search->held)
		if (held->place == place)
			return held->address;
	return 0;
}

static uint64_t offset_from(uint64_t address, uint64_t offset)
{
	return address ? address + offset : 0;
}

// Of a split unit too, which has an index in place of an address.
static uint64_t static_address(Dwarf_Attribute *attribute, const Dwarf_Op *operation)
{
	Dwarf_Attribute indexed;
	Dwarf_Addr address = 0;
	if (operation->atom == DW_OP_addr)
		return operation->number;
	return dwarf_getlocation_attr(attribute, operation, &indexed) ||
			       dwarf_formaddr(&indexed, &address)
		       ? 0
		       : address;
}

// Knows only the operations that lead from one address to another. `object` is DWARF's word for
// what an array's descriptor is evaluated for.
static struct place evaluate(const struct walk *walk, Dwarf_Die *entry, unsigned name,
			     uint64_t object)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *all;
	size_t count;
	struct place place = {0};
	if (!dwarf_attr(entry, name, &attribute) ||
	    dwarf_getlocation_addr(&attribute, walk->search->pc, &all, &count, 1) < 1)
		return place;
	for (const Dwarf_Op *at = all; at < all + count && at->atom != DW_OP_piece; at++) {
		unsigned atom = at->atom;
		if (atom == DW_OP_deref)
			place.address = held_at(walk, place.address);
		else if (atom == DW_OP_plus_uconst)
			place.address = offset_from(place.address, at->number);
		else if (atom == DW_OP_stack_value)
			place.is_value = true;
		else if (at > all) // all others push a value
			return (struct place){0};
		else if (atom >= DW_OP_reg0 && atom <= DW_OP_reg31)
			place = (struct place){
				held_at(walk, RAW_FIRST_REGISTER + atom - DW_OP_reg0), true};
		else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
			place.address = offset_from(
				held_at(walk, RAW_FIRST_REGISTER + atom - DW_OP_breg0), at->number);
		else if (atom == DW_OP_addr || atom == DW_OP_addrx || atom == DW_OP_GNU_addr_index)
			place.address =
				offset_from(static_address(&attribute, at), walk->search->bias);
		else if (atom == DW_OP_fbreg)
			place.address = offset_from(walk->frame_base, at->number);
		else if (atom == DW_OP_call_frame_cfa)
			place.address = held_at(walk, RAW_FRAME_TOP);
		else if (atom == DW_OP_push_object_address)
			place.address = object;
	}
	return place;
}

// Without typedefs and qualifiers.
static bool type_of(Dwarf_Die *entry, Dwarf_Die *type)
{
	Dwarf_Attribute attribute;
	return dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &attribute), type) &&
	       !dwarf_peel_type(type, type);
}

static bool is_structure(Dwarf_Die *type)
{
	return dwarf_tag(type) == DW_TAG_structure_type || dwarf_tag(type) == DW_TAG_class_type;
}

// Of what an array holds or a pointer points to.
static uint64_t element_size(Dwarf_Die *type)
{
	Dwarf_Die inner = *type;
	Dwarf_Word size;
	for (int level = 0; level < MOST_LEVELS && type_of(&inner, &inner); level++)
		if (dwarf_tag(&inner) != DW_TAG_array_type)
			return dwarf_aggregate_size(&inner, &size) ? 0 : size;
	return 0;
}

static void add(const struct walk *walk, const char *name, Dwarf_Die *type, uint64_t start,
		uint64_t size)
{
	if (!start || !*name)
		return;
	struct code_variable variable = {g_string_chunk_insert_const(walk->search->strings, name),
					 start, size, element_size(type)};
	g_array_append_val(walk->search->found, variable);
}

static void add_data(const struct walk *walk, const char *name, Dwarf_Die *type, struct place place,
		     int level);

// A library's own members, whose names begin with an underscore, go by the name of their object.
static void add_members(const struct walk *walk, const char *name, Dwarf_Die *type,
			struct place place, int level)
{
	Dwarf_Die member, inner;
	for (int end = dwarf_child(type, &member); !end; end = dwarf_siblingof(&member, &member)) {
		uint64_t offset = entry_number(&member, DW_AT_data_member_location);
		if (!dwarf_hasattr(&member, DW_AT_data_member_location) ||
		    (place.is_value && offset) || !type_of(&member, &inner))
			continue;
		const char *own = entry_string(&member, DW_AT_name);
		g_autofree char *whole =
			!own || *own == '_'
				? g_strdup(name)
				: g_strconcat(name, *name ? walk->separator : "", own, NULL);
		add_data(walk, whole, &inner,
			 (struct place){place.address + offset, place.is_value}, level + 1);
	}
}

static void add_data(const struct walk *walk, const char *name, Dwarf_Die *type, struct place place,
		     int level)
{
	int tag = dwarf_tag(type);
	Dwarf_Die target;
	Dwarf_Word size = 0;
	if (!place.address || level > MOST_LEVELS || walk->search->found->len > MOST_FOUND)
		return;
	if (is_structure(type)) {
		add_members(walk, name, type, place, level);
	} else if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type) {
		uint64_t address = place.is_value ? place.address : held_at(walk, place.address);
		add(walk, name, type, address, 0);
		if (level < 2 && type_of(type, &target) && is_structure(&target))
			add_data(walk, name, &target, (struct place){address, false}, level + 1);
	} else if (tag == DW_TAG_array_type && dwarf_hasattr(type, DW_AT_data_location)) {
		// A descriptor that was split into registers begins with its data's address.
		add(walk, name, type,
		    place.is_value
			    ? place.address
			    : evaluate(walk, type, DW_AT_data_location, place.address).address,
		    0);
	} else if (!place.is_value && (tag == DW_TAG_array_type || !level)) {
		add(walk, name, type, place.address, dwarf_aggregate_size(type, &size) ? 0 : size);
	}
}

static void add_block(const struct walk *walk, Dwarf_Die *block, int level)
{
	Dwarf_Die entry, type;
	for (int end = level > MOST_LEVELS || dwarf_child(block, &entry); !end;
	     end = dwarf_siblingof(&entry, &entry)) {
		int tag = dwarf_tag(&entry);
		if (tag == DW_TAG_common_block ||
		    (tag == DW_TAG_lexical_block && dwarf_haspc(&entry, walk->search->pc) > 0))
			add_block(walk, &entry, level + 1);
		if ((tag != DW_TAG_variable && tag != DW_TAG_formal_parameter) ||
		    !type_of(&entry, &type))
			continue;
		const char *name = entry_string(&entry, DW_AT_name);
		if (name && g_ascii_isalpha(*name))
			add_data(walk, g_str_equal(name, "this") ? "" : name, &type,
				 evaluate(walk, &entry, DW_AT_location, 0), 0);
	}
}

void variables_find(const struct variable_search *search, struct scope *scope)
{
	struct scope *function = scope;
	while (function->parent)
		function = function->parent;
	struct walk walk = {
		search, 0, language_of_unit(&function->unit->root) == LANGUAGE_FORTRAN ? "%" : "."};
	walk.frame_base = evaluate(&walk, &function->entry, DW_AT_frame_base, 0).address;
	for (; scope; scope = scope->parent)
		add_block(&walk, &scope->entry, 0);
}
