// The names of events, from libpfm4: this CPU's own, the kernel's generic ones, and raw codes.
#pragma once

#include "launch/events/counting.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

// A name that is nearly right fails with a suggestion.
bool catalogue_encode(const char *name, struct event_code *code, GError **error);

// libpfm4's name for this CPU's counters, such as "skx"; NULL if it does not know the CPU.
const char *catalogue_cpu(void);

// Lists the events that can be sampled on this node.
void catalogue_print(FILE *out);
