#include "symbolize/dwarf/routines.h"

#include <dwarf.h>
#include <string.h>

#include "symbolize/names/names.h"

enum {
	MAX_LINKS = 32 // in a chain of references or parents, which damage could make endless
};

void routines_init(struct routines *routines, struct lines *lines, struct symbol_table *symbols)
{
	*routines = (struct routines){
		lines, symbols, g_hash_table_new_full(NULL, NULL, NULL, g_free),
		elf_file_section(symbols->file, ".go.buildinfo", &(GElf_Shdr){0})};
}

void routines_deinit(struct routines *routines)
{
	g_hash_table_unref(routines->known);
}

const char *entry_string(Dwarf_Die *entry, unsigned attribute_name)
{
	Dwarf_Attribute attribute;
	return dwarf_formstring(dwarf_attr_integrate(entry, attribute_name, &attribute));
}

int entry_number(Dwarf_Die *entry, unsigned attribute_name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;
	if (dwarf_formudata(dwarf_attr_integrate(entry, attribute_name, &attribute), &number))
		return 0;
	return number <= INT_MAX ? (int)number : 0;
}

bool entry_flag(Dwarf_Die *entry, unsigned attribute_name)
{
	Dwarf_Attribute attribute;
	bool flag;
	return !dwarf_formflag(dwarf_attr_integrate(entry, attribute_name, &attribute), &flag) &&
	       flag;
}

static bool follow(Dwarf_Die *entry, unsigned attribute_name)
{
	Dwarf_Attribute attribute;
	Dwarf_Die target;
	if (!dwarf_formref_die(dwarf_attr(entry, attribute_name, &attribute), &target))
		return false;
	*entry = target;
	return true;
}

// The entry that stands where the source declares it: in its class, namespace or module.
static Dwarf_Die declaration_of(const Dwarf_Die *entry)
{
	Dwarf_Die die = *entry;
	for (int i = 0; i < MAX_LINKS; i++)
		if (!follow(&die, DW_AT_abstract_origin) && !follow(&die, DW_AT_specification) &&
		    !follow(&die, DW_AT_signature))
			break;
	return die;
}

static bool go_to_parent(struct routines *routines, Dwarf_Die *entry)
{
	Dwarf_Die declaration = declaration_of(entry);
	return units_find_parent(routines->lines->units, &declaration, entry);
}

// With LTO the code is in a made-up unit, and only the declaration is in that of its source.
static Dwarf_Die *source_unit(struct routines *routines, struct unit *unit, Dwarf_Die *entry)
{
	if (!unit || !entry)
		return unit ? &unit->root : NULL;
	struct unit *home = units_holding(routines->lines->units, declaration_of(entry).cu);
	return dwarf_hasattr(&home->root, DW_AT_producer) ? &home->root : &unit->root;
}

const char *routine_producer(struct routines *routines, struct unit *unit, Dwarf_Die *entry)
{
	const char *own = entry_string(&unit->root, DW_AT_producer);
	if (own && !g_str_has_prefix(own, "GNU GIMPLE"))
		return own;
	return entry_string(source_unit(routines, unit, entry), DW_AT_producer);
}

enum language language_of_unit(Dwarf_Die *root)
{
	switch (root ? entry_number(root, DW_AT_language) : 0) {
	case 0:
	case DW_LANG_Mips_Assembler:
		return LANGUAGE_UNKNOWN;
	case DW_LANG_Fortran77:
	case DW_LANG_Fortran90:
	case DW_LANG_Fortran95:
	case DW_LANG_Fortran03:
	case DW_LANG_Fortran08:
	case 0x2d: // Fortran 2018
		return LANGUAGE_FORTRAN;
	case DW_LANG_C_plus_plus:
	case 0x19: // C++03
	case DW_LANG_C_plus_plus_11:
	case DW_LANG_C_plus_plus_14:
	case 0x2a: // C++17
	case 0x2b: // C++20
		return LANGUAGE_CXX;
	case DW_LANG_Go:
		return LANGUAGE_GO;
	default:
		return LANGUAGE_C;
	}
}

static const char *mangled_name_of(Dwarf_Die *entry)
{
	const char *name = entry_string(entry, DW_AT_linkage_name);
	if (!name)
		name = entry_string(entry, DW_AT_MIPS_linkage_name);
	return name && name_is_mangled(name) ? name : NULL;
}

static bool is_class(Dwarf_Die *entry)
{
	int tag = dwarf_tag(entry);
	return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

static struct name fortran_name(struct routines *routines, Dwarf_Die die, const char *own)
{
	bool is_contained = false;
	for (int i = 0; i < MAX_LINKS && go_to_parent(routines, &die); i++) {
		if (dwarf_tag(&die) == DW_TAG_module)
			return name_from_fortran(entry_string(&die, DW_AT_name), own, is_contained);
		is_contained = true;
	}
	return name_from_fortran(NULL, own, is_contained);
}

// Spells out a name that has no mangled form, from the entries around it.
static struct name cxx_name(struct routines *routines, Dwarf_Die die, const char *own)
{
	g_autoptr(GString) spelling = g_string_new(own);
	bool is_external = entry_flag(&die, DW_AT_external);
	for (int i = 0; i < MAX_LINKS && go_to_parent(routines, &die); i++) {
		if (i == 0 && is_external && !is_class(&die))
			break; // extern "C"
		const char *mangled = mangled_name_of(&die);
		struct name outer = name_from_mangled(mangled ? mangled : "");
		Dwarf_Die declaration = declaration_of(&die);
		const char *part = outer.text ? outer.text : entry_string(&declaration, DW_AT_name);
		if (!part && is_class(&die))
			part = g_str_has_prefix(spelling->str, "operator()") ? "{lambda}"
									     : "{unnamed type}";
		if (part && !name_is_outlined(part))
			g_string_prepend(g_string_prepend(spelling, "::"), part);
		bool is_whole = outer.text;
		name_clear(&outer);
		if (is_whole)
			break;
	}
	return name_from_cxx(spelling->str);
}

// The tag of what holds a C++ routine, looking through lambdas; 0 if DWARF does not say.
static int holder_tag(struct routines *routines, Dwarf_Die die)
{
	for (int i = 0; i < MAX_LINKS && go_to_parent(routines, &die); i++) {
		Dwarf_Die declaration = declaration_of(&die);
		if (dwarf_tag(&die) == DW_TAG_namespace ||
		    (is_class(&die) && dwarf_hasattr(&declaration, DW_AT_name)))
			return dwarf_tag(&die);
	}
	return 0;
}

// Takes over `name`.
static void set_name(struct routines *routines, struct routine *routine, struct name name,
		     Dwarf_Die *entry)
{
	if (name.qualifier && !name.is_in_scope) {
		int tag = entry ? holder_tag(routines, *entry) : 0;
		name.is_in_scope = tag ? tag != DW_TAG_namespace
				       : symbol_table_has_class(routines->symbols, name.qualifier);
	}
	GStringChunk *strings = routines->lines->strings;
	routine->name = name.text ? g_string_chunk_insert_const(strings, name.text) : NULL;
	routine->scope =
		name.is_in_scope ? g_string_chunk_insert_const(strings, name.qualifier) : NULL;
	name_clear(&name);
}

static struct name name_of(struct routines *routines, struct unit *unit, Dwarf_Die *entry)
{
	const char *mangled = mangled_name_of(entry), *own = entry_string(entry, DW_AT_name);
	g_autofree char *base = linker_name_base(mangled ? mangled : "");
	struct name name = name_from_mangled(base);
	if (name.text || !own || !*own)
		return name;
	enum language language = language_of_unit(source_unit(routines, unit, entry));
	if (language == LANGUAGE_GO)
		return (struct name){.text = g_strdup(own)};
	if (language == LANGUAGE_C || name_is_outlined(own))
		return name_from_linker(own, language == LANGUAGE_FORTRAN);
	return language == LANGUAGE_FORTRAN ? fortran_name(routines, *entry, own)
					    : cxx_name(routines, *entry, own);
}

// gcc nests an OpenMP body in the routine that holds it.
static Dwarf_Die written_routine(struct routines *routines, Dwarf_Die die)
{
	for (int i = 0; i < MAX_LINKS && name_is_outlined(entry_string(&die, DW_AT_name)); i++) {
		Dwarf_Die parent = die;
		if (!go_to_parent(routines, &parent) || dwarf_tag(&parent) != DW_TAG_subprogram)
			break;
		die = parent;
	}
	return die;
}

struct routine routine_from_entry(struct routines *routines, struct unit *unit, Dwarf_Die *entry)
{
	Dwarf_Die die = *entry;
	if (dwarf_tag(&die) == DW_TAG_inlined_subroutine)
		follow(&die, DW_AT_abstract_origin);
	struct routine *routine = g_hash_table_lookup(routines->known, die.addr);
	if (routine)
		return *routine;
	routine = g_new0(struct routine, 1);
	g_hash_table_insert(routines->known, die.addr, routine);

	die = written_routine(routines, die);
	set_name(routines, routine, name_of(routines, unit, &die), &die);
	// gcc gives the place of a lambda only for its class.
	if (!entry_number(&die, DW_AT_decl_line) &&
	    !(go_to_parent(routines, &die) && is_class(&die)))
		return *routine;
	routine->file = lines_file_of(routines->lines, &die, DW_AT_decl_file);
	routine->line = routine->file ? entry_number(&die, DW_AT_decl_line) : 0;
	return *routine;
}

struct routine routine_from_symbol(struct routines *routines, const char *linker_name,
				   struct unit *unit, Dwarf_Die *entry)
{
	struct routine routine = {0};
	enum language language = language_of_unit(source_unit(routines, unit, entry));
	if (entry)
		routine = routine_from_entry(routines, unit, entry);
	// In C the symbol is the better alias; in C++ it is whole even after -g1.
	if (routine.name &&
	    (language == LANGUAGE_FORTRAN || language == LANGUAGE_GO || mangled_name_of(entry)))
		return routine;
	if (!entry && routines->has_go && strchr(linker_name, '.')) {
		routine.name = g_string_chunk_insert_const(routines->lines->strings, linker_name);
		return routine;
	}

	g_autofree char *base = linker_name_base(linker_name);
	const char *alias = NULL;
	if (base[0] == '_' && base[1] != 'Z' && strchr(linker_name, '.'))
		alias = symbol_table_alias(routines->symbols, base); // __libc_malloc.cold
	bool maybe_fortran = language == LANGUAGE_FORTRAN || language == LANGUAGE_UNKNOWN || !entry;
	struct name name = name_from_linker(alias ? alias : linker_name, maybe_fortran);
	if (routine.name && (name.text[0] == '.' || strcmp(name.text, routine.name) == 0))
		name_clear(&name);
	else
		set_name(routines, &routine, name, entry);
	return routine;
}
