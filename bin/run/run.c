#include "bin/run/run.h"

#include "aggregate/raw/job.h"
#include "bin/run/post_run.h"
#include "format/settings.h"
#include "launch/background.h"
#include "launch/command.h"
#include "report/text.h"

#include <unistd.h>

bool launch_init(struct launch *launch, const struct request *request, const struct rank_form *form,
		 const char *counted_into, GError **error)
{
	*launch = (struct launch){.request = request, .form = form, .counted = counted_into};
	launch->job = (struct job){.key = form ? g_strdup(form->job_key) : g_uuid_string_random(),
				   .command = command_quote(request->command),
				   .program = g_strdup(command_program(request->command)),
				   .warning = command_warning(request->command),
				   .host = g_strdup(g_get_host_name()),
				   .pid = getpid(),
				   .start_ticks = form ? 0 : process_start_ticks(getpid())};
	struct output *output = &launch->output;
	if (counted_into ? !output_claim_counted(output, counted_into, &launch->job, form, error)
			 : !output_claim(output, request->output, &launch->job, form, error))
		return false;
	if (!form)
		spare_init(&launch->spare, output);
	struct sampling sampling = request->sampling;
	sampling.spare_directory = launch->spare.directory;
	g_autofree char *original = form ? NULL : command_original(request->command);
	sampling.original = original;
	sampling.job_key = launch->job.key;
	sampling.raw_directory = output->raw_directory;
	if (counted_into) {
		sampling.counted = true;
		sampling.events = "";
		// Samples bring a thread back into the counted copies.
		sampling.rate_hz = MAX(sampling.rate_hz, DEFAULT_RATE_HZ);
	}
	// Only the script that starts Valgrind would be sampled.
	if (!command_is_valgrind(request->command))
		environment_prepare(request->installation, &sampling, !form);
	return true;
}

void launch_deinit(struct launch *launch)
{
	spare_deinit(&launch->spare);
	job_clear(&launch->job);
	output_clear(&launch->output);
}

static void become_command(struct launch *launch, GError **error)
{
	const struct request *request = launch->request;
	if (launch->form->rank == 0 && launch->job.warning)
		text_paragraph(stderr, "sample-run: ", "%s", launch->job.warning);
	else if (launch->form->rank == 0 && !request->quiet)
		post_run_print_command(
			launch->counted ? "sample-run: to see the counts, after the job, run: "
					: "sample-run: to see the profile, during the job or after "
					  "it, run: ",
			launch->output.directory, "");
	launch->end.status = child_become(request->command[0], request->command, error);
}

bool launch_run(struct launch *launch, const GArray *redirections, GError **error)
{
	if (launch->form) {
		become_command(launch, error);
		return false;
	}
	struct child_end *end = &launch->end;
	// With the pause, the files that this run writes can be told from older ones by their
	// times.
	int64_t pause_ns = launch->has_second_run ? FILE_TICK_NS : 0;
	g_usleep(pause_ns / 1000);
	launch->job.started_ns = 1000 * g_get_real_time() - pause_ns;
	if (!child_run(launch->request->command, redirections, end, error)) {
		output_remove_if_empty(&launch->output);
		return false;
	}
	child_outlive_write_errors();
	struct job *job = &launch->job;
	job->ended = true;
	job->exit_status = end->status;
	// A program may obey a signal and exit with 0, having done only a part of its work.
	if (launch->counted && end->stop_signal && !end->status)
		job->exit_status = 128 + end->stop_signal;
	job->wall_s = end->wall_s;
	job->cpu_s = end->cpu_s;
	job->left_running = background_remains(job);
	job->lost_directory = spare_recover(&launch->spare, &launch->output, job->left_running);
	job_write(job, launch->output.raw_directory, true, NULL);
	return true;
}
