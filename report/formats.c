#include "report/formats.h"

#include "base/numbers.h"

// Three digits are as many as samples can vouch for.
static char *three_digits(double count)
{
	const char *unit = " kMGTPE";
	for (; count >= 999.5 && unit[1]; unit++)
		count /= 1000;
	if (*unit == ' ')
		return g_strdup_printf("%.0f", count);
	return g_strdup_printf("%.*f%c", count >= 99.95 ? 0 : count >= 9.995 ? 1 : 2, count, *unit);
}

// Takes over the text.
static char *marked(bool is_marked, const char *mark, char *text)
{
	g_autofree char *taken = text;
	return g_strconcat(is_marked ? mark : "", taken, NULL);
}

static bool is_too_low(const json_t *record)
{
	return json_is_false(json_object_get(record, "covered"));
}

// A third digit would be chance where the time rests on few samples.
static char *supported_digits(const json_t *record, double rate)
{
	const double fewest_for_three = 1000;
	double samples = json_number_value(json_object_get(record, "samples"));
	bool has_few = samples > 0 && samples < fewest_for_three;
	return g_strdup_printf("%.*f",
			       rate >= 100  ? 0
			       : rate >= 10 ? 1 - has_few
			       : rate >= 1  ? 2 - has_few
					    : 2,
			       rate);
}

static char *with_slowest_rank(const json_t *record, double slowest_s)
{
	if (!record_has(record, "slowest_rank"))
		return g_strdup("-");
	g_autofree char *seconds = text_seconds(slowest_s);
	return g_strdup_printf("%s r%.0f", seconds, record_number(record, "slowest_rank"));
}

// Each is an expression of the `record`, its `value`, and that value as the number `x`.
#define FORMATS(FORMAT)                                                                            \
	FORMAT(percent, text_percent(x))                                                           \
	FORMAT(whole_percent, g_strdup_printf("%.0f%%", x))                                        \
	FORMAT(seconds, text_seconds(x))                                                           \
	FORMAT(count, text_count(x))                                                               \
	FORMAT(number, g_strdup_printf("%.0f", x))                                                 \
	FORMAT(bytes, text_bytes(x))                                                               \
	FORMAT(rate, supported_digits(record, x))                                                  \
	FORMAT(trips, x >= 99.95 ? text_count(x) : g_strdup_printf("%.1f", x))                     \
	FORMAT(factor, g_strdup_printf("%.*fx", x < 9.95, x))                                      \
	FORMAT(word, g_strdup(json_string_value(value)))                                           \
	FORMAT(slowest, with_slowest_rank(record, x))                                              \
	FORMAT(wait, marked(record_has(record, "wait_estimated"), "~", text_seconds(x)))           \
	FORMAT(estimate, three_digits(x))                                                          \
	FORMAT(work, marked(is_too_low(record), ">", three_digits(x)))                             \
	FORMAT(work_bytes, marked(is_too_low(record), ">", text_bytes(x)))

#define DEFINE(name, text)                                                                         \
	char *format_##name(const json_t *record G_GNUC_UNUSED, const json_t *value)               \
	{                                                                                          \
		G_GNUC_UNUSED double x = json_number_value(value);                                 \
		return text;                                                                       \
	}
FORMATS(DEFINE)

const char *format_name(cell_format *format)
{
#define NAME(name, text) format == format_##name ? #name:
	return FORMATS(NAME) "word";
}
