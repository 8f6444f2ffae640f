// A worker's idle time is exact, and is shared among the places where its master ran alone.
#include "aggregate/openmp/import.h"
#include "profile/construct_values.h"
#include "profile/values.h"

// Each worker repeats the list, so a long one is thinned.
enum {
	MOST_PLACES = 1000
};

struct serial_place {
	int context;
	double ns;
};

static bool is_in_team(const struct profile *profile, int context)
{
	for (; context != NONE; context = context_at(profile, context)->parent)
		if (function_is_construct(profile, context_function(profile, context),
					  RAW_OMP_PARALLEL))
			return true;
	return false;
}

static bool is_no_place(const struct profile *profile, int context)
{
	enum function_kind kind = function_in(profile, context)->kind;
	return kind == FUNCTION_STATE || kind == FUNCTION_OPENMP;
}

// A state counts for the code that caused it. Lost CPU time has none, and is no code's fault.
static void add_places(const struct profile *profile, const GByteArray *values, GArray *serial)
{
	struct cursor cursor = cursor_over(values->data, values->len);
	for (struct value value; values_next(&cursor, &value);) {
		int context = (int)value.context;
		if (value.metric != METRIC_TIME || !value.amount || is_in_team(profile, context))
			continue;
		while (context != NONE && is_no_place(profile, context))
			context = context_at(profile, context)->parent;
		if (context != NONE)
			g_array_append_vals(
				serial, &(struct serial_place){context, (double)value.amount}, 1);
	}
}

// Small places are sampled: each passes its time on to the next until there is enough.
static GArray *thinned(const GArray *serial, double all_ns)
{
	GArray *kept = g_array_new(FALSE, FALSE, sizeof(struct serial_place));
	double enough = serial->len > MOST_PLACES ? all_ns / MOST_PLACES : 0, carried = 0;
	for (guint i = 0; i < serial->len; i++) {
		struct serial_place place = g_array_index(serial, struct serial_place, i);
		if (place.ns < enough) {
			carried += place.ns;
			place.ns = carried >= enough ? enough : 0;
			carried -= place.ns;
		}
		if (place.ns > 0)
			g_array_append_val(kept, place);
	}
	return kept;
}

struct master {
	GArray *places; // with the contexts of the idle time
	double serial_ns;
};

static struct master master_of(struct places *places, const struct imported_thread *thread)
{
	g_autoptr(GArray) serial = g_array_new(FALSE, FALSE, sizeof(struct serial_place));
	add_places(places->profile, thread->values, serial);
	if (thread->thread.joining_s <= thread->thread.blocked_s / 2)
		add_places(places->profile, thread->pauses, serial);
	struct master master = {0};
	for_each (const struct serial_place, place, serial)
		master.serial_ns += place->ns;
	master.places = thinned(serial, master.serial_ns);
	for_each (struct serial_place, place, master.places)
		place->context = openmp_context(places, place->context, RAW_OMP_IDLE, NONE);
	return master;
}

// Returns the time that the master's serial time cannot explain.
static double charge(const struct master *master, GByteArray *values, double ns)
{
	double share = master->serial_ns > 0 ? MIN(ns / master->serial_ns, 1) : 0;
	for (guint i = 0; share > 0 && i < master->places->len; i++) {
		struct serial_place place = g_array_index(master->places, struct serial_place, i);
		values_append(values, (struct value){place.context, METRIC_TIME, 0,
						     amount_from(share * place.ns)});
		ns -= (double)amount_from(share * place.ns);
	}
	return ns;
}

static guint index_of_thread(const struct raw_process *raw, uint32_t number)
{
	guint index = 0;
	while (index < raw->threads->len &&
	       ((struct raw_thread *)raw->threads->pdata[index])->number != number)
		index++;
	return index;
}

struct idling {
	struct places *places;
	const struct raw_process *raw;
	struct imported_thread *threads;
	struct master *masters; // by thread, once needed
};

static double charge_to(const struct idling *idling, uint32_t number, GByteArray *values, double ns)
{
	guint index = index_of_thread(idling->raw, number);
	if (index == idling->raw->threads->len || !amount_from(ns))
		return ns;
	if (!idling->masters[index].places)
		idling->masters[index] = master_of(idling->places, &idling->threads[index]);
	return charge(&idling->masters[index], values, ns);
}

// A master that is a worker or a pthread has little serial code of its own, so the main thread's
// comes next. What is left, as when a worker sits out a smaller team, has no place.
static void charge_idle(const struct idling *idling, uint32_t master, GByteArray *values, double ns)
{
	ns = charge_to(idling, master, values, ns);
	if (master)
		ns = charge_to(idling, 0, values, ns);
	if (amount_from(ns))
		values_append(values, (struct value){openmp_context(idling->places, NONE,
								    RAW_OMP_IDLE, NONE),
						     METRIC_TIME, 0, amount_from(ns)});
}

static double idle_ns_of(const struct raw_thread *thread)
{
	double ns = 0;
	for (guint i = 0; i < thread->constructs->len; i++)
		if (raw_construct_at(thread, i)->kind == RAW_OMP_IDLE)
			ns += raw_construct_lost_ns(raw_construct_at(thread, i));
	return ns;
}

static double off_cpu_ns_of(const struct raw_thread *raw, const struct thread *thread)
{
	return MIN(idle_ns_of(raw), (thread->blocked_s + thread->no_cpu_s) * 1e9);
}

// The cores of the workers were there for the whole run. Workers that live shorter, as libgomp's of
// nested teams do, share the time that is missing. Where pools take turns on the same cores, their
// workers give up the idle time off the CPU that is too much.
struct pool_fit {
	double run_ns;
	double added, removed; // shares of each worker's absence, and of its idle time off the CPU
};

static struct pool_fit fit_pool(const struct idling *idling)
{
	struct pool_fit fit = {0};
	double workers = 0, most = 0, lives_ns = 0, off_cpu_ns = 0;
	for (guint i = 0; i < idling->raw->threads->len; i++) {
		const struct raw_thread *thread = idling->raw->threads->pdata[i];
		fit.run_ns = MAX(fit.run_ns, (double)thread->wall_ns);
		most = MAX(most, thread->most_workers);
		if (!openmp_is_worker(thread))
			continue;
		workers++;
		lives_ns += (double)thread->wall_ns;
		off_cpu_ns += off_cpu_ns_of(thread, &idling->threads[i].thread);
	}
	double missing_ns = MIN(most, workers) * fit.run_ns - lives_ns;
	if (missing_ns > 0)
		fit.added = missing_ns / (workers * fit.run_ns - lives_ns);
	else if (most > 0 && off_cpu_ns > 0)
		fit.removed = MIN(-missing_ns / off_cpu_ns, 1);
	return fit;
}

static void charge_worker(const struct idling *idling, guint index, struct pool_fit fit)
{
	const struct raw_thread *raw = idling->raw->threads->pdata[index];
	struct thread *thread = &idling->threads[index].thread;
	double absent_ns = fit.added * (fit.run_ns - (double)raw->wall_ns);
	double kept = 1;
	if (fit.removed > 0 && idle_ns_of(raw) > 0)
		kept -= fit.removed * off_cpu_ns_of(raw, thread) / idle_ns_of(raw);
	for_each (const struct raw_construct, idle, raw->constructs) {
		if (idle->kind != RAW_OMP_IDLE)
			continue;
		double lived_ns = raw_construct_lost_ns(idle);
		double ns = kept * lived_ns + absent_ns + (double)idle->totals[RAW_ABSENT_NS];
		absent_ns = 0;
		charge_idle(idling, idle->master, idling->threads[index].values, ns);
		thread->wall_s += (ns - lived_ns) / 1e9;
		thread->blocked_s += (ns - lived_ns) / 1e9;
		thread->no_cpu_s = MAX(thread->no_cpu_s + MIN(thread->blocked_s, 0), 0);
		thread->blocked_s = MAX(thread->blocked_s, 0);
	}
}

static bool may_open_teams(const struct raw_thread *thread)
{
	return !thread->number || (thread->constructs->len && !openmp_is_worker(thread));
}

static double blocked_outside_calls_s(const struct profile *profile,
				      const struct imported_thread *thread)
{
	double seconds = 0;
	struct cursor cursor = cursor_over(thread->pauses->data, thread->pauses->len);
	for (struct value value; values_next(&cursor, &value);)
		if (function_state(function_in(profile, (int)value.context)) == STATE_BLOCKED)
			seconds += (double)value.amount / 1e9;
	return seconds;
}

// A thread that hands the work to a pthread's team and waits for it has left its core to that team.
static void find_joins(const struct idling *idling)
{
	const struct profile *profile = idling->places->profile;
	GPtrArray *raw = idling->raw->threads;
	double busy_s = 0;
	for (guint i = 0; i < raw->len; i++)
		if (may_open_teams(raw->pdata[i]))
			busy_s += idling->threads[i].thread.wall_s -
				  blocked_outside_calls_s(profile, &idling->threads[i]);
	for (guint i = 0; i < raw->len; i++) {
		struct thread *thread = &idling->threads[i].thread;
		if (!may_open_teams(raw->pdata[i]))
			continue;
		double blocked_s = blocked_outside_calls_s(profile, &idling->threads[i]);
		thread->joining_s = CLAMP(busy_s - (thread->wall_s - blocked_s), 0, blocked_s);
	}
}

void openmp_charge_idle(struct places *places, const struct raw_process *raw,
			struct imported_thread *threads)
{
	guint count = raw->threads->len;
	g_autofree struct master *masters = g_new0(struct master, count + 1);
	struct idling idling = {places, raw, threads, masters};
	find_joins(&idling);
	struct pool_fit fit = fit_pool(&idling);
	for (guint i = 0; i < count; i++)
		charge_worker(&idling, i, fit);
	for (guint i = 0; i < count; i++)
		if (masters[i].places)
			g_array_unref(masters[i].places);
}
