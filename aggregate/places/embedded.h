// Copies into the profile what a rebuild would destroy: hot source files and disassembly.
#pragma once

#include "aggregate/places/places.h"

// The profile's rows must have been computed.
void embed_sources(struct places *places);
void embed_instructions(struct places *places);
