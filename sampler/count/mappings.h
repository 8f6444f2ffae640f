// What the kernel says of the process's memory. Signal-safe, under the gate's lock.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Whether that is executable, private, read-only and in no file: only a system call can change it.
bool mappings_hold_sealed_code(uint64_t start, uint64_t end);
// Whether all of the range is code that cannot be written to.
bool mappings_are_read_only(uint64_t start, uint64_t end);
