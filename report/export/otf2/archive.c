// The events of an OTF2 archive.
#include "analysis/wording.h"
#include "base/error.h"
#include "report/export/otf2/definitions.h"
#include "report/export/otf2/roles.h"
#include "report/export/output.h"

// What a label comes to in the archive.
struct defined {
	OTF2_RegionRef region;
	OTF2_StringRef site;
	OTF2_CollectiveOp operation;
};

struct stream {
	struct definitions *definitions;
	struct tracer *tracer;
	OTF2_EvtWriter *writer;
	OTF2_AttributeList *attributes;
	struct defined *defined; // by label
	int64_t last;
};

static void enter(void *data, const struct trace_span *span)
{
	struct stream *stream = data;
	const struct defined *defined = &stream->defined[span->label->index];
	if (defined->site != OTF2_UNDEFINED_STRING)
		OTF2_AttributeList_AddStringRef(stream->attributes, ATTRIBUTE_SITE, defined->site);
	if (span->label->kind == TRACE_POLLS) {
		OTF2_AttributeList_AddUint64(stream->attributes, ATTRIBUTE_POLLS, span->amount);
		OTF2_AttributeList_AddUint64(stream->attributes, ATTRIBUTE_IN_POLLS,
					     MAX(span->in_polls, 0));
	}
	OTF2_EvtWriter_Enter(stream->writer, stream->attributes, span->start, defined->region);
}

static void leave(void *data, const struct trace_span *span)
{
	struct stream *stream = data;
	OTF2_EvtWriter_Leave(stream->writer, NULL, stream->last = span->end,
			     stream->defined[span->label->index].region);
}

static uint64_t request_of(const struct stream *stream, const struct trace_comm_event *comm_event)
{
	return comm_event - (const struct trace_comm_event *)stream->tracer->comm_events->data;
}

static void post(void *data, const struct trace_comm_event *comm_event)
{
	struct stream *stream = data;
	OTF2_EvtWriter *writer = stream->writer;
	uint64_t request = request_of(stream, comm_event), time = comm_event->posted;
	struct address_in_group to;
	if (!communicators_address(stream->definitions->communicators, comm_event, &to))
		return;
	if (comm_event->role == RAW_SENDS && comm_event->is_blocking)
		OTF2_EvtWriter_MpiSend(writer, NULL, time, to.member, to.communicator,
				       comm_event->tag, comm_event->bytes);
	else if (comm_event->role == RAW_SENDS)
		OTF2_EvtWriter_MpiIsend(writer, NULL, time, to.member, to.communicator,
					comm_event->tag, comm_event->bytes, request);
	else if (comm_event->role == RAW_RECEIVES && !comm_event->is_blocking)
		OTF2_EvtWriter_MpiIrecvRequest(writer, NULL, time, request);
	else if (comm_event->role >= RAW_N_TO_N && comm_event->is_blocking)
		OTF2_EvtWriter_MpiCollectiveBegin(writer, NULL, time);
	else if (comm_event->role >= RAW_N_TO_N)
		OTF2_EvtWriter_NonBlockingCollectiveRequest(writer, NULL, time, request);
}

static void complete_collective(const struct stream *stream,
				const struct trace_comm_event *comm_event,
				struct address_in_group address, int64_t time)
{
	OTF2_CollectiveOp operation =
		comm_event->posted_in ? stream->defined[comm_event->posted_in->index].operation
				      : OTF2_COLLECTIVE_OP_BARRIER;
	uint32_t root =
		address.member == NONE ? OTF2_COLLECTIVE_ROOT_NONE : (uint32_t)address.member;
	bool receives = comm_event->role == RAW_ONE_TO_N_LEAF;
	uint64_t sent = receives ? 0 : comm_event->bytes, received = comm_event->bytes - sent;
	if (comm_event->is_blocking)
		OTF2_EvtWriter_MpiCollectiveEnd(stream->writer, NULL, time, operation,
						address.communicator, root, sent, received);
	else
		OTF2_EvtWriter_NonBlockingCollectiveComplete(
			stream->writer, NULL, time, operation, address.communicator, root, sent,
			received, request_of(stream, comm_event));
}

static void complete(void *data, const struct trace_comm_event *comm_event, int64_t time)
{
	struct stream *stream = data;
	OTF2_EvtWriter *writer = stream->writer;
	uint64_t request = request_of(stream, comm_event);
	struct address_in_group from;
	if (!communicators_address(stream->definitions->communicators, comm_event, &from))
		return;
	if (comm_event->role == RAW_SENDS && !comm_event->is_blocking)
		OTF2_EvtWriter_MpiIsendComplete(writer, NULL, time, request);
	else if (comm_event->role == RAW_RECEIVES && comm_event->is_blocking)
		OTF2_EvtWriter_MpiRecv(writer, NULL, time, from.member, from.communicator,
				       comm_event->tag, comm_event->bytes);
	else if (comm_event->role == RAW_RECEIVES)
		OTF2_EvtWriter_MpiIrecv(writer, NULL, time, from.member, from.communicator,
					comm_event->tag, comm_event->bytes, request);
	else if (comm_event->role >= RAW_N_TO_N)
		complete_collective(stream, comm_event, from, time);
}

static struct defined *define_labels(struct definitions *definitions, const GPtrArray *labels)
{
	struct defined *defined = g_new(struct defined, labels->len + 1);
	for (guint i = 0; i < labels->len; i++) {
		const struct span_label *label = labels->pdata[i];
		g_autofree char *site = label->construct == NONE && label->frame
						? frame_place(definitions->profile, label->frame)
						: NULL;
		defined[i] = (struct defined){definitions_region(definitions, label),
					      site ? definitions_string(definitions, site)
						   : OTF2_UNDEFINED_STRING,
					      collective_operation(label)};
	}
	return defined;
}

// The program's region gives viewers a colour for the time between calls.
static void write_events(struct stream *stream, int id)
{
	const struct profile *profile = stream->definitions->profile;
	const struct thread *thread = thread_at(profile, id);
	const struct tracer *tracer = stream->tracer;
	stream->defined = define_labels(stream->definitions, tracer->labels);
	int64_t start = MIN(ns_from_seconds(thread->start_s),
			    g_array_index(tracer->spans, struct trace_span, 0).start);
	for_each (const struct trace_comm_event, comm_event, tracer->comm_events)
		start = MIN(start, comm_event->posted);
	OTF2_RegionRef program = definitions_program(stream->definitions);
	// A worker is idle between its regions.
	bool is_master = !thread->number || !thread->in_teams;
	if (is_master)
		OTF2_EvtWriter_Enter(stream->writer, NULL, start, program);
	tracer_walk(stream->tracer, &(struct trace_visitor){enter, post, complete, leave}, stream);
	if (is_master)
		OTF2_EvtWriter_Leave(stream->writer, NULL, stream->last, program);
	g_free(stream->defined);
	stream->definitions->end = MAX(stream->definitions->end, stream->last);
}

static void write_location(OTF2_Archive *archive, struct stream *stream, guint reference)
{
	struct otf2_location *location =
		&g_array_index(stream->definitions->locations, struct otf2_location, reference);
	stream->writer = OTF2_Archive_GetEvtWriter(archive, reference);
	if (!stream->writer)
		return;
	if (tracer_load(stream->tracer, location->thread))
		write_events(stream, location->thread);
	OTF2_EvtWriter_GetNumberOfEvents(stream->writer, &location->events);
	OTF2_Archive_CloseEvtWriter(archive, stream->writer);
}

static void write_archive(OTF2_Archive *archive, const struct export *export,
			  struct definitions *definitions, const char *const *failure)
{
	struct stream stream = {definitions, export->tracer,
				.attributes = OTF2_AttributeList_New()};
	OTF2_Archive_OpenEvtFiles(archive);
	for (guint i = 0; i < definitions->locations->len && !*failure && !output_is_interrupted();
	     i++)
		write_location(archive, &stream, i);
	OTF2_Archive_CloseEvtFiles(archive);
	OTF2_AttributeList_Delete(stream.attributes);
	// Readers expect these, although they are empty.
	OTF2_Archive_OpenDefFiles(archive);
	for (guint i = 0; i < definitions->locations->len && !*failure; i++)
		OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, i));
	OTF2_Archive_CloseDefFiles(archive);
	OTF2_GlobalDefWriter *writer = *failure ? NULL : OTF2_Archive_GetGlobalDefWriter(archive);
	if (writer)
		definitions_write(definitions, writer);
}

// The library reports every failure here, so its results need no checks of their own.
static OTF2_ErrorCode keep_first_failure(void *data, const char *file G_GNUC_UNUSED,
					 uint64_t line G_GNUC_UNUSED,
					 const char *function G_GNUC_UNUSED, OTF2_ErrorCode code,
					 const char *format G_GNUC_UNUSED,
					 va_list arguments G_GNUC_UNUSED)
{
	const char **failure = data;
	if (!*failure && code > OTF2_SUCCESS)
		*failure = OTF2_Error_GetDescription(code);
	return code;
}

static OTF2_FlushType always_flush(void *data G_GNUC_UNUSED, OTF2_FileType type G_GNUC_UNUSED,
				   OTF2_LocationRef location G_GNUC_UNUSED,
				   void *caller G_GNUC_UNUSED, bool is_final G_GNUC_UNUSED)
{
	return OTF2_FLUSH;
}

static bool explain_no_events(const struct export *export, GError **error)
{
	if (!run_of(export->report->profile)->trace_limit)
		return fail_with(error, "OTF2 needs a trace, and this profile has none: run the "
					"program again with `sample-run --trace`, or use --format "
					"perfetto, which shows the samples over time");
	if (export->tracer->problem)
		return fail_with(error, "%s. OTF2 needs the profile's whole directory",
				 export->tracer->problem);
	return fail_with(error,
			 "the trace has no MPI call or OpenMP construct%s: --format perfetto "
			 "shows the samples over time",
			 export->report->is_partial ? " of these threads" : "");
}

bool otf2_write(const char *directory, const char *name, const struct export *export,
		GError **error)
{
	g_auto(Communicators) communicators;
	communicators_init(&communicators, export->tracer, export->report->overview.threads);
	if (!communicators.ranks->len && !communicators.other_threads->len)
		return explain_no_events(export, error);
	const char *failure = NULL;
	OTF2_Error_RegisterCallback(keep_first_failure, &failure);
	OTF2_Archive *archive = OTF2_Archive_Open(
		directory, name, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
		// The group of all ranks must fit into one.
		CLAMP(16ULL * communicators.ranks->len, OTF2_CHUNK_SIZE_MIN, OTF2_CHUNK_SIZE_MAX),
		OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
	if (archive) {
		static const OTF2_FlushCallbacks callbacks = {always_flush, NULL};
		OTF2_Archive_SetFlushCallbacks(archive, &callbacks, NULL);
		OTF2_Archive_SetSerialCollectiveCallbacks(archive);
		OTF2_Archive_SetCreator(archive, "sample-run " VERSION);
		struct definitions definitions;
		definitions_init(&definitions, export->report->profile, &communicators);
		write_archive(archive, export, &definitions, &failure);
		definitions_deinit(&definitions);
		OTF2_Archive_Close(archive);
	}
	OTF2_Error_RegisterCallback(NULL, NULL);
	return (archive && !failure) ||
	       fail_with(error, "the OTF2 library could not write: %s", failure ? failure : "?");
}
