// What a thread was waiting for when its record ended.
#pragma once

#include "aggregate/import/nodes.h"

// After its timed calls.
void import_last_seen(struct thread_import *import);
