#include "aggregate/waits/clock_alignment.h"

#include <math.h>

// At `time` on the first host's clock, the second host's clock was `ahead`.
struct anchor {
	double time, ahead, weight;
};

// What tells the difference of two clocks, from the best down.
enum basis {
	BY_COLLECTIVES, // all ranks leave a barrier or a reduction to all at about one moment
	BY_ARRIVALS,    // a receive that waits ends just after its message was sent
	BY_DEPARTURES,  // the same, for messages from the second host to the first
	BY_FINALIZE,    // a collective too, but ranks leave it many milliseconds apart
	BASES,
};

struct correction {
	double time, ahead, drift;
};

// Two hosts that had communication events.
struct link {
	int hosts[2]; // the lower first
	GArray *anchors[BASES];
	double weights[BASES];
	enum basis basis;
};

struct network {
	const struct job_logs *logs;
	GArray *links;
	struct interner ids;
};

static int host_of(const struct network *network, const struct comm_event *event)
{
	return thread_log_at(network->logs, event->thread)->host;
}

static void add_anchor(struct network *network, int first, int second, enum basis basis,
		       struct anchor anchor)
{
	int *id = INTERNED(&network->ids, first, second);
	if (*id == NONE) {
		*id = (int)network->links->len;
		g_array_append_vals(network->links, &(struct link){.hosts = {first, second}}, 1);
	}
	struct link *link = &g_array_index(network->links, struct link, *id);
	if (!link->anchors[basis])
		link->anchors[basis] = g_array_new(FALSE, FALSE, sizeof anchor);
	g_array_append_val(link->anchors[basis], anchor);
	link->weights[basis] += anchor.weight;
}

static bool is_blocking_n_to_n(const struct comm_event *event)
{
	return event->role == RAW_N_TO_N && event->posted == event->start;
}

static void add_collective(struct network *network, struct comm_event *const *group, guint count)
{
	const struct comm_event *first = NULL;
	for (guint i = 0; i < count; i++)
		if (is_blocking_n_to_n(group[i]) &&
		    (!first || host_of(network, group[i]) < host_of(network, first)))
			first = group[i];
	if (!first)
		return;
	int host = host_of(network, first);
	enum basis basis = first->is_of_finalize ? BY_FINALIZE : BY_COLLECTIVES;
	for (guint i = 0; i < count; i++)
		if (is_blocking_n_to_n(group[i]) && host_of(network, group[i]) != host)
			add_anchor(network, host, host_of(network, group[i]), basis,
				   (struct anchor){(double)first->end,
						   (double)(group[i]->end - first->end), 1});
}

static void add_message(struct network *network, const struct comm_event *sender,
			const struct comm_event *receiver)
{
	int from = host_of(network, sender), to = host_of(network, receiver);
	if (from == to || sender->role != RAW_SENDS || receiver->role != RAW_RECEIVES)
		return;
	double flight = (double)(receiver->end - sender->posted),
	       waited = (double)(receiver->end - receiver->start) + 1;
	if (from < to)
		add_anchor(network, from, to, BY_ARRIVALS,
			   (struct anchor){(double)sender->posted, flight, waited});
	else
		add_anchor(network, to, from, BY_DEPARTURES,
			   (struct anchor){(double)receiver->end, -flight, waited});
}

DEFINE_ORDER(by_time, struct anchor, item->time)
DEFINE_ORDER(by_ahead, struct anchor, item->ahead)

// The anchors come in the order of time, and are left in another order.
static struct anchor quantile_of(struct anchor *anchors, guint count, double fraction)
{
	double time = anchors[count / 2].time, left = 0;
	for (guint i = 0; i < count; i++)
		left += fraction * anchors[i].weight;
	qsort(anchors, count, sizeof *anchors, by_ahead);
	guint chosen = 0;
	while (chosen + 1 < count && (left -= anchors[chosen].weight) >= 0)
		chosen++;
	return (struct anchor){time, anchors[chosen].ahead, 1};
}

// Not every collective synchronises, and a receive may have waited for another message, so only
// the median collective and the quickest few messages count. Clocks also drift, by some parts in a
// million.
static struct correction fit(GArray *list, enum basis basis)
{
	const guint fewest_for_drift = 10;
	const double most_drift = 1e-3;
	const double quantiles[BASES] = {[BY_COLLECTIVES] = 0.5,
					 [BY_ARRIVALS] = 0.05,
					 [BY_DEPARTURES] = 0.95,
					 [BY_FINALIZE] = 0.5};
	double fraction = quantiles[basis];
	g_array_sort(list, by_time);
	struct anchor *anchors = (struct anchor *)list->data;
	guint half = list->len < fewest_for_drift ? list->len : list->len / 2;
	struct anchor early = quantile_of(anchors, half, fraction);
	struct anchor late =
		half < list->len ? quantile_of(anchors + half, list->len - half, fraction) : early;
	double drift =
		late.time > early.time ? (late.ahead - early.ahead) / (late.time - early.time) : 0;
	return (struct correction){early.time + early.ahead, early.ahead,
				   CLAMP(drift, -most_drift, most_drift)};
}

static void choose_basis(struct link *link)
{
	enum basis by_messages = link->weights[BY_ARRIVALS] >= link->weights[BY_DEPARTURES]
					 ? BY_ARRIVALS
					 : BY_DEPARTURES;
	// A single collective may be one that does not synchronise.
	const double fewest_collectives = 3;
	link->basis = link->weights[BY_COLLECTIVES] >= fewest_collectives ? BY_COLLECTIVES
		      : link->anchors[by_messages]                        ? by_messages
		      : link->anchors[BY_COLLECTIVES]                     ? BY_COLLECTIVES
									  : BY_FINALIZE;
}

static double ahead_at(const struct correction *correction, double time)
{
	return correction->ahead + correction->drift * (time - correction->time);
}

// The correction of the link's other host, given `base` for the host at index `known`.
static struct correction across(const struct link *link, int known, const struct correction *base)
{
	struct correction own = fit(link->anchors[link->basis], link->basis);
	if (known)
		own = (struct correction){own.time - own.ahead, -own.ahead, -own.drift};
	return (struct correction){own.time, own.ahead + ahead_at(base, own.time - own.ahead),
				   own.drift + base->drift};
}

// From one host outwards, over a worse link only where no better one leads on.
static void spread_from(int root, const GArray *links, struct correction *corrections,
			bool *is_aligned)
{
	is_aligned[root] = true;
	for (enum basis worst = 0; worst < BASES;) {
		bool has_spread = false;
		for_each (const struct link, link, links) {
			int known = is_aligned[link->hosts[1]], other = link->hosts[!known];
			if (link->basis > worst || !is_aligned[link->hosts[known]] ||
			    is_aligned[other])
				continue;
			corrections[other] = across(link, known, &corrections[link->hosts[known]]);
			has_spread = is_aligned[other] = true;
		}
		worst = has_spread ? 0 : worst + 1;
	}
}

static int64_t corrected(int64_t time, const void *correction)
{
	return time - llround(ahead_at(correction, (double)time));
}

void clocks_align(struct job_logs *logs, const GPtrArray *events)
{
	guint hosts = logs->hosts->len;
	if (hosts < 2)
		return;
	g_autoptr(GArray) links = g_array_new(FALSE, TRUE, sizeof(struct link));
	struct network network = {logs, links, {0}};
	for (guint first = 0, count; first < events->len; first += count) {
		struct comm_event **group = (struct comm_event **)events->pdata + first;
		count = comm_events_with_id(events, first);
		add_collective(&network, group, count);
		for (guint i = 0; count == 2 && i < count; i++)
			add_message(&network, group[i], group[!i]);
	}
	interner_deinit(&network.ids);
	for_each (struct link, link, links)
		choose_basis(link);
	struct correction *corrections = logs->corrections = g_new0(struct correction, hosts);
	g_autofree bool *is_aligned = g_new0(bool, hosts);
	for_each (const struct link, link, links)
		if (!is_aligned[link->hosts[0]])
			spread_from(link->hosts[0], links, corrections, is_aligned);
	for_each (struct link, link, links)
		for (enum basis basis = 0; basis < BASES; basis++)
			g_clear_pointer(&link->anchors[basis], g_array_unref);
	for_each (struct thread_log, log, logs->thread_logs)
		thread_log_convert_times(log, corrected, &corrections[log->host]);
}

int64_t clocks_correct(const struct job_logs *logs, int host, int64_t time)
{
	return logs->corrections ? corrected(time, &logs->corrections[host]) : time;
}

void clocks_find_origin(struct job_logs *logs)
{
	for_each (const struct thread_log, log, logs->thread_logs) {
		int64_t start = log->start;
		if (start && (!logs->origin_ns || start < logs->origin_ns))
			logs->origin_ns = start;
	}
}

void clocks_store(struct job_logs *logs)
{
	clocks_find_origin(logs);
	for (int id = 0; id < job_logs_count(logs); id++) {
		const struct thread_log *log = thread_log_at(logs, id);
		struct thread *thread = thread_at(logs->profile, id);
		if (log->start)
			thread->start_s = (double)(log->start - logs->origin_ns) / 1e9;
		if (!log->marks[1])
			continue;
		const struct raw_clock *clock =
			&g_array_index(logs->hosts, struct raw_clock, log->host);
		struct process *process = process_at(logs->profile, thread->process);
		process->clock_ticks = (int64_t)clock->ticks;
		process->clock_s = (double)(log->marks[0] - logs->origin_ns) / 1e9;
		process->tick_s = clock->ns_per_tick / 1e9 *
				  (double)(log->marks[1] - log->marks[0]) /
				  (double)MARK_DISTANCE_NS;
	}
}
