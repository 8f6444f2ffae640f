// Checks a profile from a file for all that the rest of the code takes for granted.
#pragma once

#include "profile/profile.h"

bool profile_is_consistent(const struct profile *profile, bool with_values, GError **error);
