// The names of the stubs.
#include "mpi-shim/stubs/stubs.h"

#include "sampler/safe/system/sys.h"

#include <string.h>
#include <strings.h>

// Arrays and not pointers, which every process would have to relocate.
static const char names[ENTRY_COUNT][40] = {
#define ENTRY(symbol) #symbol,
#include "mpi-shim/entries.def"
};
#define ENTRY(symbol) _Static_assert(sizeof(#symbol) <= sizeof(names[0]), "name too long");
#include "mpi-shim/entries.def"

const char *stub_name(enum entry entry)
{
	return names[entry];
}

// Turns nearly all other symbols away without the C library, which may not be ready yet.
bool stub_has_mpi_prefix(const char *symbol)
{
	if (*symbol == 'P' || *symbol == 'p' || *symbol == 'o')
		symbol++;
	return (symbol[0] | ' ') == 'm' && (symbol[1] | ' ') == 'p' && (symbol[2] | ' ') == 'i' &&
	       (symbol[3] == '_' || symbol[3] == 'X');
}

bool stub_is_named(const char *symbol)
{
	if (!stub_has_mpi_prefix(symbol))
		return false;
	for (unsigned i = 0; i < ENTRY_COUNT; i++)
		if (strcmp(symbol, names[i]) == 0)
			return true;
	return false;
}

bool stub_is_call_in_any_binding(const char *symbol)
{
	static const char suffixes[][16] = {"",        "_",           "__",           "_f08_",
					    "_f08ts_", "_f08_large_", "_f08ts_large_"};
	if (!stub_has_mpi_prefix(symbol))
		return false;
	for (unsigned i = 0; i < ENTRY_COUNT; i++) {
		size_t length = strlen(names[i]);
		if (strncasecmp(symbol, names[i], length) != 0)
			continue;
		for (size_t j = 0; j < LENGTH(suffixes); j++)
			if (strcmp(symbol + length, suffixes[j]) == 0)
				return true;
	}
	return false;
}
