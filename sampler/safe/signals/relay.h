// Runs the program's signal handlers on the stack that they would have alone. The kernel knows only
// one alternate stack for a thread, and most threads have ours, so a handler with SA_ONSTACK would
// run there. Signal-safe.
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

// To be called after a signal's action has changed. It also takes our signal out of the handler's
// mask, so that the handler is sampled.
void relay_adopt(int number);
// Undoes relay_adopt in an action that the program is about to see.
void relay_disguise(int number, struct sigaction *action);
bool relay_is(const void *handler);

// A signal as the kernel has given it to a handler of ours, which has all signals blocked.
struct delivery {
	int number;
	siginfo_t *info;
	ucontext_t *context;
	void *return_address;
};

// Hands the signal on to a handler of the program's. This may return, or may go straight back to
// the interrupted code.
void relay_deliver(struct delivery delivery, const struct sigaction *action);
