#include "report/diff/records.h"

#include "analysis/build.h"
#include "analysis/diff/significance.h"
#include "analysis/diff/verdict.h"
#include "analysis/diff/warnings.h"

#include <math.h>

static const char *const tables[UNIT_KINDS] = {"functions", "loops", "mpi", "files"};

double record_on_side(const json_t *record, const char *key, size_t side)
{
	const json_t *value = json_array_get(json_object_get(record, key), side);
	return json_is_number(value) ? json_number_value(value) : NAN;
}

static void append_to(json_t *record, const char *key, json_t *value)
{
	if (!json_object_get(record, key))
		json_object_set_new(record, key, json_array());
	json_array_append_new(json_object_get(record, key), value);
}

static void add_side(json_t *record, const struct comparison *comparison, const struct unit *unit,
		     int side)
{
	struct unit_cost mean = unit_mean(comparison, unit, side);
	bool is_inlined = unit_is_inlined(comparison, unit, side),
	     is_hidden = unit->folded_into && is_inlined;
	append_to(record, "self_s", json_measured(is_hidden ? NAN : mean.seconds));
	if (unit->kind == UNIT_MPI_SITE) {
		append_to(record, "wait_s", json_measured(mean.wait_s));
		return;
	}
	append_to(record, "instructions", json_count(is_hidden ? NAN : mean.instructions));
	append_to(record, "ipc", json_measured(unit_ipc(comparison, unit, side)));
	append_to(record, "gflops", json_measured(unit_gflops(comparison, unit, side)));
	append_to(record, "vector_pct", json_measured(100 * mean.vector_flops / mean.flops));
	if (unit->kind == UNIT_FUNCTION)
		append_to(record, "inlined", json_boolean(is_inlined));
}

static void add_change(json_t *record, const struct change *change)
{
	static const char *const causes[] = {NULL, "instructions", "ipc", "inlining"};
	record_extend(record,
		      json_pack("{so so so so sb so}", "change_s", json_measured(change->seconds),
				"error_s", json_measured(change->error_s), "from_instructions_s",
				json_measured(change->from_instructions_s), "from_ipc_s",
				json_measured(change->from_ipc_s), "significant",
				change->is_significant, "cause", json_text(causes[change->cause])));
}

static json_t *unit_record(const struct comparison *comparison, const struct unit *unit)
{
	json_t *record =
		json_pack("{so so}", "name", json_text(unit->name), "file", json_text(unit->file));
	if (unit->kind != UNIT_FILE)
		json_object_set_new(record, "line",
				    unit->file ? json_integer(unit->line) : json_null());
	if (unit->kind == UNIT_LOOP)
		json_object_set_new(record, "end_line", json_integer(unit->end_line));
	if (unit->kind == UNIT_MPI_SITE)
		json_object_set_new(record, "caller", json_text(unit->caller));
	if (unit->kind == UNIT_FUNCTION) {
		json_object_set_new(record, "kind",
				    json_string(function_kinds[unit->function_kind].name));
		json_object_set_new(record, "inlined_into", json_text(unit->folded_into));
	}
	for (int side = 0; side < comparison->sides; side++)
		add_side(record, comparison, unit, side);
	return record;
}

static json_t *side_record(const struct comparison *comparison, int side)
{
	const struct compared_run *first = comparison_first_run(comparison, side);
	const struct run *run = run_of(first->profile);
	int id = first->overview->compiler;
	g_autofree char *compiler = compiler_summary(first->profile, id);
	const char *flags = id == NONE ? NULL : compiler_at(first->profile, id)->flags;
	json_t *record = json_pack(
		"{so so so so so si si si so so}", "label", json_text(side_label(side)), "program",
		json_text(run->program), "command", json_text(run->command), "compiler",
		json_text(compiler), "flags", json_text(flags), "ranks", run->ranks,
		"threads_per_rank", first->overview->most_threads, "hosts", run->hosts, "cpu",
		json_text(run->cpu_model), "mpi_library", json_text(run->mpi_library));
	for (int i = 0; i < comparison_run_count(comparison, side); i++) {
		append_to(record, "profiles", json_text(first[i].name));
		append_to(record, "wall_s", json_real(first[i].wall_s));
	}
	return record;
}

static json_t *head_record(const struct comparison *comparison)
{
	json_t *record = json_pack("{si s[]}", "format", 1, "warnings");
	for (guint i = 0; i < comparison->warnings->len; i++)
		append_to(record, "warnings", json_text(comparison->warnings->pdata[i]));
	for (int side = 0; side < comparison->sides; side++) {
		struct unit_cost whole = whole_on(comparison, side);
		append_to(record, "sides", side_record(comparison, side));
		append_to(record, "wall_s", json_real(whole.seconds));
		append_to(record, "instructions", json_count(whole.instructions));
		append_to(record, "ipc",
			  json_measured(unit_ipc(comparison, &comparison->whole, side)));
	}
	json_object_set_new(record, "ipc_estimated",
			    json_boolean(comparison_estimates_cycles(comparison)));
	return record;
}

json_t *comparison_record(const struct comparison *comparison)
{
	json_t *record = head_record(comparison);
	const struct change *whole = &comparison->whole.change;
	bool is_pair = comparison->sides == 2;
	if (is_pair)
		record_extend(
			record,
			json_pack("{sb sb sb so}", "significant",
				  comparison_is_significant(comparison), "wall_significant",
				  whole->is_significant, "disturbed",
				  comparison_is_disturbed(comparison), "wall_error_s",
				  json_measured(comparison_has_repeats(comparison) ? whole->error_s
										   : NAN)));
	else
		record_extend(record, json_pack("{sn sn sn sn}", "significant", "wall_significant",
						"disturbed", "wall_error_s"));
	for (int kind = 0; kind < UNIT_KINDS; kind++) {
		json_object_set_new(record, tables[kind], json_array());
		for_each_pointer (const struct unit, unit, comparison->units[kind]) {
			json_t *own = unit_record(comparison, unit);
			if (is_pair)
				add_change(own, &unit->change);
			append_to(record, tables[kind], own);
		}
	}
	return record;
}

json_t *scaling_record(const struct comparison *comparison, enum scaling scaling)
{
	json_t *record = head_record(comparison);
	json_object_set_new(record, "scaling",
			    json_string(scaling == SCALING_WEAK ? "weak" : "strong"));
	for (int side = 0; side < comparison->sides; side++) {
		struct scaling_point point = scaling_point(comparison, scaling, side);
		append_to(record, "workers", json_integer(point.workers));
		append_to(record, "speedup", json_measured(point.speedup));
		append_to(record, "efficiency_pct", json_measured(point.efficiency_pct));
	}
	for (const int *kind = (const int[]){UNIT_FUNCTION, UNIT_MPI_SITE, NONE}; *kind != NONE;
	     kind++) {
		json_object_set_new(record, tables[*kind], json_array());
		for_each_pointer (const struct unit, unit, comparison->units[*kind]) {
			json_t *own = unit_record(comparison, unit);
			json_object_set_new(
				own, "loss_pct",
				json_measured(scaling_loss_pct(comparison, scaling, unit,
							       comparison->sides - 1)));
			for (int side = 0; side < comparison->sides; side++) {
				append_to(own, "losses_pct",
					  json_measured(scaling_loss_pct(comparison, scaling, unit,
									 side)));
				append_to(own, "caused_wait_s",
					  json_measured(MAX(
						  unit_mean(comparison, unit, side).caused_s, 0)));
			}
			append_to(record, tables[*kind], own);
		}
	}
	return record;
}
