// What is worth fixing, in order (docs/findings.md).
#pragma once

#include "analysis/findings/finding.h"

// An array of struct finding, the largest first, which the caller unrefs.
GArray *findings_find(const struct profile *profile, const struct overview *overview);
