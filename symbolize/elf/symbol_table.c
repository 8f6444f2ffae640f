#include "symbolize/elf/symbol_table.h"

#include <string.h>

#include "symbolize/elf/eh_frame.h"
#include "symbolize/names/names.h"

struct elf_symbol {
	const char *name;
	uint64_t address, size;
	bool is_code, is_local;
};

static bool read_symbols(struct symbol_table *table, Elf *elf, unsigned type)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	do
		section = elf_nextscn(elf, section);
	while (section && !(gelf_getshdr(section, &header) && header.sh_type == type));
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	if (!data)
		return false;

	GElf_Sym raw;
	for (int i = 1; gelf_getsym(data, i, &raw); i++) {
		struct elf_symbol symbol = {.name = elf_strptr(elf, header.sh_link, raw.st_name),
					    .address = raw.st_value,
					    .size = raw.st_size,
					    .is_local = GELF_ST_BIND(raw.st_info) == STB_LOCAL};
		if (!symbol.name || !*symbol.name || raw.st_shndx == SHN_UNDEF ||
		    raw.st_shndx == SHN_ABS)
			continue;
		// Assembly often leaves out the type, but a local name without one is a mere label.
		int kind = GELF_ST_TYPE(raw.st_info);
		symbol.is_code = (kind == STT_FUNC || kind == STT_GNU_IFUNC ||
				  (kind == STT_NOTYPE && !symbol.is_local)) &&
				 range_map_find(table->file->code, symbol.address);
		g_array_append_val(table->symbols, symbol);
	}
	return true;
}

// Lower is better: malloc before __libc_malloc, MPI_Send before PMPI_Send.
static size_t obscurity(const struct elf_symbol *symbol)
{
	size_t length = strcspn(symbol->name, "@");
	return strspn(symbol->name, "_") << 24 | (size_t)symbol->is_local << 20 | length;
}

static int compare_symbols(const void *left, const void *right)
{
	const struct elf_symbol *a = left, *b = right;
	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	size_t a_rank = obscurity(a), b_rank = obscurity(b);
	if (a_rank != b_rank)
		return a_rank < b_rank ? -1 : 1;
	return strcmp(a->name, b->name);
}

static void index_sized(struct symbol_table *table)
{
	for_each (const struct elf_symbol, symbol, table->symbols)
		if (symbol->is_code)
			range_map_add(table->named, symbol->address, symbol->address + symbol->size,
				      (void *)symbol->name);
	range_map_seal(table->named);
}

// The widest range around `address` that crosses no boundary of a section, function or stub.
static struct range unnamed_range(const struct symbol_table *table, uint64_t address)
{
	const struct range *section = range_map_find(table->file->code, address);
	if (!section)
		return (struct range){.start = address, .end = address};
	struct range bounds = *section;
	const struct range *function = range_map_find(table->unwound, address);
	if (function) {
		bounds.start = MAX(bounds.start, function->start);
		bounds.end = MIN(bounds.end, function->end);
	}
	range_map_narrow(table->unwound, address, &bounds);
	range_map_narrow(table->named, address, &bounds);
	range_map_narrow(table->imports.stubs, address, &bounds);
	return bounds;
}

static void index_unsized(struct symbol_table *table)
{
	for_each (const struct elf_symbol, symbol, table->symbols)
		if (symbol->is_code && !symbol->size)
			range_map_add(table->unsized, symbol->address,
				      unnamed_range(table, symbol->address).end,
				      (void *)symbol->name);
	range_map_seal(table->unsized);
}

void symbol_table_init(struct symbol_table *table, const struct elf_file *file,
		       const struct debug_files *debug_files)
{
	*table = (struct symbol_table){
		.file = file,
		.symbols = g_array_new(FALSE, FALSE, sizeof(struct elf_symbol)),
		.named = range_map_create(),
		.unsized = range_map_create(),
		.unwound = eh_frame_ranges(file),
	};
	imports_init(&table->imports, file);
	if (!(debug_files->separate &&
	      read_symbols(table, debug_files->separate->elf, SHT_SYMTAB)) &&
	    !read_symbols(table, file->elf, SHT_SYMTAB)) {
		read_symbols(table, file->elf, SHT_DYNSYM);
		read_symbols(table, debug_files->symbols, SHT_SYMTAB);
	}
	g_array_sort(table->symbols, compare_symbols);
	index_sized(table);
	index_unsized(table);
}

void symbol_table_deinit(struct symbol_table *table)
{
	imports_deinit(&table->imports);
	g_array_unref(table->symbols);
	g_array_unref(table->named);
	g_array_unref(table->unsized);
	g_array_unref(table->unwound);
	g_clear_pointer(&table->by_name, g_hash_table_unref);
	g_clear_pointer(&table->classes, g_hash_table_unref);
}

static struct piece find_named(const struct symbol_table *table, uint64_t address)
{
	const struct range *found = range_map_find(table->named, address);
	if (found)
		return (struct piece){found->start, found->end, found->value, NULL};
	found = range_map_find(table->unsized, address);
	struct range bounds = found ? *found : unnamed_range(table, address);
	range_map_narrow(table->unsized, address, &bounds);
	return (struct piece){bounds.start, bounds.end, bounds.value, NULL};
}

struct piece symbol_table_find(const struct symbol_table *table, uint64_t address)
{
	const struct range *stub = range_map_find(table->imports.stubs, address);
	if (!stub)
		return find_named(table, address);
	const struct import *import = stub->value;
	const char *name =
		import->name ? import->name : find_named(table, import->definition).linker_name;
	return (struct piece){stub->start, stub->end, name, import};
}

struct piece symbol_table_find_data(const struct symbol_table *table, uint64_t address)
{
	const int most_passed = 8; // labels and aliases that lie in it
	int end = (int)count_leading(const struct elf_symbol, table->symbols,
				     item->address <= address);
	for (int i = end - 1; i >= MAX(end - most_passed, 0); i--) {
		const struct elf_symbol *symbol =
			&g_array_index(table->symbols, struct elf_symbol, i);
		if (!symbol->is_code && address - symbol->address < symbol->size)
			return (struct piece){symbol->address, symbol->address + symbol->size,
					      symbol->name, NULL};
	}
	return (struct piece){0};
}

const char *symbol_table_alias(struct symbol_table *table, const char *linker_name)
{
	if (!table->by_name) {
		table->by_name = g_hash_table_new(g_str_hash, g_str_equal);
		for_each (struct range, range, table->named)
			g_hash_table_insert(table->by_name, range->value, range);
	}
	const struct range *range = g_hash_table_lookup(table->by_name, linker_name);
	return range ? find_named(table, range->start).linker_name : NULL;
}

bool symbol_table_defines(const struct symbol_table *table, const char *linker_name)
{
	size_t length = strlen(linker_name);
	for_each (const struct elf_symbol, symbol, table->symbols)
		if (!strncmp(symbol->name, linker_name, length) &&
		    (!symbol->name[length] || symbol->name[length] == '@'))
			return true;
	return false;
}

bool symbol_table_has_class(struct symbol_table *table, const char *name)
{
	if (!table->classes) {
		table->classes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
		for_each (const struct elf_symbol, symbol, table->symbols) {
			char *class = cxx_class_shown_by(symbol->name);
			if (class)
				g_hash_table_add(table->classes, class);
		}
	}
	return g_hash_table_contains(table->classes, name);
}
