// The bounds of functions, from the unwind tables, which stripping leaves in place.
#pragma once

#include "symbolize/elf/elf_file.h"

// A sealed range map without values, which the caller frees.
GArray *eh_frame_ranges(const struct elf_file *file);
