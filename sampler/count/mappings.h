// What the kernel says of the process's memory. Signal-safe, under the gate's lock.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Whether the address is executable and in no file, or in a deleted one. Anywhere else the program
// must fault as it would alone, or is in a library that is not counted.
bool mappings_have_generated_code(uint64_t address);
