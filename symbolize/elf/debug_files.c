#include "symbolize/elf/debug_files.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <lzma.h>
#include <string.h>

enum {
	COMPRESSED_WITH_ZSTD = 2 // ELFCOMPRESS_ZSTD, which older headers lack
};

void debug_files_complain(struct debug_files *files, const char *format, ...)
{
	if (files->problem)
		return;
	va_list arguments;
	va_start(arguments, format);
	files->problem = g_strdup_vprintf(format, arguments);
	va_end(arguments);
}

static char **debug_roots(void)
{
	const char *own = g_getenv("SAMPLE_DEBUG_DIRS");
	g_autofree char *list = g_strconcat(own ? own : "", ":/usr/lib/debug", NULL);
	return g_strsplit(list + strspn(list, ":"), ":", -1);
}

static bool has_dwarf(const struct elf_file *file)
{
	GElf_Shdr header;
	return elf_file_section(file, ".debug_info", &header) ||
	       elf_file_section(file, ".zdebug_info", &header);
}

static struct elf_file *open_with_id(const char *path, const char *build_id)
{
	struct elf_file *file = elf_file_open(path, NULL);
	if (file && strcmp(file->build_id, build_id) == 0)
		return file;
	elf_file_close(file);
	return NULL;
}

struct elf_file *debug_files_find_by_id(const char *build_id)
{
	g_auto(GStrv) roots = debug_roots();
	struct elf_file *file = NULL;
	for (char **root = roots; *build_id && *root && !file; root++) {
		g_autofree char *path = g_strdup_printf("%s/.build-id/%.2s/%s.debug", *root,
							build_id, build_id + 2);
		file = open_with_id(path, build_id);
	}
	return file;
}

// The CRC-32 that a debug link holds.
static uint32_t checksum(const struct elf_file *file)
{
	size_t size = 0;
	const uint8_t *bytes = (const uint8_t *)elf_rawfile(file->elf, &size);
	return lzma_crc32(bytes, size, 0);
}

static struct elf_file *find_by_link(struct debug_files *files, const struct elf_file *binary)
{
	GElf_Word sum;
	const char *name = dwelf_elf_gnu_debuglink(binary->elf, &sum);
	if (!name)
		return NULL;
	g_autofree char *home = g_path_get_dirname(binary->path);
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	g_ptr_array_add(paths, g_build_filename(home, name, NULL));
	g_ptr_array_add(paths, g_build_filename(home, ".debug", name, NULL));
	g_auto(GStrv) roots = debug_roots();
	for (char **root = roots; *root; root++) {
		g_ptr_array_add(paths, g_build_filename(*root, home, name, NULL));
		g_ptr_array_add(paths, g_build_filename(*root, name, NULL));
	}

	const char *stale = NULL;
	for (size_t i = 0; i < paths->len; i++) {
		struct elf_file *file = elf_file_open(paths->pdata[i], NULL);
		if (file && strcmp(file->path, binary->path) != 0) {
			if (*binary->build_id ? strcmp(file->build_id, binary->build_id) == 0
					      : checksum(file) == sum)
				return file;
			stale = paths->pdata[i];
		}
		elf_file_close(file);
	}
	if (stale)
		debug_files_complain(files,
				     "its debug file %s is from another build; make it again "
				     "with objcopy --only-keep-debug",
				     stale);
	return NULL;
}

// libdw inflates the sections that it can, and silently goes without the others.
static bool check_inflated(struct debug_files *files, const struct elf_file *file)
{
	static const char *const needed[] = {".debug_info", ".debug_abbrev", ".debug_line",
					     ".debug_str"};
	for (size_t i = 0; i < G_N_ELEMENTS(needed); i++) {
		GElf_Shdr header;
		GElf_Chdr compression;
		Elf_Scn *section = elf_file_section(file, needed[i], &header);
		if (section && gelf_getchdr(section, &compression) &&
		    compression.ch_type == COMPRESSED_WITH_ZSTD) {
			debug_files_complain(files,
					     "its debug information is compressed with zstd, which "
					     "this libdw cannot read; build with -gz=zlib, or run "
					     "objcopy --decompress-debug-sections on it");
			return false;
		}
	}
	return true;
}

static Dwarf *open_dwarf(struct debug_files *files, const struct elf_file *file)
{
	Dwarf *dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	if (!check_inflated(files, file))
		g_clear_pointer(&dwarf, dwarf_end);
	else if (!dwarf)
		debug_files_complain(files, "its debug information is damaged (%s); build it again",
				     dwarf_errmsg(-1));
	return dwarf;
}

static char *path_from(const char *directory, const char *name)
{
	return g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(directory, name, NULL);
}

// Left to itself, libdw would open whatever has the shared file's name, unchecked.
static bool attach_shared(struct debug_files *files)
{
	const char *name;
	const void *id;
	ssize_t id_size = dwelf_dwarf_gnu_debugaltlink(files->dwarf, &name, &id);
	if (id_size <= 0)
		return true;
	g_autofree char *build_id = build_id_format(id, id_size);
	g_autofree char *path = path_from(files->directory, name);
	files->shared = open_with_id(path, build_id);
	if (!files->shared)
		files->shared = debug_files_find_by_id(build_id);
	if (files->shared)
		files->shared_dwarf = open_dwarf(files, files->shared);
	if (files->shared_dwarf)
		dwarf_setalt(files->dwarf, files->shared_dwarf);
	else
		debug_files_complain(
			files,
			"part of its debug information is in %s, which is missing, unreadable or "
			"from another build; put that file back",
			path);
	return files->shared_dwarf;
}

// Fedora and RHEL leave a stripped file the symbols that it does not export, as a packed ELF file.
static Elf *unpack_symbols(struct debug_files *files, const struct elf_file *binary)
{
	const size_t largest = 256 << 20; // only what is used takes memory
	Elf_Scn *section = elf_file_section(binary, ".gnu_debugdata", &(GElf_Shdr){0});
	Elf_Data *packed = section ? elf_rawdata(section, NULL) : NULL;
	if (!packed)
		return NULL;
	size_t size = 0;
	files->symbols_image = g_malloc(largest);
	if (lzma_stream_buffer_decode(&(uint64_t){largest}, 0, NULL, packed->d_buf, &(size_t){0},
				      packed->d_size, files->symbols_image, &size,
				      largest) != LZMA_OK)
		size = 0;
	files->symbols_image = g_realloc(files->symbols_image, size);
	return size ? elf_memory(files->symbols_image, size) : NULL;
}

void debug_files_init(struct debug_files *files, const struct elf_file *binary)
{
	*files = (struct debug_files){0};
	if (!has_dwarf(binary)) {
		files->separate = debug_files_find_by_id(binary->build_id);
		if (!files->separate)
			files->separate = find_by_link(files, binary);
	}
	if (!files->separate)
		files->symbols = unpack_symbols(files, binary);
	const struct elf_file *holder = files->separate ? files->separate : binary;
	if (!has_dwarf(holder))
		return;
	files->directory = g_path_get_dirname(holder->path);
	files->dwarf = open_dwarf(files, holder);
	if (files->dwarf && !attach_shared(files))
		g_clear_pointer(&files->dwarf, dwarf_end);
}

void debug_files_deinit(struct debug_files *files)
{
	dwarf_end(files->dwarf);
	dwarf_end(files->shared_dwarf);
	elf_file_close(files->separate);
	elf_file_close(files->shared);
	elf_end(files->symbols);
	g_free(files->symbols_image);
	g_free(files->directory);
	g_free(files->problem);
}

static bool is_special(const char *path)
{
	return g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

bool debug_files_split_unit(struct debug_files *files, Dwarf_Die *skeleton, Dwarf_Die *split)
{
	Dwarf_Attribute attribute;
	const char *name = dwarf_formstring(dwarf_attr(skeleton, DW_AT_dwo_name, &attribute));
	if (!name)
		name = dwarf_formstring(dwarf_attr(skeleton, DW_AT_GNU_dwo_name, &attribute));
	if (!name)
		return false;
	const char *built_in = dwarf_formstring(dwarf_attr(skeleton, DW_AT_comp_dir, &attribute));
	g_autofree char *build_directory = path_from(files->directory, built_in ? built_in : ".");
	g_autofree char *beside = path_from(files->directory, name);
	g_autofree char *original = path_from(build_directory, name);

	// These are the two places that libdw tries, and it would block on a FIFO.
	if (!is_special(beside) && !is_special(original) &&
	    dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, split, NULL, NULL, NULL) == 0 &&
	    split->addr)
		return true;
	debug_files_complain(
		files,
		"inlined calls are unknown, as %s is missing, unreadable or from another build; "
		"keep the .dwo files, or build without -gsplit-dwarf",
		original);
	return false;
}
