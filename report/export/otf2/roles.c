#include "report/export/otf2/roles.h"

#include "profile/call_kinds.h"

#include <string.h>

static const struct collective {
	const char *name;
	OTF2_CollectiveOp operation;
	OTF2_RegionRole role;
} collectives[] = {
// clang-format off
#define ROW(name, role) {#name, OTF2_COLLECTIVE_OP_##name, OTF2_REGION_ROLE_##role}
	// clang-format on
	ROW(BARRIER, BARRIER),
	ROW(BCAST, COLL_ONE2ALL),
	ROW(SCATTER, COLL_ONE2ALL),
	ROW(SCATTERV, COLL_ONE2ALL),
	ROW(GATHER, COLL_ALL2ONE),
	ROW(GATHERV, COLL_ALL2ONE),
	ROW(REDUCE, COLL_ALL2ONE),
	ROW(ALLGATHER, COLL_ALL2ALL),
	ROW(ALLGATHERV, COLL_ALL2ALL),
	ROW(ALLTOALL, COLL_ALL2ALL),
	ROW(ALLTOALLV, COLL_ALL2ALL),
	ROW(ALLTOALLW, COLL_ALL2ALL),
	ROW(ALLREDUCE, COLL_ALL2ALL),
	ROW(REDUCE_SCATTER, COLL_ALL2ALL),
	ROW(REDUCE_SCATTER_BLOCK, COLL_ALL2ALL),
	ROW(SCAN, COLL_OTHER),
	ROW(EXSCAN, COLL_OTHER),
#undef ROW
};

// Also for its nonblocking and neighbourhood forms.
static const struct collective *collective_named(const char *call)
{
	static const char *const prefixes[] = {"MPI_", "MPI_I", "MPI_Neighbor_", "MPI_Ineighbor_"};
	for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
		for (size_t j = 0;
		     g_str_has_prefix(call, prefixes[i]) && j < G_N_ELEMENTS(collectives); j++)
			if (!g_ascii_strcasecmp(call + strlen(prefixes[i]), collectives[j].name))
				return &collectives[j];
	return NULL;
}

// Those that OTF2 has no word for, such as a fence or collective I/O, are barriers to it.
OTF2_CollectiveOp collective_operation(const struct span_label *label)
{
	const char *call = label->name;
	const struct collective *collective = collective_named(call);
	if (collective)
		return collective->operation;
	enum call_kind kind = call_type_of(call).kind;
	if (kind == CALL_FINALIZE)
		return OTF2_COLLECTIVE_OP_DESTROY_HANDLE;
	return kind == CALL_CREATE || !strcmp(call, "MPI_File_open")
		       ? OTF2_COLLECTIVE_OP_CREATE_HANDLE
		       : OTF2_COLLECTIVE_OP_BARRIER;
}

static OTF2_RegionRole role_of_call(const char *call)
{
	const struct collective *collective = collective_named(call);
	if (collective)
		return collective->role;
	enum call_kind kind = call_type_of(call).kind;
	if (kind == CALL_FILE)
		return OTF2_REGION_ROLE_FILE_IO;
	if (kind == CALL_ACCESS || g_str_has_prefix(call, "MPI_Win_"))
		return OTF2_REGION_ROLE_RMA;
	return kind >= CALL_SEND && kind <= CALL_POLL ? OTF2_REGION_ROLE_POINT2POINT
						      : OTF2_REGION_ROLE_FUNCTION;
}

static OTF2_RegionRole role_of_construct(const struct span_label *label)
{
	static const OTF2_RegionRole roles[RAW_OMP_KINDS][2] = {
		// Inside it, and waiting.
		[RAW_OMP_PARALLEL] = {OTF2_REGION_ROLE_PARALLEL, OTF2_REGION_ROLE_IMPLICIT_BARRIER},
		[RAW_OMP_BARRIER] = {[1] = OTF2_REGION_ROLE_BARRIER},
		[RAW_OMP_SINGLE] = {OTF2_REGION_ROLE_SINGLE_SBLOCK,
				    OTF2_REGION_ROLE_IMPLICIT_BARRIER},
		[RAW_OMP_CRITICAL] = {OTF2_REGION_ROLE_CRITICAL_SBLOCK, OTF2_REGION_ROLE_CRITICAL},
		[RAW_OMP_LOCK] = {OTF2_REGION_ROLE_CODE, OTF2_REGION_ROLE_WRAPPER},
		[RAW_OMP_ATOMIC] = {OTF2_REGION_ROLE_ATOMIC, OTF2_REGION_ROLE_ATOMIC},
		[RAW_OMP_ORDERED] = {OTF2_REGION_ROLE_ORDERED_SBLOCK, OTF2_REGION_ROLE_ORDERED},
		[RAW_OMP_TASK] = {OTF2_REGION_ROLE_TASK},
		[RAW_OMP_TASKWAIT] = {[1] = OTF2_REGION_ROLE_TASK_WAIT},
		[RAW_OMP_TASKGROUP] = {[1] = OTF2_REGION_ROLE_TASK_WAIT},
		[RAW_OMP_TASKLOOP] = {[1] = OTF2_REGION_ROLE_TASK_WAIT}};
	return label->is_start_of_team ? OTF2_REGION_ROLE_THREAD_CREATE
				       : roles[label->construct][label->kind == TRACE_WAIT];
}

OTF2_RegionRole region_role(const struct span_label *label)
{
	return label->construct == NONE ? role_of_call(label->name) : role_of_construct(label);
}
