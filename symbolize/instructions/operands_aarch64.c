#include "symbolize/instructions/operands_aarch64.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "symbolize/instructions/operation.h"

enum {
	REGISTER_COUNT = 32,
	STACK_POINTER = 31,
};

static int bytes_of(char letter)
{
	static const char letters[] = "bhsdq";
	const char *found = letter ? strchr(letters, letter) : NULL;
	return found ? 1 << (found - letters) : 0;
}

// Such as x0, wzr, d1, v2.4s, v3.s, z4.d, p5 or pn8.
static bool parse_register(const char *word, int vector_bits, struct operand *operand)
{
	*operand = (struct operand){.count = 1};
	bool is_stack = strcmp(word, "sp") == 0 || strcmp(word, "wsp") == 0;
	char *end = NULL;
	const char *digits = word + 1 + g_str_has_prefix(word, "pn");
	unsigned long number = g_ascii_isdigit(*digits) ? strtoul(digits, &end, 10) : STACK_POINTER;
	if (number >= REGISTER_COUNT ||
	    (end ? *end && *end != '.' : !is_stack && strcmp(word + 1, "zr") != 0))
		return false;
	if (is_stack || *word == 'x' || *word == 'w') {
		operand->registers = end || is_stack ? UINT64_C(1) << number : 0;
		operand->bytes = operand->element = *word == 'w' ? 4 : 8;
		return true;
	}
	if (!end)
		return false;
	if (*word == 'p') {
		*operand = (struct operand){BANK_PREDICATE, .count = 1, .bytes = vector_bits / 64};
		return true;
	}
	int lanes = *end ? (int)strtoul(end + 1, &end, 10) : 0;
	operand->registers = UINT64_C(1) << (OPERATION_FIRST_VECTOR + number);
	operand->element = bytes_of(*end);
	if (*word == 'z') {
		operand->bank = BANK_SVE;
		operand->bytes = vector_bits / 8;
	} else if (*word == 'v') {
		operand->bank = BANK_NEON;
		operand->bytes = lanes * operand->element;
	} else {
		operand->bank = BANK_SCALAR;
		operand->bytes = bytes_of(*word);
		operand->element = *word == 'q' ? 0 : operand->bytes;
	}
	return operand->bank != BANK_SCALAR || operand->bytes;
}

// Newer versions of LLVM write { z0.d - z3.d } for four registers.
static void extend_list(struct operand *list, uint64_t last, bool is_range)
{
	if (is_range && last > list->registers)
		list->registers = last - list->registers;
	list->registers |= last;
	list->count = __builtin_popcountll(list->registers);
}

bool operands_parse(const char *text, int vector_bits, struct operands *operands)
{
	*operands = (struct operands){0};
	size_t length = strcspn(text, " ");
	if (length >= sizeof operands->mnemonic)
		return false;
	memcpy(operands->mnemonic, text, length);
	struct operand *last = NULL;
	bool in_list = false, in_address = false;
	for (const char *at = text + length; *at; at += MAX(length, 1)) {
		char word[32];
		length = strcspn(at, " ,{}[]/!");
		g_strlcpy(word, at, MIN(length + 1, sizeof word));
		struct operand operand;
		if (g_str_has_prefix(word, "za") || g_str_has_prefix(word, "zt"))
			return false;
		if (*at == '[' && at[-1] == ' ') {
			in_address = true;
		} else if (*at == '[' && last) {
			last->is_lane = true;
		} else if (*at == ']' && in_address) {
			operands->writes_back = at[1]; // "]!" or "], #8"
		} else if (*at == '}') {
			in_list = false;
		} else if (!length || !parse_register(word, vector_bits, &operand)) {
			continue;
		} else if (in_address) {
			if (at[-1] == '[')
				operands->base = operand.registers;
			operands->address |= operand.registers;
		} else if (in_list) {
			extend_list(last, operand.registers, at[-2] == '-');
		} else if (operands->count == G_N_ELEMENTS(operands->items)) {
			return false;
		} else {
			last = &operands->items[operands->count++];
			*last = operand;
			in_list = at[-2] == '{';
		}
	}
	return true;
}

bool operands_mnemonic_in(const struct operands *operands, const char *list)
{
	for (const char *word = list; *word; word += *word == ' ') {
		const char *own = operands->mnemonic;
		while (*own && *own == *word) {
			own++;
			word++;
		}
		if (*word == '*' || (!*own && (!*word || *word == ' ')))
			return true;
		word += strcspn(word, " ");
	}
	return false;
}
