// The JSON trace event format, which Perfetto and speedscope read. It is written as it goes, since
// a trace can have millions of events.
#include "analysis/stacks.h"
#include "analysis/wording.h"
#include "profile/call_kinds.h"
#include "profile/timeline.h"
#include "report/export/output.h"

#include <inttypes.h>

struct track {
	FILE *out;
	const struct profile *profile;
	int process, thread;
	bool has_events;
	GPtrArray *function_names, *label_heads; // as JSON, made on first use
};

static char *quoted(const char *text)
{
	g_autoptr(json_t) string = json_text(text);
	return json_dumps(string, JSON_ENCODE_ANY);
}

// Microseconds, to the ns.
static void print_time(struct track *track, const char *key, int64_t ns)
{
	fprintf(track->out, ",\"%s\":%" PRId64 ".%03d", key, ns / 1000, (int)(ns % 1000));
}

static void begin_event(struct track *track, char phase, int64_t ns)
{
	fprintf(track->out, "%s\n{\"ph\":\"%c\",\"pid\":%d,\"tid\":%d",
		track->has_events ? "," : "", phase, track->process, track->thread);
	track->has_events = true;
	print_time(track, "ts", ns);
}

static void print_name(struct track *track, const char *of, const char *name)
{
	g_autofree char *text = quoted(name);
	begin_event(track, 'M', 0);
	fprintf(track->out, ",\"name\":\"%s\",\"args\":{\"name\":%s}}", of, text);
}

static const char *head_of(struct track *track, const struct span_label *label)
{
	void **head = &track->label_heads->pdata[label->index];
	if (*head)
		return *head;
	g_autofree char *place = label->frame ? frame_place(track->profile, label->frame) : NULL;
	g_autofree char *name = quoted(label->name), *at = quoted(place ? place : "?");
	enum time_kind kind =
		label->construct == NONE ? call_type_of(label->name).time : TIME_OPENMP;
	return *head = g_strdup_printf(",\"cat\":\"%s\",\"name\":%s,\"args\":{\"at\":%s",
				       function_kinds[time_kinds[kind].function].name, name, at);
}

static void enter(void *data, const struct trace_span *span)
{
	struct track *track = data;
	begin_event(track, 'X', span->start);
	print_time(track, "dur", span->end - span->start);
	fputs(head_of(track, span->label), track->out);
	if (span->amount)
		fprintf(track->out, ",\"%s\":%" PRIu64,
			span->label->kind == TRACE_POLLS ? "polls" : "bytes", span->amount);
	if (span->label->kind == TRACE_POLLS)
		print_time(track, "us_in_polls", MAX(span->in_polls, 0));
	fputs("}}", track->out);
}

// An arrow joins the slices that are open at its two ends.
static void print_flow(struct track *track, char phase, const struct trace_comm_event *comm_event,
		       int64_t ns)
{
	begin_event(track, phase, ns);
	fprintf(track->out,
		",\"cat\":\"mpi\",\"name\":\"message\",\"id\":\"0x%" PRIx64 "\"%s,"
		"\"args\":{\"bytes\":%" PRIu64 ",\"tag\":%d}}",
		comm_event->id, phase == 'f' ? ",\"bp\":\"e\"" : "", comm_event->bytes,
		comm_event->tag);
}

static void post(void *data, const struct trace_comm_event *comm_event)
{
	if (comm_event->role == RAW_SENDS)
		print_flow(data, 's', comm_event, comm_event->posted + 1);
}

static void complete(void *data, const struct trace_comm_event *comm_event, int64_t time)
{
	if (comm_event->role == RAW_RECEIVES)
		print_flow(data, 'f', comm_event, MAX(time - 1, 0));
}

static void print_slice_edge(struct track *track, char phase, int function, int64_t ns)
{
	void **name = &track->function_names->pdata[function];
	if (!*name)
		*name = quoted(function_at(track->profile, function)->name);
	begin_event(track, phase, ns);
	fprintf(track->out, ",\"cat\":\"samples\",\"name\":%s}", (char *)*name);
}

// Closes and opens slices until the open ones are those of `functions`.
static void move_slices(struct track *track, GArray *open, const GArray *functions, int64_t ns)
{
	guint shared = 0;
	while (shared < MIN(open->len, functions->len) &&
	       g_array_index(open, int, shared) == g_array_index(functions, int, shared))
		shared++;
	for (guint i = open->len; i-- > shared;)
		print_slice_edge(track, 'E', g_array_index(open, int, i), ns);
	for (guint i = shared; i < functions->len; i++)
		print_slice_edge(track, 'B', g_array_index(functions, int, i), ns);
	g_array_append_vals(g_array_set_size(open, 0), functions->data, functions->len);
}

// A trace has the timed calls exactly, so beside one their sampled slices are left out.
static void list_functions(const struct profile *profile, int context, bool is_traced,
			   GArray *functions)
{
	g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(int));
	stack_of_context(profile, context, stack);
	g_array_set_size(functions, 0);
	for_each (const int, id, stack) {
		const struct location *location =
			location_at(profile, context_at(profile, *id)->location);
		for (int j = 0; j < location->frame_count; j++) {
			int function = frame_at(profile, location->first_frame + j)->function;
			int kind = function_at(profile, function)->kind;
			if (!is_traced || !function_kind_is_timed(kind))
				g_array_append_val(functions, function);
		}
	}
}

static void print_timeline(struct track *track, int thread, bool is_traced)
{
	g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(int)),
			  functions = g_array_new(FALSE, FALSE, sizeof(int));
	struct timeline_reader reader = timeline_begin(track->profile, thread);
	int64_t now = ns_from_seconds(reader.now_s);
	for (struct stretch_of_time stretch; timeline_next(&reader, &stretch);) {
		list_functions(track->profile, stretch.context, is_traced, functions);
		move_slices(track, open, functions, now);
		now = MAX(ns_from_seconds(stretch.end_s), now);
	}
	move_slices(track, open, g_array_set_size(functions, 0), now);
}

static void print_process(struct track *track, const struct process *process)
{
	g_autofree char *name =
		process->is_main ? g_strdup_printf("Rank %d on %s", process->rank, process->host)
		: process->rank == NONE
			? g_strdup(process->command)
			: g_strdup_printf("Rank %d: %s", process->rank, process->command);
	print_name(track, "process_name", name);
}

static void print_thread(struct track *track, struct tracer *tracer, int id)
{
	const struct thread *thread = thread_at(track->profile, id);
	const struct process *process = process_at(track->profile, thread->process);
	bool is_traced = tracer_load(tracer, id);
	if (!is_traced && !thread->working)
		return;
	// Viewers sort by these numbers, and take a thread's for unique in the trace.
	int number = process->is_main ? process->rank + 1
				      : run_of(track->profile)->ranks + 1 + thread->process;
	bool is_first = number != track->process;
	track->process = number;
	track->thread = run_of(track->profile)->ranks +
			profile_count(track->profile, TABLE_PROCESSES) + 1 + 2 * id;
	if (is_first)
		print_process(track, process);
	g_autofree char *name = g_strdup_printf("Thread %d", thread->number),
			*sampled = g_strconcat(name, ", samples", NULL);
	if (is_traced) {
		print_name(track, "thread_name", name);
		g_ptr_array_set_size(track->label_heads, 0);
		g_ptr_array_set_size(track->label_heads, (int)tracer->labels->len);
		tracer_walk(tracer, &(struct trace_visitor){enter, post, complete, NULL}, track);
	}
	track->thread++;
	print_name(track, "thread_name", sampled);
	print_timeline(track, id, is_traced && !process->trace_cut);
}

void perfetto_write(FILE *out, const void *subject)
{
	const struct export *export = subject;
	const struct profile *profile = export->report->profile;
	const GArray *threads = export->report->overview.threads;
	g_autoptr(GPtrArray) function_names = g_ptr_array_new_with_free_func(g_free),
			     label_heads = g_ptr_array_new_with_free_func(g_free);
	g_ptr_array_set_size(function_names, profile_count(profile, TABLE_FUNCTIONS));
	struct track track = {out, profile, 0, 0, false, function_names, label_heads};
	fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", out);
	for (guint i = 0; i < threads->len && !output_is_interrupted(); i++)
		print_thread(&track, export->tracer, g_array_index(threads, int, i));
	fputs("\n]}\n", out);
}
