#include "analysis/diff/identities.h"

#include "base/interner.h"

#include <string.h>

struct identities {
	GHashTable *units;          // by key
	GHashTable *ambiguous;      // names
	GHashTable *compiled;       // keys of functions
	struct interner loop_sides; // by key: the last side that has it, as all before it do
	GHashTable *keys;           // by struct function
};

static const char *base_name(const struct profile *profile, int file)
{
	return file == NONE ? "" : basename(source_file_at(profile, file)->path);
}

static const char *keep(struct comparison *comparison, char *text)
{
	const char *kept = g_string_chunk_insert_const(comparison->strings, text);
	g_free(text);
	return kept;
}

static void find_ambiguous(struct identities *identities, const struct profile *profile)
{
	g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
	for (int id = 0; id < profile_count(profile, TABLE_FUNCTIONS); id++) {
		const struct function *function = function_at(profile, id);
		const char *other = g_hash_table_lookup(files, function->name);
		if (function->file == NONE || !function_is_users(profile, id))
			continue;
		if (other && strcmp(other, base_name(profile, function->file)) != 0)
			g_hash_table_add(identities->ambiguous, (void *)function->name);
		g_hash_table_insert(files, (void *)function->name,
				    (void *)base_name(profile, function->file));
	}
}

static bool all_have_build(const struct comparison *comparison, const char *build_id)
{
	guint having = 0;
	for (guint run = 0; *build_id && run < comparison->runs->len; run++) {
		const struct profile *profile = comparison_run(comparison, run)->profile;
		bool has = false;
		for_each (const struct module, module, profile->tables[TABLE_MODULES])
			has |= !strcmp(module->build_id, build_id);
		having += has;
	}
	return having == comparison->runs->len;
}

// Code without a symbol is named by its module and address, which mean something only in one build.
static const char *address_in_name(const struct profile *profile, const struct function *function)
{
	return function_is_nameless(profile, function) ? strrchr(function->name, '+') : NULL;
}

static char *make_key(struct comparison *comparison, const struct profile *profile,
		      const struct function *function)
{
	const char *address = address_in_name(profile, function);
	if (!address)
		return g_hash_table_contains(comparison->identities->ambiguous, function->name)
			       ? g_strconcat(function->name, "\n",
					     base_name(profile, function->file), NULL)
			       : g_strdup(function->name);
	const struct module *module = module_at(profile, function->module);
	if (all_have_build(comparison, module->build_id))
		return g_strconcat(module->build_id, address, NULL);
	return g_strdup_printf("[no symbol in %s]", strcmp(module->name, run_of(profile)->program)
							    ? module->name
							    : "the program");
}

static const char *key_of(struct comparison *comparison, guint run, int id)
{
	const struct profile *profile = comparison_run(comparison, run)->profile;
	struct function *function = function_at(profile, id);
	GHashTable *keys = comparison->identities->keys;
	if (!g_hash_table_contains(keys, function))
		g_hash_table_insert(
			keys, function,
			(void *)keep(comparison, make_key(comparison, profile, function)));
	return g_hash_table_lookup(keys, function);
}

// Of the function that the loop was written in, which may be an inlined one. NULL without lines.
static const char *loop_key(struct comparison *comparison, guint run, int location_id, int loop_id,
			    int *owner)
{
	const struct profile *profile = comparison_run(comparison, run)->profile;
	const struct location *location = location_at(profile, location_id);
	const struct loop *loop = loop_at(profile, loop_id);
	*owner = NONE;
	for (int i = 0; loop->file != NONE && i < location->frame_count; i++) {
		int id = frame_at(profile, location->first_frame + i)->function;
		const struct function *function = function_at(profile, id);
		if (function->file == loop->file && function->line <= loop->line &&
		    (*owner == NONE || function->line > function_at(profile, *owner)->line))
			*owner = id;
	}
	if (*owner == NONE && loop->file != NONE) // its body is an included file
		*owner = loop->function;
	if (*owner == NONE)
		return NULL;
	int first = function_at(profile, *owner)->file == loop->file
			    ? function_at(profile, *owner)->line
			    : 0;
	return keep(comparison, g_strdup_printf("%s\nloop %d", key_of(comparison, run, *owner),
						(int)((int64_t)loop->line - first)));
}

static void note_what_run_has(struct comparison *comparison, guint run)
{
	struct identities *identities = comparison->identities;
	const struct profile *profile = comparison_run(comparison, run)->profile;
	int side = comparison_run(comparison, run)->side, owner;
	for_each_row (row, profile, VIEW_ADDRESSES) {
		g_hash_table_add(identities->compiled,
				 (void *)key_of(comparison, run, row->key.function));
		for (int loop = location_at(profile, row->key.location)->loop; loop != NONE;
		     loop = loop_at(profile, loop)->parent) {
			const char *key =
				loop_key(comparison, run, row->key.location, loop, &owner);
			int *last = INTERNED(&identities->loop_sides, (intptr_t)key);
			if (*last == side - 1)
				*last = side;
		}
	}
}

void identities_create(struct comparison *comparison)
{
	struct identities *identities = comparison->identities = g_new0(struct identities, 1);
	// Keys are interned, so their addresses tell them apart.
	*identities = (struct identities){
		g_hash_table_new(NULL, NULL), g_hash_table_new(g_str_hash, g_str_equal),
		g_hash_table_new(NULL, NULL), .keys = g_hash_table_new(NULL, NULL)};
	for_each (const struct compared_run, run, comparison->runs)
		find_ambiguous(identities, run->profile);
	for (guint run = 0; run < comparison->runs->len; run++)
		note_what_run_has(comparison, run);
}

void identities_destroy(struct identities *identities)
{
	g_hash_table_unref(identities->units);
	g_hash_table_unref(identities->ambiguous);
	g_hash_table_unref(identities->compiled);
	interner_deinit(&identities->loop_sides);
	g_hash_table_unref(identities->keys);
	g_free(identities);
}

static struct unit *unit_for(struct comparison *comparison, guint run, const char *key,
			     struct unit model, int file)
{
	struct unit *unit = g_hash_table_lookup(comparison->identities->units, key);
	if (!unit) {
		unit = g_memdup(&model, sizeof model);
		unit->costs = g_new0(struct unit_cost, comparison->runs->len);
		g_hash_table_insert(comparison->identities->units, (void *)key, unit);
		g_ptr_array_add(comparison->units[model.kind], unit);
	}
	if (file != NONE) {
		unit->file = source_file_at(comparison_run(comparison, run)->profile, file)->path;
		unit->line = model.line;
		unit->end_line = model.end_line;
	}
	return unit;
}

struct unit *identify_function(struct comparison *comparison, guint run, int id)
{
	const struct profile *profile = comparison_run(comparison, run)->profile;
	const struct function *function = function_at(profile, id);
	const char *key = key_of(comparison, run, id);
	bool is_pooled = address_in_name(profile, function) && key[0] == '[';
	return unit_for(comparison, run, key,
			(struct unit){UNIT_FUNCTION, function->kind,
				      is_pooled ? key : function->name, .line = function->line},
			function_is_users(profile, id) ? function->file : NONE);
}

const struct frame *identify_frame(struct comparison *comparison, guint run, int id)
{
	const struct profile *profile = comparison_run(comparison, run)->profile;
	const struct location *location = location_at(profile, id);
	const struct frame *first = frame_at(profile, location->first_frame),
			   *frame = frame_at(profile, location_innermost_frame(location));
	while (frame > first && !g_hash_table_contains(comparison->identities->compiled,
						       key_of(comparison, run, frame->function)))
		frame--;
	return frame;
}

struct unit *identify_loop(struct comparison *comparison, guint run, int location)
{
	const struct profile *profile = comparison_run(comparison, run)->profile;
	for (int id = location_at(profile, location)->loop, owner; id != NONE;
	     id = loop_at(profile, id)->parent) {
		const struct loop *loop = loop_at(profile, id);
		const char *key = loop_key(comparison, run, location, id, &owner);
		if (key && *INTERNED(&comparison->identities->loop_sides, (intptr_t)key) ==
				   comparison->sides - 1)
			return unit_for(comparison, run, key,
					(struct unit){UNIT_LOOP, FUNCTION_CODE,
						      function_at(profile, owner)->name,
						      .line = loop->line, loop->end_line},
					loop->file);
	}
	return NULL;
}

struct unit *identify_site(struct comparison *comparison, guint run, const struct row *site)
{
	const struct profile *profile = comparison_run(comparison, run)->profile;
	const struct row_key *row = &site->key;
	const struct function *caller =
		row->caller == NONE ? NULL : function_at(profile, row->caller);
	const char *call = function_at(profile, row->function)->name;
	int64_t line = row->file == NONE
			       ? 0
			       : (int64_t)row->line -
					 (caller && caller->file == row->file ? caller->line : 0);
	const char *key =
		keep(comparison, g_strdup_printf("%s\n%s %d",
						 caller ? key_of(comparison, run, row->caller) : "",
						 call, (int)line));
	return unit_for(comparison, run, key,
			(struct unit){UNIT_MPI_SITE, FUNCTION_MPI, call,
				      caller ? caller->name : NULL, .line = row->line},
			row->file);
}

struct unit *identify_file(struct comparison *comparison, guint run, int function)
{
	const struct profile *profile = comparison_run(comparison, run)->profile;
	int file = function_at(profile, function)->file;
	if (file == NONE || !function_is_users(profile, function))
		return NULL;
	const char *name = base_name(profile, file);
	return unit_for(comparison, run, keep(comparison, g_strconcat("\nfile ", name, NULL)),
			(struct unit){UNIT_FILE, FUNCTION_CODE, .name = name}, file);
}
