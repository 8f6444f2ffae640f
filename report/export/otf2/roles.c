#include "report/export/otf2/roles.h"

#include "profile/call_kinds.h"

#include <string.h>

// OTF2 names its operations after MPI's blocking calls. Each is listed before those that it
// contains. Calls that it has no word for, such as a fence or collective I/O, are barriers to it.
OTF2_CollectiveOp collective_operation(const struct span_label *label)
{
#define ROW(name)                                                                                  \
	{                                                                                          \
#name, OTF2_COLLECTIVE_OP_##name                                                   \
	}
	static const struct {
		const char *name;
		OTF2_CollectiveOp operation;
	} operations[] = {ROW(BCAST),          ROW(REDUCE_SCATTER_BLOCK),
			  ROW(REDUCE_SCATTER), ROW(ALLREDUCE),
			  ROW(REDUCE),         ROW(SCATTERV),
			  ROW(SCATTER),        ROW(ALLGATHERV),
			  ROW(ALLGATHER),      ROW(GATHERV),
			  ROW(GATHER),         ROW(ALLTOALLV),
			  ROW(ALLTOALLW),      ROW(ALLTOALL),
			  ROW(EXSCAN),         ROW(SCAN)};
#undef ROW
	for (size_t i = 0; call_is_collective(label->name) && i < G_N_ELEMENTS(operations); i++)
		if (strcasestr(label->name, operations[i].name))
			return operations[i].operation;
	enum call_kind kind = call_type_of(label->name).kind;
	if (kind == CALL_CREATE || g_str_equal(label->name, "MPI_File_open"))
		return OTF2_COLLECTIVE_OP_CREATE_HANDLE;
	return kind == CALL_FINALIZE ? OTF2_COLLECTIVE_OP_DESTROY_HANDLE
				     : OTF2_COLLECTIVE_OP_BARRIER;
}

static OTF2_RegionRole role_of_call(const struct span_label *label)
{
	OTF2_CollectiveOp operation = collective_operation(label);
	if (operation == OTF2_COLLECTIVE_OP_SCAN || operation == OTF2_COLLECTIVE_OP_EXSCAN)
		return OTF2_REGION_ROLE_COLL_OTHER;
	switch (call_type_of(label->name).kind) {
	case CALL_SEND ... CALL_POLL:
		return OTF2_REGION_ROLE_POINT2POINT;
	case CALL_ACCESS ... CALL_FENCE:
		return OTF2_REGION_ROLE_RMA;
	case CALL_READ ... CALL_METADATA:
		return OTF2_REGION_ROLE_FILE_IO;
	case CALL_BARRIER:
		return OTF2_REGION_ROLE_BARRIER;
	case CALL_ONE_TO_ALL:
		return OTF2_REGION_ROLE_COLL_ONE2ALL;
	case CALL_ALL_TO_ONE:
		return OTF2_REGION_ROLE_COLL_ALL2ONE;
	case CALL_ALLREDUCE ... CALL_NEIGHBORS:
		return OTF2_REGION_ROLE_COLL_ALL2ALL;
	default:
		return OTF2_REGION_ROLE_FUNCTION;
	}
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
	return label->construct == NONE ? role_of_call(label) : role_of_construct(label);
}
