#include "symbolize/elf/eh_frame.h"

#include "base/cursor.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

// Reads the fixed-size, little-endian encodings, which are all that compilers use for addresses.
static bool read_encoded(struct cursor *cursor, uint8_t encoding, uint64_t *value)
{
	static const uint8_t sizes[8] = {[DW_EH_PE_absptr] = 8,
					 [DW_EH_PE_udata2] = 2,
					 [DW_EH_PE_udata4] = 4,
					 [DW_EH_PE_udata8] = 8};
	int size = sizes[encoding & 7];
	if (!size || cursor->end - cursor->at < size)
		return false;
	*value = 0;
	for (int i = 0; i < size; i++)
		*value |= (uint64_t)*cursor->at++ << 8 * i;
	if (encoding & DW_EH_PE_signed && size < 8 && cursor->at[-1] & 0x80)
		*value |= UINT64_MAX << 8 * size;
	return true;
}

static uint8_t address_encoding(const Dwarf_CIE *cie)
{
	if (cie->augmentation[0] != 'z' || !cie->augmentation_data)
		return DW_EH_PE_absptr;
	struct cursor data = cursor_over(cie->augmentation_data, cie->augmentation_data_size);
	for (const char *letter = cie->augmentation + 1; *letter && data.at < data.end; letter++) {
		uint64_t personality;
		if (*letter == 'R')
			return *data.at;
		if (*letter != 'L' && *letter != 'P')
			continue;
		uint8_t encoding = *data.at++;
		if (*letter == 'P' && !read_encoded(&data, encoding, &personality))
			return DW_EH_PE_omit;
	}
	return DW_EH_PE_absptr;
}

static void add_function(GArray *map, const Dwarf_FDE *fde, uint8_t encoding, uint64_t fde_address)
{
	struct cursor cursor = cursor_over(fde->start, fde->end - fde->start);
	uint64_t start, size;
	if (!read_encoded(&cursor, encoding, &start) || !read_encoded(&cursor, encoding, &size))
		return;
	if ((encoding & 0x70) == DW_EH_PE_pcrel)
		start += fde_address;
	if (start)
		range_map_add(map, start, start + size, NULL);
}

GArray *eh_frame_ranges(const struct elf_file *file)
{
	GArray *map = range_map_create();
	GElf_Shdr header;
	Elf_Scn *section = elf_file_section(file, ".eh_frame", &header);
	Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;
	if (!data || !data->d_buf)
		return map;

	const unsigned char *ident = (const unsigned char *)elf_getident(file->elf, NULL);
	g_autoptr(GHashTable) encodings = g_hash_table_new(NULL, NULL); // by the CIE's offset
	Dwarf_CFI_Entry entry;
	for (Dwarf_Off offset = 0, next;
	     dwarf_next_cfi(ident, data, true, offset, &next, &entry) == 0 && next > offset;
	     offset = next) {
		void *encoding;
		if (dwarf_cfi_cie_p(&entry))
			g_hash_table_insert(encodings, GSIZE_TO_POINTER(offset),
					    GUINT_TO_POINTER(address_encoding(&entry.cie)));
		else if (g_hash_table_lookup_extended(encodings,
						      GSIZE_TO_POINTER(entry.fde.CIE_pointer), NULL,
						      &encoding))
			add_function(map, &entry.fde, GPOINTER_TO_UINT(encoding),
				     header.sh_addr + (entry.fde.start - (uint8_t *)data->d_buf));
	}
	range_map_seal(map);
	return map;
}
