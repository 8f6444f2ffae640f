#include "report/annotate/runs.h"

#include "analysis/summaries/summarize.h"

// An instruction that ran.
struct executed {
	int line; // the first of its statement
	int function, loop;
	int64_t address, runs;
};

DEFINE_ORDER(by_line, struct executed, item->line)

static GArray *instructions_of(const struct profile *profile, const struct block *block)
{
	GArray *all = g_array_new(FALSE, FALSE, sizeof(struct executed));
	for_each_row (row, profile, VIEW_ADDRESSES) {
		const struct location *location = location_at(profile, row->key.location);
		const struct frame *frame =
			frame_at(profile, location->first_frame + location->frame_count - 1);
		if (!row->work || frame->file != block->file)
			continue;
		struct executed executed = {statement_first(block->text, frame->line),
					    row->key.function, location->loop, location->address,
					    work_unpack(row->work).of[WORK_EXECUTIONS]};
		g_array_append_val(all, executed);
	}
	g_array_sort(all, by_line);
	return all;
}

// The instructions of one statement.
struct span {
	const struct executed *first, *end;
};

static struct span span_of(const GArray *all, int line)
{
	const struct executed *first = (struct executed *)all->data;
	return (struct span){first + count_leading(struct executed, all, item->line < line),
			     first + count_leading(struct executed, all, item->line <= line)};
}

// The line that opens the block around a statement, or 0. In C, indentation tells.
static int opener_of(const struct source_text *text, int line)
{
	if (text->is_fortran)
		return text->lines[line].block;
	int opener = line - 1;
	while (opener && (!*text->lines[opener].code || text->lines[opener].kind == LINE_LABEL ||
			  text->lines[opener].indent >= text->lines[line].indent))
		opener--;
	return opener;
}

static bool is_else(const struct source_line *line)
{
	return code_after(line->code, "else") || code_after(code_after(line->code, "}"), "else");
}

static bool opens_branch(const struct source_text *text, int number)
{
	const struct source_line *line = &text->lines[number];
	if (text->is_fortran)
		return line->block_end && line->kind != LINE_LOOP;
	return is_else(line) || code_starts_with(line->code, "if") ||
	       code_starts_with(line->code, "switch");
}

// The next line whose test decides whether this one runs, or 0: an earlier branch of the same `if`,
// or one around it.
static int guard_of(const struct source_text *text, int line)
{
	int opener = opener_of(text, line);
	for (int other = line - 1; is_else(&text->lines[line]) && other > opener; other--)
		if (opens_branch(text, other) && opener_of(text, other) == opener)
			return other;
	while (opener && !opens_branch(text, opener))
		opener = opener_of(text, opener);
	return opener;
}

static bool is_inside(const struct profile *profile, int loop, int outer)
{
	while (loop != outer && loop != NONE)
		loop = loop_at(profile, loop)->parent;
	return loop == outer;
}

static bool is_hoisted_over(const struct profile *profile, const GArray *all,
			    const struct executed *instruction, int guard)
{
	const struct executed *test = NULL; // the last of the guard's busiest instructions
	struct span span = span_of(all, guard);
	for (const struct executed *other = span.first; other < span.end; other++)
		if (other->function == instruction->function &&
		    (!test || other->runs > test->runs ||
		     (other->runs == test->runs && other->address > test->address)))
			test = other;
	return test && (!is_inside(profile, instruction->loop, test->loop) ||
			(instruction->loop == test->loop && instruction->runs >= test->runs &&
			 instruction->address < test->address));
}

static bool is_hoisted(const struct profile *profile, const struct source_text *text,
		       const GArray *all, const struct executed *instruction)
{
	int guard = guard_of(text, instruction->line);
	while (guard && !is_hoisted_over(profile, all, instruction, guard))
		guard = guard_of(text, guard);
	return guard;
}

void runs_leave_out_hoisted(const struct profile *profile, const struct block *block)
{
	if (!block->text || !run_of(profile)->counting)
		return;
	g_autoptr(GArray) all = instructions_of(profile, block);
	for (int line = MAX(block->first, 1);
	     all->len && line <= MIN(block->last, block->text->line_count); line++) {
		struct cost *cost = g_hash_table_lookup(block->costs, GINT_TO_POINTER(line));
		int64_t most = 0;
		bool has_hoisted = false;
		struct span span = span_of(all, line);
		for (const struct executed *instruction = span.first; instruction < span.end;
		     instruction++)
			if (is_hoisted(profile, block->text, all, instruction))
				has_hoisted = true;
			else
				most = MAX(most, instruction->runs);
		if (cost && has_hoisted)
			cost->own.work.of[WORK_EXECUTIONS] =
				MIN(cost->own.work.of[WORK_EXECUTIONS], most);
	}
}
