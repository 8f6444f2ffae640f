// `stall HOW COMMAND...` imitates a virtual CPU that stands still. When the command calls
// getpgid(STALL_MARK), the command is held, and from then on its main thread's clocks read as after
//   unseen:  a stall that the guest's kernel takes for CPU time, though it had no tick;
//   stolen:  one that the hypervisor reports, which the CPU clock leaves out;
//   sleeper: the same in a thread that also sleeps, so that only its perf event tells.
#include "cases.h"

#include <stddef.h>
#include <stdint.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/syscall.h>

enum {
	STALL_US = 400000,
	NS_PER_S = 1000000000
};

// The kernel's struct ptrace_syscall_info, at a call's entry.
struct call {
	uint8_t stop, padding[23];
	uint64_t number, arguments[6];
};
enum {
	GET_SYSCALL_INFO = 0x420e,
	AT_ENTRY = 1
};

static const char *how;
static pid_t command;
static long stalled_ns;

static long peek(pid_t thread, uint64_t address)
{
	return ptrace(PTRACE_PEEKDATA, thread, address, 0);
}

static void poke(pid_t thread, uint64_t address, long value)
{
	ptrace(PTRACE_POKEDATA, thread, address, value);
}

static bool is_exact_cpu_clock(pid_t thread, int clock)
{
	const int of_thread = 6, of_caller = -2;
	return clock == CLOCK_PROCESS_CPUTIME_ID ||
	       clock == (int)(~(unsigned)command << 3 | of_thread) ||
	       (thread == command && (clock == CLOCK_THREAD_CPUTIME_ID || clock == of_caller));
}

static void change_result(pid_t thread, const struct call *call)
{
	uint64_t result = call->arguments[1];
	int first = (int)call->arguments[0];
	if (call->number == SYS_getpgid && first == STALL_MARK) {
		double start = seconds(CLOCK_MONOTONIC);
		usleep(STALL_US);
		stalled_ns = (long)((seconds(CLOCK_MONOTONIC) - start) * NS_PER_S);
		fprintf(stderr, "stalled for %f\n", (double)stalled_ns / NS_PER_S);
	} else if (call->number == SYS_getrusage && strcmp(how, "sleeper") != 0) {
		// Each stop for this tracer counts as a sleep, and on one core as a preemption too.
		poke(thread, result + offsetof(struct rusage, ru_nvcsw), 0);
		poke(thread, result + offsetof(struct rusage, ru_nivcsw), 0);
	} else if (call->number == SYS_clock_gettime && !strcmp(how, "unseen") &&
		   is_exact_cpu_clock(thread, first)) {
		long ns = peek(thread, result + sizeof(time_t)) + stalled_ns;
		poke(thread, result, peek(thread, result) + ns / NS_PER_S);
		poke(thread, result + sizeof(time_t), ns % NS_PER_S);
	} else if (call->number == SYS_read && first >= FD_SETSIZE) {
		uint64_t time_enabled = result + sizeof(uint64_t);
		poke(thread, time_enabled, peek(thread, time_enabled) + stalled_ns);
	}
}

int main(int argc, char **argv)
{
	REQUIRE(argc > 2);
	how = argv[1];
	command = fork();
	if (!command) {
		REQUIRE(!ptrace(PTRACE_TRACEME, 0, 0, 0));
		REQUIRE(!execvp(argv[2], argv + 2));
	}
	REQUIRE(WIFSTOPPED(status_of(command)));
	REQUIRE(!ptrace(PTRACE_SETOPTIONS, command, 0,
			PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC |
				PTRACE_O_EXITKILL));
	struct call open_calls[2] = {0}; // of the sampler's helper, and of the main thread
	pid_t thread = command;
	for (int status = 0, number = 0;;) {
		ptrace(PTRACE_SYSCALL, thread, 0, number);
		REQUIRE((thread = waitpid(-1, &status, __WALL)) > 0);
		if (thread == command && !WIFSTOPPED(status))
			return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
		number = WIFSTOPPED(status) ? WSTOPSIG(status) : 0;
		if (number == (SIGTRAP | 0x80)) {
			struct call call = {0};
			ptrace(GET_SYSCALL_INFO, thread, sizeof call, &call);
			if (call.stop == AT_ENTRY)
				open_calls[thread == command] = call;
			else
				change_result(thread, &open_calls[thread == command]);
		}
		if ((number & ~0x80) == SIGTRAP || number == SIGSTOP)
			number = 0;
	}
}
