#include "aggregate/parallel/tree.h"

#include "aggregate/parallel/packing.h"
#include "aggregate/parallel/process_packing.h"

enum {
	BATCH_BYTES = 4 << 20 // of packed processes in a message, give or take one
};

// A process and all below it.
struct branch {
	struct team *team;
	struct places *places;
	const char *job_key;
	guint files;        // of the whole merge
	char *const *paths; // of the branch
	file_taker *take;
	void *data;
};

// How many processes a branch has room for. Its head's children follow it by the powers of two
// below that.
static int span_of(const struct team *team, int rank)
{
	return rank ? rank & -rank : team->size;
}

// The index in the branch's paths at which a process's files begin.
static guint first_of(const struct branch *branch, int rank)
{
	const struct team *team = branch->team;
	return (uint64_t)branch->files * MIN(rank, team->size) / team->size -
	       (uint64_t)branch->files * team->rank / team->size;
}

static void *resize(void *message, size_t size)
{
	return g_byte_array_set_size(message, size)->data;
}

static struct cursor receive(const struct team *team, int from, GByteArray *message)
{
	team->receive(from, resize, message);
	return cursor_over(message->data, message->len);
}

static void send_order(const struct branch *branch, int child)
{
	g_autoptr(GByteArray) order = g_byte_array_new();
	g_autofree char *here = g_get_current_dir(); // which need not be the others'
	pack_string(order, branch->job_key);
	append_number(order, branch->files);
	guint end = first_of(branch, child + span_of(branch->team, child));
	for (guint i = first_of(branch, child); i < end; i++) {
		const char *path = branch->paths[i];
		g_autofree char *whole =
			g_build_filename(g_path_is_absolute(path) ? "/" : here, path, NULL);
		pack_string(order, whole);
	}
	branch->team->send(child, order->data, order->len);
}

static void read_file(const struct branch *branch, const char *path)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(ImportedProcess) process =
		process_import(branch->places, path, branch->job_key, &error);
	branch->take(branch->data, path, process, error);
}

// A file that the child could not read is tried again here, as its host may not have it.
static void gather(const struct branch *branch, int child)
{
	g_autoptr(GByteArray) message = g_byte_array_new();
	struct cursor batch = {0};
	struct translation translation;
	translation_init(&translation);
	guint end = first_of(branch, child + span_of(branch->team, child));
	for (guint i = first_of(branch, child); i < end; i++) {
		if (batch.at == batch.end)
			batch = receive(branch->team, child, message);
		g_autoptr(ImportedProcess) process =
			cursor_number(&batch) ? process_unpack(&batch, &translation, branch->places)
					      : NULL;
		if (process)
			branch->take(branch->data, branch->paths[i], process, NULL);
		else
			read_file(branch, branch->paths[i]);
	}
	translation_deinit(&translation);
}

static void import_branch(const struct branch *branch)
{
	const struct team *team = branch->team;
	int rank = team->rank, end = MIN(rank + span_of(team, rank), team->size);
	for (int step = 1; rank + step < end; step *= 2)
		send_order(branch, rank + step);
	for (guint i = 0; i < first_of(branch, rank + 1); i++)
		read_file(branch, branch->paths[i]);
	for (int step = 1; rank + step < end; step *= 2)
		gather(branch, rank + step);
}

static void stop(struct team *team)
{
	if (team->stop)
		team->stop();
	team->has_stopped = true;
}

void tree_import(struct team *team, struct places *places, const GPtrArray *paths,
		 const char *job_key, file_taker *take, void *data)
{
	struct team alone = {.size = 1};
	if (!team || team->has_stopped)
		team = &alone;
	import_branch(&(struct branch){team, places, job_key, paths->len,
				       (char *const *)paths->pdata, take, data});
	stop(team);
}

void tree_dismiss(struct team *team)
{
	if (team->has_stopped)
		return;
	import_branch(&(struct branch){.team = team});
	stop(team);
}

struct outbox {
	const struct profile *profile;
	struct sent_counts sent_counts;
	GQueue batches;
};

static void add_to_outbox(void *data, const char *path G_GNUC_UNUSED,
			  struct imported_process *process, const GError *error G_GNUC_UNUSED)
{
	struct outbox *outbox = data;
	GByteArray *batch = g_queue_peek_tail(&outbox->batches);
	if (!batch || batch->len >= BATCH_BYTES)
		g_queue_push_tail(&outbox->batches, batch = g_byte_array_new());
	append_number(batch, process != NULL);
	if (process)
		process_pack(batch, process, outbox->profile, &outbox->sent_counts);
}

void tree_serve(struct team *team)
{
	int parent = team->rank - span_of(team, team->rank);
	g_autoptr(GByteArray) message = g_byte_array_new();
	struct cursor order = receive(team, parent, message);
	const char *job_key = unpack_string(&order);
	guint files = cursor_number(&order);
	g_autoptr(GPtrArray) paths = g_ptr_array_new();
	while (order.at != order.end)
		g_ptr_array_add(paths, (char *)unpack_string(&order));

	g_autoptr(Profile) profile = import_profile_create();
	struct places places;
	places_init(&places, profile, NULL);
	places.keeps_addresses = true;
	struct outbox outbox = {profile, .batches = G_QUEUE_INIT};
	import_branch(&(struct branch){team, &places, job_key, files, (char *const *)paths->pdata,
				       add_to_outbox, &outbox});
	for (GByteArray *batch; (batch = g_queue_pop_head(&outbox.batches));
	     g_byte_array_unref(batch))
		team->send(parent, batch->data, batch->len);
	places_deinit(&places);
	stop(team);
}
