#include "sampler/dso.h"

#include <string.h>

#define VERSION_HIDDEN 0x8000

// The loader relocates these in place, except where the dynamic section is read-only (the vDSO).
static const void *table_address(const struct dso *dso, const ElfW(Dyn) * entry)
{
	uintptr_t address = entry->d_un.d_ptr;
	return (const void *)(address < dso->base ? address + dso->base : address);
}

void dso_init(struct dso *dso, const char *path, uintptr_t base, const ElfW(Dyn) * dynamic)
{
	const ElfW(Dyn) *soname = NULL;
	dso->path = path;
	dso->base = base;
	dso->is_ours = dynamic == _DYNAMIC;
	dso->symbols = NULL;
	dso->strings = NULL;
	dso->gnu_hash = dso->sysv_hash = NULL;
	dso->versions = NULL;
	dso->needs = NULL;
	dso->relocations = dso->call_relocations = NULL;
	dso->first_symbolic = dso->relocation_count = dso->call_count = 0;
	for (const ElfW(Dyn) *entry = dynamic; entry && entry->d_tag != DT_NULL; entry++) {
		if (entry->d_tag == DT_SYMTAB)
			dso->symbols = table_address(dso, entry);
		else if (entry->d_tag == DT_STRTAB)
			dso->strings = table_address(dso, entry);
		else if (entry->d_tag == DT_GNU_HASH)
			dso->gnu_hash = table_address(dso, entry);
		else if (entry->d_tag == DT_HASH)
			dso->sysv_hash = table_address(dso, entry);
		else if (entry->d_tag == DT_VERSYM)
			dso->versions = table_address(dso, entry);
		else if (entry->d_tag == DT_VERNEED)
			dso->needs = table_address(dso, entry);
		else if (entry->d_tag == DT_JMPREL)
			dso->call_relocations = table_address(dso, entry);
		else if (entry->d_tag == DT_PLTRELSZ)
			dso->call_count = entry->d_un.d_val / sizeof(ElfW(Rela));
		else if (entry->d_tag == DT_RELA)
			dso->relocations = table_address(dso, entry);
		else if (entry->d_tag == DT_RELASZ)
			dso->relocation_count = entry->d_un.d_val / sizeof(ElfW(Rela));
		else if (entry->d_tag == DT_RELACOUNT)
			dso->first_symbolic = entry->d_un.d_val;
		else if (entry->d_tag == DT_SONAME)
			soname = entry;
	}
	dso->soname = soname && dso->strings ? dso->strings + soname->d_un.d_val : "";
	if (!dso->symbols || !dso->strings)
		dso->gnu_hash = dso->sysv_hash = NULL;
}

static bool defines(const struct dso *dso, uint32_t index, const char *name)
{
	const ElfW(Sym) *symbol = &dso->symbols[index];
	return symbol->st_shndx != SHN_UNDEF && !strcmp(dso->strings + symbol->st_name, name);
}

struct gnu_table {
	uint32_t bucket_count, first_hashed;
	const uint32_t *buckets, *hashes; // the last hash of a bucket's run is odd
};

static struct gnu_table gnu_table(const uint32_t *header)
{
	const uint32_t *buckets = header + 4 + header[2] * (sizeof(ElfW(Addr)) / sizeof(uint32_t));
	return (struct gnu_table){header[0], header[1], buckets, buckets + header[0]};
}

static const ElfW(Sym) * gnu_lookup(const struct dso *dso, const char *name, uint32_t after)
{
	struct gnu_table table = gnu_table(dso->gnu_hash);
	uint32_t hash = 5381;
	for (const char *c = name; *c; c++)
		hash = hash * 33 + (unsigned char)*c;
	for (uint32_t i = table.bucket_count ? table.buckets[hash % table.bucket_count] : 0; i;) {
		uint32_t other = table.hashes[i - table.first_hashed];
		if (i > after && (other | 1) == (hash | 1) && defines(dso, i, name))
			return &dso->symbols[i];
		i = other & 1 ? 0 : i + 1;
	}
	return NULL;
}

static uint32_t symbol_count(const struct dso *dso)
{
	if (!dso->gnu_hash)
		return dso->sysv_hash ? dso->sysv_hash[1] : 0;
	struct gnu_table table = gnu_table(dso->gnu_hash);
	uint32_t last = 0;
	for (uint32_t i = 0; i < table.bucket_count; i++)
		if (table.buckets[i] > last)
			last = table.buckets[i];
	if (!last)
		return table.first_hashed;
	while (!(table.hashes[last - table.first_hashed] & 1))
		last++;
	return last + 1;
}

const ElfW(Sym) * dso_next_version(const struct dso *dso, const char *name, const ElfW(Sym) * last)
{
	uint32_t after = last ? last - dso->symbols : 0;
	if (dso->gnu_hash)
		return gnu_lookup(dso, name, after);
	// Modules with only the older kind of table are too rare to deserve a second hash function.
	for (uint32_t i = after + 1, count = symbol_count(dso); i < count; i++)
		if (defines(dso, i, name))
			return &dso->symbols[i];
	return NULL;
}

void *dso_symbol(const struct dso *dso, const char *name)
{
	for (const ElfW(Sym) *symbol = NULL; (symbol = dso_next_version(dso, name, symbol));)
		if (!dso->versions || !(dso->versions[symbol - dso->symbols] & VERSION_HIDDEN))
			return (void *)(dso->base + symbol->st_value);
	return NULL;
}

struct search {
	bool (*matches)(const struct dso *dso, void *data);
	void *data;
	struct dso dso;
	unsigned visited;
};

static int visit(struct dl_phdr_info *info, size_t size __attribute__((unused)), void *data)
{
	struct search *search = data;
	const ElfW(Dyn) *dynamic = NULL;
	for (size_t i = 0; i < info->dlpi_phnum; i++)
		if (info->dlpi_phdr[i].p_type == PT_DYNAMIC)
			dynamic = (const void *)(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr);
	dso_init(&search->dso, info->dlpi_name, info->dlpi_addr, dynamic);
	search->dso.index = search->visited++;
	search->dso.segments = info->dlpi_phdr;
	search->dso.segment_count = info->dlpi_phnum;
	return search->matches(&search->dso, search->data);
}

bool dso_find(bool (*matches)(const struct dso *dso, void *data), void *data, struct dso *found)
{
	struct search search = {.matches = matches, .data = data};
	if (!dl_iterate_phdr(visit, &search))
		return false;
	if (found)
		*found = search.dso;
	return true;
}

const ElfW(Phdr) * dso_segment(const struct dso *dso, unsigned type, const void *address)
{
	for (size_t i = 0; i < dso->segment_count; i++) {
		const ElfW(Phdr) *segment = &dso->segments[i];
		if (segment->p_type == type &&
		    (uintptr_t)address - dso->base - segment->p_vaddr < segment->p_memsz)
			return segment;
	}
	return NULL;
}

static bool holds(const struct dso *dso, void *address)
{
	return dso_segment(dso, PT_LOAD, address);
}

bool dso_at(const void *address, struct dso *found)
{
	return dso_find(holds, (void *)address, found);
}

bool dso_imports(const struct dso *dso, bool (*matches)(const char *name))
{
	// A library's imports all come before the symbols that it hashes.
	uint32_t count = dso->gnu_hash && dso->index ? gnu_table(dso->gnu_hash).first_hashed
						     : symbol_count(dso);
	for (uint32_t i = count; i > 1; i--) {
		const ElfW(Sym) *symbol = &dso->symbols[i - 1];
		if (symbol->st_shndx == SHN_UNDEF && matches(dso->strings + symbol->st_name))
			return true;
	}
	return false;
}

// The table of a module that exports nothing does not tell how many symbols it has.
bool dso_may_import(const struct dso *dso, bool (*matches)(const char *name))
{
	return dso->symbols && dso->strings &&
	       (!dso->index || !dso->gnu_hash || gnu_table(dso->gnu_hash).first_hashed <= 1 ||
		dso_imports(dso, matches));
}

const char *dso_function_at(const struct dso *dso, const void *pc)
{
	for (uint32_t i = symbol_count(dso); i > 1; i--) {
		const ElfW(Sym) *symbol = &dso->symbols[i - 1];
		if (symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
		    (uintptr_t)pc - dso->base - symbol->st_value < symbol->st_size)
			return dso->strings + symbol->st_name;
	}
	return NULL;
}
