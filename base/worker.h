// Does work in a forked process, so that the caller outlives a lack of memory, the kernel's OOM
// killer or a crash, and can name the cause.
#pragma once

#include <glib.h>
#include <stdbool.h>

struct worker_end {
	int status;           // what the work returned, or passed to exit; else 128 + signal, or 1
	bool is_cut_off;      // the work did not reach its end, and the error says why
	bool may_lack_memory; // an allocation failed, or it got the OOM killer's signal
	int stop_signal; // that ended it on request: SIGHUP, SIGINT, SIGQUIT, SIGTERM or SIGPIPE
};

// Waits for `work`, which returns an exit status. Its error comes back, and its changes to memory
// do not. Signals that ask the caller to end are passed on.
struct worker_end worker_run(int (*work)(void *data, GError **error), void *data, GError **error);

// Names a file or directory that the caller removes if this process, a worker, is cut off.
void worker_own_draft(const char *path);
