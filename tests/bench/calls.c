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

static MPI_Request unanswered;

static void test(void)
{
	for (int i = 0, index, found; i < REPEATS; i++)
		MPI_Testany(1, &unanswered, &index, &found, MPI_STATUS_IGNORE);
}

// Another call ends the loop, whose first polls are timed.
static void test_in_short_loop(void)
{
	test();
	MPI_Send(&out, 1, MPI_DOUBLE, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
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
	MPI_Irecv(&in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &unanswered);
	measure("Testany", test, 1);
	measure("Testany-200-in-a-row", test_in_short_loop, 1);
	MPI_Send(&out, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
	MPI_Wait(&unanswered, MPI_STATUS_IGNORE);
	MPI_Finalize();
	return 0;
}
