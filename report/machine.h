// A machine's figures, as a short table and as JSON.
#pragma once

#include "analysis/models/machine.h"
#include "report/report.h"

// null for NULL.
json_t *machine_record(const struct machine *machine);
void machine_print(FILE *out, const struct machine *machine);
void machine_print_json(FILE *out, const struct machine *machine);

// Three digits or so, and "-" for 0. The caller frees it.
char *text_figure(double figure);
