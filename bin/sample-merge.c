#include "aggregate/directory.h"
#include "aggregate/parallel/owners.h"
#include "aggregate/parallel/reading.h"
#include "bin/cli.h"
#include "format/layout.h"
#include "launch/rank_form.h"
#include "machine/ranks.h"
#include "report/html/profile_page.h"
#include "report/notes.h"
#include "report/progress.h"
#include "report/text.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static const struct cli cli = {
	"sample-merge",
	"Usage: sample-merge [OPTION]... DIR\n"
	"Merge the files in DIR/raw/ into DIR/profile.db, which needs neither the program nor its "
	"sources.\n"
	"The counts of a counted run in DIR/counted/ are added to it.\n"
	"sample-run does this itself, and the other commands on first use.\n"
	"Under an MPI launcher, its processes share the work.\n"
	"\n"
	"  --keep-raw        keep raw/ and counted/; raw/ also stays if a process is not accounted "
	"for\n"
	"  --source-dir DIR  where the sources are now, if they have moved since the build\n"
	"  --binary PATH     a file or directory in which to find a program or library by its "
	"build ID\n"
	"  --mpi FAMILY      openmpi or mpich, if the launcher does not tell; none to merge alone\n"
	"  -h, --help        show this help\n"
	"  -V, --version     show the version\n"
	"\n"
	"Examples:\n"
	"  sample-merge sample-app-1\n"
	"  mpirun -np 16 sample-merge sample-app-1\n"
	"  sample-merge --source-dir ~/src/app --keep-raw run-17\n",
	.usage_status = EXIT_USAGE};

// MPI_Init waits for ever for a process that ran something else, or has quietly ended.
static void give_up(int signal_number G_GNUC_UNUSED)
{
	static const char message[] =
		"sample-merge: the launcher's other processes did not join in "
		"two minutes; --mpi none merges without them\n";
	(void)!write(STDERR_FILENO, message, sizeof message - 1);
	_exit(EXIT_FAILURE);
}

// Where no process can use the launcher's MPI, the first merges alone, and the others get a team of
// none. A failure that may be this host's alone must be loud, so that the launcher ends the rest.
static bool join_team(struct team *team, const char *family, GError **error)
{
	*team = (struct team){.size = 1};
	if (!g_strcmp0(family, "none"))
		return true;
	g_autoptr(GError) cause = NULL;
	struct ranks ranks;
	signal(SIGALRM, give_up);
	alarm(120);
	bool has_joined = ranks_init(&ranks, family, &cause);
	alarm(0);
	bool has_started = ranks.place.sizes[GROUP_WORLD] > 0;
	g_auto(RankForm) form = {0};
	if (has_joined)
		*team = ranks_team(&ranks);
	else if (!has_started && ranks_can_use(family))
		g_propagate_error(error, g_steal_pointer(&cause));
	else if (rank_form_detect(&form) && form.rank > 0)
		team->size = 0;
	else
		text_paragraph(stderr, "", "sample-merge: one process does all the work: %s",
			       cause->message);
	return !*error;
}

static int merge_profile(int argc, char **argv)
{
	g_auto(GStrv) source_directories = NULL, binaries = NULL;
	const char *family = NULL;
	bool keep_raw = false;
	const struct cli_option options[] = {
		{"keep-raw", .flag = &keep_raw},
		{"source-dir", .directories = &source_directories},
		{"binary", .words = &binaries},
		{"mpi", .text = &family, .choices = "openmpi mpich none"},
		{0}};
	cli_read_options(&cli, options, argc, argv);
	if (family &&
	    !g_strv_contains((const char *const[]){"openmpi", "mpich", "none", NULL}, family))
		cli_usage_error(&cli, "--mpi takes openmpi, mpich or none, not '%s'", family);
	for (char **path = binaries; path && *path; path++)
		if (access(*path, R_OK))
			cli_usage_error(&cli, "--binary: cannot read %s: %s", *path,
					g_strerror(errno));
	if (argc - optind != 1)
		cli_usage_error(&cli, "give one profile directory");
	g_autoptr(GError) error = NULL;
	struct team team;
	if (!join_team(&team, family, &error)) {
		int status = cli_fail(&cli, error, EXIT_FAILURE);
		ranks_give_up();
		return status;
	}
	if (team.rank)
		owners_serve(&team);
	if (team.rank || !team.size)
		return EXIT_SUCCESS;

	signal(SIGXFSZ, SIG_IGN);
	g_autoptr(Profile) profile = directory_merge(
		argv[optind],
		&(struct merge_options){source_directories, keep_raw, &team,
					.progress = progress_show, .binaries = binaries},
		&error);
	reading_dismiss(&team);
	if (error)
		return cli_fail(&cli, error, EXIT_FAILURE);
	const struct run *run = run_of(profile);
	if (run->running) {
		text_paragraph(stderr, "",
			       "sample-merge: the job is still running; sample-report shows its "
			       "state so far");
		return EXIT_FAILURE;
	}
	notes_print_warnings(stderr, profile);
	if (!page_leave(argv[optind], profile, &error))
		text_paragraph(stderr, "sample-merge: ", "no page: %s.", error->message);
	text_paragraph(stdout, "", "%s/" DATABASE_FILE " holds %d rank%s.", argv[optind],
		       run->ranks, run->ranks == 1 ? "" : "s");
	return cli_finish(&cli);
}

int main(int argc, char **argv)
{
	return cli_run(&cli, merge_profile, argc, argv);
}
