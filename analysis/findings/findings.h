// What is worth fixing, in order (docs/findings.md).
#pragma once

#include "analysis/findings/finding.h"

// An array of struct finding, the largest first, which the caller unrefs.
GArray *findings_find(const struct profile *profile, const struct overview *overview);
// Whether other work took CPUs from the job, but too little for a finding.
bool findings_leave_out_lost_cpu(const struct profile *profile, const struct overview *overview);
