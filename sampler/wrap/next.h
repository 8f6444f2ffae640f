// The definitions that our wrappers of C library functions stand in front of.
#pragma once

#include "sampler/safe/system/sys.h"

#include <dlfcn.h>

#define EXPORT __attribute__((visibility("default")))

struct next {
	const char *name;
	void *address;
};

// Each use leaves an entry in one section, so that all are found at start-up: wrappers are called
// from signal handlers and vfork children, where dlsym is not safe.
#define NEXT_NAMED(symbol)                                                                         \
	({                                                                                         \
		static struct next entry __attribute__((section("next_definitions"), used,         \
							aligned(16))) = {symbol, NULL};            \
		entry.address ? entry.address : next_find(&entry);                                 \
	})
#define NEXT(function) ((__typeof__(&function))NEXT_NAMED(#function))

extern struct next __start_next_definitions[] __attribute__((visibility("hidden")));
extern struct next __stop_next_definitions[] __attribute__((visibility("hidden")));

// A function that this C library lacks comes out as one that fails with ENOSYS.
void *next_find(struct next *entry);
void next_find_all(void);
