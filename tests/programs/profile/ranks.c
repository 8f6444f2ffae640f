// Usage: ranks MODE. Every rank works a little; then the job ends as MODE says.
#include "spin.h"

#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef WORK
#define WORK work
#endif
SPINNER(WORK)

__attribute__((noinline)) void exchange(void)
{
	MPI_Barrier(MPI_COMM_WORLD); // the one barrier
	__asm__ volatile("");
}

// Tells the test that this rank has got where it will stay.
static void announce(int rank)
{
	char name[32];
	snprintf(name, sizeof name, "ready-%d", rank);
	FILE *file = fopen(name, "w");
	fprintf(file, "%d\n", getpid());
	fclose(file);
}

int main(int argc, char **argv)
{
	int rank, message;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	const char *mode = argc > 1 ? argv[1] : "";
	// A launcher that ends a failed job need not pass on its last output.
	bool fails = !strcmp(mode, "abort") || !strcmp(mode, "crash");
	if (fails && !freopen("output", "a", stdout))
		return 1;
	exchange(); // the quick one
	printf("work%d %f\n", rank, WORK(0.2 * (1 + 2 * rank)));
	fflush(stdout);
	exchange(); // the long one
	if (!strcmp(mode, "system") && system("true"))
		return 1;
	if (!strcmp(mode, "variable"))
		printf("variable %s\n", getenv("TESTED"));
	if (!strcmp(mode, "hang")) {
		announce(rank);
		while (rank == 1)
			WORK(1);
	}
	if (rank == 1 && !strcmp(mode, "abort"))
		MPI_Abort(MPI_COMM_WORLD, 7); // the abort
	if (rank == 1 && !strcmp(mode, "crash"))
		raise(SIGSEGV); // the crash
	if (!strcmp(mode, "hang") || fails)
		MPI_Recv(&message, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	if (strcmp(mode, "unfinished") != 0)
		MPI_Finalize();
	return 0;
}
