#include "aggregate/waits/estimates.h"

#include <math.h>
#include <string.h>

static double length_of(const struct instance *instance)
{
	return (double)MAX(instance->own->end - instance->own->start, 1);
}

static int by_stratum_then_waiting(const void *a, const void *b)
{
	const struct instance *left = a, *right = b;
	if (left->own->stratum != right->own->stratum)
		return left->own->stratum < right->own->stratum ? -1 : 1;
	double first = instance_wait(left) / length_of(left),
	       second = instance_wait(right) / length_of(right);
	return (first < second) - (first > second);
}

// A call of which only one partner in N is known has that one late once in N times. So the Nth of
// the calls that waited most stands for all.
static void estimate_from(struct stratum *stratum, const struct instance *instances, guint count)
{
	double known = 0, telling = 0, length = 0, waited[WAIT_KINDS] = {0};
	for (guint i = 0; i < count; i++) {
		known += instances[i].known;
		telling += instances[i].known > 0;
	}
	if (telling == 0)
		return;
	double left = ceil(known);
	for (const struct instance *instance = instances; left > 0; instance++) {
		if (instance->known == 0)
			continue;
		length += length_of(instance);
		waited[instance->kind] += instance_wait(instance);
		left--;
	}
	for (int kind = 0; kind < WAIT_KINDS; kind++)
		stratum->waited[kind] = stratum->ns * waited[kind] / length;
	stratum->is_known = true;
	stratum->is_estimate = known < stratum->calls;
}

// With a trace, calls that are not among the instances had no partner.
static bool add_up(struct stratum *stratum, const struct instance *instances, guint count)
{
	for (guint i = 0; i < count; i++)
		if (instances[i].known < 1)
			return false;
	for (guint i = 0; i < count; i++)
		stratum->waited[instances[i].kind] += instance_wait(&instances[i]);
	return stratum->is_known = true;
}

// All of the polls that found nothing were waiting; the logs only tell for what.
static void estimate_polls(struct stratum *stratum, const struct instance *instances, guint count)
{
	double lengths[WAIT_KINDS] = {[WAIT_LATE_SENDER] = 1};
	for (guint i = 0; i < count; i++) {
		lengths[instances[i].kind] += length_of(&instances[i]);
	}
	int most = 0;
	for (int kind = 0; kind < WAIT_KINDS; kind++)
		most = lengths[kind] > lengths[most] ? kind : most;
	stratum->waited[most] = stratum->ns;
	stratum->is_known = true;
}

// Takes the transfer to last as long as in the site's logged calls of the nearest duration.
static void borrow_estimate(const struct book *book, const bool *is_logged, struct stratum *stratum,
			    enum wait_kind usual)
{
	const struct stratum *nearest = NULL;
	for (guint i = 0; i < book->strata->len; i++) {
		const struct stratum *other = stratum_at(book, i);
		if (is_logged[i] && other->site == stratum->site && other->calls > 0 &&
		    (!nearest ||
		     abs(other->class - stratum->class) < abs(nearest->class - stratum->class)))
			nearest = other;
	}
	if (!nearest)
		return;
	double transfer = (nearest->ns - stratum_wait(nearest)) / nearest->calls;
	stratum->waited[usual] = MAX(stratum->ns - stratum->calls * transfer, 0);
	stratum->is_known = stratum->is_estimate = true;
}

// Such a call has no partner unless it completes a contact. Others may wait in ways that we do not
// follow, as for a lock on a window or for a persistent collective's request.
static bool is_local(const char *name)
{
	static const char *const others[] = {
		"MPI_Init",   "MPI_Win_",  "MPI_File_",  "MPI_Comm_", "MPI_Intercomm_",
		"MPI_Put",    "MPI_Get",   "MPI_Acc",    "MPI_Fetch", "MPI_Compare",
		"MPI_Buffer", "MPI_Mrecv", "MPI_Lookup", "MPI_Wait"};
	for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
		if (g_str_has_prefix(name, others[i]))
			return false;
	return true;
}

static bool only_posts(const char *name)
{
	return (g_str_has_prefix(name, "MPI_I") && !strstr(name, "probe") && is_local(name)) ||
	       g_str_has_prefix(name, "MPI_Start");
}

void estimate_waits(struct book *book, bool clocks_differ, bool is_traced)
{
	g_array_sort(book->instances, by_stratum_then_waiting);
	const struct instance *instances = (const struct instance *)book->instances->data;
	g_autofree bool *is_logged = g_new0(bool, book->strata->len + 1);
	g_autofree bool *has_instances = g_new0(bool, book->strata->len + 1);
	g_autofree struct instance *longest = g_new0(struct instance, book->sites->len + 1);
	for (guint index = 0, next = 0; index < book->strata->len; index++) {
		struct stratum *stratum = stratum_at(book, index);
		guint first = next;
		for (; next < book->instances->len && instances[next].own->stratum == index; next++)
			if (!longest[stratum->site].own ||
			    instance_wait(&instances[next]) >
				    instance_wait(&longest[stratum->site]))
				longest[stratum->site] = instances[next];
		if (only_posts(ledger_site_at(book, stratum->site)->name))
			stratum->is_known = true;
		else if (stratum->is_poll)
			estimate_polls(stratum, next > first ? instances + first : NULL,
				       next - first);
		else if (next > first &&
			 !(is_traced && add_up(stratum, instances + first, next - first)))
			estimate_from(stratum, instances + first, next - first);
		has_instances[index] = next > first;
		is_logged[index] = stratum->is_known && !stratum->is_poll;
		stratum->is_estimate |= clocks_differ && next > first && !stratum->is_poll;
		// The poll that succeeds is the transfer.
		for (guint i = 0; stratum->is_poll && i < book->strata->len; i++)
			stratum_at(book, i)->is_known |= stratum_at(book, i)->site == stratum->site;
	}
	for (guint index = 0; index < book->strata->len; index++) {
		struct stratum *stratum = stratum_at(book, index);
		const struct ledger_site *site = ledger_site_at(book, stratum->site);
		stratum->is_known |= site->has_contacts ? is_traced && !has_instances[index]
							: is_local(site->name);
		if (!stratum->is_known)
			borrow_estimate(book, is_logged, stratum, longest[stratum->site].kind);
	}
}
