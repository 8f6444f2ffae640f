#include "aggregate/waits/evidence.h"

#include "analysis/blame.h"

struct path {
	int parent, function;
	bool is_inlined;
};

static struct path *path_at(const struct evidence *evidence, int id)
{
	return &g_array_index(evidence->paths, struct path, id);
}

void evidence_reset(struct evidence *evidence, enum side side)
{
	for (int activity = 0; activity < DELAY_ACTIVITIES; activity++)
		sums_reset(&evidence->ns[side][activity]);
}

static double total_of(const struct sums *sums)
{
	double total = 0;
	for (int i = 0; i < sums->count; i++)
		total += sums->values[sums->touched[i]];
	return total;
}

double evidence_excess(const struct evidence *evidence, int activity)
{
	return MAX(total_of(&evidence->ns[LATE][activity]) -
			   total_of(&evidence->ns[WAITING][activity]),
		   0);
}

static bool is_in_path(const struct profile *profile, int function)
{
	return function_at(profile, function)->kind == FUNCTION_MPI ||
	       (function_is_users(profile, function) && !function_is_library(profile, function));
}

static int path_of(struct evidence *evidence, struct interner *ids, int context)
{
	const struct profile *profile = evidence->profile;
	int parent = context_at(profile, context)->parent,
	    id = context_at(profile, context)->location;
	int above = parent == NONE ? NONE : evidence->path_of_context[parent], path = above;
	const struct location *location = location_at(profile, id);
	for (int i = 0; parent != NONE && i < location->frame_count; i++) {
		struct path step = {path, frame_at(profile, location->first_frame + i)->function,
				    .is_inlined = true};
		if (!is_in_path(profile, step.function))
			continue;
		int *slot = INTERNED(ids, step.parent, step.function);
		if (*slot == NONE)
			*slot = (int)g_array_append_val(evidence->paths, step)->len - 1;
		// An inlined routine with a loop of its own is as good as a compiled one.
		if (path == above || step.function == location_routine(profile, id))
			path_at(evidence, *slot)->is_inlined = false;
		path = *slot;
	}
	return path;
}

static void find_callers(struct evidence *evidence)
{
	int functions = profile_count(evidence->profile, TABLE_FUNCTIONS);
	g_autofree int *callers = g_new0(int, functions + 1); // each id plus 1
	evidence->has_several_callers = g_new0(bool, functions + 1);
	for_each (const struct path, path, evidence->paths) {
		int caller = path->parent == NONE ? path->function
						  : path_at(evidence, path->parent)->function;
		if (caller == path->function)
			continue;
		evidence->has_several_callers[path->function] |=
			callers[path->function] && callers[path->function] != caller + 1;
		callers[path->function] = caller + 1;
	}
}

void evidence_init(struct evidence *evidence, const struct profile *profile)
{
	int contexts = profile_count(profile, TABLE_CONTEXTS);
	*evidence =
		(struct evidence){profile, .paths = g_array_new(FALSE, TRUE, sizeof(struct path)),
				  .path_of_context = g_new(int, contexts + 1)};
	struct interner ids = {0};
	for (int context = 0; context < contexts; context++) // parents come first
		evidence->path_of_context[context] = path_of(evidence, &ids, context);
	interner_deinit(&ids);
	find_callers(evidence);
	int paths = (int)evidence->paths->len;
	evidence->path_parents = g_new(int, paths + 1);
	for (int id = 0; id < paths; id++)
		evidence->path_parents[id] = path_at(evidence, id)->parent;
	for (int side = 0; side < SIDES; side++) {
		for (int activity = 0; activity < DELAY_ACTIVITIES; activity++)
			evidence->ns[side][activity] = sums_create(contexts);
		evidence->by_path[side] = subtotals_create(evidence->path_parents, paths);
	}
}

void evidence_deinit(struct evidence *evidence)
{
	for (int side = 0; side < SIDES; side++) {
		for (int activity = 0; activity < DELAY_ACTIVITIES; activity++)
			sums_destroy(&evidence->ns[side][activity]);
		subtotals_destroy(&evidence->by_path[side]);
	}
	g_free(evidence->path_parents);
	g_array_unref(evidence->paths);
	g_free(evidence->path_of_context);
	g_free(evidence->has_several_callers);
}

static void spread_over_paths(struct evidence *evidence, int activity)
{
	for (int side = 0; side < SIDES; side++) {
		const struct sums *sums = &evidence->ns[side][activity];
		for (int i = 0; i < sums->count; i++) {
			int path = evidence->path_of_context[sums->touched[i]];
			if (path != NONE)
				subtotals_add(&evidence->by_path[side], path,
					      sums->values[sums->touched[i]]);
		}
		subtotals_sum(&evidence->by_path[side]);
	}
}

static double excess_of(const struct evidence *evidence, int path)
{
	return evidence->by_path[LATE].values[path] - evidence->by_path[WAITING].values[path];
}

// Whether the waiting side spends time in that function too, by whatever path.
static bool is_shared(const struct evidence *evidence, int id)
{
	const struct subtotals *waiting = &evidence->by_path[WAITING];
	const double least_share = 0.1; // of the late side's time there: less may be a stray sample
	double ns = waiting->values[id], enough = least_share * evidence->by_path[LATE].values[id];
	for (int i = 0; i < waiting->count && ns <= enough; i++) {
		int path = waiting->listed[i];
		if (path != id &&
		    path_at(evidence, path)->function == path_at(evidence, id)->function)
			ns += waiting->values[path];
	}
	return ns > enough;
}

// Whether the rest of the parent differs much as this child does, as when a rank has more of all
// that the parent calls. Which child then leads is chance.
static bool is_like_the_rest(const struct evidence *evidence, int parent, int child)
{
	const double nearly_all = 0.8, times_as_uneven = 3;
	const double *late = evidence->by_path[LATE].values;
	double own = excess_of(evidence, child), all = excess_of(evidence, parent);
	return own < nearly_all * all &&
	       own * (late[parent] - late[child]) < times_as_uneven * (all - own) * late[child] &&
	       is_shared(evidence, child);
}

// The deepest path below `top`, or of all for NONE, that still holds most of the excess.
static int deepest_with_most(const struct evidence *evidence, int top)
{
	const struct subtotals *late = &evidence->by_path[LATE];
	double most = top == NONE ? 0 : excess_of(evidence, top);
	for (int id = top;;) {
		int best = NONE;
		for (int i = 0; i < late->count; i++) {
			int child = late->listed[i];
			if (late->parents[child] == id &&
			    (best == NONE ||
			     excess_of(evidence, child) > excess_of(evidence, best)))
				best = child;
		}
		double excess = best == NONE ? 0 : excess_of(evidence, best);
		if (id == NONE)
			most = excess;
		if (excess <= 0 || !blame_is_most(excess, most) ||
		    (id != NONE && is_like_the_rest(evidence, id, best)))
			return id;
		id = best;
	}
}

// The first path from `deepest` up that can take the blame. Failing that, the outermost path that
// only the late side runs, or else the innermost compiled function.
static int path_to_blame(const struct evidence *evidence, int deepest)
{
	int own = NONE, compiled = NONE;
	for (int id = deepest; id != NONE; id = path_at(evidence, id)->parent) {
		const struct path *path = path_at(evidence, id);
		bool is_own = !is_shared(evidence, id);
		if (blame_stops_at(evidence->profile, path->function, path->is_inlined,
				   !is_own || evidence->has_several_callers[path->function]))
			return id;
		if (is_own)
			own = id;
		if (compiled == NONE && !path->is_inlined)
			compiled = id;
	}
	return own != NONE ? own : compiled;
}

static bool leads_through(const struct evidence *evidence, int path, int through)
{
	while (path > through)
		path = path_at(evidence, path)->parent;
	return path == through;
}

int evidence_heaviest(const struct evidence *evidence, int activity, int path)
{
	const struct sums *late = &evidence->ns[LATE][activity];
	int heaviest = NONE;
	for (int i = 0; i < late->count; i++) {
		int context = late->touched[i];
		if ((heaviest == NONE || late->values[context] > late->values[heaviest]) &&
		    leads_through(evidence, evidence->path_of_context[context], path))
			heaviest = context;
	}
	return heaviest;
}

static void name_path(struct evidence *evidence, int activity, int deepest, struct cause *cause)
{
	int chosen = path_to_blame(evidence, deepest);
	if (chosen != NONE) {
		cause->is_shared = is_shared(evidence, chosen);
		cause->context = evidence_heaviest(evidence, activity, deepest);
		cause->frame = blame_find_frame(evidence->profile, &cause->context,
						path_at(evidence, chosen)->function);
	}
	for (int side = 0; side < SIDES; side++)
		subtotals_reset(&evidence->by_path[side]);
}

void evidence_locate(struct evidence *evidence, int activity, struct cause *cause)
{
	spread_over_paths(evidence, activity);
	name_path(evidence, activity, deepest_with_most(evidence, NONE), cause);
}

void evidence_locate_largest(struct evidence *evidence, double least_ns, struct cause *cause)
{
	spread_over_paths(evidence, RAW_RAN);
	const struct subtotals *late = &evidence->by_path[LATE];
	int top = NONE;
	for (int i = 0; i < late->count; i++)
		if (excess_of(evidence, late->listed[i]) >
		    (top == NONE ? least_ns : excess_of(evidence, top)))
			top = late->listed[i];
	name_path(evidence, RAW_RAN, top == NONE ? NONE : deepest_with_most(evidence, top), cause);
}

double evidence_time_under(const struct evidence *evidence, enum side side, int function)
{
	const struct sums *sums = &evidence->ns[side][RAW_RAN];
	double ns = 0;
	for (int i = 0; i < sums->count; i++) {
		int path = evidence->path_of_context[sums->touched[i]];
		while (path != NONE && path_at(evidence, path)->function != function)
			path = path_at(evidence, path)->parent;
		if (path != NONE)
			ns += sums->values[sums->touched[i]];
	}
	return ns;
}
