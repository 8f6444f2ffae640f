// The communicators of a trace, as far as some threads show them. A member is a rank that took part
// in one.
#pragma once

#include "aggregate/trace/spans.h"
#include "base/interner.h"

typedef struct communicators {
	GArray *ranks;                  // int: the first thread with events of each world's ranks
	GArray *other_threads;          // int: all others with events
	GPtrArray *all;                 // the members of each: ascending indices into `ranks`
	struct interner by_id;          // indices into `all`
	struct interner indices, roots; // into `ranks`: by world and rank, and by collective
} Communicators;

// `threads` are as selection_threads gives them.
void communicators_init(struct communicators *communicators, struct tracer *tracer,
			const GArray *threads);
void communicators_deinit(struct communicators *communicators);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Communicators, communicators_deinit)

struct address_in_group {
	guint communicator;
	int member; // the peer or a collective's root, as an index into `ranks`; or NONE
};

// False for a message whose other end is not among the threads' ranks, and for a communication
// event that is no message or collective of the whole communicator.
bool communicators_address(struct communicators *communicators,
			   const struct trace_comm_event *comm_event,
			   struct address_in_group *address);
