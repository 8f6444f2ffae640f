#include "aggregate/loops/caches.h"

#include <stdlib.h>

enum {
	PAGE_BYTES = 4096,
	// A cache chooses its set by the physical address, of which only these bits are known.
	PAGE_LINES = PAGE_BYTES / CACHE_LINE,
	MOST_SIMULATED = 1 << 13, // accesses
	// Longer than the rows of a tile, which a blocked loop goes through again and again.
	LONG_RUN_BYTES = 1280,
	// A stream that advances less in a microsecond is used again, or is not what takes the
	// time.
	SLOWEST_BYTES_AN_US = 300,
	NEAR_US = 12000,
	FEWEST_SCATTERED = 12,
};

static enum cache_level level_holding(const struct loop_streams *loop, double bytes)
{
	const struct raw_cache *caches =
		g_array_index(loop->replays, struct loop_replay, 0).process->caches;
	for (int level = IN_L1; level < IN_MEMORY; level++) {
		// Threads seldom share a core while others are free.
		int sharing = level == IN_L3 ? MIN((int)caches[level].cpus, loop->threads) : 1;
		if (bytes <= (double)caches[level].bytes / MAX(sharing, 1))
			return level;
	}
	return IN_MEMORY;
}

// What one run of the loop touches, and how large a cache must be for its lines to find room in
// their sets.
struct demand {
	double bytes, bytes_by_sets;
};

static struct demand demand_of_run(const struct loop_streams *loop)
{
	double lines[PAGE_LINES] = {0}, all = 0, crowding = 0;
	int trips =
		(int)MIN(loop->trips, MAX(MOST_SIMULATED / (int)loop->streams->len, PAGE_LINES));
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	for_each (const struct stream, stream, loop->streams)
		for (int trip = 0; stream_moves(stream) && stream->address && trip < trips;
		     trip++) {
			uint64_t line = (stream->address + trip * stream->step) / CACHE_LINE;
			lines[line % PAGE_LINES] += g_hash_table_add(seen, GSIZE_TO_POINTER(line));
		}
	for (int i = 0; i < PAGE_LINES; i++) {
		all += lines[i];
		crowding += lines[i] * lines[i];
	}
	double scale = all ? CACHE_LINE * loop->trips / trips : 0;
	// By the set that the average line is in.
	return (struct demand){scale * all, scale * PAGE_LINES * crowding / MAX(all, 1)};
}

static bool advances_quickly(const struct stream *stream)
{
	g_autoptr(GArray) speeds = g_array_new(FALSE, FALSE, sizeof(double));
	const struct sighting *all = (const struct sighting *)stream->sightings->data;
	for (guint i = 1; i < stream->sightings->len; i++) {
		uint32_t us =
			(all[i].replay->raw->us - all[i - 1].replay->raw->us) % RAW_REPLAY_US_WRAP;
		if (sightings_share_thread(&all[i], &all[i - 1]) && us && us <= NEAR_US)
			g_array_append_vals(
				speeds,
				&(double){(double)distance(all[i].address, all[i - 1].address) /
					  us},
				1);
	}
	return quantile(speeds, 0.5) >= SLOWEST_BYTES_AN_US;
}

DEFINE_ORDER(by_guide, struct sighting, item->guide)

// Whether neighbours in the list of indices, or else in time, lie as far apart as by chance.
static bool is_scattered(const struct stream *stream)
{
	const double least_share = 1.0 / 8; // of the footprint; chance gives 0.29
	g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(struct sighting));
	for_each (const struct sighting, sighting, stream->sightings)
		if (!own->len || sightings_share_thread(sighting, (struct sighting *)own->data))
			g_array_append_vals(own, sighting, 1);
	g_array_sort(own, by_guide);
	g_autoptr(GArray) gaps = g_array_new(FALSE, FALSE, sizeof(double));
	const struct sighting *all = (const struct sighting *)own->data;
	for (guint i = 1; i < own->len; i++)
		g_array_append_vals(
			gaps, &(double){(double)distance(all[i].address, all[i - 1].address)}, 1);
	return own->len >= FEWEST_SCATTERED &&
	       quantile(gaps, 0.5) > least_share * (double)stream->footprint;
}

// What the loop goes through before the stream comes back to the same place.
static double bytes_between_uses(const struct loop_streams *loop, const struct stream *stream)
{
	double bytes = 0;
	for_each (const struct stream, other, loop->streams)
		if (other->family == other && (other == stream->family || stream_moves(other)))
			bytes += (double)MIN(other->footprint, stream->footprint);
	return bytes;
}

static void place(const struct loop_streams *loop, struct stream *stream, struct demand run)
{
	struct array_access *access = &stream->access;
	const struct array_access *group = &stream->group->access;
	double step = (double)llabs(stream->step);
	access->farthest_level = stream->footprint || !stream_moves(stream)
					 ? level_holding(loop, bytes_between_uses(loop, stream))
					 : IN_MEMORY;
	if ((stream->pattern == RAW_INDIRECT || stream->pattern == RAW_IRREGULAR) &&
	    is_scattered(stream)) {
		// Each run of the loop may keep to one of the arrays, unless they are small
		// objects.
		bool has_choice =
			access_has_many_arrays(access) && access->array_bytes >= PAGE_BYTES;
		access->level = has_choice ? (int)level_holding(loop, (double)access->array_bytes)
					   : access->farthest_level;
	} else if (stream_moves(stream)) {
		bool skips_lines = group->moved_bytes < step;
		access->level = level_holding(loop, skips_lines ? run.bytes_by_sets : run.bytes);
		access->has_conflicts = access->level > (int)level_holding(loop, run.bytes) &&
					run.bytes_by_sets > 2 * run.bytes;
		if (!skips_lines && stream->footprint && step * loop->trips >= LONG_RUN_BYTES &&
		    advances_quickly(stream))
			access->level = access->farthest_level;
	}
	access->farthest_level = MAX(access->farthest_level, access->level);
}

// A family's lines come from afar once. Those that it stores to also go back.
static void count_bytes(const struct loop_streams *loop, struct stream *stream)
{
	struct array_access *access = &stream->access;
	bool is_stored = false;
	for_each (const struct stream, other, loop->streams)
		is_stored |= other->family == stream && other->is_store;
	const GArray *every_trip = loop->trip->steps;
	bool is_rare = (uintptr_t)stream->instruction - (uintptr_t)every_trip->data >=
		       every_trip->len * sizeof(struct code_step);
	if (stream->pattern != RAW_STRIDED && !is_rare) {
		// A gather has a line for each lane.
		int lanes = MAX(stream->instruction->operation.loaded / MAX(stream->bytes, 1), 1);
		access->moved_bytes = lanes * CACHE_LINE;
		access->used_bytes = lanes * stream->bytes;
		return;
	}
	int times = stream->family != stream || is_rare ? 0 : is_stored ? 2 : 1;
	access->moved_bytes *= times;
	access->used_bytes *= times;
}

void caches_place(const struct loop_streams *loop)
{
	if (!loop->streams->len)
		return;
	struct demand run = demand_of_run(loop);
	bool knows_caches =
		g_array_index(loop->replays, struct loop_replay, 0).process->caches[IN_L1].bytes;
	for_each (struct stream, stream, loop->streams)
		if (knows_caches)
			place(loop, stream, run);
		else
			stream->access.farthest_level = IN_MEMORY;
	for_each (struct stream, stream, loop->streams)
		count_bytes(loop, stream);
}
