#include "analysis/findings/cpu_loss.h"

#include "base/interner.h"
#include "base/shares.h"
#include "profile/construct_values.h"

struct cpu_set_sums {
	double wall_s, setup_s, useful_s;
	double stalled_s; // waiting for, or spinning in the way of, a thread without a CPU
	double others_s;  // the same, of ranks outside any shared CPU set
};

struct account {
	const struct profile *profile;
	const struct overview *overview;
	struct cpu_loss *loss;
	int *cpu_set_of; // by thread
	struct cpu_set_sums *sums;
	double yielding; // the share of kernel time that is spinning in sched_yield, outside calls
	double waited_s; // in MPI, for ranks without a CPU
	struct interner rank_ids,
		worst_threads; // by rank: its rank_loss, and its thread that lost most
};

static const struct cpu_set *cpu_set_at(const struct account *account, int id)
{
	return &g_array_index(account->loss->cpu_sets, struct cpu_set, id);
}

// The share of a thread's time without a CPU that its shared CPU set explains.
static double crowded_share(const struct account *account, int thread)
{
	int id = thread == NONE ? NONE : account->cpu_set_of[thread];
	return id == NONE ? 0
			  : part_of(cpu_set_at(account, id)->crowded_s,
				    cpu_set_at(account, id)->no_cpu_s);
}

static struct rank_loss *rank_loss_for(struct account *account, int rank)
{
	GArray *ranks = account->loss->ranks;
	int *id = INTERNED(&account->rank_ids, rank);
	if (*id == NONE) {
		struct rank_loss added = {.rank = rank,
					  .thread = *INTERNED(&account->worst_threads, rank)};
		*id = (int)g_array_append_val(ranks, added)->len - 1;
	}
	return &g_array_index(ranks, struct rank_loss, *id);
}

static void index_threads(struct account *account)
{
	const struct profile *profile = account->profile;
	for (int id = 0; id < profile_count(profile, TABLE_THREADS); id++) {
		const struct thread *thread = thread_at(profile, id);
		int *most = INTERNED(&account->worst_threads, thread_rank(profile, id));
		if (thread->working &&
		    (*most == NONE || thread->no_cpu_s > thread_at(profile, *most)->no_cpu_s))
			*most = id;
		account->cpu_set_of[id] = NONE;
	}
	for (int id = 0; id < (int)account->loss->cpu_sets->len; id++)
		for_each (const int, thread, cpu_set_at(account, id)->threads)
			account->cpu_set_of[*thread] = id;
}

static double most_outside_calls(const struct thread *thread)
{
	double rest_s = thread->wall_s;
	for (int kind = 0; kind < TIME_KINDS; kind++)
		rest_s -= thread->time_s[kind];
	return CLAMP(rest_s, 0, thread->no_cpu_s);
}

// How much of the time without a CPU fell outside calls is known only for all threads together.
static double outside_scale(const struct profile *profile, const struct overview *overview)
{
	double known = 0, most = 0;
	for_each_row (row, profile, VIEW_FUNCTIONS)
		if (function_state(function_at(profile, row->key.function)) == STATE_NO_CPU)
			known += row->time.self;
	for_each (const int, id, overview->threads) {
		const struct thread *thread = thread_at(profile, *id);
		if (thread->working)
			most += most_outside_calls(thread);
	}
	return part_of(known, most);
}

static double openmp_delay_s(const struct profile *profile)
{
	double seconds = 0;
	for_each (const struct construct_row, row, profile->tables[TABLE_CONSTRUCTS])
		seconds += construct_delay_s(row);
	return seconds;
}

static double yielding_share(const struct profile *profile, const struct overview *overview)
{
	double seconds = 0;
	for_each_row (row, profile, VIEW_STATES)
		if (!g_strcmp0(row_detail(profile, row), "sched_yield"))
			seconds += row->time.self;
	return part_of(seconds, overview->job.sums.kernel_s);
}

static void add_thread(struct account *account, int id, double outside_s, double all_delay_s)
{
	const struct overview *overview = account->overview;
	const struct thread *thread = thread_at(account->profile, id);
	// A rank that waits loses nothing by having no CPU, and one that yields has none then.
	double transfer_s = (thread->no_cpu_s - outside_s) *
			    part_of(thread->time_s[TIME_MPI] - thread->wait_s - thread->setup_s,
				    thread->time_s[TIME_MPI]);
	double crowded = crowded_share(account, id);
	struct rank_loss *rank = rank_loss_for(account, thread_rank(account->profile, id));
	// A thread at a barrier needs its CPU again when that ends.
	double delay_s = CLAMP(thread->no_cpu_s - outside_s - transfer_s, 0,
			       all_delay_s * part_of(thread->time_s[TIME_OPENMP],
						     overview->job.sums.time_s[TIME_OPENMP]));
	rank->lost_s += (1 - crowded) * (outside_s + transfer_s + delay_s);
	int cpu_set = account->cpu_set_of[id];
	if (cpu_set == NONE)
		return;
	struct cpu_set_sums *sums = &account->sums[cpu_set];
	double cpu_s = thread->user_s + thread->kernel_s, crowded_s = crowded * thread->no_cpu_s;
	double useful_s =
		thread->time_s[TIME_COMPUTE] *
		part_of(overview->time_s[TIME_COMPUTE], overview->job.sums.time_s[TIME_COMPUTE]);
	double openmp_s = overview->time_s[TIME_OPENMP] * part_of(thread->wall_s, overview->all_s);
	account->loss->of_cpu_set[cpu_set].crowded_s += crowded_s;
	sums->wall_s += thread->wall_s;
	sums->setup_s += thread->setup_s;
	sums->useful_s += useful_s;
	// A thread that spins, in OpenMP or for a library's work, also queues for the CPU to spin
	// on.
	sums->stalled_s +=
		account->yielding * thread->kernel_s * (1 + crowded_s / MAX(cpu_s, 1e-9));
	sums->stalled_s += crowded * transfer_s + openmp_s * part_of(crowded_s, cpu_s) +
			   openmp_s * part_of(2 * crowded_s, thread->wall_s);
}

static void add_waits(struct account *account)
{
	const struct profile *profile = account->profile;
	double most_s = 0;
	for_each (const struct wait_row, wait, profile->tables[TABLE_WAITS]) {
		if (wait->cause.activity != RAW_WITHOUT_CPU)
			continue;
		struct rank_loss *late = rank_loss_for(account, wait->cause.rank);
		double seconds = wait->seconds + wait->between_polls_s,
		       crowded_s = seconds * crowded_share(account, late->thread);
		account->waited_s += seconds;
		late->caused_s += seconds - crowded_s;
		if (seconds - crowded_s > most_s) {
			most_s = seconds - crowded_s;
			account->loss->main_wait = wait;
		}
		if (crowded_s <= 0)
			continue;
		struct cpu_set_sums *sums = &account->sums[account->cpu_set_of[late->thread]];
		int waiter = *INTERNED(&account->worst_threads, wait->rank);
		if (crowded_share(account, waiter) > 0)
			sums->stalled_s += crowded_s;
		else
			sums->others_s += crowded_s;
	}
}

// Taking turns costs nothing by itself. What can be won is the use of more CPUs and the stalls,
// until the useful work alone fills the CPUs that there are.
static double gain_of(const struct cpu_set *cpu_set, const struct cpu_set_sums *sums,
		      double crowded_s)
{
	double contended_s = crowded_s / (1 - cpu_set->cpus / cpu_set->size);
	double spread_s = contended_s * (1 - cpu_set->cpus / cpu_set->room);
	double foreign_s = crowded_s * (cpu_set->no_cpu_s / MAX(cpu_set->crowded_s, 1e-9) - 1);
	double own_s = (sums->wall_s - sums->setup_s) * (1 - part_of(foreign_s, sums->wall_s));
	double slack_s = own_s - sums->useful_s * cpu_set->size / cpu_set->room;
	return CLAMP(slack_s, 0, MIN(spread_s + sums->stalled_s, contended_s)) + sums->others_s;
}

static double time_undisturbed(const struct account *account)
{
	const struct overview *overview = account->overview;
	double lost_s = overview->job.sums.no_cpu_s + account->waited_s;
	for_each (const struct construct_row, row, account->profile->tables[TABLE_CONSTRUCTS])
		lost_s += row->lost_cpu_s;
	// A thread can be without a CPU while it waits for another that is.
	return CLAMP(
		overview->all_s - lost_s,
		MIN(overview->time_s[TIME_COMPUTE] + overview->time_s[TIME_IO], overview->all_s),
		overview->all_s);
}

void cpu_loss_init(struct cpu_loss *loss, const struct profile *profile,
		   const struct overview *overview)
{
	GArray *cpu_sets = cpu_sets_find(profile, overview);
	*loss = (struct cpu_loss){cpu_sets, g_new0(struct cpu_set_loss, cpu_sets->len + 1),
				  .ranks = g_array_new(FALSE, FALSE, sizeof(struct rank_loss))};
	g_autofree int *cpu_set_of = g_new(int, profile_count(profile, TABLE_THREADS) + 1);
	g_autofree struct cpu_set_sums *sums = g_new0(struct cpu_set_sums, cpu_sets->len + 1);
	struct account account = {profile,      overview,
				  loss,         cpu_set_of,
				  .sums = sums, .yielding = yielding_share(profile, overview)};
	index_threads(&account);
	double scale = outside_scale(profile, overview), delay_s = openmp_delay_s(profile);
	for_each (const int, id, overview->threads)
		if (thread_at(profile, *id)->working)
			add_thread(&account, *id,
				   scale * most_outside_calls(thread_at(profile, *id)), delay_s);
	add_waits(&account);
	for (guint id = 0; id < cpu_sets->len; id++)
		loss->of_cpu_set[id].gain_s = gain_of(cpu_set_at(&account, (int)id), &sums[id],
						      loss->of_cpu_set[id].crowded_s);
	for_each (const struct rank_loss, rank, loss->ranks) {
		loss->cost_s += rank->lost_s + rank->caused_s;
		loss->caused_s += rank->caused_s;
	}
	loss->undisturbed_s = time_undisturbed(&account);
	interner_deinit(&account.rank_ids);
	interner_deinit(&account.worst_threads);
}

void cpu_loss_deinit(struct cpu_loss *loss)
{
	g_array_unref(loss->cpu_sets);
	g_free(loss->of_cpu_set);
	g_array_unref(loss->ranks);
}
