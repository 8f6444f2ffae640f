#include "sampler/safe/openmp/arrivals.h"

// An offer is one word: the phase, the lead, and how many 63rds of that went in waits for locks.
enum {
	PHASE_BITS = 14,
	LEAD_BITS = 44,
	SHARE_BITS = 6,
	WHOLE_SHARE = (1 << SHARE_BITS) - 1,
	SHORTEST_OFFER_NS = 2 * NS_PER_US, // a shorter one is not worth a shared cache line
	OWN_COST_NS = NS_PER_US,           // of a call that finds no task to wait for
};
#define LONGEST_LEAD ((1ULL << LEAD_BITS) - 1)

static uint64_t least(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static uint64_t tag_of(const struct member *member)
{
	return member->phase & ((1 << PHASE_BITS) - 1);
}

static uint64_t lead_in(uint64_t offer, const struct member *member)
{
	return offer >> (LEAD_BITS + SHARE_BITS) == tag_of(member)
		       ? offer >> SHARE_BITS & LONGEST_LEAD
		       : 0;
}

void omp_offer_lead(struct member *member)
{
	if (member->size == 1 || ticks_to_ns(member->lead) < SHORTEST_OFFER_NS)
		return;
	uint64_t lead = least(member->lead, LONGEST_LEAD);
	uint64_t share =
		member->lead_locked
			? (least(member->lead_locked, lead) * WHOLE_SHARE + lead / 2) / lead
			: 0;
	uint64_t offer = (tag_of(member) << LEAD_BITS | lead) << SHARE_BITS | share;
	uint64_t *slot = &member->team->longest[member->phase & 1], seen = LOAD(*slot);
	while (lead_in(seen, member) < lead &&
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
	if (!member || longest == OMP_LEAD_UNKNOWN || lead_in(longest, member) == LONGEST_LEAD) {
		uint64_t ns = ticks_to_ns(ticks);
		uneven = ns > OWN_COST_NS ? ticks - scaled(ticks, OWN_COST_NS, ns) : 0;
	} else {
		uint64_t lead = lead_in(longest, member);
		uneven = least(ticks, ticks_between(member->lead, lead));
		locked = least(uneven, ticks_between(member->lead_locked,
						     lead * (longest & WHOLE_SHARE) / WHOLE_SHARE));
	}
	lost[construct->kind == RAW_OMP_SINGLE ? RAW_LIMITED : RAW_IMBALANCE] += uneven - locked;
	lost[RAW_SYNCHRONISATION] += locked;
	lost[RAW_MANAGEMENT] += ticks - uneven;
}
