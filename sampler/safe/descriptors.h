// Keeps our descriptors out of the program's way. Signal-safe.
#pragma once

#include <stdbool.h>

// False if the program's limit is so low, and so fixed, that it may need every descriptor.
bool descriptors_to_spare(void);
// Moves fd to a number that the program would not have used. Closes it either way, and returns
// the new one or -EMFILE.
int descriptors_move_away(int fd);
void descriptors_after_fork(void);
