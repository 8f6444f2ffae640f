#include "sampler/safe/loops/steps.h"

#include "sampler/safe/loops/encoding_x86_64.h"

enum {
	RAX,
	RDX,
	RCX,
	RSI = 4,
	RDI,
	RBP,
	RSP,
	ADDRESS = STEP_FIRST_SCRATCH,
	OPERAND,
	COUNT
};

struct decoder {
	struct encoding code;
	struct step *step;
	uint64_t next;  // the address of the next instruction
	unsigned bytes; // of its general operands
};

static void add(struct decoder *it, int kind, int to, int first, int second, int64_t constant)
{
	step_add(it->step, (struct action){kind, to, first, second, it->bytes, constant});
}

static void add_wide(struct decoder *it, int kind, int to, int first, int second, int64_t constant)
{
	step_add(it->step, (struct action){kind, to, first, second, 8, constant});
}

static void forget(struct decoder *it, int to, int other)
{
	add(it, ACTION_UNKNOWN, to, to, other, 0);
}

static int whole_register(int number)
{
	static const uint8_t in_dwarf[] = {0, 2, 1, 3, 7, 6, 4, 5};
	return number < 8 ? in_dwarf[number] : number & 15;
}

static bool is_high_byte(const struct decoder *it, int number)
{
	return it->bytes == 1 && !it->code.has_rex && number >= 4;
}

static int general(const struct decoder *it, int number)
{
	return whole_register(is_high_byte(it, number) ? number - 4 : number);
}

// Returns the register that the displacement is added to.
static int compute_address(struct decoder *it, bool has_vector_index)
{
	struct encoding *code = &it->code;
	int base = code->base < 0 ? STEP_ZERO : whole_register(code->base);
	if (code->is_relative)
		code->displacement += (int64_t)it->next;
	if (has_vector_index)
		return STEP_FIRST_VECTOR + code->vector_index;
	if (code->index >= 0) {
		add_wide(it, ACTION_LEFT, ADDRESS, whole_register(code->index), STEP_ZERO,
			 code->scale);
		add_wide(it, ACTION_ADD, ADDRESS, ADDRESS, base, 0);
		base = ADDRESS;
	}
	if (!code->has_other_base)
		return base;
	add(it, ACTION_UNKNOWN, ADDRESS, base, base, 0);
	return ADDRESS;
}

static void access(struct decoder *it, int kind, int value, unsigned bytes)
{
	step_add(it->step, (struct action){kind, value, value, it->code.address, bytes,
					   it->code.displacement});
}

// Returns the register that holds the operand of the ModRM byte.
static int fetch(struct decoder *it)
{
	if (it->code.is_memory)
		access(it, ACTION_LOAD, OPERAND, it->bytes);
	else if (is_high_byte(it, it->code.rm))
		add_wide(it, ACTION_RIGHT, OPERAND, general(it, it->code.rm), STEP_ZERO, 8);
	else
		return general(it, it->code.rm);
	return OPERAND;
}

// A result of one or two bytes leaves the rest of its register as it was, which is not followed.
static void compute(struct decoder *it, int kind, int to, int first, int second, int64_t constant)
{
	bool is_partial = it->bytes < 4 && to != OPERAND;
	add(it, is_partial ? ACTION_UNKNOWN : kind, to, first, second, constant);
}

static void put_back(struct decoder *it, int value)
{
	if (it->code.is_memory)
		access(it, ACTION_STORE, value, it->bytes);
	else if (value != general(it, it->code.rm) ||
		 it->code.opcode == 0x89) // which may clear the upper half
		compute(it, ACTION_ADD, general(it, it->code.rm), value, STEP_ZERO, 0);
}

static void update(struct decoder *it, int kind, int second, int64_t constant)
{
	int value = fetch(it);
	compute(it, kind, value, value, second, constant);
	if (kind == ACTION_ADD || kind == ACTION_SUBTRACT)
		add(it, ACTION_COMPARE, STEP_ZERO, value, STEP_ZERO, 0);
	put_back(it, value);
}

static void push(struct decoder *it, int value)
{
	add_wide(it, ACTION_STORE, STEP_ZERO, value, RSP, -8);
	add_wide(it, ACTION_ADD, RSP, RSP, STEP_ZERO, -8);
}

static void pop(struct decoder *it, int to)
{
	add_wide(it, ACTION_LOAD, to, STEP_ZERO, RSP, 0);
	add_wide(it, ACTION_ADD, RSP, RSP, STEP_ZERO, 8);
}

static void jump(struct decoder *it, enum step_flow flow)
{
	it->step->flow = flow;
	it->step->target = it->next + it->code.immediate;
}

static const uint8_t arithmetic[] = {ACTION_ADD, ACTION_OR,       ACTION_UNKNOWN, ACTION_UNKNOWN,
				     ACTION_AND, ACTION_SUBTRACT, ACTION_XOR,     ACTION_COMPARE};

// The opcodes below 0x40, and those with a constant.
static void decode_arithmetic(struct decoder *it)
{
	const struct encoding *code = &it->code;
	bool has_constant = code->opcode >= 0x80;
	int kind = arithmetic[(has_constant ? code->reg : code->opcode >> 3) & 7];
	int reg = general(it, code->reg), second = has_constant ? STEP_ZERO : reg;
	if (!has_constant && code->opcode & 4)
		compute(it, kind, kind == ACTION_COMPARE ? STEP_ZERO : RAX, RAX, STEP_ZERO,
			code->immediate);
	else if (!has_constant && !code->is_memory && code->reg == code->rm &&
		 (kind == ACTION_XOR || kind == ACTION_SUBTRACT))
		compute(it, ACTION_ADD, reg, STEP_ZERO, STEP_ZERO, 0);
	else if (!has_constant && code->opcode & 2)
		compute(it, kind, kind == ACTION_COMPARE ? STEP_ZERO : reg, reg, fetch(it), 0);
	else if (kind == ACTION_COMPARE)
		add(it, kind, STEP_ZERO, fetch(it), second, code->immediate);
	else
		update(it, kind, second, code->immediate);
}

// `count` is a register, or STEP_ZERO for the constant.
static void decode_shift(struct decoder *it, int count, int64_t constant)
{
	static const uint8_t shifts[] = {ACTION_LEFT, ACTION_RIGHT, ACTION_LEFT,
					 ACTION_RIGHT_SIGNED};
	update(it, it->code.reg & 4 ? shifts[it->code.reg & 3] : ACTION_UNKNOWN, count, constant);
}

static void decode_unary(struct decoder *it)
{
	int which = it->code.reg & 7, value = which == 2 ? STEP_ZERO : fetch(it);
	if (which == 2) {
		update(it, ACTION_XOR, STEP_ZERO, -1);
	} else if (which == 3) {
		compute(it, ACTION_SUBTRACT, value, STEP_ZERO, value, 0);
		put_back(it, value);
	} else if (which > 3) { // multiplies and divides
		forget(it, RAX, value);
		forget(it, RDX, RAX);
	}
}

static void decode_fifth_group(struct decoder *it)
{
	int which = it->code.reg & 7;
	if (which > 1)
		it->bytes = 8;
	if (which < 2)
		update(it, ACTION_ADD, STEP_ZERO, which ? -1 : 1);
	else if (which == 2)
		it->step->is_call = true;
	else if (which == 6)
		push(it, fetch(it));
	else
		it->step->flow = STEP_STOP;
}

static void exchange(struct decoder *it, int reg)
{
	int value = fetch(it);
	forget(it, reg, value);
	add(it, ACTION_UNKNOWN, OPERAND, reg, reg, 0);
	put_back(it, OPERAND);
}

static void decode_x87(struct decoder *it)
{
	// By opcode: the bytes of the operand, and which values of the reg field store it.
	static const uint8_t sizes[] = {4, 4, 4, 4, 8, 8, 2, 2},
			     stores[] = {0, 0xcc, 0, 0x8e, 0, 0xce, 0, 0xce};
	int opcode = it->code.opcode & 7, which = it->code.reg & 7;
	unsigned bytes = opcode == 3 && which > 4   ? 10
			 : opcode == 7 && which > 4 ? 8
						    : sizes[opcode];
	if (it->code.is_memory)
		access(it, stores[opcode] >> which & 1 ? ACTION_STORE : ACTION_LOAD,
		       STEP_SCRATCH_VECTOR, bytes);
	else if (opcode == 7 && which == 4) // the status word
		forget(it, RAX, RAX);
}

static void decode_first_map(struct decoder *it)
{
	struct encoding *code = &it->code;
	int reg = general(it, code->reg), opcode = code->opcode;
	switch (opcode) {
	case 0x00 ... 0x3f:
	case 0x80 ... 0x83:
		return decode_arithmetic(it);
	case 0x50 ... 0x57:
		return push(it, whole_register(code->rm));
	case 0x58 ... 0x5f:
		return pop(it, whole_register(code->rm));
	case 0x63:
		it->bytes = 4;
		return add(it, code->is_wide ? ACTION_EXTEND : ACTION_ADD, reg, fetch(it),
			   STEP_ZERO, 0);
	case 0x68:
	case 0x6a:
		add_wide(it, ACTION_ADD, OPERAND, STEP_ZERO, STEP_ZERO, code->immediate);
		return push(it, OPERAND);
	case 0x69:
	case 0x6b:
		return compute(it, ACTION_MULTIPLY, reg, fetch(it), STEP_ZERO, code->immediate);
	case 0x70 ... 0x7f:
		return jump(it, STEP_BRANCH);
	case 0x84 ... 0x85:
		add(it, ACTION_AND, COUNT, fetch(it), reg, 0);
		return add(it, ACTION_COMPARE, STEP_ZERO, COUNT, STEP_ZERO, 0);
	case 0x86 ... 0x87:
		return exchange(it, reg);
	case 0x88 ... 0x89:
		if (is_high_byte(it, code->reg))
			add_wide(it, ACTION_RIGHT, OPERAND, reg, STEP_ZERO, 8);
		return put_back(it, is_high_byte(it, code->reg) ? OPERAND : reg);
	case 0x8a ... 0x8b:
		return compute(it, ACTION_ADD, reg, fetch(it), STEP_ZERO, 0);
	case 0x8d:
		return compute(it, ACTION_ADD, reg, STEP_ZERO, code->address, code->displacement);
	case 0x90 ... 0x97:
		if (code->rm)
			exchange(it, RAX);
		return;
	case 0x98:
		it->bytes = 4;
		return add(it, code->is_wide ? ACTION_EXTEND : ACTION_UNKNOWN, RAX, RAX, RAX, 0);
	case 0x99:
		return add(it, ACTION_UNKNOWN, RDX, RAX, RAX, 0);
	case 0xa4 ... 0xa7:
	case 0xaa ... 0xaf: // strings
		if (opcode >> 1 == 0xac >> 1)
			forget(it, RAX, RAX);
		forget(it, RSI, RCX);
		forget(it, RDI, RCX);
		return forget(it, RCX, RCX);
	case 0xb0 ... 0xbf:
		return compute(it, ACTION_ADD, general(it, code->rm), STEP_ZERO, STEP_ZERO,
			       code->immediate);
	case 0xc0 ... 0xc1:
		return decode_shift(it, STEP_ZERO, code->immediate);
	case 0xd0 ... 0xd3:
		return decode_shift(it, opcode & 2 ? RCX : STEP_ZERO, !(opcode & 2));
	case 0xc6 ... 0xc7:
		add(it, ACTION_ADD, OPERAND, STEP_ZERO, STEP_ZERO, code->immediate);
		it->step->flow = code->reg & 7 ? STEP_STOP : STEP_NEXT;
		return put_back(it, OPERAND);
	case 0xc3:
		it->step->flow = STEP_STOP;
		it->step->is_return = true;
		return pop(it, STEP_RETURN_ADDRESS);
	case 0xc9: // leave
		add_wide(it, ACTION_ADD, RSP, RBP, STEP_ZERO, 0);
		return pop(it, RBP);
	case 0xd8 ... 0xdf:
		return decode_x87(it);
	case 0xe8:
		it->step->is_call = true;
		return;
	case 0xe9:
	case 0xeb:
		return jump(it, STEP_JUMP);
	case 0xf6 ... 0xf7:
		return decode_unary(it);
	case 0xfe ... 0xff:
		return decode_fifth_group(it);
	case 0x9b:
	case 0xa8 ... 0xa9:
		return;
	default:
		it->step->flow = STEP_STOP;
	}
}

static void decode_extension(struct decoder *it)
{
	int reg = general(it, it->code.reg);
	unsigned result_bytes = it->bytes;
	it->bytes = it->code.opcode & 1 ? 2 : 1;
	add(it, it->code.opcode & 8 ? ACTION_EXTEND : ACTION_ADD, OPERAND, fetch(it), STEP_ZERO, 0);
	it->bytes = result_bytes;
	compute(it, ACTION_ADD, reg, OPERAND, STEP_ZERO, 0);
}

// This and the next return false for a vector instruction.
static bool decode_second_map(struct decoder *it)
{
	int reg = general(it, it->code.reg);
	switch (it->code.opcode) {
	case 0x0d:
	case 0x18 ... 0x1f: // hints and padding
		return true;
	case 0x40 ... 0x4f:
		forget(it, reg, fetch(it));
		return true;
	case 0xb8:
	case 0xbc ... 0xbd:
		add(it, ACTION_UNKNOWN, reg, fetch(it), STEP_ZERO, 0);
		return true;
	case 0x80 ... 0x8f:
		jump(it, STEP_BRANCH);
		return true;
	case 0x90 ... 0x9f:
		it->bytes = 1;
		add(it, ACTION_UNKNOWN, OPERAND, STEP_ZERO, STEP_ZERO, 0);
		put_back(it, OPERAND);
		return true;
	case 0xa3:
	case 0xba: // tests of a bit, some of which also change it
		if (it->code.opcode == 0xba && (it->code.reg & 7) != 4)
			update(it, ACTION_UNKNOWN, STEP_ZERO, 0);
		return true;
	case 0xb0 ... 0xb1:
	case 0xc0 ... 0xc1: // what atomic updates are made of
		it->bytes = it->code.opcode & 1 ? it->bytes : 1;
		exchange(it, it->code.opcode < 0xc0 ? RAX : general(it, it->code.reg));
		return true;
	case 0xa4 ... 0xa5:
	case 0xab ... 0xad:
	case 0xb3:
	case 0xbb:
	case 0xc8 ... 0xcf:
		update(it, ACTION_UNKNOWN, it->code.opcode < 0xc8 ? reg : STEP_ZERO, 0);
		return true;
	case 0xaf:
		compute(it, ACTION_MULTIPLY, reg, reg, fetch(it), 0);
		return true;
	case 0xb6 ... 0xb7:
	case 0xbe ... 0xbf:
		decode_extension(it);
		return true;
	case 0xc3:
		put_back(it, reg);
		return true;
	default:
		return false;
	}
}

static bool decode_bit_manipulation(struct decoder *it)
{
	static const uint8_t shifts[] = {ACTION_UNKNOWN, ACTION_LEFT, ACTION_RIGHT_SIGNED,
					 ACTION_RIGHT};
	const struct encoding *code = &it->code;
	if (code->map < 2 || code->map > 3 || code->opcode < 0xf0)
		return false;
	int reg = general(it, code->reg), other = code->is_vex ? general(it, code->other) : reg;
	bool is_second = code->map == 2;
	if (code->is_vex)
		it->bytes = code->is_wide ? 8 : 4;
	if (is_second && code->opcode == 0xf1 && code->prefix != PREFIX_F2) { // movbe to memory
		add(it, ACTION_UNKNOWN, OPERAND, reg, reg, 0);
		put_back(it, OPERAND);
		return true;
	}
	bool is_mulx = is_second && code->opcode == 0xf6 && code->is_vex;
	add(it, is_second && code->opcode == 0xf7 ? shifts[code->prefix] : ACTION_UNKNOWN,
	    is_second && code->opcode == 0xf3 ? other : reg, fetch(it), is_mulx ? RDX : other, 0);
	if (is_mulx)
		forget(it, other, reg);
	return true;
}

static void decode_vector(struct decoder *it)
{
	struct encoding *code = &it->code;
	struct vector_use use = encoding_vector_use(code);
	if (code->has_short_displacement && code->is_evex)
		code->displacement *= use.bytes;
	int reg = use.is_reg_general ? whole_register(code->reg) : STEP_FIRST_VECTOR + code->reg;
	int rm = use.is_rm_general ? whole_register(code->rm) : STEP_FIRST_VECTOR + code->rm;
	int other = use.is_copy ? STEP_ZERO : code->is_vex ? STEP_FIRST_VECTOR + code->other : reg;
	if (code->map == 1 && code->prefix == PREFIX_66 && (code->opcode | 0x10) == 0x7e &&
	    !code->is_memory) {
		// Tuned for AMD, gcc spills general registers to vector ones with movq and movd.
		it->bytes = code->is_wide ? 8 : 4;
		add(it, ACTION_ADD, use.writes_rm ? rm : reg, use.writes_rm ? reg : rm, STEP_ZERO,
		    0);
	} else if (use.writes_rm && code->is_memory) {
		access(it, ACTION_STORE, reg, use.bytes);
	} else if (use.writes_rm) {
		add(it, ACTION_UNKNOWN, rm, reg, reg, 0);
	} else {
		if (code->is_memory) {
			rm = STEP_SCRATCH_VECTOR;
			access(it, ACTION_LOAD, rm, use.bytes);
		}
		if (code->map == 1 && code->opcode >= 0x71 &&
		    code->opcode <= 0x73) // shifts by a constant
			return add(it, ACTION_UNKNOWN, code->is_vex ? other : rm, rm, rm, 0);
		if (encoding_is_gather(code) && !code->is_evex) // its mask
			add(it, ACTION_UNKNOWN, STEP_FIRST_VECTOR + code->other, STEP_ZERO,
			    STEP_ZERO, 0);
		add(it, ACTION_UNKNOWN, use.writes_rcx ? RCX : reg, rm, other, 0);
	}
}

// In the first map, an even opcode mostly works on a byte.
static bool works_on_byte(const struct encoding *code)
{
	int opcode = code->opcode;
	if (code->map || (opcode >= 0x40 && opcode < 0x80) || (opcode >= 0x90 && opcode < 0xb0))
		return false;
	return opcode >> 4 == 0xb ? opcode < 0xb8 : !(opcode & 1);
}

void step_decode_x86_64(const uint8_t *bytes, uint64_t pc, struct step *step)
{
	struct decoder it = {.step = step};
	struct encoding *code = &it.code;
	bool is_known = encoding_read(code, bytes);
	step->size = code->size;
	step->flow = is_known ? STEP_NEXT : STEP_STOP;
	step->is_call = step->is_return = false;
	step->action_count = 0;
	if (!is_known)
		return;
	it.next = pc + code->size;
	it.bytes = works_on_byte(code) ? 1 : code->is_wide ? 8 : code->is_short ? 2 : 4;
	if (code->is_memory)
		code->address = compute_address(&it, encoding_is_gather(code));
	if (!code->map)
		decode_first_map(&it);
	else if (!(code->map == 1 && !code->is_vex && decode_second_map(&it)) &&
		 !decode_bit_manipulation(&it) && code->has_modrm)
		decode_vector(&it);
}
