// A finding, and what each property needs to make one.
#pragma once

#include "analysis/blame.h"
#include "analysis/findings/cpu_loss.h"

struct finding {
	const struct property *property;
	double seconds;    // of all threads' time, that could be won back
	double confidence; // from 0 to 1
	// What happens and where, and why if that is known: whole sentences, without the advice.
	char *what, *why;
	const char *advice; // NULL for the property's own
	// Where; NONE and 0 for what does not apply.
	int function, file, line, end_line, context;
	int is_sporadic; // or NONE
	int cause_rank, cause_frame;
	const char *bound; // of its loops, or NULL
	bool is_estimate;
};

// A finding says "and elsewhere" unless its main place has this share of its time.
static const double NEARLY_ALL_OF_FINDING = 0.8;
// Above this share, a finding does not mention the rest.
static const double ALL_BUT_A_LITTLE = 0.9;

// What a property looks at, and adds to.
struct analysis {
	const struct profile *profile;
	const struct overview *overview;
	const struct property *property;
	GArray *findings;
	// What several properties look at.
	const struct cpu_loss *cpu_loss;
	GArray *diagnoses; // of the user's loops, once slow_loops_find has run
};

// Which time a property is about.
enum property_time {
	OF_WAITING, // for other ranks or threads, or for a CPU
	OF_TRANSFER,
	OF_ROUTINE, // its own time, for which other ranks may wait
};

struct property {
	const char *name;
	void (*find)(struct analysis *analysis);
	const char *advice;
	// Tells the page where the evidence is: "waits", "balance", "openmp", "cpus", "io",
	// "memory", "code" or "rates".
	const char *topic;
	enum property_time time;
	unsigned variant; // tells apart the properties that share one function
};

// Whether that much time is worth a finding, as a share of `base_s`.
bool is_worth_finding(double seconds, double base_s);
// The same for what may be the machine's doing, where less says more about this run than about the
// job.
bool is_main_cost(double seconds, double base_s);
// Whether it is worth a finding of the property at hand.
bool analysis_is_worth(const struct analysis *analysis, double seconds);
// The same for what every program does a little of: to start, to touch its memory, to write.
bool analysis_is_notable(const struct analysis *analysis, double seconds);
// Returns a finding without a place. It is valid until the next is added.
struct finding *analysis_add(struct analysis *analysis, double seconds, double confidence);
void finding_set_place(struct finding *finding, int function, int file, int line, int context);
// At an MPI call, with the user's line also where a library made it.
void finding_set_call(struct finding *finding, const struct profile *profile,
		      const struct row *site, int context);
// Also returns the place in words, as "flux::assemble (flux.f90:120-151)", which the caller frees.
char *finding_set_hot_location(struct finding *finding, const struct profile *profile,
			       struct hot_location hot);
// Advice that depends on the case. Like any other, it is never freed.
const char *advice_printf(const char *format, ...) G_GNUC_PRINTF(1, 2);
