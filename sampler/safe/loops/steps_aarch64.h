// What the decoders of AArch64 and of its SVE share: the fields of an instruction, and its actions.
#pragma once

#include "sampler/safe/loops/steps.h"

enum {
	LINK = 30,
	STACK = 31,
	SCRATCH = STEP_FIRST_SCRATCH,
	SECOND_SCRATCH,
	THIRD_SCRATCH,
	// The lowest bit of each field that names a register.
	RD = 0,
	RN = 5,
	RA = 10,
	RM = 16,
};

static inline unsigned bits(uint32_t word, int high, int low)
{
	return word << (31 - high) >> (31 - high + low);
}

static inline bool bit(uint32_t word, int position)
{
	return word >> position & 1;
}

static inline int64_t signed_bits(uint32_t word, int high, int low)
{
	return (int32_t)(word << (31 - high)) >> (31 - high + low);
}

static inline int general_or_stack(uint32_t word, int field)
{
	return word >> field & 31;
}

static inline int general(uint32_t word, int field)
{
	int number = general_or_stack(word, field);
	return number == STACK ? STEP_ZERO : number;
}

static inline int vector(uint32_t word, int field)
{
	return STEP_FIRST_VECTOR + (word >> field & 31);
}

static inline int next_vector(int first, int distance)
{
	return STEP_FIRST_VECTOR + (first + distance) % 32;
}

static inline int width_of(uint32_t word)
{
	return bit(word, 31) ? 8 : 4;
}

// Returns `to`, so that actions can be chained.
static inline int act(struct step *step, enum action_kind kind, int to, int first, int second,
		      int64_t constant, int bytes)
{
	step_add(step, (struct action){kind, to, first, second, bytes, constant});
	return to;
}

static inline int copy(struct step *step, int to, int from, int bytes)
{
	return act(step, ACTION_ADD, to, from, STEP_ZERO, 0, bytes);
}

static inline void set(struct step *step, int to, uint64_t value, int bytes)
{
	act(step, ACTION_ADD, to, STEP_ZERO, STEP_ZERO, (int64_t)value, bytes);
}

static inline int forget(struct step *step, int to, int first, int second)
{
	return act(step, ACTION_UNKNOWN, to, first, second, 0, 8);
}

static inline void compare(struct step *step, int first, int second, int64_t constant, int bytes)
{
	act(step, ACTION_COMPARE, STEP_ZERO, first, second, constant, bytes);
}

static inline int scaled(struct step *step, int from, int shift)
{
	return shift ? act(step, ACTION_LEFT, SCRATCH, from, STEP_ZERO, shift, 8) : from;
}

struct address {
	int base;
	int64_t offset;
};

static inline struct address indexed(struct step *step, uint32_t word, int index)
{
	return (struct address){
		act(step, ACTION_ADD, SCRATCH, general_or_stack(word, RN), index, 0, 8), 0};
}

static inline void transfer(struct step *step, bool loads, int data, struct address address,
			    int bytes)
{
	if (loads)
		act(step, ACTION_LOAD, data, STEP_ZERO, address.base, address.offset, bytes);
	else
		act(step, ACTION_STORE, STEP_ZERO, data, address.base, address.offset, bytes);
}

static inline void transfer_vectors(struct step *step, uint32_t word, bool loads, int count,
				    struct address address, int bytes)
{
	int first = vector(word, RD);
	transfer(step, loads, first, address, bytes);
	for (int i = 1; loads && i < count; i++)
		forget(step, next_vector(first, i), first, STEP_ZERO);
}

// False for what is no load or store, and no instruction for counters and addresses.
bool step_decode_sve(struct step *step, uint32_t word, int vector_bytes);
