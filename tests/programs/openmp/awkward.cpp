// What a profiler of OpenMP could trip over. The first argument picks the case.
#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

static std::atomic<long> sum;

static void burn(long steps)
{
	for (long i = 0; i < steps; i++)
		__asm__ volatile("" ::"r"(i));
}

static void several_masters()
{
	std::vector<std::thread> masters(3);
	for (auto &master : masters)
		master = std::thread([] {
			for (int i = 0; i < 20; i++) {
#pragma omp parallel num_threads(2 + i % 3) // changing teams
				{
					burn(200000);
					sum += omp_get_thread_num();
				}
			}
		});
	for (auto &master : masters)
		master.join();
}

static void exceptions()
{
#pragma omp parallel num_threads(2)
	for (int i = 0; i < 200; i++) {
#pragma omp task
		try {
			throw std::runtime_error("caught");
		} catch (const std::exception &) {
			sum++;
		}
	}
}

// libomp aborts here if a tool has left a value in the task that ended the last region.
static void waits_for_dependences()
{
	for (int round = 0; round < 300; round++) {
#pragma omp parallel num_threads(2)
		{
			int own = 0;
#pragma omp task depend(out : own) shared(own) if (0)
			own++;
#pragma omp task firstprivate(own)
			sum += own;
#pragma omp taskwait
		}
	}
}

static void recurse(int depth)
{
	if (!depth) {
		burn(100000);
		sum++;
		return;
	}
#pragma omp parallel for num_threads(2) if (depth % 6 == 0)
	for (int i = 0; i < (depth % 3 ? 1 : 2); i++)
		recurse(depth - 1);
}

static void forks()
{
#pragma omp parallel num_threads(2)
	{
#pragma omp critical
		{
			int status = 0;
			pid_t child = fork();
			if (!child)
				_exit(7);
			waitpid(child, &status, 0);
			sum += WEXITSTATUS(status);
		}
	}
}

static void cancels()
{
#pragma omp parallel num_threads(2)
	{
#pragma omp cancel parallel if (omp_get_thread_num() == 1)
#pragma omp barrier
		sum += 1000;
	}
}

static void deadlock()
{
	omp_lock_t lock;
	omp_init_lock(&lock);
	alarm(1);
#pragma omp parallel num_threads(2)
	{
		if (omp_get_thread_num())
			omp_set_lock(&lock);
#pragma omp barrier
		if (!omp_get_thread_num())
			omp_set_lock(&lock); // never returns
		sum++;
	}
}

int main(int argc, char **argv)
{
	if (argc > 1 && std::string(argv[1]) == "deadlock")
		deadlock();
	omp_set_max_active_levels(3);
	for (auto step : {several_masters, exceptions, waits_for_dependences, forks, cancels})
		step();
	recurse(18);
	std::printf("%ld\n", sum.load());
}
