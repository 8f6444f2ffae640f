#include "analysis/summaries/work_sums.h"

#include "analysis/rates.h"
#include "analysis/work_sharing.h"
#include "base/sums.h"
#include "profile/values.h"

// A function that ran outside its counted copy for more of its time than this has no rates.
static const double MOST_MISSED = 0.02;

// What one of a thread's values adds to the times of its context.
static struct rate_inputs times_of(const struct work_sums *sums, int thread, struct value value)
{
	if (!sums->does_work[context_function(sums->profile, (int)value.context)])
		return (struct rate_inputs){0};
	double amount = (double)value.amount;
	if (!thread_values_at(sums->profile, thread)->counted || !sums->fits_times)
		return (struct rate_inputs){.work_s =
						    value.metric == METRIC_TIME ? amount / 1e9 : 0};
	if (value.metric != METRIC_TIME)
		return (struct rate_inputs){
			.cycles = (int)value.metric == sums->cycles_metric ? amount : 0};
	int own_khz = thread_at(sums->profile, thread)->clock_khz;
	double khz = sums->cycles_metric != NONE ? 0 : own_khz > 0 ? own_khz : sums->clock_khz;
	return (struct rate_inputs){.work_s = amount / 1e9,
				    .seconds = amount / 1e9,
				    .samples = (double)value.count,
				    .cycles = amount * khz / 1e6};
}

static void add_executions(const struct profile *profile, int location, struct work *work)
{
	struct work each = work_unpack(location_at(profile, location)->work);
	work_add_times(work, &each, work->of[WORK_EXECUTIONS]);
}

static void add_thread(struct work_sums *sums, int thread)
{
	const struct thread_values *values = thread_values_at(sums->profile, thread);
	struct cursor cursor = blob_begin(values->packed);
	for (struct value value; values_next(&cursor, &value);) {
		struct rate_inputs times = times_of(sums, thread, value);
		rate_inputs_add(&sums->by_context[value.context], &times, 1);
	}
	struct work_list list = work_list_begin(values->counted);
	for (struct work work; work_list_next(&list, &work);) {
		work_add_times(&sums->by_location[list.last.location], &work, 1);
		sums->has_work[list.last.location] = true;
	}
}

static void find_most_instructions(struct work_sums *sums, const GArray *threads)
{
	const struct profile *profile = sums->profile;
	struct sums own = sums_create(profile_count(profile, TABLE_FUNCTIONS));
	for (guint i = 0; i < threads->len; i++) {
		int thread = g_array_index(threads, int, i);
		struct work_list list = work_list_begin(thread_values_at(profile, thread)->counted);
		for (struct work work; work_list_next(&list, &work);) {
			add_executions(profile, (int)list.last.location, &work);
			sums_add(&own, location_function(profile, (int)list.last.location),
				 (double)work.of[WORK_INSTRUCTIONS]);
		}
		if (i + 1 < threads->len &&
		    thread_at(profile, g_array_index(threads, int, i + 1))->process ==
			    thread_at(profile, thread)->process)
			continue;
		for (int j = 0; j < own.count; j++)
			sums->most_instructions[own.touched[j]] =
				MAX(sums->most_instructions[own.touched[j]],
				    own.values[own.touched[j]]);
		sums_reset(&own);
	}
	sums_destroy(&own);
}

static void sum_functions(struct work_sums *sums)
{
	const struct profile *profile = sums->profile;
	for (int id = 0; id < profile_count(profile, TABLE_LOCATIONS); id++) {
		if (!sums->has_work[id])
			continue;
		add_executions(profile, id, &sums->by_location[id]);
		work_add(&sums->by_function[location_function(profile, id)],
			 &sums->by_location[id]);
	}
	for (int id = 0; id < profile_count(profile, TABLE_CONTEXTS); id++)
		rate_inputs_add(&sums->function_times[context_function(profile, id)],
				&sums->by_context[id], 1);
	for (int id = 0; id < profile_count(profile, TABLE_FUNCTIONS); id++) {
		const struct work *work = &sums->by_function[id];
		sums->is_covered[id] = work->of[WORK_INSTRUCTIONS] &&
				       (double)work->of[WORK_MISSED_NS] / 1e9 <=
					       MOST_MISSED * sums->function_times[id].seconds;
	}
}

void work_sums_init(struct work_sums *sums, struct profile *profile, const GArray *threads)
{
	int locations = profile_count(profile, TABLE_LOCATIONS) + 1,
	    functions = profile_count(profile, TABLE_FUNCTIONS);
	*sums = (struct work_sums){
		.profile = profile,
		.by_location = g_new0(struct work, locations),
		.has_work = g_new0(bool, locations),
		.by_context =
			g_new0(struct rate_inputs, profile_count(profile, TABLE_CONTEXTS) + 1),
		.by_function = g_new0(struct work, functions + 1),
		.function_times = g_new0(struct rate_inputs, functions + 1),
		.most_instructions = g_new0(double, functions + 1),
		.does_work = g_new0(bool, functions + 1),
		.is_covered = g_new0(bool, functions + 1),
		.fits_times = work_fits_threads(profile, (const int *)threads->data, threads->len),
		.cycles_metric = metric_with_role(profile, ROLE_CYCLES),
		.clock_khz = 1e6 * profile_clock_ghz(profile)};
	for (int id = 0; id < functions; id++)
		sums->does_work[id] = function_at(profile, id)->kind == FUNCTION_CODE &&
				      module_does_work(profile, function_at(profile, id)->module);
	for_each (const int, thread, threads)
		add_thread(sums, *thread);
	sum_functions(sums);
	find_most_instructions(sums, threads);
}

void work_sums_deinit(struct work_sums *sums)
{
	g_free(sums->by_location);
	g_free(sums->has_work);
	g_free(sums->by_context);
	g_free(sums->by_function);
	g_free(sums->function_times);
	g_free(sums->most_instructions);
	g_free(sums->does_work);
	g_free(sums->is_covered);
}

struct rate_inputs rate_inputs_of_times(struct rate_inputs times, bool is_covered)
{
	times.sure_s = times.seconds;
	return is_covered ? times : (struct rate_inputs){.work_s = times.work_s};
}

void rate_inputs_add_work(struct rate_inputs *rate_inputs, const struct work *work)
{
	rate_inputs->instructions += (double)work->of[WORK_INSTRUCTIONS];
	rate_inputs->flops += (double)work->of[WORK_FLOPS];
	rate_inputs->vector_flops += work_vector_flops(work);
}

static void fill_thread(const struct work_sums *sums, int id)
{
	const struct profile *profile = sums->profile;
	const struct thread_values *values = thread_values_at(profile, id);
	struct rate_inputs rate_inputs = {0};
	struct work total = {0};
	struct cursor cursor = blob_begin(values->packed);
	for (struct value value; values_next(&cursor, &value);) {
		struct rate_inputs times = rate_inputs_of_times(
			times_of(sums, id, value),
			sums->is_covered[context_function(profile, (int)value.context)]);
		rate_inputs_add(&rate_inputs, &times, 1);
	}
	struct work_list list = work_list_begin(values->counted);
	for (struct work work; work_list_next(&list, &work);) {
		add_executions(profile, (int)list.last.location, &work);
		work_add(&total, &work);
		if (!sums->is_covered[location_function(profile, (int)list.last.location)])
			continue;
		rate_inputs_add_work(&rate_inputs, &work);
		// Little for the whole job may be much for this thread.
		rate_inputs.sure_s -= (double)work.of[WORK_MISSED_NS] / 1e9;
	}
	struct thread *thread = thread_at(profile, id);
	g_bytes_unref(thread->work);
	g_bytes_unref(thread->rate_inputs);
	thread->work = work_pack(&total);
	thread->rate_inputs = rate_inputs_pack(&rate_inputs);
}

void work_fill_threads(const struct work_sums *sums)
{
	for (int id = 0; id < profile_count(sums->profile, TABLE_THREADS); id++)
		fill_thread(sums, id);
}
