#include "sampler/calls.h"

#include "sampler/call_paths.h"
#include "sampler/call_sites.h"
#include "sampler/file_calls.h"
#include "sampler/safe/io/files.h"
#include "sampler/safe/openmp/teams.h"
#include "sampler/safe/output/helper.h"
#include "sampler/safe/sampling/counted.h"
#include "sampler/safe/sampling/thread_state.h"
#include "sampler/safe/system/text.h"
#include "sampler/safe/system/ticks.h"

#include <fcntl.h>

// Real codes funnel their calls through a few lines, so time is also charged to whole stacks: that
// of a long call at once, and that of short ones each time enough has gathered at a site.
enum {
	GATHERED_NS = NS_PER_MS,
};

static __attribute__((noinline, cold)) void end_abandoned_calls(struct thread_state *thread)
{
	counted_pause();
	omp_abandon_wait(thread);
	if (thread->open_site)
		thread_close_call(thread, 0);
}

// An open call that is no deeper in the stack than a new one was left by a jump or an exception,
// unless the new one is from a signal handler on another stack.
static inline bool is_inside_open_call(const struct thread_state *thread, uint64_t sp)
{
	return thread->open_site &&
	       (sp < thread->open_sp ||
		(sp >= thread->stack.high && thread->open_sp < thread->stack.high));
}

// An untimed poll seems to have begun with its batch.
static inline void open_call(struct thread_state *thread, struct call_site *site, uint64_t sp)
{
	STORE(site->calls, site->calls + 1);
	thread->open_sp = sp;
	if (polling_is_granted(&thread->polling) && site->failed_polls) {
		thread->polling.site = site;
		thread->polling.batch_polls++;
	} else {
		polling_end_batch(&thread->polling);
		thread->polling.is_untimed = false;
		// A trace times the quickest polls too, whose timers must not hold the caller's
		// loads.
		if (site->failed_polls && trace_is_on())
			arch_finish_loads();
		// A counted run gives no times, so its calls are spared the clock.
		STORE(thread->open_ticks, counting ? thread->last_sample.ticks : ticks_now());
	}
	STORE(thread->open_site, site);
}

struct call_site *sample_run_call_enter(const char *name, const void *return_address,
					const void *stack)
{
	struct thread_state *thread = own_thread;
	uint64_t sp = (uint64_t)stack, pc = arch_code_address((uint64_t)return_address) - 1;
	if (!thread || thread->busy || is_inside_open_call(thread, sp))
		return NULL;
	thread_set_busy(thread, true);
	if (counting || thread_is_in_call(thread))
		end_abandoned_calls(thread);
	struct call_site *site = call_site_recall(thread, name, pc);
	if (!site)
		site = call_site_find(thread, name, pc, sp);
	if (site)
		open_call(thread, site, sp);
	thread_set_busy(thread, false);
	counted_resume(thread);
	return site;
}

static inline void set_busy_from(struct thread_state *thread, uint64_t sp)
{
	thread->busy_sp = sp;
	thread_set_busy(thread, sp);
}

static inline struct call_site *enter_on_file(struct thread_state *thread, const char *name,
					      const void *return_address, uint64_t sp, bool is_mpi)
{
	if (thread_is_in_call(thread))
		end_abandoned_calls(thread);
	struct call_site *site = call_path_find(
		thread, name, arch_code_address((uint64_t)return_address) - 1, sp, is_mpi);
	if (site)
		open_call(thread, site, sp);
	return site;
}

struct call_site *sample_run_file_call_enter(const char *name, const void *return_address,
					     const void *stack)
{
	struct thread_state *thread = own_thread;
	uint64_t sp = (uint64_t)stack;
	if (counting)
		return sample_run_call_enter(name, return_address, stack);
	if (!thread || thread->busy || is_inside_open_call(thread, sp))
		return NULL;
	thread_set_busy(thread, true);
	STORE(thread->open_file, NO_FILE);
	struct call_site *site = enter_on_file(thread, name, return_address, sp, true);
	thread_set_busy(thread, false);
	return site;
}

struct call_site *file_call_enter(const char *name, const void *return_address, const void *stack,
				  int fd)
{
	struct thread_state *thread = own_thread;
	uint64_t sp = (uint64_t)stack;
	uint32_t file = files_recall(fd);
	// OpenMP's runtime and signal handlers use files while the thread waits there.
	if (!thread || file == NOT_A_FILE || process.is_to_count || thread_is_busy_at(thread, sp) ||
	    is_inside_open_call(thread, sp) || (thread->omp && thread->omp->waiting) ||
	    !thread->is_programs || thread_is_cramped_at(thread, sp))
		return NULL;
	set_busy_from(thread, sp);
	if (fd != NO_DESCRIPTOR && file == NO_FILE)
		file = files_look_up(fd);
	struct call_site *site = NULL;
	if (fd == NO_DESCRIPTOR ? process_is_recording() : file != NO_FILE && file != NOT_A_FILE) {
		STORE(thread->open_file, file);
		site = enter_on_file(thread, name, return_address, sp, false);
	}
	set_busy_from(thread, 0);
	return site;
}

uint32_t sample_run_file_named(const char *path)
{
	struct thread_state *thread = own_thread;
	if (!thread || thread->busy)
		return NO_FILE;
	thread_set_busy(thread, true);
	uint32_t file = files_number(AT_FDCWD, path, true);
	thread_set_busy(thread, false);
	return file;
}

void sample_run_call_uses_file(uint32_t file)
{
	if (own_thread)
		STORE(own_thread->open_file, file);
}

// Returns the call's node, or NULL.
static __attribute__((noinline)) struct node *charge_stack(struct thread_state *thread,
							   struct call_site *site, uint64_t ticks)
{
	struct node *node = site->node;
	if (!node) {
		struct walker walker;
		walker_from_here(&walker, thread->stack);
		const struct frame *from = site->frame;
		node = thread_add_stack(thread, &walker, &from);
		node = from ? tree_child(&thread->tree, node, RAW_CALL, site->index) : NULL;
	}
	tree_charge(&thread->tree, node, RAW_CALL_NS, ticks_to_ns(ticks));
	return node;
}

static void add_to_file(struct thread_state *thread, struct call_site *site, uint64_t ticks,
			uint64_t bytes)
{
	struct file_use *use = site->use;
	if (!use || use->file != thread->open_file)
		use = site->use = thread->open_file == NO_FILE || !site->node
					  ? NULL
					  : file_uses_find(&thread->file_uses, site->index,
							   thread->open_file);
	if (!use)
		return;
	STORE(use->ticks, use->ticks + ticks);
	STORE(use->bytes, use->bytes + bytes);
	STORE(use->calls, use->calls + 1);
}

// Most of a short call on a file is in the kernel, where no sample would put it on the timeline.
static void show_short_call(struct thread_state *thread, const struct call_site *site,
			    uint64_t start, uint64_t end)
{
	if (site->node && timeline_meets(&thread->timeline, start, end))
		timeline_add(&thread->timeline,
			     (struct interval){start, end, UINT64_MAX, site->node->index, RAW_RAN});
}

static __attribute__((noinline)) void place_gathered(struct thread_state *thread,
						     struct call_site *site, uint64_t end)
{
	const struct node *node = charge_stack(thread, site, site->unplaced_ticks);
	if (node && site->is_on_files && thread->comm_events)
		history_add(&thread->comm_events->history,
			    (struct interval){end, end, ticks_to_ns(site->unplaced_ticks),
					      node->index, RAW_RAN});
	site->unplaced_ticks = 0;
}

static void finish_call(struct thread_state *thread, struct call_site *site, uint64_t bytes,
			uint64_t end)
{
	struct polling *polling = &thread->polling;
	struct polled_call timed = {thread->open_ticks, end,
				    ticks_between(thread->open_ticks, end)};
	if (polling->is_untimed || (polling->is_quick && polling->has_failed))
		timed = polling_estimate(polling, timed.start, end);
	uint64_t start = timed.start, ticks = timed.ticks,
		 ns = ticks_to_ns(ticks_between(start, end));
	thread_close_call(thread, ticks);
	bool has_failed = polling->has_failed;
	unsigned class = has_failed ? 0 : site_add_to_histogram(site, RAW_BY_DURATION, ns);
	uint64_t began =
		has_failed || polling->start ? polling_follow(polling, site, timed) : start;
	if (has_failed)
		STORE(thread->open_ticks, end);
	struct node *node = NULL;
	// The first short call stands for the others until they add up to enough.
	if (!site->has_short_call || class >= RAW_FIRST_LONG_CLASS) {
		node = charge_stack(thread, site, ticks);
		site->has_short_call |= class < RAW_FIRST_LONG_CLASS;
	} else if (ticks_to_ns(site->unplaced_ticks += ticks) > GATHERED_NS) {
		place_gathered(thread, site, end);
	}
	if (site->is_on_files) {
		add_to_file(thread, site, ticks, bytes);
		if (class < RAW_FIRST_LONG_CLASS)
			show_short_call(thread, site, start, end);
	}
	node = class >= RAW_FIRST_LONG_CLASS ? node : NULL;
	if (node) {
		tree_charge(&thread->tree, node, RAW_FIRST_CLASS_NS + class, ns);
		thread_remember(thread, (struct interval){start, end, ns, node->index, RAW_RAN});
	}
	struct ended_call call = {site->index, node ? node->index : 0, began, start, end, bytes,
				  has_failed};
	if (thread->comm_events && thread->comm_events->count) {
		STORE(site->with_comm_events, site->with_comm_events + 1);
		comm_log_close_call(thread->comm_events, &call);
	} else if (trace_is_on()) {
		trace_add_call(&call, NULL, 0);
	}
}

__attribute__((flatten)) void sample_run_call_leave(struct call_site *site, uint64_t bytes)
{
	struct thread_state *thread = own_thread;
	if (!thread || !site)
		return;
	thread_set_busy(thread, true);
	STORE(site->bytes, site->bytes + bytes);
	if (thread->open_site == site && counting)
		STORE(thread->open_site, NULL);
	else if (thread->open_site == site)
		finish_call(thread, site, bytes, ticks_now());
	thread->polling.has_failed = false;
	thread_set_busy(thread, false);
	counted_resume(thread);
}

__attribute__((flatten)) void file_call_leave(struct call_site *site, uint64_t bytes,
					      const struct file_name *name)
{
	struct thread_state *thread = own_thread;
	uint64_t end = ticks_now();
	// A signal handler may have forked, and this is the child.
	if (!thread || thread->open_site != site)
		return;
	set_busy_from(thread, thread->open_sp);
	if (name && name->path)
		STORE(thread->open_file,
		      name->opened_fd >= 0
			      ? files_opened(name->directory, name->path, name->opened_fd)
			      : files_number(name->directory, name->path, name->exists));
	STORE(site->bytes, site->bytes + bytes);
	finish_call(thread, site, bytes, end);
	set_busy_from(thread, 0);
}

void sample_run_mpi_started(int rank, int size, const char *library)
{
	if (!process_is_recording())
		return;
	process.rank = rank;
	process.size = size;
	if (own_thread && !process.mpi_state)
		process.before_mpi_ns =
			ticks_to_ns(ticks_between(own_thread->first_ticks, own_thread->open_ticks));
	process.mpi_library[0] = '\0';
	text_append(process.mpi_library, sizeof process.mpi_library, library);
	STORE(process.mpi_state, RAW_MPI_STARTED);
	// Now, so that its history holds what leads up to the first message.
	if (own_thread && !own_thread->comm_events)
		STORE(own_thread->comm_events, comm_log_create(ticks_now()));
	helper_nudge();
	// MPI libraries patch the C library's munmap and the like, to hear of memory that goes
	// away.
	if (counting)
		counting->start_afresh();
	counted_resume(own_thread);
}

void sample_run_mpi_finished(void)
{
	struct thread_state *thread = own_thread;
	if (thread && thread->comm_events) {
		thread_set_busy(thread, true);
		comm_log_release_held(thread->comm_events);
		history_take_lead_up(&thread->comm_events->history);
		thread_set_busy(thread, false);
	}
	STORE(process.mpi_state, RAW_MPI_FINISHED);
	if (process_is_recording())
		helper_nudge();
}

void sample_run_mpi_aborting(int code)
{
	if (process_is_recording())
		helper_save(RAW_ABORTED, code, NULL, true);
}

void sample_run_mpi_untimed(const char *why)
{
	if (!process.mpi_untimed[0])
		text_append(process.mpi_untimed, sizeof process.mpi_untimed, why);
}
