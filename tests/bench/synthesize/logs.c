#include "tests/bench/synthesize/rank_parts.h"

#include "base/cursor.h"

enum {
	COMM_EVENTS = 2 * NEIGHBOURS + 1, // of a step
	LONGEST_LEAD_UP = 16,
	THRESHOLD = 30,
	SLOTS_A_RECORD = 512,
};

struct logs {
	const struct rank *rank;
	unsigned capacity, comm_events, intervals;
};

static uint32_t node_at(const struct rank *rank, int index, uint64_t time)
{
	const struct step *step = &rank->steps[index];
	if (time >= step->ready)
		return rank
			->call_nodes[index % PHASES][time < step->exchanged ? WAITALL : ALLREDUCE];
	uint64_t chance = raw_mix(time + rank->number);
	return time >= step->solved
		       ? rank->place_nodes[rank->job->program.remesh[chance % REMESH_LEAVES]]
		       : g_array_index(rank->samples, uint32_t, chance % rank->samples->len);
}

static unsigned priority_of(int index)
{
	return THRESHOLD + 1 + course_is_sporadic(index);
}

static void put_comm_event(struct logs *logs, int index, enum raw_role role, int peer,
			   uint64_t channel)
{
	const struct rank *rank = logs->rank;
	const struct step *step = &rank->steps[index];
	bool meets = role == RAW_N_TO_N;
	enum call call = meets ? ALLREDUCE : WAITALL;
	uint64_t end = meets ? step->end : step->exchanged;
	uint64_t length = end - (meets ? step->reducing : step->ready);
	uint64_t before = !index ? end : meets ? step[-1].end : step[-1].exchanged;
	bool is_long = g_bit_storage(length) >= RAW_FIRST_LONG_CLASS;
	unsigned slot = logs->comm_events++;
	raw_put(rank->writer, RAW_COMM_EVENT, N(slot), N(priority_of(index)),
		N(raw_mix(raw_mix(channel + 1) + index)), N(role), N(peer + 1),
		N(index % PHASES * CALLS + call),
		N(is_long ? rank->call_nodes[index % PHASES][call] : 0), N(index + 1),
		N(meets ? 1 : 2 * NEIGHBOURS), N(rank->origin + end), N(length),
		N(meets ? length : length + POST_NS), N(end - before));
}

static void put_interval(struct logs *logs, int index, uint32_t node, uint64_t end, uint64_t length,
			 uint64_t ns)
{
	if (logs->intervals == logs->capacity)
		return;
	unsigned slot = logs->intervals++;
	raw_put(logs->rank->writer, RAW_LEAD_UP, N(slot), N(priority_of(index)), N(index + 1),
		N(RAW_RAN), N(node), N(logs->rank->origin + end), N(length), N(ns));
}

static void put_step(struct logs *logs, int index)
{
	const struct rank *rank = logs->rank;
	const struct step *step = &rank->steps[index];
	for (int i = 0; i < NEIGHBOURS; i++) {
		int peer = course_neighbour(&rank->job->course, rank->number, i);
		put_comm_event(logs, index, RAW_SENDS, peer,
			       (uint64_t)rank->number * NEIGHBOURS + i);
		put_comm_event(logs, index, RAW_RECEIVES, peer,
			       (uint64_t)peer * NEIGHBOURS + (i ^ 1));
	}
	put_comm_event(logs, index, RAW_N_TO_N, -1, 1ULL << 40);
	uint64_t period = PERIOD_NS, halo_ns = step->exchanged - step->ready;
	while (step->ready - step->start > (LONGEST_LEAD_UP - 1) * period)
		period *= 4;
	for (uint64_t time = step->start + 1 + raw_mix(step->solved) % period; time < step->ready;
	     time += period)
		put_interval(logs, index, node_at(rank, index, time), time, 0, period);
	if (g_bit_storage(halo_ns) >= RAW_FIRST_LONG_CLASS)
		put_interval(logs, index, node_at(rank, index, step->ready), step->exchanged,
			     halo_ns, halo_ns);
}

static void put_timeline(const struct rank *rank)
{
	uint64_t capacity = CLAMP((1 << 21) / rank->job->course.ranks, 512, RAW_MAX_SLOTS);
	uint64_t wall = rank->steps[STEPS - 1].end;
	unsigned shift = g_bit_storage(wall / capacity);
	int index = 0;
	for (uint64_t slot = 0, first = 0; slot << shift < wall; first = slot) {
		g_autoptr(GByteArray) text = g_byte_array_new();
		for (; slot < first + SLOTS_A_RECORD && slot << shift < wall; slot++) {
			while (rank->steps[index].end <= slot << shift)
				index++;
			append_number(text,
				      1 + (node_at(rank, index, slot << shift) << 2 | RAW_RAN));
		}
		append_number(text, 0);
		raw_put(rank->writer, RAW_TIMELINE, N(rank->origin), N(shift), N(first),
			S((const char *)text->data));
	}
}

void rank_write_logs(const struct rank *rank)
{
	struct logs logs = {rank,
			    .capacity = CLAMP((1 << 20) / rank->job->course.ranks, 256, 4096)};
	// All ranks choose the same steps, and the long ones more often.
	unsigned wanted = logs.capacity / COMM_EVENTS * 5 / 6;
	for (int index = 0; index < STEPS && logs.comm_events + COMM_EVENTS <= logs.capacity;
	     index++)
		if (raw_mix(index + 1) % STEPS < (course_is_sporadic(index) ? 5 * wanted : wanted))
			put_step(&logs, index);
	raw_put(rank->writer, RAW_LOGS, N(THRESHOLD), N(THRESHOLD));
	put_timeline(rank);
}
