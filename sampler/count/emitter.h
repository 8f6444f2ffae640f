// Bytes and points, for sequences.c. Signal-safe, under the gate's lock.
#pragma once

#include "sampler/count/sequences.h"

#define EMIT(emitter, ...)                                                                         \
	emit_bytes(emitter, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))
#define U32(value)                                                                                 \
	(uint8_t)(value), (uint8_t)((uint32_t)(value) >> 8), (uint8_t)((uint32_t)(value) >> 16),   \
		(uint8_t)((uint32_t)(value) >> 24)
#define U64(value) U32(value), U32((uint64_t)(value) >> 32)

void emit_bytes(struct emitter *emitter, const void *bytes, uint32_t size);
void emit_padding(struct emitter *emitter, uint32_t size);
// Sets its offset.
void emit_point(struct emitter *emitter, struct point point);

// An 8-byte constant for the RIP-relative operand that ends the last instruction. Returns
// its place.
uint64_t *emit_constant(struct emitter *emitter, uint64_t value);
