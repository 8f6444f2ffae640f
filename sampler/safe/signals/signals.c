#include "sampler/safe/signals/signals.h"

#include "sampler/safe/output/helper.h"
#include "sampler/safe/sampling/sample.h"
#include "sampler/safe/signals/relay.h"

#include <errno.h>
#include <string.h>

int (*signals_sigaction)(int, const struct sigaction *, struct sigaction *);
THREAD_LOCAL bool signals_program_blocks, signals_given_up;

static struct sigaction program_actions[32];

static bool kills_by_default(int number)
{
	const uint32_t fatal = 1U << SIGHUP | 1U << SIGINT | 1U << SIGQUIT | 1U << SIGILL |
			       1U << SIGTRAP | 1U << SIGABRT | 1U << SIGBUS | 1U << SIGFPE |
			       1U << SIGUSR1 | 1U << SIGSEGV | 1U << SIGUSR2 | 1U << SIGPIPE |
			       1U << SIGALRM | 1U << SIGTERM | 1U << SIGXCPU | 1U << SIGXFSZ |
			       1U << SIGSYS | 1U << SIGIO;
	return number > 0 && number < 32 && fatal >> number & 1;
}

void signals_save_death(int number, const ucontext_t *context, bool final)
{
	if (!process_is_recording())
		return;
	uint64_t mask = sys_block_signals();
	if (own_thread) {
		own_thread->faulted = number == SIGSEGV || number == SIGBUS || number == SIGFPE ||
				      number == SIGILL || number == SIGABRT;
		sample_last_place(own_thread, context);
	}
	helper_save(RAW_SIGNALLED, number, NULL, final);
	sys_mask_signals(SIG_SETMASK, mask);
}

// The signal comes again as we return, so a core file shows the program's own context.
static void on_fatal(int number, siginfo_t *info, void *context)
{
	signals_save_death(number, context, process.pid != 1);
	signals_sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
	long pid = sys(SYS_getpid), tid = sys(SYS_gettid);
	if (sys(SYS_rt_tgsigqueueinfo, pid, tid, number, info))
		sys(SYS_tgkill, pid, tid, number);
	// The interrupted code may have been waiting with the signal unblocked for that time only.
	*(uint64_t *)&((ucontext_t *)context)->uc_sigmask &= ~(1ULL << (number - 1));
}

static void catch_with(int number, void (*handler)(int, siginfo_t *, void *))
{
	struct sigaction ours = {.sa_sigaction = handler,
				 .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
	// Unlike sigfillset, this also holds off the C library's signal for cancelling a thread.
	memset(&ours.sa_mask, 0xff, sizeof ours.sa_mask);
	signals_sigaction(number, &ours, NULL);
}

static void call_program(const struct sigaction *action, int number, siginfo_t *info, void *context)
{
	if (action->sa_flags & SA_SIGINFO)
		action->sa_sigaction(number, info, context);
	else
		action->sa_handler(number);
}

// For handlers after which the default action comes back without our knowing: the kernel restores
// it after a one-shot handler, and abort does after any.
static void before_last_handler(int number, siginfo_t *info, void *context)
{
	struct sigaction action = program_actions[number];
	if (action.sa_flags & SA_RESETHAND) {
		program_actions[number].sa_handler = SIG_DFL;
		catch_with(number, on_fatal);
	}
	if (action.sa_handler != SIG_DFL)
		call_program(&action, number, info, context);
	if (number == SIGABRT)
		signals_save_death(number, context, false);
}

// The program blocks the signal and has been sent it, so it must wait. That ends our use of it.
static void give_up(siginfo_t *info, ucontext_t *context)
{
	signals_given_up = true;
	if (own_thread) {
		events_stop(&own_thread->events);
		process_lose(RAW_LOST_SIGNAL);
	}
	signals_drain();
	*(uint64_t *)&context->uc_sigmask |= SAMPLE_SIGNAL_BIT;
	long pid = sys(SYS_getpid);
	if (info->si_code == SI_TKILL)
		sys(SYS_tgkill, pid, sys(SYS_gettid), SAMPLE_SIGNAL);
	else if (sys(SYS_rt_sigqueueinfo, pid, SAMPLE_SIGNAL, info))
		sys(SYS_kill, pid, SAMPLE_SIGNAL);
}

static void pass_to_program(struct delivery delivery)
{
	struct sigaction action = program_actions[SAMPLE_SIGNAL];
	// Go unblocks signals by bare system calls, which we do not see.
	if (signals_program_blocks && !signals_given_up && !process.has_go_runtime) {
		give_up(delivery.info, delivery.context);
	} else if (signals_program_handles_ours()) {
		if (action.sa_flags & SA_RESETHAND)
			program_actions[SAMPLE_SIGNAL].sa_handler = SIG_DFL;
		relay_deliver(delivery, &action);
	}
}

void signals_resend_owed(bool is_sample)
{
	struct events *events = own_thread ? &own_thread->events : NULL;
	if (!events || !LOAD(events->is_owed_signal))
		return;
	// Once the sender is done, its signal is lost or is pending and takes this one in.
	bool is_locked = sys_lock(&events->sender_lock, SENDER_PATIENCE_MS);
	if (is_sample)
		sys(SYS_tgkill, process.pid, sys(SYS_gettid), SAMPLE_SIGNAL);
	else
		STORE(events->is_owed_signal, false);
	if (is_locked)
		sys_unlock(&events->sender_lock);
}

static void on_sample(int number, siginfo_t *info, void *context)
{
	bool is_sample = events_sent(info);
	signals_resend_owed(is_sample);
	if (is_sample && own_thread) {
		int program_errno = errno;
		sample_take(own_thread, info, context);
		errno = program_errno;
	}
	// Go preempts its threads with this signal. It allows for ones that it did not send, but
	// not for the loss of one that came while a sample was pending.
	if (!is_sample || process.has_go_runtime)
		pass_to_program(
			(struct delivery){number, info, context, __builtin_return_address(0)});
}

static bool is_ours(const struct sigaction *action)
{
	return action->sa_sigaction == on_sample || action->sa_sigaction == on_fatal ||
	       action->sa_sigaction == before_last_handler;
}

bool signals_sees_any_context(const void *handler)
{
	return handler == on_sample || handler == on_fatal || relay_is(handler);
}

static void catch_death(int number)
{
	struct sigaction action;
	// The first process of a container ignores signals that it has no handler for.
	if (!kills_by_default(number) || process.pid == 1 ||
	    signals_sigaction(number, NULL, &action) || is_ours(&action) ||
	    relay_is(action.sa_handler) || action.sa_handler == SIG_IGN)
		return;
	if (action.sa_handler == SIG_DFL) {
		program_actions[number] = action;
		catch_with(number, on_fatal);
	} else if (action.sa_flags & SA_RESETHAND || number == SIGABRT) {
		program_actions[number] = action;
		action.sa_sigaction = before_last_handler;
		action.sa_flags = (int)((action.sa_flags | SA_SIGINFO) & ~SA_RESETHAND);
		signals_sigaction(number, &action, NULL);
	}
}

void signals_adopt(int number)
{
	if (!process_is_recording())
		return;
	catch_death(number);
	relay_adopt(number);
}

void signals_disguise(int number, struct sigaction *action)
{
	relay_disguise(number, action);
	if (is_ours(action) && number < (int)LENGTH(program_actions))
		*action = program_actions[number];
}

void signals_set_sample_action(const struct sigaction *action)
{
	program_actions[SAMPLE_SIGNAL] = *action;
}

bool signals_program_handles_ours(void)
{
	sighandler_t handler = program_actions[SAMPLE_SIGNAL].sa_handler;
	return handler != SIG_DFL && handler != SIG_IGN;
}

void signals_install(void)
{
	signals_sigaction(SAMPLE_SIGNAL, NULL, &program_actions[SAMPLE_SIGNAL]);
	catch_with(SAMPLE_SIGNAL, on_sample);
	for (int number = 1; number < NSIG; number++)
		signals_adopt(number);
}

void signals_keep_handler(void)
{
	struct sigaction action;
	if (signals_sigaction(SAMPLE_SIGNAL, NULL, &action) || action.sa_sigaction == on_sample)
		return;
	STORE(process.lost[RAW_LOST_HANDLER], 1);
	// A handler that was set without the C library may have threads that ours cannot run in.
	if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
		program_actions[SAMPLE_SIGNAL] = action;
		// Linux stops a timer whose signal is ignored, and starts it again only after
		// SIG_IGN.
		signals_sigaction(SAMPLE_SIGNAL, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
		catch_with(SAMPLE_SIGNAL, on_sample);
	}
}

void signals_drain(void)
{
	uint64_t mask = SAMPLE_SIGNAL_BIT;
	siginfo_t info = {0};
	while (sys(SYS_rt_sigtimedwait, &mask, &info, &(struct timespec){0}, sizeof mask) > 0)
		if (!events_sent(&info)) {
			// Ours stand before the process's, so that was all of them.
			sys(SYS_rt_tgsigqueueinfo, sys(SYS_getpid), sys(SYS_gettid), SAMPLE_SIGNAL,
			    &info);
			return;
		}
	signals_resend_owed(true);
}
