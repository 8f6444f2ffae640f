// The instructions of AArch64's SVE that matter for addresses.
#include "sampler/safe/loops/steps_aarch64.h"

// Loads and stores. `size` and `lane` are the logarithms of an element's bytes in memory and
// in the register.

struct shape {
	int size, lane, count;
};

// Those that extend the sign have both fields inverted.
static struct shape shape_of_load(int size, int lane)
{
	return size <= lane ? (struct shape){size, lane, 1} : (struct shape){3 - size, 3 - lane, 1};
}

static int bytes_of(struct shape shape, int vector_bytes)
{
	return shape.count * (vector_bytes >> shape.lane << shape.size);
}

// An offset counts whole transfers, and an index register elements.
static void transfer_contiguous(struct step *step, uint32_t word, struct shape shape, int bytes,
				bool has_index)
{
	struct address address = {general_or_stack(word, RN), signed_bits(word, 19, 16) * bytes};
	if (has_index)
		address = indexed(step, word, scaled(step, general(word, RM), shape.size));
	transfer_vectors(step, word, !bit(word, 30), shape.count, address, bytes);
}

// ldr and str of a vector or a predicate.
static void transfer_whole(struct step *step, uint32_t word, int vector_bytes)
{
	bool is_vector = bit(word, 14);
	int bytes = is_vector ? vector_bytes : vector_bytes / 8;
	struct address address = {general_or_stack(word, RN),
				  (8 * signed_bits(word, 21, 16) + bits(word, 12, 10)) * bytes};
	transfer(step, !bit(word, 30),
		 is_vector ? vector(word, RD) : forget(step, SCRATCH, STEP_ZERO, STEP_ZERO),
		 address, bytes);
}

// One element stands for all.
static void transfer_scattered(struct step *step, uint32_t word, bool loads, int field)
{
	transfer(step, loads, vector(word, RD), (struct address){vector(word, field), 0},
		 1 << bits(word, 24, 23));
}

// The two groups of gathers, which also hold prefetches, broadcasts and ldr.
static bool decode_gather(struct step *step, uint32_t word, int vector_bytes)
{
	bool is_wide = bit(word, 30), has_vector_base = bit(word, 15) && !bit(word, 22);
	unsigned size = bits(word, 24, 23), form = bits(word, 15, 13);
	if (!is_wide && bit(word, 15) && bit(word, 22)) {
		int bytes = 1 << shape_of_load(size, bits(word, 14, 13)).size;
		transfer(step, true, vector(word, RD),
			 (struct address){general_or_stack(word, RN), bits(word, 21, 16) * bytes},
			 bytes);
	} else if (!is_wide && size == 3 && !bit(word, 15)) {
		if (!bit(word, 22)) // or else a prefetch
			transfer_whole(step, word, vector_bytes);
	} else if (has_vector_base ? bit(word, 21) || form < 6U + is_wide
				   : size || !bit(word, 21)) {
		transfer_scattered(step, word, true, has_vector_base ? RN : RM);
	}
	return (word & 0xffe0e000) != 0xc400a000; // ld1q
}

static bool decode_contiguous_load(struct step *step, uint32_t word, int vector_bytes)
{
	unsigned form = bits(word, 15, 13);
	int size = bits(word, 24, 23), other = bits(word, 22, 21);
	struct shape shape =
		form >= 6 ? (struct shape){size, size, other + 1} : shape_of_load(size, other);
	if (form < 2) // ld1rq, ld1ro
		transfer_contiguous(step, word, (struct shape){size, size, 1}, 16 << other,
				    form == 0);
	else
		transfer_contiguous(step, word, shape, bytes_of(shape, vector_bytes),
				    form != 5 && form != 7);
	return form != 4 && !(bit(word, 20) && (form == 1 || form == 7)); // elements of 16 bytes
}

static bool decode_vector_store(struct step *step, uint32_t word, int vector_bytes)
{
	unsigned form = bits(word, 15, 13);
	int size = bits(word, 24, 23), other = bits(word, 22, 21);
	struct shape shape = {size, other, 1};
	if (form == 3 || (form == 7 && bit(word, 20)))
		shape = (struct shape){size, size, other + 1};
	if (bits(word, 24, 22) == 6 && (form == 0 || form == 2)) {
		transfer_whole(step, word, vector_bytes);
	} else if (form == 2 || form == 3 || form == 7) {
		transfer_contiguous(step, word, shape, bytes_of(shape, vector_bytes), form != 7);
		return shape.size <= shape.lane;
	} else {
		bool has_vector_base = form == 1 || (form == 5 && bit(word, 22));
		transfer_scattered(step, word, false, has_vector_base ? RN : RM);
		return form && !(form == 1 && bit(word, 21));
	}
	return true;
}

// Instructions for counters and addresses.

static bool decode_counter(struct step *step, uint32_t word, int vector_bytes)
{
	int to = general(word, RD);
	int64_t length = signed_bits(word, 10, 5) * vector_bytes;
	if ((word & 0xff20fbe0) == 0x0420e3e0) { // cntd, incd, decd and the like, of all lanes
		int64_t count = vector_bytes >> bits(word, 23, 22);
		act(step, bit(word, 10) ? ACTION_SUBTRACT : ACTION_ADD, to,
		    bit(word, 20) ? to : STEP_ZERO, STEP_ZERO, count * (bits(word, 19, 16) + 1), 8);
	} else if ((word & 0xffa0f800) == 0x04205000) { // addvl, addpl
		act(step, ACTION_ADD, general_or_stack(word, RD), general_or_stack(word, RM),
		    STEP_ZERO, bit(word, 22) ? length / 8 : length, 8);
	} else if ((word & 0xfffff800) == 0x04bf5000) { // rdvl
		set(step, to, length, 8);
	} else if ((word & 0xff20e000) == 0x25200000) { // whilelo and the like
		compare(step, general(word, RN), general(word, RM), 0, bit(word, 12) ? 8 : 4);
	} else {
		return false;
	}
	return true;
}

bool step_decode_sve(struct step *step, uint32_t word, int vector_bytes)
{
	switch (bits(word, 31, 29)) {
	case 4:
	case 6:
		return decode_gather(step, word, vector_bytes);
	case 5:
		return decode_contiguous_load(step, word, vector_bytes);
	case 7:
		return decode_vector_store(step, word, vector_bytes);
	default:
		return decode_counter(step, word, vector_bytes);
	}
}
