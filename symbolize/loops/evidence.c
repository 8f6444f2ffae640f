#include "symbolize/loops/evidence.h"

#include "base/interner.h"
#include "base/none.h"

struct origin {
	struct scope *scope;
	struct line_row row;
	// Copies, padding and plain jumps get whatever line is near, and prove nothing.
	bool does_work;
};

// The part that a block's last instruction has in a loop, weakest first.
enum role {
	ROLE_NONE,
	ROLE_REPEATS,
	ROLE_EXITS,
	ROLE_CLOSES, // exits one way and repeats the other
};

static int least_depth(const struct loop_evidence *evidence, const struct scope *scope, int line)
{
	int depth = *INTERNED(evidence->depths, (intptr_t)scope, line);
	return depth == NONE ? INT_MAX : depth;
}

static void note_depth(struct loop_evidence *evidence, const struct scope *scope, int line,
		       int depth)
{
	if (depth >= least_depth(evidence, scope, line))
		return;
	*INTERNED(evidence->depths, (intptr_t)scope, line) = depth;
	if (scope && scope->parent)
		note_depth(evidence, scope->parent, scope->call_line, depth);
}

void loop_evidence_init(struct loop_evidence *evidence, const struct loop_forest *forest,
			const struct code_source *source)
{
	const struct flow_graph *graph = forest->graph;
	struct lines *lines = source->routines->lines;
	*evidence = (struct loop_evidence){forest, source,
					   g_new(struct origin, graph->instruction_count),
					   g_new0(struct interner, 1)};
	// An instruction without a line inherits the row before it, even from across a jump.
	uint64_t run_start = 0;
	for (int i = 0, block = 0; i < graph->instruction_count; i++) {
		const struct instruction *at = &graph->instructions[i];
		struct origin *origin = &evidence->origins[i];
		block += i > graph->blocks[block].last;
		origin->scope =
			source->scope ? scope_find(source->scope, lines, at->address) : NULL;
		origin->row = lines_find(lines, source->unit, at->address);
		origin->does_work = origin->row.file && origin->row.start >= run_start &&
				    !at->is_copy && !at->is_padding && at->flow != FLOW_JUMP;
		const struct machine_loop *loop = forest->innermost[block];
		if (origin->does_work)
			note_depth(evidence, origin->scope, origin->row.line,
				   loop ? loop->code.depth : 0);
		if (at->flow == FLOW_JUMP || at->flow == FLOW_RETURN || at->flow == FLOW_TRAP)
			run_start = at->address + at->size;
	}
}

void loop_evidence_deinit(struct loop_evidence *evidence)
{
	g_free(evidence->origins);
	interner_deinit(evidence->depths);
	g_free(evidence->depths);
}

static enum role role_of(const struct loop_forest *forest, const struct machine_loop *loop,
			 int index)
{
	const struct flow_graph *graph = forest->graph;
	const struct block *block = &graph->blocks[index];
	if (forest->innermost[index] != loop)
		return ROLE_NONE;
	bool exits = block->leaves, repeats = false;
	for_each_edge (edge, graph, index) {
		exits |= !loop_holds(forest, loop, graph->edges[edge]);
		repeats |= forest->repeated[edge] == loop;
	}
	if (exits)
		return repeats && !block->leaves ? ROLE_CLOSES : ROLE_EXITS;
	return repeats ? ROLE_REPEATS : ROLE_NONE;
}

static struct scope *common_scope(struct scope *a, struct scope *b)
{
	while (a != b) {
		if (a->depth > b->depth)
			a = a->parent;
		else
			b = b->parent;
	}
	return a;
}

struct scope *loop_evidence_scope(const struct loop_evidence *evidence,
				  const struct machine_loop *loop)
{
	struct scope *scope = evidence->source->scope;
	enum role best = ROLE_NONE;
	for (size_t i = 0; scope && i < loop->blocks->len; i++) {
		int block = g_array_index(loop->blocks, int, i);
		enum role role = role_of(evidence->forest, loop, block);
		struct scope *own =
			evidence->origins[evidence->forest->graph->blocks[block].last].scope;
		if (role != ROLE_NONE && role >= best) {
			scope = role > best ? own : common_scope(scope, own);
			best = role;
		}
	}
	return scope;
}

// Where an instruction is in `scope`; false if it is outside.
static bool project(const struct origin *origin, const struct scope *scope, struct line_row *row)
{
	*row = origin->row;
	for (const struct scope *at = origin->scope; at != scope; at = at->parent) {
		if (!at->parent)
			return false;
		*row = (struct line_row){.file = at->call_file, .line = at->call_line};
	}
	return true;
}

// Finds the earliest line among the instructions that can best be believed.
static void find_test(const struct loop_evidence *evidence, const struct machine_loop *loop,
		      const struct scope *scope, int limit, struct loop_view *view)
{
	const struct flow_graph *graph = evidence->forest->graph;
	int best = -1;
	for_each (const int, index, loop->blocks) {
		const struct block *block = &graph->blocks[*index];
		bool tests = role_of(evidence->forest, loop, *index) != ROLE_NONE;
		for (int k = block->first; k <= block->last; k++) {
			const struct origin *origin = &evidence->origins[k];
			struct line_row row;
			if (!project(origin, scope, &row) || !row.file)
				continue;
			bool is_test = tests && graph->instructions[k].flow == FLOW_BRANCH;
			int trust = 4 * origin->does_work + 2 * (row.line >= limit) + is_test;
			if (trust < best || (trust == best && row.line >= view->test_line))
				continue;
			best = trust;
			view->file = row.file;
			view->test_line = row.line;
			bool is_own = row.start >= graph->instructions[block->first].address;
			view->test_column = is_test && is_own ? row.column : 0;
		}
	}
}

static void add_line(struct loop_view *view, int line)
{
	int other = MAX(line, view->first);
	if (line != view->first && (!view->second || other < view->second))
		view->second = other;
	view->first = MIN(view->first, line);
	view->last = MAX(view->last, line);
}

static int routine_start(const struct loop_evidence *evidence, struct scope *scope,
			 const char *file)
{
	struct routine routine = *evidence->source->routine;
	if (scope && scope->parent)
		routine =
			routine_from_entry(evidence->source->routines, scope->unit, &scope->entry);
	return routine.file == file ? routine.line : 0;
}

struct loop_view loop_evidence_view(const struct loop_evidence *evidence,
				    const struct machine_loop *loop, struct scope *scope, int limit)
{
	struct loop_view view = {0};
	find_test(evidence, loop, scope, limit, &view);
	view.first = view.last = view.test_line;
	view.start = routine_start(evidence, scope, view.file);
	for_each (const int, index, loop->blocks) {
		const struct block *block = &evidence->forest->graph->blocks[*index];
		for (int k = block->first; k <= block->last; k++) {
			struct line_row row;
			bool is_inside = project(&evidence->origins[k], scope, &row);
			view.inside += is_inside;
			view.outside += !is_inside;
			if (!is_inside || !evidence->origins[k].does_work || row.file != view.file)
				continue;
			// A line before the test is the body of a loop that tests at its end. If
			// the line also works outside the loop, the compiler only moved it here.
			if (row.line >= view.test_line ||
			    (row.line > view.start && row.line >= limit &&
			     least_depth(evidence, scope, row.line) >= loop->code.depth))
				add_line(&view, row.line);
		}
	}
	return view;
}

int loop_evidence_last_before(const struct loop_evidence *evidence, const struct machine_loop *loop,
			      int limit)
{
	int last = loop->code.line;
	for_each (const int, index, loop->blocks) {
		const struct block *block = &evidence->forest->graph->blocks[*index];
		for (int k = block->first; k <= block->last; k++) {
			struct line_row row;
			if (evidence->origins[k].does_work &&
			    project(&evidence->origins[k], loop->holder, &row) &&
			    row.file == loop->code.file && row.line < limit)
				last = MAX(last, row.line);
		}
	}
	return last;
}
