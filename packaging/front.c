// What the bundle has in bin/: it starts the command of the same name in lib/. That one finds
// its libraries by its own place, and so could not start if a launcher ran a copy of it.
#include "launch/installation.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#ifndef COMMAND
#define COMMAND "sample-run"
#endif

int main(int argc G_GNUC_UNUSED, char **argv)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *prefix = installation_prefix(COMMAND, &error);
	if (!prefix) {
		fprintf(stderr, COMMAND ": %s\n", error->message);
		return 125;
	}
	g_autofree char *path = g_build_filename(prefix, LIBRARY_FOLDER, COMMAND, NULL);
	execv(path, argv);
	fprintf(stderr, COMMAND ": cannot run %s: %s\n", path, g_strerror(errno));
	return 125;
}
