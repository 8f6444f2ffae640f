// The executable and its libraries. New ones are found from the handler, in the dynamic linker's
// own list, because a wrapped dlopen would lose its caller's RUNPATH. Signal-safe.
// Callers hold the lock in frames.c.
#pragma once

#include "sampler/safe/system/tables.h"

#include <link.h>

enum {
	MODULE_HOLES = 4
};

struct module {
	uint32_t index;
	bool loaded;
	bool written; // belongs to the raw writer
	uint64_t bias, start, end, dynamic;
	uint64_t code_start, code_end; // of what is executable and not writable
	uint64_t eh_frame_hdr;         // 0 if it has none
	// Between its segments. The kernel leaves those of the executable and the dynamic linker
	// free, and may put the vDSO or any other mapping there.
	struct hole {
		uint64_t start, end;
	} holes[MODULE_HOLES];
	uint64_t size, mtime_ns;
	char build_id[2 * 32 + 1];
	const char *path;
};

// The C library's _dl_find_object, or NULL before glibc 2.35. It spares each sample in generated
// code a search of all libraries.
extern int (*modules_find_object)(void *pc, void *result);

// What a loaded file's headers tell of it.
struct module modules_describe(uint64_t bias, const ElfW(Phdr) * headers, unsigned count);
// For the executable, whose headers the dynamic linker's list does not lead to.
void modules_add(const char *path, uint64_t bias, const ElfW(Phdr) * headers, unsigned count);
// For frames that are in no binary. The same name gives the same module, or NULL at a limit.
struct module *modules_add_named(const char *name);
// NULL for generated code and for what is no code address at all.
struct module *modules_find(uint64_t pc);
void modules_forget_libraries(void);
// Copies a few of its constant bytes. Another thread may be unloading it.
bool modules_read(const struct module *module, void *to, uint64_t address, size_t size);

// Counting and indexing need no lock.
uint32_t modules_count(void);
struct module *modules_at(uint32_t index);
