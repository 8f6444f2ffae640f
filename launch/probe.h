// Tries perf events on this node, as this user.
#pragma once

#include "sampler/raw_format.h"

#include <glib.h>
#include <stdbool.h>

// Fails with the cause and the way out.
bool probe_source(enum raw_source source, GError **error);
