#include "sampler/wrap/streams.h"

#include "sampler/file_calls.h"
#include "sampler/imports.h"
#include "sampler/safe/io/files.h"
#include "sampler/safe/output/helper.h"

#include <gnu/lib-names.h>
#include <stdio.h>
#include <string.h>

typedef long stream_call(FILE *, long, long);
static stream_call *libc_read, *libc_write, *libc_seek, *libc_stat, *libc_close;

static inline __attribute__((always_inline)) struct call_site *enter(const char *name, FILE *stream)
{
	return stream->_fileno < 0 ? NULL
				   : file_call_enter(name, __builtin_return_address(0),
						     __builtin_dwarf_cfa(), stream->_fileno);
}

#define HOOK(function, name, moves_bytes)                                                          \
	static long timed_##function(FILE *stream, long a, long b)                                 \
	{                                                                                          \
		struct call_site *site = enter(name, stream);                                      \
		long result = libc_##function(stream, a, b);                                       \
		if (!site)                                                                         \
			return result;                                                             \
		file_call_leave(site, (moves_bytes) && result > 0 ? result : 0, NULL);             \
		helper_save_if_exiting();                                                          \
		return result;                                                                     \
	}
HOOK(read, "read", true)
HOOK(write, "write", true)
HOOK(seek, "lseek", false)
HOOK(stat, "fstat", false)

static long timed_close(FILE *stream, long a, long b)
{
	struct call_site *site = enter("close", stream);
	files_forget(stream->_fileno, stream->_fileno);
	long result = libc_close(stream, a, b);
	if (site)
		file_call_leave(site, 0, NULL);
	return result;
}

// The slots are found by their contents, so the tables' layout does not matter.
static bool hook_if_libc(const struct dso *dso, void *unused __attribute__((unused)))
{
	static const char *const tables[] = {"_IO_file_jumps", "_IO_wfile_jumps"};
	static const struct {
		const char *name;
		stream_call **original, *timed;
	} hooks[] = {{"_IO_file_read", &libc_read, timed_read},
		     {"_IO_file_write", &libc_write, timed_write},
		     {"_IO_file_seek", &libc_seek, timed_seek},
		     {"_IO_file_stat", &libc_stat, timed_stat},
		     {"_IO_file_close", &libc_close, timed_close}};
	if (strcmp(dso->soname, LIBC_SO) != 0)
		return false;
	for (size_t i = 0; i < LENGTH(hooks); i++)
		*hooks[i].original = dso_symbol(dso, hooks[i].name);
	for (size_t i = 0; i < LENGTH(tables); i++) {
		const ElfW(Sym) *table = dso_next_version(dso, tables[i], NULL);
		for (size_t at = 0; table && at < table->st_size; at += sizeof(void *)) {
			const void **slot = (const void **)(dso->base + table->st_value + at);
			for (size_t j = 0; j < LENGTH(hooks); j++)
				if (*slot && *slot == *hooks[j].original)
					imports_set_slot(dso, slot, hooks[j].timed);
		}
	}
	return true;
}

void streams_hook(void)
{
	dso_find(hook_if_libc, NULL, NULL);
}
