// MPI calls by call site.
#include "report/views/mpi_notes.h"
#include "report/views/view.h"

// Under a site that several places lead to, those that matter.
static json_t *arrange_mpi(const struct report *report G_GNUC_UNUSED, const json_t *records,
			   int top, size_t *left_out G_GNUC_UNUSED)
{
	enum {
		MOST_CALLERS = 4
	};
	json_t *shown = json_array();
	for (size_t i = 0; i < MIN(json_array_size(records), (size_t)top); i++) {
		json_t *site = json_array_get(records, i),
		       *callers = json_object_get(site, "callers");
		json_array_append(shown, site);
		for (size_t j = 0;
		     json_array_size(callers) > record_is_users_call(site) && j < MOST_CALLERS; j++)
			if (record_number(json_array_get(callers, j), "time_pct") >= LEAST_PERCENT)
				json_array_append(shown, json_array_get(callers, j));
	}
	return shown;
}

static struct label mpi_label(const json_t *record)
{
	if (record_has(record, "call"))
		return site_label(record, record_text(record, "call"),
				  record_text(record, "caller"));
	return (struct label){2, g_strconcat("<- ", record_text(record, "function"), NULL),
			      record_place(record), NULL};
}

const struct table_view mpi_view = {
	"mpi",
	.default_top = 30,
	VIEW_MPI,
	"call=name caller file line address=site_address calls bytes time_s=self_s "
	"wait_s transfer_s unknown_s wait_estimated collective "
	"time_pct=self_pct " SPREAD_KEYS
	" path=call_path _callers callers=site_callers counts user_place",
	.layout = {COLUMNS(COL(time_pct), COL(time_s), COL_IF(wait_s, WITH_RANKS), COL(calls),
			   COL(bytes), COL_IF(max_s, IF_ROOM)),
		   "Call and site", mpi_label, ROUNDED_COUNTS},
	.when_empty = "No MPI calls were timed.",
	.page_columns = COLUMNS(COL(wait_s), COL(unknown_s), COL(calls), COL(bytes)),
	.arrange = arrange_mpi,
	.print_notes = print_unknown_waits,
	.has_no_rates = true};
