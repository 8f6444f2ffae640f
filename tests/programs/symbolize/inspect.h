// What the symbolizer's tests share: opening a file that they built, and finding code in it.
#pragma once

#include <string.h>

#include "symbolize/symbolize.h"
#include "tests/support/support.h"

#define INPUTS "\"$PROGRAMS\"/symbolize"

static inline struct binary *open_binary(const char *path)
{
	g_autoptr(GError) error = NULL;
	struct binary *binary =
		binary_open(&(struct binary_identity){path, "", 0, 0}, NULL, &error);
	if (!binary)
		fail_msg("%s", error->message);
	return binary;
}

// The addresses of a file's functions, as nm has them, in ascending order. The caller frees them.
static inline GArray *function_addresses(const char *path)
{
	GArray *addresses = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	const char *list =
		must("nm --defined-only %s | awk '$2 ~ /^[tTW]$/ { print $1 }' | sort -u", path)
			.out;
	for (char *end; *list; list = end + 1) {
		uint64_t address = g_ascii_strtoull(list, &end, 16);
		g_array_append_val(addresses, address);
	}
	return addresses;
}

// Every instruction of a binary, whose symbols are those of the file `unstripped`.
static inline GArray *all_instructions(struct binary *binary, const char *unstripped)
{
	GArray *all = g_array_new(FALSE, FALSE, sizeof(struct code_instruction));
	g_autoptr(GArray) starts = function_addresses(unstripped);
	for (size_t i = 0; i < starts->len; i++) {
		struct code_place place =
			binary_resolve(binary, g_array_index(starts, uint64_t, i));
		g_autoptr(GArray) code = binary_disassemble(binary, place.symbol);
		g_array_append_vals(all, code->data, code->len);
	}
	return all;
}

static inline uint64_t address_of(const char *path, const char *symbol)
{
	const char *found =
		must("nm %s | awk '$3 == \"%s\" { print $1 }' | grep .", path, symbol).out;
	return g_ascii_strtoull(found, NULL, 16);
}

// Like line_of, but for the symbolizer's inputs, and quick enough to call for every check.
static inline int marked_line(const char *input, const char *marker)
{
	g_autofree char *contents = NULL;
	assert_true(g_file_get_contents(text("%s/tests/programs/symbolize/%s", SOURCE_DIR, input),
					&contents, NULL, NULL));
	const char *found = strstr(contents, text(" %s", marker));
	if (!found)
		fail_msg("no \"%s\" in %s", marker, input);
	int line = 1;
	for (const char *at = contents; at < found; at++)
		line += *at == '\n';
	return line;
}

// The place of the first call of mark() on a line of an input.
static inline struct code_place marked_call(struct binary *binary, const GArray *code,
					    const char *input, const char *marker)
{
	int line = marked_line(input, marker);
	size_t i = 0;
	const struct code_instruction *at = (const struct code_instruction *)code->data;
	while (i < code->len && !(at[i].line == line && g_str_has_suffix(at[i].file, input) &&
				  strstr(at[i].text, "<mark")))
		i++;
	if (i == code->len)
		fail_msg("no call at %s:%d (%s)", input, line, marker);
	return binary_resolve(binary, at[i].address);
}

static inline const struct source_frame *innermost(struct code_place place)
{
	return &place.frames[place.frame_count - 1];
}

static inline const char *or_none(const char *string)
{
	return string ? string : "(none)";
}
