// The compiler and its flags, from a unit's DW_AT_producer.
#pragma once

// A short name with the version, like "gfortran 12.2.0". The caller frees it.
char *producer_compiler(const char *producer);
// The part of `producer` that holds the flags, or NULL if none were recorded.
const char *producer_flags(const char *producer);
