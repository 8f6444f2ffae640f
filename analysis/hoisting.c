#include "analysis/hoisting.h"

#include "analysis/statements.h"
#include "base/interner.h"
#include "profile/work.h"

// An instruction that ran.
struct executed {
	int line; // the first of its statement
	int function, loop, location;
	int64_t address, runs;
};

DEFINE_ORDER(by_function, struct executed, item->function)
DEFINE_ORDER_THEN(by_line, struct executed, item->line, by_function)

// The frame whose line has the work of a row of VIEW_ADDRESSES; NULL without a line or work.
static const struct frame *frame_of(const struct profile *profile, const struct row *row)
{
	const struct location *location = location_at(profile, row->key.location);
	for (int i = location->frame_count; row->work && i--;)
		if (frame_at(profile, location->first_frame + i)->file != NONE)
			return frame_at(profile, location->first_frame + i);
	return NULL;
}

// The line that opens the block around a statement, or 0. In C, indentation tells.
static int opener_of(const struct source_text *text, int line)
{
	if (text->is_fortran)
		return text->lines[line].block;
	int opener = text->lines[line].indent ? line - 1 : 0;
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

// Whether the line goes on with a condition that `opener` began, which in C is indented too.
static bool continues_condition(const struct source_text *text, int opener, int line)
{
	int open = 0;
	for (int number = opener; !text->is_fortran && number < line; number++) {
		for (const char *at = text->lines[number].code; *at; at++)
			open += (*at == '(') - (*at == ')');
		if (open <= 0 && *text->lines[number].code)
			break;
	}
	return open > 0;
}

// The next line whose test decides whether this one runs, or 0: an earlier branch of the same `if`,
// or one around it.
static int guard_of(const struct source_text *text, int line)
{
	int opener = opener_of(text, line);
	for (int other = line - 1; is_else(&text->lines[line]) && other > opener; other--)
		if (opens_branch(text, other) && opener_of(text, other) == opener)
			return other;
	while (opener && (!opens_branch(text, opener) || continues_condition(text, opener, line)))
		opener = opener_of(text, opener);
	return opener;
}

static bool is_inside(const struct profile *profile, int loop, int outer)
{
	while (loop != outer && loop != NONE)
		loop = loop_at(profile, loop)->parent;
	return loop == outer;
}

// The last of the guard's busiest instructions in the function, or NULL.
static const struct executed *test_of(const GArray *all, int guard, int function)
{
	const struct executed *test = NULL, key = {.line = guard, .function = function};
	for (guint i = count_leading(struct executed, all, by_line(item, &key) < 0);
	     i < all->len && !by_line(&g_array_index(all, struct executed, i), &key); i++) {
		const struct executed *other = &g_array_index(all, struct executed, i);
		if (!test || other->runs > test->runs ||
		    (other->runs == test->runs && other->address > test->address))
			test = other;
	}
	return test;
}

static bool is_hoisted_over(const struct profile *profile, const struct executed *instruction,
			    const struct executed *test)
{
	return !is_inside(profile, instruction->loop, test->loop) ||
	       (instruction->loop == test->loop && instruction->runs >= test->runs &&
		instruction->address < test->address);
}

// `all` has the instructions of one file.
static void mark_hoisted(const struct profile *profile, int file, GArray *all, bool *is_hoisted)
{
	g_autoptr(SourceText) text = source_scan(source_file_at(profile, file));
	if (!text)
		return;
	for_each (struct executed, instruction, all)
		instruction->line = statement_first(text, instruction->line);
	g_array_sort(all, by_line);
	const struct executed *first = (struct executed *)all->data, *last = first + all->len;
	// Each turn takes the instructions of one statement in one function.
	for (const struct executed *end = first; first < last; first = end) {
		while (end < last && !by_line(first, end))
			end++;
		if (first->line < 1 || first->line > text->line_count)
			continue;
		for (int guard = first->line; (guard = guard_of(text, guard));) {
			const struct executed *test = test_of(all, guard, first->function);
			for (const struct executed *own = first; test && own < end; own++)
				is_hoisted[own->location] |= is_hoisted_over(profile, own, test);
		}
	}
}

static void find_hoisted(const struct profile *profile, bool *is_hoisted)
{
	int files = profile_count(profile, TABLE_FILES);
	g_autoptr(GPtrArray) by_file =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	for (int file = 0; file < files; file++)
		g_ptr_array_add(by_file, g_array_new(FALSE, FALSE, sizeof(struct executed)));
	for_each_row (row, profile, VIEW_ADDRESSES) {
		const struct frame *frame = frame_of(profile, row);
		if (!frame)
			continue;
		const struct location *location = location_at(profile, row->key.location);
		struct executed executed = {
			frame->line,       row->key.function,
			location->loop,    row->key.location,
			location->address, work_unpack(row->work).of[WORK_EXECUTIONS]};
		g_array_append_val(by_file->pdata[frame->file], executed);
	}
	for (int file = 0; file < files; file++)
		if (((GArray *)by_file->pdata[file])->len)
			mark_hoisted(profile, file, by_file->pdata[file], is_hoisted);
}

void lines_leave_out_hoisted(struct profile *profile, bool *is_hoisted)
{
	if (!run_of(profile)->counting)
		return;
	find_hoisted(profile, is_hoisted);
	g_auto(Interner) lines = {0}; // to indexes into `most`
	g_autoptr(GArray) most = g_array_new(FALSE, TRUE, sizeof(int64_t));
	for_each_row (row, profile, VIEW_ADDRESSES) {
		const struct frame *frame = frame_of(profile, row);
		if (!frame)
			continue;
		int *id = INTERNED(&lines, frame->function, frame->file, frame->line);
		if (*id == NONE)
			*id = (int)g_array_set_size(most, most->len + 1)->len - 1;
		int64_t *runs = &g_array_index(most, int64_t, *id);
		if (!is_hoisted[row->key.location])
			*runs = MAX(*runs, work_unpack(row->work).of[WORK_EXECUTIONS]);
	}
	for_each (struct row, row, profile->tables[TABLE_ROWS]) {
		if (row->key.view != VIEW_LINES)
			continue;
		int id = *INTERNED(&lines, row->key.function, row->key.file, row->key.line);
		struct work work = work_unpack(row->work);
		if (id == NONE || work.of[WORK_EXECUTIONS] <= g_array_index(most, int64_t, id))
			continue;
		work.of[WORK_EXECUTIONS] = g_array_index(most, int64_t, id);
		g_bytes_unref(row->work);
		row->work = work_pack(&work);
	}
}
