/* Named phases of a program, for sample-run's reports:
 *
 *     sample_run_begin("solve");
 *     ...
 *     sample_run_end("solve");
 *
 * There is no library to link. Without sample-run, each is a call that returns at once. */
#ifndef SAMPLE_RUN_H
#define SAMPLE_RUN_H

#include <stddef.h>
#include <string.h>

/* A mark is a call of the C library's swab with a negative count, for which that does nothing. The
 * count is minus the sum of one of these and the name's length. */
#define SAMPLE_RUN_BEGIN 0x53520000L
#define SAMPLE_RUN_END 0x53530000L
#define SAMPLE_RUN_LONGEST_NAME 255

#ifdef __cplusplus
extern "C" {
#endif
void sample_run_mark(const void *name, const void *same, ptrdiff_t count) __asm__("swab");
#ifdef __cplusplus
}
#endif

static __inline__ void sample_run_mark_name(const char *name, long what)
{
	size_t length = strlen(name);
	sample_run_mark(name, name,
			-what - (ptrdiff_t)(length < SAMPLE_RUN_LONGEST_NAME
						    ? length
						    : SAMPLE_RUN_LONGEST_NAME));
}

static __inline__ void sample_run_begin(const char *name)
{
	sample_run_mark_name(name, SAMPLE_RUN_BEGIN);
}

static __inline__ void sample_run_end(const char *name)
{
	sample_run_mark_name(name, SAMPLE_RUN_END);
}

#endif
