// A hash table with linear probing, in shards that each grow by doubling and have their own lock.
#include "mpi-shim/requests.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>

#define SHARD_BITS 4
#define MIN_SLOTS 32
#define MAX_SLOTS 32768

static struct shard {
	bool locked;
	struct note *slots;
	uint32_t size, used, serial;
} __attribute__((aligned(64))) shards[1 << SHARD_BITS];

bool requests_are_serial;

// Handles are evenly spaced addresses or integers; this spreads both kinds.
static uint32_t hash_of(MPI_Request request)
{
	return (uintptr_t)request * 0x9e3779b97f4a7c15 >> 32;
}

static uint32_t home_of(const struct shard *shard, MPI_Request request)
{
	return (uint64_t)(uint32_t)(hash_of(request) << SHARD_BITS) * shard->size >> 32;
}

static struct shard *shard_of(MPI_Request request)
{
	return &shards[hash_of(request) >> (32 - SHARD_BITS)];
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

// Needs no lock: only the request's owner can add its note.
static bool may_have_note(MPI_Request request)
{
	return __atomic_load_n(&shard_of(request)->used, __ATOMIC_RELAXED);
}

// The request's note, or the free slot where it belongs.
static struct note *slot_of(const struct shard *shard, MPI_Request request)
{
	uint32_t i = home_of(shard, request);
	while (shard->slots[i].kind && shard->slots[i].request != request)
		i = (i + 1) & (shard->size - 1);
	return &shard->slots[i];
}

static struct note *note_of(const struct shard *shard, MPI_Request request)
{
	struct note *note = shard->used ? slot_of(shard, request) : NULL;
	return note && note->kind ? note : NULL;
}

static bool grow(struct shard *shard)
{
	uint32_t old_size = shard->size, size = old_size ? 2 * old_size : MIN_SLOTS;
	int app_errno = errno;
	struct note *old = shard->slots;
	struct note *slots = size <= MAX_SLOTS ? calloc(size, sizeof(*slots)) : NULL;
	if (slots) {
		shard->slots = slots;
		shard->size = size;
		for (uint32_t i = 0; i < old_size; i++)
			if (old[i].kind)
				*slot_of(shard, old[i].request) = old[i];
		free(old);
	}
	errno = app_errno;
	return slots;
}

// Moves later notes back into the gap, so that no search ends there too early.
static void erase(struct shard *shard, struct note *note)
{
	uint32_t mask = shard->size - 1, gap = note - shard->slots;
	for (uint32_t i = (gap + 1) & mask; shard->slots[i].kind; i = (i + 1) & mask) {
		if (((i - home_of(shard, shard->slots[i].request)) & mask) >= ((i - gap) & mask)) {
			shard->slots[gap] = shard->slots[i];
			gap = i;
		}
	}
	shard->slots[gap].kind = NOTE_NONE;
	__atomic_store_n(&shard->used, shard->used - 1, __ATOMIC_RELAXED);
}

// A send that is complete at once gets a handle that all such share, and one may be freed without a
// wait. Its partner still needs to know when it was made.
static void drop_contact(const struct note *note)
{
	if (note && note->is_under_way && note->contact.role == RAW_SENDS)
		sample_run_contact_end(&note->contact, note->contact.bytes);
}

// The note for a request that was just made, to be filled in before its shard is unlocked. Without
// room it is `spare`.
static struct note *renew(struct shard *shard, MPI_Request request, enum note_kind kind,
			  struct note *spare)
{
	struct note *note = shard->size ? slot_of(shard, request) : NULL;
	if (note && note->kind) {
		drop_contact(note);
	} else if (note && shard->used < shard->size / 4 * 3) {
		__atomic_store_n(&shard->used, shard->used + 1, __ATOMIC_RELAXED);
	} else if (grow(shard)) {
		note = slot_of(shard, request);
		__atomic_store_n(&shard->used, shard->used + 1, __ATOMIC_RELAXED);
	} else {
		note = spare;
	}
	note->request = request;
	note->kind = kind;
	note->is_under_way = kind < NOTE_PERSISTENT_RECEIVE;
	note->serial = ++shard->serial;
	return note;
}

void request_forget(MPI_Request request)
{
	if (!may_have_note(request))
		return;
	struct shard *shard = shard_lock(request);
	struct note *note = note_of(shard, request);
	drop_contact(note);
	if (note)
		erase(shard, note);
	shard_unlock(shard);
}

void request_follow(MPI_Request request, const struct envelope *envelope)
{
	struct shard *shard = shard_lock(request);
	struct note spare, *note = renew(shard, request, NOTE_FOLLOWED, &spare);
	if (envelope)
		sample_run_contact_post(&note->contact, envelope);
	else
		note->contact = (struct contact){0};
	shard_unlock(shard);
}

bool request_expect(MPI_Request request, struct call_site *site, struct address address)
{
	struct shard *shard = shard_lock(request);
	struct note spare, *note = renew(shard, request, NOTE_RECEIVE, &spare);
	note->site = site;
	note->address = address;
	post_message(&note->contact, address, RAW_RECEIVES, 0);
	shard_unlock(shard);
	return note != &spare;
}

static uint64_t keep(MPI_Request request, enum note_kind kind, struct address address,
		     uint64_t bytes)
{
	struct shard *shard = shard_lock(request);
	struct note spare, *note = renew(shard, request, kind, &spare);
	note->bytes = bytes;
	note->address = address;
	shard_unlock(shard);
	return 0;
}

uint64_t request_keep_send(MPI_Request request, struct address address, uint64_t bytes)
{
	return keep(request, NOTE_PERSISTENT_SEND, address, bytes);
}

uint64_t request_keep_receive(MPI_Request request, struct address address)
{
	return keep(request, NOTE_PERSISTENT_RECEIVE, address, 0);
}

static uint64_t start(struct note *note, struct call_site *site)
{
	bool sends = note->kind == NOTE_PERSISTENT_SEND;
	uint64_t bytes = sends ? note->bytes : 0;
	post_message(&note->contact, note->address, sends ? RAW_SENDS : RAW_RECEIVES, bytes);
	note->is_under_way = true;
	if (!sends)
		note->site = site;
	return bytes;
}

uint64_t requests_start(int count, const MPI_Request *requests, struct call_site *site)
{
	uint64_t bytes = 0;
	for (int i = 0; i < count; i++) {
		struct shard *shard = shard_lock(requests[i]);
		struct note *note = note_of(shard, requests[i]);
		if (note && note->kind >= NOTE_PERSISTENT_RECEIVE)
			bytes += start(note, site);
		shard_unlock(shard);
	}
	return bytes;
}

bool requests_look_up(int count, const MPI_Request *requests, struct note *notes)
{
	bool any = false;
	for (int i = 0; i < count; i++) {
		notes[i].is_under_way = false;
		if (!may_have_note(requests[i]))
			continue;
		struct shard *shard = shard_lock(requests[i]);
		const struct note *note = note_of(shard, requests[i]);
		if (note && note->is_under_way) {
			notes[i] = *note;
			any = true;
		}
		shard_unlock(shard);
	}
	return any;
}

static void end_receive(const struct note *note, const MPI_Status *status)
{
	const struct contact *contact = &note->contact;
	if (status_is_cancelled(status)) {
		sample_run_contact_withdraw(contact);
		return;
	}
	struct contact matched;
	if (address_is_wildcard(note->address)) {
		post_message(
			&matched,
			(struct address){note->address.group, status->MPI_SOURCE, status->MPI_TAG},
			RAW_RECEIVES, 0);
		matched.posted = contact->posted;
		contact = &matched;
	}
	sample_run_contact_end(contact, status_bytes(status));
	sample_run_call_add_bytes(note->site, status_bytes(status));
}

static void end_request(const struct note *note, const MPI_Status *status, bool is_current)
{
	if (status && (note->kind == NOTE_RECEIVE || note->kind == NOTE_PERSISTENT_RECEIVE))
		end_receive(note, status);
	else if (status && is_current) // a shared handle may be in the list several times
		sample_run_contact_end(&note->contact, note->contact.bytes);
}

void request_complete(const struct note *copy, const MPI_Status *status)
{
	struct shard *shard = shard_lock(copy->request);
	struct note *kept = note_of(shard, copy->request);
	bool is_current =
		kept && (requests_are_serial ? kept->is_under_way : kept->serial == copy->serial);
	if (is_current || !requests_are_serial)
		end_request(is_current ? kept : copy, status, is_current);
	if (is_current && kept->kind >= NOTE_PERSISTENT_RECEIVE)
		kept->is_under_way = false;
	else if (is_current)
		erase(shard, kept);
	shard_unlock(shard);
}
