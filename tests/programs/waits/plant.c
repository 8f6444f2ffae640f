// Usage: plant PATTERN EXTRA_US EVERY STEPS WORK_US
// Each rank works for WORK_US a step and then communicates in the pattern. On every EVERY-th step
// one rank first does EXTRA_US more. Prints the seconds that ranks waited, from their own clocks,
// and those for which they had no CPU, also as a percentage.
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
	LARGE = 1 << 18
};

static int rank, size, left, right;
static MPI_Comm backwards; // its rank 0 is the world's last
static char in[LARGE], out[LARGE];
static MPI_Request persistent[2];

static double now(void)
{
	struct timespec time;
	clock_gettime(CLOCK_REALTIME, &time); // the one that time namespaces share
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

// Called by both routines below, so that the cause is not simply the hottest function.
__attribute__((noinline)) static void spin(double seconds)
{
	for (double last = now(); seconds > 0;) {
		for (int i = 0; i < 2000; i++)
			__asm__ volatile("" ::"r"(i));
		double before = last;
		last = now();
		seconds -= last - before < 300e-6 ? last - before : 0; // or it was another's turn
	}
}

__attribute__((noinline)) static void work(double seconds)
{
	spin(seconds);
	__asm__ volatile("nop");
}

__attribute__((noinline)) static void remesh(double seconds)
{
	spin(seconds); // REMESH
	__asm__ volatile("nop; nop");
}

__attribute__((noinline)) static void read_input(double seconds)
{
	usleep((unsigned)(seconds * 1e6));
	__asm__ volatile("nop");
}

static void ring(void)
{
	MPI_Request requests[4];
	MPI_Irecv(in, 64, MPI_CHAR, left, 0, MPI_COMM_WORLD, &requests[0]);
	MPI_Irecv(in + 64, 64, MPI_CHAR, right, 1, MPI_COMM_WORLD, &requests[1]);
	MPI_Isend(out, 64, MPI_CHAR, right, 0, MPI_COMM_WORLD, &requests[2]);
	MPI_Isend(out, 64, MPI_CHAR, left, 1, MPI_COMM_WORLD, &requests[3]);
	MPI_Waitall(4, requests, MPI_STATUSES_IGNORE); // WAIT ring
}

static void large(void)
{
	MPI_Sendrecv(out, LARGE, MPI_CHAR, right, 0, in, LARGE, MPI_CHAR, left, 0, MPI_COMM_WORLD,
		     MPI_STATUS_IGNORE);
}

// Ranks pass a message down the line, in a communicator of their own and from any source.
static void chain(void)
{
	int own = size - 1 - rank;
	if (own > 0)
		MPI_Recv(in, 8, MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, backwards,
			 MPI_STATUS_IGNORE); // WAIT chain
	if (own < size - 1)
		MPI_Ssend(out, 8, MPI_CHAR, own + 1, 7, backwards);
}

static void receiver(void)
{
	if (rank == size - 1)
		MPI_Recv(in, LARGE, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	else if (rank == 0)
		MPI_Ssend(out, 8, MPI_CHAR, size - 1, 0, MPI_COMM_WORLD); // WAIT receiver
	__asm__ volatile("nop"); // or the call would become a jump, and show at our caller
}

static void started(void)
{
	MPI_Startall(2, persistent);
	// NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it knows no persistent requests
	MPI_Waitall(2, persistent, MPI_STATUSES_IGNORE); // WAIT started
	__asm__ volatile("nop");
}

static void polls(void)
{
	MPI_Request request;
	MPI_Isend(out, 8, MPI_CHAR, right, 0, MPI_COMM_WORLD, &request);
	for (int found = 0; !found;)
		MPI_Iprobe(left, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE); // WAIT polls
	MPI_Recv(in, 8, MPI_CHAR, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
}

// Both ranks poll after each small piece of their work. That ends by the clock, so that neither
// waits for the other even if its core is faster.
static void busy(void)
{
	MPI_Request request;
	MPI_Irecv(in, 8, MPI_CHAR, left, 0, MPI_COMM_WORLD, &request);
	double end = now() + 400e-6;
	for (int piece = 0, found = 0, sent = 0; !found || !sent; piece++) {
		for (int i = 0; i < 400; i++)
			__asm__ volatile("" ::"r"(i));
		if (!sent && piece % 32 == 0 && now() > end) {
			MPI_Send(out, 8, MPI_CHAR, right, 0, MPI_COMM_WORLD);
			sent = 1;
		}
		if (!found)
			MPI_Test(&request, &found, MPI_STATUS_IGNORE);
	}
	MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void barrier(void)
{
	MPI_Barrier(backwards); // WAIT barrier
	__asm__ volatile("nop");
}

// The roots are the late rank and another. Each collective is followed by a barrier in which nobody
// is late, as neither of them keeps the ranks in step.
static void broadcast(void)
{
	MPI_Bcast(in, 8, MPI_CHAR, 0, backwards); // WAIT broadcast
	MPI_Barrier(backwards);
	__asm__ volatile("nop");
}

static void reduce(void)
{
	MPI_Reduce(out, in, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD); // WAIT reduce
	MPI_Barrier(backwards);
	__asm__ volatile("nop");
}

static void chatter(void)
{
	for (int i = 0; i < 2000; i++)
		MPI_Sendrecv( // WAIT chatter
			out, 8, MPI_CHAR, right, 0, in, 8, MPI_CHAR, left, 0, MPI_COMM_WORLD,
			MPI_STATUS_IGNORE);
}

static void (*pattern_named(const char *name))(void)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} patterns[] = {{"ring", ring},       {"large", large},
			{"chain", chain},     {"receiver", receiver},
			{"started", started}, {"polls", polls},
			{"barrier", barrier}, {"broadcast", broadcast},
			{"reduce", reduce},   {"chatter", chatter},
			{"busy", busy}};
	for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++)
		if (!strcmp(name, patterns[i].name))
			return patterns[i].run;
	abort();
}

// Everyone waits for the last to arrive, but no longer than it stayed.
static double waited(const double *arrivals, const double *departures, int steps)
{
	double *last = calloc(steps, sizeof *last), own = 0, all = 0;
	MPI_Allreduce(arrivals, last, steps, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
	for (int step = 0; step < steps; step++)
		own += (last[step] < departures[step] ? last[step] : departures[step]) -
		       arrivals[step];
	free(last);
	MPI_Allreduce(&own, &all, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
	return all;
}

// The seconds for which the kernel has kept this thread from a CPU.
static double delayed(void)
{
	char line[96] = "", *field = line;
	FILE *file = fopen("/proc/thread-self/schedstat", "r");
	if (file && fgets(line, sizeof line, file))
		(void)strtod(line, &field);
	if (file)
		fclose(file);
	return strtod(field, NULL) / 1e9;
}

// What a call costs that does nothing: under the profiler, that of its wrapper.
static double empty_call_s(void)
{
	const int calls = 1000;
	double start = now();
	for (int i = 0; i < calls; i++)
		MPI_Send(out, 0, MPI_CHAR, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
	return (now() - start) / calls;
}

int main(int argc, char **argv)
{
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &backwards);
	left = (rank + size - 1) % size;
	right = (rank + 1) % size;
	MPI_Recv_init(in, 8, MPI_CHAR, MPI_ANY_SOURCE, 5, MPI_COMM_WORLD, &persistent[0]);
	MPI_Send_init(out, 8, MPI_CHAR, right, 5, MPI_COMM_WORLD, &persistent[1]);
	void (*communicate)(void) = pattern_named(argv[1]);
	// EXTRA names another routine: `work` as all ranks run it, or `read_input`, which sleeps.
	const char *how = getenv("EXTRA");
	void (*extra)(double) = !how ? remesh : !strcmp(how, "work") ? work : read_input;
	double extra_s = strtod(argv[2], NULL) / 1e6, work_s = strtod(argv[5], NULL) / 1e6;
	int every = (int)strtol(argv[3], NULL, 10), steps = (int)strtol(argv[4], NULL, 10);
	double *arrivals = calloc(steps, sizeof(double)),
	       *departures = calloc(steps, sizeof(double)), inside = 0;
	double start = now(), delayed_before = delayed();
	for (int step = 0; step < steps; step++) {
		if (rank == size - 1 && step % every == every - 1 && extra_s > 0)
			extra(extra_s);
		work(work_s);
		arrivals[step] = now();
		communicate();
		departures[step] = now();
		inside += departures[step] - arrivals[step];
	}
	double wall = now() - start, lost = delayed() - delayed_before, all_lost = 0;
	printf("rank %d had no CPU for %f\n", rank, lost);
	double all_waited = waited(arrivals, departures, steps), all_inside = 0;
	MPI_Reduce(&inside, &all_inside, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
	MPI_Reduce(&lost, &all_lost, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
	if (rank == 0)
		printf("waited %f inside %f lost %f crowded %f\n", all_waited, all_inside, all_lost,
		       100 * all_lost / size / wall);
	if (rank == 0 && communicate == chatter)
		printf("an empty call %g\n", empty_call_s());
	free(arrivals);
	free(departures);
	MPI_Finalize();
	return 0;
}
