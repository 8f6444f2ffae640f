// Builds the tables that say where: modules, files, functions, loops, locations and contexts.
// Each address is symbolized once, whichever ranks it came from.
#pragma once

#include "base/interner.h"
#include "base/item_index.h"
#include "profile/profile.h"
#include "symbolize/symbolize.h"

// What is known about a module beside its row.
struct module_source {
	struct binary *binary; // NULL if it could not be opened
	char *error;
	uint64_t mtime_ns;
	bool is_profiler;
};

// A piece of compiled code that belongs to a function.
struct function_piece {
	int function;
	const struct symbol *symbol;
};

struct places {
	struct profile *profile;
	char *const *source_directories;
	char *const *binaries;     // more files and directories to look in, or NULL
	const char *raw_directory; // with the sampler's copies of binaries, or NULL
	bool keeps_addresses;      // opens no binary, as another process will find the names
	GArray *modules;           // struct module_source, by id
	GArray *pieces;
	struct interner names, locations;
	struct item_index contexts;
	GArray *skipped;
	struct interner skipped_ids; // by the locations of caller and callee
	struct recent_frame *recent;
	GArray *named_lines;       // struct source_frame
	struct interner named_ids; // of those, by address
};

void places_init(struct places *places, struct profile *profile, char *const *source_directories);
// Makes what the profile already holds known, so that more can be added to it. Its modules stay
// closed until they are attached.
void places_resume(struct places *places);
void places_deinit(struct places *places);

static inline struct module_source *places_module_source(const struct places *places, int module)
{
	return &g_array_index(places->modules, struct module_source, module);
}

// Opens a binary, or else the copy that the sampler has kept in `raw_directory`, or one with its
// build ID among `binaries`. Both may be NULL.
struct binary *binary_open_kept(const struct binary_identity *identity, const char *raw_directory,
				char *const *binaries, GError **error);
bool path_is_profiler(const char *path);
// Opens a resumed module from a file that is known to be the same build.
void places_attach(struct places *places, int module, const struct binary_identity *identity);

// Makes the addresses of a process's struct raw_named_line known.
void places_learn_lines(struct places *places, const GArray *lines);

// These return ids.
int places_module(struct places *places, const struct binary_identity *identity);
int places_file(struct places *places, const char *path);
// The location of an address, with NONE as the module for unknown code.
int places_code(struct places *places, int module, uint64_t address);
int places_function(struct places *places, int module, const struct symbol *symbol);
int places_loop(struct places *places, int function, const struct code_loop *found);
// A location that stands for all of a function.
int places_whole(struct places *places, int function);
// Copies a location of another profile, which needs no binary.
int places_copy(struct places *places, const struct profile *from, int location);
// The location of a timed call, an OpenMP construct, a state or a mark. `detail` may be NULL.
int places_named(struct places *places, enum function_kind kind, const char *name,
		 const char *detail);
// The region matters only without a parent.
int places_context(struct places *places, int parent, int location, int region);
// The context of an address: places_code and places_context in one.
int places_frame(struct places *places, int parent, int module, uint64_t address, int region);

// A source file of the module, with its text or its problem.
const struct source_file *places_source(struct places *places, int file, int module);
