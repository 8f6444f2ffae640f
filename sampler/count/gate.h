// Where copied code comes for what it cannot do alone. Signal-safe. All of this library is compiled
// to leave the vector registers alone, which are saved only around Zydis.
#pragma once

#include "sampler/count/layout.h"

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

// Follows a call of the gate in copied code.
struct __attribute__((packed)) request {
	enum __attribute__((packed)) {
		REQUEST_LINK,
		REQUEST_SYSTEM_CALL
	} kind;
	union {
		struct __attribute__((packed)) {
			uint8_t *site;  // the rel32 that leads here
			uint64_t *slot; // the way on, for a copy that it cannot reach
			uint8_t way;
		};
		struct __attribute__((packed)) {
			uint8_t plain, forking, done; // where to go on, in bytes from the request
		};
	};
};

struct gate_frame {
	uint64_t signal_mask;
	uint64_t rbx, r11, rcx, r9, r8, r10, rdx, rsi, rdi, rax, flags;
	uint64_t request, pc;
};

#pragma GCC visibility push(hidden)

// In gate.S.
extern const char gate[], gate_jump_miss[], gate_return_miss[], gate_thunks[];
extern const char gate_with_flags[], gate_saving[], gate_saved[], gate_restored[], gate_leaving[];
void gate_pause(void);
void gate_resume(void);
// Runs the handler from its copy.
void gate_call(int number, siginfo_t *info, void *context, uint64_t handler);

// Returns where to go on. Signals are blocked.
uint64_t gate_dispatch(struct gate_frame *frame);
// As cache_recover, for a thread that is passing the gate.
bool gate_recover(greg_t *registers);

// Runs `work` alone, with signals blocked, on a stack of its own. Everything that reads or changes
// the copies runs so, unless it says otherwise. Returns NULL if a forked child has a stale lock.
void *gate_locked(void *(*work)(uint64_t), uint64_t argument);
// The same, where signals are blocked already.
void *gate_locked_blocked(void *(*work)(uint64_t), uint64_t argument);
void gate_after_fork(void);

// The copy of `pc`, or `pc` itself if there can be none. Takes the lock.
uint64_t gate_translate(uint64_t pc);
extern uint64_t gate_departures;

#pragma GCC visibility pop
