// Succeeds where a program can have memory that is both writable and executable.
#include <stddef.h>
#include <sys/mman.h>

int main(void)
{
	return mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		    0) == MAP_FAILED;
}
