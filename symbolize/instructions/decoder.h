// What each instruction set provides for decode.h.
#pragma once

#include "symbolize/instructions/decode.h"

// The file's bytes at an address, up to the end of what is to be decoded.
struct code {
	const uint8_t *bytes;
	uint64_t address, size;
};

struct decoder {
	void (*range)(struct code code, GArray *instructions);
	bool (*call_before)(const struct elf_file *file, uint64_t end, struct instruction *call);
	bool (*operation)(struct code code, int vector_bits, struct operation *operation);
	bool (*format)(struct code code, GString *text);
	void (*references)(struct code code,
			   void (*visit)(uint64_t place, uint64_t address, void *data), void *data);
};

extern const struct decoder decoder_x86_64, decoder_aarch64;
