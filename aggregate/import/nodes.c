#include "aggregate/import/nodes.h"

#include "profile/call_kinds.h"
#include "profile/construct_values.h"
#include "symbolize/libraries.h"

static int named_context(struct thread_import *import, int parent, enum function_kind kind,
			 const char *name, const char *detail, int region)
{
	return places_context(import->places, parent,
			      places_named(import->places, kind, name, detail), region);
}

int import_state_context(struct thread_import *import, enum state state, int region)
{
	return named_context(import, NONE, FUNCTION_STATE, state_names[state], NULL, region);
}

int import_call_context(struct thread_import *import, int caller, const struct raw_site *site,
			uint32_t file)
{
	return named_context(import, caller, time_kinds[call_type_of(site->name).time].function,
			     site->name, file ? import->process->raw->files->pdata[file - 1] : NULL,
			     process_region(import->process, site->region));
}

int import_activity_context(struct thread_import *import, uint32_t node, enum raw_activity activity)
{
	static const enum state states[] = {[RAW_IN_KERNEL] = STATE_KERNEL,
					    [RAW_WITHOUT_CPU] = STATE_NO_CPU,
					    [RAW_BLOCKED] = STATE_BLOCKED};
	return raw_node_at(import->raw, node)->reason
		       ? import->nodes[node].context
		       : import_state_context(import, states[activity], import->nodes[node].region);
}

static int mark_context(struct thread_import *import, int parent, enum raw_mark mark, int region)
{
	return named_context(import, parent, FUNCTION_MARK,
			     mark == RAW_MARK_TRUNCATED ? "[truncated stack]" : MARK_INCOMPLETE,
			     NULL, region);
}

int import_bare_context(struct thread_import *import, int location, int region)
{
	return places_context(import->places,
			      mark_context(import, NONE, RAW_MARK_INCOMPLETE, region), location,
			      region);
}

// The node's context, or "omp runtime" below it.
static int code_context(struct thread_import *import, const struct placed_node *placed)
{
	if (!placed->is_runtime)
		return placed->context;
	return named_context(import, placed->context, FUNCTION_OPENMP,
			     construct_function_name(RAW_OMP_RUNTIME), NULL, placed->region);
}

int import_sample_context(struct thread_import *import, const struct placed_node *placed)
{
	int context = code_context(import, placed);
	if (placed->is_profiler || context == NONE)
		return import_state_context(import, STATE_PROFILER, placed->region);
	return context;
}

static void place_construct(struct thread_import *import, const struct raw_node *node,
			    struct placed_node *placed)
{
	const char *name =
		node->kind == RAW_OPENMP_ALONE
			? OPENMP_ALONE
			: construct_function_name(raw_construct_at(import->raw, node->which)->kind);
	placed->opened = placed->context =
		named_context(import, placed->context, FUNCTION_OPENMP, name, NULL, placed->region);
	placed->is_profiler = placed->is_runtime = false;
	placed->is_starting = true;
	placed->is_in_team = true;
	placed->is_untimed = false;
}

// For its own needs the runtime calls only the C library and the dynamic linker.
static bool is_call_of_body(const struct profile *profile, int caller, int callee)
{
	return callee != caller && callee != NONE && module_is_openmp(profile, caller) &&
	       !module_is_c_library(profile, callee) &&
	       !g_str_has_prefix(module_at(profile, callee)->name, "ld-");
}

static void place_frame(struct thread_import *import, const struct raw_node *node,
			struct placed_node *placed)
{
	const struct profile *profile = import->places->profile;
	int module = process_module(import->process, node->which);
	bool is_system = module != NONE && module_at(profile, module)->is_system;
	bool was_runtime = placed->is_runtime;
	placed->is_profiler =
		module != NONE && places_module_source(import->places, module)->is_profiler;
	placed->is_runtime = import->raw->constructs->len &&
			     (module_is_openmp(profile, module) ||
			      (was_runtime && module_is_c_library(profile, module)));
	if (placed->is_runtime && placed->is_starting)
		placed->context = placed->opened;
	placed->is_untimed |= !placed->is_in_team && !placed->is_profiler &&
			      is_call_of_body(profile, placed->module, module);
	placed->module = module;
	placed->is_starting &= placed->is_profiler || (is_system && !placed->is_runtime);
	// What the interpreter does for a line is that line's own time.
	const char *name = module == NONE ? "" : module_at(profile, module)->name;
	placed->is_in_python |= g_str_equal(name, RAW_PYTHON_MODULE);
	if (!placed->is_profiler && !placed->is_runtime &&
	    !(placed->is_in_python && module_is_interpreter(name)))
		placed->context = places_frame(import->places, placed->context, module,
					       node->address, placed->region);
}

static struct placed_node place_node(struct thread_import *import, const struct raw_node *node)
{
	struct placed_node placed = import->nodes[node->parent];
	if (raw_node_is_profiler_mark(node)) {
		placed.is_profiler = true;
	} else if (node->kind == RAW_MARK && node->which >= RAW_FIRST_REGION_MARK) {
		placed.region =
			process_region(import->process, node->which - RAW_FIRST_REGION_MARK);
	} else if (node->kind == RAW_MARK) {
		placed = (struct placed_node){
			mark_context(import, placed.context, node->which, placed.region),
			placed.region, .is_cut = true, .module = NONE};
	} else if (node->kind == RAW_CALL) {
		placed.context = import_call_context(import, placed.context,
						     raw_site_at(import->raw, node->which), 0);
		placed.is_profiler = placed.is_runtime = false;
	} else if (node->reason) {
		enum state state = node->which == RAW_KERNEL_NS ? STATE_KERNEL : STATE_BLOCKED;
		placed.context =
			named_context(import, code_context(import, &placed), FUNCTION_STATE,
				      state_names[state], node->reason, placed.region);
		placed.is_profiler = placed.is_runtime = false;
	} else if (node->kind == RAW_FRAME) {
		place_frame(import, node, &placed);
	} else if (node->kind >= RAW_OPENMP && node->parent) {
		place_construct(import, node, &placed);
	}
	return placed;
}

void import_place_nodes(struct thread_import *import)
{
	import->nodes[0] = (struct placed_node){.context = NONE, .region = NONE, .module = NONE};
	for (guint i = 1; i < import->raw->nodes->len; i++)
		import->nodes[i] = place_node(import, raw_node_at(import->raw, i));
}
