// Two routines that live in a BLAS. Prints the CPU time that each took.
#include "../findings/clocks.h"

enum {
	N = 300
};
static double a[N * N], b[N * N], c[N * N];

void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *,
	    const double *, const int *, const double *, const int *, const double *, double *,
	    const int *);

#define MULTIPLY                                                                                   \
	dgemm_("N", "N", &(int){N}, &(int){N}, &(int){N}, &(double){1}, a, &(int){N}, b,           \
	       &(int){N}, &(double){0}, c, &(int){N})

__attribute__((noinline)) void project(double seconds)
{
	double start = cpu_s();
	while (cpu_s() < start + seconds)
		MULTIPLY;
	printf("project took %f\n", cpu_s() - start);
}

__attribute__((noinline)) void transform(double seconds)
{
	double start = cpu_s();
	while (cpu_s() < start + seconds)
		MULTIPLY; // TRANSFORM
	printf("transform took %f\n", cpu_s() - start);
}

int main(void)
{
	for (int i = 0; i < N * N; i++)
		a[i] = b[i] = i;
	project(0.2);
	transform(0.6);
	return 0;
}
