// The timeline for the page: a bounded choice of threads, their stacks, and the longest waits.
#pragma once

#include "report/html/packing.h"

void tracks_add(struct packing *packing, const struct report *report);
