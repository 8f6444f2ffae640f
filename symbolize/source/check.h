// Tells from its text whether a source file was edited after the build. The times of the files
// cannot, once the binary has been copied, and gcc records no checksum.
#pragma once

#include "symbolize/dwarf/lines.h"

// False if the line table of a unit that has been looked into puts code where `text` has none.
bool source_fits_lines(struct lines *lines, const char *path, GBytes *text);
