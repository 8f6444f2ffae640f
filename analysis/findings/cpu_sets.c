#include "analysis/findings/cpu_sets.h"

#include <string.h>

enum {
	MOST_CPUS = 8192
};

struct member {
	int thread;
	const char *host, *mask;
	int cpus;
	bool is_placed;
};

static unsigned digit_value(char digit)
{
	return MAX(g_ascii_xdigit_value(digit), 0);
}

int mask_count(const char *mask)
{
	int count = 0;
	for (; mask && *mask; mask++)
		count += __builtin_popcount(digit_value(*mask));
	return count;
}

static bool mask_is_within(const char *part, const char *whole)
{
	for (; *part; part++, whole += *whole != '\0')
		if (digit_value(*part) & ~digit_value(*whole))
			return false;
	return true;
}

char *mask_in_words(const char *mask)
{
	g_autofree int *cpus = g_new(int, mask_count(mask) + 1);
	size_t count = 0;
	for (int cpu = 0; mask[cpu / 4]; cpu++)
		if (digit_value(mask[cpu / 4]) >> cpu % 4 & 1)
			cpus[count++] = cpu;
	g_autofree char *list = number_list_format(cpus, count);
	return g_strdup_printf("CPU%s %s", count == 1 ? "" : "s", list);
}

static int count_host_cpus(const struct process *process)
{
	g_autoptr(GArray) list =
		process->host_cpus ? number_list_parse(process->host_cpus, NULL) : NULL;
	int count = 0;
	for (int cpu = 0; list && cpu < MOST_CPUS; cpu++)
		count += number_list_has(list, cpu);
	return count;
}

static int by_host_and_mask(const void *a, const void *b)
{
	const struct member *left = a, *right = b;
	int order = g_strcmp0(left->host, right->host);
	if (!order)
		order = left->cpus - right->cpus;
	return order ? order : strcmp(left->mask, right->mask); // the sort is stable
}

static GArray *list_members(const struct profile *profile)
{
	GArray *members = g_array_new(FALSE, FALSE, sizeof(struct member));
	// A thread that ended before its mask was read most likely had its process's.
	g_autofree const char **inherited =
		g_new0(const char *, profile_count(profile, TABLE_PROCESSES) + 1);
	for (int id = 0; id < profile_count(profile, TABLE_THREADS); id++) {
		const struct thread *thread = thread_at(profile, id);
		if (!thread->number)
			inherited[thread->process] = thread->cpus;
		const char *mask = thread->cpus ? thread->cpus : inherited[thread->process];
		struct member member = {id, process_at(profile, thread->process)->host, mask,
					mask_count(mask), false};
		if (thread->working && member.cpus)
			g_array_append_val(members, member);
	}
	g_array_sort(members, by_host_and_mask);
	return members;
}

struct host {
	const struct profile *profile;
	struct member *members, *end;
	double span_s;
};

// A rank sleeps through most of MPI_Init, and so do the threads that a library has started by then.
static double life_of(const struct host *host, const struct thread *thread)
{
	double life_s = thread->wall_s - thread->setup_s;
	return MAX(MIN(life_s, host->span_s), life_s - thread->blocked_s);
}

// Gathers the threads that are bound within one member's mask, if they are too many for it.
static void try_mask(const struct host *host, const struct member *widest, GArray *cpu_sets)
{
	// Threads that mostly sleep, or that live one after another, are in nobody's way.
	const double least_excess = 0.25, least_demand = 0.75;
	g_autoptr(GPtrArray) within = g_ptr_array_new();
	struct cpu_set cpu_set = {.mask = widest->mask, .cpus = widest->cpus, .room = widest->cpus};
	double cpu_s = 0;
	for (struct member *member = host->members; member < host->end; member++) {
		if (member->is_placed || !mask_is_within(member->mask, cpu_set.mask))
			continue;
		const struct thread *thread = thread_at(host->profile, member->thread);
		g_ptr_array_add(within, member);
		cpu_set.size += life_of(host, thread) / host->span_s;
		cpu_set.no_cpu_s += thread->no_cpu_s;
		cpu_s += thread->user_s + thread->kernel_s;
	}
	cpu_set.demand = (cpu_s + cpu_set.no_cpu_s) / host->span_s;
	if (!(cpu_set.size > cpu_set.cpus + least_excess && cpu_set.no_cpu_s > 0 &&
	      cpu_set.demand > least_demand * cpu_set.cpus))
		return;
	// Others can have had only the CPU time that these threads did not use.
	double others_s = MAX(cpu_set.cpus * host->span_s - cpu_s, 0);
	cpu_set.crowded_s = MAX(MIN(cpu_set.no_cpu_s, cpu_s * (cpu_set.size / cpu_set.cpus - 1)),
				cpu_set.no_cpu_s - others_s * cpu_set.demand / cpu_set.cpus);
	cpu_set.threads = g_array_new(FALSE, FALSE, sizeof(int));
	for_each_pointer (struct member, member, within) {
		member->is_placed = true;
		g_array_append_val(cpu_set.threads, member->thread);
	}
	g_array_append_val(cpu_sets, cpu_set);
}

static void share_unused_cpus(const struct host *host, struct cpu_set *cpu_sets, guint count)
{
	const struct profile *profile = host->profile;
	int cpus = count_host_cpus(
		process_at(profile, thread_at(profile, host->members->thread)->process));
	const double least_unused = 0.5; // CPUs: what rounds to one
	double unused = cpus, wanted = 0;
	g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL);
	for (const struct member *member = host->members; member < host->end; member++) {
		if (!member->is_placed)
			unused -= life_of(host, thread_at(profile, member->thread)) / host->span_s;
		if (thread_rank(profile, member->thread) != NONE)
			g_hash_table_add(ranks,
					 GINT_TO_POINTER(thread_rank(profile, member->thread)));
	}
	for (const struct cpu_set *cpu_set = cpu_sets; cpu_set < cpu_sets + count; cpu_set++) {
		unused -= cpu_set->cpus;
		wanted += cpu_set->size - cpu_set->cpus;
	}
	for (struct cpu_set *cpu_set = cpu_sets; cpu_set < cpu_sets + count; cpu_set++) {
		cpu_set->host_cpus = MAX(cpus, cpu_set->cpus);
		cpu_set->host_ranks = MAX((int)g_hash_table_size(ranks), 1);
		if (unused > least_unused)
			cpu_set->room += (cpu_set->size - cpu_set->cpus) * MIN(unused / wanted, 1);
	}
}

static void search_host(struct host *host, GArray *cpu_sets)
{
	guint first = cpu_sets->len;
	double longest_s = 0, setup_s = 0;
	for (const struct member *member = host->members; member < host->end; member++)
		setup_s = MAX(setup_s, thread_at(host->profile, member->thread)->setup_s);
	host->span_s -= setup_s;
	for (const struct member *member = host->members; member < host->end; member++)
		longest_s = MAX(longest_s, life_of(host, thread_at(host->profile, member->thread)));
	host->span_s = MAX(host->span_s, longest_s);
	// The narrowest masks come first, and equal ones together.
	for (const struct member *member = host->members; member < host->end; member++)
		if (member == host->members || strcmp(member->mask, member[-1].mask) != 0)
			try_mask(host, member, cpu_sets);
	if (cpu_sets->len > first)
		share_unused_cpus(host, &g_array_index(cpu_sets, struct cpu_set, first),
				  cpu_sets->len - first);
}

static void cpu_set_clear(void *cpu_set)
{
	g_array_unref(((struct cpu_set *)cpu_set)->threads);
}

GArray *cpu_sets_find(const struct profile *profile, const struct overview *overview)
{
	GArray *cpu_sets = g_array_new(FALSE, FALSE, sizeof(struct cpu_set));
	g_array_set_clear_func(cpu_sets, cpu_set_clear);
	g_autoptr(GArray) members = list_members(profile);
	struct member *all = (struct member *)members->data;
	for (guint first = 0, end = 0; first < members->len; first = end) {
		while (end < members->len && !g_strcmp0(all[end].host, all[first].host))
			end++;
		search_host(
			&(struct host){profile, all + first, all + end, overview->job.sums.wall_s},
			cpu_sets);
	}
	return cpu_sets;
}
