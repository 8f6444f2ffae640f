// Built twice, with other names and another ANSWER at the same offsets.
#include "kernel.h"

#ifndef NAME
#define NAME first_kernel
#define ANSWER 1
#endif

#define EXPANDED_KERNEL(name) KERNEL(name)
EXPANDED_KERNEL(NAME);

int answer(void)
{
	NAME(TRIPS);
	return ANSWER;
}

static __attribute__((used)) int (*resolve(void))(void)
{
	return answer;
}
int indirect_answer(void) __attribute__((ifunc("resolve")));

int call_indirect(void)
{
	return indirect_answer() + 1;
}
