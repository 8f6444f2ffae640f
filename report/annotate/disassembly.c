#include "report/annotate/disassembly.h"

#include "analysis/wording.h"
#include "report/annotate/listing.h"
#include "report/text.h"

enum {
	CONTEXT = 6,
	LONGEST_INSTRUCTION = 15
};

DEFINE_ORDER(by_address, struct instruction, item->address)

// A call's address is inside its instruction, so find the last one that starts at or before it.
static int find_instruction(const GArray *code, int64_t address)
{
	int last = (int)count_leading(struct instruction, code, item->address <= address) - 1;
	if (last == NONE)
		return NONE;
	uint64_t start = g_array_index(code, struct instruction, last).address;
	return (uint64_t)address - start < LONGEST_INSTRUCTION ? last : NONE;
}

static struct cost *costs_of(const struct profile *profile, int function, const GArray *code)
{
	struct cost *costs = g_new0(struct cost, code->len);
	for_each_row (row, profile, VIEW_ADDRESSES) {
		if (row->key.function != function)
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

static void add_instruction(GArray *listing, const struct report *report,
			    const struct instruction *instruction, const struct cost *cost,
			    bool new_line)
{
	enum {
		PLACE_COLUMN = 42,
		DEEPEST = 6
	};
	g_autofree char *address = g_strdup_printf("%" G_GINT64_MODIFIER "x", instruction->address),
			*bars = g_strnfill(MIN(instruction->loop_depth, DEEPEST), '|'),
			*code = g_strdup_printf("%s %s", bars, instruction->text);
	g_autofree char *place =
		new_line && instruction->file != NONE
			? frame_place(report->profile,
				      &(struct frame){instruction->function, instruction->file,
						      instruction->line})
			: NULL;
	g_autofree char *whole =
		place ? g_strdup_printf("%-*s  %s", PLACE_COLUMN, code, place) : g_strdup(code);
	g_autofree char *safe = text_printable(whole);
	listing_add(listing, report, cost, address, safe);
}

void disassembly_print(FILE *out, const struct report *report, int function, bool whole)
{
	const struct profile *profile = report->profile;
	g_autoptr(GArray) code = g_array_new(FALSE, FALSE, sizeof(struct instruction));
	for_each (const struct instruction, instruction, profile->tables[TABLE_INSTRUCTIONS])
		if (instruction->function == function)
			g_array_append_val(code, *instruction);
	if (!code->len) {
		text_paragraph(
			out, "",
			"No machine code: it is kept for the 50 hottest functions with 0.1%% of "
			"the time or more of their own. Inlined code is listed with its caller.");
		return;
	}
	g_array_sort(code, by_address);
	g_autofree struct cost *costs = costs_of(profile, function, code);
	g_autoptr(GArray) listing = listing_create();
	const struct instruction *before = NULL;
	for (guint i = 0; i < code->len; i++) {
		const struct instruction *instruction = &g_array_index(code, struct instruction, i);
		bool shown = whole || is_near_cost(costs, code->len, i);
		if (shown)
			add_instruction(listing, report, instruction, &costs[i],
					!before || before->file != instruction->file ||
						before->line != instruction->line);
		else if (before)
			listing_add_gap(listing);
		before = shown ? instruction : NULL;
	}
	listing_print(out, report, listing, "Address", " ",
		      "Instruction (| for each loop around it)");
}
