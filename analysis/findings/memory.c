// Memory that is touched for the first time again and again, and memory that keeps growing.
#include "analysis/findings/properties.h"

#include "analysis/resident.h"
#include "analysis/wording.h"
#include "base/number_list.h"
#include "base/numbers.h"

static char *set_place(struct finding *finding, const struct profile *profile,
		       const struct memory_row *row)
{
	return finding_set_hot_location(finding, profile,
					(struct hot_location){row->function, row->file, row->line,
							      .context = row->context});
}

static void add_page_faults(struct analysis *analysis, const struct memory_row *row, double seconds,
			    bool has_others)
{
	struct finding *finding = analysis_add(analysis, seconds, 0.9);
	g_autofree char *place = set_place(finding, analysis->profile, row);
	finding->what =
		g_strdup_printf("%s %s page faults on memory that was freed and allocated again.",
				place, has_others ? "and other routines take" : "takes");
	if (has_others)
		finding->advice =
			"Have the C library keep freed memory: set MALLOC_MMAP_MAX_=0 and "
			"MALLOC_TRIM_THRESHOLD_=1000000000.";
}

void find_page_faults(struct analysis *analysis)
{
	const struct profile *profile = analysis->profile;
	int functions = profile_count(profile, TABLE_FUNCTIONS);
	g_autofree double *seconds = g_new0(double, functions + 1);
	g_autofree const struct memory_row **heaviest =
		g_new0(const struct memory_row *, functions + 1);
	for_each (const struct memory_row, row, profile->tables[TABLE_MEMORY]) {
		// Faults in the allocator's own code are a part of its finding.
		if (row->refault_s <= 0 || context_is_in_allocator(profile, row->context))
			continue;
		seconds[row->function] += row->refault_s;
		if (!heaviest[row->function] || row->refault_s > heaviest[row->function]->refault_s)
			heaviest[row->function] = row;
	}
	double rest_s = 0;
	int main = NONE; // of the rest
	for (int id = 0; id < functions; id++) {
		if (!heaviest[id])
			continue;
		if (analysis_is_notable(analysis, seconds[id])) {
			add_page_faults(analysis, heaviest[id], seconds[id], false);
		} else {
			rest_s += seconds[id];
			main = main == NONE || seconds[id] > seconds[main] ? id : main;
		}
	}
	// A code that makes temporaries everywhere has no one routine to blame.
	const double least_share = 0.04, least_s = 0.1;
	if (main != NONE && rest_s >= MAX(least_share * analysis->cpu_loss->undisturbed_s, least_s))
		add_page_faults(analysis, heaviest[main], rest_s,
				seconds[main] < NEARLY_ALL_OF_FINDING * rest_s);
}

static double growth_of(const struct profile *profile, const struct memory_row *row)
{
	return run_of(profile)->allocator == RAW_ALLOCATOR_SAMPLED ? row->peak_bytes
								   : row->growth_bytes;
}

// The line that has most of the growth, or NULL.
static const struct memory_row *growing_line(const struct profile *profile, double bytes)
{
	const struct memory_row *most = NULL;
	for_each (const struct memory_row, row, profile->tables[TABLE_MEMORY])
		if (!most || growth_of(profile, row) > growth_of(profile, most))
			most = row;
	return most && blame_is_most(growth_of(profile, most), bytes) ? most : NULL;
}

void find_memory_growth(struct analysis *analysis)
{
	const struct profile *profile = analysis->profile;
	g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(int));
	struct growth fastest = {0};
	int fastest_rank = NONE;
	double all_bytes = 0;
	for_each (const struct rank_overview, rank, analysis->overview->ranks) {
		struct growth growth = resident_growth(process_at(profile, rank->process));
		if (rank->rank == NONE || !growth.is_steady)
			continue;
		g_array_append_val(ranks, rank->rank);
		all_bytes += growth.bytes_per_s * process_at(profile, rank->process)->wall_s;
		if (growth.bytes_per_s > fastest.bytes_per_s) {
			fastest = growth;
			fastest_rank = rank->rank;
		}
	}
	if (!ranks->len)
		return;
	const struct memory_row *row = growing_line(profile, all_bytes);
	struct finding *finding =
		analysis_add(analysis, row ? row->fault_s - row->refault_s : 0, 0.9);
	g_autofree char *list = number_list_format((const int *)ranks->data, ranks->len),
			*whose = run_of(profile)->ranks == 1
					 ? g_strdup("")
					 : g_strdup_printf(" of rank%s %s",
							   ranks->len > 1 ? "s" : "", list),
			*rate = text_bytes(fastest.bytes_per_s),
			*peak = text_bytes(fastest.at_bytes[QUARTERS - 1]);
	finding->what =
		g_strdup_printf("The memory%s grows all through the run, by %s%s a second, to %s.",
				whose, ranks->len > 1 ? "up to " : "", rate, peak);
	finding->cause_rank = fastest_rank;
	g_autofree char *place = row ? set_place(finding, profile, row) : NULL;
	bool has_allocations = run_of(profile)->allocator == RAW_ALLOCATOR_SAMPLED;
	// What is never freed often comes from a helper, and is its caller's to free.
	const struct frame *frames[2];
	bool has_caller = place && context_user_frames(profile, row->context, frames, 2) == 2 &&
			  frames[1]->function != row->function;
	g_autofree char *caller = has_caller ? frame_in_words(profile, frames[1], NONE) : NULL;
	if (place)
		finding->why =
			g_strdup_printf("%s %s%s%s.", place,
					has_allocations ? "allocates it" : "touches the new pages",
					caller ? ", under " : "", caller ? caller : "");
	if (!has_allocations)
		finding->advice =
			"Free what a step no longer needs; --memory shows where it was allocated.";
}
