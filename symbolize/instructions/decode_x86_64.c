#include "symbolize/instructions/decoder.h"

#include <Zydis/Zydis.h>
#include <string.h>

enum {
	REGISTER_COUNT = 16,
	MAX_BYTES_FROM_BOUND_TO_JUMP = 64,
};

struct decoded {
	uint64_t address;
	ZydisDecodedInstruction code;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

// What a pass in address order knows of the values that lead up to a jump through a table.
struct tracker {
	uint64_t loaded[REGISTER_COUNT];           // the last fixed address put in each register
	struct jump_table entries[REGISTER_COUNT]; // the table whose entry each one holds
	uint64_t compared, bound, bound_at;
};

static bool decode_one(const uint8_t *bytes, uint64_t size, struct decoded *decoded)
{
	ZydisDecoder decoder;
	ZydisDecoderContext context;
	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	decoded->operands[0].type = decoded->operands[1].type = ZYDIS_OPERAND_TYPE_UNUSED;
	if (ZYAN_FAILED(
		    ZydisDecoderDecodeInstruction(&decoder, &context, bytes, size, &decoded->code)))
		return false;
	uint8_t count = decoded->code.operand_count_visible;
	return !count || ZYAN_SUCCESS(ZydisDecoderDecodeOperands(&decoder, &context, &decoded->code,
								 decoded->operands, count));
}

// The number of a general register, whatever part of it is named; -1 for any other.
static int register_number(ZydisRegister name)
{
	ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
	return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15
		       ? (int)(whole - ZYDIS_REGISTER_RAX)
		       : -1;
}

static int operand_register(const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? register_number(operand->reg.value)
							    : -1;
}

static uint64_t fixed_address(const struct decoded *decoded, const ZydisDecodedOperand *operand)
{
	ZyanU64 address;
	return ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&decoded->code, operand, decoded->address,
						     &address))
		       ? address
		       : 0;
}

static enum flow flow_of(const ZydisDecodedInstruction *code)
{
	switch (code->meta.category) {
	case ZYDIS_CATEGORY_CALL:
		return FLOW_CALL;
	case ZYDIS_CATEGORY_COND_BR:
		return code->operand_count_visible ? FLOW_BRANCH : FLOW_NEXT; // not xend
	case ZYDIS_CATEGORY_UNCOND_BR:
		return code->mnemonic == ZYDIS_MNEMONIC_JMP ? FLOW_JUMP : FLOW_NEXT; // not xabort
	case ZYDIS_CATEGORY_RET:
		return FLOW_RETURN;
	default:
		return code->mnemonic == ZYDIS_MNEMONIC_UD2 ||
				       code->mnemonic == ZYDIS_MNEMONIC_HLT ||
				       code->mnemonic == ZYDIS_MNEMONIC_INT3
			       ? FLOW_TRAP
			       : FLOW_NEXT;
	}
}

static bool is_copy(const struct decoded *decoded)
{
	const ZydisDecodedOperand *to = &decoded->operands[0], *from = &decoded->operands[1];
	if (to->type != ZYDIS_OPERAND_TYPE_REGISTER)
		return false;
	switch (decoded->code.mnemonic) {
	case ZYDIS_MNEMONIC_LEA:
		return true;
	case ZYDIS_MNEMONIC_XOR:
	case ZYDIS_MNEMONIC_PXOR:
	case ZYDIS_MNEMONIC_XORPS:
	case ZYDIS_MNEMONIC_XORPD:
	case ZYDIS_MNEMONIC_VPXOR:
	case ZYDIS_MNEMONIC_VXORPS:
	case ZYDIS_MNEMONIC_VXORPD:
		return from->type == to->type && from->reg.value == to->reg.value;
	default:
		break;
	}
	if (decoded->code.meta.category != ZYDIS_CATEGORY_DATAXFER)
		return false;
	return from->type != ZYDIS_OPERAND_TYPE_MEMORY ||
	       (from->mem.index == ZYDIS_REGISTER_NONE &&
		(from->mem.base == ZYDIS_REGISTER_RSP || from->mem.base == ZYDIS_REGISTER_RBP ||
		 from->mem.base == ZYDIS_REGISTER_RIP));
}

// The table that a value comes from: table(,%index,8), (%base,%index,8), or a register.
static struct jump_table table_of(const struct tracker *tracker, const ZydisDecodedOperand *operand)
{
	int holder = operand_register(operand);
	if (holder >= 0)
		return tracker->entries[holder];
	if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || operand->mem.scale != 8)
		return (struct jump_table){0};
	int base = register_number(operand->mem.base);
	uint64_t address = (base >= 0 ? tracker->loaded[base] : 0) + operand->mem.disp.value;
	return (struct jump_table){.address = address, .entry_size = 8};
}

static void track(struct tracker *tracker, const struct decoded *decoded)
{
	const ZydisDecodedOperand *from = &decoded->operands[1];
	ZydisMnemonic mnemonic = decoded->code.mnemonic;
	if (mnemonic == ZYDIS_MNEMONIC_CMP)
		tracker->compared =
			from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? from->imm.value.u + 1 : 0;
	if (mnemonic == ZYDIS_MNEMONIC_JNBE) {
		tracker->bound = tracker->compared;
		tracker->bound_at = decoded->address;
	}

	int to = operand_register(&decoded->operands[0]), other = operand_register(from);
	if (to < 0 || !(decoded->operands[0].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
		return;
	struct jump_table table = {0};
	if (mnemonic == ZYDIS_MNEMONIC_LEA && from->mem.base == ZYDIS_REGISTER_RIP)
		tracker->loaded[to] = fixed_address(decoded, from);
	else if (mnemonic == ZYDIS_MNEMONIC_MOV)
		table = table_of(tracker, from);
	else if (mnemonic == ZYDIS_MNEMONIC_ADD && other >= 0)
		table = (struct jump_table){.address = tracker->loaded[other],
					    .base = tracker->loaded[other],
					    .entry_size = 4,
					    .is_signed = true};
	tracker->entries[to] = table;
}

static void describe(const struct decoded *decoded, const struct tracker *tracker,
		     struct instruction *instruction)
{
	const ZydisDecodedOperand *operand = &decoded->operands[0];
	enum flow flow = instruction->flow = flow_of(&decoded->code);
	instruction->size = decoded->code.length;
	instruction->is_padding = decoded->code.mnemonic == ZYDIS_MNEMONIC_NOP ||
				  decoded->code.mnemonic == ZYDIS_MNEMONIC_ENDBR64;
	instruction->is_copy = is_copy(decoded);
	if (flow != FLOW_CALL && flow != FLOW_BRANCH && flow != FLOW_JUMP)
		return;
	if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
		instruction->target = fixed_address(decoded, operand);
	else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
		instruction->slot = fixed_address(decoded, operand);
	if (flow == FLOW_JUMP && !instruction->target && !instruction->slot) {
		instruction->table = table_of(tracker, operand);
		if (decoded->address - tracker->bound_at <= MAX_BYTES_FROM_BOUND_TO_JUMP)
			instruction->table.count = tracker->bound;
	}
}

static void decode_all(struct code code, GArray *instructions)
{
	struct tracker tracker = {0};
	for (uint64_t at = 0; at < code.size;) {
		struct decoded decoded;
		decoded.address = code.address + at;
		struct instruction instruction = {
			.address = decoded.address, .size = 1, .flow = FLOW_TRAP};
		if (decode_one(code.bytes + at, code.size - at, &decoded)) {
			describe(&decoded, &tracker, &instruction);
			track(&tracker, &decoded);
		}
		g_array_append_val(instructions, instruction);
		at += instruction.size;
	}
}

static bool find_call_before(const struct elf_file *file, uint64_t end, struct instruction *call)
{
	const int direct_size = 5, through_slot_size = 6;
	for (int size = direct_size; size <= through_slot_size; size++) {
		g_autoptr(GArray) code = decode_range(file, end - size, end);
		if (!code->len)
			continue;
		*call = g_array_index(code, struct instruction, 0);
		if (call->flow == FLOW_CALL && call->size == size)
			return true;
	}
	return false;
}

static bool find_operation(struct code code, int vector_bits G_GNUC_UNUSED,
			   struct operation *operation)
{
	return operation_decode_x86_64(code.bytes, code.size, code.address, operation);
}

static bool format(struct code code, GString *text)
{
	static const ZydisFormatterProperty switched_off[] = {
		ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
		ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_FORMATTER_PROP_IMM_PADDING};
	ZydisFormatter formatter;
	ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
	for (size_t i = 0; i < G_N_ELEMENTS(switched_off); i++)
		ZydisFormatterSetProperty(&formatter, switched_off[i], 0);
	ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, 1);

	struct decoded decoded;
	char buffer[256];
	bool valid = decode_one(code.bytes, code.size, &decoded) &&
		     ZYAN_SUCCESS(ZydisFormatterFormatInstruction(
			     &formatter, &decoded.code, decoded.operands,
			     decoded.code.operand_count_visible, buffer, sizeof buffer,
			     code.address, NULL));
	if (valid)
		g_string_append(text, buffer);
	return valid;
}

static int32_t read_int32(const uint8_t *bytes)
{
	int32_t value;
	memcpy(&value, bytes, sizeof value);
	return GINT32_FROM_LE(value);
}

static void visit_references(struct code code,
			     void (*visit)(uint64_t place, uint64_t address, void *data),
			     void *data)
{
	for (uint64_t i = 0; i + 6 <= code.size; i++) {
		const uint8_t *at = code.bytes + i;
		uint64_t place = code.address + i;
		if (at[0] == 0x8d && (at[1] & 0xc7) == 0x05) // lea offset(%rip), %register
			visit(place, place + 6 + read_int32(at + 2), data);
		else if (at[0] == 0xe8 || at[0] == 0xe9) // call, jmp
			visit(place, place + 5 + read_int32(at + 1), data);
		else if ((at[0] & 0xf8) == 0xb8) // mov $address, %register
			visit(place, (uint32_t)read_int32(at + 1), data);
	}
}

const struct decoder decoder_x86_64 = {decode_all, find_call_before, find_operation, format,
				       visit_references};
