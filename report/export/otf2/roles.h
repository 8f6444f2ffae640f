// OTF2's words for MPI's calls and OpenMP's constructs.
#pragma once

#include "aggregate/trace/spans.h"

#include <otf2/otf2.h>

OTF2_RegionRole region_role(const struct span_label *label);
// Of a collective that this call posts.
OTF2_CollectiveOp collective_operation(const struct span_label *label);
