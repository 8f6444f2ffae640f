#include "aggregate/loops/sharing.h"

#include <stdlib.h>

enum {
	FEWEST_SHARED = 8, // sightings
	MOST_COMPARED = 512,
};

// Threads that take turns at the elements of an array meet in every line, though hardly ever at
// the moments of two samples.
static bool leaves_gaps(const struct stream *stream)
{
	return stream_moves(stream) &&
	       2 * stream->group->access.used_bytes <= (double)llabs(stream->step);
}

// How far apart two addresses of the stream are within a line, or CACHE_LINE if they share none.
static uint64_t apart_in_line(const struct stream *stream, const struct sighting *a,
			      const struct sighting *b)
{
	uint64_t apart = distance(a->address, b->address), step = llabs(stream->step);
	if (!leaves_gaps(stream))
		return a->address / CACHE_LINE == b->address / CACHE_LINE ? apart : CACHE_LINE;
	return apart < stream->footprint / 4 && step <= CACHE_LINE
		       ? MIN(apart % step, step - apart % step)
		       : CACHE_LINE;
}

// Another thread must be there both before and after, or it may only have taken the work over.
static bool has_neighbour(const struct stream *stream, const struct sighting *own, guint count)
{
	bool before = false, after = false;
	for (guint i = 0; i < count; i++) {
		const struct sighting *other =
			&g_array_index(stream->sightings, struct sighting, i);
		if (other->replay->process != own->replay->process ||
		    sightings_share_thread(own, other))
			continue;
		uint64_t apart = apart_in_line(stream, own, other);
		if (apart < (uint64_t)stream->bytes)
			return false;
		if (apart < CACHE_LINE)
			*(other->replay < own->replay ? &before : &after) = true;
	}
	return before && after;
}

bool stream_is_falsely_shared(const struct stream *stream)
{
	guint count = stream->is_store ? MIN(stream->sightings->len, MOST_COMPARED) : 0, shared = 0;
	for (guint i = 0; i < count; i++)
		shared += has_neighbour(
			stream, &g_array_index(stream->sightings, struct sighting, i), count);
	return shared >= FEWEST_SHARED && 3 * shared >= count;
}
