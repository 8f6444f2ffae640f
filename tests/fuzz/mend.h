// Prepares mutated raw and trace files.
#pragma once

#include "format/raw.h"

#include <glib.h>
#include <string.h>

// Otherwise no mutation would get past a block's checksum.
static inline void fix_checksums(uint8_t *bytes, size_t size)
{
	struct raw_block_header header;
	for (size_t at = sizeof(struct raw_header); at + sizeof header <= size;
	     at += sizeof header + header.size) {
		memcpy(&header, bytes + at, sizeof header);
		header.size = MIN(header.size, size - at - sizeof header);
		header.checksum = raw_checksum(bytes + at + sizeof header, header.size);
		memcpy(bytes + at, &header, sizeof header);
	}
}

// Reading the C library's debug information would take nearly all the time.
static inline void hide_libraries(uint8_t *bytes, size_t size)
{
	for (uint8_t *path; (path = memmem(bytes, size, "/lib/", 5));)
		path[1] = '_';
}
