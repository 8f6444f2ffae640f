// Every construct that is timed, each a known number of times. A comment "@ KIND COUNT" on a
// directive says what the profile must hold for that line. Prints results that must not change.
#include <omp.h>
#include <stdio.h>

enum {
	THREADS = 2,
	ROUNDS = 3,
	N = 40
};
static long sum, cells[N];
static long double wide;

static __attribute__((noinline)) void touch(int i)
{
	__atomic_fetch_add(&cells[i % N], i, __ATOMIC_RELAXED);
}

// The call to the runtime is the last thing that it does.
static __attribute__((noinline)) void ends_in_a_region(void)
{
#pragma omp parallel // @ parallel 3
	{
		touch(1);
	}
}

static __attribute__((noinline)) void combined(void)
{
#pragma omp parallel for // @ parallel 3
	for (int i = 0; i < N; i++)
		touch(i);
#pragma omp parallel for schedule(dynamic, 2) // @ parallel 3
	for (int i = 0; i < N; i++)
		touch(i);
#pragma omp parallel for schedule(monotonic : dynamic) // @ parallel 3
	for (int i = 0; i < N; i++)
		touch(i);
#pragma omp parallel for schedule(guided) // @ parallel 3
	for (int i = 0; i < N; i++)
		touch(i);
#pragma omp parallel for schedule(monotonic : guided) // @ parallel 3
	for (int i = 0; i < N; i++)
		touch(i);
#pragma omp parallel for schedule(runtime) // @ parallel 3
	for (int i = 0; i < N; i++)
		touch(i);
#pragma omp parallel for schedule(monotonic : runtime) // @ parallel 3
	for (int i = 0; i < N; i++)
		touch(i);
#pragma omp parallel for schedule(nonmonotonic : runtime) // @ parallel 3
	for (int i = 0; i < N; i++)
		touch(i);
#pragma omp parallel sections // @ parallel 3
	{
#pragma omp section
		touch(2);
#pragma omp section
		touch(3);
	}
}

static __attribute__((noinline)) void barriers(void)
{
#pragma omp parallel // @ parallel 3
	{
		int mine = 0;
#pragma omp for // @ barrier 3
		for (int i = 0; i < N; i++) {
			touch(i);
			touch(i + 1);
		}
#pragma omp for schedule(dynamic) // @ barrier 3
		for (int i = 0; i < N; i++)
			touch(i);
		touch(4);
#pragma omp barrier // @ barrier 3
		touch(5);
#pragma omp sections // @ barrier 3
		{
#pragma omp section
			touch(6);
#pragma omp section
			touch(7);
		}
#pragma omp single // @ single 3
		{
			touch(8);
		}
#pragma omp single copyprivate(mine) // @ single 3
		mine = 9;
		touch(mine);
	}
}

static __attribute__((noinline)) void locks(void)
{
	omp_lock_t lock;
	omp_nest_lock_t nest;
	omp_init_lock(&lock);
	omp_init_nest_lock(&nest);
#pragma omp parallel // @ parallel 3
	{
#pragma omp critical // @ critical 6
		sum += 1;
#pragma omp critical(named) // @ critical 6
		{
			touch(10);
		}
#pragma omp atomic
		wide += 1;
		omp_set_lock(&lock); // @ lock 6
		touch(11);
		omp_unset_lock(&lock);
		while (!omp_test_lock(&lock))
			;
		omp_unset_lock(&lock);
		omp_set_nest_lock(&nest); // @ lock 6
		omp_set_nest_lock(&nest); // @ lock 6
		omp_unset_nest_lock(&nest);
		omp_unset_nest_lock(&nest);
#pragma omp for ordered schedule(dynamic) nowait
		for (int i = 0; i < N; i++) {
#pragma omp ordered // @ ordered 120
			cells[0] = (cells[0] * 3 + i) % 1000;
		}
	}
	omp_destroy_lock(&lock);
	omp_destroy_nest_lock(&nest);
}

static __attribute__((noinline)) void tasks(void)
{
	long reduced = 0;
#pragma omp parallel      // @ parallel 3
#pragma omp single nowait // @ single 3
	{
		for (int i = 0; i < N; i++) {
#pragma omp task // @ task 120
			touch(i);
		}
#pragma omp taskwait // @ taskwait 3
		touch(12);
#pragma omp taskgroup // @ taskgroup 3
		{
// Not the other way round: libomp before 19 races where one has to wait.
#pragma omp task depend(out : sum) if (0) // @ task 3
			sum *= 2;
#pragma omp task depend(in : sum) // @ task 3
			touch((int)sum);
		}
#pragma omp taskloop num_tasks(4) reduction(+ : reduced)
		for (int i = 0; i < N; i++)
			reduced += i;
	}
#pragma omp parallel reduction(task, + : reduced) // @ parallel 3
	{
#pragma omp task in_reduction(+ : reduced) // @ task 6
		reduced += 5;
	}
	sum += reduced;
}

static __attribute__((noinline)) void nested(int depth)
{
#pragma omp parallel if (depth < 2) // @ parallel 21
	{
		touch(13);
		if (depth < 2)
			nested(depth + 1);
	}
}

static __attribute__((noinline)) void cancellable(void)
{
#pragma omp parallel // @ parallel 3
	{
#pragma omp for schedule(dynamic) // @ barrier 3
		for (int i = 0; i < N; i++)
			touch(i);
		touch(14);
#pragma omp barrier // @ barrier 3
#pragma omp cancel parallel if (sum < 0)
		touch(15);
	}
}

int main(void)
{
	omp_set_num_threads(THREADS);
	omp_set_max_active_levels(2);
	for (int round = 0; round < ROUNDS; round++) {
		ends_in_a_region();
		combined();
		barriers();
		locks();
		tasks();
		nested(0);
		cancellable();
	}
	for (int i = 0; i < N; i++)
		sum += cells[i] * (i + 1);
	printf("%ld %.0Lf\n", sum, wide);
	return 0;
}
