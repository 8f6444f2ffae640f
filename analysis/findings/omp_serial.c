// Code that runs on one thread while the rest of its team is idle.
#include "analysis/findings/properties.h"
#include "profile/call_kinds.h"

#include "analysis/summaries/summarize.h"
#include "analysis/wording.h"
#include "profile/construct_values.h"

// Of a row of the call tree.
struct branch {
	double idle_s;              // below it, and in no finding yet
	const struct row *heaviest; // of those idle rows
	bool opens_team, is_in_team;
};

struct search {
	struct analysis *analysis;
	struct branch *branches; // by row
	bool *runs_in_teams;     // by function
	double idle_s;
};

static bool is_kind(const struct profile *profile, int row, enum raw_construct_kind kind)
{
	return row != NONE && row_at(profile, row)->key.view == VIEW_TREE &&
	       function_is_construct(profile, row_at(profile, row)->key.function, kind);
}

static void survey(struct search *search)
{
	const struct profile *profile = search->analysis->profile;
	for (int id = 0; id < profile_count(profile, TABLE_ROWS); id++) {
		const struct row *row = row_at(profile, id);
		int parent = row->key.parent;
		if (row->key.view != VIEW_TREE || parent == NONE)
			continue;
		struct branch *branch = &search->branches[id];
		branch->is_in_team = search->branches[parent].is_in_team ||
				     is_kind(profile, parent, RAW_OMP_PARALLEL);
		search->runs_in_teams[row->key.function] |= branch->is_in_team;
		for (int above = parent; above != NONE && is_kind(profile, id, RAW_OMP_PARALLEL) &&
					 !search->branches[above].opens_team;
		     above = row_at(profile, above)->key.parent)
			search->branches[above].opens_team = true;
		if (is_kind(profile, id, RAW_OMP_IDLE) &&
		    function_at(profile, row_at(profile, parent)->key.function)->kind !=
			    FUNCTION_MPI) {
			*branch = (struct branch){row->time.self, .heaviest = row};
			search->idle_s += row->time.self;
		}
	}
	// A region's body has the name of the routine that opens it.
	for (int id = 0; id < profile_count(profile, TABLE_CONSTRUCTS); id++) {
		const struct construct_row *row = construct_row_at(profile, id);
		if (row->kind == RAW_OMP_PARALLEL && row->function != NONE)
			search->runs_in_teams[row->function] = false;
	}
}

// A helper that the teams call too says less than the routine above it. So does an inlined call,
// unless that routine is more than serial code.
static bool is_telling(const struct search *search, int id)
{
	const struct profile *profile = search->analysis->profile;
	const struct row_key *key = &row_at(profile, id)->key;
	int file = function_at(profile, key->function)->file, compiled = id;
	while (row_at(profile, compiled)->key.inlined > 0 &&
	       row_at(profile, compiled)->key.parent != NONE)
		compiled = row_at(profile, compiled)->key.parent;
	return function_is_users(profile, key->function) &&
	       (file == NONE ||
		!g_str_has_prefix(source_file_at(profile, file)->path, "/usr/include/")) &&
	       (search->branches[id].opens_team || !search->runs_in_teams[key->function]) &&
	       (compiled == id || search->branches[compiled].opens_team);
}

// The innermost frame of that function on the way to the context, or NONE.
static int frame_in(const struct profile *profile, int context, int function)
{
	for (; context != NONE; context = context_at(profile, context)->parent) {
		const struct location *location =
			location_at(profile, context_at(profile, context)->location);
		for (int id = location->first_frame + location->frame_count;
		     id-- > location->first_frame;)
			if (frame_at(profile, id)->function == function)
				return id;
	}
	return NONE;
}

static void add_branch(struct search *search, int id)
{
	const struct profile *profile = search->analysis->profile;
	const struct branch *branch = &search->branches[id];
	int function = row_at(profile, id)->key.function, context = branch->heaviest->context;
	int own = frame_in(profile, context, function);
	struct frame frame =
		own == NONE ? (struct frame){function, NONE, 0} : *frame_at(profile, own);
	g_autofree char *place = frame_place(profile, &frame);
	struct finding *finding = analysis_add(search->analysis, branch->idle_s, 1);
	const char *name = function_at(profile, function)->name;
	finding->what =
		frame.file == NONE
			? g_strdup_printf("Threads are idle while one runs %s.", name)
			: g_strdup_printf("Threads are idle while one runs %s%s (%s%s).",
					  branch->opens_team ? "the serial parts of " : "", name,
					  branch->heaviest->time.self < branch->idle_s / 2
						  ? "above all "
						  : "",
					  place);
	finding->function = function;
	finding->file = frame.file;
	finding->line = frame.line;
	finding->context = context;
	finding->cause_frame = own;
}

// From the leaves up, the first routine that holds a good part of the idle time takes it.
static void find_routines(struct analysis *analysis)
{
	const struct profile *profile = analysis->profile;
	int rows = profile_count(profile, TABLE_ROWS);
	g_autofree struct branch *branches = g_new0(struct branch, rows + 1);
	g_autofree bool *runs_in_teams = g_new0(bool, profile_count(profile, TABLE_FUNCTIONS) + 1);
	struct search search = {analysis, branches, runs_in_teams, 0};
	survey(&search);
	for (int id = rows; id--;) {
		const struct branch *branch = &branches[id];
		int parent = row_at(profile, id)->key.parent;
		if (!branch->heaviest)
			continue;
		bool is_last = parent == NONE &&
			       function_is_users(profile, row_at(profile, id)->key.function);
		if (analysis_is_worth(analysis, branch->idle_s) &&
		    (is_last || (branch->idle_s >= search.idle_s / 5 && is_telling(&search, id)))) {
			add_branch(&search, id);
		} else if (parent != NONE) {
			struct branch *above = &branches[parent];
			above->idle_s += branch->idle_s;
			if (!above->heaviest ||
			    branch->heaviest->time.self > above->heaviest->time.self)
				above->heaviest = branch->heaviest;
		}
	}
}

double site_idle_factor(const struct row *site)
{
	return site->time.self > 0 ? MAX(site->time.total / site->time.self, 1) : 1;
}

// What a rank's waiting keeps idle belongs to the finding about that wait.
static void find_mpi_calls(struct analysis *analysis)
{
	const struct profile *profile = analysis->profile;
	g_autoptr(GPtrArray) sites = rows_of_view(profile, VIEW_MPI);
	const struct row *main = NULL;
	double seconds = 0, main_s = 0;
	for (guint i = 0; i < sites->len; i++) {
		const struct row *site = sites->pdata[i];
		const char *name = function_at(profile, site->key.function)->name;
		double idle_s = (site_idle_factor(site) - 1) *
				MAX(site->time.self - site->wait_s - site->unknown_s, 0);
		if (call_is_setup(name))
			continue;
		seconds += idle_s;
		main = idle_s > main_s ? site : main;
		main_s = MAX(main_s, idle_s);
	}
	if (!main || !analysis_is_worth(analysis, seconds))
		return;
	struct finding *finding = analysis_add(analysis, seconds, 0.9);
	g_autofree char *path = context_call_path(profile, main->context, 1);
	finding->what = g_strdup_printf("Threads are idle while one moves data in %s%s%s%s%s.",
					function_at(profile, main->key.function)->name,
					*path ? " (" : "", path, *path ? ")" : "",
					main_s < 0.8 * seconds ? " and elsewhere" : "");
	finding->advice = "Overlap that with their work, or run more ranks with fewer threads.";
	finding->function = main->key.function;
	finding->file = main->key.file;
	finding->line = main->key.line;
	finding->context = main->context;
}

// An interpreter's code is in no branch of the tree.
static void find_system_code(struct analysis *analysis)
{
	const struct profile *profile = analysis->profile;
	const struct construct_row *main = NULL;
	double seconds = 0;
	for (int id = 0; id < profile_count(profile, TABLE_CONSTRUCTS); id++) {
		const struct construct_row *row = construct_row_at(profile, id);
		if (row->kind != RAW_OMP_IDLE || row->function == NONE ||
		    function_is_users(profile, row->function) ||
		    function_at(profile, row->function)->kind != FUNCTION_CODE)
			continue;
		seconds += row->limited_s;
		main = !main || row->limited_s > main->limited_s ? row : main;
	}
	if (!main || !analysis_is_worth(analysis, seconds))
		return;
	struct finding *finding = analysis_add(analysis, seconds, 1);
	finding->what = g_strdup_printf("Threads are idle while one runs an interpreter's or the "
					"system's code, above all %s.",
					function_at(profile, main->function)->name);
	finding->advice = "Do more of the work in the parallel routines, or use fewer threads.";
	finding->function = main->function;
}

void find_omp_serial(struct analysis *analysis)
{
	if (!profile_count(analysis->profile, TABLE_CONSTRUCTS))
		return;
	// An untimed region would pass for serial code.
	if (!overview_lacks_openmp_times(analysis->overview)) {
		find_routines(analysis);
		find_system_code(analysis);
	}
	find_mpi_calls(analysis);
	find_omp_singles(analysis);
}
