// Loops of many kinds, for compilers to make a wide range of scalar and vector instructions from.
#include <stdint.h>

#define KERNEL(name, type, statement)                                                              \
	void name##_##type(type *restrict a, const type *restrict b, const type *restrict c,       \
			   const int *restrict at, type s, long n)                                 \
	{                                                                                          \
		(void)c, (void)at;                                                                 \
		type sum = s;                                                                      \
		for (long i = 0; i < n; i++)                                                       \
			statement;                                                                 \
		a[-1] = sum;                                                                       \
	}

#define KERNELS(type)                                                                              \
	KERNEL(triad, type, a[i] = b[i] + s * c[i])                                                \
	KERNEL(stencil, type, a[i] = b[i - 1] - s * b[i] + b[i + 1])                               \
	KERNEL(dot, type, sum += b[i] * c[i])                                                      \
	KERNEL(largest, type, sum = b[i] > sum ? b[i] : sum)                                       \
	KERNEL(quotient, type, a[i] = b[i] / c[i])                                                 \
	KERNEL(choose, type, a[i] = b[i] > s ? c[i] : (type)i)                                     \
	KERNEL(reverse, type, a[i] = b[n - i])                                                     \
	KERNEL(pairs, type, a[i] = b[2 * i] * b[2 * i + 1])                                        \
	KERNEL(triples, type, a[i] = b[3 * i] + b[3 * i + 1] - b[3 * i + 2])                       \
	KERNEL(spread, type, (a[2 * i] = b[i], a[2 * i + 1] = c[i]))                               \
	KERNEL(stride, type, a[i] = b[i * at[0]])                                                  \
	KERNEL(gather, type, a[i] = b[at[i]])                                                      \
	KERNEL(scatter, type, a[at[i]] = b[i])                                                     \
	KERNEL(convert, type, a[i] = (type)((double)at[i] * 0.3 + (float)b[i]))

KERNELS(double)
KERNELS(float)
KERNELS(int8_t)
KERNELS(uint16_t)
KERNELS(int32_t)
KERNELS(uint64_t)
