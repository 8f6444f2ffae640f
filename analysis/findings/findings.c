#include "analysis/findings/findings.h"

#include "analysis/findings/properties.h"

static const struct property properties[] = {
	{"late_sender", find_late_senders,
	 "Send earlier, or give the receiver work to do meanwhile.", "waits"},
	{"late_receiver", find_late_receivers, "Post the receive earlier, or send with MPI_Isend.",
	 "waits"},
	{"wait_at_collective", find_waits_at_collectives,
	 "Even out the work before it, or use its nonblocking form.", "waits"},
	{"one_sided_wait", find_one_sided_waits, "Open or close the other side's epoch earlier.",
	 "waits"},
	{"load_imbalance", find_load_imbalance, "Deal that work out more evenly.", "balance"},
	{"small_messages", find_small_messages, "Pack them into fewer, larger ones.", "waits"},
	{"omp_imbalance", find_omp_imbalance, "Even out the work, or try schedule(dynamic).",
	 "openmp"},
	{"omp_contention", find_omp_contention,
	 "Do less while it is held, or give each thread a copy to add up later.", "openmp"},
	{"omp_serial", find_omp_serial, "Share that work among the threads.", "openmp"},
	{"omp_fine_grain", find_omp_fine_grain,
	 "Open one region around more work, or add an if clause for small cases.", "openmp"},
	{"lost_cpu", find_lost_cpu,
	 "Look for other processes there, a CPU quota, or a busy host under a virtual machine.",
	 "cpus"},
	{"bad_pinning", find_bad_pinning, "Give each thread a CPU of its own.", "cpus"},
	{"oversubscribed", find_oversubscription, "Run no more threads than there are CPUs.",
	 "cpus"},
	{"kernel_time", find_kernel_time,
	 "Look for many small reads or writes, or memory that is freed and allocated again.",
	 "code"},
	{"blocked", find_blocked_time, "Look for a sleep or slow I/O, and overlap it with work.",
	 "code"},
	{"unoptimized", find_unoptimized_code, "Build with -O2 or -O3, and profile again.", "code"},
	{"not_vectorized", find_scalar_code, "Try -O3 -march=native.", "rates"},
	{"low_ipc", find_low_ipc, "sample-annotate --asm shows at which instructions.", "rates"},
};

bool analysis_is_worth(const struct analysis *analysis, double seconds)
{
	const double least_share = 0.02, least_s = 0.02;
	return seconds >= MAX(least_share * analysis->overview->all_s, least_s);
}

struct finding *analysis_add(struct analysis *analysis, double seconds, double confidence)
{
	struct finding finding = {analysis->property,  MIN(seconds, analysis->overview->all_s),
				  confidence,          .function = NONE,
				  .file = NONE,        .context = NONE,
				  .is_sporadic = NONE, .cause_rank = NONE,
				  .cause_frame = NONE};
	g_array_append_val(analysis->findings, finding);
	return &g_array_index(analysis->findings, struct finding, analysis->findings->len - 1);
}

const char *advice_printf(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *advice = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return g_intern_string(advice);
}

static void finding_clear(void *item)
{
	g_free(((struct finding *)item)->what);
	g_free(((struct finding *)item)->why);
}

static int by_severity(const void *a, const void *b)
{
	double left = ((const struct finding *)a)->seconds,
	       right = ((const struct finding *)b)->seconds;
	return (left < right) - (left > right);
}

GArray *findings_find(const struct profile *profile, const struct overview *overview)
{
	struct analysis analysis = {profile, overview, NULL,
				    g_array_new(FALSE, TRUE, sizeof(struct finding))};
	g_array_set_clear_func(analysis.findings, finding_clear);
	for (size_t i = 0; overview->all_s > 0 && i < G_N_ELEMENTS(properties); i++) {
		analysis.property = &properties[i];
		properties[i].find(&analysis);
	}
	g_array_sort(analysis.findings, by_severity);
	return analysis.findings;
}
