// The thread that writes the raw file as the program runs, and looks at threads that sleep. The C
// library does not know of it, so it keeps no process alive and turns on no locking in malloc or
// stdio. It has descriptors of its own, which the program can neither see nor close. Signal-safe.
#pragma once

#include "format/raw.h"

#include <stdbool.h>

// Without a helper the file is still written, but only by helper_save.
void helper_start(void);
// Waits for the first write too: a file that appeared later could make the program's own `rm -r` of
// the directory fail.
void helper_start_and_save(void);
// For system calls that want the process to have one thread, or that change its privileges.
// Returns whether it was running.
bool helper_stop(void);

// Most forked children soon exec, so a child gets a helper and a file with its first sample.
void helper_after_fork(void);
void helper_start_if_wanted(void);

// Writes now, and waits for that. After an ending that is `final` nothing more is written, until
// helper_resume takes it back. `program` is that of an exec, or NULL.
void helper_save(enum raw_ending ending, int code, const char *program, bool final);
void helper_resume(void);
// Writes once more if the calling thread has saved its exit, as streams are flushed after that.
void helper_save_if_exiting(void);
// Asks for a write and goes on.
void helper_nudge(void);
// Brings its next look at the threads forward.
void helper_wake(void);
