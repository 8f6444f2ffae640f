#include "symbolize/loop_lines.h"

#include "symbolize/loop_evidence.h"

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

// Whether a loop inside `loop` has its test on that line.
static bool inner_loop_claims(const struct loop_evidence *evidence, const struct machine_loop *loop,
			      struct scope *scope, int line)
{
	for (size_t i = 0; i < loop->blocks->len; i++) {
		int block = g_array_index(loop->blocks, int, i);
		const struct machine_loop *inner = evidence->forest->innermost[block];
		if (inner->parent == loop && inner->header == block &&
		    loop_evidence_scope(evidence, inner) == scope &&
		    loop_evidence_view(evidence, inner, scope, line).test_line == line)
			return true;
	}
	return false;
}

static struct candidate consider(const struct loop_evidence *evidence,
				 const struct machine_loop *loop, struct scope *scope)
{
	int outer = outer_line(loop, scope);
	struct candidate candidate = {scope, loop_evidence_view(evidence, loop, scope, outer), 0};
	const struct loop_view *view = &candidate.view;
	if (!view->file)
		return candidate;
	struct source_text *text = evidence->source->text;
	int limit = MAX(view->start, outer + 1);
	int line = source_text_loop_at(text, view->file, view->test_line, limit);
	// A test without a line of its own inherits that of the inner loop before it.
	if (line && inner_loop_claims(evidence, loop, scope, line)) {
		int around = source_text_loop_around(text, view->file, line, limit);
		line = around ? around : line;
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
		if (best.statement && best.view.outside <= 3 * best.view.inside)
			break;
		next = consider(evidence, loop, next.scope->parent);
		if (is_minor || next.statement)
			best = next;
	}
	return best;
}

// Without the source, a vector loop that lacks its statement's line takes it from its scalar twin.
static void match_twins(const struct loop_forest *forest, const struct candidate *found)
{
	enum {
		NEIGHBOURHOOD = 64
	};
	struct machine_loop **loops = (struct machine_loop **)forest->loops->pdata;
	int count = (int)forest->loops->len;
	for (int i = 0; i < count; i++) {
		if (found[i].statement || loops[i]->has_inner)
			continue;
		for (int k = MAX(0, i - NEIGHBOURHOOD); k < MIN(count, i + NEIGHBOURHOOD); k++) {
			const struct loop_view *own = &found[i].view, *twin = &found[k].view;
			if (!loops[k]->has_inner && found[k].scope == found[i].scope &&
			    twin->file == own->file && twin->test_line == twin->first &&
			    twin->second == own->first && twin->last == own->last)
				loops[i]->code.line = loops[k]->code.line;
		}
	}
}

void loop_lines_assign(const struct loop_forest *forest, const struct code_source *source)
{
	struct loop_evidence evidence;
	loop_evidence_init(&evidence, forest, source);
	g_autofree struct candidate *found = g_new0(struct candidate, forest->loops->len);
	for (size_t i = 0; i < forest->loops->len; i++) {
		struct machine_loop *loop = forest->loops->pdata[i];
		found[i] = find_holder(&evidence, loop);
		const struct loop_view *view = &found[i].view;
		loop->holder = found[i].scope;
		loop->code.file = view->file;
		loop->code.line = found[i].statement ? found[i].statement : view->first;
		loop->code.end_line = view->last;
		loop->column = loop->code.line == view->test_line ? view->test_column : 0;
	}
	match_twins(forest, found);
	loop_evidence_deinit(&evidence);
}
