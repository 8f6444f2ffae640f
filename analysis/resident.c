#include "analysis/resident.h"

#include "profile/memory_values.h"

struct growth resident_growth(const struct process *process)
{
	// Less growth, in bytes or beside what it began with, is no danger.
	const double least_bytes = 50e6, least_share = 0.25;
	// A quarter with half of its even share is still a steady one.
	const double least_part = 0.5 / (QUARTERS - 1);
	// In a shorter run, setting up takes more than the first quarter.
	const double shortest_s = 1;
	struct growth growth = {0};
	struct cursor cursor = blob_begin(process->resident);
	for (struct resident_value value = {0}; blob_next(&cursor, &resident_value_format, &value);)
		for (int quarter = 0; quarter < QUARTERS; quarter++)
			if (quarter == QUARTERS - 1 ||
			    (double)value.ms / 1e3 <= process->wall_s * (quarter + 1) / QUARTERS)
				growth.at_bytes[quarter] =
					MAX(growth.at_bytes[quarter], 1024 * (double)value.kib);
	double bytes = growth.at_bytes[QUARTERS - 1] - growth.at_bytes[0];
	if (process->wall_s > 0)
		growth.bytes_per_s = bytes * QUARTERS / (QUARTERS - 1) / process->wall_s;
	growth.is_steady = process->wall_s >= shortest_s && growth.at_bytes[0] > 0 &&
			   bytes >= MAX(least_bytes, least_share * growth.at_bytes[0]);
	for (int quarter = 1; quarter < QUARTERS; quarter++)
		growth.is_steady &= growth.at_bytes[quarter] - growth.at_bytes[quarter - 1] >=
				    least_part * bytes;
	return growth;
}
