// Machine files: plain text that users may edit (docs/machines.md).
#pragma once

#include "analysis/models/machine.h"

#define MACHINE_MAGIC "sample-machine"

// A machine that was read has scalar flop rates in both precisions, and a memory bandwidth.
// A failure names the line; `machine_load` puts the path before that.
bool machine_parse(struct machine *machine, const char *bytes, size_t size, GError **error);
bool machine_load(struct machine *machine, const char *path, GError **error);

// The caller frees it.
char *machine_format(const struct machine *machine);
// Tells beforehand whether the path can take a file.
bool machine_can_save(const char *path, GError **error);
// Whole or not at all.
bool machine_save(const struct machine *machine, const char *path, GError **error);
