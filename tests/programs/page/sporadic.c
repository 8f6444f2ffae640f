// Usage: sporadic WORK REGION
// On every tenth step the last rank has extra work, and the others wait for it. WORK multiplies the
// steady work. tests/page/profiles.sh replaces the word in capitals in a name and a comment.
#include "sample_run.h"
#include "tests/programs/profile/spin.h"

#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

enum {
	STEPS = 40,
	CELLS = 1000,
	SWEEPS = 6000
};
static double cells[CELLS];

static __attribute__((noinline)) void steady(long sweeps)
{
	for (long sweep = 0; sweep < sweeps; sweep++)
		for (int i = 1; i < CELLS; i++)
			cells[i] = 0.5 * cells[i - 1] + 1; // the steady work
}

// Mostly asleep, so that it stays the cause of the waits where other programs take the CPUs.
static __attribute__((noinline)) void extra_HOSTILE(void)
{
	spin(0.02);     // the extra work HOSTILE
	usleep(300000); // the cause
}

static __attribute__((noinline)) void exchange(int rank, int size)
{
	static char in[4096], out[4096];
	MPI_Request requests[2];
	MPI_Irecv(in, sizeof in, MPI_CHAR, (rank + 1) % size, 0, MPI_COMM_WORLD, &requests[0]);
	MPI_Isend(out, sizeof out, MPI_CHAR, (rank + size - 1) % size, 0, MPI_COMM_WORLD,
		  &requests[1]);
	MPI_Waitall(2, requests, MPI_STATUSES_IGNORE); // the wait
}

int main(int argc, char **argv)
{
	int rank, size;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	sample_run_begin(argv[2]);
	for (int step = 1; step <= STEPS; step++) {
		steady(SWEEPS * strtol(argv[1], NULL, 10) / size);
		if (step % 10 == 0 && rank == size - 1)
			extra_HOSTILE();
		exchange(rank, size);
	}
	sample_run_end(argv[2]);
	MPI_Finalize();
	return cells[1] != 1;
}
