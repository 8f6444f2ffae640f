// Threads whose CPU went to something outside the job, and the ranks that waited for them.
#include "analysis/findings/properties.h"

#include "analysis/findings/cpu_loss.h"
#include "analysis/wording.h"

struct losers {
	const struct rank_loss *worst;
	int count; // of the ranks that lost about as much
	double lost_s, wall_s;
};

static double cost_of(const struct rank_loss *rank)
{
	return rank->lost_s + rank->caused_s;
}

static struct losers find_losers(const GArray *ranks)
{
	const struct rank_loss *all = (const struct rank_loss *)ranks->data;
	struct losers losers = {.worst = all};
	for (guint i = 0; i < ranks->len; i++)
		losers.worst = cost_of(&all[i]) > cost_of(losers.worst) ? &all[i] : losers.worst;
	for (guint i = 0; i < ranks->len; i++) {
		if (&all[i] != losers.worst && all[i].lost_s <= losers.worst->lost_s / 2)
			continue;
		losers.count++;
		losers.lost_s += all[i].lost_s;
		losers.wall_s += all[i].wall_s;
	}
	return losers;
}

static char *describe_loss(const struct profile *profile, const struct losers *losers,
			   const struct wait_row *wait)
{
	GString *text = g_string_new(NULL);
	int rank = losers->worst->rank;
	bool is_one = losers->count == 1;
	if (rank == NONE || run_of(profile)->ranks == 1)
		g_string_append(text, "The program was");
	else if (is_one)
		g_string_append_printf(text, "Rank %d was", rank);
	else
		g_string_append_printf(text, "%d ranks, most of all rank %d, were", losers->count,
				       rank);
	g_string_append(text, " ready to run but had no CPU");
	if (losers->wall_s > 0) // or else it is not among the selected
		g_string_append_printf(text, " for %.0f%% of the time",
				       100 * losers->lost_s / losers->wall_s);
	if (wait) {
		g_autofree char *path = context_call_path(profile, wait->context, 1);
		g_string_append_printf(
			text, ", which kept %s waiting in %s", is_one ? "others" : "them",
			function_at(profile, context_function(profile, wait->context))->name);
		if (*path)
			g_string_append_printf(text, " (%s)", path);
	}
	return g_string_free(g_string_append_c(text, '.'), FALSE);
}

static char *describe_place(const struct profile *profile, const struct losers *losers)
{
	if (losers->worst->thread == NONE)
		return NULL;
	const struct thread *thread = thread_at(profile, losers->worst->thread);
	const char *host = process_at(profile, thread->process)->host;
	g_autofree char *cpus = losers->count == 1 && mask_count(thread->cpus)
					? mask_in_words(thread->cpus)
					: g_strdup("the CPUs");
	return g_strdup_printf("Something else used %s of %s.", cpus, host ? host : "its host");
}

void find_lost_cpu(struct analysis *analysis)
{
	const struct profile *profile = analysis->profile;
	struct cpu_loss loss;
	cpu_loss_init(&loss, profile, analysis->overview);
	double seconds = 0, caused_s = 0;
	for (guint i = 0; i < loss.ranks->len; i++) {
		seconds += cost_of(&g_array_index(loss.ranks, struct rank_loss, i));
		caused_s += g_array_index(loss.ranks, struct rank_loss, i).caused_s;
	}
	if (analysis_is_worth(analysis, seconds)) {
		struct losers losers = find_losers(loss.ranks);
		const struct wait_row *wait = caused_s > seconds / 5 ? loss.main_wait : NULL;
		struct finding *finding = analysis_add(analysis, seconds, 0.9);
		finding->what = describe_loss(profile, &losers, wait);
		finding->why = describe_place(profile, &losers);
		finding->cause_rank = losers.worst->rank;
		if (wait) {
			const struct row_key *site = &row_at(profile, wait->site)->key;
			finding->function = site->function;
			finding->file = site->file;
			finding->line = site->line;
		}
	}
	cpu_loss_deinit(&loss);
}
