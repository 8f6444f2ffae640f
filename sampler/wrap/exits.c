// The ways out of a program that run no exit handler: _exit and the exec family.
#include "format/settings.h"
#include "sampler/safe/output/helper.h"
#include "sampler/safe/signals/signals.h"
#include "sampler/wrap/next.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void save_exit(int status, bool final)
{
	if (process_is_recording())
		helper_save(RAW_EXITED, status & 0xff, NULL, final);
}

EXPORT void _exit(int status)
{
	save_exit(status, true);
	NEXT(_exit)(status);
	__builtin_unreachable();
}

EXPORT void _Exit(int status)
{
	_exit(status);
}

EXPORT void quick_exit(int status)
{
	save_exit(status, true);
	NEXT(quick_exit)(status);
	__builtin_unreachable();
}

// The parent leaves from inside the C library.
EXPORT int daemon(int keep_directory, int keep_streams)
{
	save_exit(0, false);
	return NEXT(daemon)(keep_directory, keep_streams);
}

struct before_exec {
	bool recording, sampling;
	uint64_t mask;
};

static bool loads_sampler(char *const envp[])
{
	bool preloads = false, has_settings = false;
	for (; envp && *envp; envp++) {
		preloads |= !strncmp(*envp, "LD_PRELOAD=", strlen("LD_PRELOAD=")) &&
			    strstr(*envp, "libsample-run");
		has_settings |= !strncmp(*envp, ENV_SETTINGS "=", strlen(ENV_SETTINGS "="));
	}
	return preloads && has_settings;
}

// A pending sample would reach the new program as a signal of its own. That program inherits
// the mask that this one believes it has.
static struct before_exec prepare_exec(const char *program, char *const envp[])
{
	struct before_exec before = {.recording = process_is_recording()};
	if (!before.recording)
		return before;
	before.mask = sys_block_signals();
	before.sampling = own_thread && own_thread->events.running;
	if (before.sampling)
		events_stop(&own_thread->events);
	signals_drain();
	helper_save(RAW_EXECUTED, loads_sampler(envp) ? 0 : RAW_EXEC_WITHOUT_SAMPLER,
		    program ? program : "", true);
	sys_mask_signals(SIG_SETMASK,
			 before.mask | (signals_program_blocks ? SAMPLE_SIGNAL_BIT : 0));
	return before;
}

static void undo_exec(struct before_exec before)
{
	if (!before.recording)
		return;
	sys_block_signals();
	helper_resume();
	if (before.sampling)
		events_start(&own_thread->events);
	sys_mask_signals(SIG_SETMASK, before.mask);
}

#define EXEC(program, envp, call)                                                                  \
	({                                                                                         \
		struct before_exec before = prepare_exec(program, envp);                           \
		int status = call;                                                                 \
		undo_exec(before);                                                                 \
		status;                                                                            \
	})

EXPORT int execve(const char *path, char *const argv[], char *const envp[])
{
	return EXEC(path, envp, NEXT(execve)(path, argv, envp));
}

EXPORT int execvpe(const char *file, char *const argv[], char *const envp[])
{
	return EXEC(file, envp, NEXT(execvpe)(file, argv, envp));
}

EXPORT int fexecve(int fd, char *const argv[], char *const envp[])
{
	return EXEC(argv[0], envp, NEXT(fexecve)(fd, argv, envp));
}

EXPORT int execveat(int directory, const char *path, char *const argv[], char *const envp[],
		    int flags)
{
	return EXEC(*path ? path : argv[0], envp,
		    NEXT(execveat)(directory, path, argv, envp, flags));
}

EXPORT int execv(const char *path, char *const argv[])
{
	return execve(path, argv, environ);
}

EXPORT int execvp(const char *file, char *const argv[])
{
	return execvpe(file, argv, environ);
}

static int exec_list(int (*exec)(const char *, char *const[], char *const[]), const char *path,
		     const char *first, va_list rest, bool ends_in_environment)
{
	size_t count = 1;
	va_list counting;
	va_copy(counting, rest);
	for (const char *word = first; word; word = va_arg(counting, const char *))
		count++;
	va_end(counting);
	char *argv[count];
	for (size_t i = 0; i < count; i++)
		argv[i] = i ? va_arg(rest, char *) : (char *)first;
	return exec(path, argv, ends_in_environment ? va_arg(rest, char **) : environ);
}

#define WRAP_LIST(name, exec, ends_in_environment)                                                 \
	EXPORT int name(const char *path, const char *first, ...)                                  \
	{                                                                                          \
		va_list rest;                                                                      \
		va_start(rest, first);                                                             \
		int status = exec_list(exec, path, first, rest, ends_in_environment);              \
		va_end(rest);                                                                      \
		return status;                                                                     \
	}
WRAP_LIST(execl, execve, false)
WRAP_LIST(execle, execve, true)
WRAP_LIST(execlp, execvpe, false)
