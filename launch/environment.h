// Sets this process's environment so that the command, and every rank that it starts, is sampled.
#pragma once

#include "format/raw.h"

#include <stdbool.h>

struct sampling {
	unsigned rate_hz;
	enum raw_source source;
	const char *events; // as -e takes them, or ""
	const char *job_key, *raw_directory;
	const char *spare_directory; // or NULL
	const char *original;        // for ENV_PROGRAM, or NULL
	uint64_t trace_bytes;        // 0 for no trace
	bool memory;                 // sample allocations
	bool counted;                // then time is the only event
};

// `with_agent` is for a sample-run that is no rank, and so will merge. It also puts the agent
// before the ranks of an Open MPI that the command may start.
void environment_prepare(const char *installation, const struct sampling *sampling,
			 bool with_agent);

// In the agent, on the rank's host, which has only the variables that Open MPI forwards. Also
// chooses the events there.
void environment_restore(const char *installation);
// The agent that the user had set, as words to put before the rank's command. Never NULL.
char **environment_users_agent(void);
