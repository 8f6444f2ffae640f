// Private copies of the few string functions that signal-safe code uses or the compiler emits.
// A sanitizer in the program replaces the C library's with ones that our helper thread cannot run.
#include <stddef.h>

// Keeps the compiler from turning a loop back into a call of the function that holds it.
#define KEEP_LOOP() __asm__ volatile("" ::: "memory")
#pragma GCC visibility push(hidden)

void *memcpy(void *to, const void *from, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		((char *)to)[i] = ((const char *)from)[i];
		KEEP_LOOP();
	}
	return to;
}

void *memset(void *to, int byte, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		((char *)to)[i] = (char)byte;
		KEEP_LOOP();
	}
	return to;
}

int memcmp(const void *a, const void *b, size_t size)
{
	const unsigned char *left = a, *right = b;
	for (size_t i = 0; i < size; i++)
		if (left[i] != right[i])
			return left[i] - right[i];
	return 0;
}

size_t strlen(const char *string)
{
	size_t length = 0;
	for (; string[length]; length++)
		KEEP_LOOP();
	return length;
}
