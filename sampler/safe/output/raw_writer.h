// Encodes records into the blocks of a raw file. Signal-safe.
#pragma once

#include "format/raw.h"

struct raw_writer {
	int fd;
	int error;       // the first errno; nothing more is written after it
	uint64_t offset; // the file's size in whole blocks
	uint64_t wanted; // what that would be without an error
	uint64_t base, capacity;
	uint32_t used;
	uint8_t block[RAW_MAX_BLOCK];
};

struct raw_field {
	uint64_t number;
	const char *string; // if not NULL, this is the field
};
#define RAW_STRING(text) ((struct raw_field){.string = (text)})
#define RAW_NUMBER(value) ((struct raw_field){.number = (uint64_t)(value)})

// As LEB128. Returns where it ends.
static inline uint8_t *raw_encode_number(uint8_t *at, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		*at++ = (uint8_t)(number | 0x80);
	*at++ = (uint8_t)number;
	return at;
}

// Goes on at `offset` of an open file, after writing the header if that is 0.
void raw_writer_begin(struct raw_writer *writer, int fd, uint64_t offset);
// The same in the part of a file that begins at `base`. Going past its capacity gives EFBIG.
void raw_writer_begin_within(struct raw_writer *writer, int fd, uint64_t base, uint64_t capacity,
			     uint64_t offset);
// Writes what is left. Returns 0 or the errno.
int raw_writer_end(struct raw_writer *writer);

void raw_writer_put(struct raw_writer *writer, enum raw_record type, const struct raw_field *fields,
		    size_t count);
// A record of a number and then bytes, which must leave 32 of a block free.
void raw_writer_put_bytes(struct raw_writer *writer, enum raw_record type, uint64_t number,
			  const void *bytes, size_t size);
#define raw_put(writer, type, ...)                                                                 \
	raw_writer_put(writer, type, (const struct raw_field[]){__VA_ARGS__},                      \
		       sizeof((const struct raw_field[]){__VA_ARGS__}) / sizeof(struct raw_field))
