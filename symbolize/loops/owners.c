#include "symbolize/loops/owners.h"

#include <dwarf.h>

#include "symbolize/libraries.h"
#include "symbolize/names/names.h"

static struct routine routine_of(const struct code_source *source, struct scope *scope)
{
	for (; scope && scope->parent; scope = scope->parent) {
		struct routine routine =
			routine_from_entry(source->routines, scope->unit, &scope->entry);
		if (routine.name && !name_is_outlined(entry_string(&scope->entry, DW_AT_name)))
			return routine;
	}
	return *source->routine;
}

static bool is_users(const struct code_source *source, struct scope *scope)
{
	struct routine routine = routine_of(source, scope);
	return !routine_is_library(routine.name, routine.file);
}

// The outermost call of the user's code at an address that is inside the loop's holder, or NULL.
// `answers` keeps is_users for each scope, as all of its instructions ask.
static struct scope *body_at(const struct code_source *source, const struct scope *holder,
			     GHashTable *answers, uint64_t address, int *line)
{
	struct lines *lines = source->routines->lines;
	struct scope *scope = scope_find(source->scope, lines, address), *body = NULL;
	for (int at = lines_find(lines, source->unit, address).line; scope && scope != holder;
	     at = scope->call_line, scope = scope->parent) {
		if (!g_hash_table_contains(answers, scope))
			g_hash_table_insert(answers, scope,
					    GINT_TO_POINTER(is_users(source, scope)));
		if (g_hash_table_lookup(answers, scope)) {
			body = scope;
			*line = at;
		}
	}
	return scope ? body : NULL;
}

// The user's code in the loop may be several routines, such as a body and a comparison. The one
// with most instructions takes the loop.
static bool move_to_body(const struct loop_forest *forest, const struct code_source *source,
			 struct machine_loop *loop)
{
	struct body {
		int instructions, last_line;
	};
	g_autoptr(GHashTable) bodies = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GHashTable) answers = g_hash_table_new(NULL, NULL);
	int most = 0;
	for_each (const int, id, loop->blocks)
		for (int i = forest->graph->blocks[*id].first; i <= forest->graph->blocks[*id].last;
		     i++) {
			int line = 0;
			struct scope *scope =
				body_at(source, loop->holder, answers,
					forest->graph->instructions[i].address, &line);
			struct routine routine = routine_of(source, scope);
			if (!scope || !routine.file)
				continue;
			struct body *body = g_hash_table_lookup(bodies, scope);
			if (!body)
				g_hash_table_insert(bodies, scope, body = g_new0(struct body, 1));
			body->last_line = MAX(body->last_line, line);
			if (++body->instructions < most)
				continue;
			most = body->instructions;
			loop->code.routine = routine;
			loop->code.file = routine.file;
			loop->code.line = routine.line;
			loop->code.end_line = MAX(body->last_line, routine.line);
		}
	return most;
}

static void move_to_caller(const struct code_source *source, struct machine_loop *loop)
{
	for (struct scope *call = (struct scope *)loop->holder; call->parent; call = call->parent)
		if (call->call_file && is_users(source, call->parent)) {
			loop->code.routine = routine_of(source, call->parent);
			loop->code.file = call->call_file;
			loop->code.line = loop->code.end_line = call->call_line;
			return;
		}
}

void loop_owners_assign(const struct loop_forest *forest, const struct code_source *source)
{
	for_each_pointer (struct machine_loop, loop, forest->loops) {
		struct scope *holder = (struct scope *)loop->holder;
		if (!holder)
			continue;
		loop->code.routine = routine_of(source, holder);
		if (!is_users(source, holder) && !move_to_body(forest, source, loop))
			move_to_caller(source, loop);
	}
}
