// Calls that fail with EINTR after any handler, even with SA_RESTART, are kept from our signal.
// It can arrive in one when a counter's interrupt comes late, or from the timer before Linux 5.10.
// They also tell exactly where a thread slept.
#include "sampler/safe/sampling/sample.h"
#include "sampler/safe/signals/quiet.h"
#include "sampler/wrap/next.h"

#include <errno.h>

// None of them takes more than six arguments, or a floating-point one.
typedef long any_call(long, long, long, long, long, long);
enum {
	NONE = -1
};

static long call_undisturbed(any_call *call, const long *arguments, int timeout_ms_at, int mask_at,
			     long number)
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
	bool is_timed = sample_begin_sleep(thread, reason_of_system_call(number));
	result = call(a[0], a[1], a[2], a[3], a[4], a[5]);
	if (is_timed && thread == own_thread)
		sample_end_sleep(thread, true);
	quiet_end(quiet);
	if (is_timed)
		thread->sleeps.reason = REASON_UNKNOWN;
	return result;
}

#ifndef SYS_poll
#define SYS_poll SYS_ppoll
#define SYS_pause SYS_ppoll
#define SYS_epoll_wait SYS_epoll_pwait
#endif

// The name, which arguments are a timeout in milliseconds and a signal mask, and the system call.
#define WRAP(name, timeout_ms_at, mask_at, system_call)                                            \
	EXPORT any_call wrapped_##name __asm__(#name);                                             \
	long wrapped_##name(long a, long b, long c, long d, long e, long f)                        \
	{                                                                                          \
		return call_undisturbed(NEXT_NAMED(#name), (long[]){a, b, c, d, e, f},             \
					timeout_ms_at, mask_at, SYS_##system_call);                \
	}
WRAP(poll, 2, NONE, poll)
WRAP(__poll_chk, 2, NONE, poll)
WRAP(ppoll, NONE, 3, ppoll)
WRAP(__ppoll_chk, NONE, 3, ppoll)
WRAP(select, NONE, NONE, pselect6)
WRAP(pselect, NONE, 5, pselect6)
WRAP(epoll_wait, 3, NONE, epoll_wait)
WRAP(epoll_pwait, NONE, 4, epoll_pwait)
WRAP(epoll_pwait2, NONE, 4, epoll_pwait)
WRAP(nanosleep, NONE, NONE, clock_nanosleep)
WRAP(clock_nanosleep, NONE, NONE, clock_nanosleep)
WRAP(thrd_sleep, NONE, NONE, clock_nanosleep)
WRAP(usleep, NONE, NONE, clock_nanosleep)
WRAP(sleep, NONE, NONE, clock_nanosleep)
WRAP(pause, NONE, NONE, pause)
WRAP(sigsuspend, NONE, 0, rt_sigsuspend)
WRAP(sem_timedwait, NONE, NONE, futex)
WRAP(sem_clockwait, NONE, NONE, futex)
WRAP(semop, NONE, NONE, semtimedop)
WRAP(semtimedop, NONE, NONE, semtimedop)
WRAP(msgrcv, NONE, NONE, msgrcv)
WRAP(msgsnd, NONE, NONE, msgsnd)
