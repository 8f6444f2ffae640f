// Two kernels through one template, as performance-portability layers have them.
template <typename Body> __attribute__((noinline)) void forall(long count, Body body)
{
	for (long i = 0; i < count; i++)
		body(i);
}

int main()
{
	volatile double value = 1;
	forall(20000000, [&](long i) { value = value / 3 + (double)i; }); // first
	forall(20000000, [&](long i) { value = value / 5 - (double)i; }); // second
}
