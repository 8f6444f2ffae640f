#include "analysis/diff/verdict.h"

#include <math.h>

static struct compiler compiler_on(const struct comparison *comparison, int side)
{
	const struct compared_run *run = comparison_first_run(comparison, side);
	return run->overview->compiler == NONE
		       ? (struct compiler){0}
		       : *compiler_at(run->profile, run->overview->compiler);
}

char *comparison_build_advice(const struct comparison *comparison)
{
	struct compiler a = compiler_on(comparison, 0), b = compiler_on(comparison, 1);
	if (!g_strcmp0(a.name, b.name) && !g_strcmp0(a.flags, b.flags))
		return NULL;
	g_autoptr(GString) better_in_a = g_string_new(NULL), better_in_b = g_string_new(NULL);
	for (guint i = 0; i < comparison->units[UNIT_FILE]->len; i++) {
		const struct unit *file = comparison->units[UNIT_FILE]->pdata[i];
		GString *list = file->change.seconds > 0 ? better_in_a : better_in_b;
		if (file->change.is_significant)
			g_string_append_printf(list, "%s%s (%.2f s)", list->len ? ", " : "",
					       file->name, fabs(file->change.seconds));
	}
	if (!better_in_a->len || !better_in_b->len)
		return NULL;
	bool b_wins = unit_mean(comparison, &comparison->whole, 1).seconds <
		      unit_mean(comparison, &comparison->whole, 0).seconds;
	return g_strdup_printf(
		"Neither build wins everywhere. Build as %s, but these files with %s's flags: %s.",
		b_wins ? "B" : "A", b_wins ? "A" : "B", (b_wins ? better_in_a : better_in_b)->str);
}
