// Where each thread is, or was at the end, in a process that has not ended in order.
#include "analysis/stacks.h"
#include "analysis/endings.h"
#include "analysis/hangs.h"
#include "report/views/view.h"

// Innermost first, without the start-up code.
static json_t *frames_of(const struct profile *profile, int context)
{
	g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(int));
	stack_of_context(profile, context, stack);
	json_t *frames = json_array();
	for (guint i = stack->len; i--;) {
		const struct location *location = location_at(
			profile, context_at(profile, g_array_index(stack, int, i))->location);
		for (int j = location->frame_count; j--;) {
			const struct frame *frame = frame_at(profile, location->first_frame + j);
			if (function_at(profile, frame->function)->kind != FUNCTION_STATE)
				json_array_append_new(
					frames,
					json_pack("{so so so}", "function",
						  json_function(profile, frame->function), "file",
						  json_file(profile, frame->file), "line",
						  json_line(frame->file, frame->line)));
		}
	}
	return frames;
}

static json_t *partners_of(const struct profile *profile, int thread, int first_rank)
{
	const struct partner *partner;
	json_t *records = json_array();
	for (int count = thread_partners(profile, thread, &partner); count--; partner++) {
		const char *role = !raw_role_is_of_pair(partner->role) ? "collective"
				   : raw_role_sends(partner->role)     ? "send"
								       : "receive";
		json_array_append_new(
			records,
			json_pack(
				"{ss so so so so}", "role", role, "peer",
				partner->peer == NONE
					? json_null()
					: json_integer((json_int_t)first_rank + partner->peer),
				"tag", json_number_or_none(partner->tag), "bytes",
				partner->bytes == NONE ? json_null() : json_integer(partner->bytes),
				"communicator",
				partner->members
					? json_taken(g_strdup_printf("%d ranks", partner->members))
					: json_string("MPI_COMM_WORLD")));
	}
	return records;
}

static json_t *stack_record(const struct profile *profile, int id)
{
	const struct thread *thread = thread_at(profile, id);
	const struct process *process = process_at(profile, thread->process);
	const struct function *function = function_in(profile, thread->last_context);
	const char *call = function->kind == FUNCTION_STATE
				   ? context_detail(profile, thread->last_context)
			   : function_kind_is_timed(function->kind) ? function->name
								    : NULL;
	return json_pack(
		"{so si si so so so so so so}", "rank", json_number_or_none(process->rank), "pid",
		process->pid, "thread", thread->number, "call", json_text(call), "in_call_s",
		json_positive(thread->open_call_s > 0 ? thread->open_call_s : thread->asleep_s),
		"waits", json_taken(thread_wait_in_words(profile, id)), "holder",
		json_number_or_none(thread->awaited == RAW_AWAITS_MUTEX ? thread->awaited_thread
									: NONE),
		"partners", partners_of(profile, id, process->first_rank), "frames",
		frames_of(profile, thread->last_context));
}

static json_t *records_of_stacks(const struct report *report)
{
	json_t *records = json_array();
	for_each (const int, id, report->overview.threads) {
		const struct thread *thread = thread_at(report->profile, *id);
		// An idle thread of the MPI library has only a stale sample.
		if (thread->last_context != NONE && (thread->working || thread->asleep_s > 0) &&
		    !process_is_orderly(process_at(report->profile, thread->process)))
			json_array_append_new(records, stack_record(report->profile, *id));
	}
	return records;
}

static void print_stack(FILE *out, const json_t *record)
{
	g_autoptr(GString) head = g_string_new(NULL);
	if (record_has(record, "rank"))
		g_string_printf(head, "Rank %.0f", record_number(record, "rank"));
	else
		g_string_printf(head, "Process %.0f", record_number(record, "pid"));
	g_string_append_printf(head, ", thread %.0f: ", record_number(record, "thread"));
	if (record_has(record, "call"))
		g_string_append_printf(head, "%.1f s in %s", record_number(record, "in_call_s"),
				       record_text(record, "call"));
	else
		g_string_append(head, "at its last sample");
	if (record_has(record, "waits"))
		g_string_append_printf(head, ", %s", record_text(record, "waits"));
	text_paragraph(out, "", "%s", head->str);
	size_t i;
	json_t *frame;
	json_array_foreach (json_object_get(record, "frames"), i, frame) {
		g_autofree char *place = record_place(frame);
		text_paragraph(out, "    ", "%s%s%s", record_text(frame, "function"),
			       place ? "  " : "", place ? place : "");
	}
	fputc('\n', out);
}

static void stacks_print(FILE *out, const struct report *report G_GNUC_UNUSED,
			 const json_t *records, int top)
{
	size_t count = MIN(json_array_size(records), (size_t)top);
	for (size_t i = 0; i < count; i++)
		print_stack(out, json_array_get(records, i));
	print_how_many_more(out, json_array_size(records) - count);
}

const struct table_view stacks_view = {
	"stacks", .default_top = 32, .make_records = records_of_stacks,
	.when_empty = "Every process ended in order.", .print = stacks_print};
