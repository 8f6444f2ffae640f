#include "aggregate/parallel/process_packing.h"

#include "aggregate/parallel/packing.h"
#include "profile/mpi_values.h"
#include "profile/schema.h"
#include "profile/values.h"

struct unpacking {
	struct cursor *in;
	const struct translation *translation;
	struct profile *profile;
};

static int our_context(const struct unpacking *unpacking, int context)
{
	return translate(unpacking->translation, TABLE_CONTEXTS, context);
}

// Of the id at that offset in each item.
static void translate_all(const struct unpacking *unpacking, GArray *items, size_t offset,
			  enum table table)
{
	size_t size = g_array_get_element_size(items);
	for (guint i = 0; i < items->len; i++) {
		int *id = (int *)(items->data + i * size + offset);
		*id = translate(unpacking->translation, table, *id);
	}
}

static GByteArray *unpack_blob(const struct unpacking *unpacking, const struct blob_format *format)
{
	return blob_renumber(format, unpack_bytes(unpacking->in), unpacking->translation->ids);
}

// The pointers in it have gone along with the thread, and only tell whether they are NULL.
static void pack_thread_log(GByteArray *out, const struct thread_log *thread_log)
{
	if (!thread_log->sites)
		return;
	GArray *arrays[] = {thread_log->comm_events, thread_log->sites, thread_log->strata,
			    thread_log->matched_calls};
	for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
		pack_array(out, arrays[i]);
	for (int i = 0; i < (int)thread_log->sites->len; i++)
		pack_array(out, log_site_at(thread_log, i)->paths);
	pack_bytes(out, thread_log->intervals,
		   thread_log->interval_count * sizeof(struct interval));
	pack_bytes(out, thread_log->values->data, thread_log->values->len);
}

static void unpack_thread_log(const struct unpacking *unpacking, struct thread_log *thread_log)
{
	if (!thread_log->sites)
		return;
	GArray **arrays[] = {&thread_log->comm_events, &thread_log->sites, &thread_log->strata,
			     &thread_log->matched_calls};
	for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
		*arrays[i] = unpack_array(unpacking->in);
	translate_all(unpacking, thread_log->strata, offsetof(struct stratum, context),
		      TABLE_CONTEXTS);
	for (int i = 0; i < (int)thread_log->sites->len; i++) {
		struct log_site *site = log_site_at(thread_log, i);
		site->context = our_context(unpacking, site->context);
		site->paths = unpack_array(unpacking->in);
		translate_all(unpacking, site->paths, offsetof(struct share, context),
			      TABLE_CONTEXTS);
	}
	thread_log->intervals = g_new(struct interval, thread_log->interval_count + 1);
	unpack_into(unpacking->in, thread_log->intervals,
		    thread_log->interval_count * sizeof(struct interval));
	for (guint i = 0; i < thread_log->interval_count; i++)
		thread_log->intervals[i].context =
			our_context(unpacking, thread_log->intervals[i].context);
	thread_log->values = unpack_blob(unpacking, &mpi_value_format);
}

static void pack_thread(GByteArray *out, const struct imported_thread *thread,
			const struct raw_thread *raw)
{
	append_number(out, raw->cpu_ns);
	append_number(out, raw->source);
	PACK(out, *thread);
	pack_string(out, thread->thread.cpus);
	pack_bytes(out, thread->values->data, thread->values->len);
	pack_bytes(out, thread->pauses->data, thread->pauses->len);
	for (const struct schema_column *column = schema[TABLE_VALUES].columns; column->name;
	     column++) {
		struct cursor blob = blob_begin(COLUMN_OF(&thread->blobs, column, GBytes *));
		if (COLUMN_OF(&thread->blobs, column, GBytes *))
			pack_bytes(out, blob.at, blob.end - blob.at);
	}
	pack_array(out, thread->partners);
	pack_thread_log(out, &thread->thread_log);
}

static void unpack_thread(const struct unpacking *unpacking, struct imported_thread *thread,
			  struct raw_thread *raw)
{
	raw->cpu_ns = cursor_number(unpacking->in);
	raw->source = cursor_number(unpacking->in);
	UNPACK(unpacking->in, *thread);
	thread->thread.cpus = profile_intern(unpacking->profile, unpack_string(unpacking->in));
	thread->thread.last_context = our_context(unpacking, thread->thread.last_context);
	thread->values = unpack_blob(unpacking, &value_format);
	thread->pauses = unpack_blob(unpacking, &value_format);
	for (const struct schema_column *column = schema[TABLE_VALUES].columns; column->name;
	     column++) {
		GBytes **blob = &COLUMN_OF(&thread->blobs, column, GBytes *);
		if (*blob) // the sender's pointer
			*blob = blob_finish(unpack_blob(unpacking, column->format));
	}
	thread->partners = unpack_array(unpacking->in);
	unpack_thread_log(unpacking, &thread->thread_log);
}

void process_pack(GByteArray *out, const struct imported_process *process,
		  const struct profile *profile, struct sent_counts *sent_counts)
{
	const struct raw_process *raw = process->raw;
	pack_bytes(out, raw->head->data, raw->head->len);
	append_number(out, raw->could_not_write);
	pack_string(out, raw->damage);
	pack_string(out, raw->trace.name);
	pack_string(out, raw->trace.damage);
	PACK(out, raw->modified);
	translation_pack(out, process, profile, sent_counts);
	for (guint i = 0; i < raw->threads->len; i++)
		pack_thread(out, &process->threads[i], raw->threads->pdata[i]);
}

struct imported_process *process_unpack(struct cursor *in, struct translation *translation,
					struct places *places)
{
	struct raw_process *raw = raw_process_from_head(unpack_bytes(in));
	raw->could_not_write = cursor_number(in);
	raw->damage = unpack_string(in);
	raw->trace.name = unpack_string(in);
	raw->trace.damage = unpack_string(in);
	struct imported_process *process = imported_process_create(places, raw);
	UNPACK(in, raw->modified);
	translation_unpack(translation, in, process, places);
	for (guint i = 0; i < raw->threads->len; i++)
		unpack_thread(&(struct unpacking){in, translation, places->profile},
			      &process->threads[i], raw->threads->pdata[i]);
	return process;
}
