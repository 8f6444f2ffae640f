#include "aggregate/parallel/reading.h"

#include "aggregate/parallel/packing.h"
#include "aggregate/parallel/process_packing.h"

enum {
	// In a team of this size, naming the places and writing the profile are work enough for the
	// first.
	FEWEST_TO_SPARE_FIRST = 4
};

struct reading {
	const struct team *team;
	struct places *places;
	const GPtrArray *paths;
	const char *job_key;
	file_taker *take;
	void *data;
};

// The index of the path at which a process's files begin.
static guint first_of(const struct reading *reading, int rank)
{
	int spared = reading->team->size >= FEWEST_TO_SPARE_FIRST;
	return (uint64_t)reading->paths->len * MAX(rank - spared, 0) /
	       (reading->team->size - spared);
}

static void send_order(const struct reading *reading, int rank)
{
	g_autoptr(GByteArray) order = g_byte_array_new();
	g_autofree char *here = g_get_current_dir(); // which need not be the others'
	pack_string(order, reading->job_key);
	for (guint i = first_of(reading, rank); i < first_of(reading, rank + 1); i++) {
		const char *path = reading->paths->pdata[i];
		g_autofree char *whole =
			g_build_filename(g_path_is_absolute(path) ? "/" : here, path, NULL);
		pack_string(order, whole);
	}
	team_send(reading->team, rank, order);
}

static void read_file(const struct reading *reading, const char *path)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(ImportedProcess) process =
		process_import(reading->places, path, reading->job_key, &error);
	reading->take(reading->data, path, process, error);
}

// A file that the other could not read is tried again here, as its host may not have it.
static void gather(const struct reading *reading, int rank, struct translation *translation)
{
	g_autoptr(GByteArray) message = g_byte_array_new();
	struct cursor in = team_receive(reading->team, rank, message);
	for (guint i = first_of(reading, rank); i < first_of(reading, rank + 1); i++) {
		g_autoptr(ImportedProcess) process =
			cursor_number(&in) ? process_unpack(&in, rank, translation, reading->places)
					   : NULL;
		if (process)
			reading->take(reading->data, reading->paths->pdata[i], process, NULL);
		else
			read_file(reading, reading->paths->pdata[i]);
	}
}

struct translation *reading_lead(const struct team *team, struct places *places,
				 const GPtrArray *paths, const char *job_key, file_taker *take,
				 void *data)
{
	struct reading reading = {team, places, paths, job_key, take, data};
	struct translation *translations = g_new0(struct translation, team->size);
	for (int rank = 1; rank < team->size; rank++)
		send_order(&reading, rank);
	for (guint i = 0; i < first_of(&reading, 1); i++)
		read_file(&reading, paths->pdata[i]);
	for (int rank = 1; rank < team->size; rank++) {
		translation_init(&translations[rank]);
		gather(&reading, rank, &translations[rank]);
	}
	return translations;
}

void reading_dismiss(struct team *team)
{
	if (team->has_stopped)
		return;
	for (int rank = 1; rank < team->size; rank++)
		team->send(rank, NULL, 0);
	team_stop(team);
}

static void keep_threads(GArray *owned, const struct imported_process *process)
{
	for (guint i = 0; i < process->raw->threads->len; i++) {
		struct imported_thread *thread = &process->threads[i];
		struct imported_thread kept = {.values = g_steal_pointer(&thread->values),
					       .pauses = g_steal_pointer(&thread->pauses),
					       .thread_log = thread->thread_log};
		thread->thread_log = (struct thread_log){0};
		g_array_append_val(owned, kept);
	}
}

GArray *reading_serve(const struct team *team)
{
	g_autoptr(GByteArray) message = g_byte_array_new(), out = g_byte_array_new();
	struct cursor order = team_receive(team, 0, message);
	if (!message->len)
		return NULL;
	g_autoptr(Profile) profile = import_profile_create();
	struct places places;
	places_init(&places, profile, NULL);
	places.keeps_addresses = true;
	GArray *owned = g_array_new(FALSE, FALSE, sizeof(struct imported_thread));
	struct sent_counts sent_counts = {0};
	for (const char *job_key = unpack_string(&order); order.at != order.end;) {
		g_autoptr(ImportedProcess) process =
			process_import(&places, unpack_string(&order), job_key, NULL);
		append_number(out, process != NULL);
		if (!process)
			continue;
		process_pack(out, process, profile, &sent_counts);
		keep_threads(owned, process);
	}
	team_send(team, 0, out);
	places_deinit(&places);
	return owned;
}
