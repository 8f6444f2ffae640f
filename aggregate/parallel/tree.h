// Divides the import of raw files among a team (docs/scale.md). Each process imports a run of the
// files, then takes in those of the processes below it in a binomial tree, and passes all of them
// up. The first process so meets every file in order, as it does when it is alone.
#pragma once

#include "aggregate/import/process.h"
#include "aggregate/parallel/team.h"

// Gets each file in order, with the process or else the error. It may take the threads' contents.
typedef void file_taker(void *data, const char *path, struct imported_process *process,
			const GError *error);

// In the first process. Without a team, or with one that has stopped, it reads all files itself.
// Stops the team.
void tree_import(struct team *team, struct places *places, const GPtrArray *paths,
		 const char *job_key, file_taker *take, void *data);
// Stops a team that turned out to have nothing to do.
void tree_dismiss(struct team *team);

// All that the other processes do.
void tree_serve(struct team *team);
