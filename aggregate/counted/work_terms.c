#include "aggregate/counted/work_terms.h"

struct finder {
	struct executed *executed;
	struct places *places;
	const int *functions;
	GArray *terms;
	struct interner *loop_homes; // a loop's id to a location in it
};

static int64_t value_of(const struct executed *executed, int index, enum edge_way way)
{
	const struct executed_instruction *instruction = executed_at(executed, index);
	return way == EDGE_TAKEN       ? executed_taken(instruction)
	       : way == EDGE_NOT_TAKEN ? instruction->falls
				       : instruction->runs;
}

static void add_term(struct finder *finder, struct work_term term)
{
	if (term.instruction != NONE)
		g_array_append_val(finder->terms, term);
}

// Whether going from this instruction to the start of a piece of the same function is no new call.
static bool stays_in_call(const struct executed_instruction *from, const struct symbol *to)
{
	if (to->entry == ENTRY_PART && from->symbol->entry == ENTRY_CALL)
		return true;
	return !from->operation.is_call &&
	       (from->symbol == to || from->symbol->entry == ENTRY_INNER);
}

static void add_calls(struct finder *finder, int index)
{
	const struct executed_instruction *from = executed_at(finder->executed, index);
	int function = finder->functions[index];
	if (from->address == from->symbol->start && from->symbol->entry != ENTRY_INNER)
		add_term(finder, (struct work_term){places_whole(finder->places, function),
						    WORK_CALLS, index, EDGE_ALWAYS, 1});
	int target = from->operation.target
			     ? executed_find(finder->executed, from->module, from->operation.target)
			     : NONE;
	if (target == NONE || finder->functions[target] != function)
		return;
	const struct symbol *to = executed_at(finder->executed, target)->symbol;
	if (from->operation.target == to->start && to->entry != ENTRY_INNER &&
	    stays_in_call(from, to))
		add_term(finder, (struct work_term){places_whole(finder->places, function),
						    WORK_CALLS, index, EDGE_TAKEN, -1});
}

// Adds an edge to a sum. `piece` is an instruction of its symbol.
static void add_edge(struct finder *finder, int piece, const struct loop_edge *edge,
		     struct work_term term)
{
	const struct executed_instruction *member = executed_at(finder->executed, piece);
	term.instruction = executed_find(finder->executed, member->module, edge->address);
	term.way = edge->way;
	add_term(finder, term);
	// The first instruction also runs whenever its loops go round.
	for (guint i = 0; edge->way == EDGE_FROM_CALLER && i < finder->executed->instructions->len;
	     i++) {
		const struct executed_instruction *from = executed_at(finder->executed, (int)i);
		if (from->symbol == member->symbol && from->operation.target == edge->address &&
		    !from->operation.is_call)
			add_term(finder, (struct work_term){term.location, term.kind, (int)i,
							    EDGE_TAKEN, -term.sign});
	}
}

// Of the machine loops that are nested copies of one source loop, the outermost.
static const struct code_loop *copy_of(struct finder *finder, int function,
				       const struct code_loop *loop)
{
	int id = places_loop(finder->places, function, loop);
	while (loop->parent && places_loop(finder->places, function, loop->parent) == id)
		loop = loop->parent;
	return loop;
}

struct copy {
	double trips;
	bool is_unknown; // a jump through a table enters or repeats it
};

static void weigh_copies(struct finder *finder, int piece, const GArray *edges, GHashTable *copies)
{
	for_each (const struct loop_edge, edge, edges) {
		const struct code_loop *loop =
			copy_of(finder, finder->functions[piece], edge->loop);
		if (!g_hash_table_contains(copies, loop))
			g_hash_table_insert(copies, (void *)loop, g_new0(struct copy, 1));
		struct copy *copy = g_hash_table_lookup(copies, loop);
		int from =
			executed_find(finder->executed,
				      executed_at(finder->executed, piece)->module, edge->address);
		copy->is_unknown |= from != NONE && edge->way == EDGE_INDIRECT;
		if (from != NONE && edge->role != EDGE_FAILS_TEST)
			copy->trips += (double)value_of(finder->executed, from, edge->way);
	}
}

// The few trips of a remainder loop would halve the mean of its vector loop.
static bool stands_for_loop(struct finder *finder, int function, const struct code_loop *loop,
			    GHashTable *copies)
{
	const double least_share = 1.0 / 8;
	const struct copy *own = g_hash_table_lookup(copies, loop);
	int id = places_loop(finder->places, function, loop);
	GHashTableIter all;
	void *other, *copy;
	for (g_hash_table_iter_init(&all, copies); g_hash_table_iter_next(&all, &other, &copy);)
		if (own->trips < least_share * ((struct copy *)copy)->trips &&
		    ((struct code_loop *)other)->line == loop->line &&
		    places_loop(finder->places, function, other) == id)
			return false;
	return !own->is_unknown;
}

static void add_loops(struct finder *finder, int piece)
{
	const struct executed_instruction *member = executed_at(finder->executed, piece);
	int function = finder->functions[piece];
	const GArray *edges = binary_loop_edges(
		places_module_source(finder->places, member->module)->binary, member->symbol);
	g_autoptr(GHashTable) copies = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	weigh_copies(finder, piece, edges, copies);
	for_each (const struct loop_edge, edge, edges) {
		const struct code_loop *copy = copy_of(finder, function, edge->loop);
		int home =
			*INTERNED(finder->loop_homes, places_loop(finder->places, function, copy));
		if (home == NONE || (edge->role == EDGE_ENTERS && copy != edge->loop) ||
		    !stands_for_loop(finder, function, copy, copies))
			continue;
		struct work_term term = {.location = home,
					 .kind = WORK_LOOP_TRIPS,
					 .sign = edge->role == EDGE_FAILS_TEST ? -1 : 1};
		add_edge(finder, piece, edge, term);
		term.kind = WORK_LOOP_ENTRIES;
		if (edge->role == EDGE_ENTERS)
			add_edge(finder, piece, edge, term);
	}
}

DEFINE_ORDER(by_kind, struct work_term, item->kind)
DEFINE_ORDER_THEN(by_sum, struct work_term, item->location, by_kind)

GArray *work_terms_find(struct executed *executed, const int *functions)
{
	g_auto(Interner) homes = {0};
	g_autoptr(GHashTable) pieces = g_hash_table_new(NULL, NULL);
	struct finder finder = {executed, executed->places, functions,
				g_array_new(FALSE, FALSE, sizeof(struct work_term)), &homes};
	int count = (int)executed->instructions->len;
	for_each (const struct executed_instruction, at, executed->instructions)
		if (at->location != NONE)
			*INTERNED(&homes, location_at(finder.places->profile, at->location)->loop) =
				at->location;
	for (int i = 0; i < count; i++) {
		add_calls(&finder, i);
		if (executed_at(executed, i)->location != NONE &&
		    g_hash_table_add(pieces, (void *)executed_at(executed, i)->symbol))
			add_loops(&finder, i);
	}
	g_array_sort(finder.terms, by_sum);
	return finder.terms;
}

void work_terms_apply(const GArray *terms, const struct executed *executed, struct work_list *list)
{
	int64_t added = 0, taken_off = 0;
	for (guint i = 0; i < terms->len; i++) {
		const struct work_term *term = &g_array_index(terms, struct work_term, i);
		int64_t value = value_of(executed, term->instruction, term->way);
		if (term->sign > 0)
			added = amount_sum(added, value, 1);
		else
			taken_off = amount_sum(taken_off, value, 1);
		if (i + 1 < terms->len && !by_sum(term, term + 1))
			continue;
		struct work work = {0};
		work.of[term->kind] = added - taken_off;
		if (added > taken_off)
			work_list_append(list, term->location, &work);
		added = taken_off = 0;
	}
}
