#include "symbolize/loops/lines.h"

#include "symbolize/loops/evidence.h"

enum {
	MOST_OUTSIDE = 3, // instructions for each inside, for a scope that has the loop's statement
	NEIGHBOURHOOD = 64 // how many loops either side may tell something about one
};

struct candidate {
	struct scope *scope;
	struct loop_view view;
	int statement; // the line of the loop statement, if the source shows it; else 0
};

// The first line of the nearest loop around `loop` in the same scope, or 0.
static int outer_line(const struct machine_loop *loop, const struct scope *scope)
{
	for (loop = loop->parent; loop; loop = loop->parent)
		if (loop->holder == scope)
			return loop->code.line;
	return 0;
}

// The first loop statement that holds the test of a loop inside `loop`, or 0.
static int inner_statement(const struct loop_evidence *evidence, const struct machine_loop *loop,
			   struct scope *scope, int limit)
{
	int first = 0;
	for_each_pointer (const struct machine_loop, inner, loop->inner) {
		if (loop_evidence_scope(evidence, inner) != scope)
			continue;
		struct loop_view view = loop_evidence_view(evidence, inner, scope, limit);
		int line = view.test_line;
		if (!view.file ||
		    loop_statement_at(evidence->source->files, view.file, line, line) != line)
			line = inner_statement(evidence, inner, scope, limit);
		if (line && (!first || line < first))
			first = line;
	}
	return first;
}

static struct candidate consider(const struct loop_evidence *evidence,
				 const struct machine_loop *loop, struct scope *scope)
{
	int outer = outer_line(loop, scope);
	struct candidate candidate = {scope, loop_evidence_view(evidence, loop, scope, outer), 0};
	const struct loop_view *view = &candidate.view;
	if (!view->file)
		return candidate;
	struct source_files *files = evidence->source->files;
	// A loop without a statement may be an array assignment or a macro. A loop that holds a
	// loop statement is neither, and can only be a second copy of the loop around it.
	int inner = inner_statement(evidence, loop, scope, outer);
	bool may_repeat = inner > outer || (loop->parent && loop->parent->is_directive);
	int limit = MAX(view->start, may_repeat ? outer : outer + 1);
	int line = loop_statement_at(files, view->file, view->test_line, limit);
	// A test without a line of its own inherits that of the inner loop before it.
	if (line && line == inner) {
		int around = loop_statement_around(files, view->file, line, limit);
		if (around)
			line = around;
	}
	candidate.statement = line;
	return candidate;
}

// A test may also inherit the scope of a call that was inlined at the end of the body.
static struct candidate find_holder(const struct loop_evidence *evidence,
				    const struct machine_loop *loop)
{
	struct candidate best = consider(evidence, loop, loop_evidence_scope(evidence, loop));
	struct candidate next = best;
	while (next.scope && next.scope->parent && (next.view.outside || !best.view.file)) {
		bool is_minor = best.view.outside > best.view.inside || !best.view.file;
		if (best.statement && best.view.outside <= MOST_OUTSIDE * best.view.inside)
			break;
		next = consider(evidence, loop, next.scope->parent);
		if (is_minor || next.statement)
			best = next;
	}
	return best;
}

// A vector loop that lacks its statement's line has the same body as its scalar remainder.
static bool is_twin(const struct loop_view *own, const struct loop_view *twin)
{
	return twin->test_line == twin->first && twin->second == own->first &&
	       twin->last == own->last;
}

static bool has_loop_on(const struct machine_loop *loop, int line)
{
	for (size_t i = 0; i < loop->inner->len; i++)
		if (has_loop_on(loop->inner->pdata[i], line))
			return true;
	return loop->code.line == line;
}

// Where the source does not show a loop, its neighbours may: they lend it a first line, or show
// that its last lines were hoisted from a later loop.
static void consult_neighbours(const struct loop_evidence *evidence, const struct candidate *found,
			       int index)
{
	const GPtrArray *loops = evidence->forest->loops;
	struct machine_loop *loop = loops->pdata[index];
	struct code_loop *code = &loop->code;
	for (int i = MAX(0, index - NEIGHBOURHOOD); i < MIN((int)loops->len, index + NEIGHBOURHOOD);
	     i++) {
		const struct machine_loop *other = loops->pdata[i];
		if (other->holder != loop->holder || other->code.file != code->file ||
		    other->parent != loop->parent)
			continue;
		if (!loop->inner->len && !other->inner->len &&
		    is_twin(&found[index].view, &found[i].view))
			code->line = other->code.line;
		else if (other->code.line > MAX(code->line, found[index].view.second) &&
			 other->code.line <= code->end_line && !has_loop_on(loop, other->code.line))
			code->end_line =
				loop_evidence_last_before(evidence, loop, other->code.line);
	}
}

// A loop with only the line of a loop statement, and none of that statement's body, is the outer
// loop, in a copy for when the inner one makes no trip.
static void take_outer_lines_if_empty(const GPtrArray *loops, const struct candidate *found,
				      int index)
{
	struct machine_loop *loop = loops->pdata[index];
	if (loop->inner->len || found[index].view.first != loop->code.line ||
	    found[index].view.last != loop->code.line)
		return;
	for (int i = MAX(0, index - NEIGHBOURHOOD); i < MIN((int)loops->len, index + NEIGHBOURHOOD);
	     i++) {
		const struct machine_loop *inner = loops->pdata[i], *outer = inner->parent;
		if (outer && outer->parent == loop->parent && outer->holder == loop->holder &&
		    inner->holder == loop->holder && inner->code.file == loop->code.file &&
		    inner->code.line == loop->code.line && found[i].view.last > loop->code.line) {
			loop->code.line = outer->code.line;
			loop->code.end_line = outer->code.end_line;
			return;
		}
	}
}

static void adopt(const struct loop_evidence *evidence, struct machine_loop *loop,
		  const struct candidate *found)
{
	const struct loop_view *view = &found->view;
	loop->holder = found->scope;
	loop->code.file = view->file;
	loop->code.line = found->statement ? found->statement : view->first;
	loop->code.end_line = MAX(view->last, loop->code.line);
	loop->is_statement = found->statement;
	// gcc 14 gives the test for more chunks the line of the body before it.
	loop->is_directive =
		found->statement > view->test_line ||
		(found->statement && found->statement < view->test_line &&
		 loop_statement_has_chunks(evidence->source->files, view->file, found->statement));
	loop->column = loop->code.line == view->test_line ? view->test_column : 0;

	struct loop_body body;
	if (found->statement &&
	    loop_statement_body(evidence->source->files, view->file, found->statement, &body))
		loop->code.end_line =
			MAX(body.last, loop_evidence_last_before(evidence, loop, body.limit));
}

void loop_lines_assign(const struct loop_forest *forest, const struct code_source *source)
{
	struct loop_evidence evidence;
	loop_evidence_init(&evidence, forest, source);
	int count = (int)forest->loops->len;
	g_autofree struct candidate *found = g_new0(struct candidate, count);
	for (int i = 0; i < count; i++) {
		found[i] = find_holder(&evidence, forest->loops->pdata[i]);
		adopt(&evidence, forest->loops->pdata[i], &found[i]);
	}
	for (int i = 0; i < count; i++)
		if (found[i].statement)
			take_outer_lines_if_empty(forest->loops, found, i);
		else
			consult_neighbours(&evidence, found, i);
	loop_evidence_deinit(&evidence);
}
