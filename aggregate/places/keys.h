// What makes two things the same place. Only for this folder.
#pragma once

#include "aggregate/places/places.h"

// Keys hold interned strings by their address.
#define TEXT(string) (intptr_t) profile_intern(places->profile, string)

static inline int add_once(struct places *places, int *id, enum table table, const void *item)
{
	if (*id == NONE)
		*id = profile_add(places->profile, table, item);
	return *id;
}

int *places_module_slot(struct places *places, const struct binary_identity *identity);
int *places_function_slot(struct places *places, const struct function *function);
int *places_loop_slot(struct places *places, const struct loop *loop);
int places_routine(struct places *places, enum function_kind kind, int module,
		   const struct routine *routine);
// A location, or NONE if no file has described that address.
int places_named_line(struct places *places, int module, uint64_t address);
int places_class(struct places *places, const char *name);

struct module_source module_source_open(const struct places *places,
					const struct binary_identity *identity);
