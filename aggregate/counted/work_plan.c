#include "aggregate/counted/work_plan.h"

#include "aggregate/counted/work_terms.h"

// Functions are kept in detail, the weightiest first, while their instructions fit a limit. The
// small one, for the user's functions of little weight, takes in all of a small program.
enum {
	MOST_INSTRUCTIONS = 50000,
	MOST_LIGHT_INSTRUCTIONS = 3000
};
static const double LEAST_WEIGHT = 0.0005;

struct candidate {
	int function, instructions;
	double amounts[3]; // time, instructions and flops
	double weight;     // its largest share of one of them
};

DEFINE_ORDER(by_function, struct candidate, item->function)
DEFINE_ORDER_THEN(by_weight, struct candidate, -item->weight, by_function)

static GArray *rank_functions(const struct work_plan *plan)
{
	const struct profile *profile = plan->executed->places->profile;
	int count = profile_count(profile, TABLE_FUNCTIONS);
	GArray *ranking =
		g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct candidate)), count);
	struct candidate *all = (struct candidate *)ranking->data;
	for_each_row (row, profile, VIEW_FUNCTIONS)
		all[row->key.function].amounts[0] = row->time.self;
	for (int i = 0; i < plan->instructions; i++) {
		const struct executed_instruction *instruction = executed_at(plan->executed, i);
		struct candidate *candidate = &all[plan->functions[i]];
		candidate->instructions++;
		candidate->amounts[1] += (double)instruction->runs;
		candidate->amounts[2] += (double)instruction->runs * instruction->operation.flops;
	}
	for (size_t kind = 0; kind < G_N_ELEMENTS(all->amounts); kind++) {
		double total = 0;
		for (int id = 0; id < count; id++)
			total += all[id].amounts[kind];
		for (int id = 0; id < count; id++) {
			all[id].function = id;
			all[id].weight =
				MAX(all[id].weight, total > 0 ? all[id].amounts[kind] / total : 0);
		}
	}
	g_array_sort(ranking, by_weight);
	return ranking;
}

static void locate_instructions(const struct work_plan *plan)
{
	struct places *places = plan->executed->places;
	g_autoptr(GArray) ranking = rank_functions(plan);
	g_autofree bool *in_detail = g_new0(bool, ranking->len + 1);
	for (guint i = 0, kept = 0; i < ranking->len; i++) {
		const struct candidate *candidate = &g_array_index(ranking, struct candidate, i);
		guint limit = candidate->weight >= LEAST_WEIGHT ? MOST_INSTRUCTIONS
			      : function_is_users(places->profile, candidate->function)
				      ? MOST_LIGHT_INSTRUCTIONS
				      : 0;
		in_detail[candidate->function] = !i || kept + candidate->instructions <= limit;
		if (in_detail[candidate->function])
			kept += candidate->instructions;
	}
	for (int i = 0; i < plan->instructions; i++) {
		struct executed_instruction *instruction = executed_at(plan->executed, i);
		if (!in_detail[plan->functions[i]])
			continue;
		instruction->location =
			places_code(places, instruction->module, instruction->address);
		struct location *location = location_at(places->profile, instruction->location);
		struct work once = operation_work(&instruction->operation);
		g_bytes_unref(location->work);
		location->work = work_pack(&once);
	}
}

void work_plan_init(struct work_plan *plan, struct executed *executed)
{
	int count = (int)executed->instructions->len;
	*plan = (struct work_plan){executed, count, g_new0(int, count + 1), NULL};
	for (int i = 0; i < count; i++) {
		const struct executed_instruction *instruction = executed_at(executed, i);
		plan->functions[i] =
			i && instruction->symbol == instruction[-1].symbol
				? plan->functions[i - 1]
				: places_function(executed->places, instruction->module,
						  instruction->symbol);
	}
	locate_instructions(plan);
	plan->terms = work_terms_find(executed, plan->functions);
}

void work_plan_deinit(struct work_plan *plan)
{
	g_free(plan->functions);
	g_array_unref(plan->terms);
}

void work_plan_apply(const struct work_plan *plan, struct work_list *list)
{
	struct places *places = plan->executed->places;
	int functions = profile_count(places->profile, TABLE_FUNCTIONS);
	g_autofree struct work *wholes = g_new0(struct work, functions + 1);
	for (int i = 0; i < plan->instructions; i++) {
		const struct executed_instruction *instruction = executed_at(plan->executed, i);
		if (!instruction->runs)
			continue;
		struct work work = executed_repeats(instruction);
		if (instruction->location == NONE) {
			struct work once = operation_work(&instruction->operation);
			work_add_times(&work, &once, instruction->runs);
			work_add(&wholes[plan->functions[i]], &work);
		} else {
			work.of[WORK_EXECUTIONS] = instruction->runs;
			work_list_append(list, instruction->location, &work);
		}
	}
	for (int id = 0; id < functions; id++)
		if (wholes[id].of[WORK_INSTRUCTIONS])
			work_list_append(list, places_whole(places, id), &wholes[id]);
	work_terms_apply(plan->terms, plan->executed, list);
}
