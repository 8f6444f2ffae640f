#include "sampler/count/ops.h"

#include "sampler/count/layout.h"
#include "sampler/safe/system/sys.h"

#include <Zydis/Zydis.h>
#include <string.h>

enum {
	RM_RSP = 4,
	SIB_RSP = 0x24,
	RM_RIP = 5,
	MOD_DISPLACED = 2,
	MOD_REGISTER = 3
};

static const ZydisDecoder *decoder(void)
{
	static ZydisDecoder instance;
	static bool is_ready;
	if (!is_ready)
		ZydisDecoderInit(&instance, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	is_ready = true;
	return &instance;
}

static bool is_out_of_bounds(const ZydisDecodedInstruction *code)
{
	switch (code->mnemonic) {
	case ZYDIS_MNEMONIC_RDGSBASE:
	case ZYDIS_MNEMONIC_WRGSBASE:
	case ZYDIS_MNEMONIC_INT:
	case ZYDIS_MNEMONIC_IRET:
	case ZYDIS_MNEMONIC_IRETD:
	case ZYDIS_MNEMONIC_IRETQ:
	case ZYDIS_MNEMONIC_SYSENTER:
		return true;
	default:
		return code->attributes & ZYDIS_ATTRIB_HAS_SEGMENT_GS ||
		       code->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR;
	}
}

static enum op_kind kind_of(const ZydisDecodedInstruction *code)
{
	bool is_direct = code->raw.imm[0].is_relative;
	switch (code->mnemonic) {
	case ZYDIS_MNEMONIC_JMP:
		return is_direct ? OP_JUMP : OP_JUMP_INDIRECT;
	case ZYDIS_MNEMONIC_CALL:
		return is_direct ? OP_CALL : OP_CALL_INDIRECT;
	case ZYDIS_MNEMONIC_RET:
		return OP_RETURN;
	case ZYDIS_MNEMONIC_SYSCALL:
		return OP_SYSTEM_CALL;
	case ZYDIS_MNEMONIC_UD2:
	case ZYDIS_MNEMONIC_HLT:
	case ZYDIS_MNEMONIC_INT3:
		return OP_TRAP;
	default:
		break;
	}
	if (is_direct)
		return code->opcode >> 4 == 7 || code->opcode >> 4 == 8 ? OP_BRANCH : OP_ODD_BRANCH;
	return code->attributes & ZYDIS_ATTRIB_HAS_REP &&
			       code->meta.category == ZYDIS_CATEGORY_STRINGOP
		       ? OP_REPEATED
		       : OP_PLAIN;
}

// With a count of 0, shifts and repeated comparisons leave the flags as they were.
static bool may_keep_flags(const ZydisDecodedInstruction *code)
{
	if (code->meta.category == ZYDIS_CATEGORY_SHIFT ||
	    code->meta.category == ZYDIS_CATEGORY_ROTATE)
		return !(code->raw.imm[0].value.u & 31);
	return code->meta.category == ZYDIS_CATEGORY_STRINGOP;
}

static void find_flags(struct op *op, const ZydisDecodedInstruction *code)
{
	const ZydisAccessedFlags *flags = code->cpu_flags;
	if (op->kind == OP_SYSTEM_CALL || op->kind == OP_TRAP ||
	    code->mnemonic == ZYDIS_MNEMONIC_PUSHFQ || code->mnemonic == ZYDIS_MNEMONIC_PUSHF ||
	    code->mnemonic == ZYDIS_MNEMONIC_LAHF)
		op->reads = STATUS_FLAGS;
	else if (flags)
		op->reads = flags->tested & STATUS_FLAGS;
	if (flags && !may_keep_flags(code))
		op->overwrites =
			(flags->modified | flags->set_0 | flags->set_1 | flags->undefined) &
			STATUS_FLAGS;
}

static bool find_indirect_operand(struct op *op, const ZydisDecodedInstruction *code)
{
	const uint8_t *modrm = (const uint8_t *)op->pc + code->raw.modrm.offset;
	op->modrm = modrm[0];
	op->sib = code->attributes & ZYDIS_ATTRIB_HAS_SIB ? modrm[1] : 0;
	op->rex = code->raw.rex.X << 1 | code->raw.rex.B;
	op->has_fs = code->attributes & ZYDIS_ATTRIB_HAS_SEGMENT_FS;
	op->displacement = (int32_t)code->raw.disp.value;
	bool is_rsp = code->raw.modrm.mod == MOD_REGISTER && code->raw.modrm.rm == RM_RSP &&
		      !code->raw.rex.B;
	return !is_rsp && code->address_width == 64 && code->operand_width == 64 &&
	       op->displacement < INT32_MAX - 256;
}

// The return address must stay within the red zone that the jump leaves alone.
static bool return_as_jump(struct op *op, const ZydisDecodedInstruction *code)
{
	op->kind = OP_JUMP_INDIRECT;
	op->modrm = RM_RSP;
	op->sib = SIB_RSP;
	op->pops = code->raw.imm[0].value.u + 8;
	return code->raw.imm[0].value.u + 8 <= RED_ZONE;
}

bool op_decode(struct op *op, uint64_t pc, uint64_t available)
{
	ZydisDecodedInstruction code;
	if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(decoder(), NULL, (const void *)pc, available,
						      &code)) ||
	    is_out_of_bounds(&code))
		return false;
	*op = (struct op){.pc = pc,
			  .kind = kind_of(&code),
			  .size = code.length,
			  .condition = code.opcode & 15,
			  .is_nop = code.mnemonic == ZYDIS_MNEMONIC_NOP ||
				    code.mnemonic == ZYDIS_MNEMONIC_ENDBR64,
			  .pushes_register = code.mnemonic == ZYDIS_MNEMONIC_PUSH &&
					     (code.opcode & 0xf8) == 0x50 &&
					     code.operand_width == 64};
	find_flags(op, &code);
	if (code.raw.imm[0].is_relative) {
		op->offset_at = code.raw.imm[0].offset;
		op->target = pc + code.length + code.raw.imm[0].value.s;
		return code.raw.imm[0].size != 16;
	}
	if (code.attributes & ZYDIS_ATTRIB_HAS_MODRM && !code.raw.modrm.mod &&
	    code.raw.modrm.rm == RM_RIP && code.raw.disp.size == 32) {
		op->offset_at = code.raw.disp.offset;
		op->target = pc + code.length + code.raw.disp.value;
		if (code.address_width != 64)
			return false;
	}
	if (op->kind == OP_JUMP_INDIRECT || op->kind == OP_CALL_INDIRECT)
		return find_indirect_operand(op, &code);
	return op->kind != OP_RETURN || !code.raw.imm[0].value.u || return_as_jump(op, &code);
}

static int times_used(const ZydisDecodedOperand *operands, int count, ZydisRegister wanted)
{
	int times = 0;
	for (const ZydisDecodedOperand *operand = operands; operand < operands + count; operand++) {
		ZydisRegister name =
			operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? operand->reg.value
			: operand->type == ZYDIS_OPERAND_TYPE_MEMORY ? operand->mem.base
								     : ZYDIS_REGISTER_NONE;
		times += ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name) ==
			 wanted;
	}
	return times;
}

int op_rebase(const struct op *op, uint8_t rewritten[LONGEST_OP])
{
	static const uint8_t candidates[] = {6, 7, 3, 1, 2, 0};
	memcpy(rewritten, (const void *)op->pc, op->size);
	memset(rewritten + op->offset_at, 0, sizeof(int32_t));
	uint8_t *modrm = rewritten + op->offset_at - 1;
	// A bit that each kind of prefix keeps elsewhere says which register that is: ask Zydis.
	for (size_t i = 0; i < LENGTH(candidates); i++) {
		*modrm = MOD_DISPLACED << 6 | (*modrm & 0x38) | candidates[i];
		ZydisDecodedInstruction code;
		ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
		if (ZYAN_FAILED(ZydisDecoderDecodeFull(decoder(), rewritten, op->size, &code,
						       operands)) ||
		    times_used(operands, code.operand_count, ZYDIS_REGISTER_RSP))
			return -1;
		for (int j = 0; j < code.operand_count_visible; j++)
			if (operands[j].type == ZYDIS_OPERAND_TYPE_MEMORY &&
			    times_used(operands, code.operand_count, operands[j].mem.base) == 1)
				return (int)(operands[j].mem.base - ZYDIS_REGISTER_RAX);
	}
	return -1;
}
