// The program sets and reads signal actions and stacks as if ours were not there.
#include "sampler/dso.h"
#include "sampler/safe/output/helper.h"
#include "sampler/safe/sampling/thread.h"
#include "sampler/safe/signals/signals.h"
#include "sampler/wrap/next.h"
#include "sampler/wrap/thread_signals.h"

#include <errno.h>

static void notice_go_runtime(const struct sigaction *action)
{
	struct dso dso;
	if (action->sa_flags & SA_ONSTACK && dso_at(action->sa_sigaction, &dso) &&
	    dso_symbol(&dso, "_cgo_topofstack")) {
		process.has_go_runtime = true;
		helper_nudge();
	}
}

static int sample_action(const struct sigaction *action, struct sigaction *old)
{
	struct sigaction before;
	signals_sigaction(SAMPLE_SIGNAL, NULL, &before);
	signals_disguise(SAMPLE_SIGNAL, &before);
	if (action && process_is_recording()) {
		signals_set_sample_action(action);
		notice_go_runtime(action);
		thread_signals_hook_new_modules();
	}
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
	struct sigaction old = {0};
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

// This one also blocks the signal or unblocks it.
EXPORT sighandler_t wrapped_sigset(int number, sighandler_t handler) __asm__("sigset");
sighandler_t wrapped_sigset(int number, sighandler_t handler)
{
	if (!process.pid || number != SAMPLE_SIGNAL)
		return set_handler(NEXT_NAMED("sigset"), number, handler);
	struct sigaction old;
	sample_action(handler == SIG_HOLD ? NULL : &(struct sigaction){.sa_handler = handler},
		      &old);
	sigset_t ours, before;
	sigemptyset(&ours);
	sigaddset(&ours, number);
	sigprocmask(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, &ours, &before);
	return sigismember(&before, number) ? SIG_HOLD : old.sa_handler;
}

EXPORT int sigaltstack(const stack_t *wanted, stack_t *old)
{
	struct thread_state *thread = own_thread;
	if (!thread || !process_is_recording())
		return NEXT(sigaltstack)(wanted, old);
	stack_t before = {0};
	uint64_t mask = sys_block_signals();
	sys(SYS_sigaltstack, 0, &before);
	if (before.ss_sp == thread->signal_stack.ss_sp) {
		before = thread->program_signal_stack;
		if ((uint64_t)&before - (uint64_t)before.ss_sp < before.ss_size)
			before.ss_flags |= SS_ONSTACK;
	}
	long status = 0;
	if (wanted)
		status = before.ss_flags & SS_ONSTACK ? -EPERM
						      : thread_set_signal_stack(thread, wanted);
	sys_mask_signals(SIG_SETMASK, mask);
	if (status)
		errno = (int)-status;
	else if (old)
		*old = before;
	return status ? -1 : 0;
}
