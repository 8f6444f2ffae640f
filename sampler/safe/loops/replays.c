#include "sampler/safe/loops/replays.h"

#include "sampler/safe/loops/arrays.h"
#include "sampler/safe/loops/caches.h"
#include "sampler/safe/loops/peek.h"
#include "sampler/safe/loops/replay_log.h"
#include "sampler/safe/system/process.h"
#include "sampler/safe/system/ticks.h"

#include <string.h>

enum {
	// Loops are much the same in all ranks and threads, so a few of each stand for the rest.
	MOST_RANKS = 16,
	MOST_THREADS = 8,
	CAPTURES = 128,
	// Code gets this many replays in a row. Then they come half as often after each few.
	FIRST_REPLAYS = 24,
	REPLAYS_A_HALVING = 8,
	CODE_BYTES_A_COUNT = 64,
	COUNTS = 1 << 13,
	// The helper gives them this share of a CPU, and may run that far ahead.
	CPU_SHARE = 1000,
	CREDIT_NS = 15 * NS_PER_MS,
	NEW_CODE_CREDIT_NS = 60 * NS_PER_MS, // so that the last loops of a run get replays too
	LONGEST_STEP = INT32_MAX,
};

enum slot_state {
	FREE,
	FILLING,
	FILLED
};

static struct replays {
	struct capture *captures;
	uint8_t states[CAPTURES];
	uint32_t threads[MOST_THREADS]; // number + 1
	uint8_t counts[COUNTS];         // of replays, by thread and code
	uint8_t loop_counts[COUNTS];    // by the loop's lowest address
	uint8_t crowding;               // added to each count as the log fills
	uint64_t spent_ns;
} replays;

static uint8_t *count_of(uint32_t thread, uint64_t pc)
{
	return &replays.counts[(pc / CODE_BYTES_A_COUNT + raw_mix(thread)) % COUNTS];
}

static bool is_chosen(uint32_t thread)
{
	if (process.size > MOST_RANKS && process.rank % (process.size / MOST_RANKS + 1))
		return false;
	for (uint32_t *slot = replays.threads; slot < replays.threads + MOST_THREADS; slot++) {
		uint32_t seen = LOAD(*slot);
		if (seen == thread + 1 ||
		    (!seen && __atomic_compare_exchange_n(slot, &seen, thread + 1, false,
							  __ATOMIC_RELAXED, __ATOMIC_RELAXED)))
			return true;
	}
	return false;
}

// The index of a slot that now belongs to the caller, or -1.
static int take_slot(void)
{
	struct capture *none = NULL, *all = LOAD(replays.captures);
	if (!all && (all = sys_map_spare(CAPTURES * sizeof *all)) &&
	    !__atomic_compare_exchange_n(&replays.captures, &none, all, false, __ATOMIC_RELEASE,
					 __ATOMIC_RELAXED))
		sys_unmap(all, CAPTURES * sizeof *all);
	// The lowest, so that few pages are touched.
	for (int i = 0; all && i < CAPTURES; i++) {
		uint8_t state = FREE;
		if (LOAD(replays.states[i]) == FREE &&
		    __atomic_compare_exchange_n(&replays.states[i], &state, FILLING, false,
						__ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
			return i;
	}
	return -1;
}

static void choose_windows(struct capture *capture)
{
	const uint64_t arguments = 128, low_part = FRAME_BYTES / 4;
	const struct recipe *top = &capture->frame->rule.sp;
	uint64_t sp = capture->registers.value[ARCH_SP] & -sizeof sp, start = sp - ARCH_RED_ZONE;
	bool has_top = capture->frame->rule.kind == RULE_STEP && top->kind == RECIPE_SUM &&
		       top->base < ARCH_REGISTERS;
	uint64_t base = capture->registers.value[has_top ? top->base : arch_kept[0]];
	capture->frame_top = has_top ? base + top->offset : 0;
	// A frame that has been aligned has no top at a fixed distance, but has a frame pointer.
	uint64_t end = MIN((has_top ? capture->frame_top : base) + arguments, capture->stack.high);
	memset(capture->windows, 0, sizeof capture->windows);
	if (start < capture->stack.low || end <= sp)
		return;
	end &= -sizeof sp;
	bool is_split = end - start > FRAME_BYTES && (!has_top || top->base != ARCH_SP);
	capture->windows[0] =
		(struct window){start, is_split ? low_part : MIN(end - start, FRAME_BYTES)};
	if (is_split)
		capture->windows[1] =
			(struct window){end - FRAME_BYTES + low_part, FRAME_BYTES - low_part};
	for (int reg = 0, count = 2; reg < ARCH_REGISTERS && count < WINDOWS; reg++) {
		uint64_t address = capture->registers.value[reg] & -sizeof sp;
		if (address + ARGUMENT_BYTES > end &&
		    address < capture->stack.high - ARGUMENT_BYTES)
			capture->windows[count++] = (struct window){address, ARGUMENT_BYTES};
	}
}

void replays_capture(uint32_t thread, const struct walker *walker, const ucontext_t *context,
		     uint64_t ticks)
{
	if (!walker->frame || !walker->frame->module)
		return;
	int count = LOAD(*count_of(thread, walker->registers.pc)) + LOAD(replays.crowding);
	int rarity = count < FIRST_REPLAYS ? 0 : 1 + (count - FIRST_REPLAYS) / REPLAYS_A_HALVING;
	rarity = MIN(rarity, RAW_HIGHEST_RARITY);
	int slot = raw_mix(ticks) % (1U << rarity) || !is_chosen(thread) ? -1 : take_slot();
	if (slot < 0)
		return;
	struct capture *capture = &replays.captures[slot];
	capture->registers = walker->registers;
	for (int i = 0; i < ARCH_SPILL_VECTORS; i++)
		capture->vectors[i] = arch_vector_start(context, i);
	capture->frame = walker->frame;
	capture->ticks = ticks;
	capture->stack = walker->extent;
	capture->thread = thread;
	capture->rarity = rarity;
	choose_windows(capture);
	uint8_t *bytes = capture->bytes;
	for (const struct window *at = capture->windows; at < capture->windows + WINDOWS; at++) {
		memcpy(bytes, (const void *)at->start, at->size);
		bytes += at->size;
	}
	STORE(replays.states[slot], FILLED);
}

static void count_replay(const struct capture *capture, const uint64_t *pcs, uint32_t length)
{
	for (uint32_t i = 0; i < length; i++) {
		uint8_t *count = count_of(capture->thread, pcs[i]);
		// The way ends in the code that it began in.
		bool is_new = !i || (count != count_of(capture->thread, pcs[i - 1]) &&
				     count != count_of(capture->thread, pcs[0]));
		STORE(*count, *count + (is_new && *count < UINT8_MAX));
	}
}

// Spilled registers and constants say nothing about arrays.
static bool is_of_interest(const struct replayed_access *access, const struct capture *capture)
{
	return access->pattern != RAW_STRIDED || access->step || access->is_carried ||
	       (access->is_store && !capture_is_on_stack(capture, access->address));
}

// A way that the program does not take may turn any of its numbers into an address or a step.
static void keep_addresses(struct replay *replay, const struct capture *capture)
{
	uint32_t kept = 0;
	for (uint32_t i = 0; i < replay->access_count; i++) {
		struct replayed_access access = replay->accesses[i];
		if (!is_of_interest(&access, capture))
			continue;
		if (!peek_is_address(access.address))
			access.address = 0;
		if (access.pattern == RAW_STRIDED &&
		    (access.step > LONGEST_STEP || access.step < -LONGEST_STEP))
			access.pattern = RAW_UNKNOWN_PATTERN;
		if (access.pattern != RAW_STRIDED)
			access.step = 0;
		replay->accesses[kept++] = access;
	}
	replay->access_count = kept;
}

// Only its three highest bits, as the number may be the user's.
static uint64_t roughly(uint64_t number)
{
	int shift = 61 - __builtin_clzll(number | 4);
	return number >> shift << shift;
}

static void log_replay(const struct replay *replay, const struct capture *capture)
{
	const struct cycle *cycle = &replay->cycle;
	replay_log_begin(RAW_REPLAY, capture->frame);
	replay_log_number(cycle->low - capture->frame->module->bias);
	replay_log_number(cycle->high - cycle->low);
	replay_log_number(capture->registers.pc - cycle->low);
	replay_log_number(capture->thread);
	replay_log_number(ticks_to_ns(capture->ticks) / NS_PER_US % RAW_REPLAY_US_WRAP);
	replay_log_number(capture->rarity);
	replay_log_number(roughly(replay->trips_left));
	uint64_t last = 0;
	for (uint32_t i = 0; i < replay->access_count; i++) {
		const struct replayed_access *access = &replay->accesses[i];
		replay_log_number(access->pc - cycle->low);
		replay_log_number(access->pattern | (access->is_store ? RAW_IS_STORE : 0) |
				  (access->is_carried ? RAW_IS_CARRIED : 0));
		replay_log_number(access->bytes);
		replay_log_number(raw_fold_sign(access->step));
		replay_log_number(raw_fold_sign((int64_t)(access->address - last)));
		last = access->address;
	}
	replay_log_end();
}

static void run(const struct capture *capture)
{
	static struct replay replay;
	if (!replay_run(&replay, capture)) {
		count_replay(capture, &capture->registers.pc, 1);
		return;
	}
	count_replay(capture, replay.cycle.pcs, replay.cycle.length);
	keep_addresses(&replay, capture);
	if (!replay_log_size())
		caches_log();
	// Pointers are looked for at a loop's 2nd, 4th, 8th and 16th replay.
	uint8_t *count = &replays.loop_counts[raw_mix(replay.cycle.low) % COUNTS];
	*count += *count < FIRST_REPLAYS;
	bool looks_far = *count > 1 && !(*count & (*count - 1));
	arrays_describe(&replay, capture, looks_far && replay.access_count);
	log_replay(&replay, capture);
}

static struct capture *oldest(void)
{
	struct capture *found = NULL;
	for (int i = 0; i < CAPTURES; i++)
		if (LOAD(replays.states[i]) == FILLED &&
		    (!found || replays.captures[i].ticks < found->ticks))
			found = &replays.captures[i];
	return found;
}

void replays_run(void)
{
	struct capture *capture = oldest();
	if (!capture)
		return;
	peek_forget();
	uint64_t earned_ns = (sys_clock_ns(CLOCK_MONOTONIC) - process.start_ns) / CPU_SHARE;
	uint64_t start = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID), ns = 0;
	for (int i = 0; i < CAPTURES && capture; i++, capture = oldest()) {
		bool is_new =
			*count_of(capture->thread, capture->registers.pc) < 2 * FIRST_REPLAYS / 3;
		if (replays.spent_ns + ns < earned_ns + (is_new ? NEW_CODE_CREDIT_NS : CREDIT_NS) &&
		    replay_log_size() < REPLAY_LOG_BYTES) {
			run(capture);
			ns = sys_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start;
		}
		STORE(replays.states[capture - replays.captures], FREE);
	}
	replays.spent_ns += ns;
	STORE(replays.crowding, 2 * FIRST_REPLAYS * replay_log_size() / REPLAY_LOG_BYTES);
}

void replays_after_fork(void)
{
	replays = (struct replays){.captures = replays.captures};
	replay_log_after_fork();
	arrays_after_fork();
}
