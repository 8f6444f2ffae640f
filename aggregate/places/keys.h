// What makes two things the same place. Only for the places*.c files.
#pragma once

#include "aggregate/places/places.h"

int *places_module_slot(struct places *places, const struct binary_identity *identity);
int *places_function_slot(struct places *places, const struct function *function);
int *places_loop_slot(struct places *places, const struct loop *loop);
int places_class(struct places *places, const char *name);

struct module_source module_source_open(const struct places *places,
					const struct binary_identity *identity);
