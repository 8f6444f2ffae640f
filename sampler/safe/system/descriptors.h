// Keeps our descriptors out of the program's way. Signal-safe.
#pragma once

#include <stdbool.h>

// False if the program's limit is so low, so near or so fixed that it may need every descriptor.
bool descriptors_to_spare(void);
// False for a number lower than any that we have had.
bool descriptors_may_be_ours(int fd);
// Moves fd to a number that the program would not have used. Closes it either way, and returns
// the new one or -EMFILE.
int descriptors_move_away(int fd);
void descriptors_after_fork(void);
