#include "aggregate/parallel/translation.h"

#include "aggregate/parallel/packing.h"

void translation_init(struct translation *translation)
{
	for (int table = 0; table < TABLES; table++)
		translation->ids[table] = g_array_new(FALSE, TRUE, sizeof(int));
}

void translation_deinit(struct translation *translation)
{
	for (int table = 0; table < TABLES; table++)
		g_array_unref(translation->ids[table]);
}

static void pack_location(GByteArray *out, const struct profile *profile, int id)
{
	const struct function *function = function_at(profile, location_function(profile, id));
	append_number(out, function->kind);
	if (function->kind != FUNCTION_CODE) {
		pack_string(out, function->name);
		pack_string(out, location_at(profile, id)->detail);
		return;
	}
	pack_id(out, function->module);
	append_number(out, location_at(profile, id)->address);
}

static int unpack_location(const struct translation *translation, struct cursor *in,
			   struct places *places)
{
	enum function_kind kind = cursor_number(in);
	if (kind != FUNCTION_CODE) {
		const char *name = unpack_string(in);
		return places_named(places, kind, name, unpack_string(in));
	}
	int module = translate(translation, TABLE_MODULES, unpack_id(in));
	return places_code(places, module, cursor_number(in));
}

static int unpack_context(const struct translation *translation, struct cursor *in,
			  struct places *places)
{
	struct context context;
	UNPACK(in, context);
	return places_context(places, translate(translation, TABLE_CONTEXTS, context.parent),
			      translate(translation, TABLE_LOCATIONS, context.location),
			      translate(translation, TABLE_REGIONS, context.region));
}

void translation_pack(GByteArray *out, const struct imported_process *process,
		      const struct profile *profile, struct sent_counts *sent_counts)
{
	for (guint i = 0; i < process->raw->modules->len; i++)
		pack_id(out, process->modules[i]);
	for (guint i = 0; i <= process->raw->regions->len; i++)
		pack_id(out, process->regions[i]);
	for (int i = 0; i < RAW_MAX_EVENTS; i++) {
		pack_id(out, process->events[i].metric);
		pack_id(out, process->events[i].second_metric);
	}
	// Each location goes just before its first context, as a context may add a location of its
	// own, and ids must come out as in a merge by one process.
	int locations = profile_count(profile, TABLE_LOCATIONS),
	    contexts = profile_count(profile, TABLE_CONTEXTS);
	append_number(out, locations - sent_counts->locations + contexts - sent_counts->contexts);
	while (sent_counts->locations < locations || sent_counts->contexts < contexts) {
		bool is_context = sent_counts->contexts < contexts &&
				  context_at(profile, sent_counts->contexts)->location <
					  sent_counts->locations;
		append_number(out, is_context);
		if (is_context)
			PACK(out, *context_at(profile, sent_counts->contexts));
		else
			pack_location(out, profile, sent_counts->locations);
		++*(is_context ? &sent_counts->contexts : &sent_counts->locations);
	}
}

static void learn(struct translation *translation, enum table table, int theirs, int ours)
{
	GArray *ids = translation->ids[table];
	if (theirs == NONE)
		return;
	if ((guint)theirs >= ids->len)
		g_array_set_size(ids, theirs + 1);
	g_array_index(ids, int, theirs) = ours;
}

void translation_unpack(struct translation *translation, struct cursor *in,
			const struct imported_process *process, struct places *places)
{
	for (guint i = 0; i < process->raw->modules->len; i++)
		learn(translation, TABLE_MODULES, unpack_id(in), process->modules[i]);
	for (guint i = 0; i <= process->raw->regions->len; i++)
		learn(translation, TABLE_REGIONS, unpack_id(in), process->regions[i]);
	for (int metric = 0; metric < METRIC_FIRST_EVENT; metric++)
		learn(translation, TABLE_METRICS, metric, metric);
	for (int i = 0; i < RAW_MAX_EVENTS; i++) {
		learn(translation, TABLE_METRICS, unpack_id(in), process->events[i].metric);
		learn(translation, TABLE_METRICS, unpack_id(in), process->events[i].second_metric);
	}
	for (uint64_t left = cursor_number(in); left--;) {
		enum table table = cursor_number(in) ? TABLE_CONTEXTS : TABLE_LOCATIONS;
		learn(translation, table, (int)translation->ids[table]->len,
		      (table == TABLE_CONTEXTS ? unpack_context : unpack_location)(translation, in,
										   places));
	}
}
