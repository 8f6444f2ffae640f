// A program may test a weak reference to learn whether it has MPI. The dynamic linker binds that
// to our stub, so where nothing else defines the symbol, the reference is set back to NULL.
#include "mpi-shim/stubs/stubs.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

static void clear_slot(const struct dso *dso, const char **slot)
{
	const ElfW(Phdr) *segment = dso_segment(dso, PT_LOAD, slot);
	if (!segment || !(segment->p_flags & PF_W))
		return;
	// The loader protects only the whole pages of the RELRO segment.
	const ElfW(Phdr) *relro = dso_segment(dso, PT_GNU_RELRO, slot);
	uintptr_t page_size = getpagesize(), page = (uintptr_t)slot & -page_size;
	bool is_protected =
		relro && page + page_size <= dso->base + relro->p_vaddr + relro->p_memsz;
	if (is_protected && mprotect((void *)page, page_size, PROT_READ | PROT_WRITE) != 0)
		return;
	*slot = NULL;
	if (is_protected)
		mprotect((void *)page, page_size, PROT_READ);
}

static void clear_module(const struct dso *dso)
{
	for (size_t i = dso->first_symbolic; dso->relocations && i < dso->relocation_count; i++) {
		const ElfW(Rela) *relocation = &dso->relocations[i];
		const ElfW(Sym) *symbol = &dso->symbols[ELF64_R_SYM(relocation->r_info)];
		const char *name = dso->strings + symbol->st_name;
		const char **slot = (const char **)(dso->base + relocation->r_offset);
		if (ELF64_ST_BIND(symbol->st_info) == STB_WEAK && stub_is_named(name) &&
		    *slot >= stubs_begin && *slot < stubs_end && !stub_is_defined_elsewhere(name))
			clear_slot(dso, slot);
	}
}

// How many modules the process has ever loaded and unloaded.
struct history {
	unsigned long long loads, unloads;
};

static int read_history(struct dl_phdr_info *info, size_t size __attribute__((unused)), void *data)
{
	*(struct history *)data = (struct history){info->dlpi_adds, info->dlpi_subs};
	return 1;
}

// Changed only inside dl_iterate_phdr, whose lock also keeps two threads off one page.
static struct history seen;

// New modules are at the end of the list. Returns true to give up, until the next call.
static bool clear_if_new(const struct dso *dso, void *data)
{
	const struct history *settled = data;
	struct history now;
	dl_iterate_phdr(read_history, &now);
	if (now.loads != settled->loads)
		return true;
	if (now.unloads != seen.unloads || dso->index + now.unloads >= seen.loads)
		clear_module(dso);
	return false;
}

static int remember(struct dl_phdr_info *info __attribute__((unused)),
		    size_t size __attribute__((unused)), void *settled)
{
	seen = *(struct history *)settled;
	return 1;
}

__attribute__((constructor)) void stub_clear_weak_references(void)
{
	struct history settled;
	dl_iterate_phdr(read_history, &settled);
	if (settled.loads == __atomic_load_n(&seen.loads, __ATOMIC_RELAXED))
		return;
	int app_errno = errno;
	// A module is listed before it is relocated. This waits for another thread's dlopen to end.
	Dl_info unused;
	dladdr(stubs_begin, &unused);
	if (!dso_find(clear_if_new, &settled, NULL))
		dl_iterate_phdr(remember, &settled);
	errno = app_errno;
}
