// Which unit a place in a profile belongs to. A function is known by its name, and by its file's
// only where a program has two of that name; a loop or a call by its line within its function.
#pragma once

#include "analysis/diff/units.h"

// Sets the comparison's `identities`.
void identities_create(struct comparison *comparison);
void identities_destroy(struct identities *identities);

// These take the index of a run, and ids in its profile. They make the unit on first use.
struct unit *identify_function(struct comparison *comparison, guint run, int function);
// The innermost frame whose function is compiled on its own in any of the runs. So code counts for
// the same function whether or not a build has inlined it.
const struct frame *identify_frame(struct comparison *comparison, guint run, int location);
// The innermost loop around it that all sides have, as one may have unrolled another; or NULL.
struct unit *identify_loop(struct comparison *comparison, guint run, int location);
struct unit *identify_site(struct comparison *comparison, guint run, const struct row *site);
// NULL without debug information.
struct unit *identify_file(struct comparison *comparison, guint run, int function);
