// Our signal handlers, and the program's view of signals, in which they do not exist.
// Beside SAMPLE_SIGNAL we catch the signals that would kill the process, save the profile, and let
// them. Signal-safe.
#pragma once

#include "sampler/safe/sampling/thread_state.h"

// The C library's own, as a sanitizer's would put our handlers off. Set before anything here is
// used.
extern int (*signals_sigaction)(int, const struct sigaction *, struct sigaction *);

// Whether the program believes that this thread blocks SAMPLE_SIGNAL.
extern THREAD_LOCAL bool signals_program_blocks;
// Whether the thread has given SAMPLE_SIGNAL up, and really blocks it when the program does.
extern THREAD_LOCAL bool signals_given_up;

void signals_install(void);
// Puts our handler back if a bare system call has removed it. For the helper thread.
void signals_keep_handler(void);
// Saves the profile of a process that the signal is about to kill. `final` is as for helper_save.
void signals_save_death(int number, const ucontext_t *context, bool final);
// To be called after the program has changed a signal's action.
void signals_adopt(int number);
// Replaces an action of ours by what the program thinks is there.
void signals_disguise(int number, struct sigaction *action);
// The program's action for SAMPLE_SIGNAL, which the kernel never sees.
void signals_set_sample_action(const struct sigaction *action);
bool signals_program_handles_ours(void);
// True for those of our handlers that need not be shown the program's own addresses in a counted
// run.
bool signals_sees_any_context(const void *handler);
enum {
	SENDER_PATIENCE_MS = 100
};
// For each SAMPLE_SIGNAL that the thread takes, with the signal blocked. A sample may have hidden
// one that the program sent, which is then sent again.
void signals_resend_owed(bool is_sample);
// Drops samples that wait behind a mask: they would outlive our handler in an exec.
void signals_drain(void);
