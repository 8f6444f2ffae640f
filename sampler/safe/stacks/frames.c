#include "sampler/safe/stacks/frames.h"

#include "sampler/safe/system/process.h"

#include <signal.h>

enum {
	MAX_FRAMES = 1 << 21,
	PATIENCE_MS = 2000,
	STACK_SIZE = 64 << 10
};

uint64_t frames_linker_bias;
struct map frames_by_pc, frames_generated;
uint32_t frames_generation;

static struct pool frames;
static struct frame unknown = {.index = FRAME_UNKNOWN};
static uint32_t lock;
static bool is_overdue;
static uint32_t holds = 1;
static THREAD_LOCAL bool unsafe_after_fork; // libunwind's own locks may be taken for good

// Signals stay blocked while the lock is held. Should a holder still not finish, a wait for it in
// every sample would leave the program no time to run.
static bool take_lock(uint64_t *mask)
{
	*mask = sys_block_signals();
	bool is_taken = sys_lock(&lock, LOAD(is_overdue) ? 0 : PATIENCE_MS);
	STORE(is_overdue, !is_taken);
	if (!is_taken)
		sys_mask_signals(SIG_SETMASK, *mask);
	return is_taken;
}

static void drop_lock(uint64_t mask)
{
	sys_unlock(&lock);
	sys_mask_signals(SIG_SETMASK, mask);
}

void frames_hold(void)
{
	uint64_t mask;
	__atomic_add_fetch(&holds, 1, __ATOMIC_SEQ_CST);
	unsafe_after_fork = !take_lock(&mask);
	if (!unsafe_after_fork)
		drop_lock(mask);
}

void frames_release(void)
{
	__atomic_sub_fetch(&holds, 1, __ATOMIC_SEQ_CST);
}

void frames_release_in_child(void)
{
	holds = unsafe_after_fork;
	lock = 0;
}

void frames_forget_libraries(void)
{
	uint64_t mask;
	if (take_lock(&mask)) {
		modules_forget_libraries();
		STORE(frames_generation, frames_generation + 1);
		drop_lock(mask);
	}
}

uint32_t frames_count(void)
{
	return LOAD(frames.count);
}

struct frame *frames_at(uint32_t index)
{
	return index == FRAME_UNKNOWN ? &unknown
				      : pool_at(&frames, index - 1, sizeof(struct frame));
}

struct frame *frames_add(struct module *module, uint64_t pc)
{
	struct frame *frame =
		module && frames.count < MAX_FRAMES ? pool_prepare(&frames, sizeof *frame) : NULL;
	if (!frame)
		return NULL;
	*frame = (struct frame){.pc = pc, .module = module, .index = frames.count + 1};
	pool_publish(&frames);
	return frame;
}

static void *learn(uint64_t pc)
{
	struct module *module = modules_find(pc);
	if (!module)
		return &unknown;
	struct frame *frame = map_get(&frames_by_pc, pc);
	if (frame_is_at(frame, pc) || !(frame = frames_add(module, pc)))
		return frame;
	frame->rule = rule_learn(module, pc);
	if (frame->rule.kind == RULE_TO_DERIVE && module->bias &&
	    module->bias == frames_linker_bias)
		frame->rule.kind = RULE_OUTERMOST;
	return map_put(&frames_by_pc, pc, frame) ? frame : NULL;
}

void *frames_learn_by(void *(*method)(uint64_t), uint64_t argument)
{
	// libunwind needs several KiB, and a sleep or a timed call comes here on the program's
	// stack.
	static _Alignas(16) char stack[STACK_SIZE];
	void *frame = NULL;
	enum raw_loss loss = RAW_LOST_FORKING;
	uint64_t mask;
	if (take_lock(&mask)) {
		if (!LOAD(holds) && libunwind.space) {
			frame = arch_call_on_stack(method, argument, stack + sizeof stack);
			loss = RAW_LOST_MEMORY;
		} else if (!LOAD(holds)) {
			loss = RAW_LOST_UNWINDER;
		}
		drop_lock(mask);
	}
	if (!frame)
		process_lose(loss);
	return frame;
}

struct frame *frames_learn(uint64_t pc)
{
	return frames_learn_by(learn, pc);
}

static void *learn_generated(uint64_t pc)
{
	struct frame *frame = frames_generated.count < MAX_FRAMES / 16
				      ? frames_add(modules_add_named(RAW_GENERATED_MODULE), pc)
				      : NULL;
	return frame && map_put(&frames_generated, pc, frame) ? frame : &unknown;
}

struct frame *frames_find_generated(uint64_t pc)
{
	struct frame *frame = pc ? map_get(&frames_generated, pc) : &unknown;
	return frame ? frame : frames_learn_by(learn_generated, pc);
}
