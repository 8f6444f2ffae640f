#include "sampler/safe/loops/peek.h"

#include "sampler/safe/system/process.h"

#include <string.h>

enum {
	CHUNK_BYTES = 512,
	CHUNKS = 64,
	PAGES = 256
};

// A key is an address with one of these; 0 is no key.
enum {
	ABSENT = 1,
	PRESENT = 2
};

static struct {
	uint64_t pages[PAGES], chunks[CHUNKS];
} keys;
static uint8_t chunks[CHUNKS][CHUNK_BYTES];

void peek_forget(void)
{
	memset(&keys, 0, sizeof keys);
}

bool peek_is_address(uint64_t number)
{
	uint64_t page = number & -process.page_size, *key = &keys.pages[raw_mix(page) % PAGES];
	if (!page || page >> 56)
		return false;
	if (*key != page + PRESENT && *key != page + ABSENT) {
		uint8_t state = 0;
		sys(SYS_mincore, page, 1, &state);
		*key = page + (state & 1 ? PRESENT : ABSENT);
	}
	return *key & PRESENT;
}

bool peek_once(void *to, uint64_t address, size_t size)
{
	return peek_is_address(address) && sys_copy(to, address, size);
}

bool peek(void *to, uint64_t address, size_t size)
{
	for (size_t done = 0, part; done < size; done += part) {
		uint64_t start = (address + done) & -CHUNK_BYTES, offset = address + done - start;
		size_t slot = start / CHUNK_BYTES % CHUNKS;
		if (keys.chunks[slot] != start + PRESENT && keys.chunks[slot] != start + ABSENT)
			keys.chunks[slot] =
				start +
				(peek_once(chunks[slot], start, CHUNK_BYTES) ? PRESENT : ABSENT);
		if (keys.chunks[slot] & ABSENT)
			return false;
		part = MIN(size - done, CHUNK_BYTES - offset);
		memcpy((char *)to + done, chunks[slot] + offset, part);
	}
	return true;
}
