// An ELF file, mapped for reading: who it is, its sections, and the bytes at an address.
#pragma once

#include <gelf.h>
#include <stdbool.h>

#include "symbolize/range_map.h"

struct elf_file {
	char *path; // with symbolic links resolved
	int fd;
	Elf *elf;
	int machine;     // EM_X86_64, ...
	int vector_bits; // of SVE in the run, which the file itself does not tell
	char *build_id;  // lower-case hex, or ""
	uint64_t size, mtime_ns;
	GArray *segments; // range map: the loaded bytes, each range with a pointer to its first
	GArray *code;     // range map: the executable sections
};

// Opens regular files only, so it never blocks on a FIFO or wakes a device.
struct elf_file *elf_file_open(const char *path, GError **error);
void elf_file_close(struct elf_file *file);

// The section of that name, if the file holds its contents. Fills `header`.
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);
// The `size` bytes that are loaded at `address`, or NULL unless the file has them all.
const uint8_t *elf_file_bytes(const struct elf_file *file, uint64_t address, uint64_t size);

// A build ID as lower-case hex, which the caller frees.
char *build_id_format(const void *bytes, ssize_t size);
