// Usage: teams SHAPE
// Teams that are opened in unusual ways. Prints its threads' seconds at work, and without a CPU
// elsewhere.
#include "tests/programs/findings/clocks.h"

#include <omp.h>
#include <pthread.h>
#include <string.h>

enum {
	STEPS = 8
};
static const double UNIT = 0.015;
static double worked, queued;

// Returns the calling thread's time without a CPU since it last asked.
static double newly_queued_s(void)
{
	static __thread double before;
	double all = without_cpu_s(), since = all - before;
	before = all;
	return since;
}

static __attribute__((noinline)) void compute(double seconds)
{
	double elsewhere = newly_queued_s(), start = wall_s();
	spin(seconds);
	double took = wall_s() - start;
	newly_queued_s();
#pragma omp atomic
	worked += took;
#pragma omp atomic
	queued += elsewhere;
}

static void uneven(void)
{
	for (int step = 0; step < STEPS; step++) {
#pragma omp parallel num_threads(2) // the uneven region
		compute(omp_get_thread_num() ? UNIT : 0);
	}
}

static void *uneven_aside(void *unused)
{
	uneven();
	compute(0);
	return unused;
}

static void from_pthread(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, uneven_aside, NULL);
	pthread_join(thread, NULL);
}

static __attribute__((noinline)) void prepare(void)
{
	compute(STEPS * UNIT);
	__asm__ volatile(""); // no tail call
}

static void serial_then_pthread(void)
{
	prepare();
	from_pthread();
}

// libgomp starts and ends the workers of a nested team each time.
static void nested(void)
{
#pragma omp parallel num_threads(1)
	{
		uneven();
		prepare();
	}
}

static void nested_in_worker(void)
{
#pragma omp parallel num_threads(2)
	if (omp_get_thread_num())
		uneven();
}

static void doacross(void)
{
#pragma omp parallel num_threads(2)
	{
#pragma omp for ordered(1) schedule(static, 1)
		for (int i = 0; i < 2 * STEPS; i++) {
#pragma omp ordered depend(sink : i - 1) // the sink
			compute(UNIT);
#pragma omp ordered depend(source)
		}
		compute(0);
	}
}

static void league(void)
{
#pragma omp teams num_teams(2)
	spin(omp_get_team_num() ? 4 * UNIT : 0);
}

// More indices than go in registers, and iterations too short to time.
static void wavefront(void)
{
	static unsigned cells[128][50];
#define TWICE(index) for (int index = 0; index < 2; index++)
#pragma omp parallel for ordered(8) num_threads(2)
	TWICE(a) TWICE(b) TWICE(c) TWICE(d) TWICE(e) TWICE(f) TWICE(g) for (int i = 0; i < 50; i++)
	{
#pragma omp ordered depend(sink : a - 1, b, c, d, e, f, g, i) // the wave's sink
		int row = b * 32 + c * 16 + d * 8 + e * 4 + f * 2 + g;
		cells[a * 64 + row][i] += 3 * cells[row][i] + i + row;
#pragma omp ordered depend(source)
	}
	unsigned sum = 0;
	for (int row = 0; row < 128; row++)
		for (int i = 0; i < 50; i++)
			sum = 31 * sum + cells[row][i];
	printf("sum %u\n", sum);
	exit(0);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} shapes[] = {{"pthread", from_pthread}, {"serial_then_pthread", serial_then_pthread},
		      {"nested", nested},        {"nested_in_worker", nested_in_worker},
		      {"doacross", doacross},    {"wavefront", wavefront},
		      {"league", league}};
	omp_set_max_active_levels(2);
	for (size_t i = 0; argc > 1 && i < sizeof shapes / sizeof *shapes; i++)
		if (!strcmp(argv[1], shapes[i].name))
			shapes[i].run();
	compute(0);
	printf("worked %f queued %f\n", worked, queued);
}
