#include "report/events.h"

#include <math.h>

json_t *json_measured(double value)
{
	return isfinite(value) ? json_real(value) : json_null();
}

static json_t *json_count(double value)
{
	return value >= 0 && value < 0x1p62 ? json_integer(llround(value)) : json_measured(value);
}

void record_add_tally(json_t *record, const struct profile *profile, const struct tally *tally,
		      bool with_rates)
{
	static const char *const keys[] = {[ROLE_CYCLES] = "cycles",
					   [ROLE_INSTRUCTIONS] = "instructions",
					   [ROLE_FLOPS] = "flops"};
	for (int role = ROLE_CYCLES; role <= ROLE_FLOPS; role++)
		json_object_set_new(
			record, keys[role],
			json_count(tally_count(tally, profile, metric_with_role(profile, role))));
	json_object_set_new(record, "ipc",
			    json_measured(with_rates ? tally_ipc(tally, profile) : NAN));
	json_object_set_new(record, "gflops",
			    json_measured(with_rates ? tally_gflops(tally, profile) : NAN));
	json_object_set_new(record, "vector_pct",
			    json_measured(with_rates ? tally_vector_percent(tally, profile) : NAN));
	json_t *events = json_object();
	for (int id = METRIC_FIRST_EVENT; id < profile_count(profile, TABLE_METRICS); id++)
		if (metric_at(profile, id)->role == ROLE_REQUESTED)
			json_object_set_new(events, metric_at(profile, id)->name,
					    json_count(tally_count(tally, profile, id)));
	json_object_set_new(record, "events", events);
}

char *format_rate(const json_t *record G_GNUC_UNUSED, const json_t *value)
{
	double rate = json_number_value(value);
	return g_strdup_printf("%.*f", rate >= 100 ? 0 : rate >= 10 ? 1 : 2, rate);
}

static char *format_whole_percent(const json_t *record G_GNUC_UNUSED, const json_t *value)
{
	return g_strdup_printf("%.0f%%", json_number_value(value));
}

// Three digits are as many as samples can vouch for.
static char *format_estimate(const json_t *record G_GNUC_UNUSED, const json_t *value)
{
	double count = json_number_value(value);
	const char *unit = " kMGTPE";
	for (; count >= 999.5 && unit[1]; unit++)
		count /= 1000;
	if (*unit == ' ')
		return g_strdup_printf("%.0f", count);
	return g_strdup_printf("%.*f%c", count >= 99.95 ? 0 : count >= 9.995 ? 1 : 2, count, *unit);
}

GArray *event_columns(const struct profile *profile, bool exact)
{
	static const struct column rates[] = {
		[ROLE_INSTRUCTIONS] = {"IPC", "ipc", format_rate, ALWAYS},
		[ROLE_FLOPS] = {"Gflop/s", "gflops", format_rate, ALWAYS},
		[ROLE_VECTOR_FLOPS] = {"Vector", "vector_pct", format_whole_percent, ALWAYS}};
	GArray *columns = g_array_new(FALSE, FALSE, sizeof(struct column));
	for (int role = ROLE_INSTRUCTIONS; role <= ROLE_VECTOR_FLOPS; role++)
		if (metric_with_role(profile, role) != NONE)
			g_array_append_val(columns, rates[role]);
	for (int id = METRIC_FIRST_EVENT; id < profile_count(profile, TABLE_METRICS); id++) {
		const struct metric *metric = metric_at(profile, id);
		struct column column = {metric->name, metric->name,
					exact ? format_count : format_estimate, IN_EVENTS};
		if (metric->role == ROLE_REQUESTED)
			g_array_append_val(columns, column);
	}
	return columns;
}
