// Loops of every shape. A test finds each loop's first and last line by the
// comments "NAME {" and "NAME }".
#include <stdlib.h>

#define KERNEL __attribute__((noinline))

extern volatile int sink;
void consume(int value);

static inline __attribute__((always_inline)) double early(double x)
{
	return x * x + 1;
}

static inline __attribute__((always_inline)) double late(double x);

static inline __attribute__((always_inline)) void fill(double *a, int n, double x)
{
	for (int i = 0; i < n; i++)  // fill {
		a[i] = a[i] * x + i; // fill }
}

KERNEL void triad(double *a, const double *b, const double *c, int n)
{
	for (int i = 0; i < n; i++)     // triad {
		a[i] = b[i] + 3 * c[i]; // triad }
	sink = n;
}

KERNEL void fixed(double *restrict a, const double *restrict b, int flag)
{
	if (flag) {
		for (int i = 0; i < 4096; i++) // fixed {
			a[i] += b[i];          // fixed }
	}
}

KERNEL double nest(double *a, const double *b, int n, double scale)
{
	double total = 0;
	double factor = scale * scale;
	for (int i = 0; i < n; i++) { // rows {
		double sum = 0;
		for (int j = 0; j < n; j++) { // columns {
			double x = b[i * n + j];
			sum += x * factor; // columns }
		}
		a[i] = sum;
		total += sum; // rows }
	}
	return total * factor;
}

KERNEL void calls_inlined(double *a, int n)
{
	for (int i = 0; i < n; i++) { // inlining {
		double x = early(a[i]);
		a[i] = late(x); // inlining }
	}
}

KERNEL void holds_inlined(double *a, int n)
{
	for (int k = 0; k < n; k++) { // caller {
		consume(k);
		fill(a, n, k); // caller }
	}
}

KERNEL void dispatch(const int *codes, int n)
{
	for (int i = 0; i < n; i++) { // switch {
		switch (codes[i] & 7) {
		case 0:
			consume(3);
			break;
		case 1:
			sink = 5;
			break;
		case 2:
			sink += 2;
			break;
		case 3:
			sink *= 3;
			break;
		case 4:
			sink -= i;
			break;
		case 5:
			sink ^= n;
			break;
		default:
			sink /= 3; // switch }
		}
	}
}

KERNEL int search(const int *a, int n, int wanted)
{
	int i;
	for (i = 0; i < n; i++) { // search {
		if (a[i] < 0)
			continue;
		if (a[i] == wanted)
			break;
		consume(i); // search }
	}
	return i;
}

KERNEL void bottom_tested(int n)
{
	do { // do {
		consume(n);
		sink = n;
	} while (sink < n--); // do }
}

KERNEL void top_tested(int n)
{
	while (n > sink) { // while {
		if (n & 1) {
			n -= 3;
			continue;
		}
		consume(n--); // while }
	}
}

KERNEL __attribute__((noreturn)) void give_up(int code)
{
	consume(code);
	exit(code);
}

// The unlikely blocks go to the end and jump back, or call what never returns.
KERNEL void no_loop(int n)
{
	if (__builtin_expect(n == 1, 0))
		consume(1);
	sink = 1;
	if (__builtin_expect(sink == 2, 0))
		consume(2);
	sink = 2;
	if (__builtin_expect(sink == 3, 0))
		give_up(3);
	if (__builtin_expect(sink == 4, 0))
		consume(4);
	if (__builtin_expect(sink == 5, 0))
		abort();
	sink = 3;
}

KERNEL void shared(double *a, int n)
{
#pragma omp parallel for
	for (int i = 0; i < n; i++) { // parallel {
		a[i] = a[i] * 3 + 1;
		consume(i); // parallel }
	}
}

KERNEL void shared_nest(double *a, int n)
{
#pragma omp parallel for
	for (int i = 0; i < n; i++) {                      // parallel rows {
		for (int j = 0; j < n; j++)                // parallel columns {
			a[i * n + j] = late(a[i * n + j]); // parallel columns } parallel rows }
	}
}

static inline double late(double x)
{
	return x / (x + 2);
}
