#include "base/numbers.h"

#include <glib.h>

char *text_count(double count)
{
	GString *text = g_string_new(NULL);
	g_string_printf(text, "%.0f", count);
	for (gssize at = (gssize)text->len - 3; at > 0; at -= 3)
		g_string_insert_c(text, at, ',');
	return g_string_free(text, FALSE);
}

char *text_seconds(double seconds)
{
	return g_strdup_printf("%.*f",
			       seconds >= 1000                     ? 0
			       : seconds >= 100                    ? 1
			       : seconds >= 0.0995 || seconds == 0 ? 2
								   : 3,
			       seconds);
}

char *text_bytes(double bytes)
{
	static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
	size_t unit = 0;
	for (; bytes >= 999.95 && unit + 1 < G_N_ELEMENTS(units); unit++)
		bytes /= 1000;
	return g_strdup_printf("%.*f %s", unit > 0, bytes, units[unit]);
}

char *text_percent(double percent)
{
	return g_strdup_printf("%.1f%%", percent);
}
