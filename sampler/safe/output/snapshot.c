#include "sampler/safe/output/snapshot.h"
#include "sampler/safe/sampling/counted.h"

#include "sampler/safe/io/files.h"
#include "sampler/safe/loops/replay_log.h"
#include "sampler/safe/memory/resident.h"
#include "sampler/safe/openmp/teams.h"
#include "sampler/safe/output/perf_map.h"
#include "sampler/safe/output/snapshot_calls.h"
#include "sampler/safe/output/trace_file.h"
#include "sampler/safe/sampling/thread_state.h"
#include "sampler/safe/states/sleeper.h"
#include "sampler/safe/system/children.h"
#include "sampler/safe/system/text.h"
#include "sampler/safe/system/ticks.h"

#include <linux/perf_event.h>
#include <sys/utsname.h>

#define N RAW_NUMBER
#define S RAW_STRING
#define NS(ticks) N(ticks_to_ns(ticks))

// "" where the kernel names none.
static const char *cpu_model(void)
{
	static const char label[] = "model name\t: ";
	static char text[512];
	sys_read_file("/proc/cpuinfo", text, sizeof text);
	const char *model = "";
	for (char *line = text, *end = text; *end; end++) {
		if (*end != '\n')
			continue;
		*end = '\0';
		if (!strncmp(line, label, sizeof label - 1))
			model = line + sizeof label - 1;
		line = end + 1;
	}
	return model;
}

static void write_process(struct raw_writer *writer)
{
	static struct utsname system;
	static char cpus[256];
	sys(SYS_uname, &system);
	sys_read_file("/sys/devices/system/cpu/online", cpus, sizeof cpus);
	cpus[strlen(cpus) - (cpus[0] != 0)] = 0; // the newline
	raw_put(writer, RAW_PROCESS, S(system.nodename), S(process.job), S(process.program),
		S(process.command), N(process.pid), N(sys(SYS_getppid)), N(process_stat_field(22)),
		N(process.start_since_1970_ns), N(process.rate_hz), N(process.forked),
		N(process.max_rate_hz), S(process.node_notes), S(cpus), S(cpu_model()),
		N(process.allocator), N(process.cpu_code));
	for (uint32_t i = 0; i < modules_count(); i++)
		modules_at(i)->written = false;
}

// Rank, events and losses seldom change, and a sum of them shows when they have.
static void write_facts(struct raw_writer *writer, bool whole)
{
	static uint64_t written;
	uint64_t now = process.mpi_state + strlen(process.mpi_untimed);
	for (unsigned i = 0; i < process.event_count; i++)
		now += process.events[i].error;
	for (int i = 0; i < RAW_LOSSES; i++)
		now += LOAD(process.lost[i]);
	if (!whole && now == written)
		return;
	written = now;
	raw_put(writer, RAW_RANK, N(process.rank + 1), N(process.size), N(process.mpi_state),
		S(process.mpi_library), S(process.mpi_untimed), N(process.launch),
		N(process.launched), N(process.before_mpi_ns));
	for (unsigned i = 0; i < process.event_count; i++) {
		const struct event_spec *event = &process.events[i];
		raw_put(writer, RAW_EVENT, N(i), S(event->name), N(event->role), N(event->flops),
			N(event->error), N(event->type == PERF_TYPE_SOFTWARE));
	}
	for (int i = 0; i < RAW_LOSSES; i++)
		if (process.lost[i])
			raw_put(writer, RAW_LOSS, N(i), N(process.lost[i]));
}

// Returns the frame's module as records name it, which is described on first use.
static uint32_t write_module(struct raw_writer *writer, const struct frame *frame)
{
	struct module *module = frame->module;
	if (module && !module->written) {
		module->written = true;
		raw_put(writer, RAW_MODULE, N(module->index), S(module->path), S(module->build_id),
			N(module->size), N(module->mtime_ns), N(module->bias));
	}
	return module ? module->index + 1 : 0;
}

static uint64_t elf_pc(const struct frame *frame)
{
	return frame->module ? frame->pc - frame->module->bias : 0;
}

static void write_sites(struct raw_writer *writer, struct thread_state *thread, bool whole)
{
	for (uint32_t i = 0, count = LOAD(thread->sites.count); i < count; i++) {
		struct call_site *site = pool_at(&thread->sites, i, sizeof *site);
		uint64_t calls = LOAD(site->calls), ticks = LOAD(site->ticks);
		uint64_t bytes = LOAD(site->bytes) + LOAD(site->late_bytes);
		if (!whole && site->written == 1 + calls + ticks + bytes)
			continue;
		site->written = 1 + calls + ticks + bytes;
		uint32_t module = write_module(writer, site->frame);
		raw_put(writer, RAW_SITE, N(i), S(site->name), N(module), N(elf_pc(site->frame)),
			N(calls), N(ticks_to_ns(ticks)), N(bytes), N(LOAD(site->failed_polls)),
			N(ticks_to_ns(LOAD(site->failed_ticks))),
			N(ticks_to_ns(LOAD(site->between_polls_ticks))),
			N(LOAD(site->with_comm_events)), N(site->region));
		snapshot_write_histograms(writer, site, whole);
	}
}

static void write_constructs(struct raw_writer *writer, const struct omp_thread *omp, bool whole)
{
	for (uint32_t i = 0, count = omp ? LOAD(omp->constructs.count) : 0; i < count; i++) {
		struct construct *construct = omp_construct_at(omp, i);
		struct construct_sums sums = omp_sums_now(omp, construct);
		bool is_open = LOAD(omp->waiting) == construct;
		uint64_t stamp = 1 + is_open;
		for (int total = 0; total < RAW_TOTALS; total++)
			stamp += sums.totals[total];
		for (int overhead = 0; overhead < RAW_OVERHEADS; overhead++)
			stamp += sums.lost[overhead];
		if (!whole && construct->written == stamp)
			continue;
		construct->written = stamp;
		uint32_t module = write_module(writer, construct->frame);
		uint32_t holder = write_module(writer, construct->holder);
		raw_put(writer, RAW_CONSTRUCT, N(i), N(construct->kind), N(module),
			N(elf_pc(construct->frame)), N(construct->region), N(holder),
			N(elf_pc(construct->holder)), N(construct->master),
			N(sums.totals[RAW_INSTANCES]), NS(sums.totals[RAW_INSIDE_NS]),
			NS(sums.totals[RAW_WORK_NS]), NS(sums.totals[RAW_TO_BARRIER_NS]),
			N(sums.totals[RAW_ABSENT_NS]), NS(sums.lost[RAW_IMBALANCE]),
			NS(sums.lost[RAW_SYNCHRONISATION]), NS(sums.lost[RAW_LIMITED]),
			NS(sums.lost[RAW_MANAGEMENT]), N(is_open));
	}
}

static void write_node(struct raw_writer *writer, const struct node *node)
{
	enum raw_node_kind kind = node_kind(node);
	uint32_t which = node_which(node);
	if (kind == RAW_CELL && which >> REASON_SHIFT) {
		raw_put(writer, RAW_NODE, N(node->index), N(node->parent), N(kind),
			N(which % (1 << REASON_SHIFT)), S(reason_name(which >> REASON_SHIFT)));
		return;
	}
	if (kind != RAW_FRAME) {
		raw_put(writer, RAW_NODE, N(node->index), N(node->parent), N(kind), N(which));
		return;
	}
	const struct frame *frame = frames_at(which);
	uint32_t module = write_module(writer, frame);
	raw_put(writer, RAW_NODE, N(node->index), N(node->parent), N(kind), N(module),
		N(elf_pc(frame)));
}

static void write_tree(struct raw_writer *writer, struct tree *tree, uint32_t nodes, bool whole)
{
	for (uint32_t i = 1; i < nodes; i++) {
		struct node *node = tree_node(tree, i);
		if (whole || i >= tree->written_nodes)
			write_node(writer, node);
		uint32_t count = LOAD(node->count);
		if (count && (whole || count != node->written_count))
			raw_put(writer, RAW_VALUE, N(i), N(count), N(LOAD(node->value)));
		node->written_count = count;
	}
	tree->written_nodes = nodes;
}

static void write_looks(struct raw_writer *writer, struct thread_state *thread, bool whole)
{
	const struct looks *looks = &thread->looks;
	if (looks->tree) {
		raw_put(writer, RAW_LOOKS, N(0));
		write_tree(writer, looks->tree, looks->tree->nodes.count, whole);
	}
	const struct sighting *sighting = &looks->now;
	uint64_t now = ticks_now(), since = LOAD(thread->sleeps.since);
	uint32_t other = 0;
	enum raw_awaited awaited = sleeper_awaits(sighting, &other);
	raw_put(writer, RAW_ASLEEP, N(sighting->node ? sighting->node->index : 0),
		NS(ticks_between(since ? since : sighting->since_ticks, now)),
		NS(since ? ticks_between(since, now) : 0), N(awaited), N(awaited ? other : 0));
}

static void write_counts(struct raw_writer *writer, const struct events *events)
{
	for (unsigned i = 0; i < process.event_count; i++) {
		struct counter_reading last = events->counters[i].last;
		struct counter_reading closed = events->counters[i].of_closed;
		if (last.enabled_ns + closed.enabled_ns)
			raw_put(writer, RAW_COUNT, N(i), N(last.count + closed.count),
				N(last.enabled_ns + closed.enabled_ns),
				N(last.running_ns + closed.running_ns));
	}
}

static void write_region_times(struct raw_writer *writer, struct thread_regions *own, bool whole)
{
	uint64_t now = ticks_now();
	for (uint32_t number = 1; LOAD(own->times) && number <= LOAD(regions.count); number++) {
		struct region_times *times = &own->times[number];
		uint64_t self = regions_self_ticks(own, number, now);
		if (self && (whole || self != times->written))
			raw_put(writer, RAW_REGION_TIMES, N(number), NS(self),
				NS(LOAD(times->off_cpu)), NS(LOAD(times->blocked)));
		times->written = self;
	}
}

// Another thread may complete a receive after the one that posted it has ended.
static uint64_t late_bytes_of(const struct thread_state *thread)
{
	uint64_t bytes = 0;
	for (uint32_t i = 0, count = LOAD(thread->sites.count); i < count; i++) {
		const struct call_site *site = pool_at(&thread->sites, i, sizeof *site);
		bytes += LOAD(site->late_bytes);
	}
	return bytes;
}

static struct explained explained_of(const struct thread_state *thread)
{
	uint64_t now = ticks_now(), since = LOAD(thread->sleeps.since);
	const struct call_site *open = LOAD(thread->open_site);
	if (open && open->is_on_files)
		since = LOAD(thread->open_ticks);
	uint64_t open_ns = since ? ticks_to_ns(ticks_between(since, now)) : 0;
	uint64_t placed_ns = LOAD(thread->sleeps.placed_ns) + thread->looks.placed_ns;
	return (struct explained){.all = LOAD(thread->outside_ns) +
					 ticks_to_ns(thread_call_ticks(thread, now)) + placed_ns +
					 (open ? 0 : open_ns),
				  .asleep = ticks_to_ns(omp_waited_ticks(LOAD(thread->omp), now) +
							LOAD(thread->file_ticks)) +
					    placed_ns + open_ns,
				  .kernel = LOAD(thread->kernel_ticks.in_calls_ns)};
}

static void write_thread(struct raw_writer *writer, struct thread_state *thread, bool whole)
{
	struct times *times = &thread->times;
	times_refresh(times, explained_of(thread), thread->events.source == RAW_TIMER);
	uint64_t stamp = times->total.wall + late_bytes_of(thread) + allocations_changes();
	if (!times->threads || (!whole && stamp == thread->written))
		return;
	thread->written = stamp;

	// Read in this order, a record names only nodes and sites that are written before it.
	struct log_marks marks = snapshot_mark_logs(thread);
	uint32_t allocation_sites = LOAD(thread->allocations.sites.count);
	uint32_t last_node = LOAD(thread->last_node), nodes = LOAD(thread->tree.nodes.count);
	uint32_t uses = LOAD(thread->file_uses.all.count), open_file = LOAD(thread->open_file);
	uint64_t ended_calls = LOAD(thread->call_ticks);
	const struct call_site *open = LOAD(thread->open_site);
	uint64_t open_ticks = open ? ticks_between(LOAD(thread->open_ticks), ticks_now()) : 0;
	files_write(writer, false);
	raw_put(writer, RAW_THREAD, N(thread->number));
	write_sites(writer, thread, whole);
	if (LOAD(thread->open_site) != open || LOAD(thread->call_ticks) != ended_calls)
		open_ticks = 0; // it has ended, and its site may hold it already
	file_uses_write(writer, &thread->file_uses, uses, whole);
	const struct omp_thread *omp = LOAD(thread->omp);
	write_constructs(writer, omp, whole);
	write_tree(writer, &thread->tree, nodes, whole);
	allocations_write(writer, &thread->allocations, allocation_sites, whole);
	write_counts(writer, &thread->events);
	write_region_times(writer, &thread->regions, whole);
	snapshot_write_logs(writer, thread, marks, whole);
	timeline_write(writer, &thread->timeline, nodes, whole);
	const struct thread_clocks *total = &times->total;
	raw_put(writer, RAW_TIMES, N(thread->events.source), N(times->threads), N(total->wall),
		N(total->cpu), N(total->user), N(total->kernel), N(total->waiting),
		N(times->outside_kernel), N(times->outside_waiting), N(times->outside_blocked),
		N(open ? open->index + 1 : 0), N(ticks_to_ns(open_ticks)), N(last_node),
		N(times->tid != 0), N(thread->faulted),
		N(ticks_to_ns(ticks_between(LOAD(thread->last_node_ticks), ticks_now()))),
		N(clock_rate_khz(&thread->clock_rate)), S(times->cpus),
		N(LOAD(thread->timeline.start)), N(!thread->is_programs),
		N(omp ? LOAD(omp->largest_team) : 0), N(omp ? LOAD(omp->most.threads) : 0),
		N(omp ? LOAD(omp->most.workers) : 0), N(thread->is_in_league),
		N(open ? open_file : 0));
	partners_write(writer, &thread->partners, thread_waiting_since(thread), nodes);
	write_looks(writer, thread, whole);
}

static void write_regions(struct raw_writer *writer, bool whole)
{
	uint64_t now = ticks_now();
	for (uint32_t number = 1, count = LOAD(regions.count); number <= count; number++) {
		struct region *region = region_at(number);
		uint64_t entries = LOAD(region->entries), longest = 0;
		for (uint32_t i = 0; i < threads_count(); i++) {
			uint64_t ticks = regions_ticks(&threads_at(i)->regions, number, now);
			longest = MAX(ticks, longest);
		}
		if (whole || region->written != 1 + entries + longest)
			raw_put(writer, RAW_REGION, N(number), N(region->parent), S(region->name),
				N(entries), N(ticks_to_ns(longest)));
		region->written = 1 + entries + longest;
	}
}

static void write_children(struct raw_writer *writer, bool whole)
{
	static uint32_t written;
	if (whole)
		written = 0;
	for (; written < children_count(); written++)
		raw_put(writer, RAW_CHILD, N(children_at(written).pid),
			N(children_at(written).wait_status), N(children_at(written).since_1970_ns));
}

// Counts are of use only from a run that has ended.
static void write_counted(struct raw_writer *writer)
{
	counted_write_process(writer);
	for (uint32_t i = 0; counting && i < threads_count(); i++) {
		const struct thread_state *thread = threads_at(i);
		if (LOAD(thread->counters) && thread->times.threads) {
			raw_put(writer, RAW_THREAD, N(thread->number));
			counting->write_counters(writer, thread->counters);
		}
	}
}

static uint64_t paranoid_level_plus_2(void)
{
	static uint64_t level;
	if (!level && process.source != RAW_HARDWARE) {
		char text[16];
		sys_read_file("/proc/sys/kernel/perf_event_paranoid", text, sizeof text);
		const char *digits = text;
		level = !text[0] ? 0 : text[0] == '-' ? 1 : text_take_number(&digits) + 2;
	}
	return level;
}

void snapshot_write(struct raw_writer *writer, bool whole, const struct status *status)
{
	ticks_calibrate();
	if (whole)
		write_process(writer);
	write_facts(writer, whole);
	raw_put(writer, RAW_CLOCK_RATE, N(ticks_now()), N(sys_clock_ns(CLOCK_REALTIME)),
		N(ticks_length));
	snapshot_write_channels(writer, whole);
	files_write(writer, whole);
	trace_file_describe(writer);
	for (uint32_t i = 0; i < threads_count(); i++)
		write_thread(writer, threads_at(i), whole);
	write_regions(writer, whole); // after the nodes that name them, so that none is missing
	python_lines_write(writer, whole);
	perf_map_write(writer, whole);
	write_children(writer, whole);
	replay_log_write(writer, whole, write_module);
	if (status->ending != RAW_RUNNING || counted_failure[0])
		write_counted(writer);
	uint64_t peak_kib = resident_write(writer, whole);
	uint64_t left_out_ns = process.start_cpu_ns + LOAD(process.stalled_ns);
	uint64_t lifetime_cpu_ns = sys_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	raw_put(writer, RAW_STATUS, N(status->ending), N((unsigned)status->code),
		S(status->program ? status->program : ""),
		N(sys_clock_ns(CLOCK_MONOTONIC) - process.start_ns), N(status->next_write_ns),
		N(lifetime_cpu_ns - left_out_ns), N(peak_kib), N(process.source),
		N(process.source_error[RAW_HARDWARE]), N(process.source_error[RAW_CLOCK]),
		N(paranoid_level_plus_2()), N(lifetime_cpu_ns));
}
