// Usage: generated SEED ROUNDS LATE_US, on two ranks.
// In each round one rank sends a few messages on any of many communicators, and is late with one.
// The other receives them in a random order, with and without wildcards, and completes them in yet
// another. Each message holds the time of its sending, so the receiver knows what it waited for
// without knowing MPI's rules. Prints that waiting for each kind of call.
#include "clock.h"

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it cannot follow requests in arrays

enum {
	MOST = 7,
	COMMUNICATORS = 140,
	NEVER_SENT = 32760 // a tag that is 0 modulo 13
};
enum call {
	RECV,
	PROBE,
	WAIT,
	WAITALL,
	WAITANY,
	CALLS
};

struct message {
	int comm, tag;
	bool is_taken;
};

static MPI_Comm comms[COMMUNICATORS];
static double waited[CALLS];
static uint64_t plan, own_choices; // both ranks draw alike from the first
static int rank;

static int draw(uint64_t *state, int below)
{
	*state = *state * 6364136223846793005U + 1442695040888963407U;
	return (int)((*state >> 33) % below);
}

// Copies, some of them started on two parents in either order, and some with their ranks reversed.
static void make_communicators(void)
{
	comms[0] = MPI_COMM_WORLD;
	MPI_Comm_dup(MPI_COMM_WORLD, &comms[1]);
	for (int i = 2; i < COMMUNICATORS; i += 2) {
		MPI_Request requests[2];
		int way = draw(&plan, 4);
		for (int turn = 0; turn < 2; turn++) {
			int parent = way == 0 ? turn ^ rank : turn;
			if (way == 0)
				MPI_Comm_idup(comms[parent], &comms[i + parent], &requests[turn]);
			else if (way == 1)
				MPI_Comm_split(comms[parent], 0, -rank, &comms[i + parent]);
			else
				MPI_Comm_dup(comms[parent], &comms[i + parent]);
		}
		for (int done = way != 0; !done;)
			MPI_Testall(2, requests, &done, MPI_STATUSES_IGNORE);
	}
}

static int other_in(int comm)
{
	int own;
	MPI_Comm_rank(comms[comm], &own);
	return !own;
}

// Few different ones in a round, so that receives compete. They are apt to collide in a table.
static int plan_round(struct message *messages, int round)
{
	static const int steps[] = {0, 1, 13, 64, 256, 1024};
	int count = 1 + draw(&plan, MOST), comm = draw(&plan, 2) ? draw(&plan, 12) : 0,
	    comm_step = 64 * draw(&plan, 3), tag = draw(&plan, 2) ? round % 20000 : 0,
	    tag_step = steps[draw(&plan, 6)];
	for (int i = 0; i < count; i++) {
		messages[i].comm = comm + comm_step * draw(&plan, 2);
		messages[i].tag = tag + tag_step * draw(&plan, 3);
		messages[i].is_taken = false;
	}
	return count;
}

static void send_round(const struct message *messages, int count, double late_s)
{
	int late = draw(&own_choices, count);
	MPI_Barrier(MPI_COMM_WORLD);
	for (int i = 0; i < count; i++) {
		int to = other_in(messages[i].comm);
		if (i == late)
			be_late(late_s);
		double sent = now();
		MPI_Send(&sent, 1, MPI_DOUBLE, to, messages[i].tag, comms[messages[i].comm]);
	}
}

// Chooses a receive that some message is left for, and strikes out the one that it will get.
static struct message choose_receive(struct message *messages, int count, int *source)
{
	struct message wanted;
	do
		wanted = messages[draw(&own_choices, count)];
	while (wanted.is_taken);
	*source = draw(&own_choices, 3) ? other_in(wanted.comm) : MPI_ANY_SOURCE;
	wanted.tag = draw(&own_choices, 4) ? wanted.tag : MPI_ANY_TAG;
	struct message *first = messages;
	while (first->is_taken || first->comm != wanted.comm ||
	       (wanted.tag != MPI_ANY_TAG && first->tag != wanted.tag))
		first++;
	first->is_taken = true;
	return wanted;
}

static void complete(int count, MPI_Request *requests, const double *sent)
{
	for (int left = count; left > 0; left--) {
		int way = draw(&own_choices, 6), index = 0;
		do
			index = draw(&own_choices, count);
		while (requests[index] == MPI_REQUEST_NULL);
		double start = now(), last = 0;
		if (way == 0) {
			MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
			for (int i = 0; i < count; i++)
				last = sent[i] > last ? sent[i] : last;
			waited[WAITALL] += waited_since(start, last);
			return;
		}
		if (way == 1)
			MPI_Waitany(count, requests, &index, MPI_STATUS_IGNORE);
		else
			MPI_Wait(&requests[index], MPI_STATUS_IGNORE);
		waited[way == 1 ? WAITANY : WAIT] += waited_since(start, sent[index]);
	}
}

static void receive_at_once(struct message wanted, int source)
{
	double sent, probed = now(), found = probed;
	if (!draw(&own_choices, 3)) {
		MPI_Probe(source, wanted.tag, comms[wanted.comm], MPI_STATUS_IGNORE);
		found = now();
	}
	MPI_Recv(&sent, 1, MPI_DOUBLE, source, wanted.tag, comms[wanted.comm], MPI_STATUS_IGNORE);
	waited[RECV] += waited_since(found, sent);
	if (found > probed && sent > probed)
		waited[PROBE] += sent - probed;
}

static void receive_round(struct message *messages, int count)
{
	MPI_Request requests[MOST], cancelled;
	double sent[MOST], nothing;
	int posted = 0, source, early = draw(&own_choices, count + 1);
	// One that would have taken the first message is cancelled, with others posted behind it.
	MPI_Irecv(&nothing, 1, MPI_DOUBLE,
		  draw(&own_choices, 2) ? other_in(messages->comm) : MPI_ANY_SOURCE, messages->tag,
		  comms[messages->comm], &cancelled);
	for (int i = 0; i <= count; i++) {
		if (i == early) {
			MPI_Cancel(&cancelled);
			if (draw(&own_choices, 2))
				MPI_Wait(&cancelled, MPI_STATUS_IGNORE);
			else
				MPI_Request_free(&cancelled);
			MPI_Barrier(MPI_COMM_WORLD);
		}
		if (i == count)
			break;
		struct message wanted = choose_receive(messages, count, &source);
		if (i >= early && draw(&own_choices, 2)) {
			receive_at_once(wanted, source);
			continue;
		}
		MPI_Irecv(&sent[posted], 1, MPI_DOUBLE, source, wanted.tag, comms[wanted.comm],
			  &requests[posted]);
		posted++;
	}
	complete(posted, requests, sent);
}

int main(int argc, char **argv)
{
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	plan = strtoull(argv[1], NULL, 10);
	own_choices = ~plan + rank;
	make_communicators();
	MPI_Request never;
	double nothing, all[CALLS];
	MPI_Irecv(&nothing, 1, MPI_DOUBLE, draw(&plan, 2) ? !rank : MPI_ANY_SOURCE, NEVER_SENT,
		  MPI_COMM_WORLD, &never);
	for (int round = 0; round < strtol(argv[2], NULL, 10); round++) {
		struct message messages[MOST];
		int count = plan_round(messages, round);
		if (draw(&plan, 2) == rank)
			send_round(messages, count, strtod(argv[3], NULL) / 1e6);
		else
			receive_round(messages, count);
	}
	MPI_Cancel(&never);
	MPI_Wait(&never, MPI_STATUS_IGNORE);
	MPI_Reduce(waited, all, CALLS, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
	if (rank == 0)
		printf("MPI_Recv %f\nMPI_Probe %f\nMPI_Wait %f\nMPI_Waitall %f\nMPI_Waitany %f\n",
		       all[RECV], all[PROBE], all[WAIT], all[WAITALL], all[WAITANY]);
	return MPI_Finalize();
}

// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
