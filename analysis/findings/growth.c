// Routines that cost more with every step.
#include "analysis/findings/properties.h"

void find_growing_cost(struct analysis *analysis)
{
	const double quarters = 4;
	const struct profile *profile = analysis->profile;
	for_each (const struct row, row, profile->tables[TABLE_ROWS]) {
		double seconds = row->time.self * (1 - quarters * row->first_part);
		if (!(row->first_part > 0) || row->context == NONE ||
		    !analysis_is_notable(analysis, seconds))
			continue;
		int context = context_in_user_code(profile, row->context);
		if (context == NONE ||
		    !location_users_frame(profile, context_at(profile, context)->location))
			continue;
		const struct frame *frame = context_frame(profile, context);
		struct finding *finding = analysis_add(analysis, seconds, 0.6);
		g_autofree char *place = finding_set_hot_location(
			finding, profile,
			(struct hot_location){frame->function, frame->file, frame->line,
					      .context = context});
		finding->what =
			g_strdup_printf("The cost of %s grows through the run: beside the same "
					"other work, it is %.0f "
					"times as high in the last quarter as in the first.",
					place, row->last_part / row->first_part);
		finding->is_estimate = true;
	}
}
