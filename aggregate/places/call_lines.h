// gfortran records no line for a call whose arguments need no temporaries but include an
// intent(out) one, as with `use mpi` many calls do. They show at the first or last line of the
// block around them. This finds the true line in the source.
#pragma once

#include "aggregate/places/places.h"

// Corrects the innermost frame of a location that makes the MPI call `name`, where there is no
// doubt.
void call_line_fix(struct places *places, int location, const char *name);
