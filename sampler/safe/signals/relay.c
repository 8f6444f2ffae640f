#include "sampler/safe/signals/relay.h"

#include "sampler/safe/sampling/counted.h"
#include "sampler/safe/signals/signals.h"

#include <string.h>

enum {
	FRAME_ALIGNMENT = 64 // of the vector registers in a signal frame
};

static struct {
	struct sigaction action;
	void *entry; // the handler as the kernel had it: in a counted run, the way into its copy
	bool masks_ours;
} adopted[NSIG];

static bool holds(stack_t stack, uint64_t address)
{
	return address - (uint64_t)stack.ss_sp < stack.ss_size;
}

// How far the signal frame lies from where the kernel would have put it for the program alone.
static int64_t frame_shift(struct delivery delivery, const struct sigaction *action)
{
	const struct thread_state *thread = own_thread;
	struct registers interrupted;
	arch_registers_from(&interrupted, delivery.context);
	uint64_t sp = interrupted.value[ARCH_SP];
	uint64_t frame = (uint64_t)arch_signal_frame(delivery.info, delivery.context);
	// Go asks the kernel for the alternate stack, and takes ours for its own.
	if (!thread || process.has_go_runtime || !holds(thread->signal_stack, frame) ||
	    holds(thread->signal_stack, sp))
		return 0;
	stack_t ours = thread->signal_stack, programs = thread->program_signal_stack;
	bool is_alternate = holds(programs, sp);
	uint64_t top = sp - ARCH_RED_ZONE;
	if (!is_alternate && action->sa_flags & SA_ONSTACK && programs.ss_size) {
		is_alternate = true;
		top = (uint64_t)programs.ss_sp + programs.ss_size;
	}
	int64_t shift = (int64_t)((top - (uint64_t)ours.ss_sp - ours.ss_size) & -FRAME_ALIGNMENT);
	return is_alternate && !holds(programs, frame + shift) ? 0 : shift;
}

static _Noreturn void enter_shifted(struct delivery delivery, void *handler, uint64_t mask,
				    int64_t shift)
{
	stack_t ours = own_thread->signal_stack;
	char *frame = arch_signal_frame(delivery.info, delivery.context);
	size_t size = (char *)ours.ss_sp + ours.ss_size - frame;
	// On a stack that has overflowed, the copy ends the process as the kernel would have.
	if (!sys_readable((uint64_t)frame + shift, size))
		signals_save_death(SIGSEGV, delivery.context, true);
	memcpy(frame + shift, frame, size);
	ucontext_t *context = (void *)((char *)delivery.context + shift);
	arch_signal_frame_has_moved(context, shift);
	arch_enter_handler(handler, delivery.number, (void *)((char *)delivery.info + shift),
			   context, delivery.return_address, &mask);
}

void relay_deliver(struct delivery delivery, const struct sigaction *action)
{
	uint64_t mask = *(const uint64_t *)&delivery.context->uc_sigmask |
			*(const uint64_t *)&action->sa_mask;
	if (!(action->sa_flags & SA_NODEFER))
		mask |= 1ULL << (delivery.number - 1);
	int64_t shift = frame_shift(delivery, action);
	if (shift)
		enter_shifted(delivery, action->sa_sigaction, mask, shift);
	sys_mask_signals(SIG_SETMASK, mask);
	action->sa_sigaction(delivery.number, delivery.info, delivery.context);
}

static void on_relayed(int number, siginfo_t *info, void *context)
{
	struct sigaction action = adopted[number].action;
	action.sa_sigaction = adopted[number].entry;
	relay_deliver((struct delivery){number, info, context, __builtin_return_address(0)},
		      &action);
}

bool relay_is(const void *handler)
{
	return handler == on_relayed;
}

static void *entry_of(int number)
{
	struct sigaction action = {0};
	counted_pause();
	signals_sigaction(number, NULL, &action);
	counted_resume(own_thread);
	return action.sa_sigaction;
}

void relay_adopt(int number)
{
	struct sigaction action;
	if (signals_sigaction(number, NULL, &action) || signals_sees_any_context(action.sa_handler))
		return;
	uint64_t *mask = (uint64_t *)&action.sa_mask;
	bool has_handler = action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
	adopted[number].masks_ours =
		has_handler && *mask & SAMPLE_SIGNAL_BIT && !signals_program_handles_ours();
	bool is_relayed = has_handler && action.sa_flags & SA_ONSTACK;
	if (adopted[number].masks_ours)
		*mask &= ~SAMPLE_SIGNAL_BIT;
	if (is_relayed) {
		adopted[number].action = action;
		adopted[number].entry = entry_of(number);
		action.sa_sigaction = on_relayed;
		action.sa_flags |= SA_SIGINFO;
		*mask = UINT64_MAX;
	}
	if (is_relayed || adopted[number].masks_ours)
		signals_sigaction(number, &action, NULL);
}

void relay_disguise(int number, struct sigaction *action)
{
	if (number <= 0 || number >= NSIG)
		return;
	if (relay_is(action->sa_handler))
		*action = adopted[number].action;
	if (adopted[number].masks_ours)
		*(uint64_t *)&action->sa_mask |= SAMPLE_SIGNAL_BIT;
}
