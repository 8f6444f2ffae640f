// The function of each row in findings.c.
#pragma once

#include "analysis/findings/finding.h"

// waits.c. The variant is IMBALANCE, or has a bit for each kind of wait.
#define IMBALANCE 0U
void find_waits(struct analysis *analysis);
// messages.c
void find_small_messages(struct analysis *analysis);
bool wait_is_polling(const struct profile *profile, const struct wait_row *wait);
bool cause_is_own_code(const struct profile *profile, const struct cause *cause);
// The longest wait that can be mere latency; 0 unless there are many small messages.
double longest_latency_s(const struct analysis *analysis);
// Such a wait is the cost of small messages, and no finding of its own.
bool wait_is_latency(const struct profile *profile, const struct wait_row *wait, double longest_s);
// openmp.c
void find_omp_imbalance(struct analysis *analysis);
void find_omp_contention(struct analysis *analysis);
void find_omp_fine_grain(struct analysis *analysis);
void find_omp_singles(struct analysis *analysis); // a part of find_omp_serial
// omp_serial.c
void find_omp_serial(struct analysis *analysis);
// The seconds of all threads for each second in an MPI site, with those that it keeps idle.
double site_idle_factor(const struct row *site);
// lost_cpu.c
void find_lost_cpu(struct analysis *analysis);
// placement.c
enum {
	TOO_MANY_FOR_HOST,
	BOUND_TO_TOO_FEW
};
void find_shared_cpus(struct analysis *analysis);
// io.c
enum {
	SLOW_IO,
	SMALL_IO
};
void find_file_io(struct analysis *analysis);
// library_work.c
void find_formatted_io(struct analysis *analysis);
void find_allocator_time(struct analysis *analysis);
void find_math_library(struct analysis *analysis);
void find_slow_library(struct analysis *analysis);
bool context_is_in_allocator(const struct profile *profile, int context);
// growth.c
void find_growing_cost(struct analysis *analysis);
// memory.c
void find_page_faults(struct analysis *analysis);
void find_memory_growth(struct analysis *analysis);
// states.c
#define SEE_STATES "--view states has what is known of its places and reasons."
const char *state_advice(enum state state, const char *reason);
void find_kernel_time(struct analysis *analysis);
void find_blocked_time(struct analysis *analysis);
// unoptimized.c
void find_unoptimized_code(struct analysis *analysis);
// slow_access.c
void find_memory_bound(struct analysis *analysis);
void find_false_sharing(struct analysis *analysis);
// slow_code.c
void find_runtime_checks(struct analysis *analysis);
void find_narrow_vectors(struct analysis *analysis);
void find_scalar_code(struct analysis *analysis);
void find_low_ipc(struct analysis *analysis);
