#include "sampler/safe/openmp/arrivals.h"

// An offer is one word: the phase, the arrival, and the 63rds of it that went in waits for locks.
enum {
	PHASE_BITS = 14,
	ARRIVAL_BITS = 44,
	SHARE_BITS = 6,
	WHOLE_SHARE = (1 << SHARE_BITS) - 1,
	SHORTEST_OFFER_NS = 2 * NS_PER_US, // a shorter one is not worth a shared cache line
	OWN_COST_NS = NS_PER_US,           // of a call that finds no task to wait for
};
#define LONGEST_ARRIVAL ((1ULL << ARRIVAL_BITS) - 1)

static uint64_t tag_of(const struct member *member)
{
	return member->phase & ((1 << PHASE_BITS) - 1);
}

static uint64_t arrival_in(uint64_t offer, const struct member *member)
{
	return offer >> (ARRIVAL_BITS + SHARE_BITS) == tag_of(member)
		       ? offer >> SHARE_BITS & LONGEST_ARRIVAL
		       : 0;
}

void omp_offer_arrival(struct member *member)
{
	if (member->size == 1 || ticks_to_ns(member->arrival) < SHORTEST_OFFER_NS)
		return;
	uint64_t arrival = MIN(member->arrival, LONGEST_ARRIVAL);
	uint64_t share =
		member->arrival_locked
			? (MIN(member->arrival_locked, arrival) * WHOLE_SHARE + arrival / 2) /
				  arrival
			: 0;
	uint64_t offer = (tag_of(member) << ARRIVAL_BITS | arrival) << SHARE_BITS | share;
	uint64_t *slot = &member->team->longest[member->phase & 1], seen = LOAD(*slot);
	while (arrival_in(seen, member) < arrival &&
	       !__atomic_compare_exchange_n(slot, &seen, offer, true, __ATOMIC_RELEASE,
					    __ATOMIC_RELAXED))
		;
}

void omp_class_wait(const struct construct *construct, uint64_t ticks, uint64_t lost[RAW_OVERHEADS],
		    const struct member *member, uint64_t longest)
{
	if (omp_is_mutex(construct->kind)) {
		lost[RAW_SYNCHRONISATION] += ticks;
		return;
	}
	uint64_t uneven = 0, locked = 0;
	if (!member || longest == OMP_ARRIVAL_UNKNOWN ||
	    arrival_in(longest, member) == LONGEST_ARRIVAL) {
		uint64_t ns = ticks_to_ns(ticks);
		uneven = ns > OWN_COST_NS ? ticks - scaled(ticks, OWN_COST_NS, ns) : 0;
	} else {
		uint64_t arrival = arrival_in(longest, member);
		uneven = MIN(ticks, ticks_between(member->arrival, arrival));
		locked =
			MIN(uneven, ticks_between(member->arrival_locked,
						  arrival * (longest & WHOLE_SHARE) / WHOLE_SHARE));
	}
	lost[construct->kind == RAW_OMP_SINGLE ? RAW_LIMITED : RAW_IMBALANCE] += uneven - locked;
	lost[RAW_SYNCHRONISATION] += locked;
	lost[RAW_MANAGEMENT] += ticks - uneven;
}
