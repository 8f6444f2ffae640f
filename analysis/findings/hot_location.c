#include "analysis/findings/hot_location.h"

#include "base/interner.h"

struct candidate {
	struct spot spot;
	double seconds;
	double height; // steps above the cost, times the seconds
	guint portion; // the last that was added, + 1: a recursion counts once
};

struct search {
	struct interner ids;
	GArray *candidates;
	guint portion;
	double seconds, all_s;
	int height;
};

static void search_init(struct search *search)
{
	*search = (struct search){.candidates = g_array_new(FALSE, TRUE, sizeof(struct candidate))};
	interner_init(&search->ids);
}

// Ends the search. Returns the lowest spot with over half of the cost, or else `fallback`.
static struct spot search_finish(struct search *search, struct spot fallback)
{
	double lowest = G_MAXDOUBLE;
	for (guint i = 0; i < search->candidates->len; i++) {
		const struct candidate *it =
			&g_array_index(search->candidates, struct candidate, i);
		if (it->seconds > search->all_s / 2 && it->height / it->seconds < lowest) {
			lowest = it->height / it->seconds;
			fallback = it->spot;
			fallback.share = it->seconds / search->all_s;
		}
	}
	g_array_unref(search->candidates);
	interner_deinit(&search->ids);
	return fallback;
}

static int begin_portion(struct search *search, const GArray *portions, guint index)
{
	const struct portion *portion = &g_array_index(portions, struct portion, index);
	search->portion = index + 1;
	search->seconds = portion->seconds;
	search->all_s += portion->seconds;
	search->height = 0;
	return portion->id;
}

// Each portion passes its spots from the inside out.
static void pass(struct search *search, struct spot spot)
{
	int *id = INTERNED(&search->ids, spot.function, spot.file, spot.line, spot.end_line);
	if (*id == NONE) {
		*id = (int)search->candidates->len;
		g_array_append_vals(search->candidates, &(struct candidate){.spot = spot}, 1);
	}
	struct candidate *candidate = &g_array_index(search->candidates, struct candidate, *id);
	if (candidate->portion == search->portion)
		return;
	candidate->portion = search->portion;
	candidate->seconds += search->seconds;
	candidate->height += search->seconds * search->height++;
}

static void pass_loops(struct search *search, const struct profile *profile, int id, int context)
{
	for (; id != NONE; id = loop_at(profile, id)->parent) {
		const struct loop *loop = loop_at(profile, id);
		if (loop->file != NONE)
			pass(search, (struct spot){loop->function, loop->file, loop->line,
						   loop->end_line, context, 0});
	}
}

static struct spot whole_function(const struct profile *profile, int id, int context)
{
	const struct function *function = function_at(profile, id);
	return (struct spot){id, function->file, function->line, 0, context, 1};
}

struct spot spot_among_loops(const struct profile *profile, int function, const GArray *portions)
{
	struct search search;
	search_init(&search);
	for (guint i = 0; i < portions->len; i++)
		pass_loops(&search, profile, begin_portion(&search, portions, i), NONE);
	return search_finish(&search, whole_function(profile, function, NONE));
}

struct spot spot_among_contexts(const struct profile *profile, const GArray *portions)
{
	struct search search;
	search_init(&search);
	for (guint i = 0; i < portions->len; i++)
		// The outermost frame is the program's entry point.
		for (int id = begin_portion(&search, portions, i);
		     id != NONE && context_at(profile, id)->parent != NONE;
		     id = context_at(profile, id)->parent) {
			int function = context_function(profile, id);
			if (!function_is_users(profile, function) ||
			    function_at(profile, function)->is_starter)
				continue;
			const struct frame *frame = context_frame(profile, id);
			pass(&search,
			     (struct spot){frame->function, frame->file, frame->line, 0, id, 0});
			pass_loops(&search, profile,
				   location_at(profile, context_at(profile, id)->location)->loop,
				   id);
			pass(&search, whole_function(profile, function, id));
		}
	return search_finish(&search, (struct spot){NONE, NONE, 0, 0, NONE, 0});
}

char *spot_in_words(const struct profile *profile, const struct spot *spot)
{
	const char *name = function_at(profile, spot->function)->name;
	if (spot->file == NONE)
		return g_strdup(name);
	g_autofree char *file = g_path_get_basename(source_file_at(profile, spot->file)->path);
	return spot->end_line > spot->line
		       ? g_strdup_printf("%s (%s:%d-%d)", name, file, spot->line, spot->end_line)
		       : g_strdup_printf("%s (%s:%d)", name, file, spot->line);
}

void finding_set_spot(struct finding *finding, const struct spot *spot)
{
	finding->function = spot->function;
	finding->file = spot->file;
	finding->line = spot->line;
	finding->end_line = spot->end_line;
	finding->context = spot->context;
}
