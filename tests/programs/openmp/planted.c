// One bottleneck, chosen by the first argument, or with "clean" as the second its twin without it.
// Prints the seconds of its two threads that it saw go in that; the CPU time that they had to wait
// for, which no busy machine changes; their time without a CPU; and the part of that which the
// kernel does not know of; and its wall time.
#include "tests/programs/findings/clocks.h"

#include <glob.h>
#include <omp.h>
#include <stdbool.h>
#include <string.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

enum {
	THREADS = 2,
	STEPS = 10
};
static const double UNIT = 0.012;
static bool is_clean;
static double lost, planted, stolen;

static double now(void)
{
	return seconds_on(CLOCK_MONOTONIC);
}

static void add_to(double *sum, double seconds)
{
#pragma omp atomic
	*sum += seconds;
}

// By the CPU clock, so that uneven work stays uneven on a busy machine. Returns the wall time.
static __attribute__((noinline)) double work(double seconds)
{
	double start = now();
	if (seconds > 0) {
		double queued = without_cpu_s(), used = spin(seconds);
		add_to(&stolen, now() - start - used - (without_cpu_s() - queued));
	}
	return now() - start;
}

static void lose(double seconds)
{
	add_to(&lost, seconds);
}

static __attribute__((noinline)) void uneven_region(void)
{
	double ends[THREADS];
#pragma omp parallel for schedule(static) // the uneven region
	for (int i = 0; i < THREADS; i++) {
		work(is_clean ? UNIT : i ? 2 * UNIT : 0);
		ends[i] = now();
	}
	lose(ends[1] > ends[0] ? ends[1] - ends[0] : ends[0] - ends[1]);
}

static __attribute__((noinline)) void uneven_loop(void)
{
#pragma omp parallel
	{
		double end = 0;
#pragma omp for schedule(static) // the uneven loop
		for (int i = 0; i < THREADS; i++) {
			work(is_clean ? UNIT : i ? 0 : 2 * UNIT);
			end = now();
		}
		lose(now() - end);
#pragma omp for schedule(static)
		for (int i = 0; i < THREADS; i++)
			work(UNIT);
		work(0);
	}
}

static __attribute__((noinline)) void contended(void)
{
	double began = now();
#pragma omp parallel
	{
		lose(-work(is_clean ? 2 * UNIT : 0));
#pragma omp critical // the critical section
		lose(-work(is_clean ? 0 : UNIT));
	}
	lose(THREADS * (now() - began));
}

static omp_lock_t lock;
static int is_held;

static __attribute__((noinline)) void hog(void)
{
	omp_set_lock(&lock); // the holder
	__atomic_store_n(&is_held, true, __ATOMIC_RELEASE);
	work(is_clean ? 0 : 2 * UNIT);
	omp_unset_lock(&lock);
	work(is_clean ? 3 * UNIT : UNIT);
}

static __attribute__((noinline)) void victim(void)
{
	while (!__atomic_exchange_n(&is_held, false, __ATOMIC_ACQUIRE))
		;
	double began = now();
	omp_set_lock(&lock); // the victim
	lose(now() - began);
	omp_unset_lock(&lock);
	work(is_clean ? 3 * UNIT : UNIT);
}

static __attribute__((noinline)) void held_lock(void)
{
#pragma omp parallel
	(omp_get_thread_num() ? hog : victim)();
}

static __attribute__((noinline)) void even_region(double seconds)
{
#pragma omp parallel
	work(seconds);
}

static __attribute__((noinline)) void prepare(void)
{
	double began = now();
	work(is_clean ? 0 : 1.5 * UNIT); // the serial code
	lose(now() - began);
}

static __attribute__((noinline)) void serial(void)
{
	prepare();
	even_region(1.5 * UNIT);
}

static __attribute__((noinline)) void single(void)
{
#pragma omp parallel
	{
		double began = now();
		bool ran_it = false;
#pragma omp single // the single
		{
			work(is_clean ? 0 : 1.5 * UNIT);
			ran_it = true;
		}
		lose(ran_it ? 0 : now() - began);
		work(1.5 * UNIT);
	}
}

// All the work is done inside the barrier and the taskwait.
static __attribute__((noinline)) void tasks(void)
{
#pragma omp parallel
#pragma omp single
	{
		for (int i = 0; i < 60; i++) {
#pragma omp task // one of the tasks
			work(UNIT / 10);
		}
#pragma omp taskwait
		work(0);
	}
}

// The overhead is all the time that the body does not take.
static __attribute__((noinline)) void fine(void)
{
	static _Alignas(128) double inside[THREADS][16];
	double began = now();
	inside[0][0] = inside[1][0] = 0;
	while (now() < began + 3 * UNIT)
		for (int i = 0; i < (is_clean ? 1 : 100); i++) {
#pragma omp parallel // the fine region
			{
				double start = now();
				while (now() < start + (is_clean ? 3 * UNIT : 8e-6))
					;
				inside[omp_get_thread_num()][0] += now() - start;
			}
		}
	lose(THREADS * (now() - began) - inside[0][0] - inside[1][0]);
}

#ifdef WITH_MPI
// Rank 1 is late, and so both of rank 0's threads wait. One more call is made inside a region.
static __attribute__((noinline)) void hybrid(void)
{
	int rank;
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	even_region(UNIT / 4);
	work(rank ? 2 * UNIT : 0);
	double began = now();
	MPI_Barrier(MPI_COMM_WORLD); // outside the region
	lose(now() - began);
#pragma omp parallel
	{
#pragma omp master
		MPI_Bcast(&rank, 1, MPI_INT, 0, MPI_COMM_WORLD); // inside it
#pragma omp barrier
		work(0);
	}
}
#endif

// Of all threads, asked from outside so that no region is added.
static double all_without_cpu_s(void)
{
	glob_t files;
	double seconds = 0;
	if (glob("/proc/self/task/*/schedstat", 0, NULL, &files))
		abort();
	for (size_t i = 0; i < files.gl_pathc; i++)
		seconds += without_cpu_s_in(files.gl_pathv[i]);
	globfree(&files);
	return seconds;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*step)(void);
		double units; // of CPU time that a thread waits for in each step
	} cases[] = {{"region", uneven_region, 2}, {"loop", uneven_loop, 2},
		     {"critical", contended, 2},   {"lock", held_lock, 2},
		     {"serial", serial, 1.5},      {"single", single, 1.5},
		     {"tasks", tasks, 0},          {"fine", fine, 0},
#ifdef WITH_MPI
		     {"hybrid", hybrid, 2}
#endif
	};
#ifdef WITH_MPI
	int provided;
	MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
#endif
	double began = now();
	is_clean = argc > 2 && !strcmp(argv[2], "clean");
	omp_set_num_threads(THREADS);
	omp_init_lock(&lock);
	for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++)
		for (int step = 0; step < STEPS && !strcmp(argv[1], cases[i].name); step++) {
			cases[i].step();
			planted += cases[i].units * UNIT;
		}
	// All of it before there is a team.
	if (argc > 1 && !strcmp(argv[1], "start")) {
		for (int step = 0; step < STEPS; step++)
			prepare();
		even_region(1.5 * STEPS * UNIT);
		planted = 1.5 * STEPS * UNIT;
	}
	printf("lost %f planted %f queued %f stolen %f wall %f\n", lost, planted,
	       all_without_cpu_s(), stolen, now() - began);
#ifdef WITH_MPI
	MPI_Finalize();
#endif
	return 0;
}
