// Threads whose CPU went to something outside the job, and the ranks that waited for them.
#include "analysis/findings/properties.h"

#include "analysis/findings/findings.h"
#include "analysis/wording.h"

struct affected {
	const struct rank_loss *worst;
	int count; // of the ranks that lost over half as much
};

static double cost_of(const struct rank_loss *rank)
{
	return rank->lost_s + rank->caused_s;
}

static struct affected find_affected(const GArray *ranks)
{
	struct affected affected = {.worst = &g_array_index(ranks, struct rank_loss, 0)};
	for_each (const struct rank_loss, rank, ranks)
		if (cost_of(rank) > cost_of(affected.worst))
			affected.worst = rank;
	for_each (const struct rank_loss, rank, ranks)
		affected.count +=
			rank == affected.worst || rank->lost_s > affected.worst->lost_s / 2;
	return affected;
}

static char *describe_loss(const struct profile *profile, const struct affected *affected,
			   const struct wait_row *wait)
{
	GString *text = g_string_new(NULL);
	int rank = affected->worst->rank;
	bool is_one = affected->count == 1;
	if (rank == NONE || run_of(profile)->ranks == 1)
		g_string_append(text, "The program was");
	else if (is_one)
		g_string_append_printf(text, "Rank %d was", rank);
	else
		g_string_append_printf(text, "%d ranks, most of all rank %d, were", affected->count,
				       rank);
	g_string_append(text, " ready to run but had no CPU");
	if (wait) {
		g_autofree char *call = call_in_words(profile, wait->context, 1);
		g_string_append_printf(text, ", which kept %s waiting in %s",
				       is_one ? "others" : "them", call);
	}
	return g_string_free(g_string_append_c(text, '.'), FALSE);
}

static char *describe_place(const struct profile *profile, const struct affected *affected)
{
	if (affected->worst->thread == NONE)
		return NULL;
	const struct thread *thread = thread_at(profile, affected->worst->thread);
	const char *host = process_at(profile, thread->process)->host;
	g_autofree char *cpus = affected->count == 1 && mask_count(thread->cpus)
					? mask_in_words(thread->cpus)
					: g_strdup("the CPUs");
	return g_strdup_printf("Something else used %s of %s.", cpus, host);
}

bool findings_leave_out_lost_cpu(const struct profile *profile, const struct overview *overview)
{
	const double least_share = 0.05; // any machine takes a little
	struct cpu_loss loss;
	cpu_loss_init(&loss, profile, overview);
	double seconds = loss.cost_s, all_s = overview->all_s;
	cpu_loss_deinit(&loss);
	return is_worth_finding(seconds, all_s) && seconds >= least_share * all_s &&
	       !is_main_cost(seconds, all_s);
}

void find_lost_cpu(struct analysis *analysis)
{
	const double worth_naming = 0.2; // the waits' share of the finding
	const struct profile *profile = analysis->profile;
	const struct cpu_loss *loss = analysis->cpu_loss;
	if (!is_main_cost(loss->cost_s, analysis->overview->all_s))
		return;
	struct affected affected = find_affected(loss->ranks);
	const struct wait_row *wait =
		loss->caused_s > worth_naming * loss->cost_s ? loss->main_wait : NULL;
	struct finding *finding = analysis_add(analysis, loss->cost_s, 0.9);
	finding->what = describe_loss(profile, &affected, wait);
	finding->why = describe_place(profile, &affected);
	finding->cause_rank = affected.worst->rank;
	if (wait) {
		const struct row_key *site = &row_at(profile, wait->site)->key;
		finding_set_place(finding, site->function, site->file, site->line, NONE);
	}
}
