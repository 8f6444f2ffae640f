#include "sampler/unwinder.h"

#include "format/settings.h"
#include "sampler/imports.h"
#include "sampler/own_files.h"
#include "sampler/safe/stacks/rule.h"
#include "sampler/safe/system/process.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define STRING(name) #name
#define SYMBOL(library, name) dlsym(library, STRING(name))

THREAD_LOCAL bool unwinder_is_loading;

static uint64_t shared_start, shared_end;

bool unwinder_is_at(const void *pc)
{
	return (uint64_t)pc >= shared_start && (uint64_t)pc < shared_end;
}

// In a namespace of its own it shares no lock with the program, calls no sanitizer from our
// handler, and does not stand in for the libunwind or liblzma that the program would have loaded.
static void *open_apart(const char *name, bool may_need_libpthread)
{
	// Before 2.34 it would bring a second libpthread, which takes over the first one's signals.
	Dl_info libc;
	Lmid_t space;
	if ((may_need_libpthread && strverscmp(gnu_get_libc_version(), "2.34") < 0) ||
	    !dladdr(gnu_get_libc_version(), &libc))
		return NULL;
	// By its path, as a search might find one that does not fit this dynamic linker.
	void *copy = dlmopen(LM_ID_NEWLM, libc.dli_fname, RTLD_NOW);
	return copy && !dlinfo(copy, RTLD_DI_LMID, &space) ? dlmopen(space, name, RTLD_NOW) : NULL;
}

static int leave_mask_alone(void)
{
	return 0;
}

// We call it with all signals blocked. Its own blocking would let through the signal that cancels a
// thread, which the C library takes out of every mask.
static void take_over_masking(const struct dso *dso __attribute__((unused)), const char *name,
			      const void **slot)
{
	bool masks = !strcmp(name, "sigprocmask") || !strcmp(name, "pthread_sigmask");
	if (masks && !sys(SYS_mprotect, (uint64_t)slot & -process.page_size, process.page_size,
			  PROT_READ | PROT_WRITE))
		*slot = leave_mask_alone;
}

// dso_find does not see their namespace.
static void adapt_libraries_apart(void *handle)
{
	struct link_map *map = NULL;
	for (dlinfo(handle, RTLD_DI_LINKMAP, &map); map; map = map->l_next) {
		struct dso dso;
		dso_init(&dso, map->l_name, map->l_addr, map->l_ld);
		if (strstr(dso.path, "libunwind"))
			imports_visit_slots(&dso, take_over_masking);
	}
}

static void note_shared_code(const void *pc)
{
	struct dso dso;
	if (!dso_at(pc, &dso))
		return;
	const ElfW(Phdr) *segment = dso_segment(&dso, PT_LOAD, pc);
	shared_start = dso.base + segment->p_vaddr;
	shared_end = shared_start + segment->p_memsz;
}

static int create_space(void *functions)
{
	__typeof__(unw_create_addr_space) *create = ((void **)functions)[0];
	__typeof__(unw_set_caching_policy) *set_caching = ((void **)functions)[1];
	libunwind.space = create(&rule_accessors, 0);
	return libunwind.space ? set_caching(libunwind.space, UNW_CACHE_NONE) : 0;
}

// Before glibc 2.26, a return from here would end the whole process.
static int create_space_and_exit(void *functions)
{
	return (int)sys(SYS_exit, create_space(functions));
}

// Its first call opens a pipe that we never need. A thread with descriptors of its own makes that
// call while we wait, and takes the pipe with it.
static bool create_space_in_thread(void *functions)
{
	_Alignas(16) char stack[32 << 10];
	uint64_t mask = sys_block_signals();
	int tid = __clone(create_space_and_exit, stack + sizeof stack,
			  CLONE_VM | CLONE_SIGHAND | CLONE_THREAD | CLONE_VFORK, functions);
	sys_mask_signals(SIG_SETMASK, mask);
	// The program's first act may be one that needs it to be the only thread.
	for (int i = 0; tid > 0 && i < 10000 && !sys(SYS_tgkill, sys(SYS_getpid), tid, 0); i++)
		sys(SYS_nanosleep, &(struct timespec){.tv_nsec = 10 * NS_PER_US}, 0);
	return tid > 0;
}

void unwinder_load(void)
{
	const char *bundled = own_file_path(BUNDLED_LIBUNWIND);
	const char *name = sys(SYS_faccessat, AT_FDCWD, bundled, F_OK) ? ARCH_LIBUNWIND : bundled;
	void *apart = open_apart(name, name != bundled);
	// Not in the global scope, where its _Unwind_* functions would replace the C++ runtime's.
	void *library = apart ? apart : dlopen(name, RTLD_NOW | RTLD_LOCAL);
	void *functions[2] = {0};
	if (library) {
		functions[0] = SYMBOL(library, unw_create_addr_space);
		functions[1] = SYMBOL(library, unw_set_caching_policy);
		libunwind.init_remote = SYMBOL(library, unw_init_remote);
		libunwind.step = SYMBOL(library, unw_step);
		libunwind.get_reg = SYMBOL(library, unw_get_reg);
		libunwind.search_table = SYMBOL(library, UNW_OBJ(dwarf_search_unwind_table));
	}
	dlerror(); // the program must not find an error of ours
	if (!functions[0] || !functions[1] || !libunwind.init_remote || !libunwind.step ||
	    !libunwind.get_reg || !libunwind.search_table)
		return;
	if (apart)
		adapt_libraries_apart(apart);
	else
		note_shared_code(libunwind.step);
	unwinder_is_loading = true;
	if (!apart || !create_space_in_thread(functions))
		create_space(functions);
	unwinder_is_loading = false;
}
