#include "aggregate/import/thread.h"

#include "aggregate/import/reconcile.h"
#include "aggregate/import/region_pauses.h"
#include "aggregate/openmp/import.h"
#include "profile/call_kinds.h"
#include "profile/construct_values.h"
#include "profile/timeline.h"
#include "profile/values.h"

#include <math.h>

struct placed_node {
	int context; // NONE at the root
	int region;
	bool is_profiler; // its innermost frame is our own, which contexts leave out
	bool is_cut;      // its stack did not reach the thread's start
	bool is_runtime;  // its innermost frames are the OpenMP runtime's, which contexts leave out
			  // too
	bool is_starting; // it has only system code below a parallel region, as a worker's start
			  // has
	int opened;       // that region's context
	int module;       // of its innermost frame
	bool is_in_team;
	bool is_untimed; // in the body of a parallel region that was not timed
};

struct import {
	struct places *places;
	const struct imported_process *process;
	const struct raw_thread *raw;
	struct reconciled_times reconciled;
	struct placed_node *nodes;
	const struct region_pauses *region_pauses; // or NULL
	struct imported_thread result;
};

static int module_id(const struct import *import, uint32_t reference)
{
	return reference ? import->process->modules[reference - 1] : NONE;
}

static int region_id(const struct import *import, uint32_t number)
{
	return number <= import->process->raw->regions->len ? import->process->regions[number]
							    : NONE;
}

static int named_context(struct import *import, int parent, enum function_kind kind,
			 const char *name, int region)
{
	return places_context(import->places, parent, places_named(import->places, kind, name),
			      region);
}

static int mark_context(struct import *import, int parent, enum raw_mark mark, int region)
{
	return named_context(import, parent, FUNCTION_MARK,
			     mark == RAW_MARK_TRUNCATED ? "[truncated stack]" : MARK_INCOMPLETE,
			     region);
}

static const struct raw_site *site_at(const struct import *import, uint32_t index)
{
	return &g_array_index(import->raw->sites, struct raw_site, index);
}

static int call_context(struct import *import, int caller, const struct raw_site *site)
{
	return named_context(import, caller, time_kinds[call_type_of(site->name).time].function,
			     site->name, region_id(import, site->region));
}

static void place_construct(struct import *import, const struct raw_node *node,
			    struct placed_node *placed)
{
	const char *name =
		node->kind == RAW_OPENMP_ALONE
			? OPENMP_ALONE
			: construct_function_name(raw_construct_at(import->raw, node->which)->kind);
	placed->opened = placed->context =
		named_context(import, placed->context, FUNCTION_OPENMP, name, placed->region);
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

static void place_frame(struct import *import, const struct raw_node *node,
			struct placed_node *placed)
{
	const struct profile *profile = import->places->profile;
	int module = module_id(import, node->which);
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
	if (!placed->is_profiler && !placed->is_runtime)
		placed->context = places_frame(import->places, placed->context, module,
					       node->address, placed->region);
}

static struct placed_node place_node(struct import *import, const struct raw_node *node)
{
	struct placed_node placed = import->nodes[node->parent];
	if (raw_node_is_profiler_mark(node)) {
		placed.is_profiler = true;
	} else if (node->kind == RAW_MARK && node->which >= RAW_FIRST_REGION_MARK) {
		placed.region = region_id(import, node->which - RAW_FIRST_REGION_MARK);
	} else if (node->kind == RAW_MARK) {
		placed = (struct placed_node){
			mark_context(import, placed.context, node->which, placed.region),
			placed.region, .is_cut = true, .module = NONE};
	} else if (node->kind == RAW_CALL) {
		placed.context = call_context(import, placed.context, site_at(import, node->which));
		placed.is_profiler = placed.is_runtime = false;
	} else if (node->kind == RAW_FRAME) {
		place_frame(import, node, &placed);
	} else if (node->kind >= RAW_OPENMP && node->parent) {
		place_construct(import, node, &placed);
	}
	return placed;
}

static void add_time(GByteArray *values, int context, uint64_t samples, double ns)
{
	if (samples || amount_from(ns))
		values_append(values,
			      (struct value){context, METRIC_TIME, samples, amount_from(ns)});
}

static int context_or_runtime(struct import *import, const struct placed_node *placed)
{
	return placed->is_runtime ? openmp_context(import->places, placed->context, RAW_OMP_RUNTIME,
						   placed->region)
				  : placed->context;
}

static int sample_context(struct import *import, const struct placed_node *placed)
{
	int context = context_or_runtime(import, placed);
	return placed->is_profiler || context == NONE
		       ? named_context(import, NONE, FUNCTION_STATE, state_names[STATE_PROFILER],
				       placed->region)
		       : context;
}

static void add_events(struct import *import)
{
	double scales[RAW_MAX_EVENTS];
	import->result.throttled =
		counts_scale(import->process->raw, import->raw, import->process->events, scales);
	for (guint i = 1; i < import->raw->nodes->len; i++) {
		const struct raw_node *node = raw_node_at(import->raw, i);
		if (!raw_node_is_event(node) || !node->count)
			continue;
		const struct event_target *target =
			&import->process->events[node->which - RAW_FIRST_EVENT];
		struct value value = {
			sample_context(import, &import->nodes[i]), target->metric, node->count,
			amount_from((double)node->value * scales[node->which - RAW_FIRST_EVENT])};
		if (target->metric != NONE)
			values_append(import->result.values, value);
		value.metric = target->second_metric;
		if (target->second_metric != NONE)
			values_append(import->result.values, value);
	}
}

static void add_samples(struct import *import)
{
	struct value_writer writer = {import->result.values, 0, {0}};
	for (guint i = 1; i < import->raw->nodes->len; i++) {
		const struct raw_node *node = raw_node_at(import->raw, i);
		bool is_time = node->which == RAW_SAMPLED_NS || node->which == RAW_FIRST_EVENT;
		if (node->kind != RAW_CELL || !node->count || !is_time)
			continue;
		const struct placed_node *placed = &import->nodes[i];
		int context = sample_context(import, placed);
		// Inside a call the timer has the time, and samples only tell that stacks are
		// whole.
		const struct raw_node *place = raw_node_at(import->raw, node->parent);
		double scale = raw_node_is_timed(place)        ? 0
			       : node->which == RAW_SAMPLED_NS ? import->reconciled.sample_scale
							       : import->reconciled.cycle_scale;
		scale *= raw_node_is_profiler_mark(place) ? import->reconciled.own_share : 1;
		value_writer_add(&writer, (struct value){context, METRIC_TIME, node->count,
							 amount_from((double)node->value * scale)});
		import->result.thread.time_s[TIME_COMPUTE] +=
			placed->is_profiler || placed->is_runtime
				? 0
				: (double)node->value * scale / 1e9;
		if ((placed->is_untimed && import->raw->number) || import->raw->is_in_league)
			import->result.thread.untimed_s += (double)node->value * scale / 1e9;
		import->result.thread.samples += (int64_t)node->count;
		import->result.complete_stacks += placed->is_cut ? 0 : (int64_t)node->count;
	}
	value_writer_flush(&writer);
}

struct site_stacks {
	double ns, heaviest_ns;
	guint heaviest; // a node; 0 if there is none
};

// For a site whose stack was never taken.
static int bare_call_context(struct import *import, const struct raw_site *site)
{
	int caller = places_code(import->places, module_id(import, site->module), site->address);
	int context = places_context(
		import->places,
		mark_context(import, NONE, RAW_MARK_INCOMPLETE, region_id(import, site->region)),
		caller, NONE);
	return call_context(import, context, site);
}

static const struct raw_node *timed_call_of(const struct raw_thread *raw,
					    const struct raw_node *node)
{
	const struct raw_node *parent = raw_node_at(raw, node->parent);
	return node->kind == RAW_CELL && parent->kind == RAW_CALL ? parent : NULL;
}

static void add_open_call(struct import *import, int site_context)
{
	const struct raw_thread *raw = import->raw;
	const struct raw_node *last = raw_node_at(raw, raw->last_node);
	bool seen_in_it = last->kind == RAW_CALL && last->which == raw->open_site - 1;
	import->result.thread.last_context =
		seen_in_it ? import->nodes[raw->last_node].context : site_context;
	import->result.thread.unseen_s = 0;
	import->result.thread.open_call_s = (double)MAX(raw->open_ns, 1) / 1e9;
	add_time(import->result.values, import->result.thread.last_context, 0,
		 (double)raw->open_ns);
}

// A site's time is exact, and is shared among its stacks as far as they were taken.
static void add_call_times(struct thread *thread, const struct raw_thread *raw)
{
	double ns[TIME_KINDS] = {0};
	for (guint i = 0; i < raw->sites->len; i++) {
		const struct raw_site *site = &g_array_index(raw->sites, struct raw_site, i);
		ns[call_type_of(site->name).time] +=
			(double)(site->ns + (raw->open_site == i + 1 ? raw->open_ns : 0));
	}
	for (int kind = 0; kind < TIME_KINDS; kind++)
		thread->time_s[kind] += ns[kind] / 1e9;
}

static void add_calls(struct import *import)
{
	const struct raw_thread *raw = import->raw;
	g_autofree struct site_stacks *stacks = g_new0(struct site_stacks, raw->sites->len + 1);
	for (guint i = 1; i < raw->nodes->len; i++) {
		const struct raw_node *node = raw_node_at(raw, i), *call = timed_call_of(raw, node);
		if (!call)
			continue;
		struct site_stacks *site = &stacks[call->which];
		double ns = node->which == RAW_CALL_NS ? (double)node->value : 0;
		*site = !site->heaviest || ns > site->heaviest_ns
				? (struct site_stacks){site->ns, ns, i}
				: *site;
		site->ns += ns;
	}
	for (guint i = 1; i < raw->nodes->len; i++) {
		const struct raw_node *node = raw_node_at(raw, i), *call = timed_call_of(raw, node);
		if (call && node->which == RAW_CALL_NS && node->value)
			add_time(import->result.values, import->nodes[i].context, 0,
				 (double)site_at(import, call->which)->ns * (double)node->value /
					 stacks[call->which].ns);
	}
	for (guint i = 0; i < raw->sites->len; i++) {
		const struct raw_site *site = site_at(import, i);
		int context = stacks[i].heaviest ? import->nodes[stacks[i].heaviest].context
						 : bare_call_context(import, site);
		values_append(import->result.values,
			      (struct value){context, METRIC_CALLS, site->calls, site->bytes});
		import->result.site_contexts[i] = context;
		if (call_is_setup(site->name))
			import->result.thread.setup_s += (double)site->ns / 1e9;
		if (stacks[i].ns == 0)
			add_time(import->result.values, context, 0, (double)site->ns);
		if (raw->open_site == i + 1)
			add_open_call(import, context);
		if (call_type_of(site->name).kind == CALL_ABORT) {
			import->result.thread.ended_process = true;
			import->result.thread.unseen_s = 0;
			import->result.thread.last_context =
				context_at(import->places->profile, context)->parent;
		}
	}
}

static bool is_cell_of(const struct raw_node *node, int metric)
{
	return node->kind == RAW_CELL && (int)node->which == metric;
}

// Places as much of a state's time as the cells can tell about, and the rest nowhere. Where its
// time in each region is known, that is done region by region.
static void add_state(struct import *import, GByteArray *values, enum state state, enum pause kind,
		      double ns, int near_metric)
{
	const struct raw_thread *raw = import->raw;
	const struct region_pauses *by_region = import->region_pauses;
	if (ns <= 0)
		return;
	int parts = by_region ? profile_count(import->places->profile, TABLE_REGIONS) + 1 : 1;
	g_autofree double *noticed = g_new0(double, parts), *scales = g_new0(double, parts);
	for (guint i = 1; i < raw->nodes->len; i++)
		if (is_cell_of(raw_node_at(raw, i), near_metric))
			noticed[by_region ? import->nodes[i].region + 1 : 0] +=
				(double)raw_node_at(raw, i)->value;
	// Losing the CPU happens to any code, so it is placed by region alone.
	bool has_place = near_metric != RAW_NEAR_NO_CPU_NS;
	for (int part = 0; part < parts; part++) {
		double own_ns = by_region ? by_region[part].ns[kind] : ns;
		double placed =
			has_place || noticed[part] == 0 ? fmin(noticed[part], own_ns) : own_ns;
		scales[part] = placed > 0 ? placed / noticed[part] : 0;
		if (amount_from(own_ns - placed))
			add_time(values,
				 named_context(import, NONE, FUNCTION_STATE, state_names[state],
					       part - 1),
				 0, own_ns - placed);
	}
	for (guint i = 1; i < raw->nodes->len; i++) {
		const struct placed_node *near = &import->nodes[i];
		double scale = scales[by_region ? near->region + 1 : 0];
		if (is_cell_of(raw_node_at(raw, i), near_metric) && scale > 0)
			add_time(values,
				 named_context(import,
					       has_place ? context_or_runtime(import, near) : NONE,
					       FUNCTION_STATE, state_names[state], near->region),
				 0, scale * (double)raw_node_at(raw, i)->value);
	}
}

static int slot_context(struct import *import, uint32_t slot)
{
	static const enum state states[] = {[RAW_IN_KERNEL] = STATE_KERNEL,
					    [RAW_WITHOUT_CPU] = STATE_NO_CPU,
					    [RAW_BLOCKED] = STATE_BLOCKED};
	const struct placed_node *placed = &import->nodes[slot >> 2];
	enum raw_activity activity = slot & 3;
	if (activity == RAW_RAN)
		return slot ? sample_context(import, placed) : NONE;
	return named_context(import, activity == RAW_WITHOUT_CPU ? NONE : placed->context,
			     FUNCTION_STATE, state_names[states[activity]], placed->region);
}

// A thread that sleeps in a wait to the end takes no sample that would say so.
static int open_wait_context(struct import *import)
{
	const struct raw_thread *raw = import->raw;
	const struct raw_construct *open = NULL;
	for (guint i = 0; i < raw->constructs->len; i++)
		if (raw_construct_at(raw, i)->is_open)
			open = raw_construct_at(raw, i);
	if (raw->threads != 1 || (!open && !raw->open_site))
		return NONE;
	return !raw->open_site && openmp_is_worker(raw) && open->kind == RAW_OMP_PARALLEL
		       ? openmp_context(import->places, NONE, RAW_OMP_IDLE, NONE)
		       : import->result.thread.last_context;
}

static void add_timeline(struct import *import)
{
	const GArray *slots = import->raw->timeline;
	g_autofree int *contexts = g_new(int, slots->len + 1);
	for (guint i = 0; i < slots->len; i++) {
		const uint32_t *slot = &g_array_index(slots, uint32_t, i);
		contexts[i] =
			i && slot[-1] == *slot ? contexts[i - 1] : slot_context(import, *slot);
	}
	double slot_ns =
		ldexp(import->process->raw->clock.ns_per_tick, (int)import->raw->timeline_shift);
	int last = slots->len && slot_ns >= 1 ? open_wait_context(import) : NONE;
	double rest = last == NONE ? 0 : (double)import->raw->wall_ns / slot_ns - slots->len;
	import->result.timeline =
		timeline_pack(contexts, slots->len, last, (uint32_t)CLAMP(rest, 0, INT_MAX));
	import->result.thread.slot_s = slot_ns / 1e9;
}

// A thread that nearly always sleeps, such as a shell's, would bury the rest under its blocked
// time.
static bool is_working(const struct import *import)
{
	// MPI's own threads run while it starts, which is much of a short run.
	const double least_busy = 0.05, least_busy_for_mpi = 0.5;
	const struct raw_thread *raw = import->raw;
	const struct thread *thread = &import->result.thread;
	// A member of an OpenMP team that sleeps through serial code is what the user needs to see.
	for (guint i = 1; i < raw->nodes->len && raw->number; i++)
		if (raw_node_at(raw, i)->kind == RAW_FRAME &&
		    module_is_openmp(import->places->profile,
				     module_id(import, raw_node_at(raw, i)->which)))
			return true;
	return thread->in_teams || thread->time_s[TIME_MPI] > 0 ||
	       thread->user_s + thread->kernel_s >
		       (raw->is_mpi_helper ? least_busy_for_mpi : least_busy) *
			       (thread->wall_s - thread->no_cpu_s);
}

struct imported_thread thread_import(struct places *places, const struct imported_process *process,
				     const struct raw_thread *raw)
{
	g_autofree struct placed_node *nodes = g_new0(struct placed_node, raw->nodes->len);
	struct import import = {.places = places,
				.process = process,
				.raw = raw,
				.reconciled = reconcile_times(raw, process->raw->rate_hz),
				.nodes = nodes};
	nodes[0].context = nodes[0].region = nodes[0].module = NONE;
	for (guint i = 1; i < raw->nodes->len; i++)
		nodes[i] = place_node(&import, raw_node_at(raw, i));

	const struct reconciled_times *reconciled = &import.reconciled;
	// A call that has ended is no longer where the thread is.
	uint32_t last = raw->last_node;
	last = raw_node_at(raw, last)->kind == RAW_CALL ? raw_node_at(raw, last)->parent : last;
	import.result = (struct imported_thread){
		.thread = {.number = (int)raw->number,
			   .lives = (int)raw->threads,
			   .ended_process = raw->faulted,
			   .clock_khz = raw->clock_khz,
			   .cpus = profile_intern(places->profile,
						  raw->cpus && *raw->cpus ? raw->cpus : NULL),
			   .unseen_s = (double)MIN(raw->unseen_ns, raw->wall_ns) / 1e9,
			   .wall_s = (double)raw->wall_ns / 1e9,
			   .user_s = reconciled->user / 1e9,
			   .kernel_s = reconciled->kernel / 1e9,
			   .no_cpu_s = reconciled->waiting / 1e9,
			   .blocked_s = reconciled->blocked / 1e9,
			   .in_teams = raw->constructs->len > 0,
			   .largest_team = raw->largest_team,
			   .last_context = raw->alive ? nodes[last].context : NONE},
		.values = g_byte_array_new(),
		.pauses = g_byte_array_new(),
		.node_contexts = g_new(int, raw->nodes->len),
		.site_contexts = g_new(int, raw->sites->len + 1)};
	for (guint i = 0; i < raw->nodes->len; i++)
		import.result.node_contexts[i] = nodes[i].context;
	openmp_import(places, process, raw, &import.result);
	for (guint i = 0; i < raw->nodes->len; i++)
		nodes[i].context = import.result.node_contexts[i];
	add_call_times(&import.result.thread, raw);
	import.result.thread.working = is_working(&import);
	add_samples(&import);
	add_events(&import);
	add_calls(&import);
	add_timeline(&import);
	g_autofree struct region_pauses *by_region =
		region_pauses_of(places->profile, process, raw, reconciled, import.result.values);
	import.region_pauses = by_region;
	add_state(&import, import.result.values, STATE_KERNEL, PAUSE_KERNEL,
		  reconciled->outside_kernel, RAW_NEAR_KERNEL_NS);
	add_state(&import, import.result.values, STATE_UNSAMPLED, PAUSE_UNSAMPLED,
		  reconciled->unsampled, NONE);
	add_state(&import, import.result.pauses, STATE_NO_CPU, PAUSE_WAITING,
		  reconciled->outside_waiting, RAW_NEAR_NO_CPU_NS);
	add_state(&import, import.result.pauses, STATE_BLOCKED, PAUSE_BLOCKED,
		  reconciled->outside_blocked, RAW_NEAR_OFF_CPU_NS);
	return import.result;
}
