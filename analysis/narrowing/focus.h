// What --focus chooses.
#pragma once

#include "profile/profile.h"

// By context: whether it is in the routine that the user typed, or under it. Fails, with the
// nearest names, unless that is one routine. The caller frees the array.
bool *focus_choose(const struct profile *profile, const char *typed, GError **error);
