#include "sampler/safe/output/trace_file.h"

#include "format/layout.h"
#include "sampler/safe/openmp/teams.h"
#include "sampler/safe/output/raw_directory.h"
#include "sampler/safe/sampling/thread_state.h"
#include "sampler/safe/system/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

#define N RAW_NUMBER

static struct {
	uint64_t size;
	uint32_t channels;
	int error; // once a write has failed, its events are gone, and no later ones may follow
} file;

void trace_file_forget(void)
{
	file.size = file.channels = file.error = 0;
}

static bool has_news(const struct trace *trace)
{
	const struct trace_chunk *chunk = LOAD(trace->first);
	return chunk && (LOAD(chunk->next) || LOAD(chunk->used) > trace->written);
}

static void write_channels(struct raw_writer *writer)
{
	for (uint32_t count = LOAD(channels.count); file.channels < count; file.channels++) {
		const struct channel *channel = pool_at(&channels, file.channels, sizeof *channel);
		raw_put(writer, RAW_TRACE_CHANNEL, N(channel->index), N(channel->id),
			N(channel->communicator), N(channel->peer + 1));
	}
}

static void write_events(struct raw_writer *writer, struct trace *trace, uint32_t number)
{
	// Only up to here, or a busy thread could keep us for ever.
	const struct trace_chunk *last = LOAD(trace->first);
	while (last && LOAD(last->next))
		last = last->next;
	for (struct trace_chunk *chunk = last ? trace->first : NULL; chunk; chunk = trace->first) {
		uint32_t used = LOAD(chunk->used);
		write_channels(writer);
		if (used > trace->written)
			raw_writer_put_bytes(writer, RAW_TRACE_EVENTS, number,
					     chunk->bytes + trace->written, used - trace->written);
		trace->written = used;
		if (chunk == last)
			return;
		trace->first = chunk->next;
		trace->written = 0;
		sys_unmap(chunk, TRACE_CHUNK_SIZE);
	}
}

static int append(struct raw_writer *writer, const char *path)
{
	long fd = sys(SYS_openat, AT_FDCWD, path,
		      O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0666);
	if (fd < 0)
		return (int)-fd;
	struct stat found = {0};
	sys(SYS_fstat, fd, &found);
	int error = ESTALE;
	if ((uint64_t)found.st_size == file.size) {
		raw_writer_begin(writer, (int)fd, file.size);
		for (uint32_t i = 0; i < threads_count(); i++)
			write_events(writer, &threads_at(i)->trace, i);
		error = raw_writer_end(writer);
		// On a full disk, this leaves room for the raw file.
		if (error)
			sys(SYS_ftruncate, fd, file.size);
		else
			file.size = writer->offset;
	}
	long closed = sys(SYS_close, fd);
	return error ? error : (int)-closed;
}

void trace_file_save(struct raw_writer *writer, const char *stem)
{
	static char path[PATH_MAX + 256];
	bool is_due = false;
	for (uint32_t i = 0; tracing.job_bytes && i < threads_count(); i++)
		is_due |= has_news(&threads_at(i)->trace);
	if (!is_due || file.error)
		return;
	path[0] = '\0';
	text_append(path, sizeof path, raw_directory());
	text_append(path, sizeof path, "/../" TRACE_DIRECTORY "/");
	if (!file.size)
		sys(SYS_mkdirat, AT_FDCWD, path, 0777);
	text_append(path, sizeof path, stem);
	text_append(path, sizeof path, TRACE_SUFFIX);
	file.error = append(writer, path);
	if (file.error)
		trace_stop(TRACE_NOT_WRITTEN);
}

static void describe_open_spans(struct raw_writer *writer, const struct thread_state *thread)
{
	struct trace_span spans[OMP_MOST_DEPTH + 2];
	const struct omp_thread *omp = LOAD(thread->omp);
	size_t count = omp ? omp_open_spans(omp, spans) : 0;
	const struct call_site *site = LOAD(thread->open_site);
	if (site)
		spans[count++] = (struct trace_span){TRACE_CALL, site->index,
						     LOAD(thread->open_ticks), ticks_now()};
	for (const struct trace_span *span = spans; span < spans + count; span++)
		raw_put(writer, RAW_TRACE_OPEN, N(thread->number), N(span->kind), N(span->index),
			N(span->end), N(ticks_between(span->start, span->end)));
}

void trace_file_describe(struct raw_writer *writer)
{
	if (!tracing.job_bytes)
		return;
	enum trace_cut cut = file.error ? TRACE_NOT_WRITTEN : LOAD(tracing.cut);
	raw_put(writer, RAW_TRACE, N(tracing.job_bytes), N(file.size), N(cut), N(tracing.cut_ticks),
		N(file.error));
	for (uint32_t i = 0; !cut && i < threads_count(); i++)
		describe_open_spans(writer, threads_at(i));
}
