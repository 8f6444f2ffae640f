// Runs a copy of a routine from anonymous memory, and names it in a perf map.
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

extern const char __start_movable[], __stop_movable[];
static __attribute__((section("movable"), used)) void count_down(int count)
{
	while (count--)
		__asm__ volatile("");
}

int main(void)
{
	size_t size = __stop_movable - __start_movable;
	char *code = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[64];
	snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
	FILE *map = fopen(path, "w");
	if (code == MAP_FAILED || !map)
		return 1;
	memcpy(code, __start_movable, size);
	__builtin___clear_cache(code, code + size);
	fprintf(map, "10 8 other\n%lx %zx kernel <3 by 3>\n", (unsigned long)code, size);
	fclose(map);
	while (clock() < CLOCKS_PER_SEC / 4)
		((void (*)(int))code)(1000000);
	return puts(path) < 0;
}
