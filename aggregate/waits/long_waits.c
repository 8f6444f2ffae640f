#include "aggregate/waits/long_waits.h"

enum {
	MOST_INCIDENTS = 2000,
	SHORTEST_NS = 100000
};

static int by_wait(const void *a, const void *b)
{
	double left = ((const struct incident *)a)->wait_s,
	       right = ((const struct incident *)b)->wait_s;
	return (left < right) - (left > right);
}

static void keep_longest(GArray *incidents)
{
	g_array_sort(incidents, by_wait);
	g_array_set_size(incidents, MIN(incidents->len, MOST_INCIDENTS));
}

void record_incidents(const struct ledger *ledger)
{
	GArray *incidents = ledger->profile->tables[TABLE_INCIDENTS];
	for (int thread = 0; thread < (int)ledger->books->len; thread++) {
		const struct book *book = book_at(ledger, thread);
		for (guint i = 0; book->sites && i < book->instances->len; i++) {
			const struct instance *instance =
				&g_array_index(book->instances, struct instance, i);
			const struct stratum *stratum = stratum_at(book, instance->own->stratum);
			if (instance_wait(instance) < SHORTEST_NS)
				continue;
			struct incident incident = {
				thread,
				instance->late->thread,
				stratum->context == NONE
					? ledger_site_at(book, stratum->site)->context
					: stratum->context,
				instance->kind,
				(double)(instance->own->start - ledger->origin_ns) / 1e9,
				instance_wait(instance) / 1e9};
			g_array_append_val(incidents, incident);
		}
		if (incidents->len > 16 * MOST_INCIDENTS)
			keep_longest(incidents);
	}
	keep_longest(incidents);
}
