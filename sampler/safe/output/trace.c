#include "sampler/safe/output/trace.h"

#include "sampler/safe/sampling/thread_state.h"
#include "sampler/safe/system/process.h"
#include "sampler/safe/system/ticks.h"

enum {
	LONGEST_EVENT = 6 * 10,
	// Threads draw on the process's share in pieces, so that they seldom meet.
	PIECE = 1024,
	// So that a job which is killed in a loop of polls has most of that loop.
	LONGEST_POLLS_NS = 20 * NS_PER_MS
};

struct tracing tracing;
static _Alignas(CACHE_LINE) uint64_t drawn;

void trace_start(uint64_t job_bytes)
{
	tracing = (struct tracing){.is_on = job_bytes > 0, .job_bytes = job_bytes};
	drawn = 0;
}

void trace_stop(enum trace_cut why)
{
	if (!__atomic_exchange_n(&tracing.is_on, false, __ATOMIC_RELAXED))
		return;
	tracing.cut_ticks = ticks_now();
	STORE(tracing.cut, why);
}

static __attribute__((noinline)) bool make_room(struct trace *trace)
{
	if (trace->allowed < LONGEST_EVENT) {
		uint64_t share = tracing.job_bytes / MAX(process.size, 1);
		if (__atomic_add_fetch(&drawn, PIECE, __ATOMIC_RELAXED) > share) {
			trace_stop(TRACE_FULL);
			return false;
		}
		trace->allowed += PIECE;
	}
	struct trace_chunk *full = trace->last;
	if (full && full->used + LONGEST_EVENT <= sizeof full->bytes)
		return true;
	struct trace_chunk *chunk = sys_map_spare(TRACE_CHUNK_SIZE);
	if (!chunk) {
		trace_stop(TRACE_NO_MEMORY);
		return false;
	}
	trace->last = chunk;
	if (full)
		STORE(full->next, chunk);
	else
		STORE(trace->first, chunk);
	return true;
}

static inline void put_event(struct trace *trace, enum trace_kind kind, uint32_t index,
			     uint64_t ticks, const uint64_t *rest, size_t count)
{
	bool has_room = trace->allowed >= LONGEST_EVENT && trace->last &&
			trace->last->used + LONGEST_EVENT <= sizeof trace->last->bytes;
	if (!has_room && !make_room(trace))
		return;
	struct trace_chunk *chunk = trace->last;
	uint8_t *first = chunk->bytes + chunk->used;
	uint8_t *at = raw_encode_number(first, (uint64_t)index << TRACE_KIND_BITS | kind);
	at = raw_encode_number(at, trace_step(trace->ticks, ticks));
	for (size_t i = 0; i < count; i++)
		at = raw_encode_number(at, rest[i]);
	trace->ticks = ticks;
	trace->allowed -= at - first;
	STORE(chunk->used, at - chunk->bytes);
}
#define PUT(trace, kind, index, ticks, ...)                                                        \
	put_event(trace, kind, index, ticks, (const uint64_t[]){__VA_ARGS__},                      \
		  LENGTH(((const uint64_t[]){__VA_ARGS__})))

static void end_polls(struct trace *trace)
{
	if (trace->polls.count)
		PUT(trace, TRACE_POLLS, trace->polls.site, trace->polls.end,
		    ticks_between(trace->polls.start, trace->polls.end), trace->polls.count,
		    trace->polls.ticks);
	trace->polls.count = trace->polls.ticks = 0;
}

void trace_end_polls(void)
{
	if (own_thread)
		end_polls(&own_thread->trace);
}

// Each by itself, the polls of one long wait would fill the trace in seconds.
static void add_poll(struct trace *trace, const struct ended_call *call)
{
	if (call->began == call->start)
		end_polls(trace);
	if (!trace->polls.count++) {
		trace->polls.site = call->site;
		trace->polls.start = call->start;
	}
	trace->polls.end = call->end;
	trace->polls.ticks += ticks_between(call->start, call->end);
	if (ticks_to_ns(ticks_between(trace->polls.start, call->end)) > LONGEST_POLLS_NS)
		end_polls(trace);
}

void trace_add_span(enum trace_kind kind, uint32_t index, uint64_t start, uint64_t end)
{
	if (!own_thread)
		return;
	end_polls(&own_thread->trace);
	PUT(&own_thread->trace, kind, index, end, ticks_between(start, end));
}

void trace_add_comm_event(const struct comm_event *event)
{
	end_polls(&own_thread->trace);
	PUT(&own_thread->trace, TRACE_COMM_EVENT, event->channel->index, event->posted,
	    event->role + (event->numbering ? 0 : TRACE_UNNUMBERED), event->sequence,
	    (uint32_t)event->tag, event->bytes);
}

void trace_add_call(const struct ended_call *call, const struct comm_event *ended, uint32_t count)
{
	struct trace *trace = &own_thread->trace;
	if (call->found_nothing) {
		add_poll(trace, call);
		return;
	}
	end_polls(trace);
	for (uint32_t i = 0; i < count; i++)
		trace_add_comm_event(&ended[i]);
	PUT(trace, TRACE_CALL, call->site, call->end, ticks_between(call->start, call->end),
	    call->node, call->bytes, ticks_between(call->began, call->start));
}
