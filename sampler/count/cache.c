#include "sampler/count/cache.h"

#include <stdlib.h>
#include <sys/mman.h>

enum {
	BYTES_PER_POINT = 6,
	LOWEST_PLACE = 1 << 20,
	NEAR = 7 << 28, // leaves a RIP-relative operand room to reach the module's data too
	STEP = 16 << 20,
};

static struct pool chunks;

static long map_code(uint64_t hint, uint64_t size)
{
	return sys(SYS_mmap, hint, size, PROT_READ | PROT_WRITE | PROT_EXEC,
		   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

bool cache_is_allowed(void)
{
	long address = map_code(0, 1);
	return address >= 0 && !sys(SYS_munmap, address, 1);
}

static long map_if_near(uint64_t hint, uint64_t size, uint64_t place)
{
	long address = map_code(hint, size);
	if (address < 0 || labs(address - (long)place) <= NEAR)
		return address;
	sys(SYS_munmap, address, size);
	return -1;
}

// The heap grows up from the executable, and the stack down towards the libraries. So we look below
// a module or, where there is no room, as far above it as will do.
static long map_near(const struct module *module, uint64_t size)
{
	uint64_t start = module->start & -4096;
	long address = map_if_near(0, size, start);
	for (uint64_t gap = STEP; address < 0 && gap < NEAR / 2; gap += STEP)
		address = map_if_near(start > NEAR ? start - gap : start + NEAR - gap, size, start);
	for (uint64_t gap = size; address < 0 && start < STEP && gap + LOWEST_PLACE <= start;
	     gap += size)
		address = map_if_near(start - gap, size, start);
	return address < 0 ? map_code(0, size) : address;
}

struct chunk *cache_add_chunk(const struct module *module, uint32_t size)
{
	struct chunk *chunk = pool_prepare(&chunks, sizeof *chunk);
	uint32_t most_points = size / BYTES_PER_POINT;
	struct point *points = chunk ? sys_map(most_points * sizeof *points) : NULL;
	long code = points ? map_near(module, size) : -1;
	if (code < 0)
		return NULL;
	*chunk = (struct chunk){(uint8_t *)code, points, module, .size = size,
				.most_points = most_points};
	pool_publish(&chunks);
	return chunk;
}

static const struct chunk *chunk_at(uint64_t address)
{
	for (uint32_t i = LOAD(chunks.count); i--;) {
		const struct chunk *chunk = pool_at(&chunks, i, sizeof *chunk);
		if (address - (uint64_t)chunk->code < LOAD(chunk->used))
			return chunk;
	}
	return NULL;
}

const struct module *cache_module_at(uint64_t address)
{
	const struct chunk *chunk = chunk_at(address);
	return chunk ? chunk->module : NULL;
}

static const struct point *point_before(const struct chunk *chunk, uint32_t offset)
{
	uint32_t low = 1, high = LOAD(chunk->point_count);
	while (low < high) {
		uint32_t middle = low + (high - low) / 2;
		if (chunk->points[middle].offset <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	return &chunk->points[low - 1];
}

bool cache_recover(greg_t *registers)
{
	static const uint8_t slots[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
					REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
					REG_R12, REG_R13, REG_R14, REG_R15};
	const struct chunk *chunk = chunk_at(registers[REG_RIP]);
	if (!chunk)
		return false;
	uint32_t offset = (uint8_t *)registers[REG_RIP] - chunk->code;
	const struct point *point = point_before(chunk, offset);
	const char *stack = (const char *)registers[REG_RSP];
	registers[REG_RIP] = (greg_t)point->pc;
	if (point->kind == POINT_RUN)
		registers[REG_RIP] += offset - point->offset;
	else if (point->kind == POINT_TARGET)
		registers[REG_RIP] = *(const greg_t *)(stack + point->pc);
	if (point->borrowed != NO_REGISTER)
		registers[slots[point->borrowed]] = *(const greg_t *)(stack + point->saved_at);
	registers[REG_RSP] += point->depth;
	return true;
}
