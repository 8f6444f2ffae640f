#include "sampler/calls.h"

#include "sampler/call_sites.h"
#include "sampler/safe/openmp/teams.h"
#include "sampler/safe/output/helper.h"
#include "sampler/safe/sampling/counted.h"
#include "sampler/safe/sampling/thread_state.h"
#include "sampler/safe/system/text.h"
#include "sampler/safe/system/ticks.h"

// Real codes funnel their calls through a few lines, so time is also charged to whole stacks: that
// of a long call at once, and that of short ones each time enough has gathered at a site.
enum {
	LONGEST_POLLING_GAP_NS = 2 * NS_PER_US,
	GATHERED_NS = NS_PER_MS,
};

static __attribute__((noinline, cold)) void end_abandoned_calls(struct thread_state *thread)
{
	counted_pause();
	omp_abandon_wait(thread);
	if (thread->open_site)
		thread_close_call(thread, thread->open_ticks);
}

struct call_site *sample_run_call_enter(const char *name, const void *return_address,
					const void *stack)
{
	struct thread_state *thread = own_thread;
	uint64_t sp = (uint64_t)stack, pc = arch_code_address((uint64_t)return_address) - 1;
	// An open call that is no deeper in the stack than this one was left by a jump or an
	// exception.
	if (!thread || thread->busy || (thread->open_site && sp < thread->open_sp))
		return NULL;
	thread_set_busy(thread, true);
	if (counting || thread_is_in_call(thread))
		end_abandoned_calls(thread);
	struct call_site *site = call_site_recall(thread, name, pc);
	if (!site)
		site = call_site_find(thread, name, pc, sp);
	if (site) {
		STORE(site->calls, site->calls + 1);
		thread->open_sp = sp;
		// A counted run gives no times, so its calls are spared the clock.
		STORE(thread->open_ticks, counting ? thread->last_sample.ticks : ticks_now());
		STORE(thread->open_site, site);
	}
	thread_set_busy(thread, false);
	counted_resume(thread);
	return site;
}

// Returns the call's node, or NULL.
static __attribute__((noinline)) struct node *charge_stack(struct thread_state *thread,
							   struct call_site *site, uint64_t ticks)
{
	struct walker walker;
	walker_from_here(&walker, thread->stack);
	const struct frame *from = site->frame;
	struct node *node = thread_add_stack(thread, &walker, &from);
	node = from ? tree_child(&thread->tree, node, RAW_CALL, site->index) : NULL;
	tree_charge(&thread->tree, node, RAW_CALL_NS, ticks_to_ns(ticks));
	return node;
}

// Returns when the wait began that this call may end.
static uint64_t follow_polling(struct polling *polling, struct call_site *site, uint64_t start,
			       uint64_t end)
{
	uint64_t gap = ticks_between(polling->last_end, start);
	bool goes_on = polling->start &&
		       ticks_to_ns(gap) < (polling->slept ? 10 : 1) * LONGEST_POLLING_GAP_NS &&
		       (polling->has_failed || site->failed_polls);
	if (goes_on)
		STORE(site->between_polls_ticks, site->between_polls_ticks + gap + polling->slept);
	uint64_t began = goes_on ? polling->start : start;
	if (polling->has_failed) {
		STORE(site->failed_polls, site->failed_polls + 1);
		STORE(site->failed_ticks, site->failed_ticks + ticks_between(start, end));
	}
	*polling = (struct polling){.start = polling->has_failed ? began : 0, .last_end = end};
	return began;
}

static void finish_call(struct thread_state *thread, struct call_site *site, uint64_t bytes)
{
	uint64_t start = thread->open_ticks, end = ticks_now();
	uint64_t ticks = thread_close_call(thread, end), ns = ticks_to_ns(ticks);
	bool has_failed = thread->polling.has_failed;
	unsigned class = has_failed ? 0 : site_add_to_histogram(site, RAW_BY_DURATION, ns);
	uint64_t began = has_failed || thread->polling.start
				 ? follow_polling(&thread->polling, site, start, end)
				 : start;
	struct node *node = NULL;
	if (site->calls == 1 || class >= RAW_FIRST_LONG_CLASS) {
		node = charge_stack(thread, site, ticks);
	} else if (ticks_to_ns(site->unplaced_ticks += ticks) > GATHERED_NS) {
		charge_stack(thread, site, site->unplaced_ticks);
		site->unplaced_ticks = 0;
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

void sample_run_call_leave(struct call_site *site, uint64_t bytes)
{
	struct thread_state *thread = own_thread;
	if (!thread || !site)
		return;
	thread_set_busy(thread, true);
	STORE(site->bytes, site->bytes + bytes);
	if (thread->open_site == site && counting)
		STORE(thread->open_site, NULL);
	else if (thread->open_site == site)
		finish_call(thread, site, bytes);
	thread->polling.has_failed = false;
	thread_set_busy(thread, false);
	counted_resume(thread);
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
