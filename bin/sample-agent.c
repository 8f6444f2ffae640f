// Open MPI runs this in place of each rank's program, on the rank's host, with that program's
// command line as its arguments.
#include "launch/child.h"
#include "launch/environment.h"

#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

// Where Open MPI itself would have looked: its --path, then PATH, then the working directory.
static char *find_program(const char *name)
{
	const char *first = g_getenv("OMPI_exec_path"), *path = g_getenv("PATH");
	g_autofree char *all = g_strconcat(first ? first : "", ":", path ? path : "", ":.", NULL);
	g_auto(GStrv) directories = g_strsplit(all, ":", -1);
	for (char **directory = directories; *directory && !strchr(name, '/'); directory++) {
		g_autofree char *file = g_build_filename(*directory, name, NULL);
		if (**directory && g_file_test(file, G_FILE_TEST_IS_REGULAR) && !access(file, X_OK))
			return g_steal_pointer(&file);
	}
	return g_strdup(name);
}

int main(int argc, char **argv)
{
	if (argc < 2) {
		fputs("sample-agent: this is a part of sample-run, which starts it\n", stderr);
		return 2;
	}
	// Not the resolved path, which may hold the spaces that a link avoids.
	g_autofree char *installation = g_path_get_dirname((const char *)getauxval(AT_EXECFN));
	environment_restore(installation);
	g_auto(GStrv) agent = environment_users_agent();
	g_autoptr(GPtrArray) command = g_ptr_array_new();
	for (char **word = agent; *word && **word; word++)
		g_ptr_array_add(command, *word);
	for (int i = 1; i <= argc; i++)
		g_ptr_array_add(command, argv[i]);
	g_autofree char *program = find_program(command->pdata[0]);
	g_autoptr(GError) error = NULL;
	int status = child_become(program, (char **)command->pdata, &error);
	fprintf(stderr, "sample-run: %s\n", error->message);
	return status;
}
