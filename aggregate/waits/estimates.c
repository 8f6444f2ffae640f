#include "aggregate/waits/estimates.h"

#include <stdlib.h>

// The logged calls of a stratum that are paired in one way.
struct sample {
	double calls, ns, waited[WAIT_KINDS], all_waited;
};

static double length_of(const struct matched_call *matched_call)
{
	return (double)MAX(matched_call->own->end - matched_call->own->start, 1);
}

static int by_stratum(const void *a, const void *b)
{
	const struct matched_call *left = a, *right = b;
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
static bool estimate_from(struct stratum *stratum, const struct matched_call *matched_calls,
			  guint count, bool is_traced)
{
	struct sample samples[NOT_LOGGED + 1] = {{0}};
	double logged_ns = 0;
	for (const struct matched_call *matched_call = matched_calls;
	     matched_call < matched_calls + count; matched_call++) {
		struct sample *sample = &samples[matched_call->pairing];
		sample->calls++;
		sample->ns += length_of(matched_call);
		sample->waited[matched_call->kind] += matched_call_wait(matched_call);
		sample->all_waited += matched_call_wait(matched_call);
		logged_ns += length_of(matched_call);
	}
	if (samples[NOT_LOGGED].calls == count)
		return false;
	// With a trace, calls that are not among the matched calls had no partner.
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
static void estimate_polls(struct stratum *stratum, const struct matched_call *matched_calls,
			   guint count)
{
	double lengths[WAIT_KINDS] = {[WAIT_LATE_SENDER] = 1};
	for (guint i = 0; i < count; i++)
		lengths[matched_calls[i].kind] += length_of(&matched_calls[i]);
	int most = 0;
	for (int kind = 0; kind < WAIT_KINDS; kind++)
		if (lengths[kind] > lengths[most])
			most = kind;
	stratum->waited[most] = stratum->ns;
}

// Takes the transfer to last as long as in the site's logged calls of the nearest duration.
static bool borrow_estimate(const struct thread_log *thread_log, const bool *is_logged,
			    struct stratum *stratum, enum wait_kind usual)
{
	const struct stratum *nearest = NULL;
	for (guint i = 0; i < thread_log->strata->len; i++) {
		const struct stratum *other = stratum_at(thread_log, i);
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

void estimate_waits(const struct job_logs *job_logs, struct thread_log *thread_log)
{
	g_array_sort(thread_log->matched_calls, by_stratum);
	const struct matched_call *matched_calls =
		(const struct matched_call *)thread_log->matched_calls->data;
	g_autofree bool *is_logged = g_new0(bool, thread_log->strata->len + 1);
	g_autofree bool *is_polled = g_new0(bool, thread_log->sites->len + 1);
	g_autofree struct matched_call *longest =
		g_new0(struct matched_call, thread_log->sites->len + 1);
	for (guint index = 0, next = 0; index < thread_log->strata->len; index++) {
		struct stratum *stratum = stratum_at(thread_log, index);
		guint first = next;
		for (; next < thread_log->matched_calls->len &&
		       matched_calls[next].own->stratum == index;
		     next++)
			if (!longest[stratum->site].own ||
			    matched_call_wait(&matched_calls[next]) >
				    matched_call_wait(&longest[stratum->site]))
				longest[stratum->site] = matched_calls[next];
		is_polled[stratum->site] |= stratum->is_poll;
		if (stratum->is_poll) {
			estimate_polls(stratum, next > first ? matched_calls + first : NULL,
				       next - first);
		} else if (next > first &&
			   !never_waits(log_site_at(thread_log, stratum->site)->type)) {
			is_logged[index] = estimate_from(stratum, matched_calls + first,
							 next - first, job_logs->is_traced);
			stratum->is_estimate |= job_logs->hosts->len > 1;
		}
	}
	for (guint index = 0; index < thread_log->strata->len; index++) {
		struct stratum *stratum = stratum_at(thread_log, index);
		const struct log_site *site = log_site_at(thread_log, stratum->site);
		// At a site that polls, the poll that succeeds is the transfer.
		if (is_logged[index] || is_polled[stratum->site] || never_waits(site->type))
			continue;
		bool is_known = site->has_comm_events && !job_logs->is_traced
					? borrow_estimate(thread_log, is_logged, stratum,
							  longest[stratum->site].kind)
					: is_quick_without_partner(stratum, site->type);
		stratum->unknown_ns = is_known ? 0 : stratum->ns;
	}
}
