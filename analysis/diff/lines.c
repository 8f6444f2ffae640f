#include "analysis/diff/lines.h"

#include "analysis/diff/costs.h"
#include "analysis/diff/identities.h"
#include "profile/sources.h"

#include <string.h>

enum {
	CONTEXT = 2,      // lines shown after the last with a cost
	MOST_LINES = 3000 // aligning takes the square of this
};

// The function on one side, from its first line to a little after its last that has a cost.
struct excerpt {
	char **source;
	int first, count;
	struct line_cost {
		double seconds, instructions;
	} costs[MOST_LINES];
};

static void add_run(struct comparison *comparison, guint run, const struct unit *unit,
		    struct excerpt *excerpt)
{
	const struct compared_run *compared = comparison_run(comparison, run);
	const struct profile *profile = compared->profile;
	int runs = comparison_run_count(comparison, compared->side), counted = 0;
	for (guint other = 0; other < comparison->runs->len; other++)
		counted += comparison_run(comparison, other)->side == compared->side &&
			   unit->costs[other].instructions >= 0;
	for_each_row (row, profile, VIEW_ADDRESSES) {
		const struct frame *frame = identify_frame(comparison, run, row->key.location);
		if (frame->file == NONE ||
		    identify_function(comparison, run, frame->function) != unit)
			continue;
		const struct function *function = function_at(profile, frame->function);
		if (!excerpt->first && function->file != NONE && function->line > 0) {
			GBytes *text = source_file_at(profile, function->file)->text;
			excerpt->first = function->line;
			excerpt->source = text ? source_split(text) : NULL;
		}
		int64_t index = (int64_t)frame->line - excerpt->first;
		if (frame->file != function->file || !excerpt->first || index < 0 ||
		    index >= MOST_LINES - CONTEXT)
			continue;
		struct unit_cost cost = cost_of_row(profile, row);
		excerpt->costs[index].seconds += cost.seconds / runs;
		if (unit->costs[run].instructions >= 0)
			excerpt->costs[index].instructions += cost.instructions / counted;
		excerpt->count = MAX(excerpt->count, (int)index + 1 + CONTEXT);
	}
}

static const char *text_at(const struct excerpt *excerpt, int index)
{
	return excerpt->source ? excerpt->source[excerpt->first - 1 + index] : NULL;
}

static bool is_same(const struct excerpt *sides, int a, int b)
{
	return sides[0].source && sides[1].source
		       ? !strcmp(text_at(&sides[0], a), text_at(&sides[1], b))
		       : a == b;
}

static void append_line(GArray *lines, const struct excerpt *sides, int a, int b)
{
	struct compared_line line = {0};
	for (int side = 0, index = a; side < 2; side++, index = b) {
		if (index == NONE)
			continue;
		line.numbers[side] = sides[side].first + index;
		line.seconds[side] = sides[side].costs[index].seconds;
		line.instructions[side] = sides[side].costs[index].instructions;
		if (!line.text)
			line.text = g_strdup(text_at(&sides[side], index));
	}
	g_array_append_val(lines, line);
}

// By the longest sequence of lines that both have, as the source may have been edited in between.
static void align(GArray *lines, const struct excerpt *sides)
{
	int rows = sides[0].count, columns = sides[1].count;
	g_autofree uint16_t *common = g_new0(uint16_t, (size_t)(rows + 1) * (columns + 1));
#define COMMON(a, b) common[(size_t)(a) * (columns + 1) + (b)]
	for (int a = rows; a--;)
		for (int b = columns; b--;)
			COMMON(a, b) = is_same(sides, a, b)
					       ? COMMON(a + 1, b + 1) + 1
					       : MAX(COMMON(a + 1, b), COMMON(a, b + 1));
	for (int a = 0, b = 0; a < rows || b < columns;)
		if (a < rows && b < columns && is_same(sides, a, b))
			append_line(lines, sides, a++, b++);
		else if (b == columns || (a < rows && COMMON(a + 1, b) >= COMMON(a, b + 1)))
			append_line(lines, sides, a++, NONE);
		else
			append_line(lines, sides, NONE, b++);
#undef COMMON
}

static void line_clear(void *line)
{
	g_free(((struct compared_line *)line)->text);
}

GArray *compare_lines(struct comparison *comparison, const struct unit *function)
{
	g_autofree struct excerpt *sides = g_new0(struct excerpt, 2);
	for (guint run = 0; run < comparison->runs->len; run++)
		add_run(comparison, run, function, &sides[comparison_run(comparison, run)->side]);
	// Both sides show as many lines, or a line without a cost would look as if one side lacked
	// it.
	int longest = MAX(sides[0].count, sides[1].count);
	for (int side = 0; side < 2; side++) {
		struct excerpt *own = &sides[side];
		int room = own->source ? (int)g_strv_length(own->source) - own->first + 1 : 0;
		if (room < own->count - CONTEXT) // the source is not the one that was compiled
			g_clear_pointer(&own->source, g_strfreev);
		if (own->first)
			own->count = own->source ? MIN(longest, room) : longest;
	}
	GArray *lines = g_array_new(FALSE, TRUE, sizeof(struct compared_line));
	g_array_set_clear_func(lines, line_clear);
	align(lines, sides);
	for (guint last = lines->len; last--;) {
		const struct compared_line *line =
			&g_array_index(lines, struct compared_line, last);
		if ((line->numbers[0] && line->numbers[1]) ||
		    line->seconds[0] + line->seconds[1] + line->instructions[0] +
				    line->instructions[1] >
			    0)
			break;
		g_array_set_size(lines, last);
	}
	g_strfreev(sides[0].source);
	g_strfreev(sides[1].source);
	return lines;
}
