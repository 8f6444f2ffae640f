#include "sampler/openmp/hooks.h"

#include "sampler/imports.h"
#include "sampler/safe/openmp/thread.h"
#include "sampler/safe/system/process.h"

#include <string.h>

extern struct hook __start_openmp_hooks[] __attribute__((visibility("hidden")));
extern struct hook __stop_openmp_hooks[] __attribute__((visibility("hidden")));

int (*openmp_team_sizes[MOST_RUNTIMES])(void);
THREAD_LOCAL unsigned openmp_runtime;

static bool has_started;
static unsigned initial_modules; // all in the global scope, in order

static void note_code(enum code_owner owner, const struct dso *dso)
{
	for (size_t i = 0; i < dso->segment_count; i++) {
		const ElfW(Phdr) *segment = &dso->segments[i];
		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
			omp_note_code(owner, dso->base + segment->p_vaddr,
				      dso->base + segment->p_vaddr + segment->p_memsz);
	}
}

void openmp_note_runtime(const struct dso *dso)
{
	if (dso->index)
		note_code(CODE_OF_RUNTIME, dso);
	else
		omp_runtime_is_embedded = true;
}

static bool note_initial(const struct dso *dso, void *unused __attribute__((unused)))
{
	static const char *const system[] = {"libc.so.", "libpthread.so.", "ld-linux",
					     "linux-vdso"};
	initial_modules = dso->index + 1;
	if (dso->is_ours)
		note_code(CODE_OF_RUNTIME, dso);
	for (size_t i = 0; i < LENGTH(system); i++)
		if (!strncmp(dso->soname, system[i], strlen(system[i])))
			note_code(CODE_OF_SYSTEM, dso);
	return false;
}

static struct hook *hook_named(const char *name)
{
	// Nearly all other symbols are turned away here.
	if (!(name[0] == 'G' && name[1] == 'O') && !(name[0] == 'o' && name[1] == 'm') &&
	    !(name[0] == '_' && name[1] == '_' && name[2] == 'k'))
		return NULL;
	for (struct hook *hook = __start_openmp_hooks; hook < __stop_openmp_hooks; hook++)
		if (!strcmp(hook->name, name))
			return hook;
	return NULL;
}

struct definitions {
	const char *name;
	unsigned count;
	const void *first;
};

static bool count_definition(const struct dso *dso, void *data)
{
	struct definitions *found = data;
	const void *address = dso_symbol(dso, found->name);
	if (address && !found->count++)
		found->first = address;
	return false;
}

// What the dynamic linker would bind a call to when it is first made, or NULL if that is in doubt.
static const void *foresee(const struct dso *dso, size_t symbol, const char *name)
{
	// Locks have an older version too, of another size.
	const char *version = imports_version(dso, symbol);
	if (name[0] == 'o' && (!*version || !strcmp(version, "OMP_1.0")))
		return NULL;
	struct definitions found = {.name = name};
	dso_find(count_definition, &found, NULL);
	return found.count == 1 || dso->index < initial_modules ? found.first : NULL;
}

// The number of the runtime that defines the address, or -1 past the limit. A tool that stands in
// front of a runtime is left alone too.
static int runtime_at(const void *address)
{
	struct dso dso;
	if (!dso_at(address, &dso) || !dso.index || !dso_symbol(&dso, "omp_get_num_procs"))
		return -1;
	int (*team_size)(void) = dso_symbol(&dso, "omp_get_num_threads");
	if (!team_size || (dso_symbol(&dso, "__kmpc_fork_call") && ompt_has_other_tool()))
		return -1;
	for (int runtime = 0; runtime < MOST_RUNTIMES; runtime++) {
		if (!openmp_team_sizes[runtime]) {
			openmp_team_sizes[runtime] = team_size;
			openmp_note_runtime(&dso);
		}
		if (openmp_team_sizes[runtime] == team_size)
			return runtime;
	}
	return -1;
}

static void hook_relocation(const struct dso *dso, const ElfW(Rela) * relocation, bool is_call)
{
	size_t symbol = ELF64_R_SYM(relocation->r_info);
	if (!symbol || dso->symbols[symbol].st_shndx != SHN_UNDEF ||
	    (!is_call && ELF64_R_TYPE(relocation->r_info) != ARCH_GOT_RELOCATION))
		return;
	struct hook *hook = hook_named(dso->strings + dso->symbols[symbol].st_name);
	if (!hook)
		return;
	const void **slot = (const void **)(dso->base + relocation->r_offset), *target = *slot;
	if (is_call && dso_segment(dso, PT_LOAD, target))
		target = foresee(dso, symbol, hook->name);
	int runtime = target ? runtime_at(target) : -1;
	if (runtime < 0)
		return;
	size_t entry = runtime % hook->runtimes;
	if (hook->next[entry] && hook->next[entry] != target)
		return;
	STORE(hook->next[entry], target);
	imports_set_slot(dso, slot, hook->entries + entry * ENTRY_SIZE);
}

static bool has_hook(const char *name)
{
	return hook_named(name);
}

static void hook_module(const struct dso *dso)
{
	if (!dso_may_import(dso, has_hook))
		return;
	for (size_t i = 0; dso->call_relocations && i < dso->call_count; i++)
		hook_relocation(dso, &dso->call_relocations[i], true);
	for (size_t i = dso->first_symbolic; dso->relocations && i < dso->relocation_count; i++)
		hook_relocation(dso, &dso->relocations[i], false);
}

void openmp_hook_new_modules(void)
{
	static struct load_history seen;
	if (LOAD(has_started))
		imports_visit_new(&seen, hook_module);
}

void openmp_start(void)
{
	if (process.is_to_count)
		return;
	dso_find(note_initial, NULL, NULL);
	STORE(has_started, true);
	openmp_hook_new_modules();
}
