#include "machine/survey.h"

#include "base/files.h"
#include "machine/cores.h"
#include "machine/network.h"
#include "machine/threads.h"

static void name_cpu(struct machine *machine)
{
	g_autofree char *text = file_text("/proc", "cpuinfo");
	g_auto(GStrv) parts = g_regex_split_simple("^model name\t: (.*)$", text,
						   G_REGEX_MULTILINE | G_REGEX_RAW, 0);
	if (parts[0] && parts[1])
		machine_set_text(machine->cpu, parts[1]);
}

// For a stage in which this thread never sleeps.
static void note_loss(struct survey *survey, double start, double used)
{
	double lost_pct = 100 * (1 - (seconds_on(CLOCK_THREAD_CPUTIME_ID) - used) /
					     (seconds_on(CLOCK_MONOTONIC) - start));
	survey->lost_pct = MAX(survey->lost_pct, lost_pct);
}

static bool measure_cores(struct survey *survey, const struct workers *workers, double seconds,
			  GError **error)
{
	double start = seconds_on(CLOCK_MONOTONIC), used = seconds_on(CLOCK_THREAD_CPUTIME_ID);
	bool ok = cores_measure(&survey->machine, workers, seconds, error);
	note_loss(survey, start, used);
	return ok;
}

// Returns whether all ranks have done well.
static bool rejoin(const struct ranks *ranks, bool ok)
{
	struct workers world = ranks_workers(ranks, GROUP_WORLD);
	if (ranks->link)
		ranks->link->rest();
	return !workers_any(&world, !ok);
}

bool survey_take(struct survey *survey, const struct ranks *ranks, bool quick, GError **error)
{
	// Of each stage. A virtual CPU can run at half its speed for some 100 ms.
	double seconds = quick ? 0.3 : 8;
	*survey = (struct survey){0};
	name_cpu(&survey->machine);
	if (!rejoin(ranks, ranks->place.rank || measure_cores(survey, &(struct workers){.size = 1},
							      seconds, error)))
		return false;
	if (!ranks->link)
		return threads_measure(&survey->machine, seconds, error);
	struct workers host = ranks_workers(ranks, GROUP_HOST);
	if (!rejoin(ranks, host.size < 2 || measure_cores(survey, &host, seconds, error)))
		return false;
	double start = seconds_on(CLOCK_MONOTONIC), used = seconds_on(CLOCK_THREAD_CPUTIME_ID);
	network_measure(&survey->machine, ranks, seconds, quick ? 16 : 2);
	note_loss(survey, start, used);
	return true;
}
