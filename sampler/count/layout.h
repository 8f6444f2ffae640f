// What copied code, gate.S and the C code agree on.
//
// Copies keep nothing of their own but the counters: what they must spill goes on the stack, below
// the red zone. So any signal handler may interrupt one, and need not return.
#pragma once

// A thread's %gs leads to two tables of landings, each by the low 16 bits of an original address,
// and then to its counters.
#define TABLE_SLOTS 0x10000
#define JUMP_TABLE 0
#define RETURN_TABLE (TABLE_SLOTS * 8)
#define FIRST_COUNTER (2 * TABLE_SLOTS * 8)

#define RED_ZONE 128
// At a landing and at the gate, the stack pointer is this far below the program's. From there:
#define LANDING_DEPTH 144
#define SAVED_RCX (-16)
#define GATE_REQUEST 0 // a kind of landing, or the address of a struct request
#define JUMP_TARGET 8
#define RETURN_TARGET 136

#define LANDING_JUMP 0
#define LANDING_RETURN 1

// Each of the program's signal handlers is reached through a thunk of its own.
#define THUNKS 256
#define THUNK_SIZE 16
