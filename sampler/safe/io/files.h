// Numbers the files that the process uses, and knows which descriptor is which. Past a limit,
// names fold into patterns. Signal-safe; the calling thread must be busy, unless said otherwise.
#pragma once

#include "sampler/safe/output/raw_writer.h"
#include "sampler/safe/system/tables.h"

enum {
	NO_FILE = 0,             // or not yet looked up, in files_by_descriptor
	NOT_A_FILE = UINT16_MAX, // a pipe, socket or device
	KNOWN_DESCRIPTORS = 1 << 16
};
extern uint16_t files_by_descriptor[KNOWN_DESCRIPTORS];

// These two are for any thread at any time. Forgetting is always right, also in a vfork child.
static inline uint32_t files_recall(int fd)
{
	return (unsigned)fd < KNOWN_DESCRIPTORS ? LOAD(files_by_descriptor[fd]) : NO_FILE;
}
void files_forget(unsigned first_fd, unsigned last_fd);

// Asks the kernel. Returns a file's number, NOT_A_FILE or NO_FILE.
uint32_t files_look_up(int fd);
// The number for a readable path, which may be relative to a directory's descriptor or AT_FDCWD.
// Not for a vfork child.
uint32_t files_number(int directory, const char *path, bool exists);
// The same for a path that has just been opened as `fd`.
uint32_t files_opened(int directory, const char *path, int fd);

void files_after_fork(void);
// For the raw writer.
void files_write(struct raw_writer *writer, bool whole);
