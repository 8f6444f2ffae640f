#include "aggregate/rates.h"

#include <math.h>

// With these, a ratio is good to about a quarter at worst. The numerator may have fewer samples,
// or the very routines with a low rate would have none.
enum {
	FEWEST_BELOW = 50,
	FEWEST_ABOVE = 20
};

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
	bool enough =
		tally->is_exact || (above.samples >= FEWEST_ABOVE && below.samples >= FEWEST_BELOW);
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

double tally_ipc(const struct tally *tally, const struct profile *profile)
{
	return ratio(tally, with_role(tally, profile, ROLE_INSTRUCTIONS),
		     with_role(tally, profile, ROLE_CYCLES));
}

double tally_gflops(const struct tally *tally, const struct profile *profile)
{
	return ratio(tally, with_role(tally, profile, ROLE_FLOPS), tally->time) / 1e9;
}

double tally_vector_percent(const struct tally *tally, const struct profile *profile)
{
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
