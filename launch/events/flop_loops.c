#include "launch/events/flop_loops.h"

#include <string.h>

enum {
	STEPS = FLOP_LOOP_STEPS
};

// In assembly, so that no compiler changes what is done. `one` is 1 in every lane; an FMA, which is
// two flops, adds 1 x 2.
#define LOOP(name, attribute, type, bytes, constraint, instruction)                                \
	attribute static double name(void)                                                         \
	{                                                                                          \
		typedef type vector __attribute__((vector_size(bytes)));                           \
		vector sum = {0}, one = sum + 1, two = sum + 2;                                    \
		for (int i = 0; i < STEPS; i++)                                                    \
			__asm__ volatile(instruction                                               \
					 : "+" constraint(sum)                                     \
					 : constraint(one), constraint(two));                      \
		double total = 0;                                                                  \
		for (size_t lane = 0; lane < (bytes) / sizeof(type); lane++)                       \
			total += sum[lane];                                                        \
		return total;                                                                      \
	}

#if defined(__x86_64__)

LOOP(scalar_double, , double, 16, "x", "addsd %1, %0")
LOOP(scalar_single, , float, 16, "x", "addss %1, %0")
LOOP(double_128, , double, 16, "x", "addpd %1, %0")
LOOP(single_128, , float, 16, "x", "addps %1, %0")
LOOP(double_256, __attribute__((target("avx,fma"))), double, 32, "x", "vfmadd231pd %1, %2, %0")
LOOP(single_256, __attribute__((target("avx,fma"))), float, 32, "x", "vaddps %1, %0, %0")
LOOP(double_512, __attribute__((target("avx512f"))), double, 64, "v", "vaddpd %1, %0, %0")
LOOP(single_512, __attribute__((target("avx512f"))), float, 64, "v", "vfmadd231ps %1, %2, %0")

// Some 32 flops a cycle. An AMD counter adds at most 15, unless the kernel pairs it with a second.
__attribute__((target("avx,fma"))) static double dense_256(void)
{
	typedef float vector __attribute__((vector_size(32)));
	vector sums[8] = {0}, one = sums[0] + 1, two = sums[0] + 2;
	for (int i = 0; i < STEPS; i++)
		__asm__ volatile(
			".irp sum, %0, %1, %2, %3, %4, %5, %6, %7; vfmadd231ps %8, %9, \\sum; .endr"
			: "+x"(sums[0]), "+x"(sums[1]), "+x"(sums[2]), "+x"(sums[3]), "+x"(sums[4]),
			  "+x"(sums[5]), "+x"(sums[6]), "+x"(sums[7])
			: "x"(one), "x"(two));
	double total = 0;
	for (int lane = 0; lane < 8 * 8; lane++)
		total += sums[lane / 8][lane % 8];
	return total;
}

size_t flop_loops_find(struct flop_loop loops[MOST_FLOP_LOOPS])
{
	static const struct flop_loop all[MOST_FLOP_LOOPS] = {
		{"scalar double", STEPS, scalar_double, 0},
		{"scalar single", STEPS, scalar_single, 0},
		{"128-bit double", 2 * STEPS, double_128, 128},
		{"128-bit single", 4 * STEPS, single_128, 128},
		{"256-bit double FMA", 8 * STEPS, double_256, 256},
		{"256-bit single", 8 * STEPS, single_256, 256},
		{"dense 256-bit single FMA", 8 * 16 * STEPS, dense_256, 256},
		{"512-bit double", 8 * STEPS, double_512, 512},
		{"512-bit single FMA", 32 * STEPS, single_512, 512}};
	memcpy(loops, all, sizeof all);
	return __builtin_cpu_supports("avx512f") ? 9 : __builtin_cpu_supports("fma") ? 7 : 4;
}

unsigned scalable_vector_bits(void)
{
	return 0;
}

const char *cpu_vendor(void)
{
	return __builtin_cpu_is("intel") ? "intel" : __builtin_cpu_is("amd") ? "amd" : "";
}

#elif defined(__aarch64__)

#include <sys/prctl.h>

LOOP(scalar_double, , double, 16, "w", "fadd %d0, %d0, %d1")
LOOP(single_128, , float, 16, "w", "fadd %0.4s, %0.4s, %1.4s")
LOOP(double_128, , double, 16, "w", "fmla %0.2d, %1.2d, %2.2d")

static double double_scalable(void)
{
	double total;
	long steps = STEPS;
	__asm__ volatile(".arch_extension sve\n"
			 "ptrue p0.d; mov z0.d, #0; fmov z1.d, #1.0; fmov z2.d, #2.0\n"
			 "1: fmla z0.d, p0/m, z1.d, z2.d; subs %1, %1, #1; b.ne 1b\n"
			 "faddv d0, p0, z0.d; fmov %0, d0"
			 : "=r"(total), "+r"(steps)
			 :
			 : "v0", "v1", "v2", "cc");
	return total;
}

size_t flop_loops_find(struct flop_loop loops[MOST_FLOP_LOOPS])
{
	unsigned bits = scalable_vector_bits();
	const struct flop_loop all[] = {
		{"scalar double", STEPS, scalar_double, 0},
		{"Neon single", 4 * STEPS, single_128, 128},
		{"Neon double FMA", 4 * STEPS, double_128, 128},
		{"SVE double FMA", bits / 32.0 * STEPS, double_scalable, bits}};
	memcpy(loops, all, sizeof all);
	return bits ? 4 : 3;
}

unsigned scalable_vector_bits(void)
{
	int length = prctl(PR_SVE_GET_VL);
	return length < 0 ? 0 : 8 * (length & PR_SVE_VL_LEN_MASK);
}

const char *cpu_vendor(void)
{
	return "arm";
}

#endif
