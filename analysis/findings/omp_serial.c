// Code that runs on one thread while the rest of its team is idle.
#include "analysis/findings/properties.h"

#include "analysis/summaries/summarize.h"
#include "analysis/wording.h"
#include "profile/call_kinds.h"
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

static void mark_branches(struct search *search)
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
	for_each (const struct construct_row, row, profile->tables[TABLE_CONSTRUCTS])
		if (row->kind == RAW_OMP_PARALLEL && row->function != NONE)
			search->runs_in_teams[row->function] = false;
}

// A routine that opens a team is more than serial code, so the blame stays with what it inlines.
static bool takes_blame(const struct search *search, int id)
{
	const struct profile *profile = search->analysis->profile;
	int function = row_at(profile, id)->key.function, compiled = id;
	while (row_at(profile, compiled)->key.inlined > 0 &&
	       row_at(profile, compiled)->key.parent != NONE)
		compiled = row_at(profile, compiled)->key.parent;
	return blame_stops_at(profile, function,
			      compiled != id && !search->branches[compiled].opens_team,
			      search->runs_in_teams[function] && !search->branches[id].opens_team);
}

// ", under ROUTINE" for the outermost caller that is serial as a whole and has little else, as its
// loop may be the one to share. Empty if there is none.
static char *describe_caller(const struct search *search, int id)
{
	const struct profile *profile = search->analysis->profile;
	int caller = id;
	for (int above = id;
	     above != NONE && !search->branches[above].opens_team &&
	     blame_is_most(row_at(profile, id)->time.total, row_at(profile, above)->time.total);
	     above = row_at(profile, above)->key.parent)
		if (function_is_user_written(profile, row_at(profile, above)->key.function))
			caller = above;
	int function = row_at(profile, caller)->key.function;
	return function == row_at(profile, id)->key.function
		       ? g_strdup("")
		       : g_strdup_printf(", under %s", function_at(profile, function)->name);
}

static void add_branch(struct search *search, int id)
{
	const struct profile *profile = search->analysis->profile;
	const struct branch *branch = &search->branches[id];
	int function = row_at(profile, id)->key.function, context = branch->heaviest->context;
	struct finding *finding = analysis_add(search->analysis, branch->idle_s, 1);
	finding->cause_frame = blame_find_frame(profile, &context, function);
	struct frame frame = {function, NONE, 0};
	if (finding->cause_frame != NONE)
		frame = *frame_at(profile, finding->cause_frame);
	finding_set_place(finding, function, frame.file, frame.line, branch->heaviest->context);
	g_autofree char *place = frame_place(profile, &frame),
			*caller = describe_caller(search, id),
			*name = frame_in_words(profile, &(struct frame){function, NONE, 0}, NONE);
	const char *part = branch->opens_team ? "the serial parts of " : "";
	const char *above_all =
		branch->heaviest->time.self < branch->idle_s / 2 ? "above all " : "";
	finding->what =
		frame.file == NONE
			? g_strdup_printf("Threads are idle while one runs %s%s.", name, caller)
			: g_strdup_printf("Threads are idle while one runs %s%s (%s%s)%s.", part,
					  name, above_all, place, caller);
}

// From the leaves up, the first routine that holds a good part of the idle time takes it.
static void find_routines(struct analysis *analysis)
{
	const double least_share = 0.2; // smaller parts add up in their callers
	const struct profile *profile = analysis->profile;
	int rows = profile_count(profile, TABLE_ROWS);
	g_autofree struct branch *branches = g_new0(struct branch, rows + 1);
	g_autofree bool *runs_in_teams = g_new0(bool, profile_count(profile, TABLE_FUNCTIONS) + 1);
	struct search search = {analysis, branches, runs_in_teams, 0};
	mark_branches(&search);
	for (int id = rows; id--;) {
		const struct branch *branch = &branches[id];
		int parent = row_at(profile, id)->key.parent;
		if (!branch->heaviest)
			continue;
		bool is_last = parent == NONE &&
			       function_is_users(profile, row_at(profile, id)->key.function);
		if (analysis_is_worth(analysis, branch->idle_s) &&
		    (is_last ||
		     (branch->idle_s >= least_share * search.idle_s && takes_blame(&search, id)))) {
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

// Threads that are idle while their rank waits belong to the finding about that wait.
static void find_mpi_calls(struct analysis *analysis)
{
	const struct profile *profile = analysis->profile;
	g_autoptr(GPtrArray) sites = rows_of_view(profile, VIEW_MPI);
	const struct row *main = NULL;
	double seconds = 0, main_s = 0;
	for_each_pointer (const struct row, site, sites) {
		const char *name = function_at(profile, site->key.function)->name;
		double idle_s = (site_idle_factor(site) - 1) *
				MAX(site->time.self - site->wait_s - site->unknown_s, 0);
		if (call_is_setup(name))
			continue;
		seconds += idle_s;
		if (idle_s > main_s)
			main = site;
		main_s = MAX(main_s, idle_s);
	}
	if (!main || !analysis_is_worth(analysis, seconds))
		return;
	struct finding *finding = analysis_add(analysis, seconds, 0.9);
	g_autofree char *call = call_in_words(profile, main->context, 1);
	finding->what =
		g_strdup_printf("Threads are idle while one moves data in %s%s.", call,
				main_s < NEARLY_ALL_OF_FINDING * seconds ? " and elsewhere" : "");
	finding->advice = "Overlap that with their work, or run more ranks with fewer threads.";
	finding_set_place(finding, main->key.function, main->key.file, main->key.line,
			  main->context);
}

// An interpreter's code is in no branch of the tree.
static void find_system_code(struct analysis *analysis)
{
	const struct profile *profile = analysis->profile;
	const struct construct_row *main = NULL;
	double seconds = 0;
	for_each (const struct construct_row, row, profile->tables[TABLE_CONSTRUCTS]) {
		if (row->kind != RAW_OMP_IDLE || row->function == NONE ||
		    function_is_users(profile, row->function) ||
		    function_at(profile, row->function)->kind != FUNCTION_CODE)
			continue;
		seconds += row->limited_s;
		if (!main || row->limited_s > main->limited_s)
			main = row;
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
