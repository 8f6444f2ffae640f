#include "aggregate/counted/executed.h"

void executed_init(struct executed *executed, struct places *places)
{
	*executed = (struct executed){
		.places = places,
		.instructions = g_array_new(FALSE, FALSE, sizeof(struct executed_instruction))};
}

void executed_deinit(struct executed *executed)
{
	g_array_unref(executed->instructions);
	interner_deinit(&executed->starts);
	interner_deinit(&executed->branch_ends);
}

int executed_find(struct executed *executed, int module, uint64_t address)
{
	return *INTERNED(&executed->starts, module, address);
}

static int decode(struct executed *executed, int module, uint64_t address)
{
	int *index = INTERNED(&executed->starts, module, address);
	struct binary *binary = places_module_source(executed->places, module)->binary;
	struct executed_instruction found = {
		.address = address, .module = module, .next = NONE, .location = NONE};
	if (*index != NONE || !binary_operation(binary, address, &found.operation))
		return *index;
	found.symbol = binary_symbol(binary, address);
	*index = (int)executed->instructions->len;
	g_array_append_val(executed->instructions, found);
	if (found.operation.is_branch)
		*INTERNED(&executed->branch_ends, module, address + found.operation.size) = *index;
	return *index;
}

static void add_block(struct executed *executed, int module, const struct raw_code_block *block)
{
	int64_t count = (int64_t)block->count;
	uint64_t address = block->address;
	for (int index = NONE; address < block->address + block->size;) {
		int last = index;
		index = last == NONE ? NONE : executed_at(executed, last)->next;
		if (index == NONE)
			index = decode(executed, module, address);
		if (index == NONE) {
			executed->undecoded++;
			return;
		}
		if (last != NONE)
			executed_at(executed, last)->next = index;
		struct executed_instruction *instruction = executed_at(executed, index);
		if (block->kind != RAW_BLOCK_REPEATS)
			instruction->runs = amount_sum(instruction->runs, count, 1);
		else if (instruction->operation.repeats)
			instruction->repeats = amount_sum(instruction->repeats, count, 1);
		address += instruction->operation.size;
	}
}

void executed_add(struct executed *executed, const struct raw_thread *thread, const int *modules)
{
	for_each (const struct raw_code_block, block, thread->blocks)
		if (block->count && modules[block->module] != NONE)
			add_block(executed, modules[block->module], block);
	// Only now are all branches known.
	for_each (const struct raw_code_block, block, thread->blocks) {
		if (block->kind != RAW_BLOCK_FALLS || !block->count)
			continue;
		int branch =
			*INTERNED(&executed->branch_ends, modules[block->module], block->address);
		if (branch != NONE)
			executed_at(executed, branch)->falls = amount_sum(
				executed_at(executed, branch)->falls, (int64_t)block->count, 1);
	}
}

void executed_reset(struct executed *executed)
{
	for_each (struct executed_instruction, instruction, executed->instructions)
		instruction->runs = instruction->falls = instruction->repeats = 0;
}

int64_t executed_taken(const struct executed_instruction *instruction)
{
	return MAX(instruction->runs - instruction->falls, 0);
}

struct work operation_work(const struct operation *operation)
{
	int flops = operation->flops;
	return (struct work){{[WORK_INSTRUCTIONS] = 1,
			      [WORK_LOADED] = operation->repeats ? 0 : operation->loaded,
			      [WORK_STORED] = operation->repeats ? 0 : operation->stored,
			      [WORK_FLOPS] = flops,
			      [WORK_DOUBLE_FLOPS] = operation->precision == 64 ? flops : 0,
			      [WORK_SINGLE_FLOPS] = operation->precision == 32 ? flops : 0,
			      [WORK_FLOPS_128] = operation->vector_bits == 128 ? flops : 0,
			      [WORK_FLOPS_256] = operation->vector_bits == 256 ? flops : 0,
			      [WORK_FLOPS_512] = operation->vector_bits == 512 ? flops : 0,
			      [WORK_DIVIDES] = operation->divides,
			      [WORK_ROOTS] = operation->roots}};
}

struct work executed_repeats(const struct executed_instruction *instruction)
{
	return (struct work){
		{[WORK_LOADED] = amount_sum(0, instruction->operation.loaded, instruction->repeats),
		 [WORK_STORED] =
			 amount_sum(0, instruction->operation.stored, instruction->repeats)}};
}
