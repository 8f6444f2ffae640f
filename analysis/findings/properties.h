// The function of each row in findings.c.
#pragma once

#include "analysis/findings/findings.h"

// waits.c
void find_late_senders(struct inquiry *inquiry);
void find_late_receivers(struct inquiry *inquiry);
void find_waits_at_collectives(struct inquiry *inquiry);
void find_one_sided_waits(struct inquiry *inquiry);
void find_load_imbalance(struct inquiry *inquiry);
bool wait_is_polling(const struct profile *profile, const struct waiting *wait);
// messages.c
void find_small_messages(struct inquiry *inquiry);
// The longest wait that can be mere latency; 0 unless there are many small messages.
double longest_latency_s(const struct inquiry *inquiry);
// Such a wait is the cost of small messages, and no finding of its own.
bool wait_is_latency(const struct profile *profile, const struct waiting *wait, double longest_s);
// openmp.c
void find_omp_imbalance(struct inquiry *inquiry);
void find_omp_contention(struct inquiry *inquiry);
void find_omp_fine_grain(struct inquiry *inquiry);
void find_omp_singles(struct inquiry *inquiry); // a part of the next
// omp_serial.c
void find_omp_serial(struct inquiry *inquiry);
// The seconds of all threads for each second in an MPI site, with those that it keeps idle.
double site_idle_factor(const struct row *site);
// lost_cpu.c
void find_lost_cpu(struct inquiry *inquiry);
// placement.c
void find_bad_pinning(struct inquiry *inquiry);
void find_oversubscription(struct inquiry *inquiry);
// states.c
void find_kernel_time(struct inquiry *inquiry);
void find_blocked_time(struct inquiry *inquiry);
// unoptimized.c
void find_unoptimized_code(struct inquiry *inquiry);
// slow_code.c
void find_scalar_code(struct inquiry *inquiry);
void find_low_ipc(struct inquiry *inquiry);
