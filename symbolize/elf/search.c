#include "symbolize/elf/search.h"

#include "symbolize/elf/debug_files.h"

#include <string.h>

// Closes the file. One that holds only debug information has the ID too.
static char *path_if_build(struct elf_file *file, const char *build_id)
{
	bool is_build = file && !strcmp(file->build_id, build_id) &&
			elf_file_section(file, ".text", &(GElf_Shdr){0});
	char *path = is_build ? g_strdup(file->path) : NULL;
	elf_file_close(file);
	return path;
}

static char *search_in(const char *place, const char *build_id)
{
	g_autoptr(GDir) listing = g_dir_open(place, 0, NULL);
	if (!listing)
		return path_if_build(elf_file_open(place, NULL), build_id);
	char *found = NULL;
	for (const char *name; !found && (name = g_dir_read_name(listing));) {
		g_autofree char *path = g_build_filename(place, name, NULL);
		// A link to a directory may lead in a circle.
		if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK) ||
		    !g_file_test(path, G_FILE_TEST_IS_DIR))
			found = search_in(path, build_id);
	}
	return found;
}

char *search_build(const char *build_id, char *const *places)
{
	if (strlen(build_id) < 2) // none, or that of a damaged raw file
		return NULL;
	char *found = NULL;
	for (; !found && places && *places; places++)
		found = search_in(*places, build_id);
	return found ? found : path_if_build(debug_files_find_by_id(build_id), build_id);
}
