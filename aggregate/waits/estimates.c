#include "aggregate/waits/estimates.h"

#include <stdlib.h>

// The logged calls of a stratum that are paired in one way.
struct sample {
	double calls, ns, waited[WAIT_KINDS], all_waited;
};

static double length_of(const struct instance *instance)
{
	return (double)MAX(instance->own->end - instance->own->start, 1);
}

static int by_stratum(const void *a, const void *b)
{
	const struct instance *left = a, *right = b;
	return (left->own->stratum > right->own->stratum) -
	       (left->own->stratum < right->own->stratum);
}

static void add_scaled(struct stratum *stratum, const struct sample *sample, double factor,
		       bool is_paired)
{
	for (int kind = 0; kind < WAIT_KINDS; kind++)
		stratum->waited[kind] += factor * sample->waited[kind];
	if (!is_paired)
		stratum->unknown_ns += factor * (sample->ns - sample->all_waited);
}

// The logged calls stand for all. Those whose partners were all logged too stand for those whose
// partners were not. Returns false if no call had a partner in the logs.
static bool estimate_from(struct stratum *stratum, const struct instance *instances, guint count,
			  bool is_traced)
{
	struct sample samples[NOT_LOGGED + 1] = {{0}};
	double logged_ns = 0;
	for (const struct instance *instance = instances; instance < instances + count;
	     instance++) {
		struct sample *sample = &samples[instance->pairing];
		sample->calls++;
		sample->ns += length_of(instance);
		sample->waited[instance->kind] += instance_wait(instance);
		sample->all_waited += instance_wait(instance);
		logged_ns += length_of(instance);
	}
	if (samples[NOT_LOGGED].calls == count)
		return false;
	// With a trace, calls that are not among the instances had no partner.
	double scale = is_traced ? 1 : stratum->ns / logged_ns;
	bool has_paired = samples[PAIRED].calls > 0;
	const struct sample *best = &samples[has_paired ? PAIRED : PARTLY_LOGGED];
	double rest_ns = scale * (logged_ns - samples[UNPAIRED].ns);
	add_scaled(stratum, &samples[UNPAIRED], scale, false);
	if (best->calls > 0)
		add_scaled(stratum, best, rest_ns / best->ns, has_paired);
	else
		stratum->unknown_ns += rest_ns;
	stratum->is_estimate =
		!is_traced && samples[PAIRED].calls + samples[UNPAIRED].calls < stratum->calls;
	return true;
}

// All of the polls that found nothing were waiting; the logs only tell for what.
static void estimate_polls(struct stratum *stratum, const struct instance *instances, guint count)
{
	double lengths[WAIT_KINDS] = {[WAIT_LATE_SENDER] = 1};
	for (guint i = 0; i < count; i++)
		lengths[instances[i].kind] += length_of(&instances[i]);
	int most = 0;
	for (int kind = 0; kind < WAIT_KINDS; kind++)
		if (lengths[kind] > lengths[most])
			most = kind;
	stratum->waited[most] = stratum->ns;
}

// Takes the transfer to last as long as in the site's logged calls of the nearest duration.
static bool borrow_estimate(const struct book *book, const bool *is_logged, struct stratum *stratum,
			    enum wait_kind usual)
{
	const struct stratum *nearest = NULL;
	for (guint i = 0; i < book->strata->len; i++) {
		const struct stratum *other = stratum_at(book, i);
		if (is_logged[i] && other->site == stratum->site && other->calls > 0 &&
		    other->unknown_ns < other->ns / 2 &&
		    (!nearest ||
		     abs(other->class - stratum->class) < abs(nearest->class - stratum->class)))
			nearest = other;
	}
	if (!nearest)
		return false;
	double transfer = (nearest->ns - stratum_wait(nearest)) / nearest->calls;
	stratum->waited[usual] = MAX(stratum->ns - stratum->calls * transfer, 0);
	return stratum->is_estimate = true;
}

static bool never_waits(struct call_type type)
{
	return type.form == CALL_POSTS || type.kind == CALL_LOCAL || type.kind == CALL_ABORT ||
	       (type.form == CALL_PREPARES && type.kind < CALL_BARRIER);
}

// Such as a send to MPI_PROC_NULL, or a wait for null requests.
static bool is_quick_without_partner(const struct stratum *stratum, struct call_type type)
{
	return type.kind >= CALL_SEND && type.kind <= CALL_POLL &&
	       stratum->class < RAW_FIRST_LONG_CLASS;
}

void estimate_waits(const struct ledger *ledger, struct book *book)
{
	g_array_sort(book->instances, by_stratum);
	const struct instance *instances = (const struct instance *)book->instances->data;
	g_autofree bool *is_logged = g_new0(bool, book->strata->len + 1);
	g_autofree bool *is_polled = g_new0(bool, book->sites->len + 1);
	g_autofree struct instance *longest = g_new0(struct instance, book->sites->len + 1);
	for (guint index = 0, next = 0; index < book->strata->len; index++) {
		struct stratum *stratum = stratum_at(book, index);
		guint first = next;
		for (; next < book->instances->len && instances[next].own->stratum == index; next++)
			if (!longest[stratum->site].own ||
			    instance_wait(&instances[next]) >
				    instance_wait(&longest[stratum->site]))
				longest[stratum->site] = instances[next];
		is_polled[stratum->site] |= stratum->is_poll;
		if (stratum->is_poll) {
			estimate_polls(stratum, next > first ? instances + first : NULL,
				       next - first);
		} else if (next > first &&
			   !never_waits(ledger_site_at(book, stratum->site)->type)) {
			is_logged[index] = estimate_from(stratum, instances + first, next - first,
							 ledger->is_traced);
			stratum->is_estimate |= ledger->hosts->len > 1;
		}
	}
	for (guint index = 0; index < book->strata->len; index++) {
		struct stratum *stratum = stratum_at(book, index);
		const struct ledger_site *site = ledger_site_at(book, stratum->site);
		// At a site that polls, the poll that succeeds is the transfer.
		if (is_logged[index] || is_polled[stratum->site] || never_waits(site->type))
			continue;
		bool is_known = site->has_contacts && !ledger->is_traced
					? borrow_estimate(book, is_logged, stratum,
							  longest[stratum->site].kind)
					: is_quick_without_partner(stratum, site->type);
		stratum->unknown_ns = is_known ? 0 : stratum->ns;
	}
}
