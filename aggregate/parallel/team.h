// The processes that share a merge. How they talk is up to the command: no MPI is known here.
#pragma once

#include "base/cursor.h"

// Messages between two processes keep their order. One that is lost ends all of them.
struct team {
	int rank, size;
	void (*send)(int to, const void *bytes, size_t size);
	// `room` is told the size, and returns where the message goes.
	void (*receive)(int from, void *(*room)(void *data, size_t size), void *data);
	void (*stop)(void); // each calls it once, after its last message
	bool has_stopped;
};

// Waits for the receiver, and empties the message.
void team_send(const struct team *team, int to, GByteArray *message);
// The cursor is over `message`, which is overwritten.
struct cursor team_receive(const struct team *team, int from, GByteArray *message);
void team_stop(struct team *team);

// All processes call it: each sends each other one a message, which may be empty.
void team_exchange(const struct team *team, void (*pack)(void *data, int to, GByteArray *out),
		   void (*unpack)(void *data, int from, struct cursor *in), void *data);
