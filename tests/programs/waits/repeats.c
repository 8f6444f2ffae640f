// Usage: repeats flush|probe|queue|batches
// For two ranks. Between late messages, both ranks flush one lock after each small MPI_Put, probe
// one message again and again, take messages from a long queue of receives, or exchange batches of
// them. Prints how long rank 0 waited by its own clock.
#include "clock.h"

#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum {
	STEPS = 6,
	REPEATS = 1000000,
	QUEUED = 20000,
	BATCH = 300,
	UNTAKEN_TAG = 1,
	QUEUED_TAG = 2
};

// All are posted at the first step, and each step takes its part of them.
static void take_from_queue(int step, int peer)
{
	static MPI_Request requests[STEPS][QUEUED];
	for (int i = 0; !step && i < STEPS * QUEUED; i++)
		MPI_Irecv(NULL, 0, MPI_INT, peer, QUEUED_TAG, MPI_COMM_WORLD,
			  &requests[i / QUEUED][i % QUEUED]);
	for (int i = 0; i < QUEUED; i++) {
		MPI_Send(NULL, 0, MPI_INT, peer, QUEUED_TAG, MPI_COMM_WORLD);
		MPI_Wait(&requests[step][i], MPI_STATUS_IGNORE);
	}
}

static void exchange_batches(int peer)
{
	MPI_Request requests[2 * BATCH];
	for (int batch = 0; batch < 100; batch++) {
		for (int i = 0; i < BATCH; i++) {
			MPI_Irecv(NULL, 0, MPI_INT, peer, QUEUED_TAG, MPI_COMM_WORLD, &requests[i]);
			MPI_Isend(NULL, 0, MPI_INT, peer, QUEUED_TAG, MPI_COMM_WORLD,
				  &requests[BATCH + i]);
		}
		MPI_Waitall(2 * BATCH, requests, MPI_STATUSES_IGNORE);
	}
}

int main(int argc, char **argv)
{
	int rank, *memory, word = 0;
	MPI_Win window;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Win_allocate(sizeof word, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
	MPI_Win_lock_all(0, window);
	MPI_Send(&word, 1, MPI_INT, 1 - rank, UNTAKEN_TAG, MPI_COMM_WORLD);
	double waited = 0;
	for (int step = 0; step < STEPS; step++) {
		if (strcmp(argv[1], "queue") == 0)
			take_from_queue(step, 1 - rank);
		if (strcmp(argv[1], "batches") == 0)
			exchange_batches(1 - rank);
		for (int i = 0; i < REPEATS; i++)
			if (strcmp(argv[1], "flush") == 0) {
				MPI_Put(&word, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, window);
				MPI_Win_flush_all(window);
			} else if (strcmp(argv[1], "probe") == 0) {
				MPI_Probe(1 - rank, UNTAKEN_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
			}
		MPI_Barrier(MPI_COMM_WORLD);
		if (rank)
			be_late(0.01);
		double start = now(), arrival = start;
		if (rank)
			MPI_Send(&arrival, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
		else
			MPI_Recv(&arrival, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
		waited += waited_since(start, arrival);
	}
	MPI_Sendrecv(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, &word, 1, MPI_INT, 1 - rank, UNTAKEN_TAG,
		     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	MPI_Win_unlock_all(window);
	MPI_Win_free(&window);
	if (!rank)
		printf("waited %f\n", waited);
	return MPI_Finalize();
}
