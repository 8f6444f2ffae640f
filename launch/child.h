// Runs the user's command as a shell would, and stands aside: signals meant for the job reach it,
// once, and leave us alive to merge.
#pragma once

#include <glib.h>
#include <stdbool.h>

struct child_end {
	int status;       // 128 + N after signal N
	bool interrupted; // it died of Ctrl-C
	int stop_signal;  // that asked us to end meanwhile, whatever the command made of it; or 0
	double wall_s, cpu_s;
};

// The command gets the descriptor `from`, which must not be the `to` of another, as `to`.
struct redirection {
	int from, to;
};

// Fails, with the status to exit with, if the command could not be started. `redirections` may be
// NULL.
bool child_run(char *const *argv, const GArray *redirections, struct child_end *end,
	       GError **error);

// From here on a closed pipe or a limit on file size fails our own writes, and does not end us.
// Commands that start later still get these signals as we got them.
void child_outlive_write_errors(void);

// Replaces this process. Returns only the status to exit with, and the error.
int child_become(const char *program, char *const *argv, GError **error);
