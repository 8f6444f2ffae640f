#include "bin/cli.h"

#include "base/worker.h"
#include "report/text.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum {
	MOST_OPTIONS = 30,
	STANDARD_OPTIONS = 3,
	USAGE = -2
};

// One line, however long: scripts search these, and a terminal wraps them itself.
static void print_message(const struct cli *cli, const char *message)
{
	g_autofree char *safe = text_printable(message);
	fprintf(stderr, "%s: %s\n", cli->name, safe);
}

void cli_usage_error(const struct cli *cli, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	GString *line = g_string_new(NULL);
	g_string_vprintf(line, format, arguments);
	va_end(arguments);
	g_string_append_printf(line, " (see %s --help)", cli->name);
	print_message(cli, line->str);
	g_string_free(line, TRUE);
	exit(cli->usage_status);
}

int cli_fail(const struct cli *cli, const GError *error, int status)
{
	print_message(cli, error->message);
	return status;
}

int cli_finish(const struct cli *cli)
{
	if (!fflush(stdout) && !ferror(stdout))
		return EXIT_SUCCESS;
	fprintf(stderr, "%s: cannot write the output: %s\n", cli->name, g_strerror(errno));
	return EXIT_FAILURE;
}

struct call {
	int (*command)(int argc, char **argv);
	int argc;
	char **argv;
};

static int call_command(void *data, GError **error G_GNUC_UNUSED)
{
	const struct call *call = data;
	exit(call->command(call->argc, call->argv));
}

int cli_run(const struct cli *cli, int (*command)(int argc, char **argv), int argc, char **argv)
{
	g_autoptr(GError) error = NULL;
	struct worker_end end =
		worker_run(call_command, &(struct call){command, argc, argv}, &error);
	if (end.stop_signal)
		raise(end.stop_signal);
	if (!end.is_cut_off)
		return end.status;
	fprintf(stderr, "%s: %s. The profile's files are kept%s.\n", cli->name, error->message,
		end.may_lack_memory ? ": try again with more memory" : "");
	return EXIT_FAILURE;
}

static int next_option(const struct cli *cli, const char *own_letters, const struct option *names,
		       int argc, char **argv)
{
	g_autofree char *letters = g_strconcat(cli->stops_at_command ? "+"
					       : cli->keeps_order    ? "-"
								     : "",
					       ":hV", own_letters, NULL);
	int option = getopt_long(argc, argv, letters, names, NULL);
	if (option == 'h')
		fputs(cli->help, stdout);
	if (option == 'V')
		printf("%s %s\n", cli->name, VERSION);
	if (option == 'h' || option == 'V')
		exit(cli_finish(cli));
	if (option == ':')
		cli_usage_error(cli, "option %s needs a value", argv[optind - 1]);
	if (option == '?' && optopt && !g_str_has_prefix(argv[optind - 1], "--"))
		cli_usage_error(cli, "unknown option -%c", optopt);
	if (option == '?')
		cli_usage_error(cli, "unknown option %s", argv[optind - 1]);
	return option;
}

int cli_number(const struct cli *cli, const char *option, int least, int most)
{
	gint64 number;
	if (!g_ascii_string_to_signed(optarg, 10, least, most, &number, NULL))
		cli_usage_error(cli, "%s takes a whole number from %d to %d, not '%s'", option,
				least, most, optarg);
	return (int)number;
}

double cli_amount(const struct cli *cli, const char *option, const char *unit, const char *what)
{
	char *end;
	double amount = g_ascii_strtod(optarg, &end);
	if (end == optarg || (*end && strcmp(end, unit) != 0) || !(amount >= 0) || isinf(amount))
		cli_usage_error(cli, "%s takes %s, not '%s'", option, what, optarg);
	return amount;
}

static void add_word(char ***words)
{
	guint count = *words ? g_strv_length(*words) : 0;
	*words = g_renew(char *, *words, count + 2);
	(*words)[count] = g_strdup(optarg);
	(*words)[count + 1] = NULL;
}

static void add_directory(const struct cli *cli, char ***directories)
{
	if (!g_file_test(optarg, G_FILE_TEST_IS_DIR))
		cli_usage_error(cli, "--source-dir: %s is not a directory", optarg);
	add_word(directories);
}

static void store(const struct cli *cli, const struct cli_option *option)
{
	static GError *error; // lives until the exit
	char name[32];
	g_snprintf(name, sizeof name, "--%s", option->name);
	if (option->flag)
		*option->flag = true;
	if (option->text)
		*option->text = optarg;
	if (option->count)
		*option->count = cli_number(cli, name, 0, INT_MAX);
	if (option->seconds) // 0 is kept for an option that was not given
		*option->seconds =
			fmax(cli_amount(cli, name, "s", "seconds since the start, such as 12.5"),
			     DBL_MIN);
	if (option->words)
		add_word(option->words);
	if (option->directories)
		add_directory(cli, option->directories);
	if (option->list) {
		g_clear_pointer(option->list, g_array_unref);
		if (!(*option->list = number_list_parse(optarg, &error)))
			cli_usage_error(cli, "%s", error->message);
	}
}

// For the shells' completion: a line for each spelling, with = if it takes a value, and its
// choices.
G_GNUC_NORETURN static void print_usage(const struct cli *cli, const struct cli_option *options)
{
	puts("--help\n--version");
	for (const struct cli_option *option = options; option->name; option++) {
		g_autofree char *value =
			g_strconcat(option->flag ? "" : "=", option->choices, NULL);
		printf("--%s%s\n", option->name, value);
		if (option->letter)
			printf("-%c%s\n", option->letter, value);
	}
	exit(cli_finish(cli));
}

int cli_read_options(const struct cli *cli, const struct cli_option *options, int argc, char **argv)
{
	struct option names[MOST_OPTIONS + STANDARD_OPTIONS + 1] = {
		{"help", no_argument, NULL, 'h'},
		{"version", no_argument, NULL, 'V'},
		{"usage", no_argument, NULL, USAGE}};
	g_set_prgname(cli->name);
	struct option *own = names + STANDARD_OPTIONS;
	char letters[2 * MOST_OPTIONS + 1] = "";
	for (int i = 0; options[i].name; i++) {
		g_assert(i < MOST_OPTIONS);
		char letter = options[i].letter;
		own[i] = (struct option){options[i].name,
					 options[i].flag ? no_argument : required_argument, NULL,
					 letter ? letter : UCHAR_MAX + 1 + i};
		g_strlcat(letters, (char[]){letter, options[i].flag ? '\0' : ':', '\0'},
			  sizeof letters);
	}
	for (;;) {
		int found = next_option(cli, letters, names, argc, argv), i = 0;
		if (found == USAGE)
			print_usage(cli, options);
		while (own[i].name && own[i].val != found)
			i++;
		if (!own[i].name)
			return found;
		store(cli, &options[i]);
		if (options[i].code)
			return options[i].code;
	}
}
