// Finds the statements of one Fortran routine that call a given subroutine.
#pragma once

#include <glib.h>
#include <stdbool.h>

struct fortran_call {
	int line, last_line; // of the statement, with its continuations
	int block_line,
		block_end; // the innermost loop, branch or select around it; else the routine
	bool in_select;
};

// `lines` ends in NULL; the routine starts at line `first`, counted from 1. Returns an array of
// struct fortran_call, in order.
GArray *fortran_calls_find(char *const *lines, bool fixed_form, int first, const char *subroutine);
