#include "aggregate/loops/chains.h"

enum {
	REGISTERS = 64,
	TRIPS = 4, // more than a value needs to come back to its register
	LOAD_CYCLES = 5,
};

// The bit of no register that a loop changes. It stands for a number that passes through memory.
static const uint64_t IN_STORE = 1ULL << (OPERATION_FIRST_VECTOR - 1);

// About those of the server CPUs since 2017, which differ by less than a factor of two.
static const int latencies[OPERATION_KINDS] = {[OPERATION_OTHER] = 1,
					       [OPERATION_MOVE] = 0,
					       [OPERATION_ADD] = 3,
					       [OPERATION_EXTREME] = 3,
					       [OPERATION_MULTIPLY] = 4,
					       [OPERATION_FUSED] = 4,
					       [OPERATION_DIVIDE] = 14,
					       [OPERATION_INTEGER_MULTIPLY] = 3,
					       [OPERATION_INTEGER_DIVIDE] = 16};

struct link {
	struct operation operation;
	bool stores_afresh; // to another place in each trip
};

static bool feeds(const struct stream *store, const struct stream *load)
{
	return load->is_carried && !load->is_store && store->is_store &&
	       (store->group == load->group || (!load->step && store->address == load->address));
}

static GArray *links_of(const struct loop_streams *loop)
{
	GArray *links = g_array_new(FALSE, FALSE, sizeof(struct link));
	for_each (const struct code_step, step, loop->trip->steps) {
		struct link link = {step->operation, false};
		struct operation *operation = &link.operation;
		for_each (const struct stream, stream, loop->streams) {
			if (stream->instruction != step)
				continue;
			link.stores_afresh |= stream->is_store &&
					      (stream->step || stream->pattern != RAW_STRIDED);
			if (stream->is_carried && !stream->is_store) {
				operation->address_reads |= IN_STORE;
				operation->addends |=
					operation->kind == OPERATION_ADD ||
							!(operation->addends & operation->reads)
						? IN_STORE
						: 0;
			}
			for_each (const struct stream, load, loop->streams)
				operation->writes |= feeds(stream, load) ? IN_STORE : 0;
		}
		g_array_append_val(links, link);
	}
	return links;
}

static int latest(const int *ready, uint64_t registers)
{
	int cycle = 0;
	for (; registers; registers &= registers - 1)
		cycle = MAX(cycle, ready[__builtin_ctzll(registers)]);
	return cycle;
}

// On a core with no other limit. What only some trips write may begin a new chain.
static double cycles_a_trip(const GArray *links, uint64_t unsure, bool with_divides)
{
	int ready[REGISTERS] = {0}, halfway = 0;
	for (int trip = 0; trip < 2 * TRIPS; trip++) {
		if (trip == TRIPS)
			halfway = latest(ready, ~0ULL);
		for_each (const struct link, link, links) {
			const struct operation *operation = &link->operation;
			int start = MAX(latest(ready, operation->reads),
					latest(ready, operation->address_reads) +
						(operation->loaded ? LOAD_CYCLES : 0));
			int latency = with_divides || !operation_divides(operation)
					      ? latencies[operation->kind]
					      : 0;
			for (uint64_t left = operation->writes & ~unsure; left; left &= left - 1)
				ready[__builtin_ctzll(left)] = start + latency;
		}
	}
	return (double)(latest(ready, ~0ULL) - halfway) / TRIPS;
}

// A sum is only added to, and nothing else in the loop needs it.
static enum carried follow(const GArray *links, uint64_t origin)
{
	uint64_t holders = origin, computed = 0;
	bool is_used = false;
	for (int trip = 0; trip < TRIPS; trip++) {
		for_each (const struct link, link, links) {
			const struct operation *operation = &link->operation;
			uint64_t inputs = holders & (operation->reads |
						     (operation->address_reads & IN_STORE));
			bool passes_on = operation->kind == OPERATION_MOVE ||
					 operation->kind == OPERATION_EXTREME;
			is_used |= inputs && (link->stores_afresh ||
					      (!passes_on && inputs & ~operation->addends));
			bool computes = inputs & computed || (inputs && operation->flops);
			holders = (holders & ~operation->writes) | (inputs ? operation->writes : 0);
			computed = (computed & ~operation->writes) |
				   (computes ? operation->writes : 0);
		}
		if (computed & origin)
			return is_used ? CARRIES_RECURRENCE : CARRIES_SUM;
	}
	return CARRIES_NOTHING;
}

void chains_find(const struct loop_streams *loop, struct body *body)
{
	g_autoptr(GArray) links = links_of(loop);
	uint64_t unsure = 0, written = 0;
	for_each (const struct code_step, step, loop->trip->other_steps)
		unsure |= step->operation.writes;
	for_each (const struct link, link, links)
		written |= link->operation.writes;
	body->chain_cycles = cycles_a_trip(links, unsure, true);
	body->chain_is_of_divides = 2 * cycles_a_trip(links, unsure, false) < body->chain_cycles;
	for (uint64_t origin = IN_STORE; origin; origin <<= 1)
		if (origin & written & ~unsure)
			body->carried = MAX(body->carried, (int)follow(links, origin));
}
