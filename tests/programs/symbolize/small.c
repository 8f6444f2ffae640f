// An exported function, a static one after it, an inlined call and a call through the PLT.
#include <stdio.h>

static volatile int sink;
static int concealed(int n);

__attribute__((noinline)) void mark(int value)
{
	sink = value;
}

static inline __attribute__((always_inline)) void helper(int n) // start of helper
{
	mark(n); // in helper
	sink = 1;
}

int exported(int n)
{
	helper(n); // call of helper
	if (__builtin_expect(sink == 7, 0))
		helper(concealed(n));
	return puts("exported");
}

static __attribute__((noinline)) int concealed(int n)
{
	for (int i = 0; i < n; i++)
		sink += i;
	return sink;
}

int main(int argc, char **argv)
{
	return exported(argc) < 0 || !argv;
}
