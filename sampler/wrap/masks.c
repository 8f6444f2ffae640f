// A thread that blocks all signals is still sampled, and one that waits for all never gets ours.
#include "sampler/safe/signals/quiet.h"
#include "sampler/safe/signals/signals.h"
#include "sampler/unwinder.h"
#include "sampler/wrap/next.h"

#include <errno.h>

static int change_mask(int (*change)(int, const sigset_t *, sigset_t *), int how,
		       const sigset_t *set, sigset_t *old, const void *caller)
{
	// A libunwind that we share with the program blocks signals to keep our handler off its
	// locks. It may also be inside that handler, where a sanitizer's wrapper must not run, and
	// where its full mask would unblock the signal that cancels a thread.
	if (unwinder_is_at(caller))
		return (int)-sys(SYS_rt_sigprocmask, how == SIG_SETMASK && old ? SIG_BLOCK : how,
				 set, old, sizeof(uint64_t));
	if (!own_thread)
		return change(how, set, old);
	bool blocked = signals_program_blocks,
	     named = set && *(const uint64_t *)set & SAMPLE_SIGNAL_BIT;
	sigset_t without_ours;
	if (named && how != SIG_UNBLOCK && !signals_given_up) {
		without_ours = *set;
		*(uint64_t *)&without_ours &= ~SAMPLE_SIGNAL_BIT;
		set = &without_ours;
	}
	// Set first: a signal that was waiting arrives before the call returns.
	if (named || (set && how == SIG_SETMASK))
		signals_program_blocks = named && how != SIG_UNBLOCK;
	int status = change(how, set, old);
	if (status)
		signals_program_blocks = blocked;
	else if (old && blocked)
		*(uint64_t *)old |= SAMPLE_SIGNAL_BIT;
	return status;
}

EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
	return change_mask(NEXT(sigprocmask), how, set, old, __builtin_return_address(0));
}

EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
	return change_mask(NEXT(pthread_sigmask), how, set, old, __builtin_return_address(0));
}

EXPORT int sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
	siginfo_t got;
	int number;
	struct quiet quiet = quiet_begin(NULL);
	do {
		number = NEXT(sigtimedwait)(set, &got, timeout);
		if (number == SAMPLE_SIGNAL)
			signals_resend_owed(events_sent(&got));
	} while (number == SAMPLE_SIGNAL && own_thread && events_sent(&got));
	quiet_end(quiet);
	if (number > 0 && info)
		*info = got;
	return number;
}

EXPORT int sigwaitinfo(const sigset_t *set, siginfo_t *info)
{
	return sigtimedwait(set, info, NULL);
}

EXPORT int sigwait(const sigset_t *set, int *number)
{
	int program_errno = errno, got;
	do
		got = sigtimedwait(set, NULL, NULL);
	while (got < 0 && errno == EINTR);
	int error = got < 0 ? errno : 0;
	errno = program_errno;
	if (!error)
		*number = got;
	return error;
}
