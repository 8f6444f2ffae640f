// libgomp has no interface for tools, so the modules that call it are bound to hooks of ours
// instead. Exporting its symbols would not do: a process may have several runtimes, each seen by
// its own modules alone, and a call that went to the wrong one would give wrong results.
#pragma once

#include "sampler/dso.h"
#include "sampler/openmp/entries.h"

// Does nothing in a counted run, whose times are not used.
void openmp_start(void);
// For after a dlopen. Safe before openmp_start, when it calls nothing.
void openmp_hook_new_modules(void);
// Tells the record where a runtime's code is.
void openmp_note_runtime(const struct dso *dso);

struct hook {
	const char *name;
	const char *entries; // one for each runtime, ENTRY_SIZE apart
	const void **next;   // by runtime; NULL until a module is bound to that entry
	unsigned runtimes;
};

// Defines hook_NAME, whose body follows and may call REAL(NAME) before any code of the program.
#define HOOK(result, name, ...)                                                                    \
	static result (*next_##name[MOST_RUNTIMES])(__VA_ARGS__);                                  \
	DEFINE_ENTRIES(name);                                                                      \
	LIST_HOOK(name, entries_##name, MOST_RUNTIMES);                                            \
	static __attribute__((used)) result hook_##name(__VA_ARGS__)
#define REAL(name) next_##name[openmp_runtime]
#define LIST_HOOK(name, entries, runtimes)                                                         \
	static struct hook listed_##name                                                           \
		__attribute__((section("openmp_hooks"), used, aligned(8))) = {                     \
			#name, (const char *)(entries), (const void **)&next_##name, runtimes}
#define CALLER __builtin_return_address(0)

// Each hooked runtime's omp_get_num_threads.
extern int (*openmp_team_sizes[MOST_RUNTIMES])(void);

// ompt.c: whether the user has a tool of their own for runtimes with OMPT.
bool ompt_has_other_tool(void);
