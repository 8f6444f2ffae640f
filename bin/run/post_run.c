#include "bin/run/post_run.h"

#include "base/worker.h"
#include "format/layout.h"
#include "launch/command.h"
#include "report/html/profile_page.h"
#include "report/summary.h"
#include "report/text.h"

#include <signal.h>

struct task {
	const struct launch *launch;
	bool prints;
};

static char *quoted(const char *directory)
{
	g_autofree char *name = command_quote((char *[]){(char *)directory, NULL});
	return text_printable(name);
}

void post_run_print_command(const char *lead, const char *directory, const char *options)
{
	g_autofree char *name = quoted(directory);
	fprintf(stderr, "%ssample-report %s%s\n", lead, name, options);
}

static void leave_page(struct profile *profile, const struct launch *launch)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *path = g_build_filename(launch->output.directory, PAGE_FILE, NULL),
			*safe = text_printable(path), *name = quoted(launch->output.directory);
	if (!page_leave(launch->output.directory, profile, &error))
		fprintf(stderr, "sample-run: no page: %s. To try again, run: sample-merge %s\n",
			error->message, name);
	else if (!launch->request->quiet)
		fprintf(stderr, "In a browser: %s\n", safe);
}

static void print(const struct launch *launch, struct profile *profile, const GError *error)
{
	struct report report;
	if (profile && launch->request->quiet) {
		notes_print_warnings(stderr, profile);
	} else if (profile && report_init(&report, profile, &(struct selection){0}, NULL)) {
		fputc('\n', stderr);
		summary_print(stderr, &report, NONE);
		post_run_print_command("More: sample-annotate, or ", launch->output.directory,
				       " --view loops|tree|mpi|ranks");
		report_deinit(&report);
	}
	if (error)
		text_paragraph(stderr, "sample-run: ",
			       "%s. The raw files are kept, for sample-merge to try again.",
			       error->message);
	else if (profile && !run_of(profile)->running)
		leave_page(profile, launch);
	if (profile && (run_of(profile)->running || launch->job.left_running))
		post_run_print_command("sample-run: the command left processes running. When "
				       "they have ended, run: ",
				       launch->output.directory, "");
}

static int perform(void *data, GError **unused G_GNUC_UNUSED)
{
	const struct task *task = data;
	g_autoptr(GError) error = NULL;
	g_autoptr(Profile) profile = directory_merge(task->launch->output.directory,
						     &task->launch->request->merge, &error);
	if (task->prints)
		print(task->launch, profile, error);
	if (!profile || error)
		return POST_RUN_NOT_SAVED;
	return run_of(profile)->running ? POST_RUN_RUNNING : POST_RUN_SAVED;
}

static enum post_run finish_run(const struct launch *launch, bool prints)
{
	if (!launch->counted && !launch->job.left_running &&
	    output_remove_if_empty(&launch->output)) {
		if (launch->job.warning)
			text_paragraph(stderr, "sample-run: ", "%s", launch->job.warning);
		else
			text_paragraph(stderr, "sample-run: ",
				       "no profile, as no process was sampled that could write in "
				       "%s. " HOW_TO_GATHER,
				       launch->output.directory);
		return POST_RUN_FAILED;
	}
	g_autoptr(GError) error = NULL;
	struct worker_end end = worker_run(perform, &(struct task){launch, prints}, &error);
	if (!error)
		return end.status;
	g_autofree char *name = quoted(launch->output.directory);
	fprintf(stderr, "sample-run: no summary: %s. The files are kept; run%s: sample-report %s\n",
		error->message, end.may_lack_memory ? ", with more memory" : "", name);
	return end.stop_signal == SIGINT ? POST_RUN_INTERRUPTED : POST_RUN_FAILED;
}

enum post_run post_run_merge(const struct launch *launch)
{
	return finish_run(launch, false);
}

enum post_run post_run_print(const struct launch *launch)
{
	return finish_run(launch, true);
}
