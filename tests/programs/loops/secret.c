// Keeps a number in registers, on the stack, in static data and on the heap while a loop runs.
#include "../findings/clocks.h"

enum {
	COUNT = 4096
};
static unsigned long kept[COUNT];

__attribute__((noipa)) static void stir(unsigned long *heap, volatile unsigned long *stacked,
					unsigned long secret)
{
	for (int i = 0; i < COUNT; i++)
		heap[i] = (kept[i] & *stacked) | secret;
}

int main(void)
{
	const char *digits = getenv("SECRET");
	if (!digits)
		return 2;
	volatile unsigned long secret = strtoul(digits, NULL, 0);
	unsigned long *heap = malloc(sizeof kept);
	for (int i = 0; i < COUNT; i++)
		kept[i] = secret;
	while (cpu_s() < 0.25)
		for (int i = 0; i < 100; i++)
			stir(heap, &secret, secret);
	free(heap);
}
