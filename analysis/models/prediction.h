// A profile's times on another machine: the same binary, ranks and threads
// (docs/internals/prediction.md).
#pragma once

#include "analysis/models/compute.h"
#include "analysis/overview.h"

enum basis {
	BASIS_COUNTS,
	BASIS_TIME, // code without counts
	BASIS_MESSAGES,
	BASIS_WAITING, // only that was scaled
	BASIS_UNCHANGED,
};

struct predicted_row {
	const struct row *row; // of a function or an MPI site
	enum basis basis;
	struct estimate there;
};

struct predicted_sum {
	double here_s;
	struct estimate there;
};

struct prediction {
	GArray *rows; // struct predicted_row, costliest there first
	struct predicted_sum compute, transfer, waiting, unchanged;
	struct predicted_sum total; // of those four
	struct predicted_sum wall;  // makes sense only for the whole job
};
typedef struct prediction Prediction;

void prediction_init(struct prediction *prediction, const struct profile *profile,
		     const struct overview *overview, const struct machine *here,
		     const struct machine *there);
void prediction_deinit(struct prediction *prediction);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Prediction, prediction_deinit)
