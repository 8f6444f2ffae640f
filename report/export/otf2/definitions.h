// The global definitions of an OTF2 archive, gathered while its events are written.
#pragma once

#include "aggregate/trace/communicators.h"

#include <otf2/otf2.h>

enum attribute {
	ATTRIBUTE_SITE,
	ATTRIBUTE_POLLS,
	ATTRIBUTE_IN_POLLS
};

struct otf2_location {
	int thread;
	uint64_t events;
};

struct definitions {
	const struct profile *profile;
	struct communicators *communicators;
	GPtrArray *strings;
	GHashTable *string_ids;
	GArray *regions;
	struct interner region_ids;
	// By OTF2's reference. The first are one for each rank.
	GArray *locations;
	int64_t end;
};

void definitions_init(struct definitions *definitions, const struct profile *profile,
		      struct communicators *communicators);
void definitions_deinit(struct definitions *definitions);

OTF2_StringRef definitions_string(struct definitions *definitions, const char *text);
OTF2_RegionRef definitions_region(struct definitions *definitions, const struct span_label *label);
// The region around all that a thread does.
OTF2_RegionRef definitions_program(struct definitions *definitions);

void definitions_write(struct definitions *definitions, OTF2_GlobalDefWriter *writer);
