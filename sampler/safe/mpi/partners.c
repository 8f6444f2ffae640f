#include "sampler/safe/mpi/partners.h"

#include "sampler/safe/system/ticks.h"

#include <string.h>

enum {
	// A call may have thousands of requests, and ordinary waits are over long before this.
	LISTING_PERIOD_NS = 50 * NS_PER_MS
};

list_partners *partners_lister;

void partners_update(struct partners *partners, uint32_t node, uint64_t since)
{
	uint64_t now = ticks_now();
	if (!partners_lister ||
	    ticks_to_ns(ticks_between(MAX(since, partners->listed_at), now)) < LISTING_PERIOD_NS)
		return;
	struct partner list[RAW_MAX_PARTNERS];
	unsigned count = partners_lister(list, LENGTH(list));
	// Many samples of a poll come before it has noted its requests.
	if (!count)
		return;
	STORE(partners->since, 0);
	memcpy(partners->list, list, count * sizeof *list);
	partners->count = count;
	partners->node = node;
	partners->listed_at = now;
	STORE(partners->since, since);
}

void partners_write(struct raw_writer *writer, const struct partners *partners, uint64_t since,
		    uint32_t nodes)
{
	if (!since || LOAD(partners->since) != since || partners->node >= nodes)
		return;
	uint64_t ns = ticks_to_ns(ticks_between(since, ticks_now()));
	for (uint32_t i = 0; i < partners->count; i++) {
		struct partner partner = partners->list[i];
		const struct envelope *envelope = &partner.envelope;
		raw_put(writer, RAW_PARTNER, RAW_NUMBER(partners->node), RAW_NUMBER(ns),
			RAW_NUMBER(envelope->role), RAW_NUMBER(envelope->peer + RAW_PEER_BIAS),
			RAW_NUMBER((int64_t)envelope->tag + RAW_TAG_BIAS),
			RAW_NUMBER(partner.has_bytes ? envelope->bytes + 1 : 0),
			RAW_NUMBER(envelope->communicator), RAW_NUMBER(envelope->members),
			RAW_NUMBER(partner.is_optional));
	}
}
