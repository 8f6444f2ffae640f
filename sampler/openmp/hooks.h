// libgomp has no interface for tools, so the modules that call it are bound to hooks of ours
// instead. Exporting its symbols would not do: a process may have several runtimes, each seen by
// its own modules alone, and a call that went to the wrong one would give wrong results.
#pragma once

#include "sampler/dso.h"

// Does nothing in a counted run, whose times are not used.
void openmp_start(void);
// For after a dlopen. Safe before openmp_start, when it calls nothing.
void openmp_hook_new_modules(void);
// Tells the record where a runtime's code is.
void openmp_note_runtime(const struct dso *dso);

struct hook {
	const char *name;
	const void *ours;
	const void **next; // NULL until a module is bound to the hook
};

// Defines hook_NAME, whose body follows and may call next_NAME.
#define HOOK(result, name, ...)                                                                    \
	static result (*next_##name)(__VA_ARGS__);                                                 \
	static result hook_##name(__VA_ARGS__);                                                    \
	LIST_HOOK(name);                                                                           \
	static result hook_##name(__VA_ARGS__)
#define LIST_HOOK(name)                                                                            \
	static struct hook listed_##name                                                           \
		__attribute__((section("openmp_hooks"), used, aligned(8))) = {                     \
			#name, (const void *)hook_##name, (const void **)&next_##name}
#define CALLER __builtin_return_address(0)

// The hooked runtime's omp_get_num_threads.
extern int (*openmp_team_size)(void);

// ompt.c: whether the user has a tool of their own for runtimes with OMPT.
bool ompt_has_other_tool(void);
