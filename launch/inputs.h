// Gives the second run of --count what the first read from the descriptors that it inherited: files
// are wound back, pipes and sockets are recorded, and a terminal must not have been read.
#pragma once

#include <glib.h>
#include <stdbool.h>

struct inputs {
	GArray *all;
	GArray *redirections; // struct redirection, for the next run
};

// Before the first run. Fails if a second cannot have the same input.
bool inputs_init(struct inputs *inputs, char *const *command, GError **error);
// Leaves each input where the first run left it.
void inputs_deinit(struct inputs *inputs);

// After the first run. Fails if it read something that cannot be repeated.
bool inputs_stop(struct inputs *inputs, GError **error);
// Before the second.
bool inputs_repeat(struct inputs *inputs, GError **error);
