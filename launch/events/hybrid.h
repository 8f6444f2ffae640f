// On a CPU with two kinds of core, an event counts on one kind and reads nothing on the other.
#pragma once

#include <sched.h>

#define PMU_DIRECTORY "/sys/bus/event_source/devices"

// NULL if counters would count wherever a thread with this affinity runs. Otherwise the cores on
// which they do, such as "0-15", or "" if that is not known. The caller frees it.
char *hybrid_obstacle(const char *pmu_directory, const cpu_set_t *affinity);
