// What the wrappers of the C library need to time its calls on files. Signal-safe, and errno stays.
#pragma once

#include "sampler/calls.h"

enum {
	NO_DESCRIPTOR = -1
};

// A call's file is named only afterwards, when the kernel has shown the path to be readable.
struct file_name {
	int directory;    // a descriptor, or AT_FDCWD
	const char *path; // NULL if it is not to be read
	bool exists;
	int opened_fd; // or NO_DESCRIPTOR
};

// As sample_run_call_enter. It also returns NULL for a descriptor that is no file's.
struct call_site *file_call_enter(const char *name, const void *return_address, const void *stack,
				  int fd);
// `name` is NULL for a call on a descriptor.
void file_call_leave(struct call_site *site, uint64_t bytes, const struct file_name *name);
