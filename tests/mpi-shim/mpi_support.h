// What the MPI scenarios share. Their programs write down each call that they make, with its line
// and bytes, and the profile must hold exactly that.
#pragma once

#include "tests/sampler/count_support.h"

// Debian names the commands of each MPI by these suffixes.
#define OPEN_MPI_TEST(test) MPI_TEST(test, "openmpi")
#define MPICH_TEST(test) MPI_TEST(test, "mpich")
#define STANDARD_ABI_TEST(test) MPI_TEST(test, "standard") // needs $MPI_PREFIXES
#if ALSO_COUNTED                                           // the MPIs take turns
#define BOTH_MPIS_TEST(test) (__COUNTER__ % 2 ? MPICH_TEST(test) : OPEN_MPI_TEST(test))
#else
#define BOTH_MPIS_TEST(test) OPEN_MPI_TEST(test), MPICH_TEST(test)
#endif
#define MPI_TEST(test, mpi)                                                                        \
	((struct CMUnitTest){#test "_with_" mpi, test, scratch_enter, scratch_leave, mpi})

// The sources of a program that makes every call.
#define EVERY_CALL                                                                                 \
	"\"$HERE\"/{every_call,point_to_point,collectives,communicators,one_sided,files,newer}.c"

// Sets $MPICC, $MPICXX, $MPIFC, $MPIRUN and $MPIPYTHON for the test's MPI, and $HERE to the
// programs' folder. The MPI is the system's, unless $MPI_PREFIXES names a folder with openmpi/ and
// mpich/ in it.
static inline void use_mpi(void **state)
{
	static const char *const commands[][2] = {{"MPICC", "mpicc"},
						  {"MPICXX", "mpicxx"},
						  {"MPIFC", "mpif90"},
						  {"MPIRUN", "mpirun"}};
	const char *mpi = *state, *prefixes = g_getenv("MPI_PREFIXES");
	const char *suffix =
		prefixes || shell("command -v mpicc.%s", mpi).status ? "" : text(".%s", mpi);
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		g_setenv(commands[i][0],
			 prefixes ? text("%s/%s/commands/%s", prefixes, mpi, commands[i][1])
				  : text("%s%s", commands[i][1], suffix),
			 TRUE);
	skip_unless(text("echo '#include <mpi.h>' | $MPICC -E -dM -x c - | grep -w %s",
			 g_str_equal(mpi, "mpich")      ? "MPICH_VERSION"
			 : g_str_equal(mpi, "standard") ? "MPI_ABI_VERSION"
							: "OPEN_MPI"),
		    text("%s is not installed", mpi));
	g_setenv("MPIPYTHON",
		 prefixes ? text("%s/%s/commands/python3", prefixes, mpi) : "/usr/bin/python3",
		 TRUE);
	g_setenv("HERE", SOURCE_DIR "/tests/programs/mpi", TRUE);
}

// Debian 13's Open MPI 5.0.7 crashes at the colon.
static inline void skip_unless_mpmd_works(void)
{
	skip_unless("$MPIRUN -np 1 true : -np 1 true; [ $? != 139 ]",
		    "this launcher cannot start two programs, even alone");
}

static inline bool mpi_declares(const char *function)
{
	return !shell("echo '#include <mpi.h>' | $MPICC -E -x c - | grep -w %s", function).status;
}

// Runs a command alone, then profiled into `profile`. Returns the output, which must be the same.
static inline const char *run_alone_and_profiled(const char *command)
{
	struct outcome alone = must("%s", command);
	must("rm -rf profile expected*");
	struct outcome profiled = must("sample-run -q -o profile %s", command);
	assert_string_equal(profiled.out, alone.out);
	if (ALSO_COUNTED) {
		skip_unless_counting_works();
		// Polling differs from run to run, and the profile holds the first run's calls.
		must("mkdir plain && find . -maxdepth 1 -name 'expected*' -exec mv {} plain \\;");
		assert_string_equal(must("sample-run -q --count-into profile %s", command).out,
				    alone.out);
		assert_string_equal(counts_of(report_json("profile")), "counted");
		must("rm -f expected* && cp -r plain/. . && rm -r plain");
	}
	return profiled.out;
}

// Fails, showing the rows that differ, unless mpi[] is what the program wrote down.
static inline void assert_calls_as_expected(void)
{
	g_autoptr(GString) rows = g_string_new("");
	size_t i;
	json_t *table = json_object_get(report_json("profile"), "mpi"), *row;
	json_array_foreach (table, i, row) {
		g_autofree char *file = g_path_get_basename(string_of(row, "file"));
		g_string_append_printf(rows, "%s %s %.0f %.0f %.0f\n", string_of(row, "call"), file,
				       number_of(row, "line"), number_of(row, "calls"),
				       number_of(row, "bytes"));
	}
	assert_true(rows->len > 0);
	write_file("reported", rows->str);
	must("add_up() { awk '{ site = $1 \" \" $2 \":\" $3; calls[site] += $4; bytes[site] += $5 }"
	     "  END { for (s in calls) printf \"%%s %%d calls %%.0f bytes\\n\", s, calls[s], "
	     "bytes[s] }"
	     "' \"$@\" | sort; }; diff <(add_up expected*) <(add_up reported)");
}

// On a crowded machine most waiting is for a CPU, and the cause that a program planted is lost in
// that. Call this after checking the amounts, which hold there too.
static inline void skip_if_crowded(const char *output)
{
	const double most_percent = 20;
	double percent = number_after(output, "crowded ");
	if (percent > most_percent)
		skip_because("other work had the CPUs for over a fifth of the time");
}
