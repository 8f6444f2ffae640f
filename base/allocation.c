#include "base/allocation.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>

static void (*on_failure)(void);

void allocation_on_failure(void (*handler)(void))
{
	on_failure = handler;
}

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define __SANITIZE_ADDRESS__ 1
#endif
#endif

#ifndef __SANITIZE_ADDRESS__ // which has an allocator of its own, and reports failures itself

// The user may have preloaded another allocator, whose `free` gets these blocks. Before glibc 2.34
// dlsym itself calls calloc, and does without the memory.
static void *find_next(void **next, const char *name)
{
	static volatile bool is_looking; // as the header says that dlsym never calls back
	if (!*next && !is_looking) {
		is_looking = true;
		*next = dlsym(RTLD_NEXT, name);
		is_looking = false;
	}
	return *next;
}

static void *checked(void *block, bool has_size)
{
	if (!block && has_size && on_failure)
		on_failure();
	return block;
}

void *malloc(size_t size)
{
	static void *next;
	typeof(&malloc) allocate = find_next(&next, "malloc");
	return allocate ? checked(allocate(size), size) : NULL;
}

void *calloc(size_t nmemb, size_t size)
{
	static void *next;
	typeof(&calloc) allocate = find_next(&next, "calloc");
	return allocate ? checked(allocate(nmemb, size), nmemb && size) : NULL;
}

void *realloc(void *ptr, size_t size)
{
	static void *next;
	typeof(&realloc) allocate = find_next(&next, "realloc");
	return allocate ? checked(allocate(ptr, size), size) : NULL;
}

int posix_memalign(void **memptr, size_t alignment, size_t size)
{
	static void *next;
	typeof(&posix_memalign) allocate = find_next(&next, "posix_memalign");
	int error = allocate ? allocate(memptr, alignment, size) : ENOMEM;
	checked(NULL, error == ENOMEM);
	return error;
}

#endif
