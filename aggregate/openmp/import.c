#include "aggregate/openmp/import.h"

#include "profile/construct_values.h"
#include "profile/values.h"

#include <string.h>

// The stacks that were taken at one construct.
struct stacks {
	double ns, heaviest_ns;
	int context; // the heaviest
	bool is_seen;
};

struct import {
	struct places *places;
	const struct imported_process *process;
	const struct raw_thread *raw;
	struct imported_thread *result;
	struct stacks *stacks;
};

int openmp_context(struct places *places, int parent, enum raw_construct_kind kind, int region)
{
	return places_context(places, parent,
			      places_named(places, FUNCTION_OPENMP, construct_function_name(kind)),
			      region);
}

bool openmp_is_worker(const struct raw_thread *raw)
{
	for (guint i = 0; i < raw->constructs->len; i++)
		if (raw_construct_at(raw, i)->kind == RAW_OMP_IDLE)
			return true;
	return false;
}

static const struct raw_node *weighed_stack(const struct raw_thread *raw, guint index)
{
	const struct raw_node *cell = raw_node_at(raw, index),
			      *node = raw_node_at(raw, cell->parent);
	return cell->kind == RAW_CELL && cell->which == RAW_CALL_NS && node->kind >= RAW_OPENMP &&
			       node->parent
		       ? node
		       : NULL;
}

static void weigh_stacks(struct import *import)
{
	for (guint i = 1; i < import->raw->nodes->len; i++) {
		const struct raw_node *node = weighed_stack(import->raw, i);
		if (!node)
			continue;
		struct stacks *stacks = &import->stacks[node->which];
		double ns = (double)raw_node_at(import->raw, i)->value;
		if (!stacks->is_seen || ns > stacks->heaviest_ns)
			*stacks = (struct stacks){stacks->ns, ns, import->result->node_contexts[i],
						  true};
		stacks->ns += ns;
	}
}

static int location_of(struct places *places, const struct imported_process *process,
		       uint32_t module, uint64_t address)
{
	return places_code(places, module ? process->modules[module - 1] : NONE, address);
}

int openmp_location(struct places *places, const struct imported_process *process,
		    const struct raw_construct *construct)
{
	return location_of(places, process, construct->module, construct->address);
}

static int region_of(const struct import *import, const struct raw_construct *construct)
{
	return construct->region <= import->process->raw->regions->len
		       ? import->process->regions[construct->region]
		       : NONE;
}

static int context_of(struct import *import, guint index)
{
	const struct raw_construct *construct = raw_construct_at(import->raw, index);
	struct places *places = import->places;
	int region = region_of(import, construct);
	if (import->stacks[index].is_seen)
		return import->stacks[index].context;
	if (construct->kind == RAW_OMP_IDLE)
		return openmp_context(places, NONE, RAW_OMP_IDLE, region);
	int mark = places_context(places, NONE,
				  places_named(places, FUNCTION_MARK, MARK_INCOMPLETE), region);
	int site = openmp_location(import->places, import->process, construct);
	return openmp_context(places, places_context(places, mark, site, region), construct->kind,
			      region);
}

static void add_time(struct import *import, int context, double ns)
{
	if (amount_from(ns))
		values_append(import->result->values,
			      (struct value){context, METRIC_TIME, 0, amount_from(ns)});
}

static void add_construct(struct import *import, guint index, GByteArray *packed)
{
	const struct raw_construct *construct = raw_construct_at(import->raw, index);
	struct thread *thread = &import->result->thread;
	double lost_ns = raw_construct_lost_ns(construct);
	if (construct->kind == RAW_OMP_IDLE)
		return;
	struct construct_value value = {
		construct->kind, openmp_location(import->places, import->process, construct),
		construct->holder_module
			? location_of(import->places, import->process, construct->holder_module,
				      construct->holder_address)
			: NONE,
		lost_ns > 0 || construct->is_open ? context_of(import, index) : NONE,
		.region = region_of(import, construct)};
	memcpy(value.totals, construct->totals, sizeof value.totals);
	memcpy(value.lost_ns, construct->lost_ns, sizeof value.lost_ns);
	construct_values_append(packed, &value);
	if (import->stacks[index].ns == 0)
		add_time(import, value.context, lost_ns);
	if (construct->is_open && import->raw->alive) {
		thread->last_context = value.context;
		thread->unseen_s = 0;
	}
}

void openmp_import(struct places *places, const struct imported_process *process,
		   const struct raw_thread *raw, struct imported_thread *result)
{
	if (!raw->constructs->len)
		return;
	g_autofree struct stacks *stacks = g_new0(struct stacks, raw->constructs->len);
	struct import import = {places, process, raw, result, stacks};
	weigh_stacks(&import);
	for (guint i = 1; i < raw->nodes->len; i++) {
		const struct raw_node *node = raw_node_at(raw, i), *stack = weighed_stack(raw, i);
		const struct raw_node *own =
			node->kind == RAW_CELL ? raw_node_at(raw, node->parent) : node;
		if (own->kind >= RAW_OPENMP && !own->parent)
			result->node_contexts[i] = context_of(&import, own->which);
		// A construct's time is exact, and is shared among its stacks as far as they were
		// taken.
		if (stack && node->value &&
		    raw_construct_at(raw, stack->which)->kind != RAW_OMP_IDLE)
			add_time(&import, result->node_contexts[i],
				 raw_construct_lost_ns(raw_construct_at(raw, stack->which)) *
					 (double)node->value / stacks[stack->which].ns);
	}
	GByteArray *packed = g_byte_array_new();
	for (guint i = 0; i < raw->constructs->len; i++)
		add_construct(&import, i, packed);
	result->constructs = g_byte_array_free_to_bytes(packed);
}
