#include "analysis/summaries/sampled_work.h"

#include "analysis/rates.h"
#include "profile/values.h"
#include "profile/work.h"

// By location: the work of its mean instruction.
static struct sampled_work *find_units(const struct profile *profile)
{
	struct sampled_work *units =
		g_new0(struct sampled_work, profile_count(profile, TABLE_LOCATIONS) + 1);
	for (int id = 0; id < profile_count(profile, TABLE_LOCATIONS); id++) {
		struct work mix = work_unpack(location_at(profile, id)->mix);
		if (location_at(profile, id)->mix)
			units[id] = sampled_work_of_mix(&mix);
	}
	return units;
}

static void add_samples(struct sampled_work *sum, struct sampled_work unit, double samples,
			double amount)
{
	if (!unit.instructions)
		return;
	unit.samples = samples / MAX(amount, 1);
	sampled_work_add(sum, &unit, amount);
}

static GBytes *pack(const struct sampled_work *work)
{
	return work->instructions > 0 ? g_bytes_new(work, sizeof *work) : NULL;
}

static void fill_thread(const struct profile *profile, int id, const struct sampled_work *units,
			int metric)
{
	struct sampled_work sum = {0};
	struct cursor cursor = blob_begin(thread_values_at(profile, id)->packed);
	for (struct value value; values_next(&cursor, &value);)
		if ((int)value.metric == metric)
			add_samples(&sum, units[context_at(profile, (int)value.context)->location],
				    (double)value.count, (double)value.amount);
	g_bytes_unref(thread_at(profile, id)->sampled_work);
	thread_at(profile, id)->sampled_work = pack(&sum);
}

static void fill_rows(const struct profile *profile, const struct attribution *attribution,
		      const struct measure *measures, const struct sampled_work *units, int metric)
{
	int rows = profile_count(profile, TABLE_ROWS);
	g_autofree struct sampled_work *by_row = g_new0(struct sampled_work, rows + 1),
				       *totals =
					       g_new0(struct sampled_work, attribution->slots + 1);
	for (int id = attribution->slots; id--;) {
		const struct measure *measure =
			&measures[(size_t)id * profile_count(profile, TABLE_METRICS) + metric];
		struct sampled_work own = {0};
		add_samples(&own, units[context_at(profile, attribution->contexts[id])->location],
			    measure->samples, measure->self);
		sampled_work_add(&totals[id], &own, 1);
		if (attribution->parents[id] != NONE)
			sampled_work_add(&totals[attribution->parents[id]], &totals[id], 1);
		for_each_link (link, attribution, attribution_of_slot(attribution, id)) {
			bool is_total = view_spreads_total(row_at(profile, link->row)->key.view);
			if (is_total ? link->total : link->self)
				sampled_work_add(&by_row[link->row], is_total ? &totals[id] : &own,
						 1);
		}
	}
	for (int id = 0; id < rows; id++)
		row_at(profile, id)->sampled_work = pack(&by_row[id]);
}

void sampled_work_summarize(struct profile *profile, const GArray *threads,
			    const struct attribution *attribution, const struct measure *measures)
{
	if (!run_of(profile)->has_mixes)
		return;
	g_autofree struct sampled_work *units = find_units(profile);
	int instructions = metric_with_role(profile, ROLE_INSTRUCTIONS);
	fill_rows(profile, attribution, measures, units,
		  instructions == NONE ? METRIC_TIME : instructions);
	// Over all of a thread's code, time is too poor a stand-in for instructions.
	if (instructions != NONE)
		for_each (const int, thread, threads)
			fill_thread(profile, *thread, units, instructions);
}
