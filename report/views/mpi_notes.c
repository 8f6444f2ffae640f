#include "report/views/mpi_notes.h"

#include "analysis/summaries/summarize.h"
#include "analysis/wording.h"
#include "base/numbers.h"
#include "profile/call_kinds.h"
#include "report/text.h"

// An amount over some call sites, and the site that has most of it.
struct site_sum {
	double amount, most;
	const struct row *site;
};

static const char *call_of(const struct profile *profile, const struct row *site)
{
	return function_at(profile, site->key.function)->name;
}

static struct site_sum sum_sites(const struct profile *profile,
				 double (*amount_of)(const char *call, const struct row *site))
{
	struct site_sum sum = {0};
	g_autoptr(GPtrArray) sites = rows_of_view(profile, VIEW_MPI);
	for (guint i = 0; i < sites->len; i++) {
		double amount = amount_of(call_of(profile, sites->pdata[i]), sites->pdata[i]);
		sum.amount += amount;
		if (amount > sum.most) {
			sum.most = amount;
			sum.site = sites->pdata[i];
		}
	}
	return sum;
}

// "all in MPI_Recv (halo.f90:49)"
static char *where_most(const struct profile *profile, const struct site_sum *sum)
{
	g_autofree char *path = context_call_path(profile, sum->site->context, 1);
	return g_strdup_printf("%s in %s%s%s%s",
			       sum->most == sum->amount      ? "all"
			       : sum->most > sum->amount / 2 ? "mostly"
							     : "partly",
			       call_of(profile, sum->site), *path ? " (" : "", path,
			       *path ? ")" : "");
}

static double calls_of(const char *call G_GNUC_UNUSED, const struct row *site)
{
	return site->calls;
}

static double unknown_seconds(const char *call, const struct row *site)
{
	return call_is_communication(call) ? site->unknown_s : 0;
}

static double bytes_of_collectives(const char *call, const struct row *site)
{
	return call_is_collective(call) ? site->bytes : 0;
}

static double bytes_of_one_sided(const char *call, const struct row *site)
{
	return call_type_of(call).kind == CALL_ACCESS ? site->bytes : 0;
}

// An empty table shows that nothing happened only if every call was recorded.
static void print_nothing(FILE *out, const struct profile *profile, const char *nothing_happened)
{
	const struct run *run = run_of(profile);
	if (sum_sites(profile, calls_of).amount == 0)
		text_paragraph(out, "", "No MPI calls were timed.");
	else if (!run->complete)
		text_paragraph(out, "", "None were recorded, but the record is not whole.");
	else
		text_paragraph(out, "", "%s", nothing_happened);
}

// Less would print as 0.
static const double LEAST_UNKNOWN_S = 0.0005;

void print_unknown_waits(FILE *out, const struct report *report, bool is_empty G_GNUC_UNUSED)
{
	struct site_sum unknown = sum_sites(report->profile, unknown_seconds);
	if (!unknown.site || unknown.amount < LEAST_UNKNOWN_S)
		return;
	g_autofree char *seconds = text_seconds(unknown.amount),
			*share = text_percent(report_percent(report, unknown.amount)),
			*where = where_most(report->profile, &unknown);
	text_paragraph(
		out, "",
		"Unknown: %s s (%s) may be waiting or transfer, %s. Those calls could not be "
		"paired with their partners'.",
		seconds, share, where);
}

void print_notes_on_waits(FILE *out, const struct report *report, bool is_empty)
{
	if (is_empty && sum_sites(report->profile, unknown_seconds).amount < LEAST_UNKNOWN_S)
		print_nothing(out, report->profile, "No rank waited for another.");
	print_unknown_waits(out, report, is_empty);
}

void print_notes_on_sizes(FILE *out, const struct report *report, bool is_empty)
{
	if (is_empty)
		print_nothing(out, report->profile, "No messages were sent.");
	else if (sum_sites(report->profile, bytes_of_collectives).amount > 0)
		text_paragraph(out, "",
			       "A collective counts once a call, with its bytes for all peers.");
}

static void print_moved(FILE *out, const struct profile *profile, const char *what,
			struct site_sum moved)
{
	if (!moved.site)
		return;
	g_autofree char *bytes = text_bytes(moved.amount), *where = where_most(profile, &moved);
	text_paragraph(out, "", "%s moved %s, %s.", what, bytes, where);
}

void print_notes_on_traffic(FILE *out, const struct report *report, bool is_empty)
{
	const struct profile *profile = report->profile;
	if (is_empty)
		print_nothing(out, profile, "No point-to-point messages were sent.");
	print_moved(out, profile, "Collectives", sum_sites(profile, bytes_of_collectives));
	print_moved(out, profile, "One-sided calls", sum_sites(profile, bytes_of_one_sided));
}
