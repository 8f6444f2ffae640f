// Executes each distinct instruction of standard input on random registers, and compares the
// registers, flags and addresses with what its step says. Prints those that differ, and then fails.
#ifdef __aarch64__ // the linters read it on any machine
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <ucontext.h>

#include "sampler/safe/loops/steps.h"

enum {
	GENERALS = 32,
	PREDICATES = 8,
	BRK = 0xd4200000,
	PTRUE = 0x2518e3e0,
	// Registers near MAPPED give addresses below MAPPED_END, however they are scaled.
	MAPPED = 16 << 20,
	MAPPED_END = 20 * MAPPED,
};

struct state {
	uint64_t values[STEP_REGISTERS];
	bool unknown[STEP_REGISTERS];
	uint64_t flags, address; // N and Z; the first address
	bool has_flags;
};

static uint32_t *slot;
static struct state *cpu;
static int ending;

// The first trap starts the instruction on the registers of `cpu`, and the next signal ends it.
static void on_signal(int signo, siginfo_t *info, void *context)
{
	static mcontext_t caller;
	static bool is_running;
	mcontext_t *now = &((ucontext_t *)context)->uc_mcontext;
	if (!is_running) {
		caller = *now;
		memcpy(now->regs, cpu->values, sizeof now->regs);
		now->sp = cpu->values[31];
		now->pc = (uintptr_t)(slot - PREDICATES);
	} else {
		memcpy(cpu->values, now->regs, sizeof now->regs);
		cpu->values[31] = now->sp;
		cpu->flags = now->pstate >> 30 & 3;
		cpu->address = (uintptr_t)info->si_addr;
		ending = signo;
		*now = caller;
		now->pc += 4;
	}
	is_running = !is_running;
}

static int execute(struct state *state)
{
	cpu = state;
	__asm__ volatile("brk 0" ::: "memory");
	return ending;
}

static uint64_t random_bits(void)
{
	return (uint64_t)mrand48() << 32 ^ (uint32_t)mrand48();
}

static uint64_t calculate(const struct action *action, uint64_t a, uint64_t b)
{
	int spare = 64 - 8 * action->bytes;
	if (action->kind == ACTION_EXTEND)
		return (int64_t)(a << spare) >> spare;
	const uint64_t results[] = {a + b,       a - b,       a * b,
				    a & b,       a | b,       a ^ b,
				    a << b % 64, a >> b % 64, (int64_t)a >> b % 64};
	return results[action->kind] << spare >> spare;
}

// With `fills`, what the step loads is first filled at random.
static struct state predict(const struct step *step, struct state state, bool fills)
{
	for (const struct action *at = step->actions; at < step->actions + step->action_count;
	     at++) {
		uint64_t a = state.values[at->first], b = state.values[at->second] + at->constant,
			 result = 0;
		bool unknown = state.unknown[at->first] || state.unknown[at->second];
		if ((at->kind == ACTION_LOAD || at->kind == ACTION_STORE) && !state.address)
			state.address = b;
		if (at->kind == ACTION_COMPARE) {
			int64_t difference = (int64_t)((a - b) << (64 - 8 * at->bytes));
			state.flags = 2 * (difference < 0) + (difference == 0);
			state.has_flags = true;
		} else if (at->kind == ACTION_LOAD && fills && at->bytes <= 8 && b >= MAPPED / 2 &&
			   b < MAPPED_END) {
			result = random_bits() >> (64 - 8 * at->bytes);
			memcpy((void *)b, &result, at->bytes);
		} else if (at->kind < ACTION_UNKNOWN) {
			result = calculate(at, a, b);
		} else {
			unknown = true;
		}
		if (at->to != STEP_ZERO) {
			state.values[at->to] = result;
			state.unknown[at->to] = unknown;
		}
	}
	return state;
}

static struct state random_state(uint64_t least, uint64_t mask)
{
	struct state state = {0};
	for (int i = 0; i < GENERALS; i++)
		state.values[i] = least + (random_bits() & mask);
	return state;
}

// Whether the result of an instruction is left open, as when it loads its own base and moves it on.
static bool writes_twice(const struct step *step)
{
	const struct action *last = &step->actions[step->action_count - 1];
	bool advances = last->kind == ACTION_ADD && last->to == last->first && last->bytes == 8;
	uint64_t loaded = 0;
	for (const struct action *at = step->actions; at <= last; at++) {
		if (at->kind != ACTION_LOAD || at->to >= GENERALS)
			continue;
		if (loaded >> at->to & 1 || (advances && at->to == last->to))
			return true;
		loaded |= UINT64_C(1) << at->to;
	}
	return false;
}

static int executed, exact;

static const char *check(uint32_t word, int vector_bytes)
{
	struct step step;
	step_decode_aarch64((const uint8_t *)&word, (uintptr_t)slot, vector_bytes, &step);
	bool is_system_or_branch = (word & 0x1c000000) == 0x14000000;
	bool is_sve = (word & 0x1e000000) == 0x04000000,
	     is_literal = (word & 0x3b000000) == 0x18000000;
	bool accesses = false;
	for (const struct action *at = step.actions; at < step.actions + step.action_count; at++) {
		if (at->kind != ACTION_LOAD && at->kind != ACTION_STORE)
			continue;
		accesses = true;
		if (at->second >= STEP_FIRST_VECTOR && at->second < STEP_FIRST_SCRATCH)
			return NULL;
	}
	if (step.flow != STEP_NEXT || is_system_or_branch || (accesses && writes_twice(&step)))
		return NULL;
	*slot = word;
	__builtin___clear_cache((char *)slot, (char *)(slot + 1));
	if (accesses && !is_literal) {
		// Nothing is mapped there, so the fault tells the address.
		struct state state = random_state(UINT64_C(1) << 41, 0xffffff00);
		struct state expected = predict(&step, state, false);
		bool may_not_fault =
			(word & 0xfe10e000) == 0xa410a000 || (word & 0x3fc00000) == 0x08000000;
		int signo = execute(&state);
		if (signo == SIGTRAP ? !may_not_fault
				     : signo != SIGILL && state.address != expected.address)
			return "address";
	}
	struct state state = accesses ? random_state(MAPPED, 0xfff0) : random_state(0, UINT64_MAX);
	struct state expected = predict(&step, state, true);
	if (execute(&state) != SIGTRAP)
		return accesses || ending == SIGILL ? NULL : "an access";
	bool is_exact = true;
	for (int i = 0; i < GENERALS; i++) {
		is_exact &= !expected.unknown[i];
		if (!expected.unknown[i] && expected.values[i] != state.values[i])
			return "register";
	}
	executed++;
	exact += is_exact;
	return expected.has_flags && !is_sve && expected.flags != state.flags ? "flags" : NULL;
}

static int by_value(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(uint32_t));
}

int main(void)
{
	static char stack[1 << 18];
	static uint32_t words[1 << 20];
	sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
	const int signals[] = {SIGTRAP, SIGSEGV, SIGBUS, SIGILL};
	for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
		sigaction(signals[i],
			  &(struct sigaction){.sa_sigaction = on_signal,
					      .sa_flags = SA_SIGINFO | SA_ONSTACK},
			  NULL);
	// The instruction lies beyond every address from registers, with room for its literals.
	char *memory = mmap((void *)(MAPPED / 2), MAPPED_END - MAPPED / 2,
			    PROT_READ | PROT_WRITE | PROT_EXEC,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0);
	if (memory == MAP_FAILED)
		return 2;
	slot = (uint32_t *)(MAPPED_END - MAPPED);
	size_t count = fread(words, sizeof *words, sizeof words / sizeof *words, stdin);
	qsort(words, count, sizeof *words, by_value);
	int vector_bytes = prctl(PR_SVE_GET_VL) & PR_SVE_VL_LEN_MASK, status = 0;
	for (size_t i = 0; i < count; i++) {
		for (int p = 0; p < PREDICATES; p++)
			slot[p - PREDICATES] = PTRUE + p;
		slot[1] = BRK;
		const char *wrong =
			i && words[i] == words[i - 1] ? NULL : check(words[i], vector_bytes);
		if (wrong) {
			fprintf(stderr, "%08x: wrong about %s\n", words[i], wrong);
			status = 1;
		}
	}
	printf("executed %d\nexact %d\n", executed, exact);
	return status;
}
#endif
