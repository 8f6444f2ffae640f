// Notes before a call what it will wait for and which file it uses, in case it never returns. The
// arguments may be wrong, so MPI is asked only about handles that cannot make it raise an error.
#pragma once

#include "format/call_kinds.h"
#include "mpi-shim/bytes.h"
#include "mpi-shim/envelopes.h"
#include "mpi-shim/wrapper.h"

// Those that a call lacks are NULL.
struct arguments {
	const int *peer, *tag, *source, *rtag;
	int64_t count, rcount;
	const MPI_Datatype *type, *rtype;
	const MPI_Comm *comm;
	const MPI_File *file, *file_out;
	const char *path;
};

// KEEP(name) fills in that field of `arguments`, if there is one.
#define KEEP(name) KEEP_SECOND(KEPT_##name, 0)
#define KEEP_SECOND(...) SECOND(__VA_ARGS__, )
#define SECOND(first, second, ...) (void)(second)
#define KEPT_peer , arguments.peer = &peer
#define KEPT_tag , arguments.tag = &tag
#define KEPT_source , arguments.source = &source
#define KEPT_rtag , arguments.rtag = &rtag
#define KEPT_count , arguments.count = count
#define KEPT_rcount , arguments.rcount = rcount
#define KEPT_type , arguments.type = &type
#define KEPT_rtype , arguments.rtype = &rtype
#define KEPT_comm , arguments.comm = &comm
#define KEPT_file , arguments.file = &file
#define KEPT_file_out , arguments.file_out = file_out
#define KEPT_path , arguments.path = path

unsigned partners_list(struct partner *partners, unsigned most);

ALWAYS_INLINE void await(struct envelope envelope)
{
	struct open_call *open = &sample_run_mpi_open_call;
	open->requests = NULL;
	open->envelopes[open->awaited] = envelope;
	__atomic_store_n(&open->awaited, open->awaited + 1, __ATOMIC_RELEASE);
}

ALWAYS_INLINE void await_message(struct group *group, int peer, int tag, enum raw_role role,
				 int64_t count, const MPI_Datatype *type)
{
	await(envelope_to(group, peer, tag, role,
			  type && type_is_handle(*type) ? bytes_of(count, *type) : 0));
}

ALWAYS_INLINE void note_file(const struct arguments *arguments)
{
	const MPI_File *file = arguments->file ? arguments->file : arguments->file_out;
	const struct group *group =
		file && !arguments->path ? group_of_object((uintptr_t)*file) : NULL;
	if (group)
		sample_run_call_uses_file(group->file);
	else if (arguments->path)
		sample_run_call_uses_file(sample_run_file_named(arguments->path));
}

// `type` is a row's kind, with its form. The compiler keeps only the branch for that row.
ALWAYS_INLINE void partners_note(int type, const struct arguments *a)
{
	if (call_kind_is_on_files(call_kind_of_row(type))) {
		note_file(a);
		return;
	}
	bool is_collective = type == CALL_CREATE || type >= CALL_BARRIER;
	if (type >= CALL_REPEATED_UNIT || !a->comm || !(is_collective || (a->peer && a->tag)))
		return;
	struct group *group = group_if_known(*a->comm);
	if (is_collective)
		await(envelope_to_all(group, RAW_N_TO_N, 0));
	else if (type == CALL_SEND || type == CALL_EXCHANGE)
		await_message(group, *a->peer, *a->tag, RAW_SENDS, a->count, a->type);
	else
		await_message(group, *a->peer, *a->tag, a->type ? RAW_RECEIVES : RAW_PROBES,
			      a->count, a->type);
	if (a->source && a->rtag)
		await_message(group, *a->source, *a->rtag, RAW_RECEIVES,
			      a->rtype ? a->rcount : a->count, a->rtype ? a->rtype : a->type);
}
