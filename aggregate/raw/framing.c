#include "aggregate/raw/framing.h"

#include "base/error.h"

#include <string.h>

bool raw_take_header(struct cursor *file, struct raw_header *header, GError **error)
{
	size_t size = file->end - file->at;
	if (!size)
		return fail_with(error, "empty: its process could not write (is the disk full?)");
	if (memcmp(file->at, RAW_MAGIC, MIN(size, sizeof header->magic)) != 0)
		return fail_with(error, "not a raw file of sample-run");
	if (size < sizeof *header)
		return fail_with(error, "cut short in its header");
	memcpy(header, file->at, sizeof *header);
	if (header->version > RAW_VERSION)
		return fail_with(error,
				 "written by a newer sample-run (raw format %u; this one reads %u)",
				 header->version, RAW_VERSION);
	cursor_take(file, header->header_size);
	if (file->failed || header->header_size < sizeof *header || header->write_error >= 4096)
		return fail_with(error, "corrupt in its header");
	return true;
}

bool raw_take_records(struct cursor records, record_taker *take, void *data)
{
	while (records.at < records.end) {
		const uint8_t *start = records.at;
		uint64_t type = cursor_number(&records);
		struct cursor fields = cursor_take(&records, cursor_number(&records));
		if (!records.failed)
			take(data, type, &fields, cursor_over(start, records.at - start));
		if (records.failed || fields.failed)
			return false;
	}
	return true;
}

// Returns what is wrong with the block, or NULL.
static const char *take_block(struct cursor *file, struct cursor *block)
{
	struct raw_block_header header;
	*block = cursor_take(file, sizeof header);
	if (file->failed)
		return "cut short";
	memcpy(&header, block->at, sizeof header);
	if (header.size > RAW_MAX_BLOCK)
		return "corrupt (impossible block size)";
	*block = cursor_take(file, header.size);
	if (file->failed)
		return "cut short";
	return raw_checksum(block->at, header.size) != header.checksum ? "corrupt (wrong checksum)"
								       : NULL;
}

char *raw_take_blocks(struct cursor rest, const void *file_start, record_taker *take, void *data)
{
	for (struct cursor block; rest.at < rest.end;) {
		size_t offset = rest.at - (const uint8_t *)file_start;
		const char *fault = take_block(&rest, &block);
		if (!fault && !raw_take_records(block, take, data))
			fault = "corrupt (impossible record)";
		if (fault)
			return g_strdup_printf("%s at byte %zu", fault, offset);
	}
	return NULL;
}
