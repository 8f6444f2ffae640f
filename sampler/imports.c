#include "sampler/imports.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

void imports_set_slot(const struct dso *dso, const void **slot, const void *value)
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
	__atomic_store_n(slot, value, __ATOMIC_RELEASE);
	if (is_protected)
		mprotect((void *)page, page_size, PROT_READ);
}

void imports_visit_slots(const struct dso *dso,
			 void (*visit)(const struct dso *dso, const char *name, const void **slot))
{
	for (size_t i = dso->first_symbolic; i < dso->relocation_count + dso->call_count; i++) {
		const ElfW(Rela) *relocation =
			i < dso->relocation_count
				? &dso->relocations[i]
				: &dso->call_relocations[i - dso->relocation_count];
		visit(dso, dso->strings + dso->symbols[ELF64_R_SYM(relocation->r_info)].st_name,
		      (const void **)(dso->base + relocation->r_offset));
	}
}

bool imports_is_call(const struct dso *dso, const void **slot)
{
	for (size_t i = 0; i < dso->call_count; i++)
		if (dso->base + dso->call_relocations[i].r_offset == (uintptr_t)slot)
			return true;
	return false;
}

const char *imports_version(const struct dso *dso, size_t symbol)
{
	for (const ElfW(Verneed) *file = dso->versions ? dso->needs : NULL; file;
	     file = file->vn_next ? (const void *)((const char *)file + file->vn_next) : NULL) {
		const ElfW(Vernaux) *version = (const void *)((const char *)file + file->vn_aux);
		for (unsigned i = 0; i < file->vn_cnt;
		     i++, version = (const void *)((const char *)version + version->vna_next))
			if (version->vna_other == dso->versions[symbol])
				return dso->strings + version->vna_name;
	}
	return "";
}

static int read_history(struct dl_phdr_info *info, size_t size __attribute__((unused)), void *data)
{
	*(struct load_history *)data =
		(struct load_history){info->dlpi_adds, info->dlpi_subs, 0, 0};
	return 1;
}

struct round {
	struct load_history *seen; // changes only inside dl_iterate_phdr
	struct load_history reached;
	void (*visit)(const struct dso *dso);
};

// New modules are at the end of the list. Returns true to give up, until the next call.
static bool visit_if_new(const struct dso *dso, void *data)
{
	struct round *round = data;
	struct load_history now;
	dl_iterate_phdr(read_history, &now);
	if (now.loads != round->reached.loads)
		return true;
	if (dso->index >=
	    (now.unloads == round->seen->unloads ? round->seen->listed : round->seen->lasting))
		round->visit(dso);
	round->reached.listed = dso->index + 1;
	return false;
}

static int remember(struct dl_phdr_info *info __attribute__((unused)),
		    size_t size __attribute__((unused)), void *data)
{
	struct round *round = data;
	round->reached.lasting =
		round->seen->lasting ? round->seen->lasting : round->reached.listed;
	*round->seen = round->reached;
	return 1;
}

void imports_visit_new(struct load_history *seen, void (*visit)(const struct dso *dso))
{
	struct round round = {seen, .visit = visit};
	dl_iterate_phdr(read_history, &round.reached);
	if (round.reached.loads == __atomic_load_n(&seen->loads, __ATOMIC_RELAXED))
		return;
	int app_errno = errno;
	// A module is listed before it is relocated. This waits for another thread's dlopen to end.
	Dl_info unused;
	dladdr(seen, &unused);
	if (!dso_find(visit_if_new, &round, NULL))
		dl_iterate_phdr(remember, &round);
	errno = app_errno;
}
