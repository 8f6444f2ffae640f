// Records what a command reads from a pipe or socket, to give a second run the same. The command
// gets a pipe that mirrors the head of the source, and the source loses only what the command has
// read: the rest is left for whoever reads next, such as a `while read` loop.
#pragma once

#include <glib.h>
#include <stdbool.h>

struct relay;

// `*pipe` is for the command to read, and belongs to the relay. NULL on failure, with errno.
struct relay *relay_create(int source, int *pipe);
void relay_destroy(struct relay *relay);

// Once the command has ended. Fails if its input could not be recorded whole.
bool relay_stop(struct relay *relay, GError **error);
// A pipe, which belongs to the relay, that gives the recorded input. -1 on failure, with errno.
int relay_replay(struct relay *relay);
