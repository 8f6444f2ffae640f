#include "launch/child.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static int exec_failure(const char *command, int cause, GError **error)
{
	(void)fail_with(error, "cannot run %s: %s%s", command, g_strerror(cause),
			cause == ENOENT ? " (the file, or the interpreter that it names)" : "");
	return cause == ENOENT ? 127 : 126;
}

int child_become(const char *program, char *const *argv, GError **error)
{
	execvp(program, argv);
	return exec_failure(argv[0], errno, error);
}

static void ignore(G_GNUC_UNUSED int number)
{
}

void child_outlive_write_errors(void)
{
	// Unlike SIG_IGN, a handler does not outlast exec.
	static const int numbers[] = {SIGPIPE, SIGXFSZ};
	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
		if (signal(numbers[i], ignore) == SIG_IGN)
			signal(numbers[i], SIG_IGN);
}

// Takes one blocked signal, if it comes in time. `info` may be NULL.
static bool take_signal(int number, siginfo_t *info, long patience_ns)
{
	sigset_t wanted;
	sigemptyset(&wanted);
	sigaddset(&wanted, number);
	return sigtimedwait(&wanted, info, &(struct timespec){0, patience_ns}) == number;
}

// A signal for the whole process group or job has reached the command already, and one for us
// alone has not. A second SIGTERM would make mpirun kill its ranks at once, so the two must be told
// apart: the signal probe is a process beside us that says whether it got the signal too.
struct signal_probe {
	pid_t pid;
	int socket;
};

static struct signal_probe signal_probe_start(void)
{
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return (struct signal_probe){-1, -1};
	pid_t pid = fork();
	if (pid) {
		close(ends[1]);
		return (struct signal_probe){pid, ends[0]};
	}
	close(ends[0]);
	prctl(PR_SET_NAME, "signal-probe"); // so that `pkill sample-run` counts as for us alone
	for (unsigned char number; read(ends[1], &number, 1) == 1;) {
		// A scheduler signals a job's processes one by one.
		bool seen = take_signal(number, NULL, 100000000);
		send(ends[1], &seen, 1, MSG_NOSIGNAL);
	}
	_exit(0);
}

static bool signal_probe_saw(struct signal_probe signal_probe, int number)
{
	bool seen = false;
	return send(signal_probe.socket, &(unsigned char){number}, 1, MSG_NOSIGNAL) == 1 &&
	       read(signal_probe.socket, &seen, 1) == 1 && seen;
}

static void signal_probe_stop(struct signal_probe signal_probe)
{
	close(signal_probe.socket);
	if (signal_probe.pid > 0 && !kill(signal_probe.pid, SIGKILL))
		waitpid(signal_probe.pid, NULL, 0);
}

static void note_stop(struct child_end *end, int number)
{
	if (number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM ||
	    number == SIGXCPU) {
		// Under nohup, a hangup asks nothing of us.
		struct sigaction action;
		if (!sigaction(number, NULL, &action) && action.sa_handler != SIG_IGN)
			end->stop_signal = number;
	}
}

static void wait_and_forward(pid_t child, const sigset_t *signals, struct child_end *end)
{
	struct signal_probe signal_probe = signal_probe_start();
	struct rusage usage = {0};
	int status = 0;
	while (wait4(child, &status, WNOHANG, &usage) == 0) {
		siginfo_t info;
		int number = sigwaitinfo(signals, &info);
		end->interrupted |= number == SIGINT && info.si_code == SI_KERNEL;
		note_stop(end, number);
		if (number > 0 && number != SIGCHLD &&
		    (!signal_probe_saw(signal_probe, number) || getpgid(child) != getpgrp()))
			kill(child, number);
	}
	signal_probe_stop(signal_probe);
	siginfo_t late = {0};
	end->interrupted |= take_signal(SIGINT, &late, 0) && late.si_code == SI_KERNEL;
	note_stop(end, late.si_signo);
	end->interrupted &= WIFSIGNALED(status) && WTERMSIG(status) == SIGINT;
	end->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
	end->cpu_s = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
		     (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static bool redirect(const GArray *redirections)
{
	for (guint i = 0; redirections && i < redirections->len; i++) {
		struct redirection redirection = g_array_index(redirections, struct redirection, i);
		if (dup2(redirection.from, redirection.to) < 0)
			return false;
	}
	return true;
}

// Returns the process ID, or -1 with the cause. posix_spawn cannot restore an ignored SIGCHLD, and
// does not hand a script without a #! line to the shell.
static pid_t start(char *const *argv, const GArray *redirections, const sigset_t *mask,
		   const struct sigaction *on_child, int *cause)
{
	int ends[2];
	if (pipe2(ends, O_CLOEXEC)) {
		*cause = errno;
		return -1;
	}
	pid_t child = fork();
	if (child == 0) {
		sigaction(SIGCHLD, on_child, NULL);
		sigprocmask(SIG_SETMASK, mask, NULL);
		if (redirect(redirections))
			execvp(argv[0], argv);
		_exit(write(ends[1], &errno, sizeof errno) < 0 ? 125 : 127);
	}
	*cause = errno;
	close(ends[1]);
	if (child > 0 && read(ends[0], cause, sizeof *cause) > 0) {
		waitpid(child, NULL, 0);
		child = -1;
	}
	close(ends[0]);
	return child;
}

bool child_run(char *const *argv, const GArray *redirections, struct child_end *end, GError **error)
{
	static const int handled[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGUSR1, SIGUSR2,
				      SIGALRM, SIGTERM, SIGXCPU, SIGURG,  SIGCHLD};
	sigset_t signals, mask;
	sigemptyset(&signals);
	for (size_t i = 0; i < G_N_ELEMENTS(handled); i++)
		sigaddset(&signals, handled[i]);
	for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
		sigaddset(&signals, number);
	sigprocmask(SIG_BLOCK, &signals, &mask);
	struct sigaction on_child;
	sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &on_child);

	int64_t start_us = g_get_monotonic_time();
	int cause;
	pid_t child = start(argv, redirections, &mask, &on_child, &cause);
	if (child < 0)
		end->status = exec_failure(argv[0], cause, error);
	else
		wait_and_forward(child, &signals, end);
	end->wall_s = (double)(g_get_monotonic_time() - start_us) / 1e6;

	// What ended the job must not also end the merge, but a new signal may.
	for (int number; (number = sigtimedwait(&signals, NULL, &(struct timespec){0})) > 0;)
		note_stop(end, number);
	sigaction(SIGCHLD, &on_child, NULL);
	sigprocmask(SIG_SETMASK, &mask, NULL);
	return child > 0;
}
