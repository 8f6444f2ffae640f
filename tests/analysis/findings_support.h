// Profiles that are put together in memory, and what is expected of their findings.
#pragma once

#include "tests/support/support.h"

#include "analysis/findings/findings.h"

#define TEST(name) cmocka_unit_test_setup_teardown(name, begin, end)

enum {
	APP,
	LIBC
};

static struct profile *profile;
static struct overview overview;
static GArray *findings;
static int entry; // the context of the program's entry point

static inline int add_function(const char *name, enum function_kind kind, int module, int compiler)
{
	return profile_add(profile, TABLE_FUNCTIONS,
			   &(struct function){name, kind, module, module == APP ? 0 : NONE, 10,
					      NONE, .compiler = compiler});
}

static inline int add_context(int parent, int function, int loop, int line)
{
	int frame =
		profile_add(profile, TABLE_FRAMES,
			    &(struct frame){function, function_at(profile, function)->file, line});
	int location = profile_add(profile, TABLE_LOCATIONS,
				   &(struct location){0, loop, frame, .frame_count = 1});
	return profile_add(profile, TABLE_CONTEXTS, &(struct context){parent, location, NONE});
}

static inline struct row *add_row(enum view view, int function, double seconds)
{
	struct row row = {{view, NONE, function, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE},
			  {seconds, seconds, 250 * seconds, 250 * seconds},
			  .context = NONE};
	return row_at(profile, profile_add(profile, TABLE_ROWS, &row));
}

static inline int begin(void **state G_GNUC_UNUSED)
{
	profile = profile_create();
	profile_add(profile, TABLE_RUN, &(struct run){.source = RAW_CLOCK});
	profile_add(profile, TABLE_MODULES, &(struct module){"/home/app", .name = "app"});
	profile_add(profile, TABLE_MODULES,
		    &(struct module){"/lib/libc.so.6", .name = "libc.so.6", .is_system = true});
	profile_add(profile, TABLE_FILES, &(struct source_file){.path = "/src/app.c"});
	profile_add(profile, TABLE_METRICS, &(struct metric){.name = "time"});
	profile_add(profile, TABLE_METRICS, &(struct metric){.name = "calls"});
	entry = add_context(NONE, add_function("_start", FUNCTION_CODE, APP, NONE), NONE, 0);
	return 0;
}

static inline int end(void **state G_GNUC_UNUSED)
{
	if (findings)
		overview_deinit(&overview);
	g_clear_pointer(&findings, g_array_unref);
	profile_destroy(profile);
	return 0;
}

static inline void begin_again(void)
{
	end(NULL);
	begin(NULL);
}

static inline void expect_count(guint count)
{
	overview_init(&overview, profile, &(struct selection){0});
	findings = findings_find(profile, &overview);
	for (guint i = 0; findings->len != count && i < findings->len; i++)
		print_error("found: %s\n", g_array_index(findings, struct finding, i).what);
	assert_int_equal(findings->len, count);
}

static inline const struct finding *expect(guint index, const char *property, double percent)
{
	const struct finding *finding = &g_array_index(findings, struct finding, index);
	assert_string_equal(finding->property->name, property);
	assert_near(100 * finding->seconds / overview.all_s, percent, 0.1);
	return finding;
}

// A rank's threads, which all spend their 10 s alike. What is left over is time without a CPU.
struct plan {
	const char *host, *host_cpus, *cpus;
	int threads;
	double compute_s, mpi_s, wait_s, blocked_s;
	double yielded_s; // without a CPU in MPI calls
	double wall_s;    // if not 10
};

static inline void add_rank(struct plan plan)
{
	int process =
		profile_add(profile, TABLE_PROCESSES,
			    &(struct process){.rank = run_of(profile)->ranks++,
					      .host = plan.host ? plan.host : "node",
					      .host_cpus = plan.host_cpus ? plan.host_cpus : "0-7",
					      .mpi_state = RAW_MPI_NONE + 1,
					      .is_main = true});
	double wall_s = plan.wall_s > 0 ? plan.wall_s : 10,
	       outside_s = wall_s - plan.compute_s - plan.mpi_s - plan.blocked_s;
	for (int number = 0; number < MAX(plan.threads, 1); number++) {
		profile_add(profile, TABLE_THREADS,
			    &(struct thread){.process = process,
					     .number = number,
					     .working = true,
					     .cpus = plan.cpus,
					     .wall_s = wall_s,
					     .user_s = plan.compute_s + plan.mpi_s - plan.yielded_s,
					     .no_cpu_s = outside_s + plan.yielded_s,
					     .blocked_s = plan.blocked_s,
					     .time_s[TIME_COMPUTE] = plan.compute_s,
					     .time_s[TIME_MPI] = plan.mpi_s,
					     .wait_s = plan.wait_s});
		add_row(VIEW_FUNCTIONS, add_function("work", FUNCTION_CODE, APP, NONE),
			plan.compute_s);
		add_row(VIEW_FUNCTIONS, add_function("MPI_Waitall", FUNCTION_MPI, NONE, NONE),
			plan.mpi_s);
		add_row(VIEW_FUNCTIONS,
			add_function(state_names[STATE_NO_CPU], FUNCTION_STATE, NONE, NONE),
			outside_s);
		add_row(VIEW_FUNCTIONS,
			add_function(state_names[STATE_BLOCKED], FUNCTION_STATE, NONE, NONE),
			plan.blocked_s);
	}
}

static inline void add_wait(int rank, double seconds, int late_rank, int activity, int cause_frame)
{
	int call = add_function("MPI_Waitall", FUNCTION_MPI, NONE, NONE),
	    caller = add_context(entry, add_function("halo", FUNCTION_CODE, APP, NONE), NONE, 49);
	struct row *site = add_row(VIEW_MPI, call, seconds);
	site->key.file = 0;
	site->key.line = 49;
	struct wait_row wait = {(int)(site - row_at(profile, 0)),
				add_context(caller, call, NONE, 0),
				WAIT_LATE_SENDER,
				.seconds = seconds,
				.calls = 10,
				.ranks = 1,
				.rank = rank,
				.rank_s = seconds,
				.cause = {late_rank, NONE, activity, NONE, cause_frame, false},
				.cause_ranks = 1,
				.cause_rank_s = seconds};
	profile_add(profile, TABLE_WAITS, &wait);
}

static inline int add_loop(int function, int parent, int line, int end_line)
{
	return profile_add(profile, TABLE_LOOPS,
			   &(struct loop){function, parent, 1, 0, line, end_line, 0, 0, NONE});
}
