#include "analysis/narrowing/states.h"

#include "base/shares.h"
#include "profile/call_kinds.h"
#include "profile/mpi_values.h"
#include "profile/values.h"

#include <string.h>

// Some of a thread's time: by state outside timed calls, and in them.
struct time_sums {
	double user_s, kernel_s, no_cpu_s, blocked_s;
	double calls_s, call_samples, setup_s;
};

static void add_time(struct time_sums *sums, const struct function *function, struct value value)
{
	double seconds = (double)value.amount / 1e9;
	if (function_kind_is_timed(function->kind)) {
		sums->calls_s += seconds;
		sums->call_samples += (double)value.count;
		if (call_is_setup(function->name))
			sums->setup_s += seconds;
	} else if (function_state(function) == STATE_KERNEL) {
		sums->kernel_s += seconds;
	} else if (function_state(function) == STATE_NO_CPU) {
		sums->no_cpu_s += seconds;
	} else if (function_state(function) == STATE_BLOCKED) {
		sums->blocked_s += seconds;
	} else {
		sums->user_s += seconds;
	}
}

// The kernel tells the states inside calls only for a thread's whole life. The samples in the
// calls that are left give their user time. The rest is shared as in all the thread's calls, once
// MPI_Init and MPI_Finalize, which mostly sleep, have taken their part of the blocked time.
static void narrow_states(struct thread *thread, struct time_sums all, struct time_sums inside)
{
	double kernel_s = MAX(thread->kernel_s - all.kernel_s, 0),
	       no_cpu_s = MAX(thread->no_cpu_s - all.no_cpu_s, 0),
	       blocked_s = MAX(thread->blocked_s - all.blocked_s, 0);
	double user_s = MAX(all.calls_s - kernel_s - no_cpu_s - blocked_s, 0);
	double paused_s =
		MAX(inside.calls_s - user_s * part_of(inside.call_samples, all.call_samples), 0);
	double setup_s = MIN(blocked_s, all.setup_s),
	       own_setup_s = MIN(paused_s, setup_s * part_of(inside.setup_s, all.setup_s));
	blocked_s -= setup_s;
	double others_s = kernel_s + no_cpu_s + blocked_s,
	       share = part_of(paused_s - own_setup_s, others_s);
	thread->kernel_s = inside.kernel_s + share * kernel_s;
	thread->no_cpu_s = inside.no_cpu_s + share * no_cpu_s;
	thread->blocked_s = inside.blocked_s + share * blocked_s + own_setup_s;
	thread->user_s = inside.user_s + MAX(inside.calls_s - share * others_s - own_setup_s, 0);
	thread->wall_s = thread->user_s + thread->kernel_s + thread->no_cpu_s + thread->blocked_s;
	thread->setup_s = inside.setup_s;
}

void narrow_thread_times(struct profile *profile, int id, GBytes *before)
{
	struct thread *thread = thread_at(profile, id);
	struct time_sums all = {0}, inside = {0};
	memset(thread->time_s, 0, sizeof thread->time_s);
	thread->samples = 0;
	g_clear_pointer(&thread->work, g_bytes_unref);
	g_clear_pointer(&thread->rate_inputs, g_bytes_unref);
	process_at(profile, thread->process)->before_mpi_s = 0;
	struct cursor cursor = blob_begin(before);
	for (struct value value; values_next(&cursor, &value);)
		if (value.metric == METRIC_TIME)
			add_time(&all, function_in(profile, (int)value.context), value);
	cursor = blob_begin(thread_values_at(profile, id)->packed);
	for (struct value value; values_next(&cursor, &value);) {
		const struct function *function = function_in(profile, (int)value.context);
		if (value.metric != METRIC_TIME)
			continue;
		add_time(&inside, function, value);
		thread->samples += (int64_t)MIN(value.count, INT32_MAX);
		if (function_kinds[function->kind].time != NONE)
			thread->time_s[function_kinds[function->kind].time] +=
				(double)value.amount / 1e9;
	}
	narrow_states(thread, all, inside);
	mpi_values_add_up(profile, id);
}
