// Runs the user's command as a shell would, and stands aside: signals meant for the job reach it,
// once, and leave us alive to merge.
#pragma once

#include <glib.h>
#include <stdbool.h>

struct child_end {
	int status;       // 128 + N after signal N
	bool interrupted; // it died of Ctrl-C
	double wall_s, cpu_s;
};

// Fails, with the status to exit with, if the command could not be started.
bool child_run(char *const *argv, struct child_end *end, GError **error);

// Replaces this process. Returns only the status to exit with, and the error.
int child_become(const char *program, char *const *argv, GError **error);
