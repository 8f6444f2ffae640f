#include "sampler/safe/python/lines.h"

#include "format/raw.h"

#include <string.h>

enum {
	// Offsets in any object, in a type, in bytes and strings.
	OBJECT_TYPE = 8,
	OBJECT_SIZE = 16,
	TYPE_NAME = 24,
	BYTES_TEXT = 32,
	STRING_STATE = 32,

	CODE_HEAD = 144, // bytes that hold all the fields that we read
	LONGEST_TEXT = 1024,
	MOST_INSTRUCTIONS = 1 << 20
};

struct instruction {
	uint64_t key;
	int64_t index; // in units of two bytes; -1 before the first
	uint8_t code[CODE_HEAD];
};

static struct pool lines;
static struct map by_instruction, by_hash;
static struct strings texts;

// The rest runs under the lock of frames.c, until python_line_at.
static struct python_reader copier;

static char *put_utf8(char *to, uint32_t point)
{
	// Python keeps each byte of a file name that is not UTF-8 as one of these.
	bool is_byte = point < 0x80 || (point >= 0xdc80 && point <= 0xdcff);
	int more = is_byte ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
	*to++ = (char)((more ? 0xff80 >> more : 0) | point >> 6 * more);
	while (more--)
		*to++ = (char)(0x80 | (point >> 6 * more & 0x3f));
	return to;
}

static bool read_string(char text[LONGEST_TEXT], uint64_t string)
{
	static uint8_t units[4 * LONGEST_TEXT];
	uint64_t state = python_word(&copier, string + STRING_STATE), width = state >> 2 & 7;
	uint64_t length = MIN(python_word(&copier, string + OBJECT_SIZE), LONGEST_TEXT);
	bool is_compact = state >> 5 & 1, is_ascii = state >> 6 & 1;
	string += is_ascii ? interpreter.layout.ascii_text : interpreter.layout.other_text;
	if (!is_compact || !width || width > 4 || !sys_copy(units, string, length * width))
		return false;
	char *end = text;
	for (uint64_t i = 0; i < length && end < text + LONGEST_TEXT - 4; i++) {
		uint32_t point = 0;
		memcpy(&point, units + i * width, width);
		end = put_utf8(end, point);
	}
	*end = '\0';
	return true;
}

struct table {
	uint64_t at, end;
	uint8_t part[256];
	unsigned used, size;
};

// -1 at the end.
static int take_byte(struct table *table)
{
	if (table->used == table->size) {
		table->used = 0;
		table->size = MIN(table->end - table->at, sizeof table->part);
		if (!table->size || !sys_copy(table->part, table->at, table->size))
			return (int)(table->size = 0) - 1;
		table->at += table->size;
	}
	return table->part[table->used++];
}

// 3.10 has pairs: so many bytes of code, so many lines on.
static int lines_on_by_pairs(struct table *table, int64_t index)
{
	const int8_t no_line = -128;
	int lines_on = 0;
	for (int64_t covered = 0, bytes; covered <= 2 * index && (bytes = take_byte(table)) >= 0;
	     covered += bytes) {
		int8_t change = (int8_t)take_byte(table);
		lines_on += change == no_line ? 0 : change;
	}
	return lines_on;
}

// Six bits a byte, with the sign lowest.
static int take_change(struct table *table)
{
	unsigned value = 0;
	for (int shift = 0, byte = 64; byte & 64 && shift < 30; shift += 6)
		value |= (unsigned)((byte = take_byte(table)) & 63) << shift;
	return (int)(value >> 1) * (value & 1 ? -1 : 1);
}

// Later versions have entries whose first byte alone has the top bit, with a form and a length.
static int lines_on_by_entries(struct table *table, int64_t index)
{
	enum {
		SAME_LINE = 10, // the next two forms are one and two lines on
		WITHOUT_COLUMNS = 13,
		LONG
	};
	int lines_on = 0;
	for (int64_t covered = 0, byte; covered <= index && (byte = take_byte(table)) >= 0;) {
		int form = (int)byte >> 3 & 15;
		if (byte < 0x80)
			continue;
		covered += (byte & 7) + 1;
		if (form == WITHOUT_COLUMNS || form == LONG)
			lines_on += take_change(table);
		else if (form > SAME_LINE && form < WITHOUT_COLUMNS)
			lines_on += form - SAME_LINE;
	}
	return lines_on;
}

static uint32_t lines_on(const struct instruction *at)
{
	uint64_t bytes = python_field(at->code, interpreter.layout.line_table);
	struct table table = {.at = bytes + BYTES_TEXT};
	table.end =
		table.at + MIN(python_word(&copier, bytes + OBJECT_SIZE), 8 * MOST_INSTRUCTIONS);
	return (interpreter.layout.minor == 10 ? lines_on_by_pairs
					       : lines_on_by_entries)(&table, at->index);
}

static bool is_code(const struct instruction *at)
{
	char name[sizeof "code"];
	return sys_copy(name, python_word(&copier, python_field(at->code, OBJECT_TYPE) + TYPE_NAME),
			sizeof name) &&
	       !memcmp(name, "code", sizeof name);
}

static uint64_t hash_of(const struct python_line *line)
{
	uint64_t hash = raw_mix((uint64_t)line->first_line << 32 | line->line);
	for (const char *at = line->name; *at; at++)
		hash = raw_mix(hash + (uint8_t)*at);
	for (const char *at = line->file; *at; at++)
		hash = raw_mix(hash - (uint8_t)*at);
	return hash >> 2 | 1;
}

static struct python_line *keep(struct python_line found)
{
	static const char importer[] = "<frozen importlib";
	uint64_t hash = hash_of(&found);
	struct python_line *line = map_get(&by_hash, hash);
	if (line || !(line = pool_prepare(&lines, sizeof *line)))
		return line;
	found.is_importing = !memcmp(found.file, importer, sizeof importer - 1);
	found.name = strings_keep(&texts, found.name);
	found.file = strings_keep(&texts, found.file);
	found.frame = frames_add(modules_add_named(RAW_PYTHON_MODULE), hash);
	*line = found;
	if (!found.name || !found.file || !found.frame || !map_put(&by_hash, hash, line))
		return NULL;
	pool_publish(&lines);
	return line;
}

static void *learn(uint64_t argument)
{
	static char name[LONGEST_TEXT], file[LONGEST_TEXT];
	static struct python_line none;
	const struct instruction *at = (const struct instruction *)argument;
	const struct python_layout *layout = &interpreter.layout;
	uint64_t name_object = python_field(at->code, layout->name),
		 file_object = python_field(at->code, layout->file);
	// The interpreter puts a frame under __init__ whose name is its file too.
	if (name_object == file_object || !is_code(at) || !read_string(name, name_object) ||
	    !read_string(file, file_object))
		return &none;
	uint32_t first_line = (uint32_t)python_field(at->code, layout->first_line);
	struct python_line *line = keep(
		(struct python_line){.name = name, file, first_line, first_line + lines_on(at)});
	if (line && by_instruction.count < MOST_INSTRUCTIONS)
		map_put(&by_instruction, at->key, line);
	return line;
}

const struct python_line *python_line_at(struct python_reader *reader, uint64_t code,
					 uint64_t instruction)
{
	const struct python_layout *layout = &interpreter.layout;
	struct instruction at;
	if (!python_read(reader, at.code, code, sizeof at.code))
		return NULL;
	at.index = layout->bytecode ? (int64_t)(instruction - code - layout->bytecode) / 2
				    : (int32_t)instruction;
	// A code object that has been freed leaves its address to another.
	at.key = raw_mix(code ^ (uint64_t)at.index << 44);
	const uint16_t fields[] = {layout->file, layout->name, layout->line_table};
	for (size_t i = 0; i < LENGTH(fields); i++)
		at.key = raw_mix(at.key + python_field(at.code, fields[i]));
	at.key = (at.key + 2 * (uint64_t)(uint32_t)python_field(at.code, layout->first_line)) | 1;
	const struct python_line *line = map_get(&by_instruction, at.key);
	return line ? line : frames_learn_by(learn, (uint64_t)&at);
}

void python_lines_write(struct raw_writer *writer, bool whole)
{
	static uint32_t written, written_version;
	uint32_t version = LOAD(interpreter.version);
	if (version && (whole || version != written_version))
		raw_put(writer, RAW_PYTHON, RAW_NUMBER(version), RAW_NUMBER(interpreter.is_known));
	written_version = version;
	for (written = whole ? 0 : written; written < LOAD(lines.count); written++) {
		const struct python_line *line = pool_at(&lines, written, sizeof *line);
		raw_put(writer, RAW_PYTHON_LINE, RAW_NUMBER(line->frame->pc),
			RAW_STRING(line->name), RAW_STRING(line->file),
			RAW_NUMBER(line->first_line), RAW_NUMBER(line->line));
	}
}
