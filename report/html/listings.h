// Source files for the page, hottest first, and the costs of their lines.
#pragma once

#include "report/html/packing.h"

void listings_add(struct packing *packing, const struct report *report);
