#include "symbolize/instructions/decoder.h"

#include "symbolize/instructions/llvm.h"

const char *decode_problem(int machine)
{
	return machine == EM_AARCH64 ? llvm_problem() : NULL;
}

// NULL also if the file lacks some of the bytes.
static const struct decoder *decoder_for(const struct elf_file *file, uint64_t start, uint64_t end,
					 struct code *code)
{
	*code = (struct code){elf_file_bytes(file, start, end - start), start, end - start};
	if (!code->bytes)
		return NULL;
	switch (file->machine) {
	case EM_X86_64:
		return &decoder_x86_64;
	case EM_AARCH64:
		return &decoder_aarch64;
	default:
		return NULL;
	}
}

GArray *decode_range(const struct elf_file *file, uint64_t start, uint64_t end)
{
	GArray *instructions = g_array_new(FALSE, FALSE, sizeof(struct instruction));
	struct code code;
	const struct decoder *decoder = decoder_for(file, start, end, &code);
	if (decoder)
		decoder->range(code, instructions);
	return instructions;
}

bool decode_call_before(const struct elf_file *file, uint64_t end, struct instruction *call)
{
	struct code code;
	const struct decoder *decoder = decoder_for(file, end - 1, end, &code);
	return decoder && decoder->call_before(file, end, call);
}

bool decode_operation(const struct elf_file *file, uint64_t address, struct operation *operation)
{
	const struct range *section = range_map_find(file->code, address);
	// A file may have no section headers.
	if (!section)
		section = range_map_find(file->segments, address);
	if (!section)
		return false;
	const uint64_t longest = 15;
	struct code code;
	const struct decoder *decoder =
		decoder_for(file, address, address + MIN(section->end - address, longest), &code);
	return decoder && decoder->operation(code, file->vector_bits, operation);
}

void decode_format(const struct elf_file *file, const struct instruction *instruction,
		   GString *text)
{
	struct code code;
	const struct decoder *decoder = decoder_for(
		file, instruction->address, instruction->address + instruction->size, &code);
	if (!decoder || !decoder->format(code, text))
		g_string_append(text, "(bad)");
}

void decode_references(const struct elf_file *file,
		       void (*visit)(uint64_t place, uint64_t address, void *data), void *data)
{
	for (size_t i = 0; i < file->code->len; i++) {
		const struct range *section = &g_array_index(file->code, struct range, i);
		struct code code;
		const struct decoder *decoder =
			decoder_for(file, section->start, section->end, &code);
		if (decoder)
			decoder->references(code, visit, data);
	}
}
