#include "analysis/models/machine.h"

#include <string.h>

const char *const width_names[] = {"scalar", "128-bit", "256-bit", "512-bit"};
const char *const precision_names[] = {"double", "single"};
const char *const arithmetic_names[] = {"plain", "fma"};

void machine_set_text(char field[LONGEST_MACHINE_TEXT + 1], const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	size_t length = 0;
	for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
		size_t size = g_utf8_next_char(at) - at;
		if (length + size > LONGEST_MACHINE_TEXT)
			break;
		if (*at != '#' && g_unichar_isgraph(g_utf8_get_char(at))) {
			memcpy(field + length, at, size);
			length += size;
		} else if (length && field[length - 1] != ' ') {
			field[length++] = ' ';
		}
	}
	field[length] = '\0';
	g_strchomp(field);
}

double machine_rate(const struct machine *machine, struct core_rate rate, double busy)
{
	if (busy <= 1 || !rate.together)
		return rate.alone;
	// Fewer cores share what all of them reached, until each has as much as it can take.
	return MIN(rate.alone, rate.together * MAX(machine->cores / busy, 1));
}

double machine_gflops(const struct machine *machine, enum width width, enum precision precision,
		      double busy)
{
	const struct core_rate *rates = machine->gflops[width][precision];
	return MAX(machine_rate(machine, rates[ARITHMETIC_PLAIN], busy),
		   machine_rate(machine, rates[ARITHMETIC_FMA], busy));
}

double work_flops_at(const struct work *work, enum width width)
{
	return width == WIDTH_SCALAR
		       ? MAX((double)work->of[WORK_FLOPS] - work_vector_flops(work), 0)
		       : (double)work->of[WORK_FLOPS_128 + width - WIDTH_128];
}

static double gflops_up_to(const struct machine *machine, enum width width,
			   enum precision precision, double busy)
{
	while (width > WIDTH_SCALAR && !machine_gflops(machine, width, precision, busy))
		width--;
	return machine_gflops(machine, width, precision, busy);
}

double machine_flop_seconds(const struct machine *machine, const struct work *work,
			    enum width narrowest, double busy)
{
	if (!work->of[WORK_FLOPS])
		return 0;
	// Precisions are not counted by width, so each width gets the same mix.
	double single = MIN((double)work->of[WORK_SINGLE_FLOPS] / (double)work->of[WORK_FLOPS], 1);
	double ns = 0;
	for (enum width width = 0; width < WIDTHS; width++) {
		enum width used = MAX(width, narrowest);
		ns += work_flops_at(work, width) *
		      (single / gflops_up_to(machine, used, PRECISION_SINGLE, busy) +
		       (1 - single) / gflops_up_to(machine, used, PRECISION_DOUBLE, busy));
	}
	return ns / 1e9;
}

double machine_byte_seconds(const struct machine *machine, const struct work *work,
			    enum cache_level level, double busy)
{
	double rate = machine_rate(machine, machine->gb_per_s[level], busy);
	return rate ? ((double)work->of[WORK_LOADED] + (double)work->of[WORK_STORED]) / rate / 1e9
		    : 0;
}

double machine_message_seconds(const struct machine *machine, enum pattern pattern, double bytes)
{
	const struct message_times *below = NULL;
	for (const struct message_times *size = machine->sizes;
	     size < machine->sizes + machine->size_count; size++) {
		if (!size->us[pattern])
			continue;
		if (size->bytes < bytes) {
			below = size;
			continue;
		}
		if (!below)
			return size->us[pattern] / 1e6;
		double part = (bytes - below->bytes) / (size->bytes - below->bytes);
		return (below->us[pattern] * (1 - part) + size->us[pattern] * part) / 1e6;
	}
	// Past the largest size its bandwidth holds.
	return below ? below->us[pattern] * bytes / below->bytes / 1e6 : 0;
}
