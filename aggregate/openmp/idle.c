// A worker's idle time is exact, and is shared among the places where its master ran alone.
#include "aggregate/openmp/constructs.h"
#include "aggregate/openmp/import.h"
#include "aggregate/values.h"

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
	enum function_kind kind = function_at(profile, context_function(profile, context))->kind;
	return kind == FUNCTION_STATE || kind == FUNCTION_OPENMP;
}

// A state counts for the code that it was near. Lost CPU time has none, and is no code's fault.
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
	add_places(places->profile, thread->pauses, serial);
	struct master master = {0};
	for (guint i = 0; i < serial->len; i++)
		master.serial_ns += g_array_index(serial, struct serial_place, i).ns;
	master.places = thinned(serial, master.serial_ns);
	for (guint i = 0; i < master.places->len; i++) {
		int *context = &g_array_index(master.places, struct serial_place, i).context;
		*context = openmp_context(places, *context, RAW_OMP_IDLE, NONE);
	}
	return master;
}

// What the master's serial time cannot explain, as when a worker sits out a smaller team, has no
// place.
static void charge(struct places *places, const struct master *master, GByteArray *values,
		   double ns)
{
	double share = master->serial_ns > 0 ? MIN(ns / master->serial_ns, 1) : 0;
	for (guint i = 0; share > 0 && i < master->places->len; i++) {
		struct serial_place place = g_array_index(master->places, struct serial_place, i);
		values_append(values, (struct value){place.context, METRIC_TIME, 0,
						     amount_from(share * place.ns)});
		ns -= (double)amount_from(share * place.ns);
	}
	if (amount_from(ns))
		values_append(values,
			      (struct value){openmp_context(places, NONE, RAW_OMP_IDLE, NONE),
					     METRIC_TIME, 0, amount_from(ns)});
}

static guint index_of_thread(const struct raw_process *raw, uint32_t number)
{
	guint index = 0;
	while (index < raw->threads->len &&
	       ((struct raw_thread *)raw->threads->pdata[index])->number != number)
		index++;
	return index;
}

void openmp_charge_idle(struct places *places, const struct raw_process *raw,
			struct imported_thread *threads)
{
	guint count = raw->threads->len;
	g_autofree struct master *masters = g_new0(struct master, count + 1); // the last is unknown
	for (guint i = 0; i < count; i++) {
		const struct raw_thread *thread = raw->threads->pdata[i];
		for (guint j = 0; j < thread->constructs->len; j++) {
			const struct raw_construct *idle = raw_construct_at(thread, j);
			if (idle->kind != RAW_OMP_IDLE)
				continue;
			guint index = index_of_thread(raw, idle->master);
			if (index < count && !masters[index].places)
				masters[index] = master_of(places, &threads[index]);
			charge(places, &masters[index], threads[i].values,
			       raw_construct_lost_ns(idle) + (double)idle->totals[RAW_UNBORN_NS]);
		}
	}
	for (guint i = 0; i < count; i++)
		if (masters[i].places)
			g_array_unref(masters[i].places);
}
