#include "cases.h"

#include <dlfcn.h>

extern const struct named_case __start_cases[], __stop_cases[];
const char *argument;

WORKER(work)
WORKER(other_work)

void *load(const char *library)
{
	void *handle = dlopen(library, RTLD_NOW);
	REQUIRE(handle);
	return handle;
}

void *symbol(void *library, const char *name)
{
	void *address = dlsym(library, name);
	REQUIRE(address);
	return address;
}

CASE(work)
{
	work(*argument ? strtod(argument, NULL) : 0.1);
}

int main(int argc, char **argv)
{
	setvbuf(stdout, NULL, _IOLBF, 0);
	argument = argc > 2 ? argv[2] : "";
	for (const struct named_case *entry = __start_cases; argc > 1 && entry < __stop_cases;
	     entry++)
		if (!strcmp(entry->name, argv[1])) {
			entry->run();
			puts("done");
			return 0;
		}
	return 98;
}
