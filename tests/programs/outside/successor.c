// Touches 400 MiB, and then starts again by an exec and touches half as much, each page once.
#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>

static volatile char *map(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	madvise(memory, size, MADV_NOHUGEPAGE);
	return memory;
}

int main(int argc, char **argv)
{
	const size_t size = 200 << 20, page = 4096;
	if (argc == 1) {
		volatile char *large = map(2 * size);
		for (size_t i = 0; i < 2 * size; i += page)
			large[i] = 1;
		return execl(argv[0], argv[0], "again", NULL);
	}
	volatile char *small = map(size);
	for (size_t i = 0; i < size; i += page)
		small[i] = 1; // AFTER THE EXEC
	return 0;
}
