#include "sampler/safe/frames.h"

#include "sampler/safe/process.h"

#include <signal.h>

enum {
	MAX_FRAMES = 1 << 21,
	PATIENCE_MS = 2000
};

uint64_t frames_linker_bias;
struct map frames_by_pc;
THREAD_LOCAL bool frames_locked_here;

static struct pool frames;
static struct frame unknown = {.index = FRAME_UNKNOWN};
static uint32_t lock;
static uint64_t holder_mask;

bool frames_lock(void)
{
	uint64_t mask = sys_block_signals();
	if (!sys_lock(&lock, PATIENCE_MS)) {
		sys_mask_signals(SIG_SETMASK, mask);
		return false;
	}
	holder_mask = mask;
	frames_locked_here = true;
	return true;
}

void frames_unlock(void)
{
	uint64_t mask = holder_mask;
	frames_locked_here = false;
	sys_unlock(&lock);
	sys_mask_signals(SIG_SETMASK, mask);
}

struct frame *frames_at(uint32_t index)
{
	return index == FRAME_UNKNOWN ? &unknown
				      : pool_at(&frames, index - 1, sizeof(struct frame));
}

static struct frame *learn(uint64_t pc)
{
	struct module *module = modules_find(pc);
	if (!module)
		return &unknown;
	struct frame *frame = map_get(&frames_by_pc, pc);
	if (frame_is_at(frame, pc))
		return frame;
	frame = frames.count < MAX_FRAMES ? pool_prepare(&frames, sizeof *frame) : NULL;
	if (!frame)
		return NULL;
	*frame = (struct frame){.pc = pc,
				.module = module,
				.index = frames.count + 1,
				.rule = rule_learn(module, pc)};
	if (frame->rule.kind == RULE_NONE && module->bias && module->bias == frames_linker_bias)
		frame->rule.kind = RULE_OUTERMOST;
	if (!map_put(&frames_by_pc, pc, frame))
		return NULL;
	pool_publish(&frames);
	return frame;
}

struct frame *frames_learn(uint64_t pc)
{
	if (!LOAD(libunwind.space) || !frames_lock()) {
		process_lose(RAW_LOST_UNWINDER);
		return NULL;
	}
	struct frame *frame = learn(pc);
	frames_unlock();
	if (!frame)
		process_lose(RAW_LOST_MEMORY);
	return frame;
}
