// Opens perf events for the calling thread, to find out what this node allows.
#pragma once

#include <stdint.h>

struct event_code {
	uint32_t type;
	uint64_t config, config1, config2;
};

// 0 if the event can be sampled; otherwise the errno.
int event_try(struct event_code code);
// What the event counts while `work` runs; -1 if it cannot be opened or never gets a counter.
double event_count(struct event_code code, void (*work)(const void *), const void *argument);

// A number in /proc/sys/kernel/, or `otherwise`.
int kernel_setting(const char *name, int otherwise);
