// With -DLIBRARY, a serial MPI whose ABI is nobody's; else a program that uses it. Its handles need
// 64 bits, and one call has arguments on the stack.
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>

int MPI_Init(int *argc, char ***argv);
int MPI_Gatherv(long a, long b, long c, long d, long e, long f, long g, long h, long i);
void mpi_waitall_(const int *count);

#ifdef LIBRARY

int MPI_Init(int *argc, char ***argv)
{
	return printf("%d argument, %s\n", *argc, (*argv)[0]) < 0;
}

int MPI_Gatherv(long a, long b, long c, long d, long e, long f, long g, long h, long i)
{
	return printf("%ld %ld %ld %ld %ld %ld %ld %ld %ld\n", a, b, c, d, e, f, g, h, i) < 0;
}

void mpi_waitall_(const int *count)
{
	printf("%d requests\n", *count);
}

#ifdef WITH_PMPI
int PMPI_Init(int *argc, char ***argv) __attribute__((alias("MPI_Init")));
#endif

#else

int main(int argc, char **argv)
{
	const long big = 1L << 40;
	const int count = 0;
	if (dlopen("/no/such/library.so", RTLD_NOW))
		return 1;
	errno = EDOM;
	MPI_Init(&argc, &argv);
	printf("errno %d, ", errno);
	printf("dlerror %s\n", dlerror());
	for (int round = 0; round < 2; round++)
		MPI_Gatherv(big, big + 1, big + 2, big + 3, big + 4, big + 5, big + 6, 7, round);
	mpi_waitall_(&count);
	printf("MPI_Send: %s\n", dlsym(dlopen(NULL, RTLD_NOW), "MPI_Send") ? "found" : "absent");
	return 0;
}

#endif
