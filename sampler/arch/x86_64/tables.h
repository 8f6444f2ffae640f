// x86-64's unwind tables need no help: they cover the PLT and the vDSO too. For rule.c.
#pragma once

#include "sampler/safe/stacks/rule.h"

static inline void arch_amend_tables(unw_proc_info_t *info __attribute__((unused)))
{
}

static inline bool arch_is_amended(uint64_t address __attribute__((unused)))
{
	return false;
}

static inline uint64_t arch_table_address(uint64_t pc)
{
	return pc;
}

static inline struct rule arch_rule_without_tables(uint64_t pc __attribute__((unused)))
{
	return (struct rule){.kind = RULE_TO_DERIVE};
}
