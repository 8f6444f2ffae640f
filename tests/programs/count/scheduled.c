// A parallel loop whose schedule is SCHEDULE.
#ifndef SCHEDULE
#define SCHEDULE static
#endif

static volatile double sums[2000];

int main(void)
{
#pragma omp parallel for num_threads(2) schedule(SCHEDULE)
	for (int i = 0; i < 2000; i++) {
		double sum = 1;
		for (int j = 0; j < 30000; j++)
			sum += 1 / sum;
		sums[i] = sum;
	}
	return 0;
}
