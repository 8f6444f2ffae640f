// The file that a large job's processes on one host share (docs/scale.md). It is a series of
// extents, each of which holds what would be one process's raw file. Zeros may lie between them.
#pragma once

#include <stdint.h>

#define HOST_FILE_SUFFIX ".host.raw"
#define EXTENT_MAGIC "SMPLEXT\n"

enum {
	EXTENT_ALIGNMENT = 4096
};

struct extent_header {
	char magic[8];
	uint64_t capacity;   // of the bytes that follow
	uint64_t size;       // how many of them are in use; 0 until they are a whole snapshot
	uint64_t generation; // of a process's extents that are in use, the highest holds
	char stem[128];      // the name of its raw file, without the suffix
};
