#include "analysis/rates.h"

#include <math.h>

static int event_metrics(const struct profile *profile)
{
	return profile_count(profile, TABLE_METRICS) - METRIC_FIRST_EVENT;
}

static void add(struct totals_entry *entry, struct measure measure, bool total)
{
	entry->amount += total ? measure.total : measure.self;
	entry->samples += total ? measure.total_samples : measure.samples;
}

void totals_add_row(struct totals *totals, const struct profile *profile, const struct row *row,
		    bool total)
{
	const struct measure *events = row->events ? g_bytes_get_data(row->events, NULL) : NULL;
	add(&totals->time, row->time, total);
	for (int i = 0; events && i < event_metrics(profile); i++)
		add(&totals->events[i], events[i], total);
	totals_add_work(totals, row->work, row->rate_inputs);
	totals_add_sampled(totals, profile, row->sampled_work);
}

void totals_add_sampled(struct totals *totals, const struct profile *profile, GBytes *sampled_work)
{
	struct sampled_work work =
		sampled_work_unpack(run_of(profile)->counting ? NULL : sampled_work);
	sampled_work_add(&totals->sampled, &work, 1);
}

void totals_add_work(struct totals *totals, GBytes *packed_work, GBytes *packed_rate_inputs)
{
	struct work work = work_unpack(packed_work);
	struct rate_inputs rate_inputs = rate_inputs_unpack(packed_rate_inputs);
	work_add(&totals->work, &work);
	rate_inputs_add(&totals->rate_inputs, &rate_inputs, 1);
}

bool totals_is_covered(const struct totals *totals)
{
	const double nearly_all = 0.95;
	return totals->rate_inputs.work_s > 0
		       ? totals->rate_inputs.sure_s >= nearly_all * totals->rate_inputs.work_s
		       : totals->work.of[WORK_INSTRUCTIONS] && !totals->work.of[WORK_MISSED_NS];
}

double run_covered_percent(const struct run *run)
{
	double samples = (double)run->counted_samples + (double)run->missed_samples;
	return samples > 0 ? 100 * (double)run->counted_samples / samples : NAN;
}

bool cycles_are_estimated(const struct profile *profile)
{
	return run_of(profile)->counting && metric_with_role(profile, ROLE_CYCLES) == NONE;
}

bool vectors_are_estimated(const struct profile *profile)
{
	return run_of(profile)->has_mixes && !run_of(profile)->counting &&
	       metric_with_role(profile, ROLE_VECTOR_FLOPS) == NONE;
}

bool work_is_sampled(const struct profile *profile)
{
	return run_of(profile)->has_mixes && !run_of(profile)->counting &&
	       metric_with_role(profile, ROLE_INSTRUCTIONS) != NONE;
}

bool flops_are_estimated(const struct profile *profile)
{
	return work_is_sampled(profile) && metric_with_role(profile, ROLE_FLOPS) == NONE;
}

static double sampled_ratio(const struct totals *totals, double above, double below)
{
	return totals->sampled.samples > FEWEST_FOR_MIX - 0.5 && below > 0 ? above / below : NAN;
}

// The counts are exact, so only the time can rest on too few samples.
bool totals_has_counted_rates(const struct totals *totals, const struct profile *profile)
{
	return run_of(profile)->counting != COUNTED_OTHER_WORK && totals_is_covered(totals) &&
	       totals->rate_inputs.seconds > 0 &&
	       totals->rate_inputs.samples > FEWEST_SAMPLES - 0.5;
}

void totals_add_count(struct totals *totals, const struct profile *profile,
		      const struct count *count)
{
	if (count->metric < METRIC_FIRST_EVENT ||
	    metric_at(profile, count->metric)->state != METRIC_MEASURED)
		return;
	totals->events[count->metric - METRIC_FIRST_EVENT].amount += count->amount;
	totals->events[count->metric - METRIC_FIRST_EVENT].samples++;
	totals->enabled_s += count->enabled_s;
	totals->running_s += count->running_s;
}

int metric_with_role(const struct profile *profile, enum metric_role role)
{
	for (int id = METRIC_FIRST_EVENT; id < profile_count(profile, TABLE_METRICS); id++)
		if (metric_at(profile, id)->role == (int)role &&
		    metric_at(profile, id)->state == METRIC_MEASURED)
			return id;
	return NONE;
}

static struct totals_entry entry_of(const struct totals *totals, const struct profile *profile,
				    int metric)
{
	if (metric == NONE || metric_at(profile, metric)->state != METRIC_MEASURED)
		return (struct totals_entry){NAN, 0};
	struct totals_entry entry = totals->events[metric - METRIC_FIRST_EVENT];
	return totals->is_exact && !entry.samples ? (struct totals_entry){NAN, 0} : entry;
}

static double ratio(const struct totals *totals, struct totals_entry above,
		    struct totals_entry below)
{
	bool enough = totals->is_exact ||
		      (above.samples >= FEWEST_ABOVE && below.samples >= FEWEST_SAMPLES);
	return enough && below.amount > 0 ? above.amount / below.amount : NAN;
}

static struct totals_entry with_role(const struct totals *totals, const struct profile *profile,
				     enum metric_role role)
{
	return entry_of(totals, profile, metric_with_role(profile, role));
}

double totals_count(const struct totals *totals, const struct profile *profile, int metric)
{
	return entry_of(totals, profile, metric).amount;
}

double totals_cycles(const struct totals *totals, const struct profile *profile)
{
	if (!cycles_are_estimated(profile))
		return with_role(totals, profile, ROLE_CYCLES).amount;
	return totals_has_counted_rates(totals, profile) && totals->rate_inputs.cycles > 0
		       ? totals->rate_inputs.cycles
		       : NAN;
}

double totals_ghz(const struct totals *totals, const struct profile *profile, double user_s)
{
	double seconds = cycles_are_estimated(profile) ? totals->rate_inputs.seconds : user_s;
	return totals_cycles(totals, profile) / seconds / 1e9;
}

double totals_vector_bits(const struct totals *totals)
{
	double bits = work_flop_bits(&totals->work);
	return totals_is_covered(totals) && bits > 0
		       ? bits / work_vector_flops(&totals->work)
		       : sampled_ratio(totals, totals->sampled.flop_bits,
				       totals->sampled.vector_flops);
}

double totals_flops_per_byte(const struct totals *totals, const struct profile *profile)
{
	const struct sampled_work *sampled = &totals->sampled;
	if (work_is_sampled(profile))
		return sampled_ratio(totals, sampled->flops,
				     sampled->loaded_bytes + sampled->stored_bytes);
	double bytes = (double)totals->work.of[WORK_LOADED] + (double)totals->work.of[WORK_STORED];
	return totals_is_covered(totals) && bytes > 0 ? (double)totals->work.of[WORK_FLOPS] / bytes
						      : NAN;
}

double totals_trips(const struct totals *totals)
{
	const int64_t *of = totals->work.of;
	return totals_is_covered(totals) && of[WORK_LOOP_ENTRIES]
		       ? (double)of[WORK_LOOP_TRIPS] / (double)of[WORK_LOOP_ENTRIES]
		       : NAN;
}

double totals_ipc(const struct totals *totals, const struct profile *profile)
{
	if (totals_has_counted_rates(totals, profile) && totals->rate_inputs.cycles > 0)
		return totals->rate_inputs.instructions / totals->rate_inputs.cycles;
	return ratio(totals, with_role(totals, profile, ROLE_INSTRUCTIONS),
		     with_role(totals, profile, ROLE_CYCLES));
}

double totals_gflops(const struct totals *totals, const struct profile *profile)
{
	if (totals_has_counted_rates(totals, profile)) // threads and ranks go by their wall time
		return totals->rate_inputs.flops /
		       (totals->is_exact ? totals->time.amount : totals->rate_inputs.seconds) / 1e9;
	struct totals_entry flops = with_role(totals, profile, ROLE_FLOPS);
	if (flops_are_estimated(profile) && totals->sampled.instructions > 0)
		flops = (struct totals_entry){totals->sampled.flops, totals->sampled.samples};
	return ratio(totals, flops, totals->time) / 1e9;
}

double totals_vector_percent(const struct totals *totals, const struct profile *profile)
{
	if (totals_is_covered(totals) && totals->work.of[WORK_INSTRUCTIONS])
		return totals->work.of[WORK_FLOPS] ? 100 * work_vector_flops(&totals->work) /
							     (double)totals->work.of[WORK_FLOPS]
						   : NAN;
	if (totals_has_counted_rates(totals, profile))
		return totals->rate_inputs.flops > 0
			       ? 100 * totals->rate_inputs.vector_flops / totals->rate_inputs.flops
			       : NAN;
	if (vectors_are_estimated(profile))
		return 100 *
		       sampled_ratio(totals, totals->sampled.vector_flops, totals->sampled.flops);
	// A part of the flops, so it is their samples that matter: none of them in vectors is an
	// answer.
	struct totals_entry flops = with_role(totals, profile, ROLE_FLOPS),
			    vector = with_role(totals, profile, ROLE_VECTOR_FLOPS);
	return 100 * ratio(totals, (struct totals_entry){vector.amount, flops.samples}, flops);
}

double totals_percent(const struct totals *totals, const struct profile *profile, const char *part,
		      const char *whole)
{
	int above = NONE, below = NONE;
	for (int id = METRIC_FIRST_EVENT; id < profile_count(profile, TABLE_METRICS); id++) {
		if (!g_ascii_strcasecmp(metric_at(profile, id)->name, part))
			above = id;
		if (!g_ascii_strcasecmp(metric_at(profile, id)->name, whole))
			below = id;
	}
	return 100 *
	       ratio(totals, entry_of(totals, profile, above), entry_of(totals, profile, below));
}
