// Turns one raw thread into a row of the threads table and values on the job's contexts.
#pragma once

#include "aggregate/import/imported.h"

struct imported_thread thread_import(struct places *places, const struct imported_process *process,
				     const struct raw_thread *raw);
