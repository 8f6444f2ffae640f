// Bounded strings and numbers, where stdio and the locale are out of reach. Signal-safe.
#pragma once

#include "format/raw.h"

#include <stdint.h>
#include <string.h>

// These cut what does not fit.
static inline void text_append(char *text, size_t size, const char *tail)
{
	size_t used = strlen(text), length = strlen(tail);
	if (length > size - used - 1)
		length = size - used - 1;
	memcpy(text + used, tail, length);
	text[used + length] = '\0';
}

static inline void text_append_file_name(char *text, size_t size, const char *name)
{
	char *added = text + strlen(text);
	for (text_append(text, size, name); *added; added++)
		if (*added == '/')
			*added = '_';
}

static inline void text_append_digits(char *text, size_t size, uint64_t number, unsigned base)
{
	char digits[21] = {0}, *first = digits + 20;
	do
		*--first = "0123456789abcdef"[number % base];
	while (number /= base);
	text_append(text, size, first);
}

static inline void text_append_number(char *text, size_t size, uint64_t number)
{
	text_append_digits(text, size, number, 10);
}

// A key for a map, and so never 0.
static inline uint64_t text_key(uint64_t seed, const char *text)
{
	for (; *text; text++)
		seed = raw_mix(seed << 8 ^ seed >> 56 ^ (uint8_t)*text);
	return seed | 1;
}

// Reads a number and steps over the character after it.
static inline uint64_t text_take_number(const char **text)
{
	uint64_t number = 0;
	for (; **text >= '0' && **text <= '9'; ++*text)
		number = number * 10 + (**text - '0');
	*text += **text != '\0';
	return number;
}

// Reads up to the next space and steps over it.
static inline void text_take_word(const char **text, char *word, size_t size)
{
	size_t length = 0;
	for (; **text && **text != ' '; ++*text)
		if (length < size - 1)
			word[length++] = **text;
	word[length] = '\0';
	*text += **text != '\0';
}
