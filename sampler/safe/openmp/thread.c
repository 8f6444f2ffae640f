#include "sampler/safe/openmp/thread.h"

#include "sampler/safe/sampling/thread_state.h"
#include "sampler/safe/system/process.h"

bool omp_runtime_is_embedded;

static struct code_range {
	uint64_t start, size;
	enum code_owner owner;
} ranges[24];
static uint32_t range_count;

void omp_note_code(enum code_owner owner, uint64_t start, uint64_t end)
{
	if (omp_code_owner(start) != CODE_OF_PROGRAM || LOAD(range_count) >= LENGTH(ranges))
		return;
	uint32_t index = __atomic_fetch_add(&range_count, 1, __ATOMIC_ACQ_REL);
	if (index >= LENGTH(ranges))
		return;
	ranges[index].start = start;
	ranges[index].owner = owner;
	STORE(ranges[index].size, end - start);
}

enum code_owner omp_code_owner(uint64_t pc)
{
	for (uint32_t i = 0; i < LOAD(range_count) && i < LENGTH(ranges); i++) {
		uint64_t size = LOAD(ranges[i].size);
		if (pc - ranges[i].start < size)
			return ranges[i].owner;
	}
	return CODE_OF_PROGRAM;
}

static __attribute__((noinline)) struct construct *add(struct omp_thread *omp, uint64_t key,
						       struct construct fresh)
{
	struct construct *construct = omp->constructs.count < RAW_MAX_CONSTRUCTS
					      ? pool_prepare(&omp->constructs, sizeof *construct)
					      : NULL;
	if (!construct || !map_put(&omp->constructs_by_place, key, construct)) {
		process_lose(RAW_LOST_MEMORY);
		return NULL;
	}
	*construct = fresh;
	construct->index = omp->constructs.count;
	pool_publish(&omp->constructs);
	return construct;
}

struct construct *omp_construct(struct thread_state *thread, enum raw_construct_kind kind,
				const struct frame *frame, uint32_t other)
{
	if (!frame)
		return NULL;
	bool is_idle = kind == RAW_OMP_IDLE;
	uint64_t region = is_idle ? 0 : regions_current(&thread->regions);
	uint64_t key = ((region << 4 | (kind + 1)) << 22 | other) << 22 | frame->index;
	key ^= key >> 32; // the map's hash hears little of the top bits
	struct construct *construct = map_get(&thread->omp->constructs_by_place, key);
	return construct ? construct
			 : add(thread->omp, key,
			       (struct construct){
				       kind, .region = region, .master = is_idle ? other : 0,
				       .frame = frame,
				       .holder = frames_at(is_idle ? FRAME_UNKNOWN : other)});
}

void omp_show_wait(struct omp_thread *omp, const struct construct *construct, uint64_t start,
		   uint64_t end)
{
	struct thread_state *thread = omp->thread;
	if (!construct || !timeline_meets(&thread->timeline, start, end))
		return;
	const struct node *node =
		tree_child(&thread->tree, tree_root(&thread->tree), RAW_OPENMP, construct->index);
	if (node)
		timeline_add(&thread->timeline,
			     (struct interval){start, end, UINT64_MAX, node->index, RAW_RAN});
}
