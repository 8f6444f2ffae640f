// Finds the preloaded library and the agent, beside this command wherever the tree has been moved.
#pragma once

#include <glib.h>

#define LIBRARY_FOLDER "lib/sample-run"
#define PRELOAD_FILE "libsample-run.so"
#define COUNT_FILE "libsample-count.so"
#define AGENT_FILE "sample-agent"

// The folder that holds bin/ and lib/. Some launchers run a copy of the command, which then finds
// its original on PATH, by that name.
char *installation_prefix(const char *command, GError **error);
// LIBRARY_FOLDER, by a path that LD_PRELOAD and launchers do not split: if need be, a link in the
// user's cache directory, which the nodes of a cluster share.
char *installation_directory(GError **error);
