#include "aggregate/processes/worlds.h"

struct world {
	int size, first_rank;
	bool has_mpi;
	// Of its lowest rank alone, as other hosts' clocks may differ. A script around the program
	// counts only if there is no program that uses MPI.
	int lowest_rank;
	uint64_t start_ns, end_ns;
};

static struct world *world_at(const GArray *worlds, int id)
{
	return &g_array_index(worlds, struct world, id);
}

static void add_member(struct world *world, const struct process *process,
		       const struct process_entry *member)
{
	bool has_mpi = process->mpi_state != RAW_MPI_NONE;
	world->size = MAX(world->size, MAX(process->world_size, process->rank + 1));
	if (has_mpi < world->has_mpi ||
	    (has_mpi == world->has_mpi && process->rank > world->lowest_rank))
		return;
	if (has_mpi > world->has_mpi || process->rank < world->lowest_rank) {
		world->start_ns = member->start_ns;
		world->end_ns = 0;
	}
	world->has_mpi = has_mpi;
	world->lowest_rank = process->rank;
	world->end_ns = MAX(world->end_ns, member->end_ns);
}

// Not every launcher names its starts, but a world has each rank only once. A script around the
// program may not know the world's size, so those that use MPI go first.
static GArray *find_worlds(const struct process_table *table, const int *processes_by_start)
{
	GArray *worlds = g_array_new(FALSE, TRUE, sizeof(struct world));
	g_auto(Interner) ids = {0}, turns = {0};
	int count = profile_count(table->profile, TABLE_PROCESSES);
	for (int i = 0; i < 2 * count; i++) {
		int next = processes_by_start[i < count ? i : i - count];
		const struct process_entry *member = process_entry_at(table, next);
		struct process *process = process_at(table->profile, next);
		bool has_mpi = process->mpi_state != RAW_MPI_NONE;
		if (process->rank == NONE || has_mpi != (i < count))
			continue;
		int turn = has_mpi ? ++*INTERNED(&turns, member->launch, process->world_size,
						 process->rank)
				   : 0;
		int *id = INTERNED(&ids, member->launch, process->world_size, turn),
		    *first_of_launch = INTERNED(&ids, member->launch);
		if (*id == NONE && !has_mpi)
			*id = *first_of_launch;
		if (*id == NONE) {
			*id = (int)worlds->len;
			g_array_append_vals(worlds, &(struct world){.lowest_rank = INT_MAX}, 1);
		}
		if (*first_of_launch == NONE)
			*first_of_launch = *id;
		process->world = *id;
		add_member(world_at(worlds, *id), process, member);
	}
	return worlds;
}

DEFINE_ORDER(by_start, struct world *, (*item)->start_ns)

// Returns whether any ran beside another.
static bool place_worlds(const GArray *worlds)
{
	g_autoptr(GPtrArray) order = g_ptr_array_new(),
			     running = g_ptr_array_new(); // by first rank
	for (guint id = 0; id < worlds->len; id++)
		g_ptr_array_add(order, world_at(worlds, (int)id));
	g_ptr_array_sort(order, by_start);
	bool any_at_once = false;
	for_each_pointer (struct world, world, order) {
		for (guint other = running->len; other--;)
			if (((struct world *)running->pdata[other])->end_ns <= world->start_ns)
				g_ptr_array_remove_index(running, other);
		guint place = 0;
		for (; place < running->len; place++) {
			const struct world *other = running->pdata[place];
			if (world->first_rank + world->size <= other->first_rank)
				break;
			world->first_rank = other->first_rank + other->size;
		}
		world->first_rank = MIN(world->first_rank, RAW_MAX_RANKS - world->size);
		any_at_once |= running->len > 0;
		g_ptr_array_insert(running, (int)place, world);
	}
	return any_at_once;
}

static void note_worlds(const struct process_table *table, guint count, bool any_at_once)
{
	int launched = 0;
	for (int id = 0; id < profile_count(table->profile, TABLE_PROCESSES); id++)
		if (process_at(table->profile, id)->mpi_state != RAW_MPI_NONE &&
		    process_at(table->profile, id)->world_size == 1)
			launched = MAX(launched, process_entry_at(table, id)->launched);
	if (launched > 1)
		profile_note(table->profile, true,
			     "The launcher started %d processes, but MPI made each rank 0 of 1. Is "
			     "the launcher that of the MPI that the program was built with?",
			     launched);
	else if (count > 1)
		profile_note(table->profile, false, "The command ran %u MPI jobs. %s", count,
			     any_at_once
				     ? "Those that ran at once have their ranks numbered on, in "
				       "the order of their starts."
				     : "Ranks with the same number are added up.");
}

void worlds_assign(const struct process_table *table, const int *processes_by_start)
{
	g_autoptr(GArray) worlds = find_worlds(table, processes_by_start);
	note_worlds(table, worlds->len, place_worlds(worlds));
	for_each (struct process, process, table->profile->tables[TABLE_PROCESSES]) {
		if (process->rank == NONE)
			continue;
		process->first_rank = world_at(worlds, process->world)->first_rank;
		process->world_size = world_at(worlds, process->world)->size;
		process->rank += process->first_rank;
	}
}
