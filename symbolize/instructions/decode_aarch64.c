// The flow of AArch64 code is read from its bit fields, so that loops need no library.
#include "symbolize/instructions/decoder.h"

#include <inttypes.h>
#include <string.h>

#include "symbolize/instructions/llvm.h"

enum {
	WORD = 4,
	REGISTER_COUNT = 32,
	MAX_BYTES_FROM_BOUND_TO_JUMP = 64,
	MAX_BYTES_FROM_PAGE_TO_CALL = 32,
};

struct encoding {
	uint32_t mask, value;
};

static const struct encoding ADR = {0x9f000000, 0x10000000}, ADRP = {0x9f000000, 0x90000000},
			     ADD_CONSTANT = {0xffc00000, 0x91000000},
			     ADD_REGISTER = {0xff000000, 0x8b000000},
			     AND_LOW_BITS = {0x7fbf0000, 0x12000000},
			     MOVE = {0xffe0ffe0, 0xaa0003e0},
			     COMPARE_CONSTANT = {0x7fc0001f, 0x7100001f},
			     LOAD_OFFSET = {0xffc00000, 0xf9400000},
			     LOAD_INDEXED = {0x3f200c00, 0x38200800},
			     LOAD_LITERAL = {0x3b000000, 0x18000000},
			     B_OR_BL = {0x7c000000, 0x14000000},
			     B_CONDITION = {0xff000000, 0x54000000},
			     B_HIGHER = {0xff00001f, 0x54000008},
			     B_NOT_HIGHER = {0xff00001f, 0x54000009},
			     CBZ = {0x7e000000, 0x34000000}, TBZ = {0x7e000000, 0x36000000},
			     TO_REGISTER = {0xfe000000, 0xd6000000},
			     EXCEPTION = {0xff000000, 0xd4000000}, SVC = {0xffe0001f, 0xd4000001},
			     UDF = {0xffff0000, 0}, NOP = {0xffffffff, 0xd503201f},
			     BTI = {0xffffff3f, 0xd503241f};

static const struct encoding copies[] = {
	{0x1f000000, 0x10000000}, // adr, adrp
	{0x1f800000, 0x12800000}, // movz, movn, movk
	{0x7f8003e0, 0x320003e0}, // mov of a bit mask
	{0x7fe0ffe0, 0x2a0003e0}, // mov
	{0xfffffc00, 0x93407c00}, // sxtw
	{0xbf8003a0, 0x910003a0}, // an address on the stack, from sp or x29
	{0x3b000000, 0x18000000}, // ldr of a literal
	{0x3b4003a0, 0x394003a0}, // ldr from the stack
	{0x3b600fa0, 0x384003a0}, // ldur
	{0x3bc003a0, 0x294003a0}, // ldp
	{0xff3ffc00, 0x1e204000}, // fmov
	{0x7f36fc00, 0x1e260000}, // fmov to or from a general register
	{0xff201fe0, 0x1e201000}, // fmov of a constant
	{0x9ff80400, 0x0f000400}, // movi
	{0xbfe0f400, 0x0e000400}, // dup
	{0xff3ffc00, 0x05203800}, // SVE's dup
	{0xff20fc00, 0x05202000}, // of an element
	{0xff3ec000, 0x2538c000}, // of a constant
	{0xff3ffc10, 0x2518e000}, // ptrue
	{0xfffffc00, 0x0420bc00}, // movprfx
};

// What a pass in address order knows of the values that lead up to an indirect jump or call.
struct tracker {
	// The last fixed address and page put in each register, perhaps before a loop.
	uint64_t loaded[REGISTER_COUNT], pages[REGISTER_COUNT];
	struct jump_table entries[REGISTER_COUNT]; // the table whose entry or target each one holds
	uint64_t slots[REGISTER_COUNT];
	uint32_t fresh; // a bit for each register whose page or slot it still holds for certain
	uint64_t compared, bound, bound_at;
	uint64_t later_bound, later_bound_at; // holds from the target of a branch
};

static uint32_t word_at(struct code code, uint64_t offset)
{
	uint32_t word;
	memcpy(&word, code.bytes + offset, sizeof word);
	return GUINT32_FROM_LE(word);
}

static bool is(uint32_t word, struct encoding encoding)
{
	return (word & encoding.mask) == encoding.value;
}

static uint64_t bits(uint32_t word, int high, int low)
{
	return word << (31 - high) >> (31 - high + low);
}

static uint64_t signed_bits(uint32_t word, int high, int low)
{
	return (int32_t)(word << (31 - high)) >> (31 - high + low);
}

// The address that an instruction gives relative to its own; else 0.
static uint64_t named_address(uint32_t word, uint64_t address)
{
	uint64_t offset = signed_bits(word, 23, 5) << 2;
	if (is(word, B_OR_BL))
		return address + (signed_bits(word, 25, 0) << 2);
	if (is(word, TBZ))
		return address + (signed_bits(word, 18, 5) << 2);
	if (is(word, B_CONDITION) || is(word, CBZ) || is(word, LOAD_LITERAL))
		return address + offset;
	if (is(word, ADR))
		return address + offset + bits(word, 30, 29);
	return is(word, ADRP) ? ((address >> 12) + offset + bits(word, 30, 29)) << 12 : 0;
}

static enum flow flow_of(uint32_t word)
{
	static const enum flow through_register[] = {FLOW_JUMP, FLOW_CALL, FLOW_RETURN};
	const unsigned always = 7;
	if (is(word, B_OR_BL))
		return bits(word, 31, 31) ? FLOW_CALL : FLOW_JUMP;
	if (is(word, B_CONDITION))
		return bits(word, 3, 1) == always ? FLOW_JUMP : FLOW_BRANCH;
	if (is(word, CBZ) || is(word, TBZ))
		return FLOW_BRANCH;
	if (is(word, TO_REGISTER))
		return bits(word, 23, 21) < G_N_ELEMENTS(through_register)
			       ? through_register[bits(word, 23, 21)]
			       : FLOW_TRAP;
	return is(word, UDF) || (is(word, EXCEPTION) && !is(word, SVC)) ? FLOW_TRAP : FLOW_NEXT;
}

static bool is_copy(uint32_t word)
{
	for (size_t i = 0; i < G_N_ELEMENTS(copies); i++)
		if (is(word, copies[i]))
			return true;
	// The mov of a NEON or SVE vector is an orr of it with itself.
	return ((word & 0xbfe0fc00) == 0x0ea01c00 || (word & 0xffe0fc00) == 0x04603000) &&
	       bits(word, 20, 16) == bits(word, 9, 5);
}

static void track_bound(struct tracker *tracker, uint32_t word, uint64_t address)
{
	const int most_mask_bits = 12;
	if (is(word, COMPARE_CONSTANT)) {
		tracker->compared = bits(word, 21, 10) + 1;
	} else if (is(word, B_HIGHER)) {
		tracker->bound = tracker->compared;
		tracker->bound_at = address;
	} else if (is(word, B_NOT_HIGHER)) {
		tracker->later_bound = tracker->compared;
		tracker->later_bound_at = named_address(word, address);
	} else if (is(word, AND_LOW_BITS) && bits(word, 15, 10) < most_mask_bits &&
		   (!tracker->bound ||
		    address - tracker->bound_at > MAX_BYTES_FROM_BOUND_TO_JUMP)) {
		tracker->bound = 2 << bits(word, 15, 10); // a switch with a case for every value
		tracker->bound_at = address;
	} else if (flow_of(word) != FLOW_NEXT && flow_of(word) != FLOW_BRANCH) {
		tracker->bound = 0;
	}
	if (address + WORD == tracker->later_bound_at) {
		tracker->bound = tracker->later_bound;
		tracker->bound_at = address;
	}
}

// gcc and clang load an entry by `ldrb entry, [table, index]` or a wider load, and make a target of
// it by `add target, base, entry, sxtb #2` or `lsl #2`.
static void track_table(struct tracker *tracker, uint32_t word, uint64_t address)
{
	int to = bits(word, 4, 0), first = bits(word, 9, 5), second = bits(word, 20, 16);
	struct jump_table table = {0};
	if (is(word, ADRP)) {
		tracker->pages[to] = named_address(word, address);
	} else if (is(word, ADR)) {
		tracker->loaded[to] = named_address(word, address);
	} else if (is(word, ADD_CONSTANT)) {
		tracker->loaded[to] =
			tracker->pages[first] ? tracker->pages[first] + bits(word, 21, 10) : 0;
	} else if (is(word, MOVE)) {
		tracker->loaded[to] = tracker->loaded[second];
	} else if (is(word, LOAD_INDEXED) && bits(word, 23, 22)) {
		table = (struct jump_table){.address = tracker->loaded[first],
					    .entry_size = 1 << bits(word, 31, 30),
					    .is_signed = bits(word, 23, 23)};
	} else if (is(word, ADD_REGISTER)) {
		bool extends = bits(word, 21, 21);
		table = tracker->entries[second];
		table.base = tracker->loaded[first];
		table.shift = extends ? bits(word, 12, 10) : bits(word, 15, 10);
		table.is_signed |= extends && bits(word, 15, 15);
	} else if (!is(word, LOAD_OFFSET)) {
		return;
	}
	tracker->entries[to] = table;
}

// With -fno-plt, and in a stub, a target comes from `adrp page; ldr target, [page, offset]`.
static void track_slot(struct tracker *tracker, uint32_t word)
{
	int to = bits(word, 4, 0), base = bits(word, 9, 5);
	bool is_slot = is(word, LOAD_OFFSET) && tracker->fresh >> base & 1 && !tracker->slots[base];
	tracker->slots[to] = is_slot ? tracker->pages[base] + 8 * bits(word, 21, 10) : 0;
	tracker->fresh &= ~(1U << to);
	if ((word & 0x3e400000) == 0x28400000) // ldp
		tracker->fresh &= ~(1U << bits(word, 14, 10));
	if (is_slot || is(word, ADRP))
		tracker->fresh |= 1U << to;
	if (flow_of(word) != FLOW_NEXT)
		tracker->fresh = 0;
}

static struct instruction describe(uint32_t word, uint64_t address, const struct tracker *tracker)
{
	struct instruction instruction = {.address = address,
					  .flow = flow_of(word),
					  .size = WORD,
					  .is_padding = is(word, NOP) || is(word, BTI),
					  .is_copy = is_copy(word)};
	enum flow flow = instruction.flow;
	int through = bits(word, 9, 5);
	if (flow != FLOW_CALL && flow != FLOW_BRANCH && flow != FLOW_JUMP)
		return instruction;
	if (!is(word, TO_REGISTER)) {
		instruction.target = named_address(word, address);
	} else if (tracker->fresh >> through & 1) {
		instruction.slot = tracker->slots[through];
	} else if (flow == FLOW_JUMP) {
		struct jump_table table = tracker->entries[through];
		if (address - tracker->bound_at <= MAX_BYTES_FROM_BOUND_TO_JUMP)
			table.count = tracker->bound;
		// Any byte or halfword points at code, so nothing else shows where such a table
		// ends.
		if (table.count || table.entry_size >= WORD)
			instruction.table = table;
	}
	return instruction;
}

static void decode_all(struct code code, GArray *instructions)
{
	struct tracker tracker = {0};
	for (uint64_t at = -code.address % WORD; at + WORD <= code.size; at += WORD) {
		uint32_t word = word_at(code, at);
		struct instruction instruction = describe(word, code.address + at, &tracker);
		g_array_append_val(instructions, instruction);
		track_bound(&tracker, word, instruction.address);
		track_table(&tracker, word, instruction.address);
		track_slot(&tracker, word);
	}
}

static bool find_call_before(const struct elf_file *file, uint64_t end, struct instruction *call)
{
	const struct range *section = range_map_find(file->code, end - WORD);
	if (!section || end % WORD)
		return false;
	g_autoptr(GArray) code = decode_range(
		file, end - MIN(end - section->start, MAX_BYTES_FROM_PAGE_TO_CALL), end);
	if (!code->len)
		return false;
	*call = g_array_index(code, struct instruction, code->len - 1);
	return call->flow == FLOW_CALL && (call->target || call->slot);
}

static bool find_operation(struct code code, int vector_bits, struct operation *operation)
{
	char text[LLVM_TEXT_SIZE];
	if (code.size < WORD || code.address % WORD || !llvm_disassemble(word_at(code, 0), text) ||
	    !operation_parse_aarch64(text, vector_bits, operation))
		return false;
	struct instruction instruction =
		describe(word_at(code, 0), code.address, &(struct tracker){0});
	operation->size = WORD;
	operation->target = instruction.target;
	operation->is_call = instruction.flow == FLOW_CALL;
	operation->is_branch = instruction.flow == FLOW_BRANCH;
	return true;
}

static bool format(struct code code, GString *text)
{
	char buffer[LLVM_TEXT_SIZE];
	uint32_t word = word_at(code, 0);
	if (!llvm_disassemble(word, buffer)) {
		g_string_append_printf(text, ".inst 0x%08x", word);
		return true;
	}
	uint64_t address = named_address(word, code.address);
	const char *offset = strrchr(buffer, '#');
	if (address && offset)
		g_string_append_printf(text, "%.*s0x%" PRIx64, (int)(offset - buffer), buffer,
				       address);
	else
		g_string_append(text, buffer);
	return true;
}

static void visit_references(struct code code,
			     void (*visit)(uint64_t place, uint64_t address, void *data),
			     void *data)
{
	uint64_t pages[REGISTER_COUNT] = {0};
	for (uint64_t at = 0; at + WORD <= code.size; at += WORD) {
		uint32_t word = word_at(code, at);
		uint64_t place = code.address + at;
		if (is(word, ADRP))
			pages[bits(word, 4, 0)] = named_address(word, place);
		else if (is(word, ADD_CONSTANT) && bits(word, 9, 5) != 31)
			visit(place, pages[bits(word, 9, 5)] + bits(word, 21, 10), data);
		else if (is(word, ADR) || is(word, B_OR_BL))
			visit(place, named_address(word, place), data);
		// `add x0, x0, offset` uses its page up. A later add to x0 makes no address.
		if (is(word, ADD_CONSTANT))
			pages[bits(word, 4, 0)] = 0;
	}
}

const struct decoder decoder_aarch64 = {decode_all, find_call_before, find_operation, format,
					visit_references};
