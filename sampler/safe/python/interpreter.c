#include "sampler/safe/python/interpreter.h"

#include <string.h>

struct interpreter interpreter;

// Of the usual 64-bit builds, by offsetof from each version's headers.
// clang-format off
static const struct python_layout layouts[] = {
	{10, 32, 0,  8, 176, 24, 48, 0,  8, 24, 32, 96,  0, 40, 104, 112, 120,   0, 48, 72},
	{11, 40, 0, 16, 152,  0, 56, 8, 16, 48, 32, 56, 68, 72, 112, 128, 136, 184, 48, 72},
	{12, 40, 0, 72, 136,  0, 56, 0,  0,  8,  0, 56, 70, 68, 112, 128, 136, 192, 40, 56},
	{13,  0, 0,  0, 152, 72,  0, 0,  0,  8,  0, 56, 70, 68, 112, 128, 136, 200, 40, 56},
	{14,  0, 0,  0, 152, 72,  0, 0,  0,  8,  0, 56, 74, 68, 112, 128, 136, 208, 40, 56},
};
// clang-format on

// From 3.13 on, _PyRuntime begins with offsets for debuggers. These three change between releases.
static bool read_debug_offsets(struct python_layout *layout)
{
	enum {
		IS_FREE_THREADED = 2, // whose objects are laid out differently
		FIRST_INTERPRETER = 5,
		NEXT_INTERPRETER = 8,
		FIRST_THREAD
	};
	const uint64_t *words = (const uint64_t *)interpreter.runtime;
	layout->first_interpreter = words[FIRST_INTERPRETER];
	layout->next_interpreter = words[NEXT_INTERPRETER];
	layout->first_thread = words[FIRST_THREAD];
	return !words[IS_FREE_THREADED];
}

void interpreter_found(uint64_t runtime, uint32_t version)
{
	interpreter.runtime = runtime;
	STORE(interpreter.version, version);
	for (size_t i = 0; i < LENGTH(layouts); i++)
		if (version >> 16 == (3U << 8 | layouts[i].minor)) {
			interpreter.layout = layouts[i];
			STORE(interpreter.is_known,
			      layouts[i].first_interpreter ||
				      read_debug_offsets(&interpreter.layout));
		}
}

static bool is_readable(struct python_reader *reader, uint64_t address)
{
	uint64_t page = address & -SMALLEST_PAGE;
	uint64_t *known = &reader->pages[page / SMALLEST_PAGE % LENGTH(reader->pages)];
	if (page && *known == page)
		return true;
	*known = sys_readable(page, 1) ? page : 0;
	return *known;
}

bool python_read(struct python_reader *reader, void *to, uint64_t address, size_t size)
{
	if (!reader->is_direct)
		return address && sys_copy(to, address, size);
	if (!is_readable(reader, address) || !is_readable(reader, address + size - 1))
		return false;
	memcpy(to, (const void *)address, size);
	return true;
}

uint64_t python_word(struct python_reader *reader, uint64_t address)
{
	uint64_t word = 0;
	return python_read(reader, &word, address, sizeof word) ? word : 0;
}
