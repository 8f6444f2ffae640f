#include "aggregate/trace/spans.h"

#include "aggregate/processes/worlds.h"
#include "base/interner.h"
#include "format/layout.h"
#include "profile/construct_values.h"
#include "profile/trace_key.h"

static void free_label(void *label)
{
	g_free(((struct span_label *)label)->name);
	g_free(label);
}

void tracer_init(struct tracer *tracer, const struct profile *profile, const char *directory)
{
	*tracer = (struct tracer){
		profile,
		directory,
		.process = NONE,
		.labels = g_ptr_array_new_with_free_func(free_label),
		.spans = g_array_new(FALSE, FALSE, sizeof(struct trace_span)),
		.comm_events = g_array_new(FALSE, FALSE, sizeof(struct trace_comm_event))};
}

void tracer_deinit(struct tracer *tracer)
{
	g_clear_pointer(&tracer->file, trace_file_free);
	g_ptr_array_unref(tracer->labels);
	g_array_unref(tracer->spans);
	g_array_unref(tracer->comm_events);
	g_free(tracer->problem);
}

static void note_problem(struct tracer *tracer, const char *what)
{
	if (what && !tracer->problem)
		tracer->problem =
			g_strdup_printf("%s/" TRACE_DIRECTORY "/%s: %s", tracer->directory,
					process_at(tracer->profile, tracer->process)->trace, what);
}

// NULL if the thread was not traced.
static const struct trace_file *tracer_open(struct tracer *tracer, int thread)
{
	int id = thread_at(tracer->profile, thread)->process;
	if (id == tracer->process)
		return tracer->file;
	g_clear_pointer(&tracer->file, trace_file_free);
	tracer->process = id;
	const struct process *process = process_at(tracer->profile, id);
	if (process->trace) {
		tracer->file =
			trace_file_read(tracer->directory, process->trace, process->trace_bytes);
		note_problem(tracer, tracer->file->damage);
	}
	return tracer->file;
}

bool tracer_has_events(struct tracer *tracer, int thread)
{
	const struct trace_file *file = tracer_open(tracer, thread);
	if (!file)
		return false;
	return trace_reader_begin(file, thread_at(tracer->profile, thread)->number).pieces ||
	       tracer_load(tracer, thread);
}

struct loading {
	struct tracer *tracer;
	struct trace_key key;
	struct interner label_ids;
	guint ended_comm_events;
};

static struct span_label label_of_call(const struct profile *profile, int context,
				       enum trace_kind kind)
{
	const char *name = function_in(profile, context)->name;
	int caller = context_at(profile, context)->parent;
	if (caller != NONE && function_in(profile, caller)->kind == FUNCTION_OPENMP)
		caller = context_at(profile, caller)->parent;
	return (struct span_label){g_strconcat(name, kind == TRACE_POLLS ? " (polling)" : "", NULL),
				   kind, NONE,
				   .frame = caller == NONE ? NULL : context_frame(profile, caller)};
}

static struct span_label label_of_construct(const struct profile *profile,
					    struct trace_construct construct, enum trace_kind kind,
					    bool is_start)
{
	const char *name = construct_function_name(construct.kind);
	bool has_inside = construct_is_mutex(construct.kind) || construct.kind == RAW_OMP_SINGLE;
	if (kind == TRACE_WAIT && construct.kind == RAW_OMP_PARALLEL)
		name = is_start ? "omp fork" : "omp implicit barrier";
	const struct location *location =
		construct.location == NONE ? NULL : location_at(profile, construct.location);
	return (struct span_label){
		g_strconcat(name, kind == TRACE_WAIT && has_inside ? " (waiting)" : "", NULL), kind,
		construct.kind, is_start,
		.frame = location ? frame_at(profile, location_innermost_frame(location)) : NULL};
}

// NULL if the key has no such entry.
static const struct span_label *label_for(struct loading *loading, enum trace_kind kind,
					  guint index, bool is_start)
{
	struct tracer *tracer = loading->tracer;
	const struct trace_key *key = &loading->key;
	bool is_mpi = kind < TRACE_INSIDE;
	if (index >= (is_mpi ? key->sites : key->constructs)->len)
		return NULL;
	int *id = INTERNED(&loading->label_ids, kind, index, is_start);
	if (*id == NONE) {
		struct span_label *label = g_new(struct span_label, 1);
		*label = is_mpi ? label_of_call(tracer->profile,
						g_array_index(key->sites, int, index), kind)
				: label_of_construct(tracer->profile,
						     g_array_index(key->constructs,
								   struct trace_construct, index),
						     kind, is_start);
		*id = (int)(label->index = tracer->labels->len);
		g_ptr_array_add(tracer->labels, label);
	}
	return tracer->labels->pdata[*id];
}

static int64_t time_of(const struct tracer *tracer, uint64_t ticks)
{
	return ns_from_seconds(
		process_time_s(process_at(tracer->profile, tracer->process), (int64_t)ticks));
}

static struct trace_comm_event *comm_event_at(const struct tracer *tracer, guint index)
{
	return &g_array_index(tracer->comm_events, struct trace_comm_event, index);
}

static bool add_event(struct loading *loading, const struct trace_event *event)
{
	struct tracer *tracer = loading->tracer;
	int64_t start = time_of(tracer, event->start);
	if (event->kind == TRACE_COMM_EVENT) {
		int world = process_at(tracer->profile, tracer->process)->world;
		g_array_append_vals(tracer->comm_events,
				    &(struct trace_comm_event){
					    start, world_id(world, event->id), event->sequence,
					    event->amount, event->channel, .world = world,
					    .tag = event->tag, .role = event->role},
				    1);
		return true;
	}
	struct trace_span span = {start, MAX(time_of(tracer, event->end), start), event->amount,
				  label_for(loading, event->kind, event->index, false),
				  .first_comm_event = loading->ended_comm_events};
	if (!span.label)
		return false;
	if (event->in_polls)
		span.in_polls = time_of(tracer, event->start + event->in_polls) - start;
	for (; event->kind == TRACE_CALL && loading->ended_comm_events < tracer->comm_events->len;
	     span.comm_events++) {
		struct trace_comm_event *comm_event =
			comm_event_at(tracer, loading->ended_comm_events++);
		comm_event->is_blocking = comm_event->posted == start;
	}
	// For nest, which needs the construct's index of a region's wait.
	if (event->kind == TRACE_WAIT)
		span.amount = event->index;
	g_array_append_val(tracer->spans, span);
	return true;
}

// Of two that begin and end together, a wait is the inner.
DEFINE_ORDER(waits_last, struct trace_span, item->label->kind != TRACE_INSIDE)
DEFINE_ORDER_THEN(by_last_end, struct trace_span, -item->end, waits_last)
DEFINE_ORDER_THEN(by_start, struct trace_span, item->start, by_last_end)

// Locks may be released in any order, but viewers need a stack: what outlasts the span in which it
// began ends with that.
static void nest(struct loading *loading)
{
	GArray *spans = loading->tracer->spans;
	g_array_sort(spans, by_start);
	g_autoptr(GPtrArray) open = g_ptr_array_new();
	for_each (struct trace_span, span, spans) {
		while (open->len &&
		       ((struct trace_span *)open->pdata[open->len - 1])->end <= span->start)
			open->len--;
		const struct trace_span *outer = open->len ? open->pdata[open->len - 1] : NULL;
		if (outer)
			span->end = MIN(span->end, outer->end);
		if (span->label->kind == TRACE_WAIT && span->label->construct == RAW_OMP_PARALLEL &&
		    outer && outer->start == span->start)
			span->label = label_for(loading, TRACE_WAIT, span->amount, true);
		if (span->label->kind == TRACE_WAIT)
			span->amount = 0;
		for (guint j = 0; j < span->comm_events; j++) {
			struct trace_comm_event *comm_event =
				comm_event_at(loading->tracer, span->first_comm_event + j);
			comm_event->posted = MIN(comm_event->posted, span->end);
		}
		g_ptr_array_add(open, span);
	}
}

static bool add_events(struct loading *loading, int thread)
{
	struct tracer *tracer = loading->tracer;
	struct trace_reader reader =
		trace_reader_begin(tracer->file, thread_at(tracer->profile, thread)->number);
	trace_key_unpack(&loading->key, thread_values_at(tracer->profile, thread)->trace);
	bool is_whole = true;
	for (struct trace_event event; is_whole && trace_reader_next(&reader, &event);)
		is_whole = add_event(loading, &event);
	g_array_set_size(tracer->comm_events, loading->ended_comm_events);
	is_whole &= !reader.cursor.failed;
	for (guint i = 0; is_whole && !tracer->file->damage && i < loading->key.open->len; i++) {
		const struct raw_open_span *open =
			&g_array_index(loading->key.open, struct raw_open_span, i);
		if (open->kind != TRACE_COMM_EVENT)
			add_event(loading, &(struct trace_event){open->kind, open->index,
								 open->start, .end = open->end});
	}
	return is_whole;
}

bool tracer_load(struct tracer *tracer, int thread)
{
	g_array_set_size(tracer->spans, 0);
	g_array_set_size(tracer->comm_events, 0);
	g_ptr_array_set_size(tracer->labels, 0);
	if (!tracer_open(tracer, thread))
		return false;
	struct loading loading = {.tracer = tracer};
	trace_key_init(&loading.key);
	if (!add_events(&loading, thread))
		note_problem(tracer, "corrupt (impossible event)");
	nest(&loading);
	interner_deinit(&loading.label_ids);
	trace_key_deinit(&loading.key);
	return tracer->spans->len;
}
