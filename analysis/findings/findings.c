#include "analysis/findings/findings.h"

#include "analysis/findings/properties.h"

static const struct property properties[] = {
	{"late_sender", find_waits, "Send earlier, or give the receiver work to do meanwhile.",
	 "waits", OF_WAITING, 1 << WAIT_LATE_SENDER},
	{"late_receiver", find_waits, "Post the receive earlier, or send with MPI_Isend.", "waits",
	 OF_WAITING, 1 << WAIT_LATE_RECEIVER},
	{"wait_at_collective", find_waits,
	 "Even out the work before it, or use its nonblocking form.", "waits", OF_WAITING,
	 1 << WAIT_COLLECTIVE | 1 << WAIT_LATE_BROADCAST | 1 << WAIT_EARLY_REDUCE},
	{"one_sided_wait", find_waits, "Open or close the other side's epoch earlier.", "waits",
	 OF_WAITING, 1 << WAIT_EPOCH | 1 << WAIT_LOCK | 1 << WAIT_PROGRESS},
	{"load_imbalance", find_waits, "Deal that work out more evenly.", "balance", OF_WAITING,
	 IMBALANCE},
	{"small_messages", find_small_messages, "Pack them into fewer, larger ones.", "waits",
	 OF_TRANSFER, 0},
	{"omp_imbalance", find_omp_imbalance, "Even out the work, or try schedule(dynamic).",
	 "openmp", OF_WAITING, 0},
	{"omp_contention", find_omp_contention,
	 "Do less while it is held, or give each thread a copy to add up later.", "openmp",
	 OF_WAITING, 0},
	{"omp_serial", find_omp_serial, "Share that work among the threads.", "openmp", OF_WAITING,
	 0},
	{"omp_fine_grain", find_omp_fine_grain,
	 "Open one region around more work, or add an if clause for small cases.", "openmp",
	 OF_WAITING, 0},
	{"lost_cpu", find_lost_cpu,
	 "Look for other processes there, a CPU quota, or a busy host under a virtual machine.",
	 "cpus", OF_WAITING, 0},
	{"bad_pinning", find_shared_cpus, "Give each thread a CPU of its own.", "cpus", OF_WAITING,
	 BOUND_TO_TOO_FEW},
	{"oversubscribed", find_shared_cpus, "Run no more threads than there are CPUs.", "cpus",
	 OF_WAITING, TOO_MANY_FOR_HOST},
	{"slow_io", find_file_io, "Write less, or less often.", "io", OF_ROUTINE, SLOW_IO},
	{"small_io", find_file_io, "Move the data in pieces of a megabyte or so.", "io", OF_ROUTINE,
	 SMALL_IO},
	{"formatted_io", find_formatted_io, "Keep them unformatted, or write and read fewer.", "io",
	 OF_ROUTINE, 0},
	{"allocator", find_allocator_time,
	 "Allocate outside the loop, or keep small arrays on the stack.", "code", OF_ROUTINE, 0},
	{"math_library", find_math_library,
	 "Compute those values less often, or try -O3 -ffast-math for their vector forms.", "code",
	 OF_ROUTINE, 0},
	{"slow_library", find_slow_library, "Link a tuned one, such as OpenBLAS, BLIS or MKL.",
	 "code", OF_ROUTINE, 0},
	{"growing_cost", find_growing_cost,
	 "Look for data that it searches or copies, and that each step adds to.", "code",
	 OF_ROUTINE, 0},
	{"page_faults", find_page_faults,
	 "Keep that memory and use it again, or work without the temporary array.", "memory",
	 OF_ROUTINE, 0},
	{"memory_growth", find_memory_growth, "Free what a step no longer needs.", "memory",
	 OF_ROUTINE, 0},
	{"kernel_time", find_kernel_time, SEE_STATES, "code", OF_ROUTINE, 0},
	{"blocked", find_blocked_time, SEE_STATES, "code", OF_ROUTINE, 0},
	{"unoptimized", find_unoptimized_code, "Build with -O2 or -O3, and profile again.", "code",
	 OF_ROUTINE, 0},
	{"runtime_checks", find_runtime_checks, "Build without them.", "code", OF_ROUTINE, 0},
	{"memory_bound", find_memory_bound,
	 "Move fewer bytes: pass over the data less often, in blocks, or in smaller types.", "code",
	 OF_ROUTINE, 0},
	{"false_sharing", find_false_sharing,
	 "Give each thread a variable of its own, or pad each one's part to 64 bytes.", "code",
	 OF_ROUTINE, 0},
	{"narrow_vectors", find_narrow_vectors, "Try -march=native.", "rates", OF_ROUTINE, 0},
	{"not_vectorized", find_scalar_code, "Try -O3 -march=native.", "rates", OF_ROUTINE, 0},
	{"low_ipc", find_low_ipc, "sample-annotate --asm shows at which instructions.", "rates",
	 OF_ROUTINE, 0},
};

static void finding_clear(void *item)
{
	g_free(((struct finding *)item)->what);
	g_free(((struct finding *)item)->why);
}

// A routine that gets faster keeps other ranks waiting for less, in proportion.
static void add_waiting_caused(struct finding *finding, const struct analysis *analysis)
{
	const struct profile *profile = analysis->profile;
	double waited_s = 0, total_s = 0;
	for_each (const struct wait_row, wait, profile->tables[TABLE_WAITS])
		if (wait->cause.frame != NONE &&
		    frame_at(profile, wait->cause.frame)->function == finding->function)
			waited_s += wait->seconds;
	for_each_row (row, profile, VIEW_CALLS)
		if (row->key.function == finding->function)
			total_s += row->time.total;
	if (total_s > 0)
		finding->seconds =
			MIN(finding->seconds + waited_s * MIN(finding->seconds / total_s, 1),
			    analysis->overview->all_s);
}

DEFINE_ORDER(by_severity, struct finding, -item->seconds)

GArray *findings_find(const struct profile *profile, const struct overview *overview)
{
	struct cpu_loss cpu_loss;
	cpu_loss_init(&cpu_loss, profile, overview);
	struct analysis analysis = {profile, overview,
				    .findings = g_array_new(FALSE, TRUE, sizeof(struct finding)),
				    .cpu_loss = &cpu_loss};
	g_array_set_clear_func(analysis.findings, finding_clear);
	for (size_t i = 0; overview->all_s > 0 && i < G_N_ELEMENTS(properties); i++) {
		analysis.property = &properties[i];
		properties[i].find(&analysis);
	}
	for_each (struct finding, finding, analysis.findings)
		if (finding->property->time == OF_ROUTINE)
			add_waiting_caused(finding, &analysis);
	g_array_sort(analysis.findings, by_severity);
	g_clear_pointer(&analysis.diagnoses, g_array_unref);
	cpu_loss_deinit(&cpu_loss);
	return analysis.findings;
}
