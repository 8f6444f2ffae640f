#include "sampler/safe/io/file_uses.h"

#include "sampler/safe/system/ticks.h"

struct file_use *file_uses_find(struct file_uses *uses, uint32_t site, uint32_t file)
{
	uint64_t key = (uint64_t)site << 32 | file;
	struct file_use *use = map_get(&uses->by_site_and_file, key);
	if (use || uses->all.count == RAW_MAX_FILE_USES)
		return use;
	use = pool_prepare(&uses->all, sizeof *use);
	if (!use || !map_put(&uses->by_site_and_file, key, use))
		return NULL;
	*use = (struct file_use){.site = site, .file = file};
	pool_publish(&uses->all);
	return use;
}

void file_uses_write(struct raw_writer *writer, struct file_uses *uses, uint32_t count, bool whole)
{
	for (uint32_t i = 0; i < count; i++) {
		struct file_use *use = pool_at(&uses->all, i, sizeof *use);
		uint64_t calls = LOAD(use->calls);
		if (whole || use->written != calls + 1)
			raw_put(writer, RAW_FILE_USE, RAW_NUMBER(i), RAW_NUMBER(use->site),
				RAW_NUMBER(use->file), RAW_NUMBER(calls),
				RAW_NUMBER(ticks_to_ns(LOAD(use->ticks))),
				RAW_NUMBER(LOAD(use->bytes)));
		use->written = calls + 1;
	}
}
