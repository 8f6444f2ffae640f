#pragma once

#include "format/raw.h"

// Why perf_event_open failed for a source, with the way out. `paranoid` is -2 if unknown.
char *source_failure_explain(enum raw_source source, int error, int paranoid);
