// The compiler does the first branch's work before the test, although that branch is never taken.
int main(int argc, char **argv)
{
	(void)argv;
	volatile double sum = 0;
	for (long i = 0; i < 40000000; i++) {
		double weight;
		if (i % 1024 == argc - 2)
			weight = 0.25; // never
		else
			weight = 0.5 * (double)i; // always
		sum += weight;
	}
	return sum < 0;
}
