// Does the same 0.1 s or so of work in each run.
__attribute__((noinline)) double work(void)
{
	volatile double sum = 1;
	for (long i = 0; i < 15000000; i++)
		sum += 1 / (sum + (double)i);
	return sum;
}

int main(void)
{
	return work() < 0;
}
