#include "aggregate/parallel/process_packing.h"

#include "aggregate/parallel/packing.h"
#include "profile/construct_values.h"
#include "profile/mpi_values.h"
#include "profile/timeline.h"
#include "profile/trace_key.h"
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

static int our_location(const struct unpacking *unpacking, int location)
{
	return translate(unpacking->translation, TABLE_LOCATIONS, location);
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

// NULL goes as nothing.
static void pack_blob(GByteArray *out, GBytes *blob)
{
	struct cursor bytes = values_begin(blob);
	pack_bytes(out, bytes.at, bytes.end - bytes.at);
}

static GByteArray *unpack_values(const struct unpacking *unpacking)
{
	struct cursor theirs = unpack_bytes(unpacking->in);
	struct value_writer writer = {g_byte_array_new(), 0, {0}};
	for (struct value value; values_next(&theirs, &value);) {
		int metric = translate(unpacking->translation, TABLE_METRICS, (int)value.metric);
		if (metric != NONE)
			value_writer_add(&writer,
					 (struct value){our_context(unpacking, (int)value.context),
							metric, value.count, value.amount});
	}
	return value_writer_flush(&writer);
}

static GBytes *unpack_constructs(const struct unpacking *unpacking)
{
	struct cursor theirs = unpack_bytes(unpacking->in);
	if (theirs.at == theirs.end)
		return NULL;
	GByteArray *ours = g_byte_array_new();
	for (struct construct_value value; construct_values_next(&theirs, &value);) {
		value.location = our_location(unpacking, value.location);
		value.holder = our_location(unpacking, value.holder);
		value.context = our_context(unpacking, value.context);
		value.region = translate(unpacking->translation, TABLE_REGIONS, value.region);
		construct_values_append(ours, &value);
	}
	return g_byte_array_free_to_bytes(ours);
}

static GBytes *unpack_timeline(const struct unpacking *unpacking)
{
	struct cursor theirs = unpack_bytes(unpacking->in);
	return timeline_renumber(theirs,
				 (const int *)unpacking->translation->ids[TABLE_CONTEXTS]->data);
}

static void pack_trace_key(GByteArray *out, const struct profile *profile, GBytes *packed)
{
	g_auto(TraceKey) key;
	trace_key_init(&key);
	append_number(out, packed && trace_key_unpack(&key, profile, packed));
	pack_array(out, key.sites);
	pack_array(out, key.constructs);
	pack_array(out, key.open);
}

static GBytes *unpack_trace_key(const struct unpacking *unpacking)
{
	bool has_key = cursor_number(unpacking->in);
	g_auto(TraceKey) key;
	key.sites = unpack_array(unpacking->in);
	key.constructs = unpack_array(unpacking->in);
	key.open = unpack_array(unpacking->in);
	translate_all(unpacking, key.sites, 0, TABLE_CONTEXTS);
	translate_all(unpacking, key.constructs, offsetof(struct trace_construct, location),
		      TABLE_LOCATIONS);
	return has_key ? trace_key_pack(&key) : NULL;
}

// The pointers in it have gone along with the thread, and only tell whether they are NULL.
static void pack_thread_log(GByteArray *out, const struct thread_log *thread_log)
{
	if (!thread_log->sites)
		return;
	GArray *arrays[] = {thread_log->traced, thread_log->comm_events, thread_log->intervals,
			    thread_log->sites,  thread_log->strata,      thread_log->matched_calls};
	for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
		pack_array(out, arrays[i]);
	for (int i = 0; i < (int)thread_log->sites->len; i++)
		pack_array(out, log_site_at(thread_log, i)->paths);
	pack_bytes(out, thread_log->values->data, thread_log->values->len);
}

static void unpack_thread_log(const struct unpacking *unpacking, struct thread_log *thread_log)
{
	if (!thread_log->sites)
		return;
	GArray **arrays[] = {&thread_log->traced,    &thread_log->comm_events,
			     &thread_log->intervals, &thread_log->sites,
			     &thread_log->strata,    &thread_log->matched_calls};
	for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
		*arrays[i] = unpack_array(unpacking->in);
	translate_all(unpacking, thread_log->intervals, offsetof(struct interval, context),
		      TABLE_CONTEXTS);
	translate_all(unpacking, thread_log->strata, offsetof(struct stratum, context),
		      TABLE_CONTEXTS);
	for (int i = 0; i < (int)thread_log->sites->len; i++) {
		struct log_site *site = log_site_at(thread_log, i);
		site->context = our_context(unpacking, site->context);
		site->paths = unpack_array(unpacking->in);
		translate_all(unpacking, site->paths, offsetof(struct share, context),
			      TABLE_CONTEXTS);
	}
	struct cursor theirs = unpack_bytes(unpacking->in);
	thread_log->values = g_byte_array_new();
	for (struct mpi_value value; mpi_values_next(&theirs, &value);) {
		value.context = our_context(unpacking, value.context);
		mpi_values_append(thread_log->values, value);
	}
}

static void pack_thread(GByteArray *out, const struct profile *profile,
			const struct imported_thread *thread, const struct raw_thread *raw)
{
	append_number(out, raw->cpu_ns);
	append_number(out, raw->source);
	PACK(out, *thread);
	pack_string(out, thread->thread.cpus);
	pack_bytes(out, thread->values->data, thread->values->len);
	pack_bytes(out, thread->pauses->data, thread->pauses->len);
	pack_blob(out, thread->blobs.openmp);
	pack_blob(out, thread->blobs.timeline);
	pack_trace_key(out, profile, thread->blobs.trace);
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
	thread->values = unpack_values(unpacking);
	thread->pauses = unpack_values(unpacking);
	thread->blobs.openmp = unpack_constructs(unpacking);
	thread->blobs.timeline = unpack_timeline(unpacking);
	thread->blobs.trace = unpack_trace_key(unpacking);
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
		pack_thread(out, profile, &process->threads[i], raw->threads->pdata[i]);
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
