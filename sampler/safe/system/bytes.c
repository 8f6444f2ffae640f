// Private copies of the few string functions that the sampler uses or the compiler emits.
// A sanitizer in the program replaces the C library's with ones that our helper thread cannot run,
// and that take our memory for uninitialised.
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

int strncmp(const char *a, const char *b, size_t size)
{
	for (; size && *a && *a == *b; size--)
		a++, b++;
	return size ? (unsigned char)*a - (unsigned char)*b : 0;
}

int strcmp(const char *a, const char *b)
{
	while (*a && *a == *b)
		a++, b++;
	return (unsigned char)*a - (unsigned char)*b;
}

char *strrchr(const char *string, int byte)
{
	for (size_t i = strlen(string) + 1; i--;)
		if (string[i] == (char)byte)
			return (char *)string + i;
	return NULL;
}

char *strstr(const char *string, const char *part)
{
	for (size_t length = strlen(part); strncmp(string, part, length) != 0; string++)
		if (!*string)
			return NULL;
	return (char *)string;
}
