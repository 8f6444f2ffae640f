#include "report/notes.h"

#include "analysis/endings.h"
#include "analysis/findings/findings.h"
#include "analysis/hangs.h"
#include "analysis/resident.h"
#include "base/numbers.h"
#include "report/text.h"

#include <math.h>
#include <string.h>

G_GNUC_PRINTF(2, 3) static void paragraphs_add(json_t *paragraphs, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	json_array_append_new(paragraphs, json_taken(text_printable(text)));
}

void paragraphs_print(FILE *out, const char *prefix, json_t *paragraphs)
{
	for (size_t i = 0; i < json_array_size(paragraphs); i++)
		text_paragraph(out, prefix, "%s", json_string_value(json_array_get(paragraphs, i)));
	json_decref(paragraphs);
}

json_t *notes_stored(const struct profile *profile, bool warnings)
{
	json_t *notes = json_array();
	for (int id = 0; id < profile_count(profile, TABLE_NOTES); id++)
		if (note_at(profile, id)->is_warning == warnings &&
		    (note_at(profile, id)->topic != NOTE_NO_FLOP_RATE ||
		     !flops_are_estimated(profile)))
			json_array_append_new(notes, json_text(note_at(profile, id)->text));
	return notes;
}

void notes_print_warnings(FILE *out, const struct profile *profile)
{
	paragraphs_print(out, "Warning: ", notes_stored(profile, true));
}

static void add_ending(json_t *notes, const struct ending_group *group)
{
	const double shortest_call_s = 0.05; // less would print as 0.0
	const struct process *process = group->first->process;
	const char *place = process->is_main ? group->first->place : NULL;
	guint count = group->ranks->len;
	g_autoptr(GString) line = g_string_new(NULL);
	if (process->is_main) {
		g_autofree char *ranks = number_list_format((const int *)group->ranks->data, count);
		g_string_printf(line, "%s %s", count > 1 ? "Ranks" : "Rank", ranks);
	} else {
		g_string_printf(line, "Process `%s`", process->command);
		if (count > 1)
			g_string_append_printf(line, " (%u of them)", count);
	}
	if (process->ending == NOT_ENDED)
		g_string_append(line, count > 1 ? " are" : " is");
	g_string_append_printf(line, " %s", group->first->how);
	if (place && group->first->unseen_s > 0)
		g_string_append_printf(
			line,
			" and for %.1f s had no sample: blocked outside MPI, somewhere after %s",
			group->shortest_unseen_s, place);
	else if (place)
		g_string_append_printf(line, "%s in %s",
				       process->ending == ENDED_ABORT ? "" : ", last seen", place);
	if (group->shortest_call_s >= shortest_call_s)
		g_string_append_printf(line, ", %.1f s into that call", group->shortest_call_s);
	struct growth growth = resident_growth(process);
	if (process->ending == ENDED_UNSEEN &&
	    growth.at_bytes[QUARTERS - 1] > 2 * growth.at_bytes[0] && growth.at_bytes[0] > 0) {
		g_autofree char *early = text_bytes(growth.at_bytes[0]),
				*last = text_bytes(growth.at_bytes[QUARTERS - 1]);
		g_string_append_printf(
			line, ". Its memory had grown from %s after a quarter of the run to %s",
			early, last);
	}
	paragraphs_add(notes, "%s.", line->str);
}

// "Rank 0", "Thread 1" or "In rank 0, thread 1"; or just the number, after the first.
static char *thread_in_words(const struct profile *profile, int id, bool by_thread, bool is_first)
{
	const struct thread *thread = thread_at(profile, id);
	int rank = thread_rank(profile, id);
	if (!is_first)
		return g_strdup_printf("%d", by_thread ? thread->number : rank);
	if (!by_thread)
		return g_strdup_printf("Rank %d", rank);
	return run_of(profile)->ranks > 1 && rank != NONE
		       ? g_strdup_printf("In rank %d, thread %d", rank, thread->number)
		       : g_strdup_printf("Thread %d", thread->number);
}

static void add_wait(json_t *notes, const struct profile *profile, int thread, bool by_thread)
{
	g_autofree char *who = thread_in_words(profile, thread, by_thread, true),
			*place = last_place_in_words(profile,
						     thread_at(profile, thread)->last_context),
			*wait = thread_wait_in_words(profile, thread);
	if (place)
		paragraphs_add(notes, "%s is in %s%s%s.", who, place, wait ? ", " : "",
			       wait ? wait : "");
}

static void add_cycle(json_t *notes, const struct profile *profile, const struct hang *hang)
{
	const guint most_named = 8, most_described = 3;
	const int *threads = (const int *)hang->cycle->data;
	guint count = hang->cycle->len;
	bool by_thread = true;
	for (guint i = 0; i < count; i++)
		by_thread &= thread_at(profile, threads[i])->awaited != RAW_AWAITS_UNKNOWN;
	g_autoptr(GString) line =
		g_string_new(hang->is_cycle_sure ? "Deadlock. " : "Likely a deadlock. ");
	for (guint i = 0; i <= count; i++) {
		g_autofree char *who = thread_in_words(profile, threads[i % count], by_thread, !i);
		if (i < most_named || i == count)
			g_string_append_printf(line, "%s%s",
					       !i               ? ""
					       : i == 1         ? " waits for "
					       : i > most_named ? ", and so on back to "
								: ", which waits for ",
					       who);
	}
	paragraphs_add(notes, "%s.", line->str);
	for (guint i = 0; i < MIN(count, most_described); i++)
		add_wait(notes, profile, threads[i], by_thread);
}

static void add_hang(json_t *notes, const struct report *report)
{
	const struct profile *profile = report->profile;
	g_auto(Hang) hang;
	hang_find(&hang, profile, &report->overview);
	if (hang.cycle->len)
		add_cycle(notes, profile, &hang);
	if (hang.straggler != NONE) {
		guint count = hang.waiting_ranks->len;
		g_autofree char *ranks =
			number_list_format((const int *)hang.waiting_ranks->data, count);
		int rank = thread_rank(profile, hang.straggler);
		if (count > 1 && (int)count == run_of(profile)->ranks - 1)
			paragraphs_add(notes, "All other ranks wait for rank %d.", rank);
		else
			paragraphs_add(notes, "Rank%s %s wait%s for rank %d.", count > 1 ? "s" : "",
				       ranks, count > 1 ? "" : "s", rank);
		add_wait(notes, profile, hang.straggler, false);
	}
}

json_t *notes_on_endings(const struct report *report)
{
	const guint most_shown = 6;
	g_autoptr(GArray) ends = process_ends(report->profile, &report->overview),
			  groups = ending_groups(ends);
	json_t *notes = json_array();
	if (groups->len)
		add_hang(notes, report);
	bool has_hang = json_array_size(notes);
	for (guint i = 0; i < MIN(groups->len, most_shown); i++)
		add_ending(notes, &g_array_index(groups, struct ending_group, i));
	if (groups->len > most_shown)
		paragraphs_add(notes, "There are more: --view processes lists them all.");
	if (has_hang)
		paragraphs_add(notes, "--view stacks shows every thread.");
	return notes;
}

static void add_about_rates(json_t *notes, const struct profile *profile)
{
	const struct run *run = run_of(profile);
	double ghz = profile_clock_ghz(profile);
	if (!cycles_are_estimated(profile) || run->counting == COUNTED_OTHER_WORK)
		return;
	bool has_reason = run->source_reason && run->source != RAW_TIMER;
	if (ghz > 0)
		paragraphs_add(notes, "~ from counted instructions at a measured %.1f GHz%s%s.",
			       ghz, has_reason ? ": " : "", has_reason ? run->source_reason : "");
	else
		paragraphs_add(notes, "No IPC: the plain run did not measure the clock rate.");
}

static void add_counting(json_t *notes, const struct profile *profile)
{
	const struct run *run = run_of(profile);
	double covered = floor(10 * run_covered_percent(run)) / 10;
	if (run->counting == COUNTED_EXACTLY)
		paragraphs_add(
			notes,
			"Counts are exact: they cover all of a second run, which took %.*f s.",
			run->counted_wall_s < 1 ? 2 : 1, run->counted_wall_s);
	else if (isfinite(covered))
		paragraphs_add(notes, "Counts cover %s%.1f%% of a second run, which took %.*f s.",
			       covered < 100 || run->counting == COUNTED_OTHER_WORK ? "" : "about ",
			       covered, run->counted_wall_s < 1 ? 2 : 1, run->counted_wall_s);
	else
		paragraphs_add(notes,
			       "Counts are from a second run, too short to tell how much of it "
			       "they cover.");
	add_about_rates(notes, profile);
}

static bool has_failed_count(const struct profile *profile)
{
	for (int id = 0; id < profile_count(profile, TABLE_NOTES); id++)
		if (note_at(profile, id)->topic == NOTE_ATTEMPT)
			return true;
	return false;
}

static void add_lack_of_counters(json_t *notes, const struct profile *profile)
{
	const struct run *run = run_of(profile);
	const char *reason = run->source == RAW_TIMER ? NULL : run->source_reason;
	bool offers = run->decoded && !has_failed_count(profile);
	if (reason)
		paragraphs_add(notes, "No IPC or flop rate: %s.%s", reason,
			       offers ? " --count runs the command twice for them." : "");
	else if (offers)
		paragraphs_add(notes,
			       "For IPC and flop rate without hardware counters, --count runs the "
			       "command twice.");
}

json_t *notes_on_sources(const struct profile *profile)
{
	json_t *notes = json_array();
	const struct run *run = run_of(profile);
	if (run->source == RAW_TIMER && run->source_reason)
		paragraphs_add(notes, "No perf events: %s.", run->source_reason);
	if (run->source == RAW_TIMER)
		paragraphs_add(notes, "The timer fires only on the kernel's tick.");
	g_autoptr(json_t) hints = notes_stored(profile, false);
	json_array_extend(notes, hints);
	if (run->counting)
		add_counting(notes, profile);
	else if (run->source != RAW_HARDWARE)
		add_lack_of_counters(notes, profile);
	if (flops_are_estimated(profile))
		paragraphs_add(notes, "~ from samples of instructions and the machine code: no "
				      "flop event passed its check.");
	return notes;
}

json_t *notes_on_method(const struct report *report)
{
	const int fewest_to_trust = 100; // a share of 50% is then good to 5 points
	static const char *const sources[] = {[RAW_HARDWARE] = "perf events",
					      [RAW_CLOCK] = "the task clock",
					      [RAW_TIMER] = "a POSIX timer"};
	const struct run *run = run_of(report->profile);
	g_autofree char *samples = text_count((double)run->samples),
			*lost = text_count((double)run->lost_samples);
	// Rounded down, so that 100% means all.
	double complete =
		run->samples > 0
			? floor(1000 * (double)run->complete_stacks / (double)run->samples) / 10
			: 0;
	json_t *notes = json_array();
	if (run->samples)
		paragraphs_add(
			notes,
			"%s sample%s%s at %d Hz from %s, %.1f%% of stacks complete, %s lost.",
			samples, run->samples == 1 ? "" : "s",
			report->is_partial ? " in the whole job" : "", run->rate_hz,
			sources[run->source], complete, run->lost_samples ? lost : "none");
	if (run->samples < fewest_to_trust)
		paragraphs_add(notes, "%s: run for longer, or raise the rate with -r.",
			       run->samples ? "Too few samples to trust the shares of functions"
					    : "No samples");
	if (findings_leave_out_lost_cpu(report->profile, &report->overview))
		paragraphs_add(notes, "The machine was busy with other work, which made this run "
				      "and its waits longer.");
	g_autoptr(json_t) more = notes_on_sources(report->profile);
	json_array_extend(notes, more);
	return notes;
}

void notes_print_about_rates(FILE *out, const struct profile *profile, const char *remark)
{
	json_t *notes = json_array();
	if (remark)
		paragraphs_add(notes, "%s", remark);
	add_about_rates(notes, profile);
	paragraphs_print(out, "", notes);
}
