#include "analysis/summaries/construct_rows.h"

#include "base/interner.h"
#include "profile/construct_values.h"
#include "profile/values.h"

// What is kept beside a row while it is summed.
struct row_state {
	double heaviest_s; // of its context
	double holder_s;
	// Of the current process. A lead is a thread's time to this barrier: [0] as measured, and
	// [1] less its time without a CPU.
	int threads, largest_team, last_thread;
	double own_lead_s, longest_s[2], leads_s[2], imbalance_s;
};

struct summing {
	struct profile *profile;
	struct interner ids;
	GArray *states, *by_holder; // by row; doubles
	GArray *of_process;         // rows
	bool has_tasks;             // the current thread
};

static struct row_state *state_at(const struct summing *summing, int row)
{
	return &g_array_index(summing->states, struct row_state, row);
}

// With `whole`, one row serves all lines of the function.
static int row_for(struct summing *summing, int kind, const struct frame *frame, int location,
		   bool whole)
{
	struct frame place = frame ? *frame : (struct frame){NONE, NONE, 0};
	if (place.file != NONE)
		location = NONE;
	int *id = whole ? INTERNED(&summing->ids, kind, place.function)
			: INTERNED(&summing->ids, kind, place.function, place.file, place.line,
				   location);
	if (*id == NONE) {
		*id = profile_add(summing->profile, TABLE_CONSTRUCTS,
				  &(struct construct_row){kind, place.function, place.file,
							  place.line, location, .context = NONE,
							  .holder = NONE});
		g_array_append_vals(summing->states, &(struct row_state){.last_thread = NONE}, 1);
	}
	return *id;
}

static int row_at_location(struct summing *summing, int kind, int location)
{
	return row_for(summing, kind,
		       frame_at(summing->profile,
				location_innermost_frame(location_at(summing->profile, location))),
		       location, false);
}

static bool take_if_heaviest(struct summing *summing, int row, int context, double seconds)
{
	struct row_state *state = state_at(summing, row);
	if (context == NONE || seconds <= state->heaviest_s)
		return false;
	state->heaviest_s = seconds;
	construct_row_at(summing->profile, row)->context = context;
	return true;
}

static void add_share(struct summing *summing, int row, int thread, double work_s, double wait_s,
		      double imbalance_s)
{
	struct profile *profile = summing->profile;
	int number = thread_at(profile, thread)->number;
	int *id = INTERNED(&summing->ids, NONE, row, number);
	if (*id == NONE)
		*id = profile_add(profile, TABLE_CONSTRUCT_THREADS,
				  &(struct construct_thread){row, number, 0, 0, 0});
	construct_thread_at(profile, *id)->work_s += work_s;
	construct_thread_at(profile, *id)->wait_s += wait_s;
	construct_thread_at(profile, *id)->imbalance_s += imbalance_s;
}

static void add_holder(struct summing *summing, int row, const struct construct_value *value)
{
	struct profile *profile = summing->profile;
	double seconds = (double)value->lost_ns[RAW_SYNCHRONISATION] / 1e9;
	int holder = row_at_location(summing, value->kind, value->holder);
	construct_row_at(profile, holder)->caused_s += seconds;
	int *id = INTERNED(&summing->ids, NONE, NONE, row, holder);
	if (*id == NONE)
		*id = (int)g_array_set_size(summing->by_holder, summing->by_holder->len + 1)->len -
		      1;
	seconds = g_array_index(summing->by_holder, double, *id) += seconds;
	if (seconds > state_at(summing, row)->holder_s) {
		state_at(summing, row)->holder_s = seconds;
		construct_row_at(profile, row)->holder =
			location_innermost_frame(location_at(profile, value->holder));
	}
}

static void add_lead(struct summing *summing, int row, int thread, double lead_s, double kept)
{
	struct row_state *state = state_at(summing, row);
	if (!state->threads)
		g_array_append_val(summing->of_process, row);
	bool is_new = state->last_thread != thread;
	state->threads += is_new;
	state->largest_team =
		MAX(state->largest_team, thread_at(summing->profile, thread)->largest_team);
	state->last_thread = thread;
	state->own_lead_s = (is_new ? 0 : state->own_lead_s) + lead_s;
	for (int i = 0; i < 2; i++) {
		state->leads_s[i] += lead_s * (i ? kept : 1);
		state->longest_s[i] = MAX(state->longest_s[i], state->own_lead_s * (i ? kept : 1));
	}
}

// A thread that loses its CPU makes the others wait, which is no fault of the program's. The
// lasting part of the imbalance is worked out again without that time; the rest is put down to lost
// CPU time as far as that could explain it.
static void close_process(struct summing *summing)
{
	for (guint i = 0; i < summing->of_process->len; i++) {
		int id = g_array_index(summing->of_process, int, i);
		struct construct_row *row = construct_row_at(summing->profile, id);
		struct row_state *own = state_at(summing, id);
		int team = own->largest_team ? MIN(own->threads, own->largest_team) : own->threads;
		// The threads' sums compare only if each thread was in each run of the team.
		double lasting = 0, without = 0;
		if (team == own->threads) {
			lasting = team * own->longest_s[0] - own->leads_s[0];
			without = team * own->longest_s[1] - own->leads_s[1];
		}
		double lost = own->leads_s[0] - own->leads_s[1];
		double passing = MAX(own->imbalance_s - lasting, 0);
		double doubted = lasting - without + MIN(passing, lost * (team - 1));
		row->lost_cpu_s += CLAMP(doubted, 0, own->imbalance_s);
		row->threads = MAX(row->threads, team);
		*own = (struct row_state){own->heaviest_s, own->holder_s, .last_thread = NONE};
	}
	g_array_set_size(summing->of_process, 0);
}

// `kept` is the share of the thread's working time in which it had a CPU.
static void add_value(struct summing *summing, int thread_id, const struct construct_value *value,
		      double kept)
{
	int id = row_at_location(summing, value->kind, value->location);
	if (value->holder != NONE)
		add_holder(summing, id, value);
	struct construct_row *row = construct_row_at(summing->profile, id);
	double *classes[] = {&row->imbalance_s, &row->synchronisation_s, &row->limited_s,
			     &row->management_s};
	double lost[RAW_OVERHEADS], lost_s = 0,
				    lead_s = (double)value->totals[RAW_TO_BARRIER_NS] / 1e9;
	for (int i = 0; i < RAW_OVERHEADS; i++) {
		lost_s += lost[i] = (double)value->lost_ns[i] / 1e9;
		*classes[i] += lost[i];
	}
	double work_s =
		value->kind == RAW_OMP_BARRIER ? lead_s : (double)value->totals[RAW_WORK_NS] / 1e9;
	row->count += (double)value->totals[RAW_INSTANCES];
	row->time_s += (double)value->totals[RAW_INSIDE_NS] / 1e9 + lost_s;
	row->work_s += work_s;
	row->lost_cpu_s += (lost[RAW_SYNCHRONISATION] + lost[RAW_LIMITED]) * (1 - kept);
	// A wait for tasks, as after many a single, has no leads to tell its cause from a late
	// waking.
	const struct thread *thread = thread_at(summing->profile, thread_id);
	if ((value->kind >= RAW_OMP_TASK ||
	     (value->kind == RAW_OMP_SINGLE && summing->has_tasks)) &&
	    thread->wall_s > 0)
		row->lost_cpu_s += (lost[RAW_IMBALANCE] + kept * lost[RAW_LIMITED]) *
				   MIN(2 * thread->no_cpu_s / thread->wall_s, 1);
	take_if_heaviest(summing, id, value->context, lost_s);
	add_share(summing, id, thread_id, work_s, lost_s, lost[RAW_IMBALANCE]);
	add_lead(summing, id, thread_id, lead_s, kept);
	state_at(summing, id)->imbalance_s += lost[RAW_IMBALANCE];
	thread_at(summing->profile, thread_id)->imbalance_s += lost[RAW_IMBALANCE];
	thread_at(summing->profile, thread_id)->limited_s += lost[RAW_LIMITED];
}

// Idle time and time in the runtime go by the function above them, or the MPI call.
static void add_by_context(struct summing *summing, int thread_id, int kind, int context,
			   double seconds)
{
	struct profile *profile = summing->profile;
	struct thread *thread = thread_at(profile, thread_id);
	int parent = context_at(profile, context)->parent,
	    near = context_in_user_code(profile, parent);
	// The outermost frame is only the entry point.
	if (near != NONE && context_at(profile, near)->parent == NONE &&
	    function_in(profile, parent)->kind == FUNCTION_CODE)
		near = parent;
	struct frame place =
		near == NONE ? (struct frame){NONE, NONE, 0} : *context_frame(profile, near);
	bool is_mpi = parent != NONE && function_in(profile, parent)->kind == FUNCTION_MPI;
	if (is_mpi)
		place.function = context_function(profile, parent);
	else if (near != NONE)
		place.function = context_function(profile, near);
	int id = row_for(summing, kind, &place, NONE, !is_mpi);
	struct construct_row *row = construct_row_at(profile, id);
	if (take_if_heaviest(summing, id, context, seconds) && near != NONE && !is_mpi) {
		const struct frame *own = frame_at(
			profile,
			location_at(profile, context_at(profile, near)->location)->first_frame);
		row->file = own->file;
		row->line = own->line;
	}
	row->time_s += seconds;
	if (kind != RAW_OMP_IDLE) {
		row->management_s += seconds;
		return;
	}
	row->limited_s += seconds;
	if (is_mpi)
		thread->idle_in_mpi_s += seconds;
	else
		thread->limited_s += seconds;
}

// Returns the share of the thread's working time in which it had a CPU.
static double add_times(struct summing *summing, int id)
{
	struct profile *profile = summing->profile;
	double ran_s = 0, lost_s = 0;
	struct cursor cursor = blob_begin(thread_values_at(profile, id)->packed);
	for (struct value value; values_next(&cursor, &value);) {
		int function = context_function(profile, (int)value.context);
		double seconds = (double)value.amount / 1e9;
		if (value.metric != METRIC_TIME || !value.amount)
			continue;
		if (function_at(profile, function)->kind == FUNCTION_OPENMP)
			thread_at(profile, id)->time_s[TIME_OPENMP] += seconds;
		else if (function_state(function_at(profile, function)) == STATE_NO_CPU)
			lost_s += seconds;
		else
			ran_s += seconds;
		for (int kind = RAW_OMP_IDLE; kind <= RAW_OMP_RUNTIME; kind++)
			if (function_is_construct(profile, function, kind))
				add_by_context(summing, id, kind, (int)value.context, seconds);
	}
	return lost_s > 0 ? ran_s / (ran_s + lost_s) : 1;
}

// A worker of a nested team has the outer regions on its stack without being in their teams.
static bool is_only_a_place(const struct construct_value *value)
{
	return value->kind == RAW_OMP_PARALLEL && !value->totals[RAW_INSTANCES] &&
	       !value->totals[RAW_INSIDE_NS];
}

static void add_thread(struct summing *summing, int id)
{
	struct thread *thread = thread_at(summing->profile, id);
	GBytes *packed = thread_values_at(summing->profile, id)->openmp;
	thread->time_s[TIME_OPENMP] = thread->imbalance_s = thread->limited_s =
		thread->idle_in_mpi_s = 0;
	if (!thread->in_teams)
		return;
	double kept = add_times(summing, id);
	struct cursor cursor = blob_begin(packed);
	summing->has_tasks = false;
	for (struct construct_value value; construct_values_next(&cursor, &value);)
		summing->has_tasks |= value.kind >= RAW_OMP_TASK;
	cursor = blob_begin(packed);
	for (struct construct_value value; construct_values_next(&cursor, &value);)
		if (!is_only_a_place(&value))
			add_value(summing, id, &value, kept);
}

void openmp_summarize(struct profile *profile, const GArray *threads)
{
	g_autoptr(GArray) states = g_array_new(FALSE, TRUE, sizeof(struct row_state));
	g_autoptr(GArray) by_holder = g_array_new(FALSE, TRUE, sizeof(double));
	g_autoptr(GArray) of_process = g_array_new(FALSE, FALSE, sizeof(int));
	struct summing summing = {profile, {0}, states, by_holder, of_process, false};
	profile_clear(profile, TABLE_CONSTRUCTS);
	profile_clear(profile, TABLE_CONSTRUCT_THREADS);
	for (guint i = 0; i < threads->len; i++) {
		int thread = g_array_index(threads, int, i);
		add_thread(&summing, thread);
		if (i + 1 == threads->len ||
		    thread_at(profile, g_array_index(threads, int, i + 1))->process !=
			    thread_at(profile, thread)->process)
			close_process(&summing);
	}
	interner_deinit(&summing.ids);
}
