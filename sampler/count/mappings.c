#include "sampler/count/mappings.h"

#include "sampler/safe/sys.h"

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

static struct line first_ending_after(long file, uint64_t address)
{
	static char text[4096];
	struct line line = {0};
	for (long size; (size = sys(SYS_read, file, text, sizeof text)) > 0;)
		for (long i = 0; i < size; i++)
			if (text[i] != '\n')
				take(&line, text[i]);
			else if (address < line.bounds[1])
				return line;
			else
				line = (struct line){0};
	return (struct line){0};
}

bool mappings_hold_sealed_code(uint64_t start, uint64_t end)
{
	long file = sys(SYS_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
	if (file < 0)
		return false;
	struct line line = first_ending_after(file, start);
	sys(SYS_close, file);
	return start >= line.bounds[0] && end <= line.bounds[1] && !line.has_path &&
	       line.permissions == ('r' << 24 | '-' << 16 | 'x' << 8 | 'p');
}
