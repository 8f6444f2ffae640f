#include "aggregate/places/call_lines.h"

#include "symbolize/source/scanner.h"

#include <string.h>

// One call instruction to the same subroutine, from the same routine.
struct machine_call {
	int line;
	int next_line; // the first other line in the code that runs straight on after it, or 0
	bool is_site;
};

// One call statement.
struct fortran_call {
	int line, last_line;
	int block_line, block_end; // the innermost block around the statement; else the routine
	bool in_select;
};

#define INSTRUCTION(code, i) (&g_array_index(code, struct code_instruction, i))
#define STATEMENT(calls, i) (&g_array_index(calls, struct fortran_call, i))

static const struct routine *routine_at(struct binary *binary, uint64_t address)
{
	struct code_place place = binary_resolve(binary, address);
	return &place.frames[place.frame_count - 1].routine;
}

static int next_line(const GArray *code, guint call)
{
	for (guint i = call + 1; i < code->len && !strchr(INSTRUCTION(code, i)->text, '<'); i++) {
		if (INSTRUCTION(code, i)->line != INSTRUCTION(code, call)->line)
			return INSTRUCTION(code, i)->line;
		if (INSTRUCTION(code, i)->text[0] == 'j')
			break;
	}
	return 0;
}

static GArray *find_machine_calls(struct binary *binary, uint64_t site)
{
	GArray *calls = g_array_new(FALSE, FALSE, sizeof(struct machine_call));
	g_autoptr(GArray) code = binary_disassemble(binary, binary_resolve(binary, site).symbol);
	guint at = 0;
	while (at + 1 < code->len && INSTRUCTION(code, at + 1)->address <= site)
		at++;
	const char *target = code->len ? strchr(INSTRUCTION(code, at)->text, '<') : NULL;
	for (guint i = 0; target && i < code->len; i++)
		if (g_str_has_suffix(INSTRUCTION(code, i)->text, target) &&
		    routine_at(binary, INSTRUCTION(code, i)->address)->line ==
			    routine_at(binary, site)->line)
			g_array_append_vals(calls,
					    &(struct machine_call){INSTRUCTION(code, i)->line,
								   next_line(code, i), i == at},
					    1);
	return calls;
}

// The statements that call `name`, in the routine that starts at line `first`.
static GArray *find_statements(const struct source_text *text, int first, const char *name)
{
	GArray *calls = g_array_new(FALSE, FALSE, sizeof(struct fortran_call));
	g_autofree char *call = g_strconcat("call", name, "(", NULL);
	int end = first + 1;
	while (end <= text->line_count && text->lines[end].kind != LINE_ROUTINE_END)
		end++;
	for (int number = first + 1; number < end; number++) {
		const struct source_line *line = &text->lines[number],
					 *block = &text->lines[line->block];
		struct fortran_call found = {number, line->last_line, MAX(line->block, first),
					     line->block ? block->block_end : end,
					     block->kind == LINE_SELECT};
		if (strcasestr(line->code, call))
			g_array_append_val(calls, found);
	}
	return calls;
}

static bool holds(const struct fortran_call *statement, int line)
{
	return line >= statement->line && line <= statement->last_line;
}

static bool is_claimed(const struct fortran_call *statement, const GArray *machine)
{
	for_each (const struct machine_call, call, machine)
		if (holds(statement, call->line))
			return true;
	return false;
}

// The statements that could have been given `line`: the one that is there, and those without a
// call of their own in the innermost block around it that has any.
static GArray *find_candidates(const GArray *statements, const GArray *machine, int line)
{
	int block = 0;
	for_each (const struct fortran_call, statement, statements)
		if (!is_claimed(statement, machine) && statement->block_line <= line &&
		    line <= statement->block_end)
			block = MAX(block, statement->block_line);
	GArray *candidates = g_array_new(FALSE, FALSE, sizeof(struct fortran_call));
	for_each (const struct fortran_call, statement, statements)
		if (holds(statement, line) ||
		    (!is_claimed(statement, machine) && (!block || statement->block_line == block)))
			g_array_append_vals(candidates, statement, 1);
	return candidates;
}

static int choose_line(const GArray *statements, const GArray *machine, int line)
{
	g_autoptr(GArray) candidates = find_candidates(statements, machine, line);
	guint sharing = 0, position = 0;
	int follows = 0;
	for_each (const struct machine_call, call, machine) {
		if (call->is_site) {
			position = sharing;
			follows = call->next_line;
		}
		sharing += call->line == line;
	}
	for_each (const struct fortran_call, candidate, candidates)
		if (candidates->len == 1 || (sharing <= 1 && holds(candidate, line)))
			return candidate->line;
	if (!candidates->len)
		return line;
	// The cases of a select are laid out in any order, but other blocks keep the order
	// of their statements.
	if (!STATEMENT(candidates, 0)->in_select)
		return sharing == candidates->len ? STATEMENT(candidates, position)->line : line;
	for (guint i = candidates->len;
	     i-- > 0 && follows && follows <= STATEMENT(candidates, 0)->block_end;)
		if (STATEMENT(candidates, i)->line < follows)
			return STATEMENT(candidates, i)->line;
	return line;
}

void call_line_fix(struct places *places, int id, const char *name)
{
	struct profile *profile = places->profile;
	int *done = INTERNED(&places->names, TABLE_FRAMES, id);
	const struct location *location = location_at(profile, id);
	struct frame *frame = frame_at(profile, location_innermost_frame(location));
	const struct function *compiled =
		function_at(profile, frame_at(profile, location->first_frame)->function);
	const struct function *routine = function_at(profile, frame->function);
	if (*done != NONE || frame->file == NONE || frame->file != routine->file ||
	    compiled->compiler == NONE ||
	    !g_str_has_prefix(compiler_at(profile, compiled->compiler)->name, "gfortran"))
		return;
	*done = id;
	const struct source_file *file = places_source(places, frame->file, compiled->module);
	if (!file->text || file->problem)
		return;
	g_autoptr(SourceText) text = source_text_scan(file->path, file->text);
	g_autoptr(GArray) statements = find_statements(text, MAX(routine->line, 1), name);
	g_autoptr(GArray) machine =
		find_machine_calls(places_module_source(places, compiled->module)->binary,
				   (uint64_t)location->address);
	frame->line = choose_line(statements, machine, frame->line);
}
