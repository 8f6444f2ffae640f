// What the tests of AArch64's decoders share: the cross tools, and a large body of code.
#pragma once

#include "symbolize/instructions/decode.h"
#include "tests/support/support.h"

#define CROSS_GCC "aarch64-linux-gnu-gcc"
#define CROSS_CLANG "clang --target=aarch64-linux-gnu"

static inline void skip_unless_cross_tools(void)
{
	skip_unless("command -v " CROSS_GCC " && command -v clang",
		    "needs gcc and clang for AArch64");
	skip_unless("/sbin/ldconfig -p | grep libLLVM", "needs libLLVM");
}

// The paths of the C and maths libraries, and of loops that each compiler made for NEON and SVE.
static inline const char *const *real_code(void)
{
	static const char *const paths[] = {"libc.so.6", "libm.so.6", "gcc.so", "clang.so", NULL};
	skip_unless_cross_tools();
	must("for name in libc.so.6 libm.so.6; do cp $(" CROSS_GCC
	     " -print-file-name=$name) .; done");
	for (int i = 0; i < 2; i++)
		must("for arch in 8-a 8.5-a+sve2; do "
		     "%s -Ofast -march=armv$arch -c \"$PROGRAMS\"/symbolize/kernels.c -o $arch.o "
		     "|| exit; done; " CROSS_GCC " -shared -nostdlib -Wl,-z,muldefs 8*.o -o %s",
		     i ? CROSS_CLANG : CROSS_GCC, paths[2 + i]);
	return paths;
}

// The path of a file whose code is `count` random words, always the same.
static inline const char *random_code(int count)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	g_autoptr(GString) source = g_string_new(NULL);
	for (int i = 0; i < count; i++)
		g_string_append_printf(source, ".inst %#x\n", g_rand_int(random));
	write_file("random.s", source->str);
	must(CROSS_GCC " -shared -nostdlib random.s -o random.so");
	return "random.so";
}

// The instructions of a file's .text. The caller frees them.
static inline GArray *decode_text(const struct elf_file *file)
{
	GElf_Shdr header;
	assert_non_null(elf_file_section(file, ".text", &header));
	GArray *code = decode_range(file, header.sh_addr, header.sh_addr + header.sh_size);
	assert_int_equal(code->len, header.sh_size / 4);
	return code;
}
