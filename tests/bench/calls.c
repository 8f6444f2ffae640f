// Prints the ns that each of some MPI calls takes on one rank, which talks to itself.
#include "batches.h"

#include <mpi.h>

static double in, out;

static void nowhere(void)
{
	for (int i = 0; i < REPEATS; i++)
		MPI_Send(&out, 1, MPI_DOUBLE, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
}

static void reduce(void)
{
	for (int i = 0; i < REPEATS; i++)
		MPI_Allreduce(&out, &in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void exchange(void)
{
	for (int i = 0; i < REPEATS; i++) {
		MPI_Request requests[2];
		MPI_Status statuses[2];
		MPI_Irecv(&in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[0]);
		MPI_Isend(&out, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[1]);
		MPI_Waitall(2, requests, statuses);
	}
}

static void test(void)
{
	MPI_Request request;
	MPI_Irecv(&in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &request);
	for (int i = 0, index, found; i < REPEATS; i++)
		MPI_Testany(1, &request, &index, &found, MPI_STATUS_IGNORE);
	MPI_Send(&out, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void clock_twice(void)
{
	for (int i = 0; i < 2 * REPEATS; i++)
#ifdef __x86_64__
		__asm__ volatile("rdtsc" ::: "rax", "rdx");
#else
		now_ns();
#endif
}

int main(int argc, char **argv)
{
	MPI_Init(&argc, &argv);
	measure("clock", clock_twice, 1);
	measure("Send-to-nobody", nowhere, 1);
	measure("Allreduce", reduce, 1);
	measure("Irecv-Isend-Waitall", exchange, 3);
	measure("Testany", test, 1);
	MPI_Finalize();
	return 0;
}
