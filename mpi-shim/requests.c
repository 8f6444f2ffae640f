// A hash table with linear probing, in shards that each grow by doubling and have their own lock.
// The parts of a request are in one shard.
#include "mpi-shim/requests.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>

#define SHARD_BITS 4
#define MIN_SLOTS 32

static struct shard {
	bool locked;
	struct request_record *slots;
	uint32_t size, used, serial;
} __attribute__((aligned(64))) shards[1 << SHARD_BITS];

bool requests_are_serial;

// Handles are evenly spaced addresses or integers; this spreads both kinds.
static uint32_t hash_of(uintptr_t key)
{
	return key * 0x9e3779b97f4a7c15 >> 32;
}

static uint32_t home_of(const struct shard *shard, MPI_Request request, uint32_t part)
{
	return (uint64_t)(uint32_t)(hash_of((uintptr_t)request + part) << SHARD_BITS) *
		       shard->size >>
	       32;
}

static struct shard *shard_of(MPI_Request request)
{
	return &shards[hash_of((uintptr_t)request) >> (32 - SHARD_BITS)];
}

// Held for a few instructions, so a flag does, at half the cost of a mutex.
static struct shard *shard_lock(MPI_Request request)
{
	struct shard *shard = shard_of(request);
	while (!requests_are_serial && __atomic_exchange_n(&shard->locked, true, __ATOMIC_ACQUIRE))
		sched_yield();
	return shard;
}

static void shard_unlock(struct shard *shard)
{
	__atomic_store_n(&shard->locked, false, __ATOMIC_RELEASE);
}

// Needs no lock: only the request's owner can add its record.
static bool may_have_record(MPI_Request request)
{
	return __atomic_load_n(&shard_of(request)->used, __ATOMIC_RELAXED);
}

// The part's record, or the free slot where it belongs.
static struct request_record *slot_of(const struct shard *shard, MPI_Request request, uint32_t part)
{
	uint32_t i = home_of(shard, request, part);
	while (shard->slots[i].parts &&
	       (shard->slots[i].request != request || shard->slots[i].part != part))
		i = (i + 1) & (shard->size - 1);
	return &shard->slots[i];
}

static struct request_record *record_of(const struct shard *shard, MPI_Request request,
					uint32_t part)
{
	struct request_record *record = shard->used ? slot_of(shard, request, part) : NULL;
	return record && record->parts ? record : NULL;
}

static __attribute__((noinline)) bool grow(struct shard *shard)
{
	uint32_t old_size = shard->size, size = old_size ? 2 * old_size : MIN_SLOTS;
	int app_errno = errno;
	struct request_record *old = shard->slots;
	struct request_record *slots = calloc(size, sizeof(*slots));
	if (slots) {
		shard->slots = slots;
		shard->size = size;
		for (uint32_t i = 0; i < old_size; i++)
			if (old[i].parts)
				*slot_of(shard, old[i].request, old[i].part) = old[i];
		free(old);
	} else {
		sample_run_request_lost();
	}
	errno = app_errno;
	return slots;
}

// Moves later records back into the gap, so that no search ends there too early.
static void erase(struct shard *shard, struct request_record *record)
{
	uint32_t mask = shard->size - 1, gap = record - shard->slots;
	for (uint32_t i = (gap + 1) & mask; shard->slots[i].parts; i = (i + 1) & mask) {
		uint32_t home = home_of(shard, shard->slots[i].request, shard->slots[i].part);
		if (((i - home) & mask) >= ((i - gap) & mask)) {
			shard->slots[gap] = shard->slots[i];
			gap = i;
		}
	}
	shard->slots[gap].parts = 0;
	__atomic_store_n(&shard->used, shard->used - 1, __ATOMIC_RELAXED);
}

static void erase_request(struct shard *shard, struct request_record *first)
{
	MPI_Request request = first->request;
	uint32_t parts = first->parts;
	erase(shard, first);
	for (uint32_t part = 1; part < parts; part++)
		erase(shard, slot_of(shard, request, part));
}

// A send that is complete at once gets a handle that all such share, and one may be freed without a
// wait. Its partner still needs to know when it was made.
static void drop_request(struct shard *shard, MPI_Request request)
{
	struct request_record *first = record_of(shard, request, 0);
	if (!first)
		return;
	if (first->is_under_way && first->comm_event.role == RAW_SENDS)
		sample_run_comm_event_end(&first->comm_event, first->comm_event.bytes);
	erase_request(shard, first);
}

// NULL without memory.
static struct request_record *add_record(struct shard *shard, MPI_Request request, uint32_t part,
					 bool is_persistent, const struct envelope *envelope)
{
	if (shard->used >= shard->size / 4 * 3 && !grow(shard))
		return NULL;
	struct request_record *record = slot_of(shard, request, part);
	__atomic_store_n(&shard->used, shard->used + 1, __ATOMIC_RELAXED);
	record->request = request;
	record->part = part;
	record->parts = 1;
	record->serial = ++shard->serial;
	record->is_persistent = is_persistent;
	record->is_under_way = !is_persistent;
	record->is_cancelled = record->receives = false;
	record->envelope = *envelope;
	if (!is_persistent)
		post_comm_event(&record->comm_event, envelope);
	return record;
}

uint64_t request_track(MPI_Request request, enum persistence persistence, struct envelope envelope)
{
	struct shard *shard = shard_lock(request);
	drop_request(shard, request);
	add_record(shard, request, 0, persistence == PERSISTENT, &envelope);
	shard_unlock(shard);
	return persistence == PERSISTENT ? 0 : envelope.bytes;
}

uint64_t request_track_receive(MPI_Request request, enum persistence persistence,
			       const struct receive *receive)
{
	struct shard *shard = shard_lock(request);
	drop_request(shard, request);
	struct request_record *record =
		add_record(shard, request, 0, persistence == PERSISTENT, &receive->envelope);
	if (record) {
		record->receives = true;
		record->has_status = receive->has_status;
		record->site = receive->site;
		record->group = receive->group;
	}
	shard_unlock(shard);
	return 0;
}

uint64_t request_add_part(MPI_Request request, struct envelope envelope)
{
	struct shard *shard = shard_lock(request);
	const struct request_record *first = record_of(shard, request, 0);
	if (first && add_record(shard, request, first->parts, first->is_persistent, &envelope))
		slot_of(shard, request, 0)->parts++;
	shard_unlock(shard);
	return envelope.bytes;
}

void request_forget(MPI_Request request)
{
	if (!may_have_record(request))
		return;
	struct shard *shard = shard_lock(request);
	struct request_record *record = record_of(shard, request, 0);
	if (record && record->is_under_way && record->receives)
		sample_run_comm_event_abandon(&record->comm_event);
	drop_request(shard, request);
	shard_unlock(shard);
}

uint64_t requests_start(int count, const MPI_Request *requests, struct call_site *site)
{
	uint64_t bytes = 0;
	for (int i = 0; i < count; i++) {
		struct shard *shard = shard_lock(requests[i]);
		struct request_record *first = record_of(shard, requests[i], 0);
		for (uint32_t part = 0; first && first->is_persistent && part < first->parts;
		     part++) {
			struct request_record *record =
				part ? slot_of(shard, requests[i], part) : first;
			post_comm_event(&record->comm_event, &record->envelope);
			record->is_under_way = true;
			record->is_cancelled = false;
			record->site = site;
			bytes += record->envelope.bytes;
		}
		shard_unlock(shard);
	}
	return bytes;
}

uint64_t request_partition_ready(MPI_Request request)
{
	struct shard *shard = shard_lock(request);
	struct request_record *record = record_of(shard, request, 0);
	if (record)
		sample_run_comm_event_repost(&record->comm_event);
	shard_unlock(shard);
	return 0;
}

uint64_t request_cancelled(MPI_Request request)
{
	struct shard *shard = shard_lock(request);
	struct request_record *record = record_of(shard, request, 0);
	if (record)
		record->is_cancelled = true;
	shard_unlock(shard);
	return 0;
}

bool requests_look_up(int count, const MPI_Request *requests, struct request_record *records)
{
	bool any = false;
	for (int i = 0; i < count; i++) {
		records[i].is_under_way = false;
		if (!may_have_record(requests[i]))
			continue;
		struct shard *shard = shard_lock(requests[i]);
		const struct request_record *record = record_of(shard, requests[i], 0);
		if (record && record->is_under_way) {
			records[i] = *record;
			any = true;
		}
		shard_unlock(shard);
	}
	return any;
}

const struct request_record *request_under_way(const struct request_record *copy)
{
	const struct request_record *record =
		requests_are_serial ? record_of(shard_of(copy->request), copy->request, 0) : copy;
	return record && record->is_under_way ? record : NULL;
}

static void match_wildcard(const struct request_record *record, struct comm_event *comm_event,
			   const MPI_Status *status)
{
	struct envelope message = record->envelope;
	if (status)
		message.tag = status->MPI_TAG;
	if (status && message.peer == ANY_PEER && record->group->id == message.communicator)
		message.peer = group_world_rank(record->group, status->MPI_SOURCE);
	sample_run_comm_event_match(comm_event, status && message.peer >= 0 ? &message : NULL);
}

static void end_receive(const struct request_record *record, const MPI_Status *status,
			bool has_failed)
{
	struct comm_event comm_event = record->comm_event;
	status = record->has_status ? status : NULL;
	// Open MPI leaves that field of the status unset after a read from a file.
	bool may_be_cancelled = record->is_cancelled || record->envelope.role != RAW_UNPAIRED;
	if (status && may_be_cancelled && status_is_cancelled(status)) {
		sample_run_comm_event_withdraw(&comm_event);
		return;
	}
	if (envelope_is_wildcard(&record->envelope))
		match_wildcard(record, &comm_event, status);
	uint64_t bytes = status && !has_failed ? status_bytes(status) : 0;
	sample_run_comm_event_end(&comm_event, bytes);
	sample_run_call_add_bytes(record->site, bytes);
}

void request_complete(const struct request_record *copy, const MPI_Status *status, bool has_failed)
{
	struct shard *shard = shard_lock(copy->request);
	struct request_record *kept = record_of(shard, copy->request, 0);
	bool is_current =
		kept && (requests_are_serial ? kept->is_under_way : kept->serial == copy->serial);
	// A shared handle may be in the list several times, but a receive's is its own.
	if (is_current ? kept->receives : !requests_are_serial && copy->receives)
		end_receive(is_current ? kept : copy, status, has_failed);
	for (uint32_t part = 0; is_current && part < kept->parts; part++) {
		const struct request_record *record =
			part ? slot_of(shard, copy->request, part) : kept;
		if (!record->receives)
			sample_run_comm_event_end(&record->comm_event, record->comm_event.bytes);
	}
	if (is_current && kept->is_persistent)
		kept->is_under_way = false;
	else if (is_current)
		erase_request(shard, kept);
	shard_unlock(shard);
}
