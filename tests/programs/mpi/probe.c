// Looks for MPI in every way that a program without it might. Built as a program, and as a
// library, which the program loads if it is given one.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int MPI_Init(int *argc, char ***argv) __attribute__((weak));
int PMPI_Barrier(void *comm) __attribute__((weak));
void mpi_waitall_(void) __attribute__((weak));

static int (*volatile in_data)(void *) = PMPI_Barrier;

static void look_up(void *handle, const char *symbol)
{
	void *address = dlsym(handle, symbol);
	const char *error = dlerror();
	printf("%s: %s, %s\n", symbol, address ? "found" : "absent",
	       error ? strstr(error, "undefined") : "no error");
}

void probe(void)
{
	printf("weak: %d %d %d\n", MPI_Init != NULL, in_data != NULL, mpi_waitall_ != NULL);
	look_up(RTLD_DEFAULT, "MPI_Init");
	look_up(RTLD_NEXT, "PMPI_Send");
	look_up(dlopen(NULL, RTLD_NOW), "MPI_Finalize");
	look_up(RTLD_DEFAULT, "puts");
	// In the library, these two depend on dlsym knowing its caller.
	look_up(RTLD_DEFAULT, "probe");
	look_up(RTLD_NEXT, "probe");
}

int main(int argc, char **argv)
{
	probe();
	if (argc > 1) {
		void (*probe_in_library)(void) = dlsym(dlopen(argv[1], RTLD_LAZY), "probe");
		probe_in_library();
	}
	return 0;
}
