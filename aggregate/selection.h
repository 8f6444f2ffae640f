// Which ranks and threads a report is about.
#pragma once

#include "aggregate/profile.h"

// Numbers as users write them: "0,4-7". NULL stands for all.
typedef GArray NumberList;
NumberList *number_list_parse(const char *text, GError **error);
bool number_list_has(const NumberList *list, int number);
// Whether each of its numbers and ranges does.
bool number_list_starts_below(const NumberList *list, int limit);
// The way back, from ascending numbers. Long lists end in "...".
char *number_list_format(const int *numbers, size_t count);

struct selection {
	NumberList *ranks, *threads;
	char **regions; // names, or NULL
};

static inline bool selection_is_partial(const struct selection *selection)
{
	return selection->ranks || selection->threads || selection->regions;
}

// The ids of the selected threads, by rank, process and number.
GArray *selection_threads(const struct selection *selection, const struct profile *profile);

static inline int thread_rank(const struct profile *profile, int thread)
{
	return process_at(profile, thread_at(profile, thread)->process)->rank;
}
