#include "sampler/start.h"

#include "sampler/safe/descriptors.h"
#include "sampler/safe/helper.h"
#include "sampler/safe/signals.h"
#include "sampler/safe/text.h"
#include "sampler/safe/thread.h"
#include "sampler/safe/ticks.h"
#include "sampler/settings.h"
#include "sampler/wrap/next.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

extern void *__libc_stack_end;

THREAD_LOCAL bool start_loading_libunwind;

static pthread_key_t thread_key;
static struct lane *main_lane;

static void end_thread(void *unused __attribute__((unused)))
{
	if (own_lane && process_is_recording())
		thread_end(own_lane);
}

void start_thread(struct lane *lane)
{
	// The key's destructor also runs after pthread_exit and cancellation.
	pthread_setspecific(thread_key, lane);
	thread_begin(lane);
}

bool start_early(void)
{
	static bool tried;
	if (tried || !environ)
		return process.pid != 0;
	tried = true;
	int program_errno = errno;
	if (settings_read() && !pthread_key_create(&thread_key, end_thread)) {
		ticks_init();
		process_begin(false);
		signals_sigaction = NEXT(sigaction);
		signals_install();
		ticks_calibrate();
		main_lane = lane_take(); // so that it is number 0
	}
	errno = program_errno;
	return process.pid != 0;
}

static void load_libunwind(void)
{
#define STRING(name) #name
#define SYMBOL(name) dlsym(library, STRING(name))
	// Privately: in the global scope, its _Unwind_* functions would replace the C++ runtime's.
	void *library = dlopen(ARCH_LIBUNWIND, RTLD_NOW | RTLD_LOCAL);
	if (!library) {
		dlerror();
		return;
	}
	__typeof__(unw_create_addr_space) *create_space = SYMBOL(unw_create_addr_space);
	__typeof__(unw_set_caching_policy) *set_caching = SYMBOL(unw_set_caching_policy);
	libunwind.init_remote = SYMBOL(unw_init_remote);
	libunwind.step = SYMBOL(unw_step);
	libunwind.get_reg = SYMBOL(unw_get_reg);
	libunwind.search_table = SYMBOL(UNW_OBJ(dwarf_search_unwind_table));
	if (dlerror())
		return;
	start_loading_libunwind = true;
	unw_addr_space_t space = create_space(&rule_accessors, 0);
	if (space)
		set_caching(space, UNW_CACHE_NONE);
	start_loading_libunwind = false;
	STORE(libunwind.space, space);
}

static int add_executable(struct dl_phdr_info *info, size_t size __attribute__((unused)),
			  void *unused __attribute__((unused)))
{
	modules_add(process.program, info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum);
	return 1;
}

static struct stack_extent main_stack(void)
{
	const uint64_t largest = 64ULL << 30;
	struct rlimit limit = {0};
	getrlimit(RLIMIT_STACK, &limit);
	uint64_t top = (uint64_t)__libc_stack_end & -sizeof top;
	return (struct stack_extent){top - (limit.rlim_cur < largest ? limit.rlim_cur : largest),
				     top};
}

static void before_fork(void)
{
	frames_lock();
}

static void after_fork(void)
{
	if (frames_locked_here)
		frames_unlock();
}

static void start_child(void)
{
	struct lane *parent = own_lane;
	own_lane = NULL;
	for (uint32_t i = 0; i < lanes_count(); i++)
		events_stop(&lanes_at(i)->events);
	lanes_forget();
	descriptors_after_fork();
	helper_after_fork();
	if (!frames_locked_here) // libunwind's own locks may be taken for good
		libunwind.space = NULL;
	after_fork();
	process_begin(true);
	struct lane *lane = lane_take();
	if (!lane)
		return;
	if (parent) {
		lane->stack = parent->stack;
		lane->signal_stack = parent->signal_stack;
		lane->program_signal_stack = parent->program_signal_stack;
	}
	start_thread(lane);
}

static void save_at_exit(int status, void *unused __attribute__((unused)))
{
	if (process_is_recording())
		helper_save(RAW_EXITED, status & 0xff, NULL, true);
}

__attribute__((constructor)) static void start(int argc, char **argv)
{
	int program_errno = errno;
	next_find_all();
	if (start_early()) {
		for (int i = 0; i < argc; i++) {
			text_append(process.command, sizeof process.command, i ? " " : "");
			text_append(process.command, sizeof process.command, argv[i]);
		}
		frames_linker_bias = _r_debug.r_ldbase;
		dl_iterate_phdr(add_executable, NULL);
		load_libunwind();
		pthread_atfork(before_fork, after_fork, start_child);
		// Registered before the dynamic linker's own, so it runs after every destructor.
		on_exit(save_at_exit, NULL);
		ticks_calibrate();
		if (main_lane) {
			main_lane->stack = main_stack();
			start_thread(main_lane);
		}
		helper_start();
	}
	errno = program_errno;
}
