// Places and causes in words, for findings and reports alike. Results are the caller's to free, and
// hold the user's own bytes.
#pragma once

#include "profile/profile.h"

// "halo.f90:49", or the function's name without a line.
char *frame_place(const struct profile *profile, const struct frame *frame);
// Its name, or that of the Python package that it is part of.
char *module_in_words(const struct module *module);
// "mesh::remesh (mesh.f90:112)". Code without a name is given by its module, and by the user's
// nearest routine above it in the context, if any.
char *frame_in_words(const struct profile *profile, const struct frame *frame, int context);
// "halo.f90:49 <- step.f90:70": the user's own calls, from a context outwards.
char *context_call_path(const struct profile *profile, int context, int most);
// A timed call with that path: "MPI_Recv (halo.f90:49)".
char *call_in_words(const struct profile *profile, int context, int most);

// What stands between a state and its caller.
static inline const char *state_preposition(const struct profile *profile)
{
	return run_of(profile)->places_states ? "in" : "near";
}

// Why the late rank was in the kernel or blocked, or NULL. It belongs to the profile.
const char *cause_reason(const struct profile *profile, const struct cause *cause);
// ", in fsync" or ", in page faults"; nothing for NULL.
void append_reason(GString *text, const char *reason);
// "Rank 1 was in mesh::remesh (mesh.f90:112)."; NULL if not even the rank is known.
char *cause_in_words(const struct profile *profile, const struct wait_row *wait);
