#include "aggregate/openmp/import.h"

#include "profile/construct_values.h"
#include "profile/values.h"

#include <string.h>

int openmp_context(struct places *places, int parent, enum raw_construct_kind kind, int region)
{
	return places_context(
		places, parent,
		places_named(places, FUNCTION_OPENMP, construct_function_name(kind), NULL), region);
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

int openmp_location(struct thread_import *import, const struct raw_construct *construct)
{
	return places_code(import->places, process_module(import->process, construct->module),
			   construct->address);
}

static int context_of(struct thread_import *import, const struct stacks *stacks, guint index)
{
	const struct raw_construct *construct = raw_construct_at(import->raw, index);
	int region = process_region(import->process, construct->region), caller = NONE;
	if (stacks[index].is_seen)
		return stacks[index].context;
	if (construct->kind != RAW_OMP_IDLE)
		caller = import_bare_context(import, openmp_location(import, construct), region);
	return openmp_context(import->places, caller, construct->kind, region);
}

static void add_construct(struct thread_import *import, const struct stacks *stacks, guint index,
			  GByteArray *packed)
{
	const struct raw_construct *construct = raw_construct_at(import->raw, index);
	double lost_ns = raw_construct_lost_ns(construct);
	if (construct->kind == RAW_OMP_IDLE)
		return;
	struct construct_value value = {
		construct->kind, openmp_location(import, construct), .holder = NONE,
		.context = NONE, .region = process_region(import->process, construct->region)};
	if (construct->holder_module)
		value.holder = places_code(
			import->places, process_module(import->process, construct->holder_module),
			construct->holder_address);
	if (lost_ns > 0 || construct->is_open)
		value.context = context_of(import, stacks, index);
	memcpy(value.totals, construct->totals, sizeof value.totals);
	memcpy(value.lost_ns, construct->lost_ns, sizeof value.lost_ns);
	blob_append(packed, &construct_value_format, &value, NULL);
	if (stacks[index].ns == 0)
		values_add_time(import->result.values, value.context, lost_ns);
	if (construct->is_open && import->raw->alive) {
		import->result.thread.last_context = value.context;
		import->result.thread.unseen_s = 0;
		import->is_in_construct = true;
	}
}

void openmp_import(struct thread_import *import)
{
	const struct raw_thread *raw = import->raw;
	if (!raw->constructs->len)
		return;
	g_autofree struct stacks *stacks = g_new0(struct stacks, raw->constructs->len);
	for (guint i = 1; i < raw->nodes->len; i++) {
		const struct raw_node *stack = weighed_stack(raw, i);
		if (stack)
			stacks_add(&stacks[stack->which], import->nodes[i].context,
				   (double)raw_node_at(raw, i)->value);
	}
	for (guint i = 1; i < raw->nodes->len; i++) {
		const struct raw_node *node = raw_node_at(raw, i), *stack = weighed_stack(raw, i);
		const struct raw_node *own =
			node->kind == RAW_CELL ? raw_node_at(raw, node->parent) : node;
		if (own->kind >= RAW_OPENMP && !own->parent)
			import->nodes[i].context = context_of(import, stacks, own->which);
		if (stack && node->value &&
		    raw_construct_at(raw, stack->which)->kind != RAW_OMP_IDLE)
			values_add_time(import->result.values, import->nodes[i].context,
					raw_construct_lost_ns(raw_construct_at(raw, stack->which)) *
						(double)node->value / stacks[stack->which].ns);
	}
	GByteArray *packed = g_byte_array_new();
	for (guint i = 0; i < raw->constructs->len; i++)
		add_construct(import, stacks, i, packed);
	import->result.blobs.openmp = blob_finish(packed);
}
