#include "report/formats.h"

#include "base/numbers.h"

char *format_percent(const json_t *record G_GNUC_UNUSED, const json_t *value)
{
	return text_percent(json_number_value(value));
}

char *format_whole_percent(const json_t *record G_GNUC_UNUSED, const json_t *value)
{
	return g_strdup_printf("%.0f%%", json_number_value(value));
}

char *format_seconds(const json_t *record G_GNUC_UNUSED, const json_t *value)
{
	return text_seconds(json_number_value(value));
}

char *format_count(const json_t *record G_GNUC_UNUSED, const json_t *value)
{
	return text_count(json_number_value(value));
}

char *format_number(const json_t *record G_GNUC_UNUSED, const json_t *value)
{
	return g_strdup_printf("%.0f", json_number_value(value));
}

char *format_bytes(const json_t *record G_GNUC_UNUSED, const json_t *value)
{
	return text_bytes(json_number_value(value));
}

char *format_rate(const json_t *record G_GNUC_UNUSED, const json_t *value)
{
	double rate = json_number_value(value);
	return g_strdup_printf("%.*f", rate >= 100 ? 0 : rate >= 10 ? 1 : 2, rate);
}

char *format_trips(const json_t *record, const json_t *value)
{
	double trips = json_number_value(value);
	return trips >= 99.95 ? format_count(record, value) : g_strdup_printf("%.1f", trips);
}

char *format_factor(const json_t *record G_GNUC_UNUSED, const json_t *value)
{
	double factor = json_number_value(value);
	return g_strdup_printf("%.*fx", factor < 9.95, factor);
}

char *format_word(const json_t *record G_GNUC_UNUSED, const json_t *value)
{
	return g_strdup(json_string_value(value));
}

char *format_slowest(const json_t *record, const json_t *value)
{
	if (!record_has(record, "slowest_rank"))
		return g_strdup("-");
	g_autofree char *seconds = text_seconds(json_number_value(value));
	return g_strdup_printf("%s r%.0f", seconds, record_number(record, "slowest_rank"));
}

char *format_wait(const json_t *record, const json_t *value)
{
	g_autofree char *seconds = format_seconds(record, value);
	return g_strconcat(record_has(record, "wait_estimated") ? "~" : "", seconds, NULL);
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

const char *format_name(cell_format *format)
{
	static const struct {
		cell_format *format;
		const char *name;
	} names[] = {{format_percent, "percent"}, {format_whole_percent, "whole_percent"},
		     {format_seconds, "seconds"}, {format_count, "count"},
		     {format_number, "number"},   {format_bytes, "bytes"},
		     {format_rate, "rate"},       {format_trips, "trips"},
		     {format_factor, "factor"},   {format_word, "word"},
		     {format_wait, "wait"},       {format_estimate, "estimate"},
		     {format_work, "work"},       {format_work_bytes, "bytes"}};
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		if (names[i].format == format)
			return names[i].name;
	return NULL;
}
