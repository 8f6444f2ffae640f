#include "aggregate/parallel/process_packing.h"

#include "aggregate/parallel/packing.h"
#include "profile/schema.h"

struct unpacking {
	struct cursor *in;
	const struct translation *translation;
	struct profile *profile;
	int owner;
};

static int our_context(const struct unpacking *unpacking, int context)
{
	return translate(unpacking->translation, TABLE_CONTEXTS, context);
}

static GByteArray *unpack_blob(const struct unpacking *unpacking, const struct blob_format *format)
{
	return blob_renumber(format, unpack_bytes(unpacking->in), unpacking->translation->ids);
}

static void pack_thread(GByteArray *out, const struct imported_thread *thread,
			const struct raw_thread *raw)
{
	append_number(out, raw->cpu_ns);
	append_number(out, raw->source);
	append_number(out, raw->threads);
	PACK(out, *thread);
	pack_string(out, thread->thread.cpus);
	for (const struct schema_column *column = schema[TABLE_VALUES].columns; column->name;
	     column++) {
		struct cursor blob = blob_begin(COLUMN_OF(&thread->blobs, column, GBytes *));
		if (COLUMN_OF(&thread->blobs, column, GBytes *))
			pack_bytes(out, blob.at, blob.end - blob.at);
	}
	pack_array(out, thread->partners);
}

static void unpack_thread(const struct unpacking *unpacking, struct imported_thread *thread,
			  struct raw_thread *raw)
{
	raw->cpu_ns = cursor_number(unpacking->in);
	raw->source = cursor_number(unpacking->in);
	raw->threads = cursor_number(unpacking->in);
	UNPACK(unpacking->in, *thread);
	thread->thread.cpus = profile_intern(unpacking->profile, unpack_string(unpacking->in));
	thread->thread.last_context = our_context(unpacking, thread->thread.last_context);
	thread->values = thread->pauses = NULL;
	for (const struct schema_column *column = schema[TABLE_VALUES].columns; column->name;
	     column++) {
		GBytes **blob = &COLUMN_OF(&thread->blobs, column, GBytes *);
		if (*blob) // the sender's pointer
			*blob = blob_finish(unpack_blob(unpacking, column->format));
	}
	thread->partners = unpack_array(unpacking->in);
	thread->thread_log = (struct thread_log){.owner = unpacking->owner};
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

struct imported_process *process_unpack(struct cursor *in, int owner,
					struct translation *translation, struct places *places)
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
		unpack_thread(&(struct unpacking){in, translation, places->profile, owner},
			      &process->threads[i], raw->threads->pdata[i]);
	return process;
}
