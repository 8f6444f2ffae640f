#include "sampler/safe/states/sleeper.h"

#include "sampler/safe/openmp/stacks.h"
#include "sampler/safe/system/text.h"

#include <linux/futex.h>
#include <pthread.h>

struct system_call {
	long number; // -1 in a page fault
	uint64_t arguments[6], sp, pc;
};

static uint64_t take_hex(const char **text)
{
	uint64_t number = 0;
	for (*text += **text ? strlen("0x") : 0; **text >= '0'; ++*text)
		number = number << 4 | (**text <= '9' ? **text - '0' : **text - 'a' + 10);
	*text += **text != '\0';
	return number;
}

// The file has "running", "-1 SP PC" or "NUMBER ARGUMENTS SP PC".
static bool read_system_call(int tid, struct system_call *call)
{
	char line[256];
	times_read_task_file(tid, "/syscall", line, sizeof line);
	if (!line[0] || line[0] == 'r')
		return false;
	const char *field = line + (line[0] == '-');
	call->number = (long)text_take_number(&field) * (line[0] == '-' ? -1 : 1);
	for (size_t i = 0; call->number >= 0 && i < LENGTH(call->arguments); i++)
		call->arguments[i] = take_hex(&field);
	call->sp = take_hex(&field);
	call->pc = take_hex(&field);
	return call->pc;
}

bool sleeper_is_awake(int tid)
{
	return !read_system_call(tid, &(struct system_call){0});
}

static bool find_thread(uint64_t tid, uint32_t *number)
{
	for (*number = 0; tid && *number < threads_count(); ++*number)
		if ((uint64_t)LOAD(threads_at(*number)->times.tid) == tid)
			return true;
	return false;
}

// glibc waits for a mutex until its first word is no longer 2, and for the end of a thread until a
// word is no longer that thread's ID.
enum raw_awaited sleeper_awaits(const struct sighting *sighting, uint32_t *thread)
{
	const uint32_t contended = 2;
	uint32_t value = (uint32_t)sighting->futex[2];
	pthread_mutex_t mutex;
	if (!sighting->node || !sighting->futex[0])
		return RAW_AWAITS_UNKNOWN;
	if ((value == contended || value & FUTEX_WAITERS ||
	     (sighting->futex[1] & FUTEX_CMD_MASK) == FUTEX_LOCK_PI) &&
	    sys_copy(&mutex, sighting->futex[0], sizeof mutex) && mutex.__data.__nusers &&
	    find_thread(mutex.__data.__owner, thread))
		return RAW_AWAITS_MUTEX;
	// pthread_t is the address of the thread's descriptor, which holds that word.
	const uint64_t descriptor_size = 4096;
	if (find_thread(value, thread) &&
	    sighting->futex[0] - threads_at(*thread)->events.thread < descriptor_size)
		return RAW_AWAITS_ENDING;
	return RAW_AWAITS_UNKNOWN;
}

static void push_stack(struct thread_state *thread, const struct system_call *call,
		       const struct frame **from)
{
	static struct stack_copy copy;
	struct tree *tree = thread->looks.tree;
	struct walker walker = {.registers.pc = call->pc};
	walker.registers.value[ARCH_SP] = call->sp;
	walker_from_registers(&walker, thread->stack);
	walker.known = 1ULL << ARCH_SP;
	walker.is_interrupted = true;
	walker_use_copy(&walker, &copy);
	if (!walker.frame)
		return;
	const struct member *member = omp_member(LOAD(thread->omp));
	tree_push_frames(tree, &walker, &thread->python, member ? member->opener_sp : 0, from);
	if (member)
		omp_push_opener(thread, member, tree, &copy);
}

bool sleeper_find(struct thread_state *thread, int tid, uint64_t cpu_ns, struct sighting *sighting)
{
	struct system_call call = {0};
	if (!read_system_call(tid, &call))
		return false;
	if (!thread->looks.tree)
		STORE(thread->looks.tree, sys_map(sizeof(struct tree)));
	struct tree *tree = thread->looks.tree;
	if (!tree)
		return false;
	const struct call_site *site = LOAD(thread->open_site);
	const struct frame *from = site ? site->frame : NULL;
	struct sighting found = {.is_timed =
					 LOAD(thread->sleeps.since) || thread_is_in_call(thread),
				 .pc = call.pc,
				 .looks = 1};
	if (call.number == SYS_futex)
		memcpy(found.futex, call.arguments, sizeof found.futex);
	push_stack(thread, &call, &from);
	uint32_t region = regions_current(&thread->regions);
	if (!tree->depth || times_cpu_ns(tid) != cpu_ns) {
		tree->depth = 0;
		return false;
	}
	struct node *node = tree_add_pushed(tree, region);
	uint32_t reason = call.number < 0 ? REASON_PAGE_FAULT : reason_of_system_call(call.number);
	found.node = site && from ? tree_child(tree, node, RAW_CALL, site->index)
				  : tree_child(tree, node, RAW_CELL,
					       metric_with_reason(RAW_BLOCKED_NS, reason));
	*sighting = found;
	return found.node;
}
