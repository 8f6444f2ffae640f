// Turns one raw file into threads and values. It needs no other file, and can be done in any
// process of a team.
#pragma once

#include "aggregate/import/imported.h"

typedef struct imported_process ImportedProcess;

// A profile with only what importing needs.
struct profile *import_profile_create(void);

// Fails if the file cannot be read or has another key.
struct imported_process *process_import(struct places *places, const char *path,
					const char *job_key, GError **error);
// The first step of an import: takes `raw`, and gives its modules, regions and events their ids.
struct imported_process *imported_process_create(struct places *places, struct raw_process *raw);
void imported_process_destroy(struct imported_process *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ImportedProcess, imported_process_destroy)
