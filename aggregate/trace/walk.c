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
static int by_post(const void *a, const void *b)
{
	const struct trace_contact *left = *(void *const *)a, *right = *(void *const *)b;
	if (left->posted != right->posted)
		return left->posted < right->posted ? -1 : 1;
	return (left->sequence > right->sequence) - (left->sequence < right->sequence);
}

static const struct trace_span *innermost(const struct walk *walk)
{
	return walk->open->len ? walk->open->pdata[walk->open->len - 1] : NULL;
}

static void post_before(struct walk *walk, int64_t time)
{
	for (; walk->next_post < walk->posts->len; walk->next_post++) {
		struct trace_contact *contact = walk->posts->pdata[walk->next_post];
		if (contact->posted >= time)
			return;
		contact->posted_in = innermost(walk) ? innermost(walk)->label : NULL;
		walk->visitor->post(walk->data, contact);
	}
}

static void leave_until(struct walk *walk, int64_t time)
{
	for (const struct trace_span *span; (span = innermost(walk)) && span->end <= time;) {
		post_before(walk, span->end + 1);
		for (guint i = 0; i < span->contacts; i++)
			walk->visitor->complete(walk->data,
						&g_array_index(walk->tracer->contacts,
							       struct trace_contact,
							       span->first_contact + i),
						span->end);
		if (walk->visitor->leave)
			walk->visitor->leave(walk->data, span);
		g_ptr_array_remove_index(walk->open, walk->open->len - 1);
	}
}

void tracer_walk(struct tracer *tracer, const struct trace_visitor *visitor, void *data)
{
	g_autoptr(GPtrArray) posts = g_ptr_array_sized_new(tracer->contacts->len),
			     open = g_ptr_array_new();
	for (guint i = 0; i < tracer->contacts->len; i++)
		g_ptr_array_add(posts, &g_array_index(tracer->contacts, struct trace_contact, i));
	g_ptr_array_sort(posts, by_post);
	struct walk walk = {tracer, visitor, data, posts, open, 0};
	for (guint i = 0; i < tracer->spans->len; i++) {
		struct trace_span *span = &g_array_index(tracer->spans, struct trace_span, i);
		leave_until(&walk, span->start);
		post_before(&walk, span->start);
		visitor->enter(data, span);
		g_ptr_array_add(open, span);
	}
	leave_until(&walk, INT64_MAX);
}
