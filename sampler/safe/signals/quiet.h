// Keeps our signal out of a call that waits, while the program's own use of it still gets in.
// Signal-safe.
#pragma once

#include <signal.h>
#include <stdbool.h>

struct quiet {
	struct thread_state *thread;
	bool blocks; // a mask that the call sets for its duration must hold our signal too
	bool unblock, restart, program_blocked;
};

// `mask` is the one that the program wants for the call, or NULL for the thread's own.
struct quiet quiet_begin(const sigset_t *mask);
void quiet_end(struct quiet quiet);
