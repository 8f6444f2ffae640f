#include "analysis/diff/verdict.h"

#include "analysis/diff/significance.h"
#include "analysis/diff/warnings.h"
#include "analysis/rates.h"
#include "base/numbers.h"

#include <math.h>

// Two counts of instructions are called equal within these parts: for a program, and a function.
static const double SAME_IN_ALL = 0.001, SAME_IN_FUNCTION = 0.005;
static const double SAME_FLOPS = 0.02; // which hardware counts less well

bool comparison_estimates_cycles(const struct comparison *comparison)
{
	for (guint run = 0; run < comparison->runs->len; run++)
		if (cycles_are_estimated(comparison_run(comparison, run)->profile))
			return true;
	return false;
}

// "14% more", "2.3 times the", "40% fewer".
static char *more_or_fewer(double a, double b)
{
	if (b >= 2 * a && a > 0)
		return g_strdup_printf("%.1f times the", b / a);
	double percent = 100 * fabs(b - a) / a;
	int decimals = percent < 0.95;
	return g_strdup_printf("%.*f%% %s", decimals, percent, b > a ? "more" : "fewer");
}

static char *pair_headline(const struct comparison *comparison)
{
	double a = whole_on(comparison, 0).seconds, b = whole_on(comparison, 1).seconds;
	GString *line = g_string_new(NULL);
	g_autofree char *first = text_seconds(a), *second = text_seconds(b);
	if (comparison->whole.change.is_significant && MAX(a, b) >= 2 * MIN(a, b))
		g_string_printf(line, "B is %.1f times as %s as A: %s s against %s s",
				MAX(a, b) / MIN(a, b), b > a ? "slow" : "fast", second, first);
	else if (comparison->whole.change.is_significant)
		g_string_printf(line, "B is %s: it takes %.0f%% %s time than A, %s s against %s s",
				b > a ? "slower" : "faster", 100 * fabs(b - a) / a,
				b > a ? "more" : "less", second, first);
	else
		g_string_printf(line, "%s: B takes %s s and A %s s",
				comparison_is_disturbed(comparison)
					? "The wall times do not compare"
					: "No clear difference in the whole",
				second, first);
	if (comparison_has_repeats(comparison))
		g_string_append_printf(line, " (%+.2f +- %.2f s)", b - a,
				       comparison->whole.change.error_s);
	g_string_append_c(line, '.');
	a = whole_on(comparison, 0).instructions;
	b = whole_on(comparison, 1).instructions;
	g_autofree char *amount = more_or_fewer(a, b);
	if (a > 0 && b > 0 && fabs(b - a) > a * SAME_IN_ALL)
		g_string_append_printf(line, " B executes %s instructions.", amount);
	else if (a > 0 && b > 0)
		g_string_append(line, " Both execute as many instructions.");
	a = whole_on(comparison, 0).flops;
	b = whole_on(comparison, 1).flops;
	g_autofree char *flops = more_or_fewer(a, b);
	if (MIN(a, b) > FEWEST_FLOPS && fabs(b - a) > a * SAME_FLOPS)
		g_string_append_printf(line, " B does %s flops.", flops);
	return g_string_free(line, FALSE);
}

// The end of a sentence that begins "solve is slower".
static char *explain(const struct comparison *comparison, const struct unit *unit)
{
	struct unit_cost a = unit_mean(comparison, unit, 0), b = unit_mean(comparison, unit, 1);
	const struct change *change = &unit->change;
	if (a.seconds == 0 || b.seconds == 0)
		return g_strdup_printf(": it has no time in %s.", a.seconds == 0 ? "A" : "B");
	if (!isfinite(change->from_ipc_s) || change->cause == CAUSE_NONE || !(a.instructions > 0))
		return g_strdup(".");
	double ipc[] = {unit_ipc(comparison, unit, 0), unit_ipc(comparison, unit, 1)};
	const char *mark = comparison_estimates_cycles(comparison) ? "~" : "";
	g_autofree char *amount = more_or_fewer(a.instructions, b.instructions);
	g_autofree char *counts =
		fabs(b.instructions - a.instructions) < a.instructions * SAME_IN_FUNCTION
			? g_strdup("the same instructions")
			: g_strdup_printf("%s instructions (%+.2f s)", amount,
					  change->from_instructions_s);
	g_autofree char *values =
		isnan(ipc[0] + ipc[1])
			? g_strdup("")
			: g_strdup_printf("%s%.2f to %s%.2f, ", mark, ipc[0], mark, ipc[1]);
	g_autofree char *rate =
		g_strdup_printf("%s IPC (%s%+.2f s)", change->from_ipc_s > 0 ? "lower" : "higher",
				values, change->from_ipc_s);
	bool is_ipc = change->cause == CAUSE_IPC;
	return g_strdup_printf(" from %s, with %s.", is_ipc ? rate : counts,
			       is_ipc ? counts : rate);
}

// A sentence on what differs in its machine code, or an empty text.
static char *compilers_doing(const struct comparison *comparison, const struct unit *unit)
{
	const double least_in_vectors = 0.5, most_in_scalar_code = 0.2, least_widening = 1.5;
	for (int side = 0; side < 2; side++) {
		struct unit_cost own = unit_mean(comparison, unit, side),
				 other = unit_mean(comparison, unit, !side);
		if (MIN(own.samples, other.samples) < FEWEST_FOR_MIX)
			break;
		double bits = own.mix_bits / own.mix_vector_flops,
		       other_bits = other.mix_bits / other.mix_vector_flops;
		bool has_vectors = own.mix_vector_flops / own.mix_flops > least_in_vectors;
		if (has_vectors && other.mix_vector_flops / other.mix_flops < most_in_scalar_code)
			return g_strdup_printf(" It is vectorised in %s alone.", side_label(side));
		if (has_vectors && bits >= least_widening * other_bits)
			return g_strdup_printf(
				" It has wider vectors in %s: %.0f bits against %.0f.",
				side_label(side), bits, other_bits);
	}
	bool is_in_b = unit_is_inlined(comparison, unit, 1);
	return unit_mean(comparison, unit, 0).seconds > 0 &&
			       unit_mean(comparison, unit, 1).seconds > 0 &&
			       is_in_b != unit_is_inlined(comparison, unit, 0)
		       ? g_strdup_printf(" It is inlined in %s alone.", side_label(is_in_b))
		       : g_strdup("");
}

static struct compiler compiler_on(const struct comparison *comparison, int side)
{
	const struct compared_run *run = comparison_first_run(comparison, side);
	return run->overview->compiler == NONE
		       ? (struct compiler){0}
		       : *compiler_at(run->profile, run->overview->compiler);
}

static char *build_advice(const struct comparison *comparison)
{
	struct compiler a = compiler_on(comparison, 0), b = compiler_on(comparison, 1);
	if (!g_strcmp0(a.name, b.name) && !g_strcmp0(a.flags, b.flags))
		return NULL;
	g_autoptr(GString) better_in_a = g_string_new(NULL), better_in_b = g_string_new(NULL);
	for_each_pointer (const struct unit, file, comparison->units[UNIT_FILE]) {
		GString *list = file->change.seconds > 0 ? better_in_a : better_in_b;
		if (file->change.is_significant)
			g_string_append_printf(list, "%s%s (%.2f s)", list->len ? ", " : "",
					       file->name, fabs(file->change.seconds));
	}
	if (!better_in_a->len || !better_in_b->len)
		return NULL;
	bool b_wins = whole_on(comparison, 1).seconds < whole_on(comparison, 0).seconds;
	return g_strdup_printf(
		"Neither build wins everywhere. Build as %s, but these files with %s's flags: %s.",
		b_wins ? "B" : "A", b_wins ? "A" : "B", (b_wins ? better_in_a : better_in_b)->str);
}

static struct verdict pair_verdict(const struct comparison *comparison)
{
	struct verdict verdict = {pair_headline(comparison), .advice = build_advice(comparison)};
	const GPtrArray *functions = comparison->units[UNIT_FUNCTION];
	for (guint i = 0, count = 0; i < functions->len && count < MOST_REASONS; i++) {
		const struct unit *unit = functions->pdata[i];
		if (!unit->change.is_significant || unit->function_kind != FUNCTION_CODE)
			continue;
		g_autofree char *why = explain(comparison, unit),
				*code = compilers_doing(comparison, unit);
		verdict.reasons[count++] = (struct reason){
			unit->change.seconds,
			g_strconcat(unit->name,
				    unit->change.seconds > 0 ? " is slower" : " is faster", why,
				    code, NULL)};
	}
	if (comparison_has_repeats(comparison))
		verdict.method = g_strdup_printf("* is beyond the spread of %d and %d runs, "
						 "allowing for the number of rows. +- is "
						 "one standard error.",
						 comparison_run_count(comparison, 0),
						 comparison_run_count(comparison, 1));
	else
		verdict.method = g_strdup("+- is the sampling error alone. Identical runs can "
					  "differ by 15%, and by 25% in "
					  "one routine: * is beyond that, or borne out by the "
					  "counts. Repeated runs and --vs "
					  "resolve smaller changes.");
	if (isnan(whole_on(comparison, 0).instructions) &&
	    isnan(whole_on(comparison, 1).instructions))
		verdict.lack = g_strdup("No counts to tell more instructions from lower IPC: "
					"`sample-run --count` runs the command twice for them.");
	return verdict;
}

static struct verdict series_verdict(const struct comparison *comparison)
{
	int best = 0;
	for (int side = 0; side < comparison->sides; side++)
		if (whole_on(comparison, side).seconds < whole_on(comparison, best).seconds)
			best = side;
	return (struct verdict){
		g_strdup_printf("%s took the least time, %.2f s.", side_label(best),
				whole_on(comparison, best).seconds),
		.method = g_strdup("These are single runs, which can differ by 15% for no reason. "
				   "Compare two to see what is noise, and why they differ.")};
}

static struct verdict scaling_verdict(const struct comparison *comparison, enum scaling scaling)
{
	const double least_loss_pct = 2; // as for a finding
	int last = comparison->sides - 1;
	struct scaling_point largest = scaling_point(comparison, scaling, last);
	GString *line = g_string_new(NULL);
	g_string_printf(line, "From %d to %d threads in all, %s scaling is %.0f%% efficient.",
			scaling_point(comparison, scaling, 0).workers, largest.workers,
			scaling == SCALING_WEAK ? "weak" : "strong", largest.efficiency_pct);
	const GPtrArray *functions = comparison->units[UNIT_FUNCTION];
	const struct unit *worst = functions->len ? functions->pdata[0] : NULL;
	if (worst && worst->loss_pct >= least_loss_pct)
		g_string_append_printf(line, " %s loses the most, %.0f%% of the time.", worst->name,
				       worst->loss_pct);
	return (struct verdict){
		g_string_free(line, FALSE),
		.method = g_strdup_printf(
			"Loss is the share of %s's time that perfect scaling would save. Among the "
			"functions, waiting counts for the one that caused it.",
			side_label(last))};
}

struct verdict verdict_of(const struct comparison *comparison, enum scaling scaling)
{
	if (comparison->is_scaling)
		return scaling_verdict(comparison, scaling);
	return comparison->sides == 2 ? pair_verdict(comparison) : series_verdict(comparison);
}

void verdict_clear(struct verdict *verdict)
{
	g_free(verdict->headline);
	for (int i = 0; i < MOST_REASONS; i++)
		g_free(verdict->reasons[i].text);
	g_free(verdict->advice);
	g_free(verdict->method);
	g_free(verdict->lack);
}
