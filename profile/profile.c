#include "profile/profile.h"

#include "profile/call_kinds.h"
#include "profile/schema.h"

#include <signal.h>
#include <string.h>

struct profile *profile_create(void)
{
	schema_init();
	struct profile *profile = g_new0(struct profile, 1);
	for (int table = 0; table < TABLES; table++)
		profile->tables[table] = g_array_new(FALSE, TRUE, schema[table].item_size);
	profile->strings = g_string_chunk_new(1 << 16);
	return profile;
}

void profile_destroy(struct profile *profile)
{
	for (int table = 0; table < TABLES; table++) {
		profile_clear(profile, table);
		g_array_unref(profile->tables[table]);
	}
	g_string_chunk_free(profile->strings);
	g_free(profile);
}

void profile_clear(struct profile *profile, enum table table)
{
	for (const struct schema_column *column = schema[table].columns; column->name; column++)
		for (int id = 0; column->type == COLUMN_BLOB && id < profile_count(profile, table);
		     id++)
			g_bytes_unref(COLUMN_OF(schema_item(profile, table, id), column, GBytes *));
	g_array_set_size(profile->tables[table], 0);
}

const char *profile_intern(struct profile *profile, const char *string)
{
	return string ? g_string_chunk_insert_const(profile->strings, string) : NULL;
}

int profile_add(struct profile *profile, enum table table, const void *item)
{
	return (int)g_array_append_vals(profile->tables[table], item, 1)->len - 1;
}

struct note *profile_note(struct profile *profile, bool is_warning, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	struct note note = {is_warning, profile_intern(profile, text), NOTE_RUN};
	for (int id = 0; id < profile_count(profile, TABLE_NOTES); id++)
		if (note_at(profile, id)->text == note.text)
			return note_at(profile, id);
	return note_at(profile, profile_add(profile, TABLE_NOTES, &note));
}

int location_function(const struct profile *profile, int location)
{
	return frame_at(profile, location_at(profile, location)->first_frame)->function;
}

int context_function(const struct profile *profile, int context)
{
	return location_function(profile, context_at(profile, context)->location);
}

int function_state(const struct function *function)
{
	for (int state = 0; function->kind == FUNCTION_STATE && state < STATES; state++)
		if (g_str_equal(function->name, state_names[state]))
			return state;
	return NONE;
}

const char *context_detail(const struct profile *profile, int context)
{
	return location_at(profile, context_at(profile, context)->location)->detail;
}

const char *row_detail(const struct profile *profile, const struct row *row)
{
	return row->key.location == NONE ? NULL : location_at(profile, row->key.location)->detail;
}

bool function_is_mpi(const struct function *function)
{
	return function_kinds[function->kind].has_calls && call_type_of(function->name).is_mpi;
}

bool process_was_cut_off(const struct process *process)
{
	return process->ending == ENDED_SIGNAL && process->ending_code == SIGPIPE &&
	       !process->is_main;
}

bool module_is_timed(const struct profile *profile, int module)
{
	for (int kind = 0; kind < FUNCTION_KINDS; kind++)
		if (!g_strcmp0(module_at(profile, module)->name, function_kinds[kind].module))
			return true;
	return false;
}

bool module_is_c_library(const struct profile *profile, int module)
{
	const char *name = module == NONE ? "" : module_at(profile, module)->name;
	return g_str_has_prefix(name, "libc.") || g_str_has_prefix(name, "libc-") ||
	       g_str_has_prefix(name, "libpthread") || g_str_has_prefix(name, "[vdso");
}

bool module_is_openmp(const struct profile *profile, int module)
{
	const char *name = module == NONE ? "" : module_at(profile, module)->name;
	return g_str_has_prefix(name, "libgomp") || g_str_has_prefix(name, "libomp.") ||
	       g_str_has_prefix(name, "libomp-") || g_str_has_prefix(name, "libiomp5") ||
	       g_str_has_prefix(name, "libcraymp") || g_str_has_prefix(name, "libnvomp");
}

bool module_does_work(const struct profile *profile, int module)
{
	static const char *const prefixes[] = {
		"[",           "libmpi.",     "libmpi_", "libmpich",  "libmpifort",
		"libopen-pal", "libopen-rte", "libpmix", "mca_",      "libucm.",
		"libucp.",     "libucs.",     "libuct.", "libfabric."};
	for (size_t i = 0; module != NONE && i < G_N_ELEMENTS(prefixes); i++)
		if (g_str_has_prefix(module_at(profile, module)->name, prefixes[i]))
			return false;
	return !module_is_openmp(profile, module);
}

double profile_clock_ghz(const struct profile *profile)
{
	double cycles = 0, seconds = 0;
	for (int id = 0; id < profile_count(profile, TABLE_THREADS); id++) {
		const struct thread *thread = thread_at(profile, id);
		if (thread->clock_khz <= 0)
			continue;
		cycles += thread->user_s * thread->clock_khz * 1e3;
		seconds += thread->user_s;
	}
	return seconds > 0 ? cycles / seconds / 1e9 : 0;
}
