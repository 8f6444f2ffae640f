// The sampler's events on a simulated kernel and PMU, whose true counts are known for each phase.
#include "sampler/safe/system/sys.h"

static long simulated_syscall(long number, long a, long b, long c);
#undef sys_padded
#define sys_padded(n, a, b, c, ...) simulated_syscall(n, (long)(a), (long)(b), (long)(c))
#include "sampler/safe/sampling/counter.c" // NOLINT(bugprone-suspicious-include)
#include "sampler/safe/sampling/events.c"  // NOLINT(bugprone-suspicious-include)

#include "aggregate/import/reconcile.h"
#include "tests/support/support.h"

#include <math.h>

enum quantity {
	CYCLES, // the first three as in process.events
	INSTRUCTIONS,
	FAULTS,
	TIME,
	QUANTITIES
};

enum {
	FIRST_FD = 2000,
	STEP_NS = 10 * NS_PER_US, // overflows within one step have one signal
	PHASES = 2,
};

struct phase {
	uint64_t us, kernel_us; // of one turn; the kernel's part comes last
	double ghz, ipc, faults_per_us;
};

struct simulated_event {
	bool is_open, is_enabled;
	double count, left; // until the overflow
	uint64_t period, last_period, enabled_ns;
};

static struct simulation {
	enum {
		WORKS,
		NEVER_INTERRUPTS,
		NEVER_COUNTS
	} pmu;
	uint64_t blocked_us; // the program lets the signal in only once in this time
	struct simulated_event event[QUANTITIES];
	uint64_t now_ns, user_ns, timer_ns, timer_period_ns;
	siginfo_t pending;
	struct events events;
	double truth[PHASES][QUANTITIES], sampled[PHASES][RAW_METRICS];
	double samples[RAW_METRICS];
} simulation;

struct process process;
bool ticks_from_cpu;
uint64_t ticks_length = 1ULL << 32;
int (*ticks_clock_gettime)(clockid_t, struct timespec *);

uint64_t sys_clock_ns(int clock G_GNUC_UNUSED)
{
	return simulation.now_ns;
}

uint64_t times_own_user_ns(void)
{
	return simulation.user_ns;
}

bool descriptors_to_spare(void)
{
	return true;
}

bool descriptors_may_be_ours(int fd)
{
	return fd >= FIRST_FD;
}

int descriptors_move_away(int fd)
{
	return fd;
}

uint32_t threads_count(void)
{
	return 1;
}

uint32_t frames_count(void)
{
	return 0;
}

static long simulate_open(const struct perf_event_attr *attributes)
{
	enum quantity quantity =
		attributes->config == PERF_COUNT_HW_CPU_CYCLES ? CYCLES : INSTRUCTIONS;
	if (attributes->type == PERF_TYPE_SOFTWARE)
		quantity = attributes->config == PERF_COUNT_SW_TASK_CLOCK ? TIME : FAULTS;
	simulation.event[quantity] =
		(struct simulated_event){.is_open = true, .period = attributes->sample_period};
	return FIRST_FD + quantity;
}

// As in kernel/events/core.c, where a new period leaves nothing of the old one, and only a
// counter or a timer then starts again by itself.
static void simulate_ioctl(enum quantity quantity, unsigned long request, uint64_t *argument)
{
	struct simulated_event *event = &simulation.event[quantity];
	if (request == PERF_EVENT_IOC_ID)
		*argument = quantity;
	if (request == PERF_EVENT_IOC_PERIOD) {
		event->period = *argument;
		event->left = 0;
	}
	if (request == PERF_EVENT_IOC_DISABLE)
		event->is_enabled = false;
	bool starts = request == PERF_EVENT_IOC_ENABLE && !event->is_enabled;
	event->is_enabled |= starts;
	if (event->left <= 0 &&
	    (starts || (request == PERF_EVENT_IOC_PERIOD && quantity != FAULTS))) {
		event->last_period = event->period;
		event->left = (double)event->period;
	}
}

static long simulated_syscall(long number, long a, long b, long c)
{
	switch (number) {
	case SYS_perf_event_open:
		return simulate_open((const struct perf_event_attr *)a);
	case SYS_ioctl:
		simulate_ioctl(a - FIRST_FD, b, (uint64_t *)c);
		return 0;
	case SYS_read: {
		const struct simulated_event *event = &simulation.event[a - FIRST_FD];
		*(struct counter_reading *)b = (struct counter_reading){
			(uint64_t)event->count, event->enabled_ns, event->enabled_ns};
		return c;
	}
	case SYS_close:
		simulation.event[a - FIRST_FD] = (struct simulated_event){0};
		return 0;
	case SYS_timer_settime:
		simulation.timer_period_ns = ((const struct itimerspec *)c)->it_interval.tv_nsec;
		simulation.timer_ns = simulation.now_ns + simulation.timer_period_ns;
		return 0;
	case SYS_getpid:
		return process.pid;
	default:
		return 0;
	}
}

static void send_signal(siginfo_t info)
{
	if (!simulation.pending.si_code)
		simulation.pending = info;
}

static void count(enum quantity quantity, double amount, bool is_in_kernel)
{
	struct simulated_event *event = &simulation.event[quantity];
	bool is_broken = quantity < FAULTS && simulation.pmu != WORKS;
	if (!event->is_enabled)
		return;
	event->enabled_ns += STEP_NS;
	if (amount == 0 || (is_broken && simulation.pmu == NEVER_COUNTS))
		return;
	event->count += amount;
	event->left -= amount;
	if (event->left > 0)
		return;
	while (event->left <= 0)
		event->left += (double)event->last_period;
	event->last_period = event->period;
	if (!is_broken && !is_in_kernel)
		send_signal((siginfo_t){.si_code = POLL_IN, .si_fd = FIRST_FD + (int)quantity});
}

static void take(int phase, const struct overflow *overflow)
{
	if (overflow->kind == OVERFLOW_SAMPLE) {
		simulation.sampled[phase][overflow->metric] += (double)overflow->weight;
		simulation.samples[overflow->metric]++;
	}
	events_rearm(&simulation.events, overflow, 0);
}

// As sample_take does.
static void deliver_signal(int phase)
{
	siginfo_t info = simulation.pending;
	simulation.pending.si_code = 0;
	struct overflow overflow = events_explain(&simulation.events, &info);
	struct overflow hidden = events_explain_hidden(&simulation.events, &overflow);
	take(phase, &overflow);
	if (hidden.kind != OVERFLOW_NONE)
		take(phase, &hidden);
}

static void step(const struct phase *phases, int phase, bool is_in_kernel)
{
	const struct phase *code = &phases[phase];
	double ns = is_in_kernel ? 0 : STEP_NS;
	double amounts[QUANTITIES] = {ns * code->ghz, ns * code->ghz * code->ipc,
				      ns * code->faults_per_us / NS_PER_US, ns};
	simulation.now_ns += STEP_NS;
	simulation.user_ns += (uint64_t)ns;
	for (enum quantity quantity = 0; quantity < QUANTITIES; quantity++) {
		simulation.truth[phase][quantity] += amounts[quantity];
		count(quantity, quantity == TIME ? STEP_NS : amounts[quantity], is_in_kernel);
	}
	if (is_in_kernel ||
	    (simulation.blocked_us && simulation.now_ns / NS_PER_US % simulation.blocked_us))
		return;
	if (simulation.pending.si_code)
		deliver_signal(phase);
	if (simulation.now_ns >= simulation.timer_ns) { // its signal is queued
		simulation.timer_ns += simulation.timer_period_ns;
		send_signal((siginfo_t){.si_code = SI_TIMER});
		deliver_signal(phase);
	}
}

// The phases take turns.
static void run(unsigned rate_hz, int turns, const struct phase phases[PHASES])
{
	process = (struct process){
		.pid = 1,
		.rate_hz = rate_hz,
		.event_count = 3,
		.events = {{.config = PERF_COUNT_HW_CPU_CYCLES, .period = 2500000000U / rate_hz},
			   {.config = PERF_COUNT_HW_INSTRUCTIONS,
			    .period = 2500000000U / rate_hz,
			    .role = RAW_ROLE_INSTRUCTIONS},
			   {.type = PERF_TYPE_SOFTWARE,
			    .config = PERF_COUNT_SW_PAGE_FAULTS,
			    .period = 1}}};
	for (unsigned i = 0; i < process.event_count; i++)
		process.events[i].hz = rate_hz;
	events_start(&simulation.events);
	for (int turn = 0; turn < turns * PHASES; turn++) {
		const struct phase *code = &phases[turn % PHASES];
		for (uint64_t us = 0; us < code->us + code->kernel_us; us += STEP_NS / NS_PER_US)
			step(phases, turn % PHASES, us >= code->us);
	}
	events_stop(&simulation.events);
}

static void assert_within(double measured, double truth, double percent)
{
	assert_near(100 * measured / truth, 100, percent);
}

// As the merge makes them of the samples.
static void assert_seconds_within(double percent)
{
	const struct counter_reading *cycles = &simulation.events.counters[CYCLES].of_closed;
	g_autoptr(GArray) nodes = g_array_new(FALSE, TRUE, sizeof(struct raw_node));
	g_autoptr(GArray) sites = g_array_new(FALSE, TRUE, sizeof(struct raw_site));
	g_array_set_size(nodes, 1);
	for (int phase = 0; phase < PHASES; phase++)
		for (unsigned metric = 0; metric < RAW_METRICS; metric++) {
			struct raw_node cell = {
				.kind = RAW_CELL,
				.which = metric,
				.value = (uint64_t)simulation.sampled[phase][metric]};
			g_array_append_val(nodes, cell);
		}
	struct raw_thread thread = {
		.nodes = nodes,
		.sites = sites,
		.source = simulation.events.source,
		.wall_ns = simulation.now_ns,
		.cpu_ns = simulation.now_ns,
		.user_ticks_ns = simulation.user_ns,
		.kernel_ticks_ns = simulation.now_ns - simulation.user_ns,
		.counts = {{cycles->count, cycles->enabled_ns, cycles->running_ns}}};
	struct reconciled_times times = reconcile_times(&thread, process.rate_hz);
	for (int phase = 0; phase < PHASES; phase++)
		assert_within(simulation.sampled[phase][RAW_SAMPLED_NS] * times.sample_scale +
				      simulation.sampled[phase][RAW_FIRST_EVENT] *
					      times.cycle_scale,
			      simulation.truth[phase][TIME], percent);
}

static void assert_counts_within(enum quantity quantity, double percent)
{
	for (int phase = 0; phase < PHASES; phase++)
		assert_within(simulation.sampled[phase][RAW_FIRST_EVENT + quantity],
			      simulation.truth[phase][quantity], percent);
}

static void seconds_do_not_depend_on_the_clock_rate(void **state G_GNUC_UNUSED)
{
	// Phases of many periods, and then of a fraction of one.
	for (uint64_t us = 70000; us >= 700; us /= 100) {
		simulation = (struct simulation){0};
		run(1000, (int)(10000000 / us),
		    (struct phase[]){{us, 0, 2.5, 1, 0}, {us, 0, 3.4, 1, 0}});
		assert_int_equal(simulation.events.source, RAW_HARDWARE);
		assert_seconds_within(2);
		assert_counts_within(CYCLES, 2);
	}
}

static void time_in_the_kernel_is_not_taken_for_slow_cycles(void **state G_GNUC_UNUSED)
{
	simulation = (struct simulation){0};
	run(1000, 10000, (struct phase[]){{700, 1500, 2.5, 1, 0}, {900, 0, 3.4, 1, 0}});
	assert_seconds_within(3);
}

static void counts_stay_in_their_phase(void **state G_GNUC_UNUSED)
{
	const struct phase fast = {20000, 0, 3, 3, 2}, slow = {40000, 0, 3, 0.15, 0.1},
			   slower = {50000, 0, 3, 0.09, 0.06}, burst = {500, 0, 3, 4, 3};
	const struct phase programs[][PHASES] = {{fast, slow}, {slower, fast}, {slow, burst}};
	for (size_t i = 0; i < G_N_ELEMENTS(programs); i++) {
		simulation = (struct simulation){0};
		run(1000, 2000, programs[i]);
		assert_counts_within(INSTRUCTIONS, 3);
		assert_counts_within(FAULTS, 3);
	}
}

// Random periods alone would be as unbiased, and 7% out here.
static void a_long_phase_is_right_to_a_period_or_two(void **state G_GNUC_UNUSED)
{
	for (int seed = 0; seed < 20; seed++) {
		simulation = (struct simulation){.events.random = seed};
		run(250, 1, (struct phase[]){{800000, 0, 3, 2, 0}, {800000, 0, 3, 1, 0}});
		assert_counts_within(INSTRUCTIONS, 1.5);
	}
}

// The slow phase has as many faults as 1.2 periods of the fast one.
static void a_slow_phase_gets_periods_of_its_own(void **state G_GNUC_UNUSED)
{
	const int runs = 40;
	double squares = 0;
	for (int seed = 0; seed < runs; seed++) {
		simulation = (struct simulation){.events.random = seed};
		run(1000, 20, (struct phase[]){{15000, 0, 3, 2, 2}, {60000, 0, 3, 2, 0.04}});
		double share = simulation.sampled[1][RAW_FIRST_EVENT + FAULTS] /
			       simulation.truth[1][FAULTS];
		squares += (share - 1) * (share - 1);
	}
	assert_between(sqrt(squares / runs), 0, 0.05);
}

static void bursts_cost_at_most_twice_the_rate(void **state G_GNUC_UNUSED)
{
	simulation = (struct simulation){0};
	run(1000, 2000, (struct phase[]){{500, 0, 3, 2, 50}, {4000, 0, 3, 2, 0.01}});
	assert_between(simulation.samples[RAW_FIRST_EVENT + FAULTS] /
			       simulation.samples[RAW_SAMPLED_NS],
		       1, 2.05);
}

static void every_event_gets_the_rate(void **state G_GNUC_UNUSED)
{
	simulation = (struct simulation){0};
	run(500, 1, (struct phase[]){{4000000, 0, 3, 3, 2}, {4000000, 0, 2, 0.5, 0.1}});
	assert_within(simulation.samples[RAW_SAMPLED_NS], 500 * 8, 3);
	for (enum quantity quantity = 0; quantity < TIME; quantity++)
		assert_within(simulation.samples[RAW_FIRST_EVENT + quantity], 500 * 8, 5);
}

static void a_counters_signal_hides_no_sample_of_time(void **state G_GNUC_UNUSED)
{
	simulation = (struct simulation){0};
	run(10000, 100, (struct phase[]){{5000, 0, 3, 2, 0}, {5000, 0, 3, 2, 0}});
	for (int phase = 0; phase < PHASES; phase++)
		assert_within(simulation.sampled[phase][RAW_SAMPLED_NS],
			      simulation.truth[phase][TIME], 2);
}

static const struct phase steady[PHASES] = {{1000000, 0, 3, 2, 0}, {3000000, 0, 3, 1, 0}};

static void a_counter_that_never_interrupts_leaves_the_clock(void **state G_GNUC_UNUSED)
{
	simulation = (struct simulation){.pmu = NEVER_INTERRUPTS};
	run(250, 1, steady);
	assert_int_equal(process.source, RAW_CLOCK);
	assert_int_equal(process.source_error[RAW_HARDWARE], EOPNOTSUPP);
	assert_seconds_within(1);
}

static void a_counter_that_never_counts_leaves_the_clock(void **state G_GNUC_UNUSED)
{
	simulation = (struct simulation){.pmu = NEVER_COUNTS};
	run(250, 1, steady);
	assert_int_equal(process.source, RAW_CLOCK);
	assert_int_equal(process.source_error[RAW_HARDWARE], ENODATA);
	assert_seconds_within(1);
}

static void a_blocked_signal_is_not_blamed_on_the_counter(void **state G_GNUC_UNUSED)
{
	simulation = (struct simulation){.blocked_us = 20000};
	run(250, 10, steady);
	assert_int_equal(process.source, RAW_HARDWARE);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(seconds_do_not_depend_on_the_clock_rate),
		cmocka_unit_test(time_in_the_kernel_is_not_taken_for_slow_cycles),
		cmocka_unit_test(counts_stay_in_their_phase),
		cmocka_unit_test(a_long_phase_is_right_to_a_period_or_two),
		cmocka_unit_test(a_slow_phase_gets_periods_of_its_own),
		cmocka_unit_test(bursts_cost_at_most_twice_the_rate),
		cmocka_unit_test(every_event_gets_the_rate),
		cmocka_unit_test(a_counters_signal_hides_no_sample_of_time),
		cmocka_unit_test(a_counter_that_never_interrupts_leaves_the_clock),
		cmocka_unit_test(a_counter_that_never_counts_leaves_the_clock),
		cmocka_unit_test(a_blocked_signal_is_not_blamed_on_the_counter),
	};
	return RUN_TESTS(tests, argc, argv);
}
