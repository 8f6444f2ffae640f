#include "sampler/count/system_calls.h"

#include "sampler/count/generated.h"
#include "sampler/count/handlers.h"
#include "sampler/count/inputs.h"
#include "sampler/count/units.h"

#include <asm/prctl.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

#ifndef SYS_clone3
#define SYS_clone3 435
#endif

uint8_t system_calls_watched[1 << 16];

void system_calls_init(void)
{
	static const uint16_t numbers[] = {SYS_clone,         SYS_clone3,      SYS_fork,
					   SYS_vfork,         SYS_mmap,        SYS_mremap,
					   SYS_munmap,        SYS_arch_prctl,  SYS_mprotect,
					   SYS_pkey_mprotect, SYS_rt_sigaction};
	for (size_t i = 0; i < LENGTH(numbers); i++)
		system_calls_watched[numbers[i]] = 1;
}

static uint64_t end_of_range(const struct gate_frame *frame)
{
	return frame->rdi + ((frame->rsi + 4095) & -4096);
}

static bool touches_code(const struct gate_frame *frame)
{
	return units_have_code_in(frame->rdi, frame->rdi + frame->rsi) ||
	       generated_has_kernel_in(frame->rdi, end_of_range(frame));
}

static void *drop_copies(uint64_t argument)
{
	const struct gate_frame *frame = (const void *)argument;
	uint64_t start = frame->rdi, end = end_of_range(frame);
	generated_discard(start, end);
	if (frame->rax == SYS_mprotect || frame->rax == SYS_pkey_mprotect)
		units_protect(start, end, frame->rdx & PROT_WRITE, frame->pc);
	else
		units_unload(start, end);
	return NULL;
}

// Through /proc/PID/mem a program can change its code without making that writable.
static bool opens_memory(uint64_t name, uint64_t flags)
{
	char path[32] = {0};
	if ((flags & O_ACCMODE) == O_RDONLY || !sys_copy(path, name, strlen("/proc/")) ||
	    memcmp(path, "/proc/", strlen("/proc/")) != 0)
		return false;
	size_t length = strlen("/proc/");
	while (length < sizeof path && sys_copy(&path[length], name + length, 1) && path[length])
		length++;
	return !memcmp(path + length - strlen("/mem"), "/mem", strlen("/mem"));
}

static void *stop_copying(uint64_t unused __attribute__((unused)))
{
	units_make_all_writable();
	return NULL;
}

enum system_call_way system_call_intercept(struct gate_frame *frame)
{
	switch (frame->rax) {
	case SYS_clone:
	case SYS_clone3:
	case SYS_fork:
	case SYS_vfork:
		return SYSTEM_CALL_FORKING;
	case SYS_rt_sigaction:
		frame->rax =
			handlers_sigaction((int)frame->rdi, frame->rsi, frame->rdx, frame->r10);
		return SYSTEM_CALL_DONE;
	case SYS_arch_prctl:
		return frame->rdi == ARCH_SET_GS ? SYSTEM_CALL_LEAVE : SYSTEM_CALL_PLAIN;
	case SYS_mmap:
	case SYS_mremap:
	case SYS_munmap:
		// Before the call: after it, another thread could load other code there.
		if ((frame->rax != SYS_mmap || frame->r10 & MAP_FIXED) && touches_code(frame))
			gate_locked_blocked(drop_copies, (uint64_t)frame);
		return SYSTEM_CALL_PLAIN;
	case SYS_mprotect:
	case SYS_pkey_mprotect:
		// Code that becomes writable may be in a module that has not run yet.
		if ((frame->rdx & PROT_WRITE && frame->rdx & PROT_EXEC) || touches_code(frame))
			gate_locked_blocked(drop_copies, (uint64_t)frame);
		return SYSTEM_CALL_PLAIN;
	default:
		if ((frame->rax == SYS_openat && opens_memory(frame->rsi, frame->rdx)) ||
		    (frame->rax == SYS_open && opens_memory(frame->rdi, frame->rsi))) {
			gate_locked_blocked(stop_copying, 0);
			return SYSTEM_CALL_LEAVE;
		}
		inputs_note(frame);
		return SYSTEM_CALL_PLAIN;
	}
}
