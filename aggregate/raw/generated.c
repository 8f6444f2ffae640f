#include "aggregate/raw/generated.h"

#include "base/arrays.h"

#include <string.h>

void generated_read_map(struct raw_process *process, const char *lines)
{
	g_auto(GStrv) split = g_strsplit_set(lines, "\r\n", -1);
	for (char **line = split; *line; line++) {
		char *at = *line;
		struct raw_generated code = {.start = g_ascii_strtoull(at, &at, 16)};
		code.size = g_ascii_strtoull(at, &at, 16);
		if (!code.size || *at != ' ' || !at[1])
			continue;
		// The same name has the same address in all processes.
		struct raw_named_line named = {
			0, g_string_chunk_insert_const(process->strings, at + 1), NULL, 0, 0};
		for (const char *letter = named.name; *letter; letter++)
			named.address = raw_mix(named.address + (uint8_t)*letter);
		code.address = named.address;
		g_array_append_val(process->generated, code);
		g_array_append_val(process->named_lines, named);
	}
}

// Code may take the place of other code. Which of the two a sample saw is then not known.
static uint64_t named_address(const GArray *generated, uint64_t largest, uint64_t pc)
{
	uint64_t address = 0;
	for (guint i = count_leading(struct raw_generated, generated, item->start <= pc); i--;) {
		const struct raw_generated *code =
			&g_array_index(generated, struct raw_generated, i);
		if (pc - code->start >= largest)
			break;
		if (pc - code->start >= code->size)
			continue;
		if (address && address != code->address)
			return 0;
		address = code->address;
	}
	return address;
}

DEFINE_ORDER(by_start, struct raw_generated, item->start)

void generated_name_frames(struct raw_process *process)
{
	uint64_t largest = 0;
	for_each (const struct raw_generated, code, process->generated)
		largest = MAX(largest, code->size);
	g_array_sort(process->generated, by_start);
	uint32_t module = 0;
	for (guint i = 0; i < process->modules->len; i++)
		if (!g_strcmp0(g_array_index(process->modules, struct binary_identity, i).path,
			       RAW_GENERATED_MODULE))
			module = i + 1;
	for_each_pointer (struct raw_thread, thread, process->threads)
		for (guint i = 1; module && i < thread->nodes->len; i++) {
			struct raw_node *node = raw_node_at(thread, i);
			if (node->kind == RAW_FRAME && node->which == module &&
			    !(node->address =
				      named_address(process->generated, largest, node->address)))
				node->which = 0;
		}
}
