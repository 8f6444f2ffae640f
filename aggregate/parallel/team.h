// The processes that share a merge. How they talk is up to the command: no MPI is known here.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Messages between two processes keep their order. One that is lost ends all of them.
struct team {
	int rank, size;
	void (*send)(int to, const void *bytes, size_t size);
	// `room` is told the size, and returns where the message goes.
	void (*receive)(int from, void *(*room)(void *data, size_t size), void *data);
	void (*stop)(void); // each calls it once, after its last message
	bool has_stopped;
};
