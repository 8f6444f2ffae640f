#include "aggregate/loops/arrays.h"

#include <string.h>

static const struct loaded_module *module_of(const struct loop_replay *replay, uint32_t index)
{
	return &g_array_index(replay->process->modules, struct loaded_module, index);
}

// Of the loop's own module or of the program.
static struct code_variable static_variable(const struct places *places,
					    const struct loop_replay *replay, uint64_t address)
{
	const struct loaded_module *modules[] = {module_of(replay, replay->raw->module),
						 module_of(replay, 0)};
	for (size_t i = 0; i < G_N_ELEMENTS(modules); i++) {
		struct binary *binary =
			modules[i]->id == NONE
				? NULL
				: places_module_source(places, modules[i]->id)->binary;
		struct code_variable variable =
			binary ? binary_static_variable(binary, address - modules[i]->bias)
			       : (struct code_variable){0};
		variable.start += modules[i]->bias;
		if (variable.name)
			return variable;
	}
	return (struct code_variable){0};
}

struct raw_extent static_extent(const struct places *places, const struct loop_replay *replay,
				uint64_t address)
{
	struct code_variable variable = static_variable(places, replay, address);
	return (struct raw_extent){variable.start, variable.size};
}

// A pointer names the address if it points into the same block, or else to the start of what the
// stream goes through. Of several it is the nearest below: a block may be divided among arrays.
static const struct code_variable *
variable_in_scope(const GArray *variables, const struct sighting *sighting, uint64_t footprint)
{
	struct raw_extent around = sighting->extent;
	uint64_t lowest =
		around.size ? around.start
			    : sighting->address - MIN(footprint + footprint / 4, sighting->address);
	const struct code_variable *nearest = NULL;
	for_each (const struct code_variable, variable, variables)
		if ((variable->size
			     ? sighting->address - variable->start < variable->size
			     : variable->start >= lowest && variable->start <= sighting->address) &&
		    (!nearest || variable->start > nearest->start))
			nearest = variable;
	return nearest;
}

// Or the static pointer to its block, which the sampler has looked for when the block was new.
static const char *name_by_symbol(const struct places *places, const struct sighting *sighting)
{
	const char *name = static_variable(places, sighting->replay, sighting->address).name;
	const GPtrArray *replays = sighting->replay->process->replays;
	guint end = 0;
	if (!name && sighting->extent.size)
		g_ptr_array_find((GPtrArray *)replays, sighting->replay->raw, &end);
	for (guint i = end ? end + 1 : 0; !name && i--;) {
		const struct raw_replay *replay = replays->pdata[i];
		for (guint k = 0; replay->pointers && !name && k < replay->pointers->len; k++) {
			const struct held_address *held =
				&g_array_index(replay->pointers, struct held_address, k);
			if (held->address == sighting->extent.start)
				name = static_variable(places, sighting->replay, held->place).name;
		}
	}
	return name;
}

struct sighted_name {
	const char *name;
	int sightings;
};

DEFINE_ORDER(by_sightings, struct sighted_name, -item->sightings)

// A routine may get different arrays in different calls. A rare name is of the array's neighbour,
// at which the pointer stands after the last trip.
static const char *join_names(struct profile *profile, GArray *names)
{
	const int times_rarer = 10;
	g_array_sort(names, by_sightings);
	const struct sighted_name *all = (const struct sighted_name *)names->data;
	guint count = count_leading(struct sighted_name, names,
				    times_rarer * item->sightings > all[0].sightings);
	if (count != 2)
		return count == 1 ? profile_intern(profile, all[0].name) : NULL;
	bool is_swapped = strcmp(all[0].name, all[1].name) > 0;
	g_autofree char *joined =
		g_strconcat(all[is_swapped].name, " or ", all[!is_swapped].name, NULL);
	return profile_intern(profile, joined);
}

static void add_name(GArray *names, const char *name, int sightings)
{
	if (!name)
		return;
	for_each (struct sighted_name, known, names)
		if (!strcmp(known->name, name)) {
			known->sightings += sightings;
			return;
		}
	g_array_append_vals(names, &(struct sighted_name){name, sightings}, 1);
}

static const GArray *variables_at(const struct loop_streams *loop, const struct loop_replay *replay,
				  GHashTable *known)
{
	const struct raw_replay *raw = replay->raw;
	if (!g_hash_table_contains(known, raw))
		g_hash_table_insert(known, (void *)raw,
				    binary_variables(loop->binary, raw->pc,
						     module_of(replay, raw->module)->bias,
						     raw->pointers));
	return g_hash_table_lookup(known, raw);
}

void arrays_name(const struct loop_streams *loop)
{
	g_autoptr(GHashTable) known =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	for_each (struct stream, stream, loop->streams) {
		g_autoptr(GArray) in_scope = g_array_new(FALSE, FALSE, sizeof(struct sighted_name)),
				  by_symbol =
					  g_array_new(FALSE, FALSE, sizeof(struct sighted_name));
		int in_extent = 0;
		g_autoptr(GArray) sizes = g_array_new(FALSE, FALSE, sizeof(double));
		for_each (const struct sighting, sighting, stream->sightings) {
			g_array_append_vals(sizes, &(double){(double)sighting->extent.size}, 1);
			in_extent++;
			if (sighting + 1 == sighting_end ||
			    sighting[1].extent.start != sighting->extent.start) {
				add_name(by_symbol, name_by_symbol(loop->places, sighting),
					 in_extent);
				in_extent = 0;
			}
			// The first process stands for all, as the search is slow.
			if (!sighting->replay->raw->pointers ||
			    sighting->replay->process !=
				    g_array_index(stream->sightings, struct sighting, 0)
					    .replay->process)
				continue;
			const struct code_variable *variable =
				variable_in_scope(variables_at(loop, sighting->replay, known),
						  sighting, stream->footprint);
			if (variable) {
				add_name(in_scope, variable->name, 1);
				stream->element = variable->element;
			}
		}
		// A pointer to one number says less than the variable that holds it.
		bool is_one_place =
			stream->pattern == RAW_STRIDED && !stream->step && by_symbol->len;
		stream->access.array =
			join_names(loop->places->profile,
				   in_scope->len && !is_one_place ? in_scope : by_symbol);
		stream->access.array_bytes = (int64_t)quantile(sizes, 0.5);
	}
}
