#include "report/columns.h"

#include <math.h>

json_t *json_measured(double value)
{
	return isfinite(value) ? json_real(value) : json_null();
}

static json_t *json_count(double value)
{
	return value >= 0 && value < 0x1p62 ? json_integer(llround(value)) : json_measured(value);
}

static json_t *json_work(const struct totals *totals, enum work_kind kind)
{
	return totals->work.of[WORK_INSTRUCTIONS] ? json_integer(totals->work.of[kind])
						  : json_null();
}

// The counted run's, or else the hardware's.
static json_t *json_amount(const struct profile *profile, const struct totals *totals,
			   enum work_kind kind, enum metric_role role)
{
	int metric = metric_with_role(profile, role);
	return metric == NONE || (totals->work.of[WORK_INSTRUCTIONS] && totals_is_covered(totals))
		       ? json_work(totals, kind)
		       : json_count(totals_count(totals, profile, metric));
}

static void add_work(json_t *record, const struct totals *totals)
{
	static const struct {
		const char *key;
		enum work_kind kind;
	} amounts[] = {{"double_flops", WORK_DOUBLE_FLOPS}, {"single_flops", WORK_SINGLE_FLOPS},
		       {"divides", WORK_DIVIDES},           {"square_roots", WORK_ROOTS},
		       {"loaded_bytes", WORK_LOADED},       {"stored_bytes", WORK_STORED}};
	for (size_t i = 0; i < G_N_ELEMENTS(amounts); i++)
		json_object_set_new(record, amounts[i].key, json_work(totals, amounts[i].kind));
	json_object_set_new(record, "vector_bits", json_measured(totals_vector_bits(totals)));
	json_object_set_new(record, "flops_per_byte", json_measured(totals_flops_per_byte(totals)));
	json_object_set_new(record, "covered",
			    totals->work.of[WORK_INSTRUCTIONS]
				    ? json_boolean(totals_is_covered(totals))
				    : json_null());
}

void record_add_totals(json_t *record, const struct profile *profile, const struct totals *totals,
		       bool with_rates)
{
	json_object_set_new(record, "cycles", json_count(totals_cycles(totals, profile)));
	json_object_set_new(record, "instructions",
			    json_amount(profile, totals, WORK_INSTRUCTIONS, ROLE_INSTRUCTIONS));
	json_object_set_new(record, "flops", json_amount(profile, totals, WORK_FLOPS, ROLE_FLOPS));
	json_object_set_new(record, "ipc",
			    json_measured(with_rates ? totals_ipc(totals, profile) : NAN));
	json_object_set_new(record, "gflops",
			    json_measured(with_rates ? totals_gflops(totals, profile) : NAN));
	json_object_set_new(
		record, "vector_pct",
		json_measured(with_rates ? totals_vector_percent(totals, profile) : NAN));
	if (run_of(profile)->counting)
		add_work(record, totals);
	json_t *events = json_object();
	for (int id = METRIC_FIRST_EVENT; id < profile_count(profile, TABLE_METRICS); id++)
		if (metric_at(profile, id)->role == ROLE_REQUESTED)
			json_object_set_new(events, metric_at(profile, id)->name,
					    json_count(totals_count(totals, profile, id)));
	json_object_set_new(record, "events", events);
}

char *format_rate(const json_t *record G_GNUC_UNUSED, const json_t *value)
{
	double rate = json_number_value(value);
	return g_strdup_printf("%.*f", rate >= 100 ? 0 : rate >= 10 ? 1 : 2, rate);
}

char *format_whole_percent(const json_t *record G_GNUC_UNUSED, const json_t *value)
{
	return g_strdup_printf("%.0f%%", json_number_value(value));
}

// Three digits are as many as samples can vouch for.
char *format_estimate(const json_t *record G_GNUC_UNUSED, const json_t *value)
{
	double count = json_number_value(value);
	const char *unit = " kMGTPE";
	for (; count >= 999.5 && unit[1]; unit++)
		count /= 1000;
	if (*unit == ' ')
		return g_strdup_printf("%.0f", count);
	return g_strdup_printf("%.*f%c", count >= 99.95 ? 0 : count >= 9.995 ? 1 : 2, count, *unit);
}

// Takes over the text.
static char *mark_if_low(const json_t *record, char *count)
{
	char *marked = g_strconcat(json_is_false(json_object_get(record, "covered")) ? ">" : "",
				   count, NULL);
	g_free(count);
	return marked;
}

char *format_work(const json_t *record, const json_t *value)
{
	return mark_if_low(record, format_estimate(record, value));
}

char *format_work_bytes(const json_t *record, const json_t *value)
{
	return mark_if_low(record, format_bytes(record, value));
}

char *format_trips(const json_t *record, const json_t *value)
{
	double trips = json_number_value(value);
	return trips >= 99.95 ? format_count(record, value) : g_strdup_printf("%.1f", trips);
}

GArray *event_columns(const struct profile *profile, bool exact)
{
	static const struct column rates[] = {
		[ROLE_INSTRUCTIONS] = {"IPC", "ipc", format_rate, ALWAYS},
		[ROLE_FLOPS] = {"Gflop/s", "gflops", format_rate, ALWAYS},
		[ROLE_VECTOR_FLOPS] = {"Vector", "vector_pct", format_whole_percent, ALWAYS}};
	GArray *columns = g_array_new(FALSE, FALSE, sizeof(struct column));
	for (int role = ROLE_INSTRUCTIONS; role <= ROLE_VECTOR_FLOPS; role++)
		if (metric_with_role(profile, role) != NONE || run_of(profile)->counting)
			g_array_append_val(columns, rates[role]);
	if (cycles_are_estimated(profile))
		g_array_index(columns, struct column, 0).heading = "~IPC";
	for (int id = METRIC_FIRST_EVENT; id < profile_count(profile, TABLE_METRICS); id++) {
		const struct metric *metric = metric_at(profile, id);
		struct column column = {metric->name, metric->name,
					exact ? format_count : format_estimate, IN_EVENTS};
		if (metric->role == ROLE_REQUESTED)
			g_array_append_val(columns, column);
	}
	return columns;
}
