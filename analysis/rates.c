#include "analysis/rates.h"

#include <math.h>

static int event_metrics(const struct profile *profile)
{
	return profile_count(profile, TABLE_METRICS) - METRIC_FIRST_EVENT;
}

static void add(struct tally_entry *entry, struct measure measure, bool total)
{
	entry->amount += total ? measure.total : measure.self;
	entry->samples += total ? measure.total_samples : measure.samples;
}

void tally_add_row(struct tally *tally, const struct profile *profile, const struct row *row,
		   bool total)
{
	const struct measure *events = row->events ? g_bytes_get_data(row->events, NULL) : NULL;
	add(&tally->time, row->time, total);
	for (int i = 0; events && i < event_metrics(profile); i++)
		add(&tally->events[i], events[i], total);
	tally_add_work(tally, row->work, row->pace);
}

void tally_add_work(struct tally *tally, GBytes *packed_work, GBytes *packed_pace)
{
	struct work work = work_unpack(packed_work);
	struct pace pace = pace_unpack(packed_pace);
	work_add(&tally->work, &work);
	pace_add(&tally->pace, &pace, 1);
}

bool tally_is_covered(const struct tally *tally)
{
	const double nearly_all = 0.95;
	return tally->pace.work_s > 0
		       ? tally->pace.sure_s >= nearly_all * tally->pace.work_s
		       : tally->work.of[WORK_INSTRUCTIONS] && !tally->work.of[WORK_MISSED_NS];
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

// The counts are exact, so only the time can rest on too few samples.
static bool has_pace(const struct tally *tally, const struct profile *profile)
{
	return run_of(profile)->counting != COUNTED_OTHER_WORK && tally_is_covered(tally) &&
	       tally->pace.seconds > 0 && tally->pace.samples > FEWEST_SAMPLES - 0.5;
}

void tally_add_count(struct tally *tally, const struct profile *profile, const struct count *count)
{
	if (count->metric < METRIC_FIRST_EVENT ||
	    metric_at(profile, count->metric)->state != METRIC_MEASURED)
		return;
	tally->events[count->metric - METRIC_FIRST_EVENT].amount += count->amount;
	tally->events[count->metric - METRIC_FIRST_EVENT].samples++;
	tally->enabled_s += count->enabled_s;
	tally->running_s += count->running_s;
}

int metric_with_role(const struct profile *profile, enum metric_role role)
{
	for (int id = METRIC_FIRST_EVENT; id < profile_count(profile, TABLE_METRICS); id++)
		if (metric_at(profile, id)->role == (int)role &&
		    metric_at(profile, id)->state == METRIC_MEASURED)
			return id;
	return NONE;
}

static struct tally_entry entry_of(const struct tally *tally, const struct profile *profile,
				   int metric)
{
	if (metric == NONE || metric_at(profile, metric)->state != METRIC_MEASURED)
		return (struct tally_entry){NAN, 0};
	struct tally_entry entry = tally->events[metric - METRIC_FIRST_EVENT];
	return tally->is_exact && !entry.samples ? (struct tally_entry){NAN, 0} : entry;
}

static double ratio(const struct tally *tally, struct tally_entry above, struct tally_entry below)
{
	bool enough = tally->is_exact ||
		      (above.samples >= FEWEST_ABOVE && below.samples >= FEWEST_SAMPLES);
	return enough && below.amount > 0 ? above.amount / below.amount : NAN;
}

static struct tally_entry with_role(const struct tally *tally, const struct profile *profile,
				    enum metric_role role)
{
	return entry_of(tally, profile, metric_with_role(profile, role));
}

double tally_count(const struct tally *tally, const struct profile *profile, int metric)
{
	return entry_of(tally, profile, metric).amount;
}

double tally_cycles(const struct tally *tally, const struct profile *profile)
{
	if (!cycles_are_estimated(profile))
		return with_role(tally, profile, ROLE_CYCLES).amount;
	return has_pace(tally, profile) && tally->pace.cycles > 0 ? tally->pace.cycles : NAN;
}

double tally_vector_bits(const struct tally *tally)
{
	const int64_t *of = tally->work.of;
	double bits = 128 * (double)of[WORK_FLOPS_128] + 256 * (double)of[WORK_FLOPS_256] +
		      512 * (double)of[WORK_FLOPS_512];
	return tally_is_covered(tally) && bits > 0 ? bits / work_vector_flops(&tally->work) : NAN;
}

double tally_flops_per_byte(const struct tally *tally)
{
	double bytes = (double)tally->work.of[WORK_LOADED] + (double)tally->work.of[WORK_STORED];
	return tally_is_covered(tally) && bytes > 0 ? (double)tally->work.of[WORK_FLOPS] / bytes
						    : NAN;
}

double tally_trips(const struct tally *tally)
{
	const int64_t *of = tally->work.of;
	return tally_is_covered(tally) && of[WORK_LOOP_ENTRIES]
		       ? (double)of[WORK_LOOP_TRIPS] / (double)of[WORK_LOOP_ENTRIES]
		       : NAN;
}

double tally_ipc(const struct tally *tally, const struct profile *profile)
{
	if (has_pace(tally, profile) && tally->pace.cycles > 0)
		return tally->pace.instructions / tally->pace.cycles;
	return ratio(tally, with_role(tally, profile, ROLE_INSTRUCTIONS),
		     with_role(tally, profile, ROLE_CYCLES));
}

double tally_gflops(const struct tally *tally, const struct profile *profile)
{
	if (has_pace(tally, profile)) // threads and ranks go by their wall time
		return tally->pace.flops /
		       (tally->is_exact ? tally->time.amount : tally->pace.seconds) / 1e9;
	return ratio(tally, with_role(tally, profile, ROLE_FLOPS), tally->time) / 1e9;
}

double tally_vector_percent(const struct tally *tally, const struct profile *profile)
{
	if (tally_is_covered(tally) && tally->work.of[WORK_INSTRUCTIONS])
		return tally->work.of[WORK_FLOPS] ? 100 * work_vector_flops(&tally->work) /
							    (double)tally->work.of[WORK_FLOPS]
						  : NAN;
	if (has_pace(tally, profile))
		return tally->pace.flops > 0 ? 100 * tally->pace.vector_flops / tally->pace.flops
					     : NAN;
	// A part of the flops, so it is their samples that matter: none of them in vectors is an
	// answer.
	struct tally_entry flops = with_role(tally, profile, ROLE_FLOPS),
			   vector = with_role(tally, profile, ROLE_VECTOR_FLOPS);
	return 100 * ratio(tally, (struct tally_entry){vector.amount, flops.samples}, flops);
}

double tally_percent(const struct tally *tally, const struct profile *profile, const char *part,
		     const char *whole)
{
	int above = NONE, below = NONE;
	for (int id = METRIC_FIRST_EVENT; id < profile_count(profile, TABLE_METRICS); id++) {
		above = g_ascii_strcasecmp(metric_at(profile, id)->name, part) ? above : id;
		below = g_ascii_strcasecmp(metric_at(profile, id)->name, whole) ? below : id;
	}
	return 100 * ratio(tally, entry_of(tally, profile, above), entry_of(tally, profile, below));
}
