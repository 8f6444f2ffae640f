#include "launch/command.h"

#include "aggregate/executable.h"
#include "aggregate/processes/endings.h"
#include "base/error.h"
#include "format/launchers.h"
#include "symbolize/elf/elf_file.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static bool is_runnable(const char *path)
{
	return g_file_test(path, G_FILE_TEST_IS_REGULAR) && !access(path, X_OK);
}

int command_check(char *const *argv, GError **error)
{
	g_autofree char *path = g_find_program_in_path(argv[0]);
	if (path)
		return 0;
	if (strchr(argv[0], '/') && g_file_test(argv[0], G_FILE_TEST_EXISTS)) {
		(void)fail_with(
			error, "%s: %s", argv[0],
			g_strerror(g_file_test(argv[0], G_FILE_TEST_IS_DIR) ? EISDIR : EACCES));
		return 126;
	}
	(void)fail_with(
		error, "%s: command not found%s", argv[0],
		is_runnable(argv[0]) ? "; to run the one in this directory, put ./ before it" : "");
	return 127;
}

static bool matches(const char *pattern, const char *word)
{
	return g_regex_match_simple(pattern, word, G_REGEX_RAW, 0);
}

// Open MPI also looks in the working directory.
static char *find_executable(const char *word)
{
	char *path = g_find_program_in_path(word);
	return path ? path : is_runnable(word) ? g_strdup(word) : NULL;
}

// The values of these could be taken for programs: `--map-by node`.
static int values_of_option(const char *word)
{
	if (matches("^--?(g?mca|prtemca|g?env)$", word))
		return 2;
	return matches("^--?(x|H|f|hosts?|hostfile|machinefile|(map|rank)-by|bind-to|launcher)$",
		       word);
}

const char *command_program(char *const *argv)
{
	int values = 0;
	for (char *const *word = argv; *word; word++) {
		g_autofree char *path = values || word[0][0] == '-' ? NULL : find_executable(*word);
		values = values ? values - 1 : values_of_option(*word);
		if (!path)
			continue;
		if (matches("(^|/)(python[0-9.]*|(ba|da|z|k|tc|c)?sh|perl|julia|Rscript)$", *word))
			return word[1] && g_file_test(word[1], G_FILE_TEST_IS_REGULAR) ? word[1]
										       : *word;
		// A program of the user's may well be called flux.
		if (matches("(^|/)flux$", *word) && word[1] && matches("^(run|submit)$", word[1]))
			values = 1;
		else if (!path_is_launcher(*word) &&
			 !matches("(^|/)(env|time|timeout|nice|nohup|stdbuf|setsid|taskset|numactl|"
				  "task_affinity|ld-linux[^/]*)$",
				  *word))
			return *word;
	}
	return argv[0];
}

char *command_original(char *const *argv)
{
	g_autofree char *path = find_executable(command_program(argv));
	struct elf_file *file = path ? elf_file_open(path, NULL) : NULL;
	char *original =
		file && *file->build_id ? g_strjoin(" ", file->build_id, file->path, NULL) : NULL;
	elf_file_close(file);
	return original;
}

bool command_is_valgrind(char *const *argv)
{
	return matches("(^|/)valgrind(\\.bin)?$", command_program(argv));
}

char *command_warning(char *const *argv)
{
	if (command_is_valgrind(argv))
		return g_strdup(NO_PROFILE_UNDER_VALGRIND);
	const char *program = command_program(argv);
	g_autofree char *path = find_executable(program);
	const char *obstacle = path ? executable_obstacle(path) : NULL;
	return obstacle ? g_strdup_printf("%s has no profile: it %s.", program, obstacle) : NULL;
}

char *command_quote(char *const *argv)
{
	GString *line = g_string_new(NULL);
	for (char *const *word = argv; *word; word++) {
		g_autofree char *quoted = matches("^[\\w./+@=,:%\\x80-\\xff-]+\\z", *word)
						  ? g_strdup(*word)
						  : g_shell_quote(*word);
		g_string_append_printf(line, "%s%s", word == argv ? "" : " ", quoted);
	}
	return g_string_free(line, FALSE);
}
