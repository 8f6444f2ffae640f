#include "analysis/models/prediction.h"

#include "analysis/models/fit.h"
#include "analysis/models/transfer.h"

#include <math.h>

static void sum_add(struct predicted_sum *sum, double here_s, struct estimate there)
{
	sum->here_s += here_s;
	estimate_add(&sum->there, there, 1);
}

static bool needs_no_cpu(const struct function *function)
{
	return function->kind == FUNCTION_IO || function_state(function) == STATE_BLOCKED ||
	       function_state(function) == STATE_NO_CPU;
}

// Its waiting is added later.
static struct predicted_row predict_function(struct prediction *prediction,
					     const struct profile *profile, const struct move *move,
					     const struct row *row)
{
	const struct function *function = function_at(profile, row->key.function);
	double seconds = row->time.self;
	if (needs_no_cpu(function)) {
		sum_add(&prediction->unchanged, seconds, estimate_of(seconds));
		return (struct predicted_row){row, BASIS_UNCHANGED, estimate_of(seconds)};
	}
	if (function->kind == FUNCTION_OPENMP || module_is_openmp(profile, function->module))
		return (struct predicted_row){row, BASIS_WAITING, estimate_of(0)};
	struct totals totals = {0};
	totals_add_row(&totals, profile, row, false);
	bool is_counted = run_of(profile)->counting != COUNTED_OTHER_WORK &&
			  totals.work.of[WORK_INSTRUCTIONS] && totals_is_covered(&totals);
	struct estimate there = compute_estimate(move, seconds, is_counted ? &totals.work : NULL);
	sum_add(&prediction->compute, seconds, there);
	return (struct predicted_row){row, is_counted ? BASIS_COUNTS : BASIS_TIME, there};
}

static struct predicted_row predict_site(struct prediction *prediction, const struct row *row,
					 const struct transfer *transfer)
{
	sum_add(transfer->is_modelled ? &prediction->transfer : &prediction->unchanged,
		transfer->here_s, transfer->there);
	return (struct predicted_row){row,
				      transfer->is_modelled              ? BASIS_MESSAGES
				      : row->wait_s > row->time.self / 2 ? BASIS_WAITING
									 : BASIS_UNCHANGED,
				      transfer->there};
}

// A wait is for another's work, so it changes as all work does, or as computing alone does.
static struct estimate wait_factor(const struct prediction *prediction)
{
	const struct predicted_sum *compute = &prediction->compute;
	struct predicted_sum work = *compute;
	sum_add(&work, prediction->transfer.here_s, prediction->transfer.there);
	if (work.here_s <= 0)
		return estimate_of(1);
	struct estimate factor = estimate_of(0);
	estimate_add(&factor, work.there, 1 / work.here_s);
	if (compute->here_s > 0) {
		estimate_allow(&factor, compute->there.low_s / compute->here_s);
		estimate_allow(&factor, compute->there.high_s / compute->here_s);
	}
	return factor;
}

static void add_waiting(struct prediction *prediction)
{
	struct estimate factor = wait_factor(prediction);
	for_each (struct predicted_row, predicted, prediction->rows) {
		const struct row *row = predicted->row;
		double wait_s = row->key.view == VIEW_MPI ? fmin(row->wait_s, row->time.self)
				: predicted->basis == BASIS_WAITING ? row->time.self
								    : 0;
		estimate_add(&predicted->there, factor, wait_s);
		estimate_add(&prediction->waiting.there, factor, wait_s);
		prediction->waiting.here_s += wait_s;
	}
}

// The ranks' lives stretch as their time does; the launcher's time around them stays.
static void add_wall(struct prediction *prediction, const struct profile *profile,
		     const struct overview *overview)
{
	double wall_s = run_of(profile)->wall_s, life_s = 0;
	for_each (const struct rank_overview, rank, overview->ranks)
		if (rank->rank != NONE)
			life_s = fmax(life_s, rank->sums.wall_s);
	life_s = prediction->total.here_s > 0 ? fmin(life_s, wall_s) : 0;
	prediction->wall = (struct predicted_sum){wall_s, estimate_of(wall_s - life_s)};
	if (life_s > 0)
		estimate_add(&prediction->wall.there, prediction->total.there,
			     life_s / prediction->total.here_s);
}

DEFINE_ORDER(by_time_there, struct predicted_row, -item->there.seconds)

void prediction_init(struct prediction *prediction, const struct profile *profile,
		     const struct overview *overview, const struct machine *here,
		     const struct machine *there)
{
	*prediction = (struct prediction){
		.rows = g_array_new(FALSE, FALSE, sizeof(struct predicted_row))};
	const struct move move = {here, there, profile_busy_cores(profile)};
	g_autofree struct transfer *transfers = transfers_estimate(profile, &move);
	for (int id = 0; id < profile_count(profile, TABLE_ROWS); id++) {
		const struct row *row = row_at(profile, id);
		bool is_function = row->key.view == VIEW_FUNCTIONS &&
				   !function_is_mpi(function_at(profile, row->key.function));
		if (row->time.self <= 0 || (!is_function && row->key.view != VIEW_MPI))
			continue;
		struct predicted_row predicted =
			is_function ? predict_function(prediction, profile, &move, row)
				    : predict_site(prediction, row, &transfers[id]);
		g_array_append_val(prediction->rows, predicted);
	}
	add_waiting(prediction);
	g_array_sort(prediction->rows, by_time_there);
	const struct predicted_sum *parts[] = {&prediction->compute, &prediction->transfer,
					       &prediction->waiting, &prediction->unchanged};
	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
		sum_add(&prediction->total, parts[i]->here_s, parts[i]->there);
	add_wall(prediction, profile, overview);
}

void prediction_deinit(struct prediction *prediction)
{
	g_clear_pointer(&prediction->rows, g_array_unref);
}
