#include "base/worker.h"

#include "base/allocation.h"
#include "base/error.h"
#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// In memory that the worker shares with its caller.
struct result {
	bool lacks_memory;
	char error[8000], draft[PATH_MAX];
};

static const int stop_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE};
static struct result *own_result; // of this process, if it is a worker

static void leave_without_memory(void)
{
	own_result->lacks_memory = true;
	_exit(EXIT_FAILURE);
}

// Where memory runs out, the kernel is to end the worker, and none of the user's processes.
static void offer_to_oom_killer(void)
{
	int fd = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
	if (fd >= 0) {
		dprintf(fd, "1000");
		close(fd);
	}
}

G_GNUC_NORETURN static void serve(int (*work)(void *, GError **), void *data, struct result *result)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	own_result = result;
	allocation_on_failure(leave_without_memory);
	offer_to_oom_killer();
	g_autoptr(GError) error = NULL;
	int status = work(data, &error);
	if (error)
		g_strlcpy(result->error, error->message, sizeof result->error);
	fflush(NULL);
	_exit(status);
}

static int wait_and_forward(pid_t worker, const sigset_t *signals)
{
	int status = 0;
	while (!waitpid(worker, &status, WNOHANG)) {
		// With a timeout, as a thread of an MPI library may take the SIGCHLD.
		int number = sigtimedwait(signals, NULL, &(struct timespec){1, 0});
		if (number > 0 && number != SIGCHLD)
			kill(worker, number);
	}
	return status;
}

static struct worker_end explain(int status, const struct result *result, GError **error)
{
	int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	struct worker_end end = {number ? 128 + number : WEXITSTATUS(status),
				 number || result->lacks_memory,
				 number == SIGKILL || result->lacks_memory, 0};
	for (size_t i = 0; i < G_N_ELEMENTS(stop_signals); i++)
		if (number == stop_signals[i])
			end.stop_signal = number;
	if (result->lacks_memory)
		(void)fail_with(error, "out of memory");
	else if (number == SIGKILL)
		(void)fail_with(error, "killed by SIGKILL, as happens when memory runs out");
	else if (number)
		(void)fail_with(error, "ended by signal %d (%s)", number, g_strsignal(number));
	else if (result->error[0])
		(void)fail_with(error, "%s", result->error);
	return end;
}

struct worker_end worker_run(int (*work)(void *data, GError **error), void *data, GError **error)
{
	sigset_t signals, mask;
	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	for (size_t i = 0; i < G_N_ELEMENTS(stop_signals); i++)
		sigaddset(&signals, stop_signals[i]);
	sigprocmask(SIG_BLOCK, &signals, &mask);
	struct sigaction on_child;
	sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &on_child);
	struct result *result = mmap(NULL, sizeof *result, PROT_READ | PROT_WRITE,
				     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	fflush(NULL);
	pid_t worker = result == MAP_FAILED ? -1 : fork();
	if (!worker) {
		sigprocmask(SIG_SETMASK, &mask, NULL);
		serve(work, data, result);
	}
	struct worker_end end = {EXIT_FAILURE, .is_cut_off = true};
	if (worker < 0)
		(void)fail_with(error, "cannot start a process: %s", g_strerror(errno));
	else
		end = explain(wait_and_forward(worker, &signals), result, error);
	if (worker > 0 && end.is_cut_off && result->draft[0])
		file_remove_tree(result->draft);
	if (result != MAP_FAILED)
		munmap(result, sizeof *result);
	sigaction(SIGCHLD, &on_child, NULL);
	sigprocmask(SIG_SETMASK, &mask, NULL);
	return end;
}

void worker_own_draft(const char *path)
{
	if (own_result && strlen(path) < sizeof own_result->draft)
		g_strlcpy(own_result->draft, path, sizeof own_result->draft);
}
