// Divides the import of raw files among a team. The first process meets every file in order, as it
// does when it is alone. A thread's values and log stay with the process that read them, its owner.
#pragma once

#include "aggregate/parallel/team.h"
#include "aggregate/parallel/translation.h"

// Gets each file in order, with the process or else the error. It may take the threads' contents.
typedef void file_taker(void *data, const char *path, struct imported_process *process,
			const GError *error);

// In the first process. Returns its ids by those of each of the others.
struct translation *reading_lead(const struct team *team, struct places *places,
				 const GPtrArray *paths, const char *job_key, file_taker *take,
				 void *data);
// Stops a team that has nothing to do, unless it has stopped.
void reading_dismiss(struct team *team);

// In the others. Returns the threads that it owns, in order, as struct imported_thread with only
// their values, pauses and logs; or NULL if it was dismissed.
GArray *reading_serve(const struct team *team);
