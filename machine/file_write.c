#include "base/error.h"
#include "machine/file.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static void append_figures(GString *text, const double figures[], int count)
{
	for (int i = 0; i < count; i++) {
		char number[G_ASCII_DTOSTR_BUF_SIZE] = "-";
		if (figures[i])
			g_ascii_formatd(number, sizeof number, figures[i] >= 1000 ? "%.0f" : "%.4g",
					figures[i]);
		g_string_append_printf(text, " %9s", number);
	}
	g_string_append_c(text, '\n');
}

static void append_entry(GString *text, const char *key, double figure)
{
	if (!figure)
		return;
	g_string_append_printf(text, "%-10s", key);
	append_figures(text, &figure, 1);
}

static void append_text(GString *text, const char *key, const char *value)
{
	enum {
		LONGEST = LONGEST_MACHINE_TEXT - 20 // with its key, a line that can be read back
	};
	g_autofree char *start = g_strndup(value, LONGEST);
	const char *end;
	g_utf8_validate(start, -1, &end);
	if (*value)
		g_string_append_printf(text, "%-10s %.*s\n", key, (int)(end - start), start);
}

static void append_rate(GString *text, struct core_rate rate)
{
	append_figures(text, (double[]){rate.alone, rate.together}, 2);
}

static void append_flops(GString *text, const struct machine *machine, enum width width,
			 enum precision precision)
{
	for (enum arithmetic arithmetic = 0; arithmetic < ARITHMETICS; arithmetic++) {
		struct core_rate rate = machine->gflops[width][precision][arithmetic];
		if (!rate.alone)
			continue;
		g_string_append_printf(text, "flops %-7s %s %-5s", width_names[width],
				       precision_names[precision], arithmetic_names[arithmetic]);
		append_rate(text, rate);
	}
}

static void append_network(GString *text, const struct machine *machine)
{
	g_string_append_c(text, '\n');
	append_text(text, "mpi", machine->mpi);
	append_entry(text, "ranks", machine->ranks);
	append_entry(text, "hosts", machine->hosts);
	append_entry(text, "barrier_us", machine->barrier_us);
	append_entry(text, "poll_us", machine->poll_us);
	g_string_append(text, "\n# Microseconds. Sizes between those given are interpolated.\n"
			      "#           bytes   one-way  exchange      send allreduce\n");
	for (int i = 0; i < machine->size_count; i++) {
		g_string_append_printf(text, "message %9.0f", machine->sizes[i].bytes);
		append_figures(text, machine->sizes[i].us, PATTERNS);
	}
}

char *machine_format(const struct machine *machine)
{
	GString *text = g_string_new(NULL);
	g_string_printf(text,
			MACHINE_MAGIC
			" %d\n"
			"# For sample-report --machine and --predict. Edit it freely: "
			"see sample-machine(1).\n\n",
			MACHINE_FORMAT);
	append_text(text, "cpu", machine->cpu);
	append_entry(text, "cores", machine->cores);
	append_entry(text, "clock_ghz", machine->clock_ghz);
	g_string_append(text, "\n# Rates are of one core: alone, and with all `cores` at work.\n"
			      "# Gflop/s                      alone  together\n");
	for (enum precision precision = 0; precision < PRECISIONS; precision++)
		for (enum width width = 0; width < WIDTHS; width++)
			append_flops(text, machine, width, precision);
	g_string_append(text, "\n# GB/s                         alone  together\n");
	for (enum cache_level level = 0; level < CACHE_LEVELS; level++) {
		if (!machine->gb_per_s[level].alone)
			continue;
		g_string_append_printf(text, "bandwidth %-16s", level_names[level]);
		append_rate(text, machine->gb_per_s[level]);
	}
	if (machine->ranks)
		append_network(text, machine);
	g_string_append(text, "\nend\n");
	return g_string_free(text, FALSE);
}

// Saving renames a new file into place, which would replace a link instead of following it.
static char *target_of(const char *path)
{
	char target[PATH_MAX];
	return g_strdup(realpath(path, target) ? target : path);
}

bool machine_can_save(const char *path, GError **error)
{
	g_autofree char *target = target_of(path), *directory = g_path_get_dirname(target);
	bool exists = g_file_test(target, G_FILE_TEST_EXISTS);
	if (!*path || (exists && !g_file_test(target, G_FILE_TEST_IS_REGULAR)))
		return fail_with(error, "cannot write '%s': not a regular file", path);
	return (!access(directory, W_OK | X_OK) && (!exists || !access(target, W_OK))) ||
	       fail_with(error, "cannot write '%s': %s", path, g_strerror(errno));
}

bool machine_save(const struct machine *machine, const char *path, GError **error)
{
	g_autofree char *text = machine_format(machine), *target = target_of(path);
	return machine_can_save(path, error) && g_file_set_contents(target, text, -1, error);
}
