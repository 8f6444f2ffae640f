#include "sampler/wrap/thread_signals.h"

#include "sampler/imports.h"
#include "sampler/safe/signals/signals.h"
#include "sampler/wrap/next.h"

#include <pthread.h>
#include <string.h>

static struct thread_state *thread_of(pthread_t handle)
{
	for (uint32_t i = 0; i < threads_count(); i++)
		if (LOAD(threads_at(i)->times.tid) && threads_at(i)->events.thread == handle)
			return threads_at(i);
	return NULL;
}

static int kill_thread(pthread_t handle, int number)
{
	struct thread_state *thread = number == SAMPLE_SIGNAL ? thread_of(handle) : NULL;
	if (!thread || thread == own_thread ||
	    !sys_lock(&thread->events.sender_lock, SENDER_PATIENCE_MS))
		return NEXT(pthread_kill)(handle, number);
	STORE(thread->events.is_owed_signal, true);
	int error = NEXT(pthread_kill)(handle, number);
	sys_unlock(&thread->events.sender_lock);
	return error;
}

static void hook_slot(const struct dso *dso, const char *name, const void **slot)
{
	if (!strcmp(name, "pthread_kill"))
		imports_set_slot(dso, slot, kill_thread);
}

static void hook_module(const struct dso *dso)
{
	imports_visit_slots(dso, hook_slot);
}

void thread_signals_hook_new_modules(void)
{
	static struct load_history seen;
	if (signals_program_handles_ours())
		imports_visit_new(&seen, hook_module);
}
