// Which ranks and threads a report is about, and which part of their time.
#pragma once

#include "base/number_list.h"
#include "profile/profile.h"

struct selection {
	NumberList *ranks, *threads;
	char **regions;      // names, or NULL
	const char *focus;   // a routine as the user typed it, or NULL
	double from_s, to_s; // since the run began; 0 if not given
};

static inline bool selection_has_span(const struct selection *selection)
{
	return selection->from_s > 0 || selection->to_s > 0;
}

static inline double selection_end_s(const struct selection *selection)
{
	return selection->to_s > 0 ? selection->to_s : G_MAXDOUBLE;
}

// Whether it takes only a part of each thread's time.
static inline bool selection_narrows(const struct selection *selection)
{
	return selection->regions || selection->focus || selection_has_span(selection);
}

static inline bool selection_is_partial(const struct selection *selection)
{
	return selection->ranks || selection->threads || selection_narrows(selection);
}

// That part in words, as "in solve from 2 s on"; NULL if it does not narrow. The caller frees it.
char *selection_scope(const struct selection *selection);

// The ids of the selected threads, by rank, process and number.
GArray *selection_threads(const struct selection *selection, const struct profile *profile);

static inline int thread_rank(const struct profile *profile, int thread)
{
	return process_at(profile, thread_at(profile, thread)->process)->rank;
}
