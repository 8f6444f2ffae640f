// Code that must not run from a copy. `uncopied mem` patches itself through /proc/self/mem, and
// prints what the function returns before and after. With -DRSEQ it has TCMalloc's section.
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#ifdef RSEQ
__attribute__((section("__rseq_cs"), used)) static long sequences[4];
#endif

int answer(void);
__asm__(".text\nanswer: mov $1, %eax\nret");

int main(int argc, char **argv __attribute__((unused)))
{
	int (*volatile ask)(void) = answer, before = ask();
	if (argc > 1 && pwrite(open("/proc/self/mem", O_RDWR), "\2", 1, (off_t)answer + 1) != 1)
		return 1;
	printf("%d %d\n", before, ask());
	return 0;
}
