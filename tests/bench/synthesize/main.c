// Invents the raw files of a large MPI job of about a minute, for measuring and testing merges.
#include "aggregate/directory.h"
#include "aggregate/raw/job.h"
#include "base/error.h"
#include "format/layout.h"
#include "tests/bench/synthesize/rank.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum {
	RARE_PLACES = 10 // for each of a rank's contexts
};

static bool write_job(const struct invention *job, GError **error)
{
	if (g_mkdir_with_parents(job->raw_directory, 0777))
		return fail_with(error, "%s: %s", job->raw_directory, g_strerror(errno));
	for (int rank = 0; rank < job->course.ranks; rank++)
		if (!rank_write(job, rank, error))
			return false;
	char *program = job->program.file->path;
	g_autofree char *command = g_strdup_printf("mpirun -np %d %s", job->course.ranks, program);
	return job_write(&(struct job){JOB_KEY, command, program, .ended = true,
				       .wall_s = (double)job->course.starts[STEPS] / 1e9},
			 job->raw_directory, true, error);
}

int main(int argc, char **argv)
{
	guint64 ranks, contexts;
	if (argc < 4 || argc > 5 ||
	    !g_ascii_string_to_unsigned(argv[2], 10, 2, 1 << 20, &ranks, NULL) ||
	    !g_ascii_string_to_unsigned(argv[3], 10, 100, 100000, &contexts, NULL)) {
		fputs("Usage: synthesize DIR RANKS CONTEXTS [BINARY]\n"
		      "RANKS is at least 2, and CONTEXTS, of each rank, from 100 to 100000.\n"
		      "The addresses are those of BINARY, by default sample-report.\n",
		      stderr);
		return 2;
	}
	g_autofree char *raw = g_build_filename(argv[1], RAW_DIRECTORY, NULL);
	g_autoptr(GError) error = NULL;
	struct invention job = {raw, .contexts = (int)contexts};
	course_init(&job.course, (int)ranks);
	bool written =
		program_init(&job.program, argv[4] ? argv[4] : BUILD_DIR "/bin/sample-report",
			     RARE_PLACES * job.contexts, &error) &&
		write_job(&job, &error);
	program_deinit(&job.program);
	if (!written)
		fprintf(stderr, "synthesize: %s\n", error->message);
	return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
