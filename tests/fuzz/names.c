// The respelling of the names in symbol tables and debug information.
#include "symbolize/names/names.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *text = g_strndup((const char *)data, size);
	struct name names[] = {name_from_linker(text, size % 2), name_from_cxx(text),
			       name_from_fortran(text, text, size % 2)};
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		g_assert(names[i].text);
		name_clear(&names[i]);
	}
	g_free(cxx_class_shown_by(text));
	return 0;
}
