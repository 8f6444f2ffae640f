#include "sampler/count/gate.h"

#include <stddef.h>

static void restore_registers(greg_t *registers, const struct gate_frame *frame)
{
	registers[REG_RAX] = (greg_t)frame->rax;
	registers[REG_RBX] = (greg_t)frame->rbx;
	registers[REG_RCX] = (greg_t)frame->rcx;
	registers[REG_RDX] = (greg_t)frame->rdx;
	registers[REG_RSI] = (greg_t)frame->rsi;
	registers[REG_RDI] = (greg_t)frame->rdi;
	registers[REG_R8] = (greg_t)frame->r8;
	registers[REG_R9] = (greg_t)frame->r9;
	registers[REG_R10] = (greg_t)frame->r10;
	registers[REG_R11] = (greg_t)frame->r11;
	registers[REG_EFL] = (greg_t)frame->flags;
}

bool gate_recover(greg_t *registers)
{
	const char *pc = (const char *)registers[REG_RIP], *sp = (const char *)registers[REG_RSP];
	if (pc < gate_return_miss || pc > gate_leaving)
		return false;
	// Where the stack pointer was at the gate.
	const char *base = sp;
	if (pc == gate_with_flags || pc == gate_restored)
		base += sizeof(uint64_t);
	else if (pc >= gate_saving && pc < gate_restored)
		base += offsetof(struct gate_frame, request);

	if (pc < gate)
		registers[REG_RCX] = *(const greg_t *)(base + SAVED_RCX);
	else if (pc >= gate_saved && pc < gate_restored)
		restore_registers(registers, (const struct gate_frame *)sp);
	else if (pc == gate_restored)
		registers[REG_EFL] = *(const greg_t *)sp;
	registers[REG_RIP] =
		*(const greg_t *)(base + (pc < gate_jump_miss ? RETURN_TARGET : JUMP_TARGET));
	registers[REG_RSP] = (greg_t)(base + LANDING_DEPTH);
	return true;
}
