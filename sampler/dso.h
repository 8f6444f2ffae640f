// Reads the dynamic symbols of loaded modules. Unlike dlsym, this sees those under RTLD_LOCAL,
// allocates nothing and leaves dlerror() alone.
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Valid for as long as the module stays loaded.
struct dso {
	const char *path, *soname; // "" where there is none
	uintptr_t base;
	unsigned index; // in load order; the program is 0
	bool is_ours;
	const ElfW(Phdr) * segments;
	size_t segment_count;
	const ElfW(Sym) * symbols;
	const char *strings;
	const uint32_t *gnu_hash, *sysv_hash;
	const ElfW(Half) * versions;
	const ElfW(Verneed) * needs;
	const ElfW(Rela) * call_relocations; // those of the PLT
	size_t call_count;
	const ElfW(Rela) * relocations;
	size_t first_symbolic, relocation_count; // those before the first name no symbol
};

// Fills in all but the index and the segments. This and dso_symbol call nothing in the C library,
// as a sanitizer that is still starting may have interposed any of it.
void dso_init(struct dso *dso, const char *path, uintptr_t base, const ElfW(Dyn) * dynamic);
// The address of the module's own definition, or NULL.
void *dso_symbol(const struct dso *dso, const char *name);
// The symbols that define a name, in any version, one after the other from NULL to NULL.
const ElfW(Sym) * dso_next_version(const struct dso *dso, const char *name, const ElfW(Sym) * last);

// Visits the modules in load order until `matches` is true, and copies that one to `found`, if any.
bool dso_find(bool (*matches)(const struct dso *dso, void *data), void *data, struct dso *found);
bool dso_at(const void *address, struct dso *found);

// The segment of this type that holds the address, or NULL.
const ElfW(Phdr) * dso_segment(const struct dso *dso, unsigned type, const void *address);
// Whether a library uses, without defining it, a symbol for which `matches` is true.
bool dso_imports(const struct dso *dso, bool (*matches)(const char *name));
// The same, but true in doubt. Far quicker than reading the relocations.
bool dso_may_import(const struct dso *dso, bool (*matches)(const char *name));
// The name of the exported function that holds pc, or NULL.
const char *dso_function_at(const struct dso *dso, const void *pc);
