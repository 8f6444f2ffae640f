#include "symbolize/instructions/dataflow_x86_64.h"

#include <glib.h>
#include <string.h>

// The arithmetic of a mnemonic, for each lane.
struct arithmetic {
	uint8_t flops, precision;
	bool is_packed, divides, roots;
};

// In SSE and its successors, a mnemonic is a stem, then P or S for packed or scalar, then the type.
static const struct stem {
	const char *pattern;
	uint8_t flops;
} stems[] = {
	{"^V?(H?ADD|H?SUB|ADDSUB|MUL|DIV|SQRT|MIN|MAX|RANGE|(RCP|RSQRT)(14|28)?)[PS][HSD]$", 1},
	{"^(VFN?M(ADD|SUB|ADDSUB|SUBADD)(132|213|231)?[PS][HSD]|V?DPP[SD])$", 2},
	{"^VFC?MULC[PS]H$", 3}, // complex: 6 on a pair of lanes
	{"^(VFC?MADDC[PS]H|VDPBF16PS)$", 4},
	{"^V4FN?MADD[PS]S$", 8},
};

static struct arithmetic arithmetic_named(const char *name, GRegex *const *patterns)
{
	struct arithmetic arithmetic = {.divides = strstr(name, "DIV"),
					.roots = strstr(name, "SQRT") && !strstr(name, "RSQRT")};
	if (g_regex_match(patterns[G_N_ELEMENTS(stems)], name, 0, NULL)) {
		arithmetic.flops = 1;
		arithmetic.precision = 80;
		return arithmetic;
	}
	for (size_t i = 0; i < G_N_ELEMENTS(stems); i++) {
		if (!g_regex_match(patterns[i], name, 0, NULL))
			continue;
		const char *suffix = name + strlen(name) - 2;
		arithmetic.is_packed = suffix[0] == 'P';
		arithmetic.precision = suffix[1] == 'D' ? 64 : suffix[1] == 'S' ? 32 : 16;
		arithmetic.flops = stems[i].flops * (g_str_has_suffix(name, "CSH") ? 2 : 1);
		return arithmetic;
	}
	return (struct arithmetic){0};
}

static void *tabulate(void *unused G_GNUC_UNUSED)
{
	static struct arithmetic table[ZYDIS_MNEMONIC_MAX_VALUE + 1];
	GRegex *patterns[G_N_ELEMENTS(stems) + 1];
	for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
		patterns[i] =
			g_regex_new(i < G_N_ELEMENTS(stems) ? stems[i].pattern
							    : "^F(I?(ADD|SUBR?|MUL|DIVR?)P?|SQRT)$",
				    G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
	for (int mnemonic = 0; mnemonic <= ZYDIS_MNEMONIC_MAX_VALUE; mnemonic++) {
		g_autofree char *name = g_ascii_strup(ZydisMnemonicGetString(mnemonic), -1);
		table[mnemonic] = arithmetic_named(name, patterns);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
		g_regex_unref(patterns[i]);
	return table;
}

static void count_flops(const ZydisDecodedInstruction *code, struct operation *operation)
{
	static GOnce once = G_ONCE_INIT;
	const struct arithmetic *table = g_once(&once, tabulate, NULL);
	struct arithmetic arithmetic = table[code->mnemonic];
	if (!arithmetic.flops)
		return;
	if (arithmetic.is_packed)
		operation->vector_bits = MAX(code->avx.vector_length, 128);
	int lanes = arithmetic.is_packed ? operation->vector_bits / arithmetic.precision : 1;
	operation->precision = arithmetic.precision;
	operation->flops = arithmetic.flops * lanes;
	operation->divides = arithmetic.divides ? lanes : 0;
	operation->roots = arithmetic.roots ? lanes : 0;
}

// Of a gather or a scatter, whose memory operand is one element.
static int scattered_lanes(const ZydisDecodedInstruction *code, const ZydisDecodedOperand *operands,
			   const ZydisDecodedOperand *memory)
{
	const char *name = ZydisMnemonicGetString(code->mnemonic);
	int index_bits = strstr(name, "erq") ? 64 : 32; // gatherq..., scatterq...
	int lanes =
		ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, memory->mem.index) / index_bits;
	for (int i = 0; i < code->operand_count_visible; i++)
		if (operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER &&
		    ZydisRegisterGetClass(operands[i].reg.value) != ZYDIS_REGCLASS_MASK)
			return MIN(lanes, ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64,
								operands[i].reg.value) /
						  MAX(memory->size, 8));
	return 0; // a prefetch
}

static bool only_names_memory(const ZydisDecodedInstruction *code)
{
	switch (code->meta.category) {
	case ZYDIS_CATEGORY_NOP:
	case ZYDIS_CATEGORY_WIDENOP:
	case ZYDIS_CATEGORY_PREFETCH:
	case ZYDIS_CATEGORY_PREFETCHWT1:
	case ZYDIS_CATEGORY_CLDEMOTE:
	case ZYDIS_CATEGORY_CLFLUSHOPT:
	case ZYDIS_CATEGORY_CLWB:
		return true;
	default:
		return code->mnemonic == ZYDIS_MNEMONIC_CLFLUSH;
	}
}

static void count_bytes(const ZydisDecodedInstruction *code, const ZydisDecodedOperand *operands,
			struct operation *operation)
{
	for (int i = 0; i < code->operand_count && !only_names_memory(code); i++) {
		const ZydisDecodedOperand *operand = &operands[i];
		if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY ||
		    (operand->mem.type != ZYDIS_MEMOP_TYPE_MEM &&
		     operand->mem.type != ZYDIS_MEMOP_TYPE_VSIB))
			continue;
		int bytes = operand->size / 8;
		if (operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
			bytes *= scattered_lanes(code, operands, operand);
		if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ)
			operation->loaded += bytes;
		if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
			operation->stored += bytes;
	}
}

static bool repeats(const ZydisDecodedInstruction *code)
{
	const char *name = ZydisMnemonicGetString(code->mnemonic);
	return code->meta.category == ZYDIS_CATEGORY_STRINGOP &&
	       code->attributes &
		       (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE) &&
	       !g_str_has_prefix(name, "cmps") && !g_str_has_prefix(name, "scas");
}

bool operation_decode_x86_64(const uint8_t *bytes, size_t size, uint64_t address,
			     struct operation *operation)
{
	ZydisDecoder decoder;
	ZydisDecodedInstruction code;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, bytes, size, &code, operands)))
		return false;
	*operation = (struct operation){.size = code.length,
					.repeats = repeats(&code),
					.is_call = code.meta.category == ZYDIS_CATEGORY_CALL,
					.is_branch = code.meta.category == ZYDIS_CATEGORY_COND_BR};
	if (code.operand_count && operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
	    operands[0].imm.is_relative)
		operation->target = address + code.length + operands[0].imm.value.u;
	count_flops(&code, operation);
	count_bytes(&code, operands, operation);
	dataflow_describe_x86_64(&code, operands, operation);
	return true;
}
