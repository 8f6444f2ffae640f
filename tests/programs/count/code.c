// Code that comes, goes and changes.
#include "../harm/cases.h"
#include "kernel.h"

#include <dlfcn.h>
#include <stdint.h>
#include <sys/mman.h>

enum {
	PAGE = 4096,
	RX = PROT_READ | PROT_EXEC
};

KERNEL(afterwards);

CASE(libraries_in_turn)
{
	int reused = 0;
	void *last = NULL;
	for (int i = 0; i < 20; i++) {
		void *library = load(i % 2 ? "libsecond.so" : "libfirst.so");
		int (*answer)(void) = symbol(library, "answer");
		REQUIRE(answer() == 1 + i % 2);
		reused += answer == last;
		last = answer;
		dlclose(library);
		RUN(afterwards);
	}
	REQUIRE(reused);
	EXPECT_CALLS(first_kernel, 10);
	EXPECT_CALLS(later_kernel, 10);
}

int patched(void);
ASSEMBLY(patched, "mov $0, %eax\n ret");

static void protect(int protection)
{
	REQUIRE(!mprotect((void *)((uintptr_t)patched & -PAGE), 2 * PAGE, protection));
}

static void patch_and_call(int value)
{
	*((volatile char *)patched + 1) = (char)value;
	REQUIRE(patched() == value);
}

CASE(patched_code)
{
	REQUIRE(!patched());
	for (int i = 1; i < 10; i++) {
		protect(RX | PROT_WRITE);
		*((volatile char *)patched + 1) = (char)i;
		protect(RX);
		REQUIRE(patched() == i);
	}
}

// No system call comes between the changes.
CASE(writable_code)
{
	REQUIRE(!patched());
	protect(RX | PROT_WRITE);
	for (int i = 1; i < 20; i++) {
		spin(0.003);
		patch_and_call(i);
		patch_and_call(i + 50);
	}
}

CASE(generated_code)
{
	// 1: dec %rdi; jnz 1b; mov $0, %eax; ret
	static const unsigned char loop[] = {0x48, 0xff, 0xcf, 0x75, 0xfb, 0xb8, 0, 0, 0, 0, 0xc3};
	unsigned char *code = mmap(NULL, PAGE, RX | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	REQUIRE(code != MAP_FAILED);
	memcpy(code, loop, sizeof loop);
	struct stint stint = {.wanted_s = 0.3};
	for (int i = 0; stint_goes_on(&stint); i = (i + 1) % 100) {
		code[6] = i;
		REQUIRE(((int (*)(long))code)(1000000) == i);
	}
	work(0.3);
}
