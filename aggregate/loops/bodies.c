#include "aggregate/loops/bodies.h"

#include "aggregate/loops/arrays.h"
#include "aggregate/loops/caches.h"
#include "aggregate/loops/chains.h"
#include "aggregate/loops/mixes.h"
#include "aggregate/loops/sharing.h"
#include "aggregate/loops/strides.h"

#include <string.h>

enum {
	MOST_REPLAYS = 256, // of a loop; later processes add none
	FEWEST_SAMPLES = 3, // of a loop that gets a body
};

static void free_process(void *item)
{
	struct replayed_process *process = item;
	g_ptr_array_unref(process->replays);
	g_array_unref(process->modules);
	g_free(process);
}

void bodies_init(struct bodies *bodies, struct places *places)
{
	*bodies = (struct bodies){
		places, g_ptr_array_new_with_free_func(free_process),
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
}

void bodies_deinit(struct bodies *bodies)
{
	g_ptr_array_unref(bodies->processes);
	g_hash_table_unref(bodies->by_trip);
}

static struct binary *load_module(struct bodies *bodies, const struct raw_process *raw,
				  struct replayed_process *process, uint32_t index)
{
	const struct binary_identity *identity =
		index < raw->biases->len
			? &g_array_index(raw->modules, struct binary_identity, index)
			: NULL;
	if (!identity || !identity->path)
		return NULL;
	struct loaded_module *module =
		&g_array_index(process->modules, struct loaded_module, index);
	if (module->id == NONE)
		*module = (struct loaded_module){places_module(bodies->places, identity),
						 g_array_index(raw->biases, uint64_t, index)};
	struct binary *binary = places_module_source(bodies->places, module->id)->binary;
	if (binary)
		binary_set_vector_bits(binary, raw->vector_bits);
	return binary;
}

// The sampler took the shortest way round, which in an outer loop is no true trip.
static bool add_replay(struct bodies *bodies, struct binary *binary, struct loop_replay replay)
{
	const struct code_trip *trip = binary ? binary_trip(binary, replay.raw->pc) : NULL;
	if (!trip || !trip->is_innermost || binary_trip(binary, replay.raw->low) != trip ||
	    binary_trip(binary, replay.raw->high) != trip)
		return false;
	GArray *replays = g_hash_table_lookup(bodies->by_trip, trip);
	if (!replays)
		g_hash_table_insert(bodies->by_trip, (void *)trip,
				    replays = g_array_new(FALSE, FALSE, sizeof replay));
	if (replays->len >= MOST_REPLAYS &&
	    g_array_index(replays, struct loop_replay, replays->len - 1).process != replay.process)
		return false;
	g_array_append_val(replays, replay);
	return true;
}

void bodies_add_process(struct bodies *bodies, const struct raw_process *raw)
{
	if (!raw->replays->len)
		return;
	run_of(bodies->places->profile)->vector_bits = raw->vector_bits;
	struct replayed_process *process = g_new(struct replayed_process, 1);
	*process = (struct replayed_process){
		(int)bodies->processes->len, g_ptr_array_ref(raw->replays),
		.modules = g_array_new(FALSE, FALSE, sizeof(struct loaded_module))};
	memcpy(process->caches, raw->caches, sizeof process->caches);
	for (guint i = 0; i < raw->modules->len; i++)
		g_array_append_vals(process->modules, &(struct loaded_module){NONE, 0}, 1);
	load_module(bodies, raw, process, 0);
	bool is_used = false;
	for_each_pointer (const struct raw_replay, replay, raw->replays)
		is_used |= add_replay(bodies, load_module(bodies, raw, process, replay->module),
				      (struct loop_replay){process, replay});
	if (is_used)
		g_ptr_array_add(bodies->processes, process);
	else
		free_process(process);
}

static bool reports_failed_check(const char *name)
{
	return g_regex_match_simple(
		"^(_gfortran_runtime_error_at|for_emit_diagnostic|__(a|hwa|m|t|ub)san_|"
		"std::__glibcxx_assert_fail|std::__replacement_assert)",
		name, G_REGEX_RAW, 0);
}

static void describe_calls(struct profile *profile, const struct code_trip *trip, struct body *body)
{
	const GPtrArray *lists[] = {trip->calls, trip->other_calls, trip->exit_calls};
	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
		for_each_pointer (const char, name, lists[i])
			if (name && reports_failed_check(name))
				body->check = profile_intern(profile, name);
			else if (lists[i] == trip->calls)
				body->call =
					profile_intern(profile, name ? name : "a function pointer");
			else if (lists[i] == trip->other_calls)
				*(name && g_str_has_prefix(name, "sqrt") ? &body->sets_errno
									 : &body->has_branches) =
					true;
}

static void describe_instructions(const struct code_trip *trip, struct body *body)
{
	body->instructions = (int)trip->steps->len;
	for_each (const struct code_step, step, trip->steps) {
		const struct operation *operation = &step->operation;
		body->flop_instructions += operation->flops > 0;
		body->memory_instructions += operation->loaded || operation->stored;
		if (operation_divides(operation)) {
			body->divide_instructions++;
			body->divide_bits = MAX(body->divide_bits, operation->vector_bits);
		}
	}
	for_each (const struct code_step, step, trip->other_steps) {
		body->branch_instructions++;
		body->has_branches |= step->operation.flops > 0;
	}
}

// The line in the loop's own routine, and not that of an operator[] that was inlined there.
static void place_access(const struct loop_streams *loop, int file, struct stream *stream)
{
	struct code_place place = binary_resolve(loop->binary, stream->instruction->address);
	stream->access = (struct array_access){.file = NONE,
					       .loads = !stream->is_store,
					       .stores = stream->is_store,
					       .footprint_bytes = (int64_t)stream->footprint};
	for (size_t i = 0; i < place.frame_count; i++) {
		int own = place.frames[i].line > 0 ? places_file(loop->places, place.frames[i].file)
						   : NONE;
		if (own != NONE && (own == file || stream->access.file != file)) {
			stream->access.file = own;
			stream->access.line = place.frames[i].line;
		}
	}
}

static uint64_t extent_of(const struct stream *stream)
{
	const struct sighting *first = (const struct sighting *)stream->sightings->data;
	return stream->sightings->len && first->extent.size ? first->extent.start
							    : (uintptr_t)stream;
}

static bool is_same_access(const struct stream *a, const struct stream *b)
{
	const struct array_access *x = &a->access, *y = &b->access;
	bool is_same_array = a->family == b->family ||
			     (x->array == y->array &&
			      (x->array || (x->array_bytes == y->array_bytes &&
					    (!stream_moves(a) || extent_of(a) == extent_of(b)))));
	// `a or b` may be read as the one and written as the other.
	bool may_differ = a->family != b->family && stream_moves(a) && a->is_store != b->is_store;
	return is_same_array && !may_differ && x->file == y->file && x->line == y->line &&
	       x->pattern == y->pattern && x->stride_bytes == y->stride_bytes;
}

static void join(struct array_access *sum, const struct array_access *more)
{
	if (!sum->array)
		sum->array = more->array;
	sum->loads |= more->loads;
	sum->stores |= more->stores;
	sum->footprint_bytes = MAX(sum->footprint_bytes, more->footprint_bytes);
	sum->level = MAX(sum->level, more->level);
	sum->farthest_level = MAX(sum->farthest_level, more->farthest_level);
	sum->moved_bytes += more->moved_bytes;
	sum->used_bytes += more->used_bytes;
	sum->has_conflicts |= more->has_conflicts;
	sum->is_falsely_shared |= more->is_falsely_shared;
}

static void add_accesses(struct profile *profile, const GArray *streams, int body)
{
	const struct stream *all = (const struct stream *)streams->data;
	g_autofree int *ids = g_new(int, streams->len + 1);
	for (guint i = 0; i < streams->len; i++) {
		guint same = 0;
		while (!is_same_access(&all[same], &all[i]))
			same++;
		ids[i] =
			same < i ? ids[same] : profile_add(profile, TABLE_ACCESSES, &all[i].access);
		array_access_at(profile, ids[i])->body = body;
		if (same < i)
			join(array_access_at(profile, ids[i]), &all[i].access);
	}
}

// A machine loop with its samples.
struct copy {
	int loop;
	struct binary *binary;
	const struct code_trip *trip;
	double samples;
};

static void add_body(struct bodies *bodies, const struct copy *copy)
{
	struct profile *profile = bodies->places->profile;
	g_autoptr(GArray) none = g_array_new(FALSE, FALSE, sizeof(struct loop_replay));
	const GArray *replays = g_hash_table_lookup(bodies->by_trip, copy->trip);
	struct loop_streams loop = {bodies->places, copy->binary, copy->trip,
				    .replays = replays ? replays : none};
	streams_find(&loop);
	for_each (struct stream, stream, loop.streams)
		place_access(&loop, loop_at(profile, copy->loop)->file, stream);
	arrays_name(&loop);
	struct body body = {copy->loop, .replays = (int)loop.replays->len, .trips = loop.trips,
			    .source_trips = strides_find(&loop)};
	for_each (struct stream, stream, loop.streams)
		stream->access.is_falsely_shared = stream_is_falsely_shared(stream);
	caches_place(&loop);
	describe_instructions(copy->trip, &body);
	describe_calls(profile, copy->trip, &body);
	chains_find(&loop, &body);
	add_accesses(profile, loop.streams, profile_add(profile, TABLE_BODIES, &body));
	streams_free(&loop);
}

DEFINE_ORDER(by_samples, struct copy, -item->samples)
DEFINE_ORDER_THEN(by_loop, struct copy, item->loop, by_samples)

void bodies_finish(struct bodies *bodies)
{
	const struct profile *profile = bodies->places->profile;
	g_autoptr(GArray) copies = g_array_new(FALSE, FALSE, sizeof(struct copy));
	g_auto(Interner) ids = {0};
	for_each_row (row, profile, VIEW_ADDRESSES) {
		const struct location *location = location_at(profile, row->key.location);
		struct copy copy = {location->loop,
				    .binary = location_binary(bodies->places, row->key.location)};
		if (copy.binary && copy.loop != NONE && row->time.samples > 0)
			copy.trip = binary_trip(copy.binary, location->address);
		if (!copy.trip || !copy.trip->is_innermost)
			continue;
		int *id = INTERNED(&ids, (intptr_t)copy.trip);
		if (*id == NONE)
			*id = (int)g_array_append_val(copies, copy)->len - 1;
		g_array_index(copies, struct copy, *id).samples += row->time.samples;
	}
	g_array_sort(copies, by_loop);
	int last = NONE;
	for_each (const struct copy, copy, copies) {
		if (copy->loop != last && copy->samples >= FEWEST_SAMPLES)
			add_body(bodies, copy);
		last = copy->loop;
	}
}
