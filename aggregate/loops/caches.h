// Works out which cache, if any, holds each stream's data.
#pragma once

#include "aggregate/loops/streams.h"

// Sets the levels, `has_conflicts` and the bytes used and moved of each access. After strides_find.
void caches_place(const struct loop_streams *loop);
