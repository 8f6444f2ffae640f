// Which ranks and threads a report is about.
#pragma once

#include "base/number_list.h"
#include "profile/profile.h"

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
