#include "sampler/count/gate.h"

#include "sampler/count/copy.h"
#include "sampler/count/landings.h"
#include "sampler/count/system_calls.h"

#include <cpuid.h>

enum {
	PATIENCE_MS = 10000,
	STACK_SIZE = 128 << 10,
	SYSTEM_CALL_SIZE = 2,
	X87_TO_AVX512 = 0xe7
};

uint64_t gate_departures;
static uint32_t lock;

void gate_after_fork(void)
{
	lock = gate_departures = 0;
}

static bool has_xsave(void)
{
	static int answer; // cpuid is slow in a virtual machine
	unsigned eax, ebx, ecx = 0, edx;
	if (!answer)
		answer = __get_cpuid(1, &eax, &ebx, &ecx, &edx) && ecx & bit_OSXSAVE ? 1 : -1;
	return answer > 0;
}

void *gate_locked_blocked(void *(*work)(uint64_t), uint64_t argument)
{
	static _Alignas(64) char stack[STACK_SIZE], vectors[4096];
	void *result = NULL;
	if (sys_lock(&lock, PATIENCE_MS)) {
		if (has_xsave())
			__asm__ volatile("xsave64 %0" : "+m"(vectors) : "a"(X87_TO_AVX512), "d"(0));
		else
			__asm__ volatile("fxsave64 %0" : "+m"(vectors));
		result = arch_call_on_stack(work, argument, stack + sizeof stack);
		if (has_xsave())
			__asm__ volatile("xrstor64 %0"
					 :
					 : "m"(vectors), "a"(X87_TO_AVX512), "d"(0));
		else
			__asm__ volatile("fxrstor64 %0" : : "m"(vectors));
		sys_unlock(&lock);
	}
	return result;
}

void *gate_locked(void *(*work)(uint64_t), uint64_t argument)
{
	uint64_t mask = sys_block_signals();
	void *result = gate_locked_blocked(work, argument);
	sys_mask_signals(SIG_SETMASK, mask);
	return result;
}

static void link_to(const struct request *request, const uint8_t *code)
{
	int64_t distance = code - (request->site + 4);
	STORE(*request->slot, (uint64_t)code);
	// One store, which the emitter has kept within a cache line, as other threads may be here.
	if (distance == (int32_t)distance)
		__asm__ volatile("movl %1, (%0)"
				 :
				 : "r"(request->site), "r"((int32_t)distance)
				 : "memory");
}

static void *resolve(uint64_t argument)
{
	const struct gate_frame *frame = (const void *)argument;
	const struct request *request = (const void *)frame->request;
	enum way way = frame->request <= LANDING_RETURN ? frame->request : request->way;
	if (way == WAY_CHANGED) {
		uint8_t *version = copy_next_version(frame->pc);
		if (version)
			link_to(request, version);
		return version;
	}
	struct entry *entry = copy_for(frame->pc, way);
	if (!entry)
		return NULL;
	if (way == WAY_JUMP || way == WAY_RETURN)
		landings_open(entry, way);
	else
		link_to(request, entry->code[way]);
	return entry->code[WAY_BRANCH];
}

static uint64_t or_depart(const void *code, uint64_t pc)
{
	if (!code)
		__atomic_fetch_add(&gate_departures, 1, __ATOMIC_RELAXED);
	return code ? (uint64_t)code : pc;
}

uint64_t gate_dispatch(struct gate_frame *frame)
{
	const struct request *request = (const void *)frame->request;
	if (frame->request <= LANDING_RETURN || request->kind != REQUEST_SYSTEM_CALL)
		return or_depart(gate_locked_blocked(resolve, (uint64_t)frame), frame->pc);
	switch (system_call_intercept(frame)) {
	case SYSTEM_CALL_PLAIN:
		return frame->request + request->plain;
	case SYSTEM_CALL_FORKING:
		return frame->request + request->forking;
	case SYSTEM_CALL_DONE:
		frame->pc += SYSTEM_CALL_SIZE; // for gate_recover
		return frame->request + request->done;
	default:
		return or_depart(NULL, frame->pc);
	}
}

static void *find_copy(uint64_t pc)
{
	struct entry *entry = copy_for(pc, WAY_BRANCH);
	return entry ? entry->code[WAY_BRANCH] : NULL;
}

uint64_t gate_translate(uint64_t pc)
{
	return or_depart(gate_locked(find_copy, pc), pc);
}
