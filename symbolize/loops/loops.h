// The loops of one piece of code, with their places in the source.
#pragma once

#include "symbolize/dwarf/scopes.h"
#include "symbolize/loops/nest.h"
#include "symbolize/source/loop_statements.h"

struct loops {
	GPtrArray *all;     // struct code_loop
	GArray *by_address; // range map of the innermost loop
	GArray *edges;      // struct loop_edge
	struct flow_graph graph;
	struct loop_forest forest;
};

// Where the lines of a piece of code come from. `unit` and `scope` may be NULL.
struct code_source {
	struct routines *routines;
	struct source_files *files;
	const struct routine *routine;
	struct unit *unit;
	struct scope *scope;
};

struct loops *loops_create(struct noreturn *noreturn, const struct piece *piece,
			   const struct code_source *source);
void loops_destroy(struct loops *loops);
