#include "analysis/narrowing/focus.h"

#include "analysis/names.h"
#include "analysis/summaries/attribution.h"
#include "base/error.h"

#include <string.h>

enum {
	MOST_LISTED = 6
};

// How many letters must be changed, added or dropped for `typed` to be a part of `name`.
static int distance_to(const char *name, const char *typed)
{
	size_t length = strlen(typed);
	g_autofree int *row = g_new(int, length + 1);
	for (size_t i = 0; i <= length; i++)
		row[i] = (int)i;
	int least = (int)length;
	for (; *name; name++) {
		for (size_t i = 1, diagonal = 0; i <= length; i++) {
			int changed = (int)diagonal +
				      (g_ascii_tolower(*name) != g_ascii_tolower(typed[i - 1]));
			diagonal = (size_t)row[i];
			row[i] = MIN(changed, MIN(row[i], row[i - 1]) + 1);
		}
		least = MIN(least, row[length]);
	}
	return least;
}

struct candidate {
	const char *name;
	double distance;
};

DEFINE_ORDER(by_distance, struct candidate, item->distance)

// Of the given functions, or of all with NULL. Short names and the user's own come first in a tie.
static char *nearest_names(const struct profile *profile, const char *typed, const bool *among)
{
	g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate));
	for (int id = 0; id < profile_count(profile, TABLE_FUNCTIONS); id++) {
		const struct function *function = function_at(profile, id);
		if ((among && !among[id]) || function_is_nameless(profile, function))
			continue;
		struct candidate candidate = {function->name,
					      distance_to(function->name, typed) +
						      0.5 * !function_is_user_written(profile, id) +
						      1e-5 * (double)strlen(function->name)};
		g_array_append_val(candidates, candidate);
	}
	g_array_sort(candidates, by_distance);
	g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
	GString *names = g_string_new(NULL);
	for_each (const struct candidate, it, candidates)
		if (g_hash_table_size(listed) < MOST_LISTED &&
		    it->distance < g_array_index(candidates, struct candidate, 0).distance + 1.25 &&
		    g_hash_table_add(listed, (void *)it->name))
			g_string_append_printf(names, "%s%s", names->len ? ", " : "", it->name);
	return g_string_free(names, FALSE);
}

// Higher is better, and 0 is no match.
static int match_of(const struct profile *profile, int id, const char *typed)
{
	const char *name = function_at(profile, id)->name;
	if (!name_matches(name, typed) || function_at(profile, id)->is_starter)
		return 0;
	return 1 + g_str_equal(name, typed) + 2 * function_is_user_written(profile, id);
}

// The instances of a template are one routine.
static bool *choose_functions(const struct profile *profile, const char *typed, GError **error)
{
	int count = profile_count(profile, TABLE_FUNCTIONS), best = 0;
	for (int id = 0; id < count; id++)
		best = MAX(best, match_of(profile, id, typed));
	g_autofree bool *chosen = g_new0(bool, count + 1);
	g_autoptr(GHashTable) routines =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (int id = 0; best && id < count; id++)
		if ((chosen[id] = match_of(profile, id, typed) == best))
			g_hash_table_add(routines, name_without_templates(
							   function_at(profile, id)->name, ""));
	if (g_hash_table_size(routines) == 1)
		return g_steal_pointer(&chosen);
	g_autofree char *names = nearest_names(profile, typed, best ? chosen : NULL);
	if (best)
		(void)fail_with(error, "'%s' may be several routines; give one of %s", typed,
				names);
	else
		(void)fail_with(error, "no routine '%s' has any time; the nearest names are %s",
				typed, *names ? names : "none");
	return NULL;
}

bool *focus_choose(const struct profile *profile, const char *typed, GError **error)
{
	g_autofree bool *functions = choose_functions(profile, typed, error);
	if (!functions)
		return NULL;
	int count = profile_count(profile, TABLE_CONTEXTS);
	bool *chosen = g_new0(bool, count + 1);
	for (int id = 0; id < count; id++) {
		const struct location *location =
			location_at(profile, context_at(profile, id)->location);
		int parent = attribution_parent(profile, id);
		chosen[id] = parent != NONE && chosen[parent];
		for (int i = 0; i < location->frame_count; i++)
			chosen[id] |=
				functions[frame_at(profile, location->first_frame + i)->function];
	}
	return chosen;
}
