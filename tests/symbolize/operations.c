// What each class of x86-64 instruction counts for, from the assembler's bytes.
#include "symbolize/instructions/operation.h"
#include "tests/support/support.h"

struct expectation {
	const char *instruction;
	int flops, precision, vector_bits, loaded, stored, divides, roots;
};

static GBytes *assemble(const struct expectation *cases)
{
	skip_unless("[ $(uname -m) = x86_64 ]", "needs an assembler for x86-64");
	g_autoptr(GString) source = g_string_new(NULL);
	for (; cases->instruction; cases++)
		g_string_append_printf(source, "%s\n", cases->instruction);
	write_file("code.s", source->str);
	must("as code.s -o code.o && objcopy -O binary -j .text code.o code");
	char *bytes;
	size_t size;
	assert_true(g_file_get_contents("code", &bytes, &size, NULL));
	return g_bytes_new_take(bytes, size);
}

static const char *describe(struct expectation e)
{
	return text("%s: %d flops of %d bits in %d, %d B loaded, %d stored, %d divides, %d roots",
		    e.instruction, e.flops, e.precision, e.vector_bits, e.loaded, e.stored,
		    e.divides, e.roots);
}

static void check(const struct expectation *cases)
{
	g_autoptr(GBytes) code = assemble(cases);
	size_t size, at = 0;
	const uint8_t *bytes = g_bytes_get_data(code, &size);
	for (struct operation o; cases->instruction; cases++, at += o.size) {
		assert_true(operation_decode_x86_64(bytes + at, size - at, at, &o));
		assert_string_equal(describe((struct expectation){
					    cases->instruction, o.flops, o.precision, o.vector_bits,
					    o.loaded, o.stored, o.divides, o.roots}),
				    describe(*cases));
	}
	assert_int_equal(at, size);
}

#define CHECK(...) check((const struct expectation[]){__VA_ARGS__, {0}})

static void arithmetic_counts_once_a_lane(void **state G_GNUC_UNUSED)
{
	CHECK({"faddp", 1, 80, 0, 0, 0, 0, 0}, {"fmull (%rax)", 1, 80, 0, 8, 0, 0, 0},
	      {"fidivrl (%rax)", 1, 80, 0, 4, 0, 1, 0}, {"fsqrt", 1, 80, 0, 0, 0, 0, 1},
	      {"addss %xmm0,%xmm1", 1, 32, 0, 0, 0, 0, 0},
	      {"subsd (%rax),%xmm1", 1, 64, 0, 8, 0, 0, 0},
	      {"mulps %xmm0,%xmm1", 4, 32, 128, 0, 0, 0, 0},
	      {"divpd (%rax),%xmm1", 2, 64, 128, 16, 0, 2, 0},
	      {"haddpd %xmm0,%xmm1", 2, 64, 128, 0, 0, 0, 0},
	      {"addsubps %xmm0,%xmm1", 4, 32, 128, 0, 0, 0, 0},
	      {"maxsd %xmm0,%xmm1", 1, 64, 0, 0, 0, 0, 0},
	      {"rsqrtps %xmm0,%xmm1", 4, 32, 128, 0, 0, 0, 0},
	      {"vsqrtsd %xmm0,%xmm1,%xmm1", 1, 64, 0, 0, 0, 0, 1},
	      {"vsqrtps %ymm0,%ymm1", 8, 32, 256, 0, 0, 0, 8},
	      {"vdivpd %zmm0,%zmm1,%zmm2", 8, 64, 512, 0, 0, 8, 0},
	      {"vrcp14pd %ymm0,%ymm1", 4, 64, 256, 0, 0, 0, 0},
	      {"vaddpd {rn-sae},%zmm0,%zmm1,%zmm2", 8, 64, 512, 0, 0, 0, 0},
	      {"vaddsd {rn-sae},%xmm0,%xmm1,%xmm2", 1, 64, 0, 0, 0, 0, 0},
	      {".byte 0x62,0xf5,0x74,0x48,0x58,0xd0 # vaddph", 32, 16, 512, 0, 0, 0, 0});
}

static void fused_arithmetic_counts_twice(void **state G_GNUC_UNUSED)
{
	CHECK({"vfmadd231sd %xmm0,%xmm1,%xmm2", 2, 64, 0, 0, 0, 0, 0},
	      {"vfnmsub132ps (%rax),%ymm1,%ymm2", 16, 32, 256, 32, 0, 0, 0},
	      {"vfmaddsub213pd %zmm0,%zmm1,%zmm2", 16, 64, 512, 0, 0, 0, 0},
	      {"vfmaddpd %ymm0,%ymm1,%ymm2,%ymm3", 8, 64, 256, 0, 0, 0, 0},
	      {"dpps $255,%xmm0,%xmm1", 8, 32, 128, 0, 0, 0, 0});
}

static void masked_lanes_count(void **state G_GNUC_UNUSED)
{
	CHECK({"vmulps %zmm0,%zmm1,%zmm2{%k1}{z}", 16, 32, 512, 0, 0, 0, 0},
	      {"vmovupd (%rax),%zmm2{%k1}", 0, 0, 0, 64, 0, 0, 0},
	      {"vmovupd %zmm2,(%rax){%k1}", 0, 0, 0, 0, 64, 0, 0},
	      {"vmaskmovpd %ymm0,%ymm1,(%rax)", 0, 0, 0, 0, 32, 0, 0});
}

static void what_only_looks_like_arithmetic_is_none(void **state G_GNUC_UNUSED)
{
	CHECK({.instruction = "xorpd %xmm0,%xmm1"}, {.instruction = "ucomisd %xmm0,%xmm1"},
	      {.instruction = "cvtsi2sd %rax,%xmm1"}, {.instruction = "roundsd $1,%xmm0,%xmm1"},
	      {.instruction = "pmaxsd %xmm0,%xmm1"}, {.instruction = "vpminsd %ymm0,%ymm1,%ymm2"},
	      {.instruction = "vpaddd %zmm0,%zmm1,%zmm2"}, {.instruction = "idiv %rcx"},
	      {.instruction = "fchs"}, {.instruction = "fxch"}, {.instruction = "lea 8(%rax),%rbx"},
	      {.instruction = "nopw 0(%rax,%rax,1)"}, {.instruction = "prefetcht0 (%rax)"},
	      {.instruction = "prefetchw (%rax)"}, {.instruction = "clflush (%rax)"});
}

static void bytes_are_those_that_operands_name(void **state G_GNUC_UNUSED)
{
	CHECK({"addl $1,(%rax)", 0, 0, 0, 4, 4, 0, 0}, {"push %rbp", 0, 0, 0, 0, 8, 0, 0},
	      {"call *(%rax)", 0, 0, 0, 8, 8, 0, 0}, {"ret", 0, 0, 0, 8, 0, 0, 0},
	      {"fstpt (%rax)", 0, 0, 0, 0, 10, 0, 0}, {"rep movsq", 0, 0, 0, 8, 8, 0, 0},
	      {"vbroadcastsd (%rax),%ymm0", 0, 0, 0, 8, 0, 0, 0},
	      {"vaddps (%rax){1to16},%zmm0,%zmm1", 16, 32, 512, 4, 0, 0, 0},
	      {"vgatherdpd %ymm0,(%rax,%xmm1,8),%ymm2", 0, 0, 0, 32, 0, 0, 0},
	      {"vgatherdpd %xmm0,(%rax,%xmm1,8),%xmm2", 0, 0, 0, 16, 0, 0, 0},
	      {"vgatherqps %xmm0,(%rax,%xmm1,4),%xmm2", 0, 0, 0, 8, 0, 0, 0},
	      {"vpgatherdd (%rax,%zmm1,4),%zmm2{%k1}", 0, 0, 0, 64, 0, 0, 0},
	      {"vscatterqps %ymm2,(%rax,%zmm1,4){%k1}", 0, 0, 0, 0, 32, 0, 0});
}

static void a_cut_instruction_is_none(void **state G_GNUC_UNUSED)
{
	const uint8_t back[] = {0x0f, 0x85, 0xf0, 0xff, 0xff, 0xff}; // jne .-10
	struct operation operation;
	assert_false(operation_decode_x86_64(back, sizeof back - 1, 100, &operation));
	assert_true(operation_decode_x86_64(back, sizeof back, 100, &operation));
	assert_true(operation.is_branch);
	assert_int_equal(operation.target, 90);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(arithmetic_counts_once_a_lane),
		SCRATCH_TEST(fused_arithmetic_counts_twice),
		SCRATCH_TEST(masked_lanes_count),
		SCRATCH_TEST(what_only_looks_like_arithmetic_is_none),
		SCRATCH_TEST(bytes_are_those_that_operands_name),
		SCRATCH_TEST(a_cut_instruction_is_none),
	};
	return RUN_TESTS(tests, argc, argv);
}
