// The one reader of compiler flags: how code was compiled, as far as its debug information tells.
#pragma once

#include "profile/profile.h"

struct build {
	bool is_gcc;     // any of its languages
	bool is_known;   // without recorded flags, nothing below holds
	int level;       // of -O, or the compiler's default; NONE if it is not known
	bool is_for_cpu; // it may use more than the architecture's oldest instructions
	bool has_fast_math, is_link_time;
	bool vectorizes; // the compiler tried all loops, and not only the easiest
	// The flags themselves, or NULL.
	const char *level_flag, *machine_flag, *fast_math_flag, *no_vectors, *check_flag;
};

struct build build_of(const struct profile *profile, int function);
// "gfortran 12.2.0 -O2 -march=native": the flags that bear on speed. The caller frees it.
// NONE gives NULL.
char *compiler_summary(const struct profile *profile, int id);
// Appends the flags that the summary leaves out and some other build lacks. `builds` has the flags
// of each build, or NULL where they are not known.
void build_append_own_flags(GString *line, const char *flags, const GPtrArray *builds);
