#include "sampler/safe/loops/arrays.h"

#include "sampler/safe/loops/peek.h"
#include "sampler/safe/loops/replay_log.h"

#include <string.h>

enum {
	KNOWN_BLOCKS = 128,
	MOST_CANDIDATES = 1024,
	NEAREST_TRIED = 4,
	// How far pointers are looked for: in an object, in the callers' frames, among static data.
	OBJECT_BYTES = 2048,
	STACK_BYTES = 64 << 10,
	STATIC_BYTES = 1 << 20,
	// The flags in the size of glibc's chunks.
	PREVIOUS_IN_USE = 1,
	IS_MAPPED = 2,
	CHUNK_FLAGS = 7,
	CHUNK_ALIGNMENT = 16,
};
static const uint64_t LARGEST_BLOCK = 1ULL << 38;

struct block {
	uint64_t start, size;
	bool is_used; // by this replay
	bool was_looked_for;
};
static struct block blocks[KNOWN_BLOCKS];
static uint32_t next_block;

// A word that may point to the start of a block, and the pointer that has led to that word.
static struct {
	uint32_t count;
	uint64_t lowest, highest; // of the replay's addresses outside stack and modules
	struct candidate {
		struct pointer {
			uint64_t place, value; // as in RAW_POINTER; place 0 is not recorded
		} pointer, root;
	} all[MOST_CANDIDATES];
} candidates;

void arrays_after_fork(void)
{
	memset(blocks, 0, sizeof blocks);
}

static uint64_t size_in(uint64_t word)
{
	uint64_t size = word & ~(uint64_t)CHUNK_FLAGS;
	return size % CHUNK_ALIGNMENT || size > LARGEST_BLOCK ? 0 : size;
}

// 0 unless a block starts there. Its header must fit the page or the chunks that follow.
static uint64_t block_size(uint64_t start)
{
	const int followed = 3;
	uint64_t header[2], chunk = start - sizeof header;
	if (!peek(header, chunk, sizeof header) || size_in(header[1]) <= sizeof header)
		return 0;
	uint64_t size = size_in(header[1]), word = header[1];
	if (word & IS_MAPPED)
		return (chunk - header[0]) % SMALLEST_PAGE || (chunk + size) % SMALLEST_PAGE
			       ? 0
			       : size - sizeof header;
	for (int i = 0; i < followed && (!i || (chunk + size_in(word)) % SMALLEST_PAGE); i++) {
		chunk += size_in(word);
		if (!peek(&word, chunk + sizeof word, sizeof word) ||
		    size_in(word) <= sizeof header || word & IS_MAPPED ||
		    (!i && !(word & PREVIOUS_IN_USE)))
			return 0;
	}
	return size - sizeof word;
}

static void consider(uint64_t place, uint64_t value, struct pointer root)
{
	if (value % CHUNK_ALIGNMENT == 0 && value > SMALLEST_PAGE && value <= candidates.highest &&
	    value + LARGEST_BLOCK > candidates.lowest && candidates.count < MOST_CANDIDATES)
		candidates.all[candidates.count++] = (struct candidate){{place, value}, root};
}

static void consider_range(uint64_t start, uint64_t end, struct pointer root)
{
	static uint64_t words[SMALLEST_PAGE / sizeof(uint64_t)];
	for (uint64_t at = start & -sizeof *words, size; at < end; at += size) {
		size = MIN(end - at, SMALLEST_PAGE - at % SMALLEST_PAGE);
		if (!peek_once(words, at, size))
			continue;
		for (size_t i = 0; i < size / sizeof *words; i++)
			consider(at + i * sizeof *words, words[i], root);
	}
}

static void consider_root(struct pointer root, bool looks_far)
{
	consider(root.place, root.value, (struct pointer){0});
	if (looks_far && root.value % sizeof root.value == 0 && peek_is_address(root.value))
		consider_range(root.value, root.value + OBJECT_BYTES, root);
}

static void consider_near(const struct replay *replay, const struct capture *capture,
			  bool looks_far)
{
	// A pointer that moves is inside an array, whose numbers might pass for a header.
	for (int reg = 0; reg < ARCH_REGISTERS; reg++)
		if (replay->constant_registers >> reg & 1 && reg != ARCH_SP)
			consider_root((struct pointer){0, capture->registers.value[reg]},
				      looks_far);
	for (uint32_t i = 0; i < replay->pointer_count; i++)
		consider(0, replay->pointers[i], (struct pointer){0});
	for (const struct window *window = capture->windows; window < capture->windows + WINDOWS;
	     window++)
		for (uint64_t at = window->start, value;
		     at + sizeof at <= window->start + window->size; at += sizeof at) {
			memcpy(&value, capture_find(capture, at, sizeof at), sizeof value);
			consider_root((struct pointer){at, value}, looks_far);
		}
}

// Writable data follows a module's dynamic section.
static void consider_static(const struct module *module)
{
	if (module->dynamic)
		consider_range(module->dynamic, MIN(module->end, module->dynamic + STATIC_BYTES),
			       (struct pointer){0});
}

static struct block *find_known(uint64_t address)
{
	for (struct block *block = blocks; block < blocks + KNOWN_BLOCKS; block++)
		if (address - block->start < block->size) {
			if (block->is_used || block_size(block->start) == block->size)
				return block;
			replay_log_pair(RAW_HEAP_BLOCK, block->start, 0);
			*block = (struct block){0};
		}
	return NULL;
}

static struct block *find_new(uint64_t address)
{
	uint64_t limit = address;
	for (int i = 0; i < NEAREST_TRIED; i++) {
		uint64_t start = 0;
		for (uint32_t k = 0; k < candidates.count; k++)
			if (candidates.all[k].pointer.value <= limit)
				start = MAX(start, candidates.all[k].pointer.value);
		uint64_t size = start ? block_size(start) : 0;
		if (address - start < size) {
			replay_log_pair(RAW_HEAP_BLOCK, start, size);
			struct block *block = &blocks[next_block++ % KNOWN_BLOCKS];
			*block = (struct block){.start = start, .size = size};
			return block;
		}
		limit = start ? start - 1 : 0;
	}
	return NULL;
}

static bool may_be_in_heap(const struct capture *capture, uint64_t address)
{
	const struct module *own = capture->frame->module, *program = modules_at(0);
	return address && !capture_is_on_stack(capture, address) &&
	       (address < own->start || address >= own->end) &&
	       (address < program->start || address >= program->end);
}

// Returns whether a block is missing, or one is new to the search for its pointers.
static bool mark_blocks(const struct replay *replay, const struct capture *capture)
{
	bool is_wanting = false;
	for (uint32_t i = 0; i < replay->access_count; i++) {
		uint64_t address = replay->accesses[i].address;
		if (!may_be_in_heap(capture, address))
			continue;
		struct block *block = find_known(address);
		if (!block)
			block = find_new(address);
		if (block)
			block->is_used = true;
		is_wanting |= !block || !block->was_looked_for;
	}
	return is_wanting;
}

static void log_pointer(struct pointer pointer)
{
	if (pointer.place)
		replay_log_pair(RAW_POINTER, pointer.place, pointer.value);
}

static void log_pointers(const struct capture *capture)
{
	for (int reg = 0; reg < ARCH_REGISTERS; reg++)
		if (peek_is_address(capture->registers.value[reg]))
			log_pointer((struct pointer){RAW_FIRST_REGISTER + reg,
						     capture->registers.value[reg]});
	if (capture->frame_top)
		log_pointer((struct pointer){RAW_FRAME_TOP, capture->frame_top});
	for (const struct candidate *at = candidates.all; at < candidates.all + candidates.count;
	     at++)
		for (struct block *block = blocks; block < blocks + KNOWN_BLOCKS; block++)
			if (block->is_used && block->start == at->pointer.value) {
				log_pointer(at->root);
				log_pointer(at->pointer);
				block->was_looked_for = true;
			}
}

void arrays_describe(const struct replay *replay, const struct capture *capture, bool looks_far)
{
	candidates.count = candidates.highest = 0;
	candidates.lowest = UINT64_MAX;
	for (uint32_t i = 0; i < replay->access_count; i++)
		if (may_be_in_heap(capture, replay->accesses[i].address)) {
			candidates.lowest = MIN(candidates.lowest, replay->accesses[i].address);
			candidates.highest = MAX(candidates.highest, replay->accesses[i].address);
		}
	for (struct block *block = blocks; block < blocks + KNOWN_BLOCKS; block++)
		block->is_used = false;
	if (candidates.highest)
		consider_near(replay, capture, looks_far);
	if (mark_blocks(replay, capture) && looks_far) {
		uint64_t sp = capture->registers.value[ARCH_SP];
		consider_static(capture->frame->module);
		if (capture->frame->module != modules_at(0))
			consider_static(modules_at(0));
		consider_range(sp, MIN(capture->stack.high, sp + STACK_BYTES), (struct pointer){0});
		mark_blocks(replay, capture);
	}
	if (looks_far)
		log_pointers(capture);
}
