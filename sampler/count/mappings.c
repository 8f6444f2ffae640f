#include "sampler/count/mappings.h"

#include "sampler/safe/system/sys.h"

#include <fcntl.h>

// "start-end rwxp offset device inode path"
struct line {
	uint64_t bounds[2];
	unsigned field;
	uint32_t permissions; // its four letters
	bool has_path;
};

static void take(struct line *line, char letter)
{
	if (letter == ' ' || (letter == '-' && !line->field))
		line->field++;
	else if (line->field < 2)
		line->bounds[line->field] = 16 * line->bounds[line->field] +
					    (letter <= '9' ? letter - '0' : letter - 'a' + 10);
	else if (line->field == 2)
		line->permissions = line->permissions << 8 | (uint8_t)letter;
	line->has_path |= letter == '/';
}

// Its bounds are 0 if there is none, or the list cannot be read.
static struct line first_ending_after(uint64_t address)
{
	static char text[4096];
	struct line line = {0};
	bool is_found = false;
	long file = sys(SYS_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
	for (long size; !is_found && (size = sys(SYS_read, file, text, sizeof text)) > 0;)
		for (long i = 0; !is_found && i < size; i++)
			if (text[i] != '\n')
				take(&line, text[i]);
			else if (address < line.bounds[1])
				is_found = true;
			else
				line = (struct line){0};
	sys(SYS_close, file);
	return is_found ? line : (struct line){0};
}

static bool is_read_only_code(struct line line)
{
	return line.permissions == ('r' << 24 | '-' << 16 | 'x' << 8 | 'p');
}

bool mappings_hold_sealed_code(uint64_t start, uint64_t end)
{
	struct line line = first_ending_after(start);
	return start >= line.bounds[0] && end <= line.bounds[1] && !line.has_path &&
	       is_read_only_code(line);
}

bool mappings_are_read_only(uint64_t start, uint64_t end)
{
	for (struct line line; start < end; start = line.bounds[1]) {
		line = first_ending_after(start);
		if (!is_read_only_code(line))
			return false;
	}
	return true;
}
