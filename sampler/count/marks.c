#include "sampler/count/marks.h"

#include "sampler/safe/system/sys.h"

#include <fcntl.h>
#include <string.h>

static bool holds(const char *bytes, size_t size, const char *word, size_t word_size)
{
	for (size_t i = 0; i + word_size <= size; i++)
		if (bytes[i] == word[0] && !memcmp(bytes + i, word, word_size))
			return true;
	return false;
}

bool marks_show_go(const struct dl_phdr_info *module)
{
	static const char type_and_owner[] = "\4\0\0\0Go\0"; // of the note with Go's build ID
	for (unsigned i = 0; i < module->dlpi_phnum; i++) {
		const ElfW(Phdr) *header = &module->dlpi_phdr[i];
		if (header->p_type == PT_NOTE &&
		    holds((const char *)(module->dlpi_addr + header->p_vaddr), header->p_memsz,
			  type_and_owner, sizeof type_and_owner))
			return true;
	}
	return false;
}

// librseq and TCMalloc describe theirs in a section of this name.
bool marks_show_restartable_sequences(const char *path)
{
	static const char section[] = "__rseq_cs";
	static char names[8192];
	ElfW(Ehdr) elf = {0};
	ElfW(Shdr) table = {0};
	long file = sys(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (file < 0)
		return false;
	sys(SYS_pread64, file, &elf, sizeof elf, 0);
	sys(SYS_pread64, file, &table, sizeof table, elf.e_shoff + elf.e_shstrndx * sizeof table);
	long size =
		sys(SYS_pread64, file, names,
		    table.sh_size < sizeof names ? table.sh_size : sizeof names, table.sh_offset);
	sys(SYS_close, file);
	return size > 0 && holds(names, size, section, sizeof section);
}
