// How a function was compiled, as far as its debug information tells.
#pragma once

#include "profile/profile.h"

struct build {
	bool is_known;   // without recorded flags, nothing else here holds
	bool is_gcc;     // any of its languages
	int level;       // of -O; NONE if it is not known
	bool has_level;  // or else that is the compiler's default
	bool is_for_cpu; // it may use more than the architecture's oldest instructions
	bool has_fast_math;
	bool vectorizes;        // the compiler tried all loops, and not only the easiest
	const char *no_vectors; // the flag that forbids it, or NULL
};

struct build build_of(const struct profile *profile, int function);
