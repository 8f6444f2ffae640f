#include "analysis/findings/finding.h"

#include "analysis/wording.h"

bool is_worth_finding(double seconds, double base_s)
{
	const double least_share = 0.02, least_s = 0.02; // less is lost in the noise of a run
	return seconds >= MAX(least_share * base_s, least_s);
}

bool is_main_cost(double seconds, double base_s)
{
	const double least_share = 0.2;
	return is_worth_finding(seconds, base_s) && seconds >= least_share * base_s;
}

// A busy machine must not hide the program's faults. Waiting gets noisier there, so its threshold
// may rise.
static double base_of(const struct analysis *analysis)
{
	return analysis->property->time == OF_WAITING ? analysis->overview->all_s
						      : analysis->cpu_loss->undisturbed_s;
}

bool analysis_is_worth(const struct analysis *analysis, double seconds)
{
	return is_worth_finding(seconds, base_of(analysis));
}

bool analysis_is_notable(const struct analysis *analysis, double seconds)
{
	const double least_share = 0.1, least_s = 0.1;
	return seconds >= MAX(least_share * base_of(analysis), least_s);
}

struct finding *analysis_add(struct analysis *analysis, double seconds, double confidence)
{
	struct finding finding = {analysis->property,  MIN(seconds, analysis->overview->all_s),
				  confidence,          .function = NONE,
				  .file = NONE,        .context = NONE,
				  .is_sporadic = NONE, .cause_rank = NONE,
				  .cause_frame = NONE};
	g_array_append_val(analysis->findings, finding);
	return &g_array_index(analysis->findings, struct finding, analysis->findings->len - 1);
}

const char *advice_printf(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *advice = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return g_intern_string(advice);
}

void finding_set_place(struct finding *finding, int function, int file, int line, int context)
{
	finding->function = function;
	finding->file = file;
	finding->line = line;
	finding->context = context;
}

void finding_set_call(struct finding *finding, const struct profile *profile,
		      const struct row *site, int context)
{
	const struct frame *users = &(struct frame){NONE, site->key.file, site->key.line};
	context_user_frames(profile, context, &users, 1);
	finding_set_place(finding, site->key.function, users->file, users->line, context);
}

char *finding_set_hot_location(struct finding *finding, const struct profile *profile,
			       struct hot_location hot)
{
	finding_set_place(finding, hot.function, hot.file, hot.line, hot.context);
	finding->end_line = hot.end_line;
	struct frame frame = {hot.function, hot.file, hot.line};
	if (hot.file == NONE || hot.end_line <= hot.line)
		return frame_in_words(profile, &frame, NONE);
	g_autofree char *place = frame_place(profile, &frame);
	return g_strdup_printf("%s (%s-%d)", function_at(profile, hot.function)->name, place,
			       hot.end_line);
}
