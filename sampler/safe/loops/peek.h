// Reads the program's memory from the helper thread, without faults and without bringing a page
// in. What was read is remembered until peek_forget.
#pragma once

#include "sampler/safe/system/sys.h"

void peek_forget(void);
// Whether the number lies in a page that the process has in memory.
bool peek_is_address(uint64_t number);
bool peek(void *to, uint64_t address, size_t size);
// The same for much that is read once. It must lie in one page.
bool peek_once(void *to, uint64_t address, size_t size);
