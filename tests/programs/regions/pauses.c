// Phases of 2 ms that sleep, compute, run in the kernel and sleep inside an MPI call, in turn.
// Prints what its own clocks saw in each.
#include "../findings/clocks.h"

#include <fcntl.h>
#include <mpi.h>
#include <sample_run.h>
#include <stdint.h>
#include <sys/timerfd.h>
#include <unistd.h>

// No sleep that the sampler stands in front of.
static void wait_for_device(void)
{
	uint64_t expiries;
	int timer = timerfd_create(CLOCK_MONOTONIC, 0);
	timerfd_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 2000000}, NULL);
	if (read(timer, &expiries, sizeof expiries) < 0)
		abort();
	close(timer);
}

static void copy_zeros(void)
{
	static char buffer[1 << 22];
	int zero = open("/dev/zero", O_RDONLY);
	for (double until = cpu_s() + 0.002; cpu_s() < until;)
		if (read(zero, buffer, sizeof buffer) < 0)
			abort();
	close(zero);
}

static void compute(void)
{
	spin(0.002);
}

static int sleep_in_call(MPI_Comm comm, int key, void *value, void *state)
{
	(void)comm, (void)key, (void)value, (void)state;
	wait_for_device();
	return MPI_SUCCESS;
}

// MPI calls back as it frees the communicator.
static void call(void)
{
	static int key = MPI_KEYVAL_INVALID;
	MPI_Comm copy;
	if (key == MPI_KEYVAL_INVALID)
		MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, sleep_in_call, &key, NULL);
	MPI_Comm_dup(MPI_COMM_SELF, &copy);
	MPI_Comm_set_attr(copy, key, NULL);
	MPI_Comm_free(&copy);
}

int main(void)
{
	struct phase {
		const char *name;
		void (*run)(void);
		double wall, cpu, around; // the last holds the marks too, where the CPU may be lost
	} phases[] = {{.name = "device", wait_for_device},
		      {.name = "compute", compute},
		      {.name = "kernel", copy_zeros},
		      {.name = "call", call}},
	  *end = phases + sizeof phases / sizeof *phases;
	MPI_Init(NULL, NULL);
	for (int step = 0; step < 100; step++)
		for (struct phase *phase = phases; phase < end; phase++) {
			double before = wall_s();
			sample_run_begin(phase->name);
			double start = wall_s(), start_cpu = cpu_s();
			phase->run();
			phase->cpu += cpu_s() - start_cpu;
			phase->wall += wall_s() - start;
			sample_run_end(phase->name);
			phase->around += wall_s() - before;
		}
	for (struct phase *phase = phases; phase < end; phase++)
		printf("%s-wall %f %s-cpu %f %s-around %f\n", phase->name, phase->wall, phase->name,
		       phase->cpu, phase->name, phase->around);
	MPI_Finalize();
}
