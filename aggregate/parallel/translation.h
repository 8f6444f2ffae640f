// Turns the ids of another process of the team into those of this one.
#pragma once

#include "aggregate/import/process.h"
#include "base/cursor.h"

// For each table, our id by the other's.
struct translation {
	GArray *ids[TABLES];
};

void translation_init(struct translation *translation);
void translation_deinit(struct translation *translation);

static inline int translate(const struct translation *translation, enum table table, int id)
{
	return id == NONE ? NONE : g_array_index(translation->ids[table], int, id);
}

// How much of its places a sender has told.
struct sent_counts {
	int locations, contexts;
};

// The ids that a process was given, and the places that are new since the last call.
void translation_pack(GByteArray *out, const struct imported_process *process,
		      const struct profile *profile, struct sent_counts *sent_counts);
// `process` is the same one, with our ids. New places are added in the order in which the sender
// met them, and so get the ids that they would have if we had read its files.
void translation_unpack(struct translation *translation, struct cursor *in,
			const struct imported_process *process, struct places *places);
