// Code in larger units: classes, modules, and system libraries by the line that called them.
#include "report/views/view.h"

const struct table_view classes_view = {
	"classes",
	.default_top = 30,
	VIEW_CLASSES,
	"name " TIME_KEYS " timed_kinds",
	.layout = {COLUMNS(SELF_COLUMNS, COL(total_pct), COLS(EACH_TIMED_KIND), SPREAD_COLUMNS),
		   "Class or module", name_label, ROUNDED_COUNTS},
	.when_empty = "No samples fell in a C++ class or a Fortran module.",
	.page_columns = COLUMNS(COLS(EACH_RATE), COLS(EACH_TIMED_KIND))};

const struct table_view modules_view = {
	"modules",
	.default_top = 30,
	VIEW_MODULES,
	"name path=module_path " TIME_KEYS,
	.layout = {COLUMNS(SELF_COLUMNS, COL(total_pct), SPREAD_COLUMNS), "Module", name_label,
		   ROUNDED_COUNTS},
	.when_empty = "No samples."};

static struct label library_label(const json_t *record)
{
	return site_label(record, record_text(record, "module"), record_text(record, "function"));
}

const struct table_view libraries_view = {
	"libraries",
	.default_top = 30,
	VIEW_LIBRARIES,
	"module function=name file line self_s self_pct samples " SPREAD_KEYS " counts",
	.layout = {COLUMNS(SELF_COLUMNS, SPREAD_COLUMNS), "Library, and the line that called it",
		   library_label, ROUNDED_COUNTS},
	.when_empty = "No samples fell in a system library.",
	.page_columns = COLUMNS(COLS(EACH_RATE)),
	.about_rates = PATH_RATES};
