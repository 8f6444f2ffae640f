#include "base/error.h"
#include "base/files.h"
#include "machine/file.h"

#include <math.h>
#include <string.h>

// With these, no product or quotient of figures overflows.
static const double SMALLEST = 1e-6, LARGEST = 1e12;

enum {
	LARGEST_FILE = 1 << 20
};

enum figure {
	REQUIRED,
	OPTIONAL, // may be "-"
	WHOLE,
};

struct parser {
	struct machine *machine;
	char **words; // what is left of the line
	bool has_begun, has_ended;
	GError **error;
};

static const char *take_word(struct parser *parser, const char *what)
{
	if (*parser->words)
		return *parser->words++;
	(void)fail_with(parser->error, "the line ends before %s", what);
	return NULL;
}

static bool take_figure(struct parser *parser, const char *what, enum figure kind, double *figure)
{
	const char *word = take_word(parser, what);
	if (!word)
		return false;
	if (*figure)
		return fail_with(parser->error, "%s was given on an earlier line; keep one", what);
	if (kind == OPTIONAL && !strcmp(word, "-"))
		return true;
	char *end;
	*figure = g_ascii_strtod(word, &end);
	if (*end)
		return fail_with(parser->error, "%s is '%s', not a number%s", what, word,
				 strchr(word, ',') ? "; write it without a comma, as in 1234.5"
						   : "");
	if (!(*figure >= SMALLEST && *figure <= LARGEST))
		return fail_with(parser->error, "%s is %s; it must lie between 1e-6 and 1e12", what,
				 word);
	return kind != WHOLE || *figure == floor(*figure) ||
	       fail_with(parser->error, "%s is %s, not a whole number", what, word);
}

static bool take_choice(struct parser *parser, const char *what, const char *const names[],
			int count, int *choice)
{
	const char *word = take_word(parser, what);
	if (!word)
		return false;
	g_autoptr(GString) choices = g_string_new(NULL);
	for (*choice = 0; *choice < count; ++*choice) {
		if (!g_ascii_strcasecmp(word, names[*choice]))
			return true;
		g_string_append_printf(choices, "%s%s", *choice ? ", " : "", names[*choice]);
	}
	return fail_with(parser->error, "%s is '%s', not one of %s", what, word, choices->str);
}

static bool take_rate(struct parser *parser, struct core_rate *rate)
{
	return take_figure(parser, "the rate alone", REQUIRED, &rate->alone) &&
	       take_figure(parser, "the rate together", OPTIONAL, &rate->together);
}

static bool take_text(struct parser *parser, const char *what, char *field)
{
	if (*field)
		return fail_with(parser->error, "%s was given on an earlier line; keep one", what);
	g_autofree char *text = g_strjoinv(" ", parser->words);
	parser->words += g_strv_length(parser->words);
	machine_set_text(field, text);
	return true;
}

static bool take_flops(struct parser *parser)
{
	int width, precision, arithmetic;
	return take_choice(parser, "the width", width_names, WIDTHS, &width) &&
	       take_choice(parser, "the precision", precision_names, PRECISIONS, &precision) &&
	       take_choice(parser, "the arithmetic", arithmetic_names, ARITHMETICS, &arithmetic) &&
	       take_rate(parser, &parser->machine->gflops[width][precision][arithmetic]);
}

static bool take_bandwidth(struct parser *parser)
{
	int level;
	return take_choice(parser, "the level", level_names, CACHE_LEVELS, &level) &&
	       take_rate(parser, &parser->machine->gb_per_s[level]);
}

static bool take_message(struct parser *parser)
{
	static const char *const times[PATTERNS] = {"the one-way time", "the exchange time",
						    "the send time", "the allreduce time"};
	struct machine *machine = parser->machine;
	struct message_times size = {0};
	if (!take_figure(parser, "the size", WHOLE, &size.bytes))
		return false;
	for (enum pattern pattern = 0; pattern < PATTERNS; pattern++)
		if (!take_figure(parser, times[pattern],
				 pattern == PATTERN_ONE_WAY ? REQUIRED : OPTIONAL,
				 &size.us[pattern]))
			return false;
	if (machine->size_count == MOST_SIZES)
		return fail_with(parser->error, "more than %d message sizes", MOST_SIZES);
	int at = machine->size_count++;
	for (; at && machine->sizes[at - 1].bytes > size.bytes; at--)
		machine->sizes[at] = machine->sizes[at - 1];
	machine->sizes[at] = size;
	return !at || machine->sizes[at - 1].bytes < size.bytes ||
	       fail_with(parser->error, "the size %.0f was given on an earlier line; keep one",
			 size.bytes);
}

static bool take_format(struct parser *parser)
{
	double format = 0;
	parser->has_begun = true;
	if (g_ascii_strcasecmp(*parser->words++, MACHINE_MAGIC))
		return fail_with(parser->error,
				 "not a machine file, which begins with `" MACHINE_MAGIC
				 " %d`; `sample-machine -o FILE` writes one",
				 MACHINE_FORMAT);
	return take_figure(parser, "the format", WHOLE, &format) &&
	       (format <= MACHINE_FORMAT ||
		fail_with(parser->error, "format %.0f needs a newer sample-run; this one reads %d",
			  format, MACHINE_FORMAT));
}

static bool take_end(struct parser *parser)
{
	const struct machine *machine = parser->machine;
	parser->has_ended = true;
	for (enum precision precision = 0; precision < PRECISIONS; precision++)
		if (!machine_gflops(machine, WIDTH_SCALAR, precision, 1))
			return fail_with(parser->error, "no `flops scalar %s` line before the end",
					 precision_names[precision]);
	const char *missing = !machine->gb_per_s[IN_MEMORY].alone      ? "bandwidth memory"
			      : !machine->cores                        ? "cores"
			      : machine->size_count && !machine->ranks ? "ranks"
								       : NULL;
	return !missing || fail_with(parser->error, "no `%s` line before the end", missing);
}

static bool take_entry(struct parser *parser)
{
	struct machine *machine = parser->machine;
	const struct entry {
		const char *key;
		double *figure;
		enum figure kind;
		char *text;
		bool (*take)(struct parser *parser);
	} entries[] = {{"cpu", .text = machine->cpu},
		       {"cores", &machine->cores, .kind = WHOLE},
		       {"clock_ghz", &machine->clock_ghz, .kind = OPTIONAL},
		       {"flops", .take = take_flops},
		       {"bandwidth", .take = take_bandwidth},
		       {"mpi", .text = machine->mpi},
		       {"ranks", &machine->ranks, .kind = WHOLE},
		       {"hosts", &machine->hosts, .kind = WHOLE},
		       {"barrier_us", &machine->barrier_us, .kind = OPTIONAL},
		       {"poll_us", &machine->poll_us, .kind = OPTIONAL},
		       {"message", .take = take_message},
		       {"end", .take = take_end}};
	const char *keys[G_N_ELEMENTS(entries)];
	for (size_t i = 0; i < G_N_ELEMENTS(entries); i++)
		keys[i] = entries[i].key;
	int choice;
	if (!take_choice(parser, "the first word", keys, G_N_ELEMENTS(keys), &choice))
		return false;
	const struct entry *entry = &entries[choice];
	if (entry->figure)
		return take_figure(parser, entry->key, entry->kind, entry->figure);
	return entry->text ? take_text(parser, entry->key, entry->text) : entry->take(parser);
}

static bool parse_line(struct parser *parser, char *line)
{
	char content[LONGEST_MACHINE_TEXT + 1];
	*strchrnul(line, '#') = '\0';
	machine_set_text(content, line); // blanks of all kinds, and a byte order mark, go here
	if (!*content)
		return true;
	if (strlen(content) > LONGEST_MACHINE_TEXT - 8)
		return fail_with(parser->error, "too long for a line of a machine file");
	if (parser->has_ended)
		return fail_with(parser->error, "text after `end`; move it above that line");
	g_auto(GStrv) words = g_strsplit(content, " ", -1);
	parser->words = words;
	return (parser->has_begun ? take_entry(parser) : take_format(parser)) &&
	       (!*parser->words ||
		fail_with(parser->error, "'%s' is one word too many; a comment begins with #",
			  *parser->words));
}

// NULL if it is broken UTF-16.
static char *decode(const char *bytes, size_t size, GError **error)
{
	if (size < 2 || (memcmp(bytes, "\xff\xfe", 2) != 0 && memcmp(bytes, "\xfe\xff", 2) != 0))
		return g_utf8_make_valid(size ? bytes : "", (gssize)size);
	return g_convert(bytes, (gssize)size, "UTF-8", "UTF-16", &(gsize){0}, NULL, error);
}

bool machine_parse(struct machine *machine, const char *bytes, size_t size, GError **error)
{
	*machine = (struct machine){0};
	g_autofree char *text = decode(bytes, size, error);
	if (!text)
		return false;
	struct parser parser = {machine, .error = error};
	int number = 0;
	for (char *line = text, *next; *line; line = next) {
		char *end = line + strcspn(line, "\r\n");
		next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
		*end = '\0';
		number++;
		if (!parse_line(&parser, line)) {
			g_prefix_error(error, "line %d: ", number);
			return false;
		}
	}
	if (!parser.has_begun)
		return fail_with(error,
				 "line 1: the file is empty; `sample-machine -o FILE` writes "
				 "a machine file");
	return parser.has_ended ||
	       fail_with(error, "line %d: the file is cut short, as its last line is not `end`",
			 number);
}

bool machine_load(struct machine *machine, const char *path, GError **error)
{
	g_autoptr(GBytes) bytes = file_read(path, LARGEST_FILE, error);
	if (bytes &&
	    machine_parse(machine, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error))
		return true;
	g_prefix_error(error, bytes ? "%s: " : "cannot read the machine file %s: ", path);
	return false;
}
