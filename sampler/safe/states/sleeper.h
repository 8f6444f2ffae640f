// What a sleeping thread is doing, as the helper thread sees it. Signal-safe.
#pragma once

#include "sampler/safe/sampling/thread_state.h"

bool sleeper_is_awake(int tid);
// Fills in all but `since_ticks`. False if the thread is awake, or has run since its CPU clock
// showed `cpu_ns`.
bool sleeper_find(struct thread_state *thread, int tid, uint64_t cpu_ns, struct sighting *sighting);
// What it waits for now, and the number of the thread that this depends on.
enum raw_awaited sleeper_awaits(const struct sighting *sighting, uint32_t *thread);
