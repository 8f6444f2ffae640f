// Finds threads that store to the same cache lines, but to different bytes.
#pragma once

#include "aggregate/loops/streams.h"

// After strides_find.
bool stream_is_falsely_shared(const struct stream *stream);
