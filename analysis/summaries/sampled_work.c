#include "analysis/summaries/sampled_work.h"

#include "analysis/rates.h"

void sampled_sums_init(struct sampled_sums *sums, struct profile *profile,
		       const struct attribution *attribution)
{
	*sums = (struct sampled_sums){profile, .metric = NONE};
	if (!run_of(profile)->has_mixes)
		return;
	int instructions = metric_with_role(profile, ROLE_INSTRUCTIONS), slots = attribution->slots;
	sums->metric = instructions == NONE ? METRIC_TIME : instructions;
	sums->units = g_new0(struct sampled_work, slots + 1);
	sums->by_slot = g_new0(struct sampled_work, slots + 1);
	for (int id = 0; id < slots; id++) {
		GBytes *packed =
			location_at(profile,
				    context_at(profile, attribution->contexts[id])->location)
				->mix;
		struct work mix = work_unpack(packed);
		if (packed)
			sums->units[id] = sampled_work_of_mix(&mix);
	}
}

void sampled_sums_deinit(struct sampled_sums *sums)
{
	g_free(sums->units);
	g_free(sums->by_slot);
}

void sampled_sums_add(struct sampled_sums *sums, int slot, const struct value *value)
{
	struct sampled_work work = sums->units[slot];
	if (!work.instructions)
		return;
	work.samples = (double)value->count / (double)MAX(value->amount, 1);
	sampled_work_add(&sums->by_slot[slot], &work, (double)value->amount);
	// Over all of a thread's code, time is too poor a stand-in for instructions.
	if (sums->metric != METRIC_TIME)
		sampled_work_add(&sums->of_thread, &work, (double)value->amount);
}

static GBytes *pack(const struct sampled_work *work)
{
	return work->instructions > 0 ? g_bytes_new(work, sizeof *work) : NULL;
}

void sampled_sums_close_thread(struct sampled_sums *sums, int thread)
{
	g_bytes_unref(thread_at(sums->profile, thread)->sampled_work);
	thread_at(sums->profile, thread)->sampled_work = pack(&sums->of_thread);
	sums->of_thread = (struct sampled_work){0};
}

void sampled_sums_fill_rows(struct sampled_sums *sums, const struct attribution *attribution)
{
	const struct profile *profile = sums->profile;
	if (sums->metric == NONE)
		return;
	int rows = profile_count(profile, TABLE_ROWS), slots = attribution->slots;
	g_autofree struct sampled_work *by_row = g_new0(struct sampled_work, rows + 1),
				       *totals = g_new0(struct sampled_work, slots + 1);
	for (int id = slots; id--;) {
		sampled_work_add(&totals[id], &sums->by_slot[id], 1);
		if (attribution->parents[id] != NONE)
			sampled_work_add(&totals[attribution->parents[id]], &totals[id], 1);
		for_each_link (link, attribution, attribution_of_slot(attribution, id)) {
			bool is_total = view_spreads_total(row_at(profile, link->row)->key.view);
			if (is_total ? link->total : link->self)
				sampled_work_add(&by_row[link->row],
						 is_total ? &totals[id] : &sums->by_slot[id], 1);
		}
	}
	for (int id = 0; id < rows; id++)
		row_at(profile, id)->sampled_work = pack(&by_row[id]);
}
