#include "aggregate/import/events.h"

#include "aggregate/source_failure.h"

#include <errno.h>

static int metric_id(struct profile *profile, const char *name, enum metric_role role,
		     bool is_hardware)
{
	struct metric metric = {
		.name = profile_intern(profile, name), .role = role, .is_hardware = is_hardware};
	for (int id = METRIC_FIRST_EVENT; id < profile_count(profile, TABLE_METRICS); id++)
		if (metric_at(profile, id)->name == metric.name &&
		    metric_at(profile, id)->role == metric.role)
			return id;
	return profile_count(profile, TABLE_METRICS) < MOST_METRICS
		       ? profile_add(profile, TABLE_METRICS, &metric)
		       : NONE;
}

static struct event_target target_of(struct profile *profile, const struct raw_event *event)
{
	if (event->role == RAW_ROLE_OTHER)
		return (struct event_target){
			metric_id(profile, event->name, ROLE_REQUESTED, !event->is_software), NONE,
			1};
	if (event->role == RAW_ROLE_CYCLES)
		return (struct event_target){metric_id(profile, "cycles", ROLE_CYCLES, true), NONE,
					     1};
	if (event->role == RAW_ROLE_INSTRUCTIONS)
		return (struct event_target){
			metric_id(profile, "instructions", ROLE_INSTRUCTIONS, true), NONE, 1};
	return (struct event_target){
		metric_id(profile, "flops", ROLE_FLOPS, true),
		event->role == RAW_ROLE_VECTOR_FLOPS
			? metric_id(profile, "vector flops", ROLE_VECTOR_FLOPS, true)
			: NONE,
		event->flops};
}

static void note_failure(struct profile *profile, const struct raw_process *raw,
			 const struct raw_event *event, int error)
{
	bool is_absent = error == ENOENT || error == EINVAL || error == EOPNOTSUPP;
	g_autofree char *reason =
		is_absent && (!raw->hardware_error || event->is_software)
			? g_strdup("this CPU or kernel cannot sample it")
			: source_failure_explain(RAW_HARDWARE, error, raw->paranoid);
	profile_note(profile, true, "Cannot count %s: %s.",
		     event->role >= RAW_ROLE_FLOPS ? "flops" : event->name, reason);
}

// Linux maps these two generic events to another cache for each vendor.
static void note_cache(struct profile *profile, uint64_t cpu_code, const char *event)
{
	// An x86 CPU's code begins with "Genu" or "Auth", and an Arm CPU's has only 32 bits.
	static const struct {
		uint32_t vendor;
		const char *name, *cache;
	} cpus[] = {{0x756e6547, "Intel", "last-level"},
		    {0x68747541, "AMD", "L2"},
		    {0, "Arm", "L1 data"}};
	if (!cpu_code || !g_regex_match_simple("(^|:|HW_)cache.(misses|references)", event,
					       G_REGEX_CASELESS | G_REGEX_RAW, 0))
		return;
	for (size_t i = 0; i < G_N_ELEMENTS(cpus); i++)
		if (cpu_code >> 32 == cpus[i].vendor)
			profile_note(profile, false,
				     "On %s CPUs, cache-references and cache-misses are those of "
				     "the %s cache.",
				     cpus[i].name, cpus[i].cache);
}

static void note_no_flop_rate(struct profile *profile, const char *sentence)
{
	const char *offer =
		run_of(profile)->decoded ? " --count runs the command twice for it." : "";
	profile_note(profile, false, "%s%s", sentence, offer)->topic = NOTE_NO_FLOP_RATE;
}

static void add_node_notes(struct profile *profile, const struct raw_process *raw)
{
	g_auto(GStrv) lines = g_strsplit(raw->node_notes, "\n", -1);
	char **line = lines;
	bool has_flops = false;
	for (int i = 0; i < RAW_MAX_EVENTS; i++)
		has_flops |= raw->events[i].role >= RAW_ROLE_FLOPS;
	if (g_str_has_prefix(raw->node_notes, RAW_NO_FLOP_RATE))
		note_no_flop_rate(profile, *line++);
	else if (raw->source == RAW_HARDWARE && !has_flops)
		note_no_flop_rate(
			profile,
			"No flop rate: the events were chosen on another node. Start sample-run on "
			"each rank's own, as in `srun sample-run -o DIR ./app`.");
	for (; *line && **line; line++)
		profile_note(profile, true, "%s", *line);
}

void counts_add_process(struct profile *profile, const struct raw_process *raw,
			struct event_target targets[RAW_MAX_EVENTS])
{
	for (int i = 0; i < RAW_MAX_EVENTS; i++) {
		const struct raw_event *event = &raw->events[i];
		// The default events go with the hardware source, whose absence is explained
		// elsewhere.
		bool is_wanted = event->name &&
				 (event->role == RAW_ROLE_OTHER || raw->source == RAW_HARDWARE);
		targets[i] = is_wanted ? target_of(profile, event)
				       : (struct event_target){NONE, NONE, 0};
		if (targets[i].metric == NONE)
			continue;
		// Where the cycle counter cannot interrupt, no other hardware event can.
		bool lacks_samples = !event->is_software && raw->hardware_error == EOPNOTSUPP;
		if (event->error || lacks_samples)
			note_failure(profile, raw, event, event->error ? event->error : EOPNOTSUPP);
		else
			note_cache(profile, raw->cpu_code, event->name);
		// A sum that lacks one of its events would be too low.
		if (lacks_samples ||
		    (event->role >= RAW_ROLE_FLOPS && event->error && event->error != EMFILE))
			metric_at(profile, targets[i].metric)->state = METRIC_FAILED;
	}
	add_node_notes(profile, raw);
}

static struct count count_of(int thread, const struct raw_count *counted,
			     const struct event_target *target)
{
	struct count count = {thread, target->metric, 0, (double)counted->enabled_ns / 1e9,
			      (double)counted->running_ns / 1e9};
	// An event that shared a counter is taken to have gone on at the same rate in
	// between.
	if (count.running_s > 0)
		count.amount = (double)counted->count * MAX(count.enabled_s / count.running_s, 1) *
			       target->factor;
	return count;
}

unsigned counts_scale(const struct raw_process *process, const struct raw_thread *raw,
		      const struct event_target *targets, double scales[RAW_MAX_EVENTS])
{
	double sampled[RAW_MAX_EVENTS] = {0}, samples[RAW_MAX_EVENTS] = {0};
	for (guint i = 1; i < raw->nodes->len; i++) {
		const struct raw_node *node = raw_node_at(raw, i);
		if (raw_node_is_event(node)) {
			sampled[node->which - RAW_FIRST_EVENT] += (double)node->value;
			samples[node->which - RAW_FIRST_EVENT] += (double)node->count;
		}
	}
	unsigned throttled = 0;
	for (int i = 0; i < RAW_MAX_EVENTS; i++) {
		struct count count = count_of(NONE, &raw->counts[i], &targets[i]);
		scales[i] = sampled[i] > 0 ? count.amount / sampled[i] : 0;
		// The kernel limits interrupts in each tick, so bursts meet the limit before the
		// mean does.
		const double fewest_samples = 100, near_limit = 0.75;
		if (!process->events[i].is_software && process->max_rate_hz &&
		    samples[i] > fewest_samples &&
		    samples[i] > near_limit * process->max_rate_hz * count.running_s)
			throttled |= 1U << i;
	}
	return throttled;
}

void counts_add_thread(struct profile *profile, int id, const struct raw_process *process,
		       const struct raw_thread *raw, const struct event_target *targets,
		       unsigned throttled)
{
	for (int i = 0; i < RAW_MAX_EVENTS; i++) {
		struct count count = count_of(id, &raw->counts[i], &targets[i]);
		if (count.metric == NONE || count.enabled_s == 0)
			continue;
		profile_add(profile, TABLE_COUNTS, &count);
		if (throttled >> i & 1)
			profile_note(profile, true,
				     "The kernel throttles events at %u Hz "
				     "(kernel.perf_event_max_sample_rate), so %s may be too low: "
				     "lower the rate, or lengthen the period.",
				     process->max_rate_hz, metric_at(profile, count.metric)->name);
		count.metric = targets[i].second_metric;
		if (count.metric != NONE)
			profile_add(profile, TABLE_COUNTS, &count);
	}
}

static void finish_metric(struct profile *profile, struct metric *metric, struct count sum,
			  double missing_s, GString *scaled)
{
	if (metric->state == METRIC_FAILED || sum.enabled_s == 0) {
		metric->state = METRIC_FAILED;
	} else if (sum.running_s == 0) {
		metric->state = METRIC_NEVER_RAN;
		profile_note(profile, true, "%s never got a counter: ask for fewer events.",
			     metric->name);
	} else if (sum.amount == 0 && metric->is_hardware && metric->role < ROLE_FLOPS) {
		// No flops can be believed, as their events have passed a check.
		metric->state = METRIC_SILENT;
		profile_note(profile, true, "%s opened but counted nothing, so it is left out.",
			     metric->name);
	} else if (metric->role != ROLE_VECTOR_FLOPS && sum.running_s < 0.99 * sum.enabled_s) {
		g_string_append_printf(scaled, "%s%s %.0f%%", scaled->len ? ", " : "", metric->name,
				       100 * sum.running_s / sum.enabled_s);
	}
	if (metric->state == METRIC_MEASURED && metric->role != ROLE_VECTOR_FLOPS && missing_s > 0)
		profile_note(profile, true,
			     "%s is missing for threads that used %.1f s of CPU time, so its "
			     "counts and rates are too low.",
			     metric->name, missing_s);
}

void counts_finish(struct profile *profile)
{
	int metrics = profile_count(profile, TABLE_METRICS);
	g_autofree struct count *sums = g_new0(struct count, metrics);
	g_autofree double *covered_s = g_new0(double, metrics);
	double cpu_s = 0;
	for (int id = 0; id < profile_count(profile, TABLE_THREADS); id++)
		cpu_s += thread_at(profile, id)->user_s;
	for (int id = 0; id < metrics; id++)
		sums[id].thread = NONE;
	for (int id = 0; id < profile_count(profile, TABLE_COUNTS); id++) {
		const struct count *count = count_at(profile, id);
		struct count *sum = &sums[count->metric];
		if (sum->thread != count->thread && count->running_s > 0) {
			sum->thread = count->thread;
			covered_s[count->metric] +=
				MIN(thread_at(profile, count->thread)->user_s, count->enabled_s);
		}
		sum->amount += count->amount;
		sum->enabled_s += count->enabled_s;
		sum->running_s += count->running_s;
	}
	g_autoptr(GString) scaled = g_string_new(NULL);
	for (int id = METRIC_FIRST_EVENT; id < metrics; id++) {
		double missing_s = cpu_s - covered_s[id];
		finish_metric(profile, metric_at(profile, id), sums[id],
			      missing_s > MAX(0.05 * cpu_s, 0.05) ? missing_s : 0, scaled);
	}
	if (scaled->len)
		profile_note(profile, false,
			     "There were more events than counters, so counts are scaled up from "
			     "the time that each ran: %s.",
			     scaled->str);
}
