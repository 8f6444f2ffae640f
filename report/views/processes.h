// Records of who ran: ranks, threads and processes, and how each ended.
#pragma once

#include "report/report.h"

json_t *records_of_ranks(const struct report *report);
json_t *records_of_threads(const struct report *report);
json_t *records_of_processes(const struct report *report);
