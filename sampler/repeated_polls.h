// A poll of a batch (safe/mpi/polling.h) must cost less than a call into the sampler does, so a
// shim has this inlined.
#pragma once

#include "sampler/calls.h"
#include "sampler/safe/sampling/thread_state.h"

// In place of sample_run_call_enter.
static inline __attribute__((always_inline)) struct call_site *
poll_enter(const char *name, const void *return_address, const void *stack)
{
	struct thread_state *thread = own_thread;
	if (__builtin_expect(thread && polling_is_granted(&thread->polling), true)) {
		struct call_site *site = thread->polling.site;
		if (__builtin_expect(site->pc == arch_code_address((uint64_t)return_address) - 1 &&
					     site->name == name && !thread->open_site,
				     true)) {
			thread->polling.batch_polls++;
			site->calls++;
			thread->open_sp = (uint64_t)stack;
			STORE(thread->open_site, site);
			return site;
		}
	}
	return sample_run_call_enter(name, return_address, stack);
}

// In place of sample_run_call_leave, for a test or probe that has found nothing.
static inline __attribute__((always_inline)) void poll_leave_failed(struct call_site *site)
{
	struct thread_state *thread = own_thread;
	if (__builtin_expect(thread && thread->open_site == site, true)) {
		// In this order, every sample that lands in the call is noticed.
		STORE(thread->open_site, NULL);
		SIGNAL_FENCE();
		if (__builtin_expect(LOAD(thread->polling.granted) != 0, true)) {
			site->failed_polls++;
			return;
		}
		STORE(thread->open_site, site);
		thread->polling.has_failed = true;
	}
	sample_run_call_leave(site, 0);
}
