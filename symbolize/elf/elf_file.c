#include "symbolize/elf/elf_file.h"

#include "base/error.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

char *build_id_format(const void *bytes, ssize_t size)
{
	GString *hex = g_string_new("");
	for (ssize_t i = 0; i < size; i++)
		g_string_append_printf(hex, "%02x", ((const uint8_t *)bytes)[i]);
	return g_string_free(hex, FALSE);
}

static void index_sections(struct elf_file *file)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		GElf_Shdr header;
		if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR)
			range_map_add(file->code, header.sh_addr, header.sh_addr + header.sh_size,
				      NULL);
	}
}

static void index_segments(struct elf_file *file)
{
	bool has_sections = file->code->len > 0;
	size_t size = 0;
	char *image = elf_rawfile(file->elf, &size);
	GElf_Phdr header;
	for (int i = 0; image && gelf_getphdr(file->elf, i, &header); i++) {
		if (header.p_type != PT_LOAD || header.p_offset > size)
			continue;
		uint64_t end = header.p_vaddr + MIN(header.p_filesz, size - header.p_offset);
		range_map_add(file->segments, header.p_vaddr, end, image + header.p_offset);
		if (!has_sections && header.p_flags & PF_X)
			range_map_add(file->code, header.p_vaddr, end, NULL);
	}
}

static bool open_regular(struct elf_file *file, const char *path, GError **error)
{
	struct stat status;
	bool found = stat(path, &status) == 0;
	if (found && !S_ISREG(status.st_mode))
		return fail_with(error, "%s is not a regular file", path);
	if (found)
		file->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (file->fd < 0 || fstat(file->fd, &status))
		return fail_with(error, "cannot read %s: %s", path, g_strerror(errno));
	char resolved[PATH_MAX];
	file->path = g_strdup(realpath(path, resolved) ? resolved : path);
	file->size = status.st_size;
	file->mtime_ns = status.st_mtim.tv_sec * UINT64_C(1000000000) + status.st_mtim.tv_nsec;
	return true;
}

static bool read_headers(struct elf_file *file, const char *path, GError **error)
{
	elf_version(EV_CURRENT);
	GElf_Ehdr header;
	file->elf = elf_begin(file->fd, ELF_C_READ_MMAP, NULL);
	if (!file->elf || !gelf_getehdr(file->elf, &header))
		return fail_with(error, "%s is not an ELF file", path);
	file->machine = header.e_machine;
	const void *id = NULL;
	ssize_t id_size = dwelf_elf_gnu_build_id(file->elf, &id);
	file->build_id = build_id_format(id, id_size);
	index_sections(file);
	index_segments(file);
	range_map_seal(file->code);
	range_map_seal(file->segments);
	return true;
}

struct elf_file *elf_file_open(const char *path, GError **error)
{
	struct elf_file *file = g_new0(struct elf_file, 1);
	file->fd = -1;
	file->vector_bits = 128;
	file->segments = range_map_create();
	file->code = range_map_create();
	if (open_regular(file, path, error) && read_headers(file, path, error))
		return file;
	elf_file_close(file);
	return NULL;
}

void elf_file_close(struct elf_file *file)
{
	if (!file)
		return;
	elf_end(file->elf);
	if (file->fd >= 0)
		close(file->fd);
	g_array_unref(file->segments);
	g_array_unref(file->code);
	g_free(file->build_id);
	g_free(file->path);
	g_free(file);
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
	size_t names;
	if (elf_getshdrstrndx(file->elf, &names))
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
		    g_strcmp0(elf_strptr(file->elf, names, header->sh_name), name) == 0)
			return section;
	return NULL;
}

const uint8_t *elf_file_bytes(const struct elf_file *file, uint64_t address, uint64_t size)
{
	const struct range *segment = range_map_find(file->segments, address);
	if (!segment || size > segment->end - address)
		return NULL;
	return (const uint8_t *)segment->value + (address - segment->start);
}
