#include "bin/cli.h"
#include "machine/file.h"
#include "machine/survey.h"
#include "report/machine.h"
#include "report/text.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const struct cli cli = {
	"sample-machine",
	"Usage: [LAUNCHER] sample-machine [OPTION]...\n"
	"Measure this machine's peak flop rates and its bandwidths, and under an MPI launcher the "
	"time of\n"
	"messages. It takes under half a minute, and is best done while the machine is idle.\n"
	"\n"
	"  -o, --output FILE  also write a machine file, for sample-report\n"
	"  --quick            take a second or so, for rough figures\n"
	"  --json             print the figures as JSON\n"
	"  --mpi FAMILY       openmpi or mpich, if the launcher does not tell\n"
	"  -h, --help         show this help\n"
	"  -V, --version      show the version\n"
	"\n"
	"Examples:\n"
	"  sample-machine -o here.machine\n"
	"  mpirun -np 64 sample-machine -o cluster.machine\n"
	"  sample-report --machine here.machine --view roofline\n"
	"  sample-report --machine here.machine --predict cluster.machine\n",
	.usage_status = EXIT_USAGE};

struct request {
	const char *output, *family;
	bool quick, json;
};

static struct request read_options(int argc, char **argv)
{
	struct request request = {0};
	const struct cli_option options[] = {
		{"output", 'o', .text = &request.output},
		{"quick", .flag = &request.quick},
		{"json", .flag = &request.json},
		{"mpi", .text = &request.family, .choices = "openmpi mpich"},
		{0}};
	cli_read_options(&cli, options, argc, argv);
	if (request.family && strcmp(request.family, "openmpi") != 0 &&
	    strcmp(request.family, "mpich") != 0)
		cli_usage_error(&cli, "--mpi takes openmpi or mpich, not '%s'", request.family);
	if (optind < argc)
		cli_usage_error(&cli, "unexpected '%s'; the file to write goes after -o",
				argv[optind]);
	return request;
}

static bool measure(struct survey *survey, const struct ranks *ranks, const struct request *request,
		    GError **error)
{
	struct workers world = ranks_workers(ranks, GROUP_WORLD);
	bool writes = request->output && !ranks->place.rank;
	return !workers_any(&world, writes && !machine_can_save(request->output, error)) &&
	       survey_take(survey, ranks, request->quick, error);
}

int main(int argc, char **argv)
{
	const double busy_pct = 10;
	struct request request = read_options(argc, argv);
	g_autoptr(GError) error = NULL;
	struct ranks ranks;
	struct survey survey;
	// Any rank may be the one that cannot load its MPI, and the first to fail ends the rest.
	if (!ranks_init(&ranks, request.family, &error)) {
		int status = cli_fail(&cli, error, EXIT_FAILURE);
		if (!ranks.place.sizes[GROUP_WORLD])
			ranks_give_up();
		return status;
	}
	bool ok = measure(&survey, &ranks, &request, &error);
	ranks_deinit(&ranks);
	if (ranks.place.rank)
		return EXIT_SUCCESS;
	if (!ok)
		return cli_fail(&cli, error, EXIT_FAILURE);

	signal(SIGXFSZ, SIG_IGN);
	ok = !request.output || machine_save(&survey.machine, request.output, &error);
	(request.json ? machine_print_json : machine_print)(stdout, &survey.machine);
	int status = cli_finish(&cli);
	if (survey.lost_pct > busy_pct)
		text_paragraph(stderr, "! ",
			       "Other programs took %.0f%% of the core that was measured, so the "
			       "figures may be too poor. Measure again when the machine is idle.",
			       survey.lost_pct);
	return ok ? status : cli_fail(&cli, error, EXIT_FAILURE);
}
