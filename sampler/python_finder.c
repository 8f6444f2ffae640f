#include "sampler/python_finder.h"

#include "sampler/imports.h"
#include "sampler/safe/python/interpreter.h"

static void look_in(const struct dso *dso)
{
	const void *runtime = interpreter.runtime ? NULL : dso_symbol(dso, "_PyRuntime");
	if (!runtime)
		return;
	// Py_Version is new in 3.11, and PyIter_Send in 3.10.
	const unsigned long *version = dso_symbol(dso, "Py_Version");
	interpreter_found((uint64_t)runtime, version                          ? *version
					     : dso_symbol(dso, "PyIter_Send") ? 0x030a0000
									      : 1);
}

void python_find_in_new_modules(void)
{
	static struct load_history seen;
	if (!LOAD(interpreter.version))
		imports_visit_new(&seen, look_in);
}
