#include "aggregate/loops/mixes.h"

#include "aggregate/counted/executed.h"

struct binary *location_binary(const struct places *places, int location)
{
	const struct function *function =
		function_at(places->profile, location_function(places->profile, location));
	return function->kind == FUNCTION_CODE && function->module != NONE &&
			       module_does_work(places->profile, function->module)
		       ? places_module_source(places, function->module)->binary
		       : NULL;
}

static GBytes *mix_of(const GArray *steps)
{
	struct work mix = {0};
	for_each (const struct code_step, step, steps) {
		struct work work = operation_work(&step->operation);
		work_add(&mix, &work);
	}
	return work_pack(&mix);
}

// The others are calls, where no sample lands.
static bool *find_sampled_contexts(const struct profile *profile)
{
	int count = profile_count(profile, TABLE_CONTEXTS);
	bool *is_sampled = g_new(bool, count + 1);
	for (int id = 0; id < count; id++) {
		is_sampled[id] = true;
		int parent = context_at(profile, id)->parent;
		if (parent != NONE && function_state(function_in(profile, id)) == NONE)
			is_sampled[parent] = false;
	}
	return is_sampled;
}

void mixes_find(struct places *places)
{
	struct profile *profile = places->profile;
	g_autofree bool *is_sampled = find_sampled_contexts(profile);
	g_autoptr(GHashTable) mixes = g_hash_table_new(NULL, NULL); // by their steps
	for (int id = 0; id < profile_count(profile, TABLE_CONTEXTS); id++) {
		int at = context_at(profile, id)->location;
		struct location *location = location_at(profile, at);
		struct binary *binary =
			is_sampled[id] && !location->mix ? location_binary(places, at) : NULL;
		if (binary)
			binary_set_vector_bits(binary, run_of(profile)->vector_bits);
		const GArray *steps = binary ? binary_steps(binary, location->address) : NULL;
		if (!steps || !steps->len)
			continue;
		GBytes *known = g_hash_table_lookup(mixes, steps);
		location->mix = known ? g_bytes_ref(known) : mix_of(steps);
		g_hash_table_insert(mixes, (void *)steps, location->mix);
		run_of(profile)->has_mixes = true;
	}
}
