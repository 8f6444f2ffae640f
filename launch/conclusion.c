#include "launch/conclusion.h"

#include "launch/command.h"
#include "report/html/profile_page.h"
#include "report/summary.h"
#include "report/text.h"

static void merge(struct conclusion *conclusion, const struct launch *launch)
{
	conclusion_clear(conclusion);
	conclusion->profile = directory_merge(launch->output.directory, &launch->request->merge,
					      &conclusion->error);
}

void conclusion_merge(struct conclusion *conclusion, const struct launch *launch)
{
	const struct job *job = &launch->job;
	if (!launch->counted && output_remove_if_empty(&launch->output)) {
		text_paragraph(
			stderr, "sample-run: ", "%s",
			job->warning
				? job->warning
				: "no profile, as no process was sampled. The program "
				  "did not start, was static or set-uid, lost its environment, "
				  "could not write, or ran elsewhere. " HOW_TO_GATHER);
		return;
	}
	job_write(job, launch->output.raw_directory, true, NULL);
	merge(conclusion, launch);
	// A launcher may exit before the ranks that it has killed are gone.
	if (conclusion->profile && run_of(conclusion->profile)->running) {
		g_usleep(G_USEC_PER_SEC / 2);
		merge(conclusion, launch);
	}
}

void conclusion_clear(struct conclusion *conclusion)
{
	g_clear_pointer(&conclusion->profile, profile_destroy);
	g_clear_error(&conclusion->error);
}

void conclusion_print_command(const char *lead, const char *directory, const char *options)
{
	g_autofree char *name = command_quote((char *[]){(char *)directory, NULL}),
			*safe = text_printable(name);
	fprintf(stderr, "%ssample-report %s%s\n", lead, safe, options);
}

static void leave_page(struct profile *profile, const struct launch *launch)
{
	g_autoptr(GError) error = NULL;
	page_leave(launch->output.directory, profile, &error);
	if (launch->request->quiet)
		return;
	g_autofree char *path = g_build_filename(launch->output.directory, PAGE_FILE, NULL),
			*safe = text_printable(path);
	if (error)
		text_paragraph(stderr, "sample-run: ", "no page: %s.", error->message);
	else
		fprintf(stderr, "In a browser: %s\n", safe);
}

void conclusion_print(const struct conclusion *conclusion, const struct launch *launch)
{
	struct profile *profile = conclusion->profile;
	struct report report;
	if (profile && launch->request->quiet) {
		summary_print_notes(stderr, profile, true);
	} else if (profile && report_init(&report, profile, &(struct selection){0}, NULL)) {
		fputc('\n', stderr);
		summary_print(stderr, &report, NONE);
		conclusion_print_command("More: sample-annotate, or ", launch->output.directory,
					 " --view loops|tree|mpi|ranks");
		report_deinit(&report);
	}
	if (profile && !conclusion->error)
		leave_page(profile, launch);
	if (conclusion->error)
		text_paragraph(stderr, "sample-run: ",
			       "%s. The raw files are kept, for sample-merge to try again.",
			       conclusion->error->message);
}
