#include "aggregate/loops/streams.h"

#include "aggregate/loops/arrays.h"

#include <math.h>
#include <stdlib.h>

enum {
	FEWEST_SIGHTINGS = 5, // for a footprint
};

DEFINE_ORDER(by_value, double, *item)

double quantile(GArray *values, double share)
{
	g_array_sort(values, by_value);
	return values->len ? g_array_index(values, double, (guint)(share * (values->len - 1) + 0.5))
			   : 0;
}

static const struct code_step *step_at(const struct code_trip *trip, uint64_t address)
{
	const GArray *lists[] = {trip->steps, trip->other_steps};
	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
		for_each (const struct code_step, step, lists[i])
			if (step->address == address)
				return step;
	return NULL;
}

struct vote {
	const struct loop_replay *replay;
	const struct raw_access *access;
	uint64_t guide;
};

DEFINE_ORDER(by_replay, struct vote, (uintptr_t)item->replay)
DEFINE_ORDER_THEN(by_thread, struct vote,
		  (int64_t)item->replay->process->id *RAW_MAX_THREADS + item->replay->raw->thread,
		  by_replay)
DEFINE_ORDER_THEN(by_stream, struct vote, 2 * item->access->pc + item->access->is_store, by_thread)

static GArray *collect_votes(const GArray *replays)
{
	GArray *votes = g_array_new(FALSE, FALSE, sizeof(struct vote));
	for_each (const struct loop_replay, replay, replays) {
		const struct raw_access *guide = NULL;
		for_each (const struct raw_access, access, replay->raw->accesses)
			if (access->step && !access->is_store && (!guide || access->pc < guide->pc))
				guide = access;
		for_each (const struct raw_access, access, replay->raw->accesses)
			g_array_append_vals(
				votes, &(struct vote){replay, access, guide ? guide->address : 0},
				1);
	}
	g_array_sort(votes, by_stream);
	return votes;
}

static bool agrees(const struct raw_access *access, const struct stream *stream)
{
	return access->pattern == stream->pattern && access->step == stream->step;
}

// A replay does not know which way its branches go, so a few may differ. Early replays are many,
// and so count less.
static void elect(struct stream *stream, const struct vote *votes, const struct vote *end)
{
	const double least_share = 2.0 / 3;
	double lead = 0, agreeing = 0, all = 0;
	stream->pattern = RAW_UNKNOWN_PATTERN;
	for (const struct vote *vote = votes; vote < end; vote++) {
		if (vote->access->pattern == RAW_UNKNOWN_PATTERN)
			continue;
		all += vote->replay->raw->samples;
		lead += (agrees(vote->access, stream) ? 1 : -1) * vote->replay->raw->samples;
		if (lead < 0) {
			lead = -lead;
			stream->pattern = vote->access->pattern;
			stream->step = vote->access->step;
		}
	}
	for (const struct vote *vote = votes; vote < end; vote++)
		agreeing += agrees(vote->access, stream) ? vote->replay->raw->samples : 0;
	if (agreeing < least_share * all) {
		stream->pattern = RAW_IRREGULAR;
		stream->step = 0;
	}
}

DEFINE_ORDER(by_address, struct sighting, item->address)

// Addresses fall evenly on the data, so a far wider gap than usual lies between arrays.
static uint64_t spread_of(const struct sighting *first, guint count)
{
	const double widest_gap = 16, page = 4096;
	g_autoptr(GArray) sorted =
		g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *first), first, count);
	g_array_sort(sorted, by_address);
	const struct sighting *all = (const struct sighting *)sorted->data;
	g_autoptr(GArray) gaps = g_array_new(FALSE, FALSE, sizeof(double));
	for (guint i = 1; i < count; i++)
		if (all[i].address > all[i - 1].address)
			g_array_append_vals(
				gaps, &(double){(double)(all[i].address - all[i - 1].address)}, 1);
	double limit = MAX(widest_gap * quantile(gaps, 0.5), page), spread = 0, inside = 0,
	       arrays = 0;
	for (guint i = 0; i < count; i++) {
		if (!i || all[i].extent.start != all[i - 1].extent.start)
			arrays += all[i].extent.size ? (double)all[i].extent.size : INFINITY;
		double gap = i ? (double)(all[i].address - all[i - 1].address) : INFINITY;
		if (i && (all[i].extent.size && all[i - 1].extent.size
				  ? all[i].extent.start == all[i - 1].extent.start
				  : gap <= limit)) {
			spread += gap;
			inside++;
		}
	}
	// Each array reaches about a gap beyond its first address and its last.
	return (uint64_t)MIN(spread / MAX(inside, 1) * (2 * count - inside), arrays);
}

// Of the thread that was seen most.
static uint64_t footprint_of(const struct stream *stream, double trips)
{
	const struct sighting *all = (const struct sighting *)stream->sightings->data, *most = NULL;
	guint longest = FEWEST_SIGHTINGS - 1;
	for (guint first = 0, end = 0; first < stream->sightings->len; first = end) {
		while (end < stream->sightings->len &&
		       sightings_share_thread(&all[first], &all[end]))
			end++;
		if (end - first > longest) {
			most = &all[first];
			longest = end - first;
		}
	}
	if (!most)
		return 0;
	uint64_t one_run = (uint64_t)MIN(trips * (double)llabs(stream->step), 0x1p60);
	return MAX(MAX(spread_of(most, longest), MIN(one_run, most->extent.size)),
		   (uint64_t)stream->bytes);
}

// The sampler finds a block only after some replays.
static void share_extents(GArray *sightings)
{
	const struct sighting *later = NULL;
	for (guint i = sightings->len; i--;) {
		struct sighting *own = &g_array_index(sightings, struct sighting, i);
		if (own->extent.size)
			later = own;
		else if (later && later->replay->process == own->replay->process &&
			 own->address - later->extent.start < later->extent.size)
			own->extent = later->extent;
	}
}

static void add_stream(struct loop_streams *loop, const struct vote *votes, const struct vote *end,
		       const struct loop_replay *reference)
{
	struct stream stream = {step_at(loop->trip, votes->access->pc), votes->access->bytes,
				.is_store = votes->access->is_store};
	if (!stream.instruction)
		return;
	elect(&stream, votes, end);
	stream.sightings = g_array_new(FALSE, FALSE, sizeof(struct sighting));
	long following = 0;
	for (const struct vote *vote = votes; vote < end; vote++) {
		const struct raw_access *access = vote->access;
		following += access->is_carried;
		if (!access->address)
			continue;
		if (vote->replay == reference && agrees(access, &stream))
			stream.address = access->address;
		struct sighting sighting = {vote->replay, access->address, vote->guide,
					    access->block};
		if (!sighting.extent.size)
			sighting.extent =
				static_extent(loop->places, vote->replay, access->address);
		g_array_append_val(stream.sightings, sighting);
	}
	share_extents(stream.sightings);
	stream.is_carried = 2 * following > end - votes;
	stream.footprint = footprint_of(&stream, loop->trips);
	g_array_append_val(loop->streams, stream);
}

static void find_relatives(GArray *streams)
{
	for_each (struct stream, stream, streams) {
		stream->group = stream->family = stream;
		for (struct stream *other = (struct stream *)streams->data; other < stream;
		     other++) {
			if (!stream_moves(stream) || stream->step != other->step ||
			    !stream->address || !other->address)
				continue;
			uint64_t apart = distance(stream->address, other->address);
			if (apart <= (uint64_t)MAX(2 * llabs(stream->step), CACHE_LINE)) {
				stream->group = other->group;
				stream->family = other->family;
				break;
			}
			if (apart < MIN(stream->footprint, other->footprint) / 4)
				stream->family = other->family;
		}
	}
}

// The latest of those that know the most addresses.
static const struct loop_replay *choose_reference(const GArray *replays)
{
	const struct loop_replay *best = NULL;
	int most = 0;
	for_each (const struct loop_replay, replay, replays) {
		int known = 0;
		for_each (const struct raw_access, access, replay->raw->accesses)
			known += access->address && access->step;
		if (known >= most) {
			best = replay;
			most = known;
		}
	}
	return best;
}

void streams_find(struct loop_streams *loop)
{
	const double high = 0.9; // samples fall evenly on the trips
	g_autoptr(GArray) left = g_array_new(FALSE, FALSE, sizeof(double));
	g_auto(Interner) threads = {0};
	for_each (const struct loop_replay, replay, loop->replays) {
		INTERNED(&threads, replay->process->id, replay->raw->thread);
		if (replay->raw->trips_left)
			g_array_append_vals(left, &(double){(double)replay->raw->trips_left}, 1);
	}
	loop->threads = (int)threads.count;
	loop->trips = left->len >= FEWEST_SIGHTINGS && 2 * left->len > loop->replays->len
			      ? quantile(left, high) / high
			      : 0;
	loop->streams = g_array_new(FALSE, TRUE, sizeof(struct stream));
	g_autoptr(GArray) votes = collect_votes(loop->replays);
	const struct loop_replay *reference = choose_reference(loop->replays);
	const struct vote *all = (const struct vote *)votes->data;
	for (guint first = 0, end = 0; first < votes->len; first = end) {
		while (end < votes->len && !by_stream_alone(&all[first], &all[end]))
			end++;
		add_stream(loop, &all[first], &all[end], reference);
	}
	find_relatives(loop->streams);
}

void streams_free(struct loop_streams *loop)
{
	for_each (struct stream, stream, loop->streams)
		g_array_unref(stream->sightings);
	g_array_unref(loop->streams);
}
