// libunwind takes one step in the machine of tokens.h, and the results spell out the rule.
#include "sampler/safe/stacks/tokens.h"

#include ARCH_TABLES_HEADER

#include <string.h>

struct libunwind libunwind;

struct lesson {
	const struct module *module;
	uint64_t pc, function;
	bool has_tables;
	struct loads loads;
};

static bool read_module(const struct module *module, void *to, uint64_t address, size_t size)
{
	return arch_is_amended(address) ? sys_copy(to, address, size)
					: modules_read(module, to, address, size);
}

static int access_mem(unw_addr_space_t space __attribute__((unused)), unw_word_t address,
		      unw_word_t *value, int write, void *argument)
{
	struct lesson *lesson = argument;
	if (write)
		return -UNW_EINVAL;
	if (address >> TAG_SHIFT)
		return (*value = token_for_load(&lesson->loads, address)) ? 0 : -UNW_EINVAL;
	return read_module(lesson->module, value, address, sizeof *value) ? 0 : -UNW_EINVAL;
}

static int access_reg(unw_addr_space_t space __attribute__((unused)), unw_regnum_t number,
		      unw_word_t *value, int write, void *argument)
{
	const struct lesson *lesson = argument;
	if (write)
		return -UNW_EREADONLYREG;
	*value = number < ARCH_REGISTERS ? token(number) : lesson->pc;
	return 0;
}

static int find_proc_info(unw_addr_space_t space, unw_word_t pc, unw_proc_info_t *info,
			  int need_unwind_info, void *argument)
{
	// The one layout of .eh_frame_hdr that linkers write: 4-byte fields, then a sorted table.
	struct table_header {
		uint8_t version, frame_encoding, count_encoding, table_encoding;
		uint32_t frame, count;
	};
	struct lesson *lesson = argument;
	const struct module *module = lesson->module;
	struct table_header header = {0};
	if (!read_module(module, &header, module->eh_frame_hdr, sizeof header) ||
	    header.version != 1 || (header.frame_encoding & 7) != 3 || header.count_encoding != 3 ||
	    header.table_encoding != 0x3b || pc < module->start || pc >= module->end)
		return -UNW_EINVAL;
	unw_dyn_info_t table = {.start_ip = module->start,
				.end_ip = module->end,
				.format = UNW_INFO_FORMAT_REMOTE_TABLE,
				.u.rti = {.segbase = module->eh_frame_hdr,
					  .table_data = module->eh_frame_hdr + sizeof header,
					  .table_len = header.count}};
	int status = libunwind.search_table(space, pc, &table, info, need_unwind_info, argument);
	lesson->has_tables = status >= 0;
	lesson->function = lesson->has_tables ? info->start_ip : pc;
	if (lesson->has_tables && need_unwind_info)
		arch_amend_tables(info);
	// Told that there is no information, libunwind would guess.
	return status == -UNW_ENOINFO ? -UNW_EINVAL : status;
}

static void put_unwind_info(unw_addr_space_t space __attribute__((unused)),
			    unw_proc_info_t *info __attribute__((unused)),
			    void *argument __attribute__((unused)))
{
}

static int no_dynamic_info(unw_addr_space_t space __attribute__((unused)),
			   unw_word_t *address __attribute__((unused)),
			   void *argument __attribute__((unused)))
{
	return -UNW_ENOINFO;
}

unw_accessors_t rule_accessors = {.find_proc_info = find_proc_info,
				  .put_unwind_info = put_unwind_info,
				  .get_dyn_info_list_addr = no_dynamic_info,
				  .access_mem = access_mem,
				  .access_reg = access_reg};

static struct recipe recipe_for(enum recipe_kind kind, uint64_t value, uint64_t caller_sp)
{
	unsigned base = origin_of(value);
	int64_t offset = (int64_t)(value - token(base));
	if (base >= ARCH_REGISTERS) {
		base = BASE_CALLER_SP;
		offset = (int64_t)(value - caller_sp);
	}
	return (struct recipe){(int32_t)offset, base,
			       offset == (int32_t)offset ? kind : RECIPE_UNKNOWN};
}

static struct recipe explain(const struct loads *loads, uint64_t value, uint64_t caller_sp)
{
	unsigned load = origin_of(value) - FIRST_LOAD;
	if (load < loads->count)
		return recipe_for(RECIPE_LOAD, loads->addresses[load], caller_sp);
	return recipe_for(RECIPE_SUM, value, caller_sp);
}

struct rule rule_from_tokens(const struct loads *loads, uint64_t sp, uint64_t pc,
			     const uint64_t kept[ARCH_KEPT])
{
	struct rule rule = {
		.kind = RULE_STEP, .sp = explain(loads, sp, 0), .pc = explain(loads, pc, sp)};
	// A frame holds its return address. The table of glibc's lazy binder for AArch64 forgets
	// that the PLT has pushed it.
	if (rule.sp.kind == RECIPE_SUM && rule.pc.kind == RECIPE_LOAD &&
	    rule.pc.base == rule.sp.base && rule.pc.offset >= rule.sp.offset)
		rule.sp.offset = rule.pc.offset + (int32_t)sizeof pc;
	if (rule.sp.kind == RECIPE_LOAD)
		rule.sp_addend = (int16_t)(sp - token(origin_of(sp)));
	for (int i = 0; i < ARCH_KEPT; i++)
		rule.kept[i] = explain(loads, kept[i], sp);
	return rule;
}

bool rule_is_signal_return(uint64_t address)
{
	uint8_t code[sizeof arch_signal_return] = {0};
	return sys_copy(code, address, sizeof code) &&
	       !memcmp(code, arch_signal_return, sizeof code);
}

struct rule rule_learn(const struct module *module, uint64_t pc)
{
	static struct lesson lesson;
	static unw_cursor_t cursor;
	uint8_t code[sizeof arch_signal_return];
	if (read_module(module, code, pc + 1, sizeof code) &&
	    !memcmp(code, arch_signal_return, sizeof code))
		return (struct rule){.kind = RULE_SIGNAL};
	lesson.module = module;
	lesson.pc = arch_table_address(pc);
	lesson.has_tables = false;
	lesson.loads.count = 0;

	int status = libunwind.init_remote(&cursor, libunwind.space, &lesson);
	if (status == 0)
		status = libunwind.step(&cursor);
	if (!lesson.has_tables)
		return arch_rule_without_tables(pc);
	if (status == 0)
		return (struct rule){.kind = RULE_OUTERMOST};
	unw_word_t sp, return_address, kept[ARCH_KEPT];
	if (status < 0 || libunwind.get_reg(&cursor, UNW_REG_SP, &sp) ||
	    libunwind.get_reg(&cursor, UNW_REG_IP, &return_address))
		return (struct rule){.kind = RULE_NONE};
	for (int i = 0; i < ARCH_KEPT; i++)
		if (libunwind.get_reg(&cursor, arch_kept[i], &kept[i]))
			kept[i] = 0;
	struct rule rule = rule_from_tokens(&lesson.loads, sp, return_address, kept);
	rule.offset_in_function = (uint32_t)(pc - lesson.function);
	return rule;
}
