#include "aggregate/waits/clocks.h"

#include <math.h>

// At `time` on the first host's clock, another host's was `ahead`.
struct anchor {
	double time, ahead;
};

struct correction {
	double time, ahead, drift;
};

// All ranks leave a barrier or a reduction to all at about the same moment.
static void add_anchors(const struct ledger *ledger, struct party *const *group, guint count,
			GArray **anchors)
{
	const struct party *reference = NULL;
	for (guint i = 0; i < count && !reference; i++)
		if (group[i]->role == RAW_MEETS && !book_at(ledger, group[i]->thread)->host)
			reference = group[i];
	for (guint i = 0; reference && i < count; i++)
		if (group[i]->posted == group[i]->start) // it blocked
			g_array_append_vals(
				anchors[book_at(ledger, group[i]->thread)->host],
				&(struct anchor){(double)reference->end,
						 (double)(group[i]->end - reference->end)},
				1);
}

static int by_time(const void *a, const void *b)
{
	double left = ((const struct anchor *)a)->time, right = ((const struct anchor *)b)->time;
	return (left > right) - (left < right);
}

static int by_ahead(const void *a, const void *b)
{
	double left = ((const struct anchor *)a)->ahead, right = ((const struct anchor *)b)->ahead;
	return (left > right) - (left < right);
}

// Of anchors that are in the order of time, which it does not keep.
static struct anchor median_of(struct anchor *anchors, guint count)
{
	double time = anchors[count / 2].time;
	qsort(anchors, count, sizeof *anchors, by_ahead);
	return (struct anchor){time, anchors[count / 2].ahead};
}

// Medians, as not every collective synchronises. Clocks also drift, by some parts in a million.
static struct correction fit(GArray *list)
{
	const guint fewest_for_drift = 10;
	const double most_drift = 1e-3;
	if (!list->len)
		return (struct correction){0};
	g_array_sort(list, by_time);
	struct anchor *anchors = (struct anchor *)list->data;
	guint half = list->len < fewest_for_drift ? list->len : list->len / 2;
	struct anchor early = median_of(anchors, half);
	struct anchor late = half < list->len ? median_of(anchors + half, list->len - half) : early;
	double drift =
		late.time > early.time ? (late.ahead - early.ahead) / (late.time - early.time) : 0;
	return (struct correction){early.time + early.ahead, early.ahead,
				   CLAMP(drift, -most_drift, most_drift)};
}

static void correct(int64_t *time, const struct correction *by)
{
	if (*time)
		*time -= llround(by->ahead + by->drift * ((double)*time - by->time));
}

static void correct_book(struct book *book, const struct correction *by)
{
	correct(&book->start, by);
	if (!book->sites)
		return;
	for (guint i = 0; i < book->parties->len; i++) {
		struct party *party = &g_array_index(book->parties, struct party, i);
		correct(&party->since, by);
		correct(&party->posted, by);
		correct(&party->start, by);
		correct(&party->end, by);
	}
	for (guint i = 0; i < book->episodes->len; i++) {
		correct(&g_array_index(book->episodes, struct episode, i).start, by);
		correct(&g_array_index(book->episodes, struct episode, i).end, by);
	}
}

void clocks_align(struct ledger *ledger, const GPtrArray *parties)
{
	guint hosts = ledger->hosts->len;
	if (hosts < 2)
		return;
	g_autofree GArray **anchors = g_new(GArray *, hosts);
	for (guint host = 0; host < hosts; host++)
		anchors[host] = g_array_new(FALSE, FALSE, sizeof(struct anchor));
	for (guint first = 0, count; first < parties->len; first += count) {
		count = parties_with_id(parties, first);
		add_anchors(ledger, (struct party **)parties->pdata + first, count, anchors);
	}
	g_autofree struct correction *corrections = g_new0(struct correction, hosts);
	for (guint host = 0; host < hosts; host++) {
		if (host)
			corrections[host] = fit(anchors[host]);
		g_array_unref(anchors[host]);
	}
	for (int id = 0; id < (int)ledger->books->len; id++)
		correct_book(book_at(ledger, id), &corrections[book_at(ledger, id)->host]);
}
