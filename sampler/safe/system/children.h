// How the children of this process ended, as its waits have told. A child that is killed, or that
// exits by a bare system call, cannot record its own end. Signal-safe.
#pragma once

#include <stdint.h>

struct child {
	int pid, wait_status;
	uint64_t since_1970_ns;
};

void children_add(struct child child);
// The raw writer may count and read them at any time.
uint32_t children_count(void);
struct child children_at(uint32_t index);
void children_after_fork(void);
