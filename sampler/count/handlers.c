#include "sampler/count/handlers.h"

#include "sampler/count/cache.h"
#include "sampler/count/gate.h"
#include "sampler/count/generated.h"

#include <string.h>

struct kernel_action {
	uint64_t handler, flags, restorer, mask;
};

// A thunk stands for one handler for good, so it stays right wherever its address gets to.
static uint64_t handlers[THUNKS];
static bool (*is_counting)(void), (*is_own_handler)(const void *handler);

void handlers_init(const struct count_host *host)
{
	is_counting = host->is_counting;
	is_own_handler = host->is_own_handler;
	handlers_adopt_all();
}

static bool is_thunk(uint64_t handler)
{
	return handler - (uint64_t)gate_thunks < (uint64_t)THUNKS * THUNK_SIZE;
}

// Past the last thunk a handler runs uncounted.
static uint64_t wrapped(uint64_t handler)
{
	if (handler <= (uint64_t)SIG_IGN || is_thunk(handler) ||
	    is_own_handler((const void *)handler))
		return handler;
	for (uint64_t i = 0; i < THUNKS; i++) {
		uint64_t found = 0;
		if (__atomic_compare_exchange_n(&handlers[i], &found, handler, false,
						__ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST) ||
		    found == handler)
			return (uint64_t)gate_thunks + i * THUNK_SIZE;
	}
	return handler;
}

long handlers_sigaction(int number, uint64_t action, uint64_t old, uint64_t mask_size)
{
	struct kernel_action ours, *before = (void *)old;
	if (action && sys_copy(&ours, action, sizeof ours)) {
		ours.handler = wrapped(ours.handler);
		action = (uint64_t)&ours;
	}
	long status = sys(SYS_rt_sigaction, number, action, old, mask_size);
	if (!status && before && is_thunk(before->handler))
		before->handler = handlers[(before->handler - (uint64_t)gate_thunks) / THUNK_SIZE];
	return status;
}

void handlers_adopt_all(void)
{
	for (int number = 1; number <= 64; number++) {
		struct kernel_action action = {0};
		sys(SYS_rt_sigaction, number, 0, &action, sizeof action.mask);
		if (wrapped(action.handler) != action.handler)
			handlers_sigaction(number, (uint64_t)&action, 0, sizeof action.mask);
	}
}

void handlers_run(int number, siginfo_t *info, ucontext_t *context, unsigned thunk,
		  const uint64_t *sp)
{
	enum {
		REGISTERS = REG_EFL + 1
	};
	void (*handler)(int, siginfo_t *, void *) = (void *)handlers[thunk];
	// The kernel passes a context even to a handler that asks for none. A handler that chains
	// to this one may pass anything.
	bool is_from_kernel = (const void *)context == sp + 1;
	greg_t *registers = context->uc_mcontext.gregs, real[REGISTERS], shown[REGISTERS];
	if (is_from_kernel)
		memcpy(real, registers, sizeof real);
	bool was_in_copy = is_from_kernel && (cache_recover(registers) || gate_recover(registers));
	if (was_in_copy) {
		memcpy(shown, registers, sizeof shown);
		if ((number == SIGILL || number == SIGFPE || number == SIGTRAP) &&
		    info->si_addr == (void *)real[REG_RIP])
			info->si_addr = (void *)shown[REG_RIP];
	}

	// Unless the thread goes on where it was, its block is left early, and its count is unsure.
	__atomic_fetch_add(&gate_departures, was_in_copy, __ATOMIC_RELAXED);
	uint32_t discards = generated_discards();
	if (is_counting())
		gate_call(number, info, context, (uint64_t)handler);
	else
		handler(number, info, context);

	if (was_in_copy && shown[REG_RIP] == registers[REG_RIP] && LOAD(gate_departures))
		__atomic_fetch_sub(&gate_departures, 1, __ATOMIC_RELAXED);
	// The handler may have rewritten the kernel that it interrupted.
	bool is_stale = was_in_copy && discards != generated_discards() &&
			generated_is_kernel(cache_module_at(real[REG_RIP]));
	if (was_in_copy && !is_stale && !memcmp(shown, registers, sizeof shown))
		memcpy(registers, real, sizeof real);
	else if (was_in_copy && is_counting())
		registers[REG_RIP] = (greg_t)gate_translate(registers[REG_RIP]);
}
