#include "sampler/wrap/next.h"

#include <errno.h>

static long missing(void)
{
	errno = ENOSYS;
	return -1;
}

void *next_find(struct next *entry)
{
	void *address = dlsym(RTLD_NEXT, entry->name);
	if (!address)
		dlerror();
	entry->address = address ? address : (void *)missing;
	return entry->address;
}

void next_find_all(void)
{
	for (struct next *entry = __start_next_definitions; entry < __stop_next_definitions;
	     entry++)
		next_find(entry);
}
