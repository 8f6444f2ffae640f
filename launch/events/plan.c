#include "launch/events/plan.h"

#include ARCH_HEADER
#include "aggregate/source_failure.h"
#include "base/error.h"
#include "format/settings.h"
#include "launch/events/catalogue.h"
#include "launch/events/hybrid.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <string.h>

enum {
	MOST_REQUESTED = RAW_MAX_EVENTS - 2 - MOST_FLOP_EVENTS,
	LONGEST_NAME = 95,
	// Where adapting periods start: too short costs a few samples, and too long loses a short
	// run.
	FIRST_HARDWARE_PERIOD = 100003,
	FIRST_CLOCK_PERIOD = 1000003,
	// Shorter periods would mostly count the taking of samples.
	LEAST_FIXED_PERIOD = 10000,
};

static void add_event(struct plan *plan, const char *name, struct event_code code, uint64_t period,
		      unsigned hz, enum raw_event_role role, unsigned flops)
{
	g_string_append_printf(
		plan->events, "%s %u %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %u %d %u;",
		name, code.type, code.config, code.config1, code.config2, period, hz, role, flops);
}

static bool add_requested(struct plan *plan, const char *request, unsigned rate_hz, GError **error)
{
	g_auto(GStrv) parts = g_strsplit(request, "@", 2);
	if (!g_regex_match_simple("^[!-:<-~]+\\z", parts[0] ? parts[0] : "", G_REGEX_RAW, 0) ||
	    strlen(request) > LONGEST_NAME)
		return fail_with(error, "'%s' is not the name of an event", request);
	struct event_code code;
	if (!catalogue_encode(parts[0], &code, error))
		return false;
	bool is_software = code.type == PERF_TYPE_SOFTWARE,
	     is_clock = is_software && code.config <= PERF_COUNT_SW_TASK_CLOCK;
	guint64 least = is_software && !is_clock ? 1 : LEAST_FIXED_PERIOD;
	guint64 period = is_clock ? FIRST_CLOCK_PERIOD : is_software ? 1 : FIRST_HARDWARE_PERIOD;
	if (parts[1] && !g_ascii_string_to_unsigned(parts[1], 10, least, 1ULL << 40, &period, NULL))
		return fail_with(error,
				 "the period of %s must be a whole number, %" G_GUINT64_FORMAT
				 " or more, and not '%s'",
				 parts[0], least, parts[1]);
	add_event(plan, parts[0], code, period, parts[1] ? 0 : rate_hz, RAW_ROLE_OTHER, 0);
	return true;
}

static const char *members_of(const char *name)
{
	if (!strcmp(name, "cache"))
		return "cache-references,cache-misses,L1-dcache-load-misses";
	return !strcmp(name, "branch") ? "branches,branch-misses" : name;
}

static void add_all_requested(struct plan *plan, const char *requested, unsigned rate_hz)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_auto(GStrv) names = g_strsplit(requested, ",", -1);
	for (char **name = names; *name; name++) {
		g_auto(GStrv) members = g_strsplit(members_of(g_strstrip(*name)), ",", -1);
		for (char **member = members; *member; member++) {
			g_autoptr(GError) error = NULL;
			if (!g_hash_table_add(seen, g_strndup(*member, strcspn(*member, "@"))))
				continue;
			if (g_hash_table_size(seen) > MOST_REQUESTED)
				(void)fail_with(&error, "too many events: the limit is %d",
						MOST_REQUESTED);
			if (error || !add_requested(plan, *member, rate_hz, &error))
				g_ptr_array_add(plan->refusals, g_strdup(error->message));
		}
	}
}

static void add_flops(struct plan *plan, unsigned rate_hz)
{
	g_autoptr(GError) error = NULL;
	if (!flop_recipe_choose(cpu_vendor(), catalogue_cpu(), event_count, &plan->flops, &error))
		plan->no_flops = g_strdup(error->message);
	unsigned count = 0;
	while (plan->flops.events[count].name)
		count++;
	for (const struct flop_event *event = plan->flops.events; event->name; event++)
		add_event(plan, event->name,
			  (struct event_code){.type = PERF_TYPE_RAW, .config = event->config},
			  FIRST_HARDWARE_PERIOD, MAX(rate_hz / count, 1), event->role,
			  event->flops);
}

void plan_make(struct plan *plan, enum raw_source source, unsigned rate_hz, const char *requested)
{
	const struct event_code cycles = {.type = PERF_TYPE_HARDWARE,
					  .config = PERF_COUNT_HW_CPU_CYCLES};
	const struct event_code instructions = {.type = PERF_TYPE_HARDWARE,
						.config = PERF_COUNT_HW_INSTRUCTIONS};
	cpu_set_t affinity;
	CPU_ZERO(&affinity);
	sched_getaffinity(0, sizeof affinity, &affinity);
	*plan = (struct plan){.hardware_error = source == RAW_HARDWARE ? event_try(cycles) : 0,
			      .hybrid_cores = hybrid_obstacle(PMU_DIRECTORY, &affinity),
			      .events = g_string_new(NULL),
			      .refusals = g_ptr_array_new_with_free_func(g_free)};
	// Also without counters here: a launcher may take this plan to a node that has them.
	if (source == RAW_HARDWARE)
		add_event(plan, "instructions", instructions, 2500000000U / rate_hz, rate_hz,
			  RAW_ROLE_INSTRUCTIONS, 0);
	if (source == RAW_HARDWARE && !plan->hardware_error && !plan->hybrid_cores)
		add_flops(plan, rate_hz);
	add_all_requested(plan, requested, rate_hz);
}

void plan_clear(struct plan *plan)
{
	g_free(plan->hybrid_cores);
	g_free(plan->no_flops);
	if (plan->events)
		g_string_free(plan->events, TRUE);
	g_clear_pointer(&plan->refusals, g_ptr_array_unref);
}

void plan_export(const struct plan *plan)
{
	g_autoptr(GString) node = g_string_new(NULL);
	g_string_printf(node, "%" PRIu64 " %d %d ", arch_cpu_model(), plan->hybrid_cores != NULL,
			MAX(kernel_setting("perf_event_max_sample_rate", 0), 0));
	if (plan->no_flops)
		g_string_append_printf(node, RAW_NO_FLOP_RATE "%s.\n", plan->no_flops);
	for (guint i = 0; i < plan->refusals->len; i++)
		g_string_append_printf(node, "On a rank's node: %s.\n",
				       (char *)plan->refusals->pdata[i]);
	g_setenv(ENV_NODE, node->str, TRUE);
	g_setenv(ENV_EVENTS, plan->events->str, TRUE);
}

char *plan_source_obstacle(const struct plan *plan, enum raw_source source)
{
	int error = source == RAW_HARDWARE ? plan->hardware_error
		    : source == RAW_CLOCK
			    ? event_try((struct event_code){.type = PERF_TYPE_SOFTWARE,
							    .config = PERF_COUNT_SW_TASK_CLOCK})
			    : 0;
	if (error)
		return source_failure_explain(source, error,
					      kernel_setting("perf_event_paranoid", -2));
	if (source != RAW_HARDWARE || !plan->hybrid_cores)
		return NULL;
	g_autofree char *reason = source_failure_explain(source, ERROR_HYBRID_CPU, 0);
	return *plan->hybrid_cores ? g_strdup_printf("%s (`taskset -c %s sample-run ...`)", reason,
						     plan->hybrid_cores)
				   : g_steal_pointer(&reason);
}
