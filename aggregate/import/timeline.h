// A thread's timeline, from nodes to contexts.
#pragma once

#include "aggregate/import/nodes.h"

// Needs the thread's `last_context`.
void import_timeline(struct thread_import *import);
