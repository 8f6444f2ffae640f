// Works out a thread's times from the values that a narrowing has left it.
#pragma once

#include "profile/profile.h"

// `before` is its packed values from before the narrowing.
void narrow_thread_times(struct profile *profile, int thread, GBytes *before);
