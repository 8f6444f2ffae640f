// With -mcmodel=medium, the data leaves room for copies within 2 GB of the code only below it.
#include "kernel.h"

char field[3UL << 30];
long total = 5;

void add_up(long trips);
ASSEMBLY(add_up, "1: add %rdi, total(%rip)\n dec %rdi\n jnz 1b\n ret");

int main(void)
{
	for (size_t i = 0; i < sizeof field; i += 1 << 26) {
		field[i] = 1;
		add_up(TRIPS);
	}
	printf("%ld %d\n", total, field[1UL << 31]);
	expect("add_up", 48 * (3L * TRIPS + 1));
	return 0;
}
