// Code that is all calls and returns.
#include <stdio.h>
#include <stdlib.h>

long fibonacci(long n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

int main(int argc, char **argv)
{
	printf("%ld\n", fibonacci(argc > 1 ? strtol(argv[1], NULL, 10) : 0));
	return 0;
}
