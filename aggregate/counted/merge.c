#include "aggregate/counted/merge.h"

#include "aggregate/counted/check.h"
#include "aggregate/counted/import.h"
#include "aggregate/places/embedded.h"
#include "analysis/summaries/summarize.h"
#include "format/layout.h"
#include "profile/work.h"

// With `of_counts`, also those that new counts make wrong or needless.
static void drop_notes(struct profile *profile, bool of_counts)
{
	for (int id = profile_count(profile, TABLE_NOTES); id--;) {
		const struct note *note = note_at(profile, id);
		if (note->topic == NOTE_ATTEMPT ||
		    (of_counts && (note->topic == NOTE_COUNTS || note->topic == NOTE_NO_FLOP_RATE)))
			g_array_remove_index(profile->tables[TABLE_NOTES], id);
	}
}

static void set_topics(struct profile *profile, int first, enum note_topic topic)
{
	for (int id = first; id < profile_count(profile, TABLE_NOTES); id++)
		note_at(profile, id)->topic = topic;
}

static void note_refusal(struct profile *profile, const char *directory, char *refusal)
{
	g_autofree char *log = g_build_filename(directory, COUNTED_DIRECTORY ".log", NULL);
	g_autofree char *where = g_file_test(log, G_FILE_TEST_EXISTS)
					 ? g_strdup_printf(" Its output is in %s.", log)
					 : g_strdup("");
	drop_notes(profile, false);
	int first = profile_count(profile, TABLE_NOTES);
	profile_note(profile, true, "The %s: %s%s%s",
		     run_of(profile)->counting
			     ? "last counted run is left out, and the earlier counts stay"
			     : "counted run gave no counts",
		     refusal, g_str_has_suffix(refusal, ".") ? "" : ".", where);
	set_topics(profile, first, NOTE_ATTEMPT);
}

static void add_counts(struct profile *profile, const struct counted_run *counted,
		       char *const *source_directories)
{
	drop_notes(profile, true);
	int first_note = profile_count(profile, TABLE_NOTES);
	struct places places;
	places_init(&places, profile, source_directories);
	places.raw_directory = counted->directory;
	places.binaries = counted->binaries;
	places_resume(&places);
	struct counted_totals totals = counted_import(&places, counted);
	struct run *run = run_of(profile);
	run->counting = COUNTED_PARTLY;
	run->counted_wall_s = run_of(counted->profile)->wall_s;
	summarize(profile, &(struct selection){0});
	enum difference difference = counted_note_differences(counted, &totals, profile);
	if (difference == DIFFERENCE_LARGE)
		run->counting = COUNTED_OTHER_WORK;
	else if (difference == DIFFERENCE_NONE && totals.is_whole)
		run->counting = COUNTED_EXACTLY;
	embed_sources(&places);
	places_deinit(&places);
	set_topics(profile, first_note, NOTE_COUNTS);
}

enum counted_outcome counted_merge(struct profile *profile, const char *directory,
				   const struct merge_options *options)
{
	g_autofree char *path = g_build_filename(directory, COUNTED_DIRECTORY, NULL);
	g_auto(CountedRun) counted;
	counted_run_init(&counted, path);
	counted.binaries = options->binaries;
	if (run_of(counted.profile)->running) {
		profile_note(profile, false,
			     "A counted run has not ended yet: ask again for its counts.");
		return COUNTED_RUNNING;
	}
	counted_run_follow(&counted, profile);
	bool may_fix;
	g_autofree char *refusal = counted_refusal(&counted, profile, &may_fix);
	if (refusal)
		note_refusal(profile, directory, refusal);
	else
		add_counts(profile, &counted, options->source_directories);
	return may_fix ? COUNTED_UNSETTLED : COUNTED_SETTLED;
}

// Raw files may have come since, so the ids differ.
static int *thread_slot(struct interner *threads, const struct profile *profile, int id)
{
	const struct process *process = process_at(profile, thread_at(profile, id)->process);
	return INTERNED(threads, g_str_hash(process->host), process->pid,
			g_str_hash(process->command), process->ending == ENDED_EXEC,
			thread_at(profile, id)->number);
}

static GBytes *copy_work(struct places *places, const struct profile *stored, GBytes *packed,
			 int *copies)
{
	struct work_list from = work_list_begin(packed), to = {.bytes = g_byte_array_new()};
	for (struct work work; work_list_next(&from, &work);) {
		if (!copies[from.last.location])
			copies[from.last.location] =
				places_copy(places, stored, (int)from.last.location) + 1;
		work_list_append(&to, copies[from.last.location] - 1, &work);
	}
	return g_byte_array_free_to_bytes(to.bytes);
}

static void copy_counts(struct profile *profile, const struct profile *stored)
{
	struct places places;
	places_init(&places, profile, NULL);
	places_resume(&places);
	g_auto(Interner) threads = {0};
	for (int id = 0; id < profile_count(stored, TABLE_THREADS); id++)
		if (thread_values_at(stored, id)->counted)
			*thread_slot(&threads, stored, id) = id;
	g_autofree int *copies = g_new0(int, profile_count(stored, TABLE_LOCATIONS) + 1); // ids + 1
	for (int id = 0; id < profile_count(profile, TABLE_THREADS); id++) {
		int *old = thread_slot(&threads, profile, id);
		if (*old != NONE)
			thread_values_at(profile, id)->counted = copy_work(
				&places, stored, thread_values_at(stored, *old)->counted, copies);
		*old = NONE;
	}
	places_deinit(&places);
	summarize(profile, &(struct selection){0});
}

void counted_carry_over(struct profile *profile, const struct profile *stored)
{
	struct run *run = run_of(profile);
	const struct run *old = run_of(stored);
	run->counting = old->counting;
	run->counted_samples = old->counted_samples;
	run->missed_samples = old->missed_samples;
	run->counted_wall_s = old->counted_wall_s;
	// A run that was refused may fit the new merge.
	run->counted_stamp = old->counting ? profile_intern(profile, old->counted_stamp) : NULL;
	drop_notes(profile, old->counting);
	for (int id = 0; id < profile_count(stored, TABLE_NOTES); id++) {
		struct note note = *note_at(stored, id);
		note.text = profile_intern(profile, note.text);
		if (note.topic == NOTE_COUNTS || note.topic == NOTE_ATTEMPT)
			profile_add(profile, TABLE_NOTES, &note);
	}
	if (old->counting)
		copy_counts(profile, stored);
}
