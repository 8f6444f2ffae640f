// What each of a thread's call sites has done to each file. Signal-safe; only the thread adds,
// while it is busy.
#pragma once

#include "sampler/safe/output/raw_writer.h"
#include "sampler/safe/system/tables.h"

struct file_use {
	uint32_t site, file;
	uint64_t calls, ticks, bytes;
	uint64_t written; // belongs to the raw writer
};

struct file_uses {
	struct pool all;
	struct map by_site_and_file;
};

// NULL at a limit. The site's own totals then still have the call.
struct file_use *file_uses_find(struct file_uses *uses, uint32_t site, uint32_t file);
// For the raw writer: the first `count`, which it has read before it wrote the sites and files.
void file_uses_write(struct raw_writer *writer, struct file_uses *uses, uint32_t count, bool whole);
