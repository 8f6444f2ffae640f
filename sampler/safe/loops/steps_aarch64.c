// The groups and fields are those of "A64 Instruction Set Encoding" in Arm's architecture manual.
#include "sampler/safe/loops/steps_aarch64.h"

// Integer arithmetic. These return the register that holds an operand in its low `bytes`.

static int widened(struct step *step, int to, int from, int bytes, bool is_signed)
{
	if (bytes == 8)
		return from;
	return act(step, is_signed ? ACTION_EXTEND : ACTION_ADD, to, from, STEP_ZERO, 0, bytes);
}

// `option` is one of uxtb, uxth, uxtw, uxtx, sxtb, sxth, sxtw and sxtx.
static int extended(struct step *step, int from, unsigned option, int shift)
{
	return scaled(step, widened(step, SCRATCH, from, 1 << option % 4, option / 4), shift);
}

// `type` is one of lsl, lsr and asr.
static int shifted_by(struct step *step, int from, unsigned type, int by, int constant, int bytes)
{
	static const uint8_t kinds[] = {ACTION_LEFT, ACTION_RIGHT, ACTION_RIGHT_SIGNED};
	int whole = type ? widened(step, SCRATCH, from, bytes, type == 2) : from;
	return act(step, kinds[type], SCRATCH, whole, by, constant, 8);
}

static int shifted_operand(struct step *step, uint32_t word)
{
	int from = general(word, RM), shift = bits(word, 15, 10);
	if (!shift)
		return from;
	if (bits(word, 23, 22) == 3) // ror
		return forget(step, SCRATCH, from, STEP_ZERO);
	return shifted_by(step, from, bits(word, 23, 22), STEP_ZERO, shift, width_of(word));
}

static void add_or_subtract(struct step *step, uint32_t word, bool may_use_stack, int second,
			    int64_t constant)
{
	bool subtracts = bit(word, 30), sets_flags = bit(word, 29);
	int bytes = width_of(word);
	int first = may_use_stack ? general_or_stack(word, RN) : general(word, RN);
	int to = may_use_stack && !sets_flags ? general_or_stack(word, RD) : general(word, RD);
	if (sets_flags && subtracts)
		compare(step, first, second, constant, bytes);
	else if (sets_flags)
		compare(step, first,
			act(step, ACTION_SUBTRACT, SECOND_SCRATCH, STEP_ZERO, second, constant, 8),
			0, bytes);
	if (to != STEP_ZERO)
		act(step, subtracts ? ACTION_SUBTRACT : ACTION_ADD, to, first, second, constant,
		    bytes);
}

static void combine_bits(struct step *step, uint32_t word, int to, int second, uint64_t constant)
{
	static const uint8_t kinds[] = {ACTION_AND, ACTION_OR, ACTION_XOR, ACTION_AND};
	int first = general(word, RN), kind = kinds[bits(word, 30, 29)];
	if (kind == ACTION_OR && first == STEP_ZERO) // mov
		act(step, ACTION_ADD, to, second, STEP_ZERO, (int64_t)constant, width_of(word));
	else if (to != STEP_ZERO)
		act(step, kind, to, first, second, (int64_t)constant, width_of(word));
}

static uint64_t ones(unsigned count)
{
	return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

// A run of ones, rotated within an element that is repeated.
static uint64_t logical_immediate(uint32_t word)
{
	unsigned size = 64;
	if (!bit(word, 22))
		for (size = 32; size > 2 && bits(word, 15, 10) & size;)
			size /= 2;
	unsigned rotation = bits(word, 21, 16) % size;
	uint64_t mask = ones(bits(word, 15, 10) % size + 1);
	if (rotation)
		mask = (mask >> rotation | mask << (size - rotation)) & ones(size);
	for (; size < 64; size *= 2)
		mask |= mask << size;
	return mask;
}

static void move_wide(struct step *step, uint32_t word)
{
	int to = general(word, RD), shift = 16 * bits(word, 22, 21), bytes = width_of(word);
	uint64_t value = (uint64_t)bits(word, 20, 5) << shift;
	if (bit(word, 29)) { // movk
		act(step, ACTION_AND, to, to, STEP_ZERO, (int64_t) ~(ones(16) << shift), bytes);
		act(step, ACTION_OR, to, to, STEP_ZERO, (int64_t)value, bytes);
	} else {
		set(step, to, bit(word, 30) ? value : ~value, bytes);
	}
}

// The field goes to the top of a register, and from there to its place.
static void move_bit_field(struct step *step, uint32_t word)
{
	int to = general(word, RD), bytes = width_of(word), size = 8 * bytes;
	int rotation = bits(word, 21, 16) % size, top = bits(word, 15, 10) % size;
	int up = 63 - top, down = up + rotation - (top < rotation ? size : 0);
	act(step, bits(word, 30, 29) ? ACTION_RIGHT : ACTION_RIGHT_SIGNED, SCRATCH,
	    scaled(step, general(word, RN), up), STEP_ZERO, down, 8);
	if (bit(word, 29)) { // bfm keeps the other bits
		act(step, ACTION_AND, to, to, STEP_ZERO, (int64_t) ~(UINT64_MAX << up >> down),
		    bytes);
		act(step, ACTION_OR, to, to, SCRATCH, 0, bytes);
	} else {
		copy(step, to, SCRATCH, bytes);
	}
}

static bool decode_immediate(struct step *step, uint32_t word, uint64_t pc)
{
	int to = general(word, RD);
	uint64_t offset = 4 * signed_bits(word, 23, 5) + bits(word, 30, 29);
	switch (bits(word, 25, 23)) {
	case 0:
	case 1: // adrp, adr
		set(step, to, bit(word, 31) ? ((pc >> 12) + offset) << 12 : pc + offset, 8);
		return true;
	case 2:
		add_or_subtract(step, word, true, STEP_ZERO,
				bits(word, 21, 10) << 12 * bit(word, 22));
		return true;
	case 3: // min and max, or arithmetic on tags
		forget(step, to, general(word, RN), STEP_ZERO);
		return bit(word, 22);
	case 4:
		combine_bits(step, word, bits(word, 30, 29) == 3 ? to : general_or_stack(word, RD),
			     STEP_ZERO, logical_immediate(word));
		return true;
	case 5:
		move_wide(step, word);
		return true;
	case 6:
		move_bit_field(step, word);
		return true;
	default: // extr
		forget(step, to, general(word, RN), general(word, RM));
		return !bits(word, 30, 29);
	}
}

static void multiply(struct step *step, uint32_t word)
{
	int to = general(word, RD), first = general(word, RN), second = general(word, RM);
	if (bit(word, 22)) { // the high half
		forget(step, to, first, second);
		return;
	}
	if (bit(word, 21)) {
		first = widened(step, SCRATCH, first, 4, !bit(word, 23));
		second = widened(step, SECOND_SCRATCH, second, 4, !bit(word, 23));
	}
	act(step, ACTION_MULTIPLY, SCRATCH, first, second, 0, 8);
	act(step, bit(word, 15) ? ACTION_SUBTRACT : ACTION_ADD, to, general(word, RA), SCRATCH, 0,
	    width_of(word));
}

// Division, shifts by a register, counts of bits and the like.
static bool decode_function(struct step *step, uint32_t word)
{
	const unsigned first_shift = 8, first_without_tags = 6;
	int to = general(word, RD), first = general(word, RN), bytes = width_of(word);
	unsigned opcode = bits(word, 15, 10);
	if (bit(word, 30)) { // one source, or with bit 16 pointer authentication
		forget(step, to, first, bit(word, 16) ? to : STEP_ZERO);
		return !bits(word, 20, 17) && (!bit(word, 16) || opcode < 32);
	}
	if (opcode - first_shift < 3) {
		act(step, ACTION_AND, SECOND_SCRATCH, general(word, RM), STEP_ZERO, 8 * bytes - 1,
		    8);
		copy(step, to,
		     shifted_by(step, first, opcode - first_shift, SECOND_SCRATCH, 0, bytes),
		     bytes);
		return true;
	}
	forget(step, to, first, general(word, RM));
	return opcode / 2 == 1 || opcode >= first_without_tags;
}

static bool decode_register(struct step *step, uint32_t word)
{
	if (!bit(word, 28) && !bit(word, 24)) {
		int second = shifted_operand(step, word);
		if (bit(word, 21))
			second = act(step, ACTION_XOR, SCRATCH, second, STEP_ZERO, -1, 8);
		combine_bits(step, word, general(word, RD), second, 0);
	} else if (!bit(word, 28) && bit(word, 21)) {
		add_or_subtract(
			step, word, true,
			extended(step, general(word, RM), bits(word, 15, 13), bits(word, 12, 10)),
			0);
	} else if (!bit(word, 28)) {
		add_or_subtract(step, word, false, shifted_operand(step, word), 0);
	} else if (bit(word, 24)) {
		multiply(step, word);
	} else if (bits(word, 23, 21) == 6) {
		return decode_function(step, word);
	} else if (bits(word, 23, 21) == 4 || (!bits(word, 23, 21) && !bits(word, 15, 10))) {
		forget(step, general(word, RD), general(word, RN), general(word, RM)); // csel, adc
	} else {
		return bit(word, 29); // only sets flags
	}
	return true;
}

// Branches and the system.

static void decode_system(struct step *step, uint32_t word)
{
	unsigned hint = (word & 0xfffff01f) == 0xd503201f ? bits(word, 11, 5) : 0;
	if (bit(word, 21)) // mrs
		forget(step, general(word, RD), STEP_ZERO, STEP_ZERO);
	else if (hint == 7 || hint / 8 == 3) // signs or authenticates the return address
		forget(step, LINK, LINK, STEP_ZERO);
	else if (hint / 8 == 1) // or x17
		forget(step, 17, 17, STEP_ZERO);
	else if (hint == 40) // chkfeat
		forget(step, 16, 16, STEP_ZERO);
}

static bool decode_branch(struct step *step, uint32_t word, uint64_t pc)
{
	const unsigned always = 7;
	if ((word & 0xfc000000) == 0x94000000 || (word & 0xfeff0000) == 0xd63f0000) { // bl, blr
		step->is_call = true;
		forget(step, LINK, STEP_ZERO, STEP_ZERO);
	} else if ((word & 0xfc000000) == 0x14000000) {
		step->flow = STEP_JUMP;
		step->target = pc + 4 * signed_bits(word, 25, 0);
	} else if ((word & 0xff000000) == 0x54000000) {
		step->flow = bits(word, 3, 1) == always ? STEP_JUMP : STEP_BRANCH;
		step->target = pc + 4 * signed_bits(word, 23, 5);
	} else if ((word & 0x7c000000) == 0x34000000) {
		bool tests_bit = bit(word, 25);
		step->flow = STEP_BRANCH;
		step->target = pc + 4 * signed_bits(word, tests_bit ? 18 : 23, 5);
		if (!tests_bit)
			compare(step, general(word, RD), STEP_ZERO, 0, width_of(word));
	} else if (word == 0xd65f03c0 || (word & 0xfffffbff) == 0xd65f0bff) { // ret, retaa, retab
		step->flow = STEP_STOP;
		step->is_return = true;
		step_add(step,
			 (struct action){ACTION_ADD, STEP_RETURN_ADDRESS, LINK, STEP_ZERO, 8, 0});
	} else if ((word & 0xffe0001f) == 0xd4000001) { // svc
		forget(step, 0, STEP_ZERO, STEP_ZERO);
	} else if ((word & 0xffc00000) == 0xd5000000) {
		decode_system(step, word);
	} else {
		return false;
	}
	return true;
}

// Loads and stores.

static void transfer_pair(struct step *step, uint32_t word, struct address address, int bytes)
{
	bool loads = bit(word, 22);
	int first = general(word, RD);
	if (loads && first == address.base)
		address.base = copy(step, SCRATCH, address.base, 8);
	transfer(step, loads, first, address, bytes);
	address.offset += bytes;
	transfer(step, loads, general(word, RA), address, bytes);
}

// One register, of the size and sign that bits 31, 30, 23 and 22 give.
static int size_of_single(uint32_t word)
{
	return bit(word, 26) && bit(word, 23) ? 4 : bits(word, 31, 30);
}

static void transfer_single(struct step *step, uint32_t word, struct address address)
{
	int bytes = 1 << size_of_single(word), data = general(word, RD);
	if (bit(word, 26) || !bit(word, 23)) {
		transfer(step, bit(word, 22), bit(word, 26) ? vector(word, RD) : data, address,
			 bytes);
	} else if (bytes < 8) { // or else a prefetch
		transfer(step, true, data, address, bytes);
		widened(step, data, data, bytes, true);
		if (bit(word, 22))
			copy(step, data, data, 4);
	}
}

static void advance(struct step *step, int base, int by, int64_t constant)
{
	act(step, ACTION_ADD, base, base, by, constant, 8);
}

// An atomic instruction, which leaves the old value in `count` registers from `field` on.
static void exchange(struct step *step, uint32_t word, int field, int count, int bytes)
{
	int operand = general(word, field == RD ? RM : RD);
	for (int i = 0; i < count; i++) {
		struct address address = {general_or_stack(word, RN), i * bytes};
		transfer(step, true, SCRATCH + i, address, bytes);
		transfer(step, false, forget(step, THIRD_SCRATCH, SCRATCH + i, operand), address,
			 bytes);
	}
	for (int i = 0; i < count; i++)
		copy(step, general((word >> field) + i, 0), SCRATCH + i, bytes);
}

static bool decode_single(struct step *step, uint32_t word)
{
	const unsigned swap = 8, load_acquire = 12;
	int base = general_or_stack(word, RN), size = size_of_single(word);
	unsigned mode = bits(word, 11, 10), opcode = bits(word, 15, 12);
	if (bit(word, 24)) {
		transfer_single(step, word, (struct address){base, bits(word, 21, 10) << size});
	} else if (!bit(word, 21)) { // the modes 1 and 3 write back, after and before
		int64_t offset = signed_bits(word, 20, 12);
		transfer_single(step, word, (struct address){base, mode == 1 ? 0 : offset});
		if (mode % 2)
			advance(step, base, STEP_ZERO, offset);
	} else if (mode == 2) {
		int index =
			extended(step, general(word, RM), bits(word, 15, 13), bit(word, 12) * size);
		transfer_single(step, word, indexed(step, word, index));
	} else if (mode == 0 && !bit(word, 26) && opcode <= swap) {
		exchange(step, word, RD, 1, 1 << size);
	} else if (mode == 0 && !bit(word, 26) && opcode == load_acquire) {
		transfer(step, true, general(word, RD), (struct address){base, 0}, 1 << size);
	} else {
		return false;
	}
	return true;
}

static bool decode_pair(struct step *step, uint32_t word)
{
	unsigned size = bits(word, 31, 30), mode = bits(word, 24, 23);
	bool loads = bit(word, 22), is_vector = bit(word, 26), is_signed = !is_vector && size == 1;
	if (size == 3 || (is_signed && !loads))
		return false;
	int bytes = 4 << (is_vector ? size : size / 2), base = general_or_stack(word, RN);
	int64_t offset = signed_bits(word, 21, 15) * bytes;
	struct address address = {base, mode == 1 ? 0 : offset};
	if (is_vector)
		transfer_vectors(step, word, loads, 1, address, 2 * bytes);
	else
		transfer_pair(step, word, address, bytes);
	if (is_vector && loads)
		forget(step, vector(word, RA), vector(word, RD), STEP_ZERO);
	for (int field = RD; is_signed && field <= RA; field += RA)
		widened(step, general(word, field), general(word, field), bytes, true);
	if (mode % 2)
		advance(step, base, STEP_ZERO, offset);
	return true;
}

static bool decode_ordered(struct step *step, uint32_t word)
{
	struct address address = {general_or_stack(word, RN), 0};
	bool loads = bit(word, 22), is_exclusive = !bit(word, 23);
	int bytes = 1 << bits(word, 31, 30);
	if (bit(word, 21) && (!is_exclusive || bytes < 4)) { // cas, casp
		exchange(step, word, RM, is_exclusive ? 2 : 1, is_exclusive ? 4 * bytes : bytes);
	} else {
		if (bit(word, 21))
			transfer_pair(step, word, address, bytes);
		else
			transfer(step, loads, general(word, RD), address, bytes);
		if (is_exclusive && !loads)
			forget(step, general(word, RM), STEP_ZERO, STEP_ZERO);
	}
	return !bit(word, 24);
}

// NEON's ld1 to ld4 and st1 to st4.
static bool decode_structures(struct step *step, uint32_t word)
{
	static const uint8_t counts[16] = {4, 0, 4, 0, 3, 0, 3, 1, 2, 0, 2};
	int count = counts[bits(word, 15, 12)], each = bit(word, 30) ? 16 : 8;
	if (bit(word, 24)) { // one lane, or with scale 3 one element for all lanes
		unsigned scale = bits(word, 15, 14);
		count = 2 * bit(word, 13) + bit(word, 21) + 1;
		each = 1 << (scale == 3 ? bits(word, 11, 10)
					: scale + (scale == 2 && bit(word, 10)));
	}
	int base = general_or_stack(word, RN), by = general(word, RM);
	transfer_vectors(step, word, bit(word, 22), count, (struct address){base, 0}, count * each);
	if (bit(word, 23))
		advance(step, base, by, by == STEP_ZERO ? count * each : 0);
	return count && !bit(word, 31);
}

static void decode_literal(struct step *step, uint32_t word, uint64_t pc)
{
	struct address address = {STEP_ZERO, (int64_t)(pc + 4 * signed_bits(word, 23, 5))};
	int size = bits(word, 31, 30), data = general(word, RD);
	if (bit(word, 26))
		transfer(step, true, vector(word, RD), address, 4 << size);
	else if (size < 3) // or else a prefetch
		transfer(step, true, data, address, size == 1 ? 8 : 4);
	if (!bit(word, 26) && size == 2)
		widened(step, data, data, 4, true);
}

static bool decode_memory(struct step *step, uint32_t word, uint64_t pc)
{
	switch (bits(word, 29, 28)) {
	case 0:
		return bit(word, 26) ? decode_structures(step, word) : decode_ordered(step, word);
	case 1:
		if (!bit(word, 24))
			decode_literal(step, word, pc);
		else if (!bit(word, 26) && !bit(word, 21) && !bits(word, 11, 10)) // ldapur, stlur
			transfer_single(step, word,
					(struct address){general_or_stack(word, RN),
							 signed_bits(word, 20, 12)});
		else
			return false;
		return true;
	case 2:
		return decode_pair(step, word);
	default:
		return decode_single(step, word);
	}
}

// Of the other floating-point, NEON and SVE instructions, only the registers matter. A source that
// is left out can only turn an indirect address into an unknown one.

enum {
	// Sources: the vectors in the fields RD, RN and RM, or the general register in RN.
	D = 1 << 0,
	N = 1 << 1,
	M = 1 << 2,
	XN = 1 << 3,
	// The result is the vector in RD, unless:
	TO_GENERAL = 1 << 4,
	NO_RESULT = 1 << 5, // flags or a predicate
	UNKNOWN = 1 << 6,
};

// The first row that matches counts.
static const struct form {
	uint32_t mask, value;
	uint8_t registers;
} forms[] = {
	// Scalar floating point
	{0x5f260000, 0x1e020000, XN}, // from and to fixed point
	{0x5f200000, 0x1e000000, N | TO_GENERAL},
	{0x5f26fc00, 0x1e220000, XN}, // scvtf, ucvtf
	{0x5f27fc00, 0x1e270000, XN}, // fmov
	{0x5f20fc00, 0x1e200000, N | TO_GENERAL},
	{0x5f207c00, 0x1e204000, N},
	{0x5f203c00, 0x1e202000, NO_RESULT}, // fcmp
	{0x5f201c00, 0x1e201000, 0},         // fmov of a constant
	{0x5f200c00, 0x1e200400, NO_RESULT}, // fccmp
	{0x5e000000, 0x1e000000, N | M},
	// NEON
	{0x9ff80400, 0x0f000400, 0}, // with a constant
	{0x8f200c00, 0x0e200800, N},
	{0x8f200000, 0x0e200000, N | M},
	{0xbfe0ec00, 0x0e000c00, XN},             // dup, ins
	{0xbfe0ec00, 0x0e002c00, N | TO_GENERAL}, // smov, umov
	{0x0e000000, 0x0e000000, N},
	// SVE's integer arithmetic, with a predicate and without
	{0xff30e000, 0x04008000, D}, // shifts by a constant
	{0xff206000, 0x04000000, D | N},
	{0xff206000, 0x04002000, N},
	{0xff20f000, 0x04204000, 0},          // index
	{0xff20f000, 0x04205000, UNKNOWN},    // SME's addsvl
	{0xff20f000, 0x04203000, N},          // bits
	{0xff20d000, 0x04209000, N},          // shifts by a constant, movprfx
	{0xff20e000, 0x0420c000, D},          // incd
	{0xff20e000, 0x0420e000, TO_GENERAL}, // sqincd
	{0xff000000, 0x04000000, N | M},
	// SVE's constants and permutations
	{0xfff00000, 0x05c00000, 0}, // dupm
	{0xff300000, 0x05000000, D},
	{0xff200000, 0x05000000, 0},
	{0xff3bfc00, 0x05203800, XN}, // dup, insr
	{0xff20e000, 0x05204000, NO_RESULT},
	{0xff2ee000, 0x0520a000, N | TO_GENERAL}, // lasta, clasta
	{0xff3fe000, 0x0528a000, XN},             // cpy
	{0xff000000, 0x05000000, N},
	// SVE's predicates, and arithmetic with a constant
	{0xff38c000, 0x25208000, TO_GENERAL}, // cntp
	{0xff38f800, 0x25288800, TO_GENERAL}, // incp
	{0xff38f800, 0x25288000, D},
	{0xff38c000, 0x2538c000, 0}, // dup
	{0xff20c000, 0x2520c000, D},
	{0xfe000000, 0x24000000, NO_RESULT},
	// SVE2's integer arithmetic, and floating point
	{0xff20e000, 0x45208000, NO_RESULT}, // match
	{0xff204000, 0x65004000, NO_RESULT}, // fcmge
	{0xff38e000, 0x65102000, NO_RESULT},
	{0xff38e000, 0x65188000, D}, // with a constant
	{0xff20e000, 0x65008000, D | N},
	{0xff20e000, 0x65000000, N | M},
	{0xff200000, 0x65200000, N | M}, // fmla
	{0xde000000, 0x44000000, N},
	{0, 0, UNKNOWN},
};

static bool decode_vector(struct step *step, uint32_t word)
{
	const struct form *form = forms;
	while ((word & form->mask) != form->value)
		form++;
	unsigned used = form->registers;
	if (used & (NO_RESULT | UNKNOWN))
		return used & NO_RESULT;
	int first = used & N ? vector(word, RN) : used & XN ? general(word, RN) : STEP_ZERO;
	int second = used & (D | M) ? vector(word, used & D ? RD : RM) : STEP_ZERO;
	forget(step, used & TO_GENERAL ? general(word, RD) : vector(word, RD), first, second);
	return true;
}

static bool decode(struct step *step, uint32_t word, uint64_t pc, int vector_bytes)
{
	if (bit(word, 27) && !bit(word, 25))
		return decode_memory(step, word, pc);
	if (bit(word, 27))
		return bit(word, 26) ? decode_vector(step, word) : decode_register(step, word);
	if (bit(word, 28))
		return bit(word, 26) ? decode_branch(step, word, pc)
				     : decode_immediate(step, word, pc);
	return bits(word, 26, 25) == 2 && (step_decode_sve(step, word, vector_bytes) ||
					   (!bit(word, 31) && decode_vector(step, word)));
}

void step_decode_aarch64(const uint8_t *code, uint64_t pc, unsigned vector_bytes, struct step *step)
{
	uint32_t word = code[0] | code[1] << 8 | code[2] << 16 | (uint32_t)code[3] << 24;
	*step = (struct step){.size = sizeof word};
	if (!decode(step, word, pc, (int)vector_bytes))
		*step = (struct step){.size = sizeof word, .flow = STEP_STOP};
}
