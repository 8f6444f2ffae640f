#include "symbolize/instructions/dataflow_x86_64.h"

#include <glib.h>
#include <string.h>

static bool has_any(const char *name, const char *const *parts)
{
	while (*parts && !strstr(name, *parts))
		parts++;
	return *parts;
}
#define HAS(name, ...) has_any(name, (const char *const[]){__VA_ARGS__, NULL})

static uint64_t bit_of(ZydisRegister name)
{
	static const uint8_t in_dwarf[] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
	ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
	if (whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15)
		return 1ULL << in_dwarf[whole - ZYDIS_REGISTER_RAX];
	if (whole >= ZYDIS_REGISTER_ZMM0 && whole <= ZYDIS_REGISTER_ZMM31)
		return 1ULL << (OPERATION_FIRST_VECTOR + whole - ZYDIS_REGISTER_ZMM0);
	return 0;
}

static enum operation_kind kind_of(const char *name, const struct operation *operation)
{
	if (operation->divides || operation->roots)
		return OPERATION_DIVIDE;
	if (operation->flops)
		return HAS(name, "madd", "msub") ? OPERATION_FUSED
		       : HAS(name, "min", "max") ? OPERATION_EXTREME
		       : HAS(name, "add", "sub") ? OPERATION_ADD
						 : OPERATION_MULTIPLY;
	if (HAS(name, "div"))
		return OPERATION_INTEGER_DIVIDE;
	if (HAS(name, "mul"))
		return OPERATION_INTEGER_MULTIPLY;
	return HAS(name, "mov", "shuf", "unpck", "perm", "blend", "ins", "extr", "broadcast",
		   "align") && !HAS(name, "cmov", "pmov")
		       ? OPERATION_MOVE
		       : OPERATION_OTHER;
}

// A scalar result leaves the other lanes as they were in the first input.
static bool carries_lanes(const char *name, const struct operation *operation)
{
	return (g_str_has_suffix(name, "ss") || g_str_has_suffix(name, "sd")) &&
	       (operation->roots || HAS(name, "cvt", "mov", "rcp", "rsqrt", "round", "rndscale"));
}

// `inputs` are in the order of the operands, with 0 for one in memory.
static uint64_t addends_of(const char *name, enum operation_kind kind, const uint64_t *inputs)
{
	if (kind == OPERATION_FUSED)
		return inputs[HAS(name, "231") ? 0 : HAS(name, "132") ? 1 : 2];
	if (kind != OPERATION_ADD)
		return 0;
	return inputs[0] | (HAS(name, "sub") ? 0 : inputs[1]);
}

void dataflow_describe_x86_64(const ZydisDecodedInstruction *code,
			      const ZydisDecodedOperand *operands, struct operation *operation)
{
	const char *name = ZydisMnemonicGetString(code->mnemonic);
	if (code->mnemonic == ZYDIS_MNEMONIC_NOP)
		return;
	uint64_t inputs[ZYDIS_MAX_OPERAND_COUNT] = {0};
	int count = 0;
	for (const ZydisDecodedOperand *at = operands; at < operands + code->operand_count; at++) {
		bool is_memory = at->type == ZYDIS_OPERAND_TYPE_MEMORY;
		uint64_t bit = at->type == ZYDIS_OPERAND_TYPE_REGISTER ? bit_of(at->reg.value) : 0;
		if (is_memory)
			*(code->mnemonic == ZYDIS_MNEMONIC_LEA ? &operation->reads
							       : &operation->address_reads) |=
				bit_of(at->mem.base) | bit_of(at->mem.index);
		if ((bit || is_memory) && at->actions & ZYDIS_OPERAND_ACTION_MASK_READ) {
			inputs[count++] = bit;
			operation->read_element = at->element_size / 8;
		}
		if ((bit || is_memory) && at->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) {
			operation->writes |= bit;
			operation->written_element = at->element_size / 8;
		}
	}
	operation->kind = kind_of(name, operation);
	bool is_zero = count == 2 && inputs[0] == inputs[1] && !operation->flops &&
		       HAS(name, "xor", "sub");
	for (int i = count == 2 && carries_lanes(name, operation); i < count && !is_zero; i++)
		operation->reads |= inputs[i];
	operation->addends = addends_of(name, operation->kind, inputs);
	if ((operation->reads | operation->writes) & OPERATION_VECTORS &&
	    (operation->kind == OPERATION_MOVE || HAS(name, "and", "xor", "orp", "por", "ternlog")))
		operation->read_element = operation->written_element = 0;
}
