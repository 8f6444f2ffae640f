// What the instructions of a loop say about its lines, as seen from the function or from one of the
// calls inlined into it: code inlined further down counts at the line of its call.
#pragma once

#include "symbolize/loops/lines.h"

struct origin;

struct loop_evidence {
	const struct loop_forest *forest;
	const struct code_source *source;
	struct origin *origins;  // one for each instruction
	struct interner *depths; // by scope and line: the least loop depth at which it does work
};

struct loop_view {
	const char *file;    // NULL if the loop has no line in this scope
	int start;           // of the routine, if it is in that file; else 0
	int test_line;       // the first line that decides whether the loop goes on
	int test_column;     // 0 unless that test has a place of its own
	int first, last;     // of the lines that belong to the loop
	int second;          // the line after `first` among those, or 0
	int inside, outside; // how many of its instructions lie in the scope, and how many do not
};

void loop_evidence_init(struct loop_evidence *evidence, const struct loop_forest *forest,
			const struct code_source *source);
void loop_evidence_deinit(struct loop_evidence *evidence);

// The innermost scope that has the loop's tests. NULL stands for a function without DWARF entries.
struct scope *loop_evidence_scope(const struct loop_evidence *evidence,
				  const struct machine_loop *loop);
// Lines before `limit` are believed only if the loop has no test after it.
struct loop_view loop_evidence_view(const struct loop_evidence *evidence,
				    const struct machine_loop *loop, struct scope *scope,
				    int limit);
// The last line before `limit` that works in a loop whose holder and file are set.
int loop_evidence_last_before(const struct loop_evidence *evidence, const struct machine_loop *loop,
			      int limit);
