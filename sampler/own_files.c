#include "sampler/own_files.h"

#include "sampler/safe/system/text.h"

#include <dlfcn.h>
#include <limits.h>

const char *own_file_path(const char *name)
{
	static char path[PATH_MAX];
	Dl_info ours;
	path[0] = '\0';
	if (dladdr(path, &ours))
		text_append(path, sizeof path, ours.dli_fname);
	char *slash = strrchr(path, '/');
	*(slash ? slash + 1 : path) = '\0';
	text_append(path, sizeof path, name);
	return path;
}
