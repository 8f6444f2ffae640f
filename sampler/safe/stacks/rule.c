// libunwind takes one step in an imaginary machine, in which every register, and every word loaded
// from the stack, holds a value that tells where it came from. The results spell out the rule.
#include "sampler/safe/stacks/rule.h"

#include ARCH_TABLES_HEADER

#include <string.h>

struct libunwind libunwind;

enum {
	FIRST_LOAD = ARCH_REGISTERS,
	MAX_LOADS = 64,
	TAG_SHIFT = 48,
	CHUNK = 512,
	CHUNKS = 127
};

struct lesson {
	const struct module *module;
	uint64_t pc, function;
	bool has_tables;
	unsigned load_count;
	uint64_t loaded_from[MAX_LOADS];
};

static uint64_t token(unsigned origin)
{
	return (uint64_t)(origin + 1) << TAG_SHIFT | 1ULL << (TAG_SHIFT - 1);
}

// Out of range for a real address.
static unsigned origin_of(uint64_t value)
{
	return (unsigned)(value >> TAG_SHIFT) - 1;
}

// A module is read through copies, as another thread may be unloading it. Each is a system call,
// and most lessons need the same few.
static bool read_module(const struct module *module, void *to, uint64_t address, size_t size)
{
	static struct chunk {
		const struct module *module;
		uint64_t address;
	} chunks[CHUNKS];
	static uint8_t bytes[CHUNKS][CHUNK];
	if (address % CHUNK > CHUNK - size || arch_is_amended(address))
		return sys_copy(to, address, size);
	unsigned slot = address / CHUNK % CHUNKS;
	struct chunk wanted = {module, address & -CHUNK};
	if (chunks[slot].module != module || chunks[slot].address != wanted.address)
		chunks[slot] =
			sys_copy(bytes[slot], wanted.address, CHUNK) ? wanted : (struct chunk){0};
	memcpy(to, bytes[slot] + address % CHUNK, size);
	return chunks[slot].module;
}

static int access_mem(unw_addr_space_t space __attribute__((unused)), unw_word_t address,
		      unw_word_t *value, int write, void *argument)
{
	struct lesson *lesson = argument;
	if (write)
		return -UNW_EINVAL;
	if (address >> TAG_SHIFT) {
		if (lesson->load_count == MAX_LOADS)
			return -UNW_EINVAL;
		lesson->loaded_from[lesson->load_count] = address;
		*value = token(FIRST_LOAD + lesson->load_count++);
		return 0;
	}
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

static struct recipe explain(const struct lesson *lesson, uint64_t value, uint64_t caller_sp)
{
	unsigned load = origin_of(value) - FIRST_LOAD;
	if (load < lesson->load_count)
		return recipe_for(RECIPE_LOAD, lesson->loaded_from[load], caller_sp);
	return recipe_for(RECIPE_SUM, value, caller_sp);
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
	lesson.load_count = 0;

	int status = libunwind.init_remote(&cursor, libunwind.space, &lesson);
	if (status == 0)
		status = libunwind.step(&cursor);
	if (!lesson.has_tables)
		return arch_rule_without_tables(module, pc);
	if (status == 0)
		return (struct rule){.kind = RULE_OUTERMOST};
	unw_word_t sp, value;
	if (status < 0 || libunwind.get_reg(&cursor, UNW_REG_SP, &sp) ||
	    libunwind.get_reg(&cursor, UNW_REG_IP, &value))
		return (struct rule){.kind = RULE_NONE};

	struct rule rule = {.kind = RULE_STEP,
			    .sp = explain(&lesson, sp, 0),
			    .pc = explain(&lesson, value, sp),
			    .offset_in_function = (uint32_t)(pc - lesson.function)};
	// A frame holds its return address. The table of glibc's lazy binder for AArch64 forgets
	// that the PLT has pushed it.
	if (rule.sp.kind == RECIPE_SUM && rule.pc.kind == RECIPE_LOAD &&
	    rule.pc.base == rule.sp.base && rule.pc.offset >= rule.sp.offset)
		rule.sp.offset = rule.pc.offset + (int32_t)sizeof value;
	if (rule.sp.kind == RECIPE_LOAD)
		rule.sp_addend = (int16_t)(sp - token(origin_of(sp)));
	for (int i = 0; i < ARCH_KEPT; i++)
		if (!libunwind.get_reg(&cursor, arch_kept[i], &value))
			rule.kept[i] = explain(&lesson, value, sp);
	return rule;
}
