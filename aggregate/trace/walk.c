// The walk of spans.h.
#include "aggregate/trace/spans.h"

struct walk {
	struct tracer *tracer;
	const struct trace_visitor *visitor;
	void *data;
	GPtrArray *posts, *open;
	guint next_post;
};

// MPI matches requests in the order in which they were posted, also within one call.
DEFINE_ORDER(by_sequence, struct trace_comm_event *, (*item)->sequence)
DEFINE_ORDER_THEN(by_post, struct trace_comm_event *, (*item)->posted, by_sequence)

static const struct trace_span *innermost(const struct walk *walk)
{
	return walk->open->len ? walk->open->pdata[walk->open->len - 1] : NULL;
}

static void post_before(struct walk *walk, int64_t time)
{
	for (; walk->next_post < walk->posts->len; walk->next_post++) {
		struct trace_comm_event *comm_event = walk->posts->pdata[walk->next_post];
		if (comm_event->posted >= time)
			return;
		comm_event->posted_in = innermost(walk) ? innermost(walk)->label : NULL;
		walk->visitor->post(walk->data, comm_event);
	}
}

static void leave_until(struct walk *walk, int64_t time)
{
	for (const struct trace_span *span; (span = innermost(walk)) && span->end <= time;) {
		post_before(walk, span->end + 1);
		for (guint i = 0; i < span->comm_events; i++)
			walk->visitor->complete(walk->data,
						&g_array_index(walk->tracer->comm_events,
							       struct trace_comm_event,
							       span->first_comm_event + i),
						span->end);
		if (walk->visitor->leave)
			walk->visitor->leave(walk->data, span);
		g_ptr_array_remove_index(walk->open, walk->open->len - 1);
	}
}

void tracer_walk(struct tracer *tracer, const struct trace_visitor *visitor, void *data)
{
	g_autoptr(GPtrArray) posts = g_ptr_array_sized_new(tracer->comm_events->len),
			     open = g_ptr_array_new();
	for_each (struct trace_comm_event, comm_event, tracer->comm_events)
		g_ptr_array_add(posts, comm_event);
	g_ptr_array_sort(posts, by_post);
	struct walk walk = {tracer, visitor, data, posts, open, 0};
	for_each (struct trace_span, span, tracer->spans) {
		leave_until(&walk, span->start);
		post_before(&walk, span->start);
		visitor->enter(data, span);
		g_ptr_array_add(open, span);
	}
	leave_until(&walk, INT64_MAX);
}
