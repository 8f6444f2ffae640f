// What it cost that threads had no CPU, split between the job's own shared CPU sets and everything
// else.
#pragma once

#include "analysis/findings/cpu_sets.h"

// Of the selected threads.
struct cpu_set_loss {
	double crowded_s; // for which they waited for one another's CPUs
	double gain_s;    // that better placement, or fewer threads, could win back
};

// What no shared CPU set explains.
struct rank_loss {
	int rank, thread; // the thread that lost most
	double lost_s;    // without a CPU, except while it waited in MPI anyway
	double caused_s;  // that others waited in MPI for it
};

struct cpu_loss {
	GArray *cpu_sets;
	struct cpu_set_loss *of_cpu_set;
	GArray *ranks; // struct rank_loss, for those selected and those that they waited for
	const struct wait_row *main_wait; // the largest part of caused_s, or NULL
	double cost_s, caused_s; // over those ranks: lost_s and caused_s together, and caused_s
	double undisturbed_s;    // all threads' time, without what any lack of a CPU added
};

void cpu_loss_init(struct cpu_loss *loss, const struct profile *profile,
		   const struct overview *overview);
void cpu_loss_deinit(struct cpu_loss *loss);
