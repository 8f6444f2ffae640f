// The program sets and reads signal actions and stacks as if ours were not there.
#include "sampler/safe/signals.h"
#include "sampler/safe/thread.h"
#include "sampler/wrap/next.h"

#include <errno.h>

static int sample_action(const struct sigaction *action, struct sigaction *old)
{
	struct sigaction before;
	signals_sigaction(SAMPLE_SIGNAL, NULL, &before);
	signals_disguise(SAMPLE_SIGNAL, &before);
	if (action && process_is_recording())
		signals_set_sample_action(action);
	if (old)
		*old = before;
	return 0;
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
	if (process.pid && number == SAMPLE_SIGNAL)
		return sample_action(action, old);
	int status = NEXT(sigaction)(number, action, old);
	if (!status && old)
		signals_disguise(number, old);
	if (!status && action)
		signals_adopt(number);
	return status;
}

static sighandler_t set_handler(sighandler_t (*set)(int, sighandler_t), int number,
				sighandler_t handler)
{
	struct sigaction old;
	if (process.pid && number == SAMPLE_SIGNAL) {
		sample_action(&(struct sigaction){.sa_handler = handler}, &old);
		return old.sa_handler;
	}
	old.sa_handler = set(number, handler);
	signals_disguise(number, &old);
	signals_adopt(number);
	return old.sa_handler;
}

// Each has semantics of its own, so the C library's runs, and we look at the result.
#define WRAP_SETTER(name)                                                                          \
	EXPORT sighandler_t wrapped_##name(int number, sighandler_t handler) __asm__(#name);       \
	sighandler_t wrapped_##name(int number, sighandler_t handler)                              \
	{                                                                                          \
		return set_handler(NEXT_NAMED(#name), number, handler);                            \
	}
WRAP_SETTER(signal)
WRAP_SETTER(bsd_signal)
WRAP_SETTER(ssignal)
WRAP_SETTER(sysv_signal)
WRAP_SETTER(__sysv_signal)
WRAP_SETTER(sigset)

EXPORT int sigaltstack(const stack_t *wanted, stack_t *old)
{
	struct lane *lane = own_lane;
	if (!lane || !process_is_recording())
		return NEXT(sigaltstack)(wanted, old);
	stack_t before = {0};
	uint64_t mask = sys_block_signals();
	sys(SYS_sigaltstack, 0, &before);
	if (before.ss_sp == lane->signal_stack.ss_sp) {
		int in_use = before.ss_flags & SS_ONSTACK;
		before = lane->program_signal_stack;
		before.ss_flags |= before.ss_sp ? in_use : 0;
	}
	long status = wanted ? thread_set_signal_stack(lane, wanted) : 0;
	sys_mask_signals(SIG_SETMASK, mask);
	if (status)
		errno = (int)-status;
	else if (old)
		*old = before;
	return status ? -1 : 0;
}
