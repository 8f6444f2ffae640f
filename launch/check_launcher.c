#include "launch/check_launcher.h"

#include "report/text.h"

#include <linux/magic.h>
#include <sys/statfs.h>

static const struct family {
	const char *shim, *title;
	const char *versions; // a pattern for what its launchers print, or NULL if it has none
} families[] = {{"openmpi", "Open MPI", "Open ?(MPI|RTE)|Spectrum MPI"},
		{"mpich", "MPICH", "HYDRA|Intel\\(R\\) MPI|MVAPICH|Cray MPICH"},
		{"standard", "MPI 5 ABI", NULL}};

static bool is_on_path(const char *command)
{
	g_autofree char *path = g_find_program_in_path(command);
	return path;
}

static bool has_shim(const struct family *family, const char *installation)
{
	g_autofree char *shim =
		g_strdup_printf("%s/libsample-mpi-%s.so", installation, family->shim);
	return g_file_test(shim, G_FILE_TEST_EXISTS);
}

// Up to the first version number, on one line. NULL if no MPI is at hand.
static char *mpi_version(void)
{
	// Its launcher is no part of Cray's MPI.
	if (g_getenv("CRAY_MPICH_VERSION"))
		return g_strconcat("Cray MPICH ", g_getenv("CRAY_MPICH_VERSION"), NULL);
	char *argv[] = {is_on_path("mpirun") ? "mpirun" : "mpiexec", "--version", NULL};
	g_autofree char *output = NULL;
	if (!g_spawn_sync(NULL, argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
			  NULL, &output, NULL, NULL, NULL))
		return NULL;
	g_auto(GStrv) words = g_regex_split_simple("\\s+", g_strstrip(output), G_REGEX_RAW, 0);
	GString *version = g_string_new(NULL);
	for (char **word = words; *word && version->len < 80; word++) {
		g_string_append_printf(version, "%s%s", version->len ? " " : "", *word);
		if (g_ascii_isdigit(**word))
			break;
	}
	if (!version->len)
		g_string_assign(version, argv[0]);
	return g_string_free(version, FALSE);
}

static void print_mpi_at_hand(FILE *out, const char *installation)
{
	g_autofree char *version = mpi_version();
	if (!version) {
		text_paragraph(
			out, "your MPI  ",
			"no mpirun or mpiexec is on PATH: load your MPI's module, and ask again.");
		return;
	}
	for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
		if (families[i].versions &&
		    g_regex_match_simple(families[i].versions, version, G_REGEX_RAW, 0)) {
			text_paragraph(out, "your MPI  ",
				       "`%s` is of the %s family: its calls are %stimed.", version,
				       families[i].title,
				       has_shim(&families[i], installation) ? "" : "not ");
			return;
		}
	text_paragraph(out, "your MPI  ",
		       "`%s` is of no family that is known here. A run's report will say if its "
		       "calls could not be timed.",
		       version);
}

static void print_launchers(FILE *out)
{
	// sample-run goes before a launcher that is known to pass its settings on, as it can then
	// print the summary.
	static const char *const uses[][2] = {{"srun", "sample-run srun ./app"},
					      {"mpirun", "sample-run mpirun -np 4 ./app"},
					      {"mpiexec", "sample-run mpiexec -n 4 ./app"},
					      {"aprun", "sample-run aprun -n 4 ./app"},
					      {"flux", "sample-run flux run -n 4 ./app"},
					      {"ibrun", "ibrun sample-run -o DIR ./app"},
					      {"jsrun", "jsrun -n 4 sample-run -o DIR ./app"}};
	for (size_t i = 0; i < G_N_ELEMENTS(uses); i++) {
		bool is_repeat = g_str_equal(uses[i][0], "mpiexec") && is_on_path("mpirun");
		if (is_on_path(uses[i][0]) && !is_repeat)
			text_paragraph(out, "launcher  ", "%s", uses[i][1]);
	}
	if (is_on_path("srun") && !g_getenv("SLURMD_NODENAME"))
		text_paragraph(
			out, "nodes     ",
			"a compute node may differ from this one: srun -n 1 sample-run --check");
}

static void print_place(FILE *out, const char *installation)
{
	struct statfs disk;
	if (g_str_has_prefix(installation, "/tmp/") ||
	    (!statfs(installation, &disk) && disk.f_type == TMPFS_MAGIC))
		text_paragraph(out, "nodes     ",
			       "other nodes will hardly see %s. For a job on several, move "
			       "sample-run to a shared file system.",
			       installation);
}

void check_launcher_print(FILE *out, const char *installation)
{
	for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
		g_autofree char *lead = g_strdup_printf("%-10s", families[i].title);
		text_paragraph(out, lead,
			       has_shim(&families[i], installation)
				       ? "calls are timed."
				       : "calls are not timed; for that, build with `make "
					 "MPICC=its-mpicc`.");
	}
	print_mpi_at_hand(out, installation);
	print_launchers(out);
	print_place(out, installation);
}
