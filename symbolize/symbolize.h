// Turns an address in an executable or shared library into functions, source lines, loops and
// instructions. Addresses are those of the ELF file (the runtime address minus the load bias).
// Everything returned belongs to the binary and dies with it. Strings are the file's own bytes,
// and so not always UTF-8.
#pragma once

#include "symbolize/instructions/operation.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct binary;

// What the file was when it ran. Size and time decide only where there is no build ID.
struct binary_identity {
	const char *path;
	const char *build_id; // lower-case hex, or ""
	uint64_t size;        // 0 if unknown
	uint64_t mtime_ns;
};

// A routine as the user wrote it. Clones, cold parts and OpenMP bodies carry their routine's name.
struct routine {
	const char *name;  // "ns::Grid<double>::sweep", "mesh::remesh"; no parameter list
	const char *scope; // its C++ class or Fortran module, or NULL
	const char *file;  // absolute where the debug information allows; NULL if unknown
	int line;          // where it starts; 0 if unknown
};

enum symbol_entry {
	ENTRY_CALL,  // to arrive at its start is to call its routine
	ENTRY_PART,  // the same, unless from the head of the routine, from which it was split off
	ENTRY_INNER, // a cold part or an OpenMP body
};

// One piece of compiled code. Without a symbol its name is like "libm.so.6+0x2f1c0".
struct symbol {
	struct routine routine;
	uint64_t start;
	enum symbol_entry entry;
	bool named;
	bool is_starter;      // the `main` that gfortran adds, which only calls the program
	const char *compiler; // "gfortran 12.2.0", "clang 14.0.6", or NULL
	const char *flags;    // as the compiler recorded them, or NULL
};

struct source_frame {
	struct routine routine;
	const char *file; // where in the routine; NULL and 0 if unknown
	int line;
};

struct code_loop {
	const struct code_loop *parent;
	int depth;           // 1 for an outermost loop
	uint64_t start, end; // its lowest address, and one past its highest
	const char *file;    // NULL without line information
	int line, end_line;
	struct routine routine; // the user's that it is written in; no name if that is not known
};

// A loop's trips are its entries and repeats, less the times that it failed its test.
struct loop_edge {
	const struct code_loop *loop;
	uint64_t address; // of the instruction that the edge leaves
	enum edge_way {
		EDGE_ALWAYS,
		EDGE_TAKEN,
		EDGE_NOT_TAKEN,
		EDGE_INDIRECT,    // one of several targets of a jump
		EDGE_FROM_CALLER, // the loop starts its symbol, whose start is the address
	} way;
	enum edge_role {
		EDGE_ENTERS,
		EDGE_REPEATS,
		EDGE_FAILS_TEST, // leaves from a head that does nothing else
	} role;
};

struct code_place {
	const struct symbol *symbol; // never NULL; the same pointer for the same piece of code
	const struct source_frame *frames; // the symbol's own routine, then each inlined call
	size_t frame_count;                // at least 1
	const struct code_loop *loop; // the innermost, or NULL; the same pointer for the same loop
};

struct code_instruction {
	uint64_t address;
	const char *text; // with the targets of calls named
	const char *file; // the innermost source line; NULL and 0 if unknown
	int line;
	int loop_depth;
	uint64_t jumps_to; // of a direct branch or jump; else 0
	bool goes_on;      // the next one may run after it
};

struct code_step {
	uint64_t address;
	struct operation operation;
};

// One trip of a machine loop, without its inner loops.
struct code_trip {
	GArray *steps;       // that every trip runs, in that order: struct code_step
	GArray *other_steps; // that only some run
	// The names of what those two call, with NULL for a call through a pointer; and the first
	// call on each way out.
	GPtrArray *calls, *other_calls, *exit_calls;
	bool is_innermost;
};

// An address that the program held at a sample. `place` is as in RAW_POINTER.
struct held_address {
	uint64_t place, address;
};

// Data that a variable is, or points to.
struct code_variable {
	const char *name;     // as in "grid.u"
	uint64_t start, size; // 0 if only the start is known
	uint64_t element;     // the size of one, or 0
};

// Fails, naming the cause, if the file is gone, is no ELF file, or is not the one that ran.
// The file `copy`, which may be NULL, then takes its place, if that is the build that ran.
struct binary *binary_open(const struct binary_identity *identity, const char *copy,
			   GError **error);
void binary_close(struct binary *binary);

// What keeps names or lines from being whole although the file has debug information (a missing
// .dwo, a compression that libdw lacks), or its instructions from being read, with the way out;
// NULL if nothing. Ask after resolving.
const char *binary_problem(const struct binary *binary);

// False if a source file's text cannot be what was compiled. Ask after resolving an address in it.
bool binary_fits_source(struct binary *binary, const char *path, GBytes *text);

struct code_place binary_resolve(struct binary *binary, uint64_t elf_pc);
// Much quicker, as it looks for no lines or loops.
const struct symbol *binary_symbol(struct binary *binary, uint64_t elf_pc);

// What a call has called. A function that ends in a jump to another leaves no frame on the stack.
struct callee {
	const char *import; // the function of another file that it came to, or NULL
	// For one of this file that may jump to another file: that jump, or with several its start.
	uint64_t exit;
};
// For the last byte of a direct call; otherwise all 0. `reached` is where it came to, or NULL.
struct callee binary_callee(struct binary *binary, uint64_t elf_pc, struct binary *reached);

// False if there is no instruction, or no decoder for its machine.
bool binary_operation(const struct binary *binary, uint64_t elf_pc, struct operation *operation);
// The length of SVE's vectors in the run, for operations; 128 until set. Impossible ones are
// ignored.
void binary_set_vector_bits(struct binary *binary, int bits);
// Of the innermost machine loop around an address, or NULL. The same pointer for the same loop.
const struct code_trip *binary_trip(struct binary *binary, uint64_t elf_pc);
// The instructions that run as often as the one at this address, as struct code_step: those of
// every trip of its loop, or else its basic block. The same pointer for the same ones, or NULL.
const GArray *binary_steps(struct binary *binary, uint64_t elf_pc);
// The variables in scope whose data can be found from `held`, with their addresses in the run.
// Inner scopes come first. The caller frees the array.
GArray *binary_variables(struct binary *binary, uint64_t elf_pc, uint64_t bias, const GArray *held);
// The static variable at an address, by the symbol table. Its name is NULL if there is none.
struct code_variable binary_static_variable(struct binary *binary, uint64_t elf_address);
// Of all the symbol's loops, as struct loop_edge.
const GArray *binary_loop_edges(struct binary *binary, const struct symbol *symbol);

// The symbol's instructions in address order, as struct code_instruction. The caller frees the
// array.
GArray *binary_disassemble(struct binary *binary, const struct symbol *symbol);
