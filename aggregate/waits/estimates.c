#include "aggregate/waits/estimates.h"

#include <stdlib.h>

// The logged calls of a stratum that are paired in one way.
struct sample {
	double calls, ns, waited[WAIT_KINDS], all_waited;
};

DEFINE_ORDER(by_stratum, struct matched_call, item->stratum)

static void add_scaled(struct stratum *stratum, const struct sample *sample, double factor,
		       bool is_paired)
{
	for (int kind = 0; kind < WAIT_KINDS; kind++)
		stratum->waited[kind] += factor * sample->waited[kind];
	if (!is_paired)
		stratum->unknown_ns += factor * (sample->ns - sample->all_waited);
}

// Scales the logged calls up to the whole stratum. Calls whose partners were all logged stand in
// for calls whose partners were thinned out. Returns false if no call had a partner in the logs.
static bool estimate_from_logged(struct stratum *stratum, bool is_traced)
{
	struct sample samples[NOT_LOGGED + 1] = {{0}};
	double logged_calls = 0, logged_ns = 0;
	for (guint i = 0; i < stratum->matched_count; i++) {
		const struct matched_call *call = &stratum->matched[i];
		struct sample *sample = &samples[call->pairing];
		sample->calls += call->calls;
		sample->ns += call->ns;
		sample->waited[call->kind] += call->wait_ns;
		sample->all_waited += call->wait_ns;
		logged_calls += call->calls;
		logged_ns += call->ns;
	}
	if (samples[NOT_LOGGED].calls == logged_calls)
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
static void estimate_polls(struct stratum *stratum)
{
	double lengths[WAIT_KINDS] = {[WAIT_LATE_SENDER] = 1};
	for (guint i = 0; i < stratum->matched_count; i++)
		lengths[stratum->matched[i].kind] += stratum->matched[i].ns;
	int most = 0;
	for (int kind = 0; kind < WAIT_KINDS; kind++)
		if (lengths[kind] > lengths[most])
			most = kind;
	stratum->waited[most] = stratum->ns;
}

// Takes the transfer to last as long as in the site's logged calls of the nearest duration, among
// the strata whose time is mostly known.
static bool borrow_estimate(const struct thread_log *log, const bool *is_logged,
			    struct stratum *stratum, enum wait_kind usual)
{
	const struct stratum *nearest = NULL;
	for (guint i = 0; i < log->strata->len; i++) {
		const struct stratum *other = stratum_at(log, i);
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
	return !type.is_mpi || type.form == CALL_POSTS || type.kind == CALL_LOCAL ||
	       type.kind == CALL_ABORT || (type.form == CALL_PREPARES && type.kind < CALL_BARRIER);
}

// Such as a send to MPI_PROC_NULL, or a wait for null requests.
static bool is_quick_without_partner(const struct stratum *stratum, struct call_type type)
{
	return type.kind >= CALL_SEND && type.kind <= CALL_POLL &&
	       stratum->class < RAW_FIRST_LONG_CLASS;
}

void estimate_waits(const struct job_logs *logs, struct thread_log *log)
{
	g_array_sort(log->matched_calls, by_stratum);
	g_autofree bool *is_logged = g_new0(bool, log->strata->len + 1);
	g_autofree bool *is_polled = g_new0(bool, log->sites->len + 1);
	g_autofree struct matched_call *longest = g_new0(struct matched_call, log->sites->len + 1);
	for_each (const struct matched_call, call, log->matched_calls) {
		struct stratum *stratum = stratum_at(log, call->stratum);
		if (!stratum->matched_count++)
			stratum->matched = call;
		if (longest[stratum->site].calls == 0 ||
		    call->wait_ns > longest[stratum->site].wait_ns)
			longest[stratum->site] = *call;
	}
	for (guint index = 0; index < log->strata->len; index++) {
		struct stratum *stratum = stratum_at(log, index);
		is_polled[stratum->site] |= stratum->is_poll;
		if (stratum->is_poll) {
			estimate_polls(stratum);
		} else if (stratum->matched &&
			   !never_waits(log_site_at(log, stratum->site)->type)) {
			is_logged[index] = estimate_from_logged(stratum, logs->is_traced);
			stratum->is_estimate |= logs->hosts->len > 1;
		}
	}
	for (guint index = 0; index < log->strata->len; index++) {
		struct stratum *stratum = stratum_at(log, index);
		const struct log_site *site = log_site_at(log, stratum->site);
		// At a site that polls, the poll that succeeds is the transfer.
		if (is_logged[index] || is_polled[stratum->site] || never_waits(site->type))
			continue;
		bool is_known = site->has_comm_events && !logs->is_traced
					? borrow_estimate(log, is_logged, stratum,
							  longest[stratum->site].kind)
					: is_quick_without_partner(stratum, site->type);
		stratum->unknown_ns = is_known ? 0 : stratum->ns;
	}
}
