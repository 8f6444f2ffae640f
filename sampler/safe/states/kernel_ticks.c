#include "sampler/safe/states/kernel_ticks.h"

#include "sampler/safe/states/times.h"
#include "sampler/safe/system/process.h"

void kernel_ticks_begin_thread(struct kernel_ticks *ticks, bool is_first)
{
	*ticks = (struct kernel_ticks){.in_calls_ns = ticks->in_calls_ns};
	if (!is_first)
		return;
	times_own_ticks(&ticks->user_ns, &ticks->kernel_ns);
	struct rusage usage = {0};
	sys(SYS_getrusage, RUSAGE_THREAD, &usage);
	ticks->faults = ticks->earlier_faults = usage.ru_minflt + usage.ru_majflt;
}

static uint32_t reason_at(const ucontext_t *context, bool has_faulted)
{
	struct registers registers;
	arch_registers_from(&registers, context);
	uint8_t code[ARCH_CODE_BEFORE];
	int number;
	if (sys_copy(code, registers.pc - sizeof code, sizeof code) &&
	    arch_left_system_call(context, code + sizeof code, sys_copy, &number))
		return reason_of_system_call(number);
	return has_faulted && arch_may_have_faulted(context) ? REASON_PAGE_FAULT : REASON_UNKNOWN;
}

// A peak from before an exec hides this program's own, so faults that fit below it may be of new
// pages.
static bool may_hide_growth(const struct kernel_ticks *ticks, uint64_t peak_kib)
{
	uint64_t faulted_kib = (ticks->faults - ticks->earlier_faults) * process.page_size / 1024;
	return MAX(peak_kib, faulted_kib) <= process.start_peak_kib;
}

static void explain(struct kernel_ticks *ticks, struct kernel_time *time, const ucontext_t *context)
{
	static uint64_t peak_kib; // of the process, at any thread's last reading
	struct rusage usage = {0};
	sys(SYS_getrusage, RUSAGE_THREAD, &usage);
	uint64_t faults = usage.ru_minflt + usage.ru_majflt - ticks->faults;
	ticks->faults += faults;
	uint64_t before_kib = __atomic_exchange_n(&peak_kib, usage.ru_maxrss, __ATOMIC_RELAXED);
	before_kib = MAX(before_kib, process.start_peak_kib);
	uint64_t growth_kib = usage.ru_maxrss - MIN(before_kib, (uint64_t)usage.ru_maxrss);
	time->reason = reason_at(context, faults);
	if (time->reason != REASON_PAGE_FAULT)
		return;
	// Most of the faults must have raised the peak, or it may be other code that did.
	if (growth_kib * 1024 >= faults * process.page_size / 2)
		time->growth_kib = growth_kib;
	time->is_refault = !time->growth_kib && !may_hide_growth(ticks, usage.ru_maxrss);
}

struct kernel_time kernel_ticks_read(struct kernel_ticks *ticks, const ucontext_t *context)
{
	uint64_t user_ns, kernel_ns;
	times_own_ticks(&user_ns, &kernel_ns);
	struct kernel_time time = {kernel_ns - MIN(ticks->kernel_ns, kernel_ns),
				   .reason = REASON_UNKNOWN};
	if (time.ns)
		explain(ticks, &time, context);
	// After a tick in user code, the signal was held back: only the last tick is surely here.
	if (time.reason != REASON_UNKNOWN)
		time.here_ns =
			user_ns == ticks->user_ns ? time.ns : MIN(time.ns, process.kernel_tick_ns);
	ticks->user_ns = user_ns;
	ticks->kernel_ns = kernel_ns;
	return time;
}
