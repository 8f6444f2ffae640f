// The calls of format/io_calls.def, and those that give a descriptor another file.
#include "sampler/safe/io/files.h"
#include "format/call_kinds.h"
#include "sampler/file_calls.h"
#include "sampler/wrap/next.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

// None takes more than six arguments, or a floating-point one.
typedef long any_call(long, long, long, long, long, long);

struct call {
	any_call *next;
	const char *name;
	bool moves_bytes;
	long a, b, c, d, e, f;
};

// Inlined, so as to see the wrapper's own frame.
#define INLINE static inline __attribute__((always_inline))
#define ENTER(call, fd)                                                                            \
	file_call_enter((call).name, __builtin_return_address(0), __builtin_dwarf_cfa(), (int)(fd))

INLINE long pass_on(struct call call)
{
	return call.next(call.a, call.b, call.c, call.d, call.e, call.f);
}

INLINE long finish(struct call call, struct call_site *site)
{
	if (!site)
		return pass_on(call);
	long result = pass_on(call);
	file_call_leave(site, call.moves_bytes && result > 0 ? result : 0, NULL);
	return result;
}

INLINE long on(struct call call, long fd)
{
	return finish(call, (int)fd < 0 ? NULL : ENTER(call, fd));
}

#define descriptor(call) on(call, (call).a)
#define second_descriptor(call) on(call, (call).b)
#define third_descriptor(call) on(call, (call).c)
#define no_file(call) finish(call, ENTER(call, NO_DESCRIPTOR))

// Programs close whole ranges of numbers, so one that was never used is not looked up.
INLINE long closed_descriptor(struct call call)
{
	int fd = (int)call.a;
	struct call_site *site = files_recall(fd) == NO_FILE ? NULL : ENTER(call, fd);
	files_forget(fd, fd);
	return finish(call, site);
}

enum result {
	STATUS,
	DESCRIPTOR,
	STREAM,
	POINTER
};

INLINE long on_path(struct call call, long directory, long path, enum result kind)
{
	struct call_site *site = ENTER(call, NO_DESCRIPTOR);
	long result = pass_on(call);
	bool has_failed = kind == STREAM || kind == POINTER ? !result : (int)result < 0;
	int fd = NO_DESCRIPTOR;
	if (!has_failed && (kind == DESCRIPTOR || kind == STREAM)) {
		fd = kind == STREAM ? ((FILE *)result)->_fileno : (int)result;
		files_forget(fd, fd);
	}
	// The kernel may reject the other arguments before it has read the path.
	bool is_readable = !has_failed || errno == ENOENT || errno == EACCES || errno == EEXIST;
	if (site)
		file_call_leave(site, 0,
				&(struct file_name){(int)directory,
						    is_readable ? (const char *)path : NULL,
						    !has_failed, fd});
	return result;
}

#define path(call) on_path(call, AT_FDCWD, (call).a, STATUS)
#define second_path(call) on_path(call, AT_FDCWD, (call).b, STATUS)
#define path_at(call) on_path(call, (call).a, (call).b, STATUS)
#define opened_path(call) on_path(call, AT_FDCWD, (call).a, DESCRIPTOR)
#define opened_path_at(call) on_path(call, (call).a, (call).b, DESCRIPTOR)
#define opened_stream(call) on_path(call, AT_FDCWD, (call).a, STREAM)
#define opened_directory(call) on_path(call, AT_FDCWD, (call).a, POINTER)

#define DEFINE(symbol)                                                                             \
	EXPORT any_call wrapped_##symbol __asm__(#symbol);                                         \
	long wrapped_##symbol(long a, long b, long c, long d, long e, long f)
#define IO(symbol, name, kind, subject)                                                            \
	DEFINE(symbol)                                                                             \
	{                                                                                          \
		struct call call = {NEXT_NAMED(#symbol),                                           \
				    #name,                                                         \
				    CALL_##kind == CALL_READ || CALL_##kind == CALL_WRITE,         \
				    a,                                                             \
				    b,                                                             \
				    c,                                                             \
				    d,                                                             \
				    e,                                                             \
				    f};                                                            \
		return subject(call);                                                              \
	}
#include "format/io_calls.def"

// After these, the descriptors from `first` to `last` are no longer the files that they were.
#define REPLACES(symbol, first, last)                                                              \
	DEFINE(symbol)                                                                             \
	{                                                                                          \
		unsigned first_fd = (first), last_fd = (last);                                     \
		long result = ((any_call *)NEXT_NAMED(#symbol))(a, b, c, d, e, f);                 \
		files_forget(first_fd, last_fd);                                                   \
		return result;                                                                     \
	}
REPLACES(dup2, b, b)
REPLACES(dup3, b, b)
REPLACES(close_range, a, b)
REPLACES(closefrom, a, ~0U)
REPLACES(closedir, a ? dirfd((DIR *)a) : -1, first_fd)
REPLACES(pclose, ((FILE *)a)->_fileno, first_fd)
// What these flush belongs to the old file, so they are not timed as a whole.
REPLACES(freopen, ((FILE *)c)->_fileno, first_fd)
REPLACES(freopen64, ((FILE *)c)->_fileno, first_fd)
