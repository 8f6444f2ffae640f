// A thread's timed calls, of whatever kind: their time, calls and bytes.
#pragma once

#include "aggregate/import/nodes.h"

// Also fills in `site_contexts`.
void import_calls(struct thread_import *import);
