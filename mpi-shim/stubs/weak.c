// A program may test a weak reference to learn whether it has MPI. The dynamic linker binds that
// to our stub, so where nothing else defines the symbol, the reference is set back to NULL.
#include "mpi-shim/stubs/stubs.h"

#include "sampler/imports.h"

static void clear_module(const struct dso *dso)
{
	if (!dso_may_import(dso, stub_has_mpi_prefix))
		return;
	for (size_t i = dso->first_symbolic; dso->relocations && i < dso->relocation_count; i++) {
		const ElfW(Rela) *relocation = &dso->relocations[i];
		const ElfW(Sym) *symbol = &dso->symbols[ELF64_R_SYM(relocation->r_info)];
		const char *name = dso->strings + symbol->st_name;
		const char **slot = (const char **)(dso->base + relocation->r_offset);
		if (ELF64_ST_BIND(symbol->st_info) == STB_WEAK && stub_is_named(name) &&
		    *slot >= stubs_begin && *slot < stubs_end && !stub_is_defined_elsewhere(name))
			imports_set_slot(dso, (const void **)slot, NULL);
	}
}

__attribute__((constructor)) void stub_clear_weak_references(void)
{
	static struct load_history seen;
	imports_visit_new(&seen, clear_module);
}
