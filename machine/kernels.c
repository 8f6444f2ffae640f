// Plain C with the compiler's vector types. machine.mk fixes the flags that it depends on.
#include "machine/kernels.h"

// There are enough chains to fill every pipeline, and few enough to stay in registers.
#if defined(__x86_64__)
#define CHAINS 12
#define EACH_CHAIN(each, step) TWELVE(each, x, step)
#define OPAQUE(value) __asm__ volatile("" : "+x"(value))
#define TARGET(name) __attribute__((target(name)))
#define HAS(name) __builtin_cpu_supports(name)
#define EACH_WIDER(each) each(256, "avx", "fma") each(512, "avx512f", "avx512f")
#else
#define CHAINS 24
#define EACH_CHAIN(each, step) TWELVE(each, x, step) TWELVE(each, y, step)
#define OPAQUE(value) __asm__ volatile("" : "+w"(value))
#define TARGET(name)
#define HAS(name) true
#define EACH_WIDER(each)
#endif
// Each width in bits, with what it needs of x86-64 without and with FMA.
#define EACH_VECTOR(each) each(128, "sse2", "fma") EACH_WIDER(each)

// Unrolled here, since a compiler may ignore a pragma and keep the chains in memory.
#define FOUR(each, name, step)                                                                     \
	each(name##0, step) each(name##1, step) each(name##2, step) each(name##3, step)
#define TWELVE(each, name, step)                                                                   \
	FOUR(each, name##a, step) FOUR(each, name##b, step) FOUR(each, name##c, step)
#define EIGHT(each) each(0) each(1) each(2) each(3) each(4) each(5) each(6) each(7)

// OPAQUE keeps the compiler from merging, vectorising or dropping the chains. The values stay at 1.
#define START(chain, type)                                                                         \
	type chain = one;                                                                          \
	OPAQUE(chain);
#define ADVANCE(chain, step)                                                                       \
	chain = step(chain, __COUNTER__ % 2);                                                      \
	OPAQUE(chain);
#define PLAIN(value, is_odd) (is_odd ? value * one : value + tiny)
#define FUSED(value, is_odd) (value + value * tiny)
#define FLOP_KERNEL(name, type, needs, step)                                                       \
	TARGET(needs) static void name(long rounds)                                                \
	{                                                                                          \
		type one = (type){0} + 1, tiny = one / 0x1p60f;                                    \
		OPAQUE(one);                                                                       \
		OPAQUE(tiny);                                                                      \
		EACH_CHAIN(START, type)                                                            \
		while (rounds--) {                                                                 \
			EACH_CHAIN(ADVANCE, step)                                                  \
		}                                                                                  \
	}
#define FLOP_KERNELS(type, plain, fused)                                                           \
	FLOP_KERNEL(plain_##type, type, plain, PLAIN)                                              \
	FLOP_KERNEL(fma_##type, type, fused, FUSED)

#define READ(i)                                                                                    \
	value = at[i];                                                                             \
	OPAQUE(value);
#define UPDATE(i) to[i] = to[i] + from[i];
#define BYTE_KERNELS(type, needs)                                                                  \
	TARGET(needs) static void read_##type(char *buffer, size_t size, long passes)              \
	{                                                                                          \
		type value, *end = (type *)(buffer + size);                                        \
		while (passes--)                                                                   \
			for (volatile type *at = (type *)buffer; at < end; at += 8) {              \
				EIGHT(READ)                                                        \
			}                                                                          \
	}                                                                                          \
	TARGET(needs) static void update_##type(char *buffer, size_t size, long passes)            \
	{                                                                                          \
		type *half = (type *)(buffer + size / 2);                                          \
		while (passes--)                                                                   \
			for (volatile type *to = (type *)buffer, *from = half; to < half;          \
			     to += 8, from += 8) {                                                 \
				EIGHT(UPDATE)                                                      \
			}                                                                          \
	}

#define DEFINE(bits, plain, fused)                                                                 \
	typedef double double##bits __attribute__((vector_size(bits / 8), may_alias));             \
	typedef float float##bits __attribute__((vector_size(bits / 8)));                          \
	FLOP_KERNELS(double##bits, plain, fused)                                                   \
	FLOP_KERNELS(float##bits, plain, fused)                                                    \
	BYTE_KERNELS(double##bits, plain)
FLOP_KERNELS(double, "sse2", "fma")
FLOP_KERNELS(float, "sse2", "fma")
EACH_VECTOR(DEFINE)

struct flop_kernel flop_kernel(enum width width, enum precision precision,
			       enum arithmetic arithmetic)
{
#define PAIR(type, lanes, plain, fused)                                                            \
	{                                                                                          \
		{HAS(plain) ? plain_##type : NULL, (lanes)*CHAINS},                                \
		{                                                                                  \
			HAS(plain) && HAS(fused) ? fma_##type : NULL, 2 * (lanes)*CHAINS           \
		}                                                                                  \
	}
#define ROW(bits, plain, fused)                                                                    \
	{PAIR(double##bits, bits / 64, plain, fused), PAIR(float##bits, bits / 32, plain, fused)},
	const struct flop_kernel kernels[WIDTHS][PRECISIONS][ARITHMETICS] = {
		{PAIR(double, 1, "sse2", "fma"), PAIR(float, 1, "sse2", "fma")}, EACH_VECTOR(ROW)};
	return kernels[width][precision][arithmetic];
}

struct byte_kernel byte_kernel(enum access access)
{
	struct byte_kernel widest = {NULL, access == ACCESS_READ ? 1 : 1.5};
#define PREFER(bits, plain, fused)                                                                 \
	if (HAS(plain))                                                                            \
		widest.run = access == ACCESS_READ ? read_double##bits : update_double##bits;
	EACH_VECTOR(PREFER)
	return widest;
}
