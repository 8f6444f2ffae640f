// Numbers as users write them: "0,4-7".
#pragma once

#include <glib.h>
#include <stdbool.h>

// NULL stands for all.
typedef GArray NumberList;
NumberList *number_list_parse(const char *text, GError **error);
bool number_list_has(const NumberList *list, int number);
// Whether each of its numbers and ranges starts below the limit.
bool number_list_starts_below(const NumberList *list, int limit);
// The way back, from ascending numbers. Long lists end in "...".
char *number_list_format(const int *numbers, size_t count);
