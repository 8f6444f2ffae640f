#include "sampler/safe/output/raw_writer.h"

#include "sampler/safe/system/sys.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>

enum {
	FIRST_RECORD = sizeof(struct raw_block_header)
};

static void write_all(struct raw_writer *writer, const void *bytes, size_t size)
{
	writer->wanted += size;
	// Going past `ulimit -f` would raise SIGXFSZ.
	if (!writer->error && (writer->wanted > writer->capacity ||
			       writer->base + writer->wanted > sys_limit(RLIMIT_FSIZE)))
		writer->error = EFBIG;
	for (size_t done = 0; !writer->error && done < size;) {
		long written = sys(SYS_pwrite64, writer->fd, (const char *)bytes + done,
				   size - done, writer->base + writer->offset + done);
		if (written > 0)
			done += written;
		else if (written != -EINTR)
			writer->error = written ? (int)-written : EIO;
	}
	if (!writer->error)
		writer->offset += size;
}

static void write_block(struct raw_writer *writer)
{
	struct raw_block_header header = {.size = writer->used - FIRST_RECORD};
	header.checksum = raw_checksum(writer->block + FIRST_RECORD, header.size);
	memcpy(writer->block, &header, sizeof header);
	if (header.size)
		write_all(writer, writer->block, writer->used);
	writer->used = FIRST_RECORD;
}

void raw_writer_begin(struct raw_writer *writer, int fd, uint64_t offset)
{
	raw_writer_begin_within(writer, fd, 0, UINT64_MAX, offset);
}

void raw_writer_begin_within(struct raw_writer *writer, int fd, uint64_t base, uint64_t capacity,
			     uint64_t offset)
{
	writer->fd = fd;
	writer->error = 0;
	writer->base = base;
	writer->capacity = capacity;
	writer->offset = writer->wanted = offset;
	writer->used = FIRST_RECORD;
	struct raw_header header = {.version = RAW_VERSION, .header_size = sizeof header};
	memcpy(header.magic, RAW_MAGIC, sizeof header.magic);
	if (!offset)
		write_all(writer, &header, sizeof header);
}

int raw_writer_end(struct raw_writer *writer)
{
	write_block(writer);
	return writer->error;
}

static size_t number_size(uint64_t number)
{
	return (64 - __builtin_clzll(number | 1) + 6) / 7;
}

static void put_number(struct raw_writer *writer, uint64_t number)
{
	writer->used = raw_encode_number(writer->block + writer->used, number) - writer->block;
}

static void begin_record(struct raw_writer *writer, enum raw_record type, size_t size)
{
	if (writer->used + number_size(type) + number_size(size) + size > sizeof writer->block)
		write_block(writer);
	put_number(writer, type);
	put_number(writer, size);
}

void raw_writer_put_bytes(struct raw_writer *writer, enum raw_record type, uint64_t number,
			  const void *bytes, size_t size)
{
	begin_record(writer, type, number_size(number) + size);
	put_number(writer, number);
	memcpy(writer->block + writer->used, bytes, size);
	writer->used += size;
}

void raw_writer_put(struct raw_writer *writer, enum raw_record type, const struct raw_field *fields,
		    size_t count)
{
	// Measured once: another thread may be filling in a string.
	uint64_t numbers[count];
	size_t size = 0;
	for (size_t i = 0; i < count; i++) {
		numbers[i] = fields[i].string ? MIN(strlen(fields[i].string), RAW_MAX_STRING)
					      : fields[i].number;
		size += number_size(numbers[i]) + (fields[i].string ? numbers[i] : 0);
	}
	begin_record(writer, type, size);
	for (size_t i = 0; i < count; i++) {
		put_number(writer, numbers[i]);
		if (fields[i].string) {
			memcpy(writer->block + writer->used, fields[i].string, numbers[i]);
			writer->used += numbers[i];
		}
	}
}
