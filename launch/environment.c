#include "launch/environment.h"

#include "format/settings.h"
#include "launch/events/plan.h"
#include "launch/installation.h"

#include <string.h>
#include <sys/stat.h>

// Open MPI forwards to other hosts whatever starts like this. Its own way to name variables
// would abort a job that also uses -x.
#define FORWARDED "OMPI_"
#define REQUESTED_EVENTS FORWARDED ENV_EVENTS
#define USERS_AGENT FORWARDED "SAMPLE_RUN_NEXT_AGENT"

static const char *const agent_variables[] = {"OMPI_MCA_orte_fork_agent",
					      "PRTE_MCA_odls_base_exec_agent"};

static void prepend(const char *variable, const char *value)
{
	const char *old = g_getenv(variable);
	g_autofree char *both = old && *old ? g_strconcat(value, ":", old, NULL) : g_strdup(value);
	if (!old || !strstr(old, value))
		g_setenv(variable, both, TRUE);
}

static void set_preload(const char *installation)
{
	g_autofree char *library = g_build_filename(installation, PRELOAD_FILE, NULL);
	prepend("LD_PRELOAD", library);
	// Spectrum MPI makes the ranks' LD_PRELOAD anew, from this.
	g_autofree char *jsrun = g_getenv("LSB_JOBID") ? g_find_program_in_path("jsrun") : NULL;
	if (jsrun)
		prepend("OMPI_LD_PRELOAD_PREPEND", library);
	// AddressSanitizer refuses to start behind a preloaded library, although it works there.
	prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
}

static void set_or_unset(const char *variable, const char *value)
{
	if (value)
		g_setenv(variable, value, TRUE);
	else
		g_unsetenv(variable);
}

static void set_mounts(bool will_merge)
{
	struct stat mounts;
	g_autofree char *inode = will_merge && !stat("/proc/self/ns/mnt", &mounts)
					 ? g_strdup_printf("%ju", (uintmax_t)mounts.st_ino)
					 : NULL;
	set_or_unset(ENV_MOUNTS, inode);
}

// Hardware would count the copies' own instructions too, so a counted run has no other events.
static void set_counted(bool counted)
{
	set_or_unset(ENV_COUNT, counted ? "1" : NULL);
	if (counted)
		g_setenv(ENV_EVENTS, "", TRUE);
}

void environment_prepare(const char *installation, const struct sampling *sampling, bool with_agent)
{
	g_autofree char *settings =
		g_strdup_printf("%u %d %s %s", sampling->rate_hz, sampling->source,
				sampling->job_key, sampling->raw_directory);
	g_setenv(ENV_SETTINGS, settings, TRUE);
	set_preload(installation);
	set_or_unset(ENV_SPARE, sampling->spare_directory);
	set_or_unset(ENV_PROGRAM, sampling->original);
	set_mounts(with_agent);
	set_counted(sampling->counted);
	set_or_unset(FORWARDED ENV_COUNT, sampling->counted && with_agent ? "1" : NULL);
	g_autofree char *trace =
		sampling->trace_bytes && !sampling->counted
			? g_strdup_printf("%" G_GUINT64_FORMAT, sampling->trace_bytes)
			: NULL;
	set_or_unset(ENV_TRACE, trace);
	set_or_unset(FORWARDED ENV_TRACE, with_agent ? trace : NULL);
	const char *memory = sampling->memory && !sampling->counted ? "1" : NULL;
	set_or_unset(ENV_MEMORY, memory);
	set_or_unset(FORWARDED ENV_MEMORY, with_agent ? memory : NULL);
	if (!with_agent)
		return;
	g_setenv(FORWARDED ENV_SETTINGS, settings, TRUE);
	g_setenv(REQUESTED_EVENTS, sampling->events, TRUE);
	g_autofree char *agent = g_build_filename(installation, AGENT_FILE, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(agent_variables); i++) {
		const char *users = g_getenv(agent_variables[i]);
		if (users && !g_str_has_suffix(users, "/" AGENT_FILE))
			g_setenv(USERS_AGENT, users, TRUE);
		g_setenv(agent_variables[i], agent, TRUE);
	}
}

void environment_restore(const char *installation)
{
	const char *settings = g_getenv(FORWARDED ENV_SETTINGS);
	if (!settings)
		return;
	g_setenv(ENV_SETTINGS, settings, TRUE);
	set_preload(installation);
	// The rank has its node and its binding by now.
	char *rest;
	unsigned rate_hz = g_ascii_strtoull(settings, &rest, 10);
	const char *requested = g_getenv(REQUESTED_EVENTS);
	g_auto(Plan) plan = {0};
	plan_make(&plan, g_ascii_strtoull(rest, NULL, 10), CLAMP(rate_hz, MIN_RATE_HZ, MAX_RATE_HZ),
		  requested ? requested : "");
	plan_export(&plan);
	set_counted(g_getenv(FORWARDED ENV_COUNT));
	set_or_unset(ENV_TRACE, g_getenv(FORWARDED ENV_TRACE));
	set_or_unset(ENV_MEMORY, g_getenv(FORWARDED ENV_MEMORY));
}

char **environment_users_agent(void)
{
	g_autofree char *users = g_strdup(g_getenv(USERS_AGENT) ? g_getenv(USERS_AGENT) : "");
	return g_regex_split_simple(" +", g_strstrip(users), G_REGEX_RAW, 0);
}
