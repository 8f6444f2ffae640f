#include "sampler/count/emitter.h"

#include <string.h>

// Constants fill a chunk from its end, out of the way of the code.
struct emitter emitter_begin(struct chunk *chunk)
{
	return (struct emitter){chunk, chunk->used, chunk->point_count, chunk->constant_bytes,
				false};
}

bool emitter_finish(const struct emitter *emitter)
{
	if (emitter->is_full)
		return false;
	emitter->chunk->constant_bytes = emitter->constant_bytes;
	STORE(emitter->chunk->point_count, emitter->point_count);
	STORE(emitter->chunk->used, emitter->used);
	return true;
}

uint8_t *emitter_here(const struct emitter *emitter)
{
	return emitter->chunk->code + emitter->used;
}

static bool has_room(struct emitter *emitter, uint32_t size)
{
	emitter->is_full |= emitter->used + emitter->constant_bytes + size > emitter->chunk->size;
	return !emitter->is_full;
}

void emit_bytes(struct emitter *emitter, const void *bytes, uint32_t size)
{
	if (has_room(emitter, size)) {
		memcpy(emitter_here(emitter), bytes, size);
		emitter->used += size;
	}
}

bool emitter_aim(const struct emitter *emitter, uint8_t *site, const uint8_t *code)
{
	int64_t distance = code - (site + sizeof(int32_t));
	if (!emitter->is_full)
		memcpy(site, &(int32_t){(int32_t)distance}, sizeof(int32_t));
	return distance == (int32_t)distance;
}

uint64_t *emit_constant(struct emitter *emitter, uint64_t value)
{
	if (!has_room(emitter, sizeof value))
		return NULL;
	emitter->constant_bytes += sizeof value;
	uint8_t *place = emitter->chunk->code + emitter->chunk->size - emitter->constant_bytes;
	emitter_aim(emitter, emitter_here(emitter) - sizeof(int32_t), place);
	return memcpy(place, &value, sizeof value);
}

void emit_padding(struct emitter *emitter, uint32_t size)
{
	static const uint8_t nops[][8] = {{0x90},
					  {0x66, 0x90},
					  {0x0f, 0x1f, 0},
					  {0x0f, 0x1f, 0x40},
					  {0x0f, 0x1f, 0x44},
					  {0x66, 0x0f, 0x1f, 0x44},
					  {0x0f, 0x1f, 0x80},
					  {0x0f, 0x1f, 0x84}};
	for (uint32_t part; size; size -= part) {
		part = size < LENGTH(nops) ? size : LENGTH(nops);
		emit_bytes(emitter, nops[part - 1], part);
	}
}

void emit_point(struct emitter *emitter, struct point point)
{
	struct point *next = emitter->chunk->points + emitter->point_count;
	point.offset = emitter->used;
	bool has_last = emitter->point_count > emitter->chunk->point_count;
	bool is_implied = has_last && next[-1].kind == POINT_RUN && point.kind == POINT_RUN &&
			  next[-1].pc + (point.offset - next[-1].offset) == point.pc;
	emitter->is_full |= emitter->point_count == emitter->chunk->most_points;
	if (!is_implied && !emitter->is_full) {
		*next = point;
		emitter->point_count++;
	}
}
