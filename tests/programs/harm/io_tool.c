// Another preloaded tool: it counts the writes that pass it, and is an allocator that reads a file
// in its first call and now and then, with its lock held.
#include "cases.h"

#include <dlfcn.h>
#include <fcntl.h>

void *__libc_malloc(size_t size);

static long writes;

ssize_t write(int fd, const void *bytes, size_t size)
{
	static ssize_t (*next)(int, const void *, size_t);
	if (!next)
		next = dlsym(RTLD_NEXT, "write");
	writes++;
	return next(fd, bytes, size);
}

void *malloc(size_t size)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	int program_errno = errno;
	pthread_mutex_lock(&lock);
	char byte;
	int fd = open("/proc/self/statm", O_RDONLY);
	REQUIRE(read(fd, &byte, 1) == 1 && !close(fd));
	pthread_mutex_unlock(&lock);
	errno = program_errno;
	return __libc_malloc(size);
}

__attribute__((destructor)) static void report(void)
{
	printf("the tool saw %ld writes\n", writes);
}
