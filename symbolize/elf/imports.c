#include "symbolize/elf/imports.h"

#include <string.h>

#include "symbolize/instructions/decode.h"

static void read_relocations(struct imports *imports, const struct elf_file *file, Elf_Scn *section,
			     const GElf_Shdr *header)
{
	Elf_Scn *table = elf_getscn(file->elf, header->sh_link);
	Elf_Data *relocations = elf_getdata(section, NULL), *symbols = elf_getdata(table, NULL);
	GElf_Shdr table_header;
	GElf_Rela relocation;
	for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
		struct import import = {0};
		GElf_Sym symbol;
		switch (GELF_R_TYPE(relocation.r_info)) {
		case R_X86_64_IRELATIVE:
		case R_AARCH64_IRELATIVE:
			import.definition = relocation.r_addend;
			break;
		case R_X86_64_JUMP_SLOT:
		case R_X86_64_GLOB_DAT:
		case R_AARCH64_JUMP_SLOT:
		case R_AARCH64_GLOB_DAT:
			if (!gelf_getshdr(table, &table_header) ||
			    !gelf_getsym(symbols, GELF_R_SYM(relocation.r_info), &symbol))
				continue;
			import.name = elf_strptr(file->elf, table_header.sh_link, symbol.st_name);
			import.definition = symbol.st_shndx == SHN_UNDEF ? 0 : symbol.st_value;
			break;
		default:
			continue;
		}
		g_hash_table_insert(imports->slots, GSIZE_TO_POINTER(relocation.r_offset),
				    g_memdup(&import, sizeof import));
	}
}

// Every AArch64 stub finds its slot by `adrp x16, page; ldr x17, [x16, offset]`, perhaps after a
// landing mark. That needs no decoder.
static void read_aarch64_stubs(struct imports *imports, const struct elf_file *file, uint64_t start,
			       uint64_t end)
{
	const uint32_t landing_mark = 0xd503245f;
	const uint8_t *bytes = elf_file_bytes(file, start, end - start);
	for (size_t i = bytes ? (end - start) / 4 : 0; i-- > 1;) {
		uint32_t before = 0, adrp, ldr;
		memcpy(&adrp, bytes + 4 * (i - 1), 4);
		memcpy(&ldr, bytes + 4 * i, 4);
		if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
			continue;
		uint64_t address = start + 4 * (i - 1), sign = 1 << 20;
		uint64_t pages = (((adrp >> 3 & 0x1ffffc) | (adrp >> 29 & 3)) ^ sign) - sign;
		uint64_t slot = ((address >> 12) + pages) << 12 | (ldr >> 10 & 0x1ff) << 3;
		struct import *import = g_hash_table_lookup(imports->slots, GSIZE_TO_POINTER(slot));
		if (!import)
			continue;
		if (i > 1)
			memcpy(&before, bytes + 4 * (i - 2), 4);
		if (before == landing_mark)
			address -= 4;
		range_map_add(imports->stubs, address, end, import);
		end = address;
	}
}

// Linkers differ in the size and order of stubs, but each one jumps through its function's slot.
static void read_stubs(struct imports *imports, const struct elf_file *file, const char *section)
{
	GElf_Shdr header;
	if (!elf_file_section(file, section, &header))
		return;
	uint64_t end = header.sh_addr + header.sh_size;
	if (file->machine == EM_AARCH64) {
		read_aarch64_stubs(imports, file, header.sh_addr, end);
		return;
	}
	g_autoptr(GArray) code = decode_range(file, header.sh_addr, end);
	for (size_t i = code->len; i-- > 0;) {
		const struct instruction *jump = &g_array_index(code, struct instruction, i);
		struct import *import =
			g_hash_table_lookup(imports->slots, GSIZE_TO_POINTER(jump->slot));
		if (!import)
			continue;
		// Stubs are aligned to 8 bytes at least, and may open with a landing mark.
		uint64_t start = jump->address & ~UINT64_C(7);
		range_map_add(imports->stubs, start, end, import);
		end = start;
	}
}

void imports_init(struct imports *imports, const struct elf_file *file)
{
	imports->slots = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	imports->stubs = range_map_create();
	if (file->machine != EM_X86_64 && file->machine != EM_AARCH64)
		return;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		GElf_Shdr header;
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA &&
		    header.sh_flags & SHF_ALLOC)
			read_relocations(imports, file, section, &header);
	}
	static const char *const sections[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
	for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
		read_stubs(imports, file, sections[i]);
	range_map_seal(imports->stubs);
}

void imports_deinit(struct imports *imports)
{
	g_array_unref(imports->stubs);
	g_hash_table_unref(imports->slots);
}
