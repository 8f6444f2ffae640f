// Calls on files. The records are by call, line and file; the text has them by line and by file.
#include "analysis/io.h"
#include "analysis/summaries/summarize.h"
#include "base/interner.h"
#include "report/views/view.h"

#define SITE_KEYS                                                                                  \
	"call=name operation function=caller file line calls bytes time_s=self_s "                 \
	"time_pct=self_pct bytes_per_call bytes_per_s ranks " SPREAD_KEYS

static struct label io_label(const json_t *record)
{
	const char *function = record_text(record, "function");
	return (struct label){.name = g_strconcat(record_text(record, "call"),
						  function ? " in " : "", function, NULL),
			      record_place(record)};
}

static struct label target_label(const json_t *record)
{
	return (struct label){.name = g_strdup(record_has(record, "target")
						       ? record_text(record, "target")
						       : "[unknown]")};
}

DEFINE_ORDER(by_seconds, struct io_sums, -item->seconds)

static json_t *records_of_files(const struct report *report)
{
	const struct profile *profile = report->profile;
	g_autoptr(GPtrArray) rows = rows_of_view(profile, VIEW_IO);
	g_autoptr(GArray) files = g_array_new(FALSE, TRUE, sizeof(struct io_sums));
	g_auto(Interner) ids = {0};
	for_each_pointer (const struct row, row, rows) {
		int *id = INTERNED(&ids, (intptr_t)g_intern_string(row_detail(profile, row)));
		if (*id == NONE)
			*id = (int)g_array_set_size(files, files->len + 1)->len - 1;
		io_sums_add(&g_array_index(files, struct io_sums, *id), profile, row);
	}
	g_array_sort(files, by_seconds);
	json_t *records = json_array();
	for_each (const struct io_sums, sums, files)
		json_array_append_new(
			records, json_pack("{so so so so sf sf}", "target",
					   json_text(row_detail(profile, sums->heaviest)), "calls",
					   json_whole(sums->calls), "read_bytes",
					   json_whole(sums->read_bytes), "written_bytes",
					   json_whole(sums->written_bytes), "time_s", sums->seconds,
					   "time_pct", report_percent(report, sums->seconds)));
	return records;
}

static json_t *records_of_sites(const struct report *report, guint most, double least_percent)
{
	g_autoptr(GPtrArray) rows = rows_of_view(report->profile, VIEW_IO_SITES);
	guint count = 0;
	while (count < MIN(rows->len, most) &&
	       report_percent(report, ((struct row *)rows->pdata[count])->time.self) >=
		       least_percent)
		count++;
	g_ptr_array_set_size(rows, (int)count);
	return records_of_rows(report, rows, SITE_KEYS);
}

static void io_print(FILE *out, const struct report *report, const json_t *records G_GNUC_UNUSED,
		     int top)
{
	g_autoptr(json_t) sites = records_of_sites(report, G_MAXUINT, 0),
			  files = records_of_files(report);
	table_print_first(out, report, &io_view.layout, sites, top);
	table_print_first(out, report,
			  &(struct layout){COLUMNS(COL(time_pct), COL(time_s), COL(calls),
						   COL(read_bytes), COL(written_bytes)),
					   "File", target_label, NO_COUNTS},
			  files, top);
}

static void io_print_leading(FILE *out, const struct report *report)
{
	g_autoptr(json_t) sites =
		records_of_sites(report, MOST_LEADING_ROWS, LEAST_LEADING_PERCENT);
	table_print_first(out, report,
			  &(struct layout){COLUMNS(COL(time_pct), COL(time_s), COL(calls),
						   COL(bytes), COL(bytes_per_s)),
					   "I/O call", io_label, NO_COUNTS},
			  sites, INT_MAX);
}

static void add_files(json_t *all, const struct report *report)
{
	json_object_set_new(all, "io_files", records_of_files(report));
}

static void print_notes(FILE *out, const struct report *report, bool is_empty)
{
	const struct overview *overview = &report->overview;
	const struct rank_overview *most = NULL;
	for_each (const struct rank_overview, rank, overview->ranks)
		if (rank->rank != NONE &&
		    (!most || rank->sums.time_s[TIME_IO] > most->sums.time_s[TIME_IO]))
			most = rank;
	if (!overview->job.sums.times_io)
		text_paragraph(out, "",
			       "Calls on files were not timed when this profile was made.");
	else if (is_empty)
		text_paragraph(out, "", "No file was used.");
	else if (most && overview->rank_count > 1 && overview->job.sums.time_s[TIME_IO] > 0)
		text_paragraph(out, "", "Of %d ranks, rank %d has the most I/O time: %.0f%% of it.",
			       overview->rank_count, most->rank,
			       100 * most->sums.time_s[TIME_IO] /
				       overview->job.sums.time_s[TIME_IO]);
}

const struct table_view io_view = {
	"io",
	.default_top = 20,
	VIEW_IO,
	"target=detail " SITE_KEYS " path=call_path",
	.layout = {COLUMNS(COL(time_pct), COL(time_s), COL(calls), COL(bytes), COL(bytes_per_call),
			   COL(bytes_per_s), COL_IF(max_s, IF_ROOM)),
		   "Call and site", io_label, NO_COUNTS},
	.page_columns = COLUMNS({"File", "target", format_word, ALWAYS}, COL(calls), COL(bytes),
				COL(bytes_per_call), COL(bytes_per_s), COL(ranks)),
	.print = io_print,
	.print_leading = io_print_leading,
	.add_to_json = add_files,
	.print_notes = print_notes};
