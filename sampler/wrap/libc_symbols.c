#include "sampler/wrap/libc_symbols.h"

#include "sampler/dso.h"
#include "sampler/safe/system/process.h"
#include "sampler/wrap/next.h"

#include <gnu/lib-names.h>
#include <string.h>
#include <sys/mman.h>

// A function that another library wraps too is left alone: that wrapper may look it up later, and
// would then call ours again.
static void redirect(const struct dso *libc, const struct dso *ours, const struct next *next)
{
	char *wrapper = dso_symbol(ours, next->name);
	// Each version of the function has a symbol of its own.
	for (const ElfW(Sym) *symbol = NULL;
	     wrapper && (symbol = dso_next_version(libc, next->name, symbol));)
		if (libc->base + symbol->st_value == (uintptr_t)next->address)
			((ElfW(Sym) *)symbol)->st_value = (uintptr_t)wrapper - libc->base;
}

static bool redirect_if_libc(const struct dso *dso, void *ours)
{
	if (strcmp(dso->soname, LIBC_SO) != 0 && strcmp(dso->soname, LIBPTHREAD_SO) != 0)
		return false;
	const ElfW(Phdr) *segment = dso_segment(dso, PT_LOAD, dso->symbols);
	uintptr_t start = (dso->base + segment->p_vaddr) & -process.page_size;
	size_t size = dso->base + segment->p_vaddr + segment->p_memsz - start;
	int protection = PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0);
	if (sys(SYS_mprotect, start, size, protection | PROT_WRITE))
		return false;
	for (const struct next *next = __start_next_definitions; next < __stop_next_definitions;
	     next++)
		redirect(dso, ours, next);
	sys(SYS_mprotect, start, size, protection);
	return false;
}

void libc_symbols_redirect(void)
{
	struct dso ours;
	if (dso_at(libc_symbols_redirect, &ours))
		dso_find(redirect_if_libc, &ours, NULL);
}
