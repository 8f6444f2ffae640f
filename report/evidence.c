#include "report/evidence.h"

#include "analysis/loops/wording.h"
#include "analysis/summaries/summarize.h"
#include "report/fields.h"
#include "report/text.h"

static json_t *access_record(const struct profile *profile, const struct array_access *access)
{
	static const char *const patterns[ACCESS_PATTERNS] = {"strided", "contiguous", "indirect",
							      "irregular", NULL};
	bool has_array = access->array || access->array_bytes,
	     has_level = access->footprint_bytes && access->level == access->farthest_level;
	return json_pack(
		"{so so so so sb sb so so so so sb sb}", "array",
		has_array ? json_taken(array_in_words(access)) : json_null(), "array_bytes",
		access->array_bytes ? json_integer(access->array_bytes) : json_null(), "file",
		json_file(profile, access->file), "line", json_line(access->file, access->line),
		"loads", access->loads, "stores", access->stores, "pattern",
		json_text(patterns[access->pattern]), "stride_bytes",
		access->pattern == ACCESS_STRIDED ? json_integer(access->stride_bytes)
						  : json_null(),
		"footprint_bytes",
		access->footprint_bytes ? json_integer(access->footprint_bytes) : json_null(),
		"level", json_text(has_level ? level_names[access->level] : NULL), "set_conflicts",
		access->has_conflicts, "false_sharing", access->is_falsely_shared);
}

DEFINE_ORDER(by_line, const struct array_access *, (*item)->line)
DEFINE_ORDER_THEN(by_footprint, const struct array_access *, -(double)(*item)->footprint_bytes,
		  by_line)
DEFINE_ORDER_THEN(by_level, const struct array_access *,
		  -(*item)->level - CACHE_LEVELS * (*item)->is_falsely_shared, by_footprint)

static json_t *words_of(const struct profile *profile, const struct diagnosis *diagnosis)
{
	const guint most = 8;
	json_t *words = json_pack("[o]", json_taken(diagnosis_in_words(profile, diagnosis)));
	g_autoptr(GPtrArray) shown = g_ptr_array_new();
	for (int i = 0; i < diagnosis->access_count; i++)
		g_ptr_array_add(shown, (void *)&diagnosis->accesses[i]);
	g_ptr_array_sort(shown, by_level);
	g_ptr_array_set_size(shown, (int)MIN(shown->len, most));
	g_ptr_array_sort(shown, by_line);
	for_each_pointer (const struct array_access, access, shown)
		json_array_append_new(words, json_taken(access_in_words(access)));
	if (diagnosis->access_count > (int)most)
		json_array_append_new(
			words, json_taken(g_strdup_printf("%d more accesses are in --json",
							  diagnosis->access_count - (int)most)));
	return words;
}

void record_add_evidence(json_t *record, const struct profile *profile, const struct row *loop)
{
	struct diagnosis diagnosis = diagnosis_of(profile, loop);
	json_t *accesses = json_array();
	for (int i = 0; i < diagnosis.access_count; i++)
		json_array_append_new(accesses, access_record(profile, &diagnosis.accesses[i]));
	record_extend(record,
		      json_pack("{so so so so so}", "bound",
				json_text(bound_names[diagnosis.bound]), "scalar_because",
				json_text(diagnosis.is_scalar ? obstacle_names[diagnosis.obstacle]
							      : NULL),
				"trip_cycles", json_measured(diagnosis.trip_cycles), "accesses",
				accesses, "_evidence",
				diagnosis.body ? words_of(profile, &diagnosis) : json_null()));
}

void evidence_print(FILE *out, const struct report *report, int function, int most)
{
	const double least_percent = 1;
	g_autoptr(GPtrArray) rows = rows_of_view(report->profile, VIEW_LOOPS);
	for_each_pointer (const struct row, row, rows) {
		if ((function != NONE && row->key.function != function) ||
		    report_percent(report, row->time.self) < least_percent || !most)
			continue;
		g_autoptr(json_t) record = record_of_row(
			report, row, "name file line end_line loop_start self_pct evidence");
		const json_t *words = json_object_get(record, "_evidence");
		if (!json_array_size(words))
			continue;
		g_autofree char *place = record_place(record);
		fputc('\n', out);
		text_paragraph(out, "", "The loop at %s%s%s, %.1f%%. %s",
			       place ? place : record_text(record, "loop_start"),
			       function == NONE ? " in " : "",
			       function == NONE ? record_text(record, "name") : "",
			       record_number(record, "self_pct"),
			       json_string_value(json_array_get(words, 0)));
		for (size_t i = 1; i < json_array_size(words); i++)
			text_paragraph(out, "  ", "%s",
				       json_string_value(json_array_get(words, i)));
		most--;
	}
}
