#include "report/annotate/disassembly.h"

#include "analysis/wording.h"
#include "report/annotate/listing.h"
#include "report/text.h"

enum {
	CONTEXT = 6,
	LONGEST_INSTRUCTION = 15
};

static int by_address(const void *a, const void *b)
{
	int64_t left = (*(struct instruction *const *)a)->address,
		right = (*(struct instruction *const *)b)->address;
	return (left > right) - (left < right);
}

// A call's address is inside its instruction, so find the last one that starts at or before it.
static int find_instruction(const GPtrArray *code, int64_t address)
{
	int low = 0, high = (int)code->len;
	while (low < high) {
		int middle = low + (high - low) / 2;
		if (((struct instruction *)code->pdata[middle])->address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low && (uint64_t)address - (uint64_t)((struct instruction *)code->pdata[low - 1])
						       ->address <
				       LONGEST_INSTRUCTION
		       ? low - 1
		       : NONE;
}

static struct cost *costs_of(const struct profile *profile, int function, const GPtrArray *code)
{
	struct cost *costs = g_new0(struct cost, code->len);
	for_each (const struct row, row, profile->tables[TABLE_ROWS]) {
		if (row->key.view != VIEW_ADDRESSES || row->key.function != function)
			continue;
		int index =
			find_instruction(code, location_at(profile, row->key.location)->address);
		if (index != NONE)
			cost_add(&costs[index], profile, row, true);
	}
	return costs;
}

static bool is_near_cost(const struct cost *costs, guint count, guint index)
{
	for (guint other = index > CONTEXT ? index - CONTEXT : 0;
	     other < MIN(index + CONTEXT + 1, count); other++)
		if (costs[other].total_s > 0)
			return true;
	return false;
}

static void print_instruction(FILE *out, const struct report *report,
			      const struct instruction *instruction, const struct cost *cost,
			      bool new_line)
{
	enum {
		PLACE_COLUMN = 76,
		DEEPEST = 6
	};
	g_autofree char *margin = margin_text(report, cost),
			*bars = g_strnfill(MIN(instruction->loop_depth, DEEPEST), '|');
	g_autofree char *line = g_strdup_printf("%s %8" G_GINT64_MODIFIER "x %s %s", margin,
						instruction->address, bars, instruction->text);
	g_autofree char *place =
		new_line && instruction->file != NONE
			? frame_place(report->profile,
				      &(struct frame){instruction->function, instruction->file,
						      instruction->line})
			: NULL;
	g_autofree char *whole =
		place ? g_strdup_printf("%-*s  %s", PLACE_COLUMN, line, place) : g_strdup(line);
	g_autofree char *safe = text_printable(whole), *fitted = text_cut(safe, line_width(margin));
	if (report_percent(report, cost->self_s) >= HOT_PERCENT)
		text_heading(out, fitted);
	else
		fprintf(out, "%s\n", fitted);
}

void disassembly_print(FILE *out, const struct report *report, int function, bool whole)
{
	const struct profile *profile = report->profile;
	g_autoptr(GPtrArray) code = g_ptr_array_new();
	for (int id = 0; id < profile_count(profile, TABLE_INSTRUCTIONS); id++)
		if (instruction_at(profile, id)->function == function)
			g_ptr_array_add(code, instruction_at(profile, id));
	if (!run_of(profile)->decoded) {
		text_paragraph(out, "", "No machine code: disassembly needs an x86-64 program.");
		return;
	}
	if (!code->len) {
		text_paragraph(
			out, "",
			"No machine code: it is kept for the 50 hottest functions with 0.1%% of "
			"the time or more of their own. Inlined code is listed with its caller.");
		return;
	}
	g_ptr_array_sort(code, by_address);
	g_autofree struct cost *costs = costs_of(profile, function, code);
	g_autofree char *heading = margin_heading(report);
	fprintf(out, "%s  Address  Instruction (| for each loop around it)\n", heading);
	const struct instruction *before = NULL;
	for (guint i = 0; i < code->len; i++) {
		const struct instruction *instruction = code->pdata[i];
		bool shown = whole || is_near_cost(costs, code->len, i);
		if (shown)
			print_instruction(out, report, instruction, &costs[i],
					  !before || before->file != instruction->file ||
						  before->line != instruction->line);
		else if (before)
			fprintf(out, "%*s\n", text_width(heading) + 9, "...");
		before = shown ? instruction : NULL;
	}
}
