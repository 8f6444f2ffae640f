#include "aggregate/executable.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

// The dynamic linker has no interpreter either, but unlike a static program it has a name.
static bool has_soname(Elf *elf, const GElf_Phdr *header)
{
	Elf_Data *data =
		elf_getdata_rawchunk(elf, (int64_t)header->p_offset, header->p_filesz, ELF_T_DYN);
	GElf_Dyn entry;
	for (int i = 0; data && gelf_getdyn(data, i, &entry); i++)
		if (entry.d_tag == DT_SONAME)
			return true;
	return false;
}

static const char *obstacle_in(Elf *elf)
{
	size_t count;
	if (elf_kind(elf) != ELF_K_ELF || elf_getphdrnum(elf, &count))
		return NULL;
	if (gelf_getclass(elf) != ELFCLASS64)
		return "is a 32-bit program, and the sampler is built for 64 bits";
	GElf_Phdr header;
	for (size_t i = 0; i < count && gelf_getphdr(elf, (int)i, &header); i++)
		if (header.p_type == PT_INTERP ||
		    (header.p_type == PT_DYNAMIC && has_soname(elf, &header)))
			return NULL;
	return "is statically linked, so the sampler cannot be loaded into it: link it without "
	       "-static";
}

static bool gains_privileges(const char *path, const struct stat *file)
{
	struct statvfs mount = {0};
	statvfs(path, &mount);
	if (mount.f_flag & ST_NOSUID || prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) > 0)
		return false;
	return (file->st_mode & S_ISUID && file->st_uid != getuid()) ||
	       (file->st_mode & S_ISGID && file->st_gid != getgid()) ||
	       (getuid() && getxattr(path, "security.capability", NULL, 0) > 0);
}

const char *executable_obstacle(const char *path)
{
	struct stat file;
	if (stat(path, &file) || !S_ISREG(file.st_mode))
		return NULL;
	if (gains_privileges(path, &file))
		return "is set-uid or otherwise privileged, so the system loads no sampler into "
		       "it: "
		       "profile a plain copy";
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	elf_version(EV_CURRENT);
	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	const char *obstacle = obstacle_in(elf);
	elf_end(elf);
	close(fd);
	return obstacle;
}
