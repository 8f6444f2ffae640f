// Makes the C library's page with mprotect writable for a moment, as UCX does to patch mmap.
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

static volatile double sum;

__attribute__((noipa)) static void step(void)
{
	for (int i = 0; i < 100000; i++)
		sum += 1;
}

int main(void)
{
	void *page = (void *)((uintptr_t)mprotect & -4096); // NOLINT(performance-no-int-to-ptr)
	if (mprotect(page, 4096, PROT_READ | PROT_WRITE | PROT_EXEC) ||
	    mprotect(page, 4096, PROT_READ | PROT_EXEC))
		return 1;
	for (int i = 0; i < 100; i++) {
		munmap(mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 4096);
		step();
	}
	return 0;
}
