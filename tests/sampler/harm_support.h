// What the tests of harm share: each runs a program alone and then profiled with every sample
// source that works here, and the output and the exit status must be the same.
#pragma once

#include "tests/sampler/count_support.h"

#include <string.h>

static const char *const harm_sources[] = {"hardware", "clock", "timer"};
static bool harm_source_works[G_N_ELEMENTS(harm_sources)];

// Builds tests/programs/harm once for all tests, into $HARM.
static inline int harm_build(void **state G_GNUC_UNUSED)
{
	g_autofree char *directory = g_dir_make_tmp("sample-harm-XXXXXX", NULL);
	if (!directory)
		return -1;
	g_setenv("HARM", directory, TRUE);
	must("cd \"$HARM\" && chmod 755 . && sh \"$PROGRAMS/harm/build.sh\"");
	for (size_t i = 0; i < G_N_ELEMENTS(harm_sources); i++) {
		harm_source_works[i] = !shell("\"$HARM/probe\" %s", harm_sources[i]).status;
		if (!harm_source_works[i])
			print_message("skipped: the %s source does not work here\n",
				      harm_sources[i]);
	}
	return 0;
}

static inline int harm_remove(void **state G_GNUC_UNUSED)
{
	return shell("rm -r \"$HARM\"").status;
}

#define RUN_HARM_TESTS(tests, argc, argv)                                                          \
	(support_init(argc, argv),                                                                 \
	 cmocka_run_group_tests_name(__FILE__, tests, harm_build, harm_remove))

struct trial {
	const char *command; // $HARM is on its PATH
	const char *limits;  // arguments of ulimit, for the command and not for sample-run
	const char *wrapper; // a command that starts sample-run too
	int status;
	int rate_hz; // 1,000 if left out

	const char *source;
	struct outcome alone, profiled;
	size_t next;
};

static inline struct outcome trial_run(const struct trial *trial, const char *profiler)
{
	const char *limited =
		trial->limits ? text("bash -c 'ulimit %s && exec \"$@\"' -", trial->limits) : "";
	return shell("ulimit -c 0; PATH=$HARM:$PATH; exec %s %s %s %s",
		     trial->wrapper ? trial->wrapper : "", profiler, limited, trial->command);
}

static inline void assert_status(struct outcome outcome, int status)
{
	if (outcome.status != status)
		fail_msg("status %d, not %d, after:\n%s%s", outcome.status, status, outcome.out,
			 outcome.err);
}

static inline struct outcome trial_profile(const struct trial *trial, const char *option)
{
	struct outcome outcome =
		trial_run(trial, text("sample-run -q %s profile -r %d --source %s", option,
				      trial->rate_hz ? trial->rate_hz : 1000, trial->source));
	assert_status(outcome, trial->status);
	assert_string_equal(outcome.out, trial->alone.out);
	return outcome;
}

// Unlike --count, this follows a failure too, and shows the counted run's own status.
static inline void trial_count(const struct trial *trial)
{
	struct outcome counted = trial_profile(trial, "--count-into");
	json_t *report = report_json("profile");
	// A limit may leave no room for the counters.
	if (run_is_complete(report) && !trial->limits && strcmp(counts_of(report), "counted") != 0)
		fail_msg("nothing was counted:\n%s", counted.err);
}

// Counting hardly depends on the source, so each command is counted with one, by its name.
static inline bool trial_takes(const struct trial *trial, size_t source)
{
	unsigned working = 0, before = 0;
	for (size_t i = 0; i < G_N_ELEMENTS(harm_sources); i++) {
		working += harm_source_works[i];
		before += harm_source_works[i] && i < source;
	}
	return harm_source_works[source] &&
	       (!ALSO_COUNTED || g_str_hash(trial->command) % working == before);
}

static inline bool trial_next(struct trial *trial)
{
	if (!trial->next) {
		if (ALSO_COUNTED)
			skip_unless_counting_works();
		trial->alone = trial_run(trial, "");
		assert_status(trial->alone, trial->status);
	}
	while (trial->next < G_N_ELEMENTS(harm_sources) && !trial_takes(trial, trial->next))
		trial->next++;
	if (trial->next == G_N_ELEMENTS(harm_sources))
		return false;
	trial->source = harm_sources[trial->next++];
	must("chmod -fR u+w profile; rm -rf profile");
	trial->profiled = trial_profile(trial, "-o");
	if (ALSO_COUNTED)
		trial_count(trial);
	return true;
}

// The body runs once for each source, with the profile in `profile`.
#define WITH_EACH_SOURCE(name, ...)                                                                \
	for (struct trial name = {.command = __VA_ARGS__}; trial_next(&name);)

static inline bool is_timer(const struct trial *trial)
{
	return !strcmp(trial->source, "timer");
}

static inline double run_number(json_t *report, const char *key)
{
	return number_of(json_object_get(report, "run"), key);
}

static inline const char *warnings_of(json_t *report)
{
	g_autofree char *all = json_dumps(json_object_get(report, "warnings"), 0);
	return text("%s", all);
}

static inline double function_seconds(json_t *report, const char *function, const char *column)
{
	return number_of(row_of(report, "functions", "name", function), column);
}

// The margin is for sampling error at a kernel's tick of 100 Hz, and for the samples' own cost.
static inline void assert_seconds(double reported, double measured)
{
	assert_near(reported, measured, 0.25 * measured + 0.02);
}

// The function has the CPU time that it measured of itself.
static inline void assert_has_its_time(json_t *report, struct outcome profiled,
				       const char *function)
{
	const char *lines = text("\n%s", profiled.err);
	assert_seconds(function_seconds(report, function, "self_s"),
		       number_after(lines, text("\n%s took ", function)));
}

// The same, and nothing is missing from the profile.
static inline json_t *assert_profile_is_right(const struct trial *trial, const char *function)
{
	json_t *report = report_json("profile");
	assert_has_its_time(report, trial->profiled, function);
	assert_between(run_number(report, "complete_stacks_pct"), 95, 100);
	return report;
}
