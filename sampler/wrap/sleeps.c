// Calls that fail with EINTR after any handler, even with SA_RESTART, are kept from our signal.
// It can arrive in one when a counter's interrupt comes late, or from the timer before Linux 5.10.
// They also tell exactly where a thread slept.
#include "sampler/safe/sampling/sample.h"
#include "sampler/safe/signals/quiet.h"
#include "sampler/safe/system/ticks.h"
#include "sampler/wrap/next.h"

#include <errno.h>

// None of them takes more than six arguments, or a floating-point one.
typedef long any_call(long, long, long, long, long, long);
enum {
	NONE = -1
};

static long call_undisturbed(any_call *call, const long *arguments, int timeout_ms_at, int mask_at)
{
	long a[] = {arguments[0], arguments[1], arguments[2],
		    arguments[3], arguments[4], arguments[5]};
	struct thread_state *thread = own_thread;
	if (!thread)
		return call(a[0], a[1], a[2], a[3], a[4], a[5]);
	long result;
	if (timeout_ms_at != NONE && (int)a[timeout_ms_at] == 0) {
		// MPI libraries spin on these, and to ask again after a sample is cheaper.
		int program_errno = errno;
		uint32_t signals;
		do {
			errno = program_errno;
			signals = LOAD(thread->events.signals);
			result = call(a[0], a[1], a[2], a[3], a[4], a[5]);
		} while ((int)result < 0 && errno == EINTR &&
			 signals != LOAD(thread->events.signals));
		return result;
	}
	const sigset_t *mask = mask_at == NONE ? NULL : (const sigset_t *)a[mask_at];
	struct quiet quiet = quiet_begin(mask);
	sigset_t with_ours;
	if (mask && quiet.blocks) {
		with_ours = *mask;
		*(uint64_t *)&with_ours |= SAMPLE_SIGNAL_BIT;
		a[mask_at] = (long)&with_ours;
	}
	uint64_t start = ticks_now();
	result = call(a[0], a[1], a[2], a[3], a[4], a[5]);
	if (thread == own_thread)
		sample_pause(thread, start);
	quiet_end(quiet);
	return result;
}

// The name, and which arguments are a timeout in milliseconds and a signal mask.
#define WRAP(name, timeout_ms_at, mask_at)                                                         \
	EXPORT any_call wrapped_##name __asm__(#name);                                             \
	long wrapped_##name(long a, long b, long c, long d, long e, long f)                        \
	{                                                                                          \
		return call_undisturbed(NEXT_NAMED(#name), (long[]){a, b, c, d, e, f},             \
					timeout_ms_at, mask_at);                                   \
	}
WRAP(poll, 2, NONE)
WRAP(__poll_chk, 2, NONE)
WRAP(ppoll, NONE, 3)
WRAP(__ppoll_chk, NONE, 3)
WRAP(select, NONE, NONE)
WRAP(pselect, NONE, 5)
WRAP(epoll_wait, 3, NONE)
WRAP(epoll_pwait, NONE, 4)
WRAP(epoll_pwait2, NONE, 4)
WRAP(nanosleep, NONE, NONE)
WRAP(clock_nanosleep, NONE, NONE)
WRAP(thrd_sleep, NONE, NONE)
WRAP(usleep, NONE, NONE)
WRAP(sleep, NONE, NONE)
WRAP(pause, NONE, NONE)
WRAP(sigsuspend, NONE, 0)
WRAP(sem_timedwait, NONE, NONE)
WRAP(sem_clockwait, NONE, NONE)
WRAP(semop, NONE, NONE)
WRAP(semtimedop, NONE, NONE)
WRAP(msgrcv, NONE, NONE)
WRAP(msgsnd, NONE, NONE)
