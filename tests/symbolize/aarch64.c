// AArch64 code: what each class of instruction counts for, its text, and its flow against
// objdump's.
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/programs/symbolize/aarch64.h"
#include "tests/programs/symbolize/inspect.h"

static struct binary *assemble(const char *body)
{
	skip_unless_cross_tools();
	write_file("a.s", text(".globl f; .type f, %%function; f:\n%s\n.size f, . - f\n", body));
	must(CROSS_GCC " -march=armv8.6-a+sve2+fp16 -shared -nostdlib a.s -o app");
	return open_binary("app");
}

// A case is an instruction, a comment sign, and what `describe` says of it. SVE has 256 bits.
static void check(const char *(*describe)(const struct operation *), const char *cases)
{
	struct binary *binary = assemble(cases);
	binary_set_vector_bits(binary, 256);
	uint64_t address = address_of("app", "f");
	g_auto(GStrv) lines = g_strsplit(cases, "\n", -1);
	for (char **line = lines; *line; line++, address += 4) {
		struct operation operation;
		assert_true(binary_operation(binary, address, &operation));
		assert_string_equal(text("%.*s//%s", (int)strcspn(*line, "\t") + 1, *line,
					 describe(&operation)),
				    *line);
	}
	binary_close(binary);
}

static const char *unless_zero(const char *name, int value)
{
	return value ? text(" %s %d", name, value) : "";
}

static const char *work_of(const struct operation *o)
{
	return text("%s%s%s%s%s%s%s", unless_zero("flops", o->flops),
		    unless_zero("of", o->precision), unless_zero("in", o->vector_bits),
		    unless_zero("divides", o->divides), unless_zero("roots", o->roots),
		    unless_zero("loads", o->loaded), unless_zero("stores", o->stored));
}

static void arithmetic_counts_once_a_lane_and_fused_twice(void **state G_GNUC_UNUSED)
{
	check(work_of, "fadd d0, d1, d2\t// flops 1 of 64\n"
		       "fnmul s0, s1, s2\t// flops 1 of 32\n"
		       "fmadd d0, d1, d2, d3\t// flops 2 of 64\n"
		       "fmla d0, d1, v2.d[1]\t// flops 2 of 64\n"
		       "fsqrt d0, d1\t// flops 1 of 64 roots 1\n"
		       "faddp d0, v1.2d\t// flops 1 of 64\n"
		       "fsub v0.2s, v1.2s, v2.2s\t// flops 2 of 32 in 64\n"
		       "fmul v0.8h, v1.8h, v2.8h\t// flops 8 of 16 in 128\n"
		       "fmla v0.4s, v1.4s, v2.s[3]\t// flops 8 of 32 in 128\n"
		       "fcmla v0.2d, v1.2d, v2.2d, #90\t// flops 4 of 64 in 128\n"
		       "fdiv v0.2d, v1.2d, v2.2d\t// flops 2 of 64 in 128 divides 2\n"
		       "fmaxnmv s0, v1.4s\t// flops 3 of 32 in 128\n"
		       "fadd z0.d, p0/m, z0.d, #1.0\t// flops 4 of 64 in 256\n"
		       "fmad z0.s, p0/m, z1.s, z2.s\t// flops 16 of 32 in 256\n"
		       "fdivr z0.d, p0/m, z0.d, z1.d\t// flops 4 of 64 in 256 divides 4\n"
		       "fadda d0, p0, d0, z1.d\t// flops 4 of 64 in 256\n"
		       "faddv d0, p0, z1.d\t// flops 3 of 64 in 256");
}

static void what_only_looks_like_arithmetic_is_none(void **state G_GNUC_UNUSED)
{
	check(work_of, "fneg d0, d1\t//\n"
		       "fcmpe d0, d1\t//\n"
		       "fcvtzs x0, d1\t//\n"
		       "frintm v0.2d, v1.2d\t//\n"
		       "mla v0.4s, v1.4s, v2.4s\t//\n"
		       "sdiv x0, x1, x2\t//\n"
		       "fcmgt p0.d, p1/z, z0.d, z1.d\t//\n"
		       "prfm pldl1keep, [x0]\t//\n"
		       "prfd pldl1keep, p0, [x0, z0.d, lsl #3]\t//");
}

static void bytes_are_those_of_all_lanes_in_memory(void **state G_GNUC_UNUSED)
{
	check(work_of, "ldrsh x0, [x1]\t// loads 2\n"
		       "ldpsw x0, x1, [x2]\t// loads 8\n"
		       "stp q0, q1, [x0], #32\t// stores 32\n"
		       "ldaddal w0, w1, [x2]\t// loads 4 stores 4\n"
		       "ld3 {v0.2d - v2.2d}, [x0]\t// loads 48\n"
		       "ld1r {v0.4s}, [x0]\t// loads 4\n"
		       "st1 {v0.d}[1], [x0]\t// stores 8\n"
		       "ld1d {z0.d}, p0/z, [x0, x1, lsl #3]\t// loads 32\n"
		       "ld1sw {z0.d}, p0/z, [x0]\t// loads 16\n"
		       "ld1rd {z0.d}, p0/z, [x0]\t// loads 8\n"
		       "ld1w {z0.s}, p0/z, [x0, z1.s, sxtw #2]\t// loads 32\n"
		       "st4d {z0.d - z3.d}, p0, [x0]\t// stores 128\n"
		       "str p0, [sp]\t// stores 4");
}

static const char *names_of(const char *role, uint64_t registers)
{
	const char *names = registers ? text(" %s", role) : "";
	for (int i = 0; i < 64; i++)
		if (registers >> i & 1)
			names = text("%s %c%d", names, i < OPERATION_FIRST_VECTOR ? 'x' : 'v',
				     i % 32);
	return names;
}

static const char *dataflow_of(const struct operation *o)
{
	static const char *const kinds[OPERATION_KINDS] = {
		"other", "move", "add", "extreme", "multiply", "fused", "divide", "imul", "idiv"};
	return text(" %s%s%s%s%s%s", kinds[o->kind], names_of("of", o->reads),
		    names_of("at", o->address_reads), names_of("to", o->writes),
		    names_of("adds", o->addends), names_of("advances", o->advances));
}

static void registers_have_their_roles(void **state G_GNUC_UNUSED)
{
	check(dataflow_of, "fadd d0, d0, d1\t// add of v0 v1 to v0 adds v0 v1\n"
			   "fadd d0, d0, d0\t// add of v0 to v0\n"
			   "fsub d0, d1, d0\t// add of v0 v1 to v0 adds v1\n"
			   "fmadd d0, d1, d2, d3\t// fused of v1 v2 v3 to v0 adds v3\n"
			   "fmadd d0, d0, d2, d0\t// fused of v0 v2 to v0\n"
			   "fmla v0.2d, v1.2d, v2.2d\t// fused of v0 v1 v2 to v0 adds v0\n"
			   "fmad z0.d, p0/m, z1.d, z2.d\t// fused of v0 v1 v2 to v0 adds v2\n"
			   "fmaxnm d0, d0, d1\t// extreme of v0 v1 to v0\n"
			   "fcmp d0, d1\t// other of v0 v1\n"
			   "movi v0.2d, #0\t// move to v0\n"
			   "madd x0, x1, x2, x3\t// imul of x1 x2 x3 to x0 adds x3\n"
			   "udiv w0, w1, w2\t// idiv of x1 x2 to x0\n"
			   "incd x3\t// other of x3 to x3 adds x3\n"
			   "ldr d0, [x1], #8\t// move at x1 to v0 advances x1\n"
			   "str xzr, [sp, x2, lsl #3]\t// move at x2 x31\n"
			   "ld2 {v31.2d, v0.2d}, [x0]\t// move at x0 to v0 v31\n"
			   "st1d {z0.d}, p0, [x0, z1.d]\t// move of v0 at x0 v1");
}

static const char *elements_of(const struct operation *o)
{
	return text("%s%s", unless_zero("reads", o->read_element),
		    unless_zero("writes", o->written_element));
}

static void elements_are_told_only_where_they_are_certain(void **state G_GNUC_UNUSED)
{
	check(elements_of, "fadd v0.2s, v1.2s, v2.2s\t// reads 4 writes 4\n"
			   "fcvtl v0.2d, v1.2s\t// reads 4 writes 8\n"
			   "ld1sw {z0.d}, p0/z, [x0]\t// reads 4 writes 8\n"
			   "ld2 {v0.4s, v1.4s}, [x0]\t// reads 8 writes 4\n"
			   "ldr d0, [x0]\t//\n"
			   "st1 {v0.16b}, [x0]\t//\n"
			   "mov v0.d[1], v1.d[0]\t//\n"
			   "and v0.16b, v1.16b, v2.16b\t//");
}

static const char *listing_of(struct binary *binary)
{
	g_autoptr(GArray) code = all_instructions(binary, "app");
	const char *listing = "";
	for (guint i = 0; i < code->len; i++) {
		const struct code_instruction *at =
			&g_array_index(code, struct code_instruction, i);
		listing = text("%s%d %s\n", listing, at->loop_depth, at->text);
	}
	return listing;
}

#define LOOP "fmla z0.d, p0/m, z1.d, z2.d; bl puts; cbnz x0, f; ret"

static void text_has_the_addresses_and_names_of_targets(void **state G_GNUC_UNUSED)
{
	struct binary *binary = assemble(LOOP);
	const char *listing = listing_of(binary);
	assert_contains(listing, "1 fmla z0.d, p0/m, z1.d, z2.d\n1 bl 0x");
	assert_contains(listing, text("1 cbnz x0, %#" PRIx64 "\n0 ret\n", address_of("app", "f")));
	assert_contains(listing, "<puts");
	assert_null(binary_problem(binary));
	binary_close(binary);
}

// The library is looked for once in a process, so this has one of its own.
static void without_llvm_loops_remain_and_the_lack_is_told(void **state G_GNUC_UNUSED)
{
	binary_close(assemble(LOOP));
	const char *told = must("SAMPLE_LLVM=libm.so.6 /proc/%d/exe --list", getpid()).out;
	assert_contains(told, "SAMPLE_LLVM names no libLLVM");
	assert_contains(told, "1 .inst 0x65e20020\n");
	assert_contains(told, "0 .inst 0xd65f03c0\n");
}

static void flow_is_that_of_objdump(void **state G_GNUC_UNUSED)
{
	const char *path = "libc.so.6";
	skip_unless_cross_tools();
	must("cp $(" CROSS_GCC " -print-file-name=%s) .", path);
	const char *expected = must("aarch64-linux-gnu-objdump -d -j .text --no-show-raw-insn %s | "
				    "sed 's| *[<].*||' | awk '"
				    "$2 ~ /^(b|bl|b\\...|[ct]bn?z)$/ { print $1, $NF } $2 ~ "
				    "/^(ret|br|blr)$/ { print $1, 0 }'",
				    path)
				       .out;
	struct elf_file *file = elf_file_open(path, NULL);
	g_autoptr(GArray) code = decode_text(file);
	g_autoptr(GString) found = g_string_new(NULL);
	for (guint i = 0; i < code->len; i++) {
		const struct instruction *at = &g_array_index(code, struct instruction, i);
		if (at->flow != FLOW_NEXT && at->flow != FLOW_TRAP)
			g_string_append_printf(found, "%" PRIx64 ": %" PRIx64 "\n", at->address,
					       at->target);
	}
	elf_file_close(file);
	write_file("expected", expected);
	write_file("found", found->str);
	must("test -s found && cmp expected found");
}

int main(int argc, char **argv)
{
	if (argc > 1 && strcmp(argv[1], "--list") == 0) {
		struct binary *binary = open_binary("app");
		printf("%s\n%s", binary_problem(binary), listing_of(binary));
		binary_close(binary);
		return 0;
	}
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(arithmetic_counts_once_a_lane_and_fused_twice),
		SCRATCH_TEST(what_only_looks_like_arithmetic_is_none),
		SCRATCH_TEST(bytes_are_those_of_all_lanes_in_memory),
		SCRATCH_TEST(registers_have_their_roles),
		SCRATCH_TEST(elements_are_told_only_where_they_are_certain),
		SCRATCH_TEST(text_has_the_addresses_and_names_of_targets),
		SCRATCH_TEST(without_llvm_loops_remain_and_the_lack_is_told),
		SCRATCH_TEST(flow_is_that_of_objdump),
	};
	return RUN_TESTS(tests, argc, argv);
}
