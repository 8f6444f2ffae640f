// How values pass through an x86-64 instruction. Only for operation_x86_64.c.
#pragma once

#include "symbolize/instructions/operation.h"

#include <Zydis/Zydis.h>

// Fills in the kind, the registers and the elements. The flops must be there already.
void dataflow_describe_x86_64(const ZydisDecodedInstruction *code,
			      const ZydisDecodedOperand *operands, struct operation *operation);
