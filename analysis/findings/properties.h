// The function of each row in findings.c.
#pragma once

#include "analysis/findings/findings.h"

// waits.c
void find_late_senders(struct analysis *analysis);
void find_late_receivers(struct analysis *analysis);
void find_waits_at_collectives(struct analysis *analysis);
void find_one_sided_waits(struct analysis *analysis);
void find_load_imbalance(struct analysis *analysis);
bool wait_is_polling(const struct profile *profile, const struct wait_row *wait);
// messages.c
void find_small_messages(struct analysis *analysis);
// The longest wait that can be mere latency; 0 unless there are many small messages.
double longest_latency_s(const struct analysis *analysis);
// Such a wait is the cost of small messages, and no finding of its own.
bool wait_is_latency(const struct profile *profile, const struct wait_row *wait, double longest_s);
// openmp.c
void find_omp_imbalance(struct analysis *analysis);
void find_omp_contention(struct analysis *analysis);
void find_omp_fine_grain(struct analysis *analysis);
void find_omp_singles(struct analysis *analysis); // a part of the next
// omp_serial.c
void find_omp_serial(struct analysis *analysis);
// The seconds of all threads for each second in an MPI site, with those that it keeps idle.
double site_idle_factor(const struct row *site);
// lost_cpu.c
void find_lost_cpu(struct analysis *analysis);
// placement.c
void find_bad_pinning(struct analysis *analysis);
void find_oversubscription(struct analysis *analysis);
// states.c
void find_kernel_time(struct analysis *analysis);
void find_blocked_time(struct analysis *analysis);
// unoptimized.c
void find_unoptimized_code(struct analysis *analysis);
// slow_code.c
void find_scalar_code(struct analysis *analysis);
void find_low_ipc(struct analysis *analysis);
