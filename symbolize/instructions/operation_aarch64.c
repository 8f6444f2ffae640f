#include "symbolize/instructions/operation.h"

#include <glib.h>
#include <string.h>

#include "symbolize/instructions/operands_aarch64.h"

enum addends {
	ADDS_NOTHING,
	ADDS_ALL,
	ADDS_FIRST,
	ADDS_LAST,
	ADDS_DESTINATION,
};

enum {
	REDUCES = 1,           // combines the lanes of one vector
	READS_DESTINATION = 2, // which the text does not repeat among the sources
	WRITES_NOTHING = 4,
	HANDLES_BITS = 8, // so that the arrangement of a vector does not tell what it holds
	LINK_REGISTER = 30,
};

static const struct family {
	const char *mnemonics;
	enum operation_kind kind;
	int flops; // for each lane of the result
	enum addends addends;
	int traits;
} families[] = {
	{"fadd faddp", OPERATION_ADD, 1, ADDS_ALL, 0},
	{"fsub fcadd", OPERATION_ADD, 1, ADDS_FIRST, 0},
	{"fsubr", OPERATION_ADD, 1, ADDS_LAST, 0},
	{"fabd", OPERATION_ADD, 1, ADDS_NOTHING, 0},
	{"faddv fadda", OPERATION_ADD, 1, ADDS_ALL, REDUCES},
	{"fmaxv fminv fmaxnmv fminnmv", OPERATION_EXTREME, 1, ADDS_NOTHING, REDUCES},
	{"fmax fmin fmaxnm fminnm fmaxp fminp fmaxnmp fminnmp famax famin", OPERATION_EXTREME, 1,
	 ADDS_NOTHING, 0},
	{"fmul fmulx fnmul ftsmul", OPERATION_MULTIPLY, 1, ADDS_NOTHING, 0},
	{"frecpe frsqrte", OPERATION_OTHER, 1, ADDS_NOTHING, 0},
	{"fmadd fmsub", OPERATION_FUSED, 2, ADDS_LAST, 0},
	{"fnmadd fnmsub frecps frsqrts ftmad", OPERATION_FUSED, 2, ADDS_NOTHING, 0},
	{"fmad fmsb", OPERATION_FUSED, 2, ADDS_LAST, READS_DESTINATION},
	{"fnmad fnmsb fnmla fnmls", OPERATION_FUSED, 2, ADDS_NOTHING, READS_DESTINATION},
	{"fmla* fmls* fcmla bfmla* bfmls*", OPERATION_FUSED, 2, ADDS_DESTINATION,
	 READS_DESTINATION},
	{"bfdot fmmla", OPERATION_FUSED, 4, ADDS_DESTINATION, READS_DESTINATION},
	{"bfmmla", OPERATION_FUSED, 8, ADDS_DESTINATION, READS_DESTINATION},
	{"fdiv fdivr fsqrt", OPERATION_DIVIDE, 1, ADDS_NOTHING, 0},

	{"add adds addvl addpl saddw* uaddw*", OPERATION_OTHER, 0, ADDS_ALL, 0},
	{"sub subs ssubw* usubw*", OPERATION_OTHER, 0, ADDS_FIRST, 0},
	{"inc* dec* sqinc* sqdec* uqinc* uqdec* saba* uaba* sadalp uadalp ssra usra srsra ursra",
	 OPERATION_OTHER, 0, ADDS_DESTINATION, READS_DESTINATION},
	{"mul mneg smul* umul* smnegl umnegl sqdmul* sqrdmulh", OPERATION_INTEGER_MULTIPLY, 0,
	 ADDS_NOTHING, 0},
	{"madd msub smaddl umaddl smsubl umsubl", OPERATION_INTEGER_MULTIPLY, 0, ADDS_LAST, 0},
	{"mad msb", OPERATION_INTEGER_MULTIPLY, 0, ADDS_LAST, READS_DESTINATION},
	{"mla mls smla* umla* smls* umls* sqdml* sqrdml* cmla sqrdcmlah sdot udot usdot sudot cdot "
	 "smmla ummla usmmla",
	 OPERATION_INTEGER_MULTIPLY, 0, ADDS_DESTINATION, READS_DESTINATION},
	{"sdiv* udiv*", OPERATION_INTEGER_DIVIDE, 0, ADDS_NOTHING, 0},

	{"mov* mvni fmov smov umov dup* ext tbl zip* uzp* trn* rev* sel splice compact lasta lastb "
	 "sxt* uxt*",
	 OPERATION_MOVE, 0, ADDS_NOTHING, HANDLES_BITS},
	{"tbx insr", OPERATION_MOVE, 0, ADDS_NOTHING, HANDLES_BITS | READS_DESTINATION},
	{"and bic orr orn eor mvn not", OPERATION_OTHER, 0, ADDS_NOTHING, HANDLES_BITS},
	{"bsl bit bif", OPERATION_OTHER, 0, ADDS_NOTHING, HANDLES_BITS | READS_DESTINATION},
	{"sli sri suqadd usqadd adcl* sbcl* aese aesd sha1c sha1m sha1p sha1su* sha256* sha512* "
	 "pacia pacib pacda pacdb paciz* pacdz* aut* xpac*",
	 OPERATION_OTHER, 0, ADDS_NOTHING, READS_DESTINATION},
	{"cmp cmn tst ccmp ccmn fcmp fcmpe fccmp* cterm* cbz cbnz tbz tbnz br bra* blr* ret* msr "
	 "sys dc ic at tlbi prf* rprfm rmif setf* wfet wfit",
	 OPERATION_OTHER, 0, ADDS_NOTHING, WRITES_NOTHING},
	{"*", OPERATION_OTHER, 0, ADDS_NOTHING, 0},
};

static bool is_vector(const struct operand *operand)
{
	return (operand->bank == BANK_NEON || operand->bank == BANK_SVE) && !operand->is_lane;
}

// The bytes of one element in memory, which the mnemonic may narrow.
static int memory_element(const struct operands *operands, const struct operand *data)
{
	char suffix = operands->mnemonic[strlen(operands->mnemonic) - 1];
	if ((data->bank != BANK_GENERAL && data->bank != BANK_SVE) ||
	    operands_mnemonic_in(operands, "ldrab"))
		return data->element;
	return suffix == 'b' ? 1 : suffix == 'h' ? 2 : suffix == 'w' ? 4 : data->element;
}

static int transferred_bytes(const struct operands *operands, const struct operand *data,
			     int element)
{
	if (operands_mnemonic_in(operands, "ld1rq*"))
		return 16;
	if (operands_mnemonic_in(operands, "ld1ro*"))
		return 32;
	if (data->bank == BANK_GENERAL || data->is_lane ||
	    operands_mnemonic_in(operands, "ld1r* ld2r ld3r ld4r"))
		return data->count * element;
	return data->count * (element ? data->bytes / data->element * element : data->bytes);
}

// Fails for those of the newer extensions whose size the registers do not tell.
static bool describe_access(const struct operands *operands, struct operation *operation)
{
	if (!operands->count || operands_mnemonic_in(operands, "ldg* stg* stz* st2g ld64b st64b*"))
		return false;
	bool compares = operands_mnemonic_in(operands, "cas*");
	bool is_atomic = compares ||
			 operands_mnemonic_in(operands,
					      "swp* ldadd* ldclr* ldeor* ldset* ldsm* ldum* stadd* "
					      "stclr* steor* stset* stsm* stum*");
	bool loads = operands->mnemonic[0] == 'l';
	int status = operands_mnemonic_in(operands, "stx* stlx*");
	int moved = operands_mnemonic_in(
			    operands, "ldp* ldnp ldxp ldaxp ldiapp stp stnp stxp stlxp stilp casp*")
			    ? 2
			    : 1;
	for (int i = 0; i < operands->count; i++) {
		bool is_written = is_atomic ? compares == (i < moved) : loads || i < status;
		if (is_written)
			operation->writes |= operands->items[i].registers;
		if (!is_written || compares)
			operation->reads |= operands->items[i].registers;
	}
	const struct operand *data = &operands->items[status];
	int element = memory_element(operands, data);
	int bytes = moved * transferred_bytes(operands, data, element);
	operation->loaded = loads || is_atomic ? bytes : 0;
	operation->stored = !loads || is_atomic ? bytes : 0;
	operation->kind = is_atomic ? OPERATION_OTHER : OPERATION_MOVE;
	operation->advances = operands->writes_back ? operands->base : 0;
	if (operands_mnemonic_in(operands, "ld2* ld3* ld4* st2* st3* st4*"))
		element *= data->count; // in memory, each lane has a whole structure
	// `ldr d0` may load two floats, and compilers give NEON's ld1 any arrangement.
	if (data->bank != BANK_SCALAR && !operands_mnemonic_in(operands, "ld1 st1")) {
		operation->read_element = loads ? element : data->element;
		operation->written_element = loads ? data->element : element;
	}
	return true;
}

static bool count_flops(const struct operands *operands, const struct family *family,
			struct operation *operation)
{
	const struct operand *result = &operands->items[0];
	const struct operand *shape =
		family->traits & REDUCES ? &operands->items[operands->count - 1] : result;
	if (!shape->element || result->count > 1)
		return false;
	int lanes = shape->bytes / shape->element;
	// fadda also adds its first operand.
	if (family->traits & REDUCES && !operands_mnemonic_in(operands, "fadda"))
		lanes--;
	if (family->flops * lanes > UINT8_MAX)
		return false;
	operation->flops = family->flops * lanes;
	operation->precision = 8 * shape->element;
	operation->vector_bits = is_vector(shape) ? 8 * shape->bytes : 0;
	if (operands_mnemonic_in(operands, "fsqrt"))
		operation->roots = lanes;
	else if (family->kind == OPERATION_DIVIDE)
		operation->divides = lanes;
	return true;
}

static uint64_t find_addends(const struct operand *const *sources, int count, enum addends rule)
{
	uint64_t added = 0, others = 0;
	for (int i = 0; i < count; i++) {
		if (rule == ADDS_ALL || (rule == ADDS_LAST ? i == count - 1 : rule && i == 0))
			added |= sources[i]->registers;
		else
			others |= sources[i]->registers;
		if (i && sources[i]->registers == sources[0]->registers) // as x + x is a product
			others |= sources[0]->registers;
	}
	return added & ~others;
}

static void describe_registers(const struct operands *operands, const struct family *family,
			       struct operation *operation)
{
	const struct operand *result = &operands->items[0], *sources[G_N_ELEMENTS(operands->items)];
	// NEON's orr and bic with a constant name their register once.
	bool reads_result = family->traits & (READS_DESTINATION | WRITES_NOTHING) ||
			    (operands->count == 1 && operands_mnemonic_in(operands, "orr bic"));
	int count = 0;
	for (int i = 0; i < operands->count; i++) {
		const struct operand *operand = &operands->items[i];
		if (operand->bank == BANK_PREDICATE || (i == 0 && !reads_result))
			continue;
		sources[count++] = operand;
		operation->reads |= operand->registers;
	}
	operation->addends = find_addends(sources, count, family->addends);
	if (count)
		operation->read_element =
			sources[count > 1 && family->addends == ADDS_DESTINATION]->element;
	if (!(family->traits & WRITES_NOTHING)) {
		operation->writes = result->registers;
		operation->written_element = result->element;
	}
	if (family->traits & HANDLES_BITS &&
	    (operation->reads | operation->writes) >> OPERATION_FIRST_VECTOR)
		operation->read_element = operation->written_element = 0;
}

bool operation_parse_aarch64(const char *text, int vector_bits, struct operation *operation)
{
	struct operands operands;
	// The copies and fills of FEAT_MOPS move as many bytes as a register says.
	if (!operands_parse(text, vector_bits, &operands) ||
	    operands_mnemonic_in(&operands, "cpy* setp* setm* sete* setg*"))
		return false;
	*operation = (struct operation){0};
	if (operands_mnemonic_in(&operands, "ld* st* cas* swp*")) {
		operation->address_reads = operands.address;
		return describe_access(&operands, operation);
	}
	const struct family *family = families;
	while (!operands_mnemonic_in(&operands, family->mnemonics))
		family++;
	operation->kind = family->kind;
	describe_registers(&operands, family, operation);
	operation->reads |= operands.address; // of a prefetch, or SVE's adr
	if (operands_mnemonic_in(&operands, "bl blr* paciasp pacibsp autiasp autibsp xpaclri"))
		operation->writes = UINT64_C(1) << LINK_REGISTER;
	else if (operands_mnemonic_in(&operands, "svc"))
		operation->writes = 1; // x0
	return !family->flops || (operands.count && count_flops(&operands, family, operation));
}
