#include "sampler/start.h"

#include "sampler/count_loader.h"
#include "sampler/openmp/hooks.h"
#include "sampler/python_finder.h"
#include "sampler/safe/io/files.h"
#include "sampler/safe/output/helper.h"
#include "sampler/safe/sampling/counted.h"
#include "sampler/safe/sampling/thread.h"
#include "sampler/safe/signals/signals.h"
#include "sampler/safe/system/children.h"
#include "sampler/safe/system/descriptors.h"
#include "sampler/safe/system/text.h"
#include "sampler/safe/system/ticks.h"
#include "sampler/settings.h"
#include "sampler/unwinder.h"
#include "sampler/wrap/allocators.h"
#include "sampler/wrap/libc_symbols.h"
#include "sampler/wrap/next.h"
#include "sampler/wrap/streams.h"
#include "sampler/wrap/thread_signals.h"

#include <errno.h>
#include <gnu/lib-names.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

extern void *__libc_stack_end;

static pthread_key_t thread_key;
static struct thread_state *main_thread;

static void end_thread(void *unused __attribute__((unused)))
{
	if (own_thread && process_is_recording())
		thread_end(own_thread);
}

void start_thread(struct thread_state *thread)
{
	// The key's destructor also runs after pthread_exit and cancellation.
	pthread_setspecific(thread_key, thread);
	thread->events.thread = pthread_self();
	thread->python.id = pthread_self();
	python_own_main = thread->number ? NULL : &thread->python;
	thread->events.is_owed_signal = false;
	thread_begin(thread);
	counted_resume(thread);
}

bool start_early(void)
{
	static bool tried;
	if (tried || !environ)
		return process.pid != 0;
	tried = true;
	int program_errno = errno;
	if (settings_read() && !pthread_key_create(&thread_key, end_thread)) {
		text_append(process.command, sizeof process.command, program_invocation_name);
		ticks_init();
		process_begin(false);
		signals_sigaction = NEXT_NAMED("__sigaction");
		signals_install();
		ticks_calibrate();
		main_thread = thread_take(); // so that it is number 0
	}
	errno = program_errno;
	return process.pid != 0;
}

static void find_in_libc(void)
{
	void *libc = dlopen(LIBC_SO, RTLD_NOW | RTLD_NOLOAD);
	if (libc) {
		ticks_clock_gettime = dlsym(libc, "clock_gettime");
		modules_find_object = dlsym(libc, "_dl_find_object");
	}
}

static int add_executable(struct dl_phdr_info *info, size_t size __attribute__((unused)),
			  void *executable)
{
	memcpy(executable, info, offsetof(struct dl_phdr_info, dlpi_adds));
	settings_find_original(
		modules_describe(info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum).build_id);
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

static void forget_parent(void)
{
	own_thread = NULL;
	for (uint32_t i = 0; i < threads_count(); i++)
		events_stop(&threads_at(i)->events);
	threads_forget();
	channels_forget();
	trace_start(tracing.job_bytes);
	regions_after_fork();
	files_after_fork();
	allocations_after_fork();
	descriptors_after_fork();
	children_after_fork();
	helper_after_fork();
	if (counting)
		counting->after_fork();
	process_begin(true);
}

static void start_child(void)
{
	struct thread_state *parent = own_thread;
	frames_release_in_child();
	forget_parent();
	struct thread_state *thread = thread_take();
	if (!thread)
		return;
	if (parent) {
		thread->stack = parent->stack;
		thread->signal_stack = parent->signal_stack;
		thread->program_signal_stack = parent->program_signal_stack;
	}
	start_thread(thread);
}

static void save_at_exit(int status, void *unused __attribute__((unused)))
{
	if (process_is_recording())
		helper_save(RAW_EXITED, status & 0xff, NULL, true);
}

__attribute__((constructor)) static void start(void)
{
	static bool has_started;
	// A module that does not need the C library may come before that has started.
	if (has_started || !environ)
		return;
	has_started = true;
	int program_errno = errno;
	next_find_all();
	if (start_early()) {
		if (!process_is_recording()) { // code that ran earlier has forked
			forget_parent();
			main_thread = thread_take();
		}
		frames_linker_bias = _r_debug.r_ldbase;
		struct dl_phdr_info executable = {0};
		dl_iterate_phdr(add_executable, &executable);
		find_in_libc();
		libc_symbols_redirect();
		if (!process.is_to_count)
			streams_hook();
		unwinder_load();
		count_loader_load(&executable);
		openmp_start();
		python_find_in_new_modules();
		allocators_start();
		frames_release();
		pthread_atfork(frames_hold, frames_release, start_child);
		// Registered before the dynamic linker's own, so it runs after every destructor.
		on_exit(save_at_exit, NULL);
		ticks_calibrate();
		if (threads_count() == 1) // all CPU time so far is the loader's and ours
			process.start_cpu_ns = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
		if (main_thread) {
			main_thread->stack = main_stack();
			start_thread(main_thread);
		}
		helper_start_and_save();
	}
	errno = program_errno;
}

// The start-up code of every library calls this hook of gprof's if anyone defines it: after the
// library is relocated, and before its constructors. Our own constructor runs after all those.
EXPORT void __gmon_start__(void);
void __gmon_start__(void)
{
	start();
	// The caller has no unwind table, so samples here go to the profiler without a stack.
	struct thread_state *thread = own_thread && !own_thread->busy ? own_thread : NULL;
	if (thread)
		thread_set_busy(thread, true);
	thread_signals_hook_new_modules();
	openmp_hook_new_modules();
	allocators_hook_new_modules();
	if (process.pid)
		python_find_in_new_modules();
	if (thread)
		thread_set_busy(thread, false);
}
