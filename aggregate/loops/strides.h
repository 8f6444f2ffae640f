// Turns the steps of a machine loop into the strides of the source loop. A vectorised or unrolled
// one does several of the source's trips at once.
#pragma once

#include "aggregate/loops/streams.h"

// Sets `pattern` and `stride_bytes` of each access, and the bytes used and moved of each group's
// first. Returns how many of the source's trips one trip does, or 0 if that is not known.
int strides_find(const struct loop_streams *loop);
