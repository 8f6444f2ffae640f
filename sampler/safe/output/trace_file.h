// Appends the threads' traces to this process's trace file. Signal-safe; one caller at a time.
#pragma once

#include "sampler/safe/output/raw_writer.h"

// Before each write of the raw file, which so has every site that the trace names. `stem` is the
// raw file's name without its suffix.
void trace_file_save(struct raw_writer *writer, const char *stem);
// For the raw file: how far the trace goes.
void trace_file_describe(struct raw_writer *writer);
// In a forked child, which gets a file of its own.
void trace_file_forget(void);
