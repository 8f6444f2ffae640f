#include "report/diff/series.h"

#include "analysis/diff/warnings.h"
#include "report/diff/head.h"
#include "report/diff/records.h"

enum {
	SIDES_A_TABLE = 7
};

static const double LEAST_S = 0.005;          // less would print as 0.00
static const double LEAST_LOSS_PERCENT = 0.5; // less is within the noise of sampling

// A copy of the record in which each side's value of `key` is under its letter.
static json_t *spread_out(const json_t *record, const char *key)
{
	json_t *copy = json_copy((json_t *)record), *value;
	size_t side;
	json_array_foreach (json_object_get(record, key), side, value)
		json_object_set(copy, side_label((int)side), value);
	return copy;
}

// Sides that do not fit follow in further tables. `lead` may be NULL.
static void print_by_side(FILE *out, const struct report *report, const json_t *records,
			  size_t sides, const struct column *lead, struct layout layout)
{
	for (size_t first = 0; json_array_size(records) && first < sides; first += SIDES_A_TABLE) {
		struct column columns[SIDES_A_TABLE + 2] = {0}, *column = columns;
		if (lead)
			*column++ = *lead;
		for (size_t side = first; side < MIN(sides, first + SIDES_A_TABLE); side++)
			*column++ = (struct column){side_label((int)side), side_label((int)side),
						    format_seconds, ALWAYS};
		layout.columns = columns;
		table_print(out, report, &layout, records);
		fputc('\n', out);
	}
}

static void append_first(json_t *shown, const json_t *records, size_t most)
{
	for (size_t i = 0; i < MIN(most, json_array_size(records)); i++) {
		json_t *record = spread_out(json_array_get(records, i), "self_s"), *value;
		size_t side;
		double seconds = 0;
		json_array_foreach (json_object_get(record, "self_s"), side, value)
			seconds += json_number_value(value);
		if (seconds >= LEAST_S || most == INT_MAX)
			json_array_append(shown, record);
		json_decref(record);
	}
}

void series_print(FILE *out, const struct report *report, const json_t *comparison, int top)
{
	size_t sides = json_array_size(json_object_get(comparison, "sides"));
	g_autoptr(json_t) wall = json_pack("{ss sO}", "name", "[wall time]", "self_s",
					   json_object_get(comparison, "wall_s"));
	g_autoptr(json_t) functions = json_pack("[o]", spread_out(wall, "self_s")),
			  sites = json_array();
	append_first(functions, json_object_get(comparison, "functions"), top_or(top, 15));
	append_first(sites, json_object_get(comparison, "mpi"), top_or(top, 4));
	print_by_side(out, report, functions, sides, NULL,
		      (struct layout){NULL, "Seconds by function", diff_unit_label, NO_COUNTS});
	print_by_side(out, report, sites, sides, NULL,
		      (struct layout){NULL, "Seconds by MPI call", diff_unit_label, NO_COUNTS});
}

static struct label size_label(const json_t *record)
{
	return (struct label){.name = g_strdup(record_text(record, "letter"))};
}

static struct label loss_label(const json_t *record)
{
	struct label label = diff_unit_label(record);
	double caused_s = record_on_side(record, "caused_wait_s",
					 json_array_size(json_object_get(record, "self_s")) - 1);
	if (caused_s >= LEAST_S) {
		g_autofree char *place = label.place;
		label.place = g_strdup_printf("%s%s(others wait %.2f s)", place ? place : "",
					      place ? " " : "", caused_s);
	}
	return label;
}

static void print_losses(FILE *out, const struct report *report, const json_t *comparison,
			 const char *table, const char *heading, size_t most)
{
	g_autoptr(json_t) shown = json_array();
	size_t i;
	json_t *record;
	json_array_foreach (json_object_get(comparison, table), i, record)
		if (i < most &&
		    (record_number(record, "loss_pct") >= LEAST_LOSS_PERCENT || most == INT_MAX))
			json_array_append_new(shown, spread_out(record, "self_s"));
	print_by_side(out, report, shown, json_array_size(json_object_get(comparison, "sides")),
		      &(struct column){"Loss", "loss_pct", format_percent, ALWAYS},
		      (struct layout){NULL, heading, loss_label, NO_COUNTS});
}

void scaling_print(FILE *out, const struct report *report, const json_t *comparison, int top)
{
	static const struct column columns[] = {
		{"Threads", "workers", format_count, ALWAYS},
		{"Wall", "wall_s", format_seconds, ALWAYS},
		{"Speed-up", "speedup", format_rate, ALWAYS},
		{"Efficiency", "efficiency_pct", format_whole_percent, ALWAYS},
		{0}};
	size_t last = json_array_size(json_object_get(comparison, "sides")) - 1;
	g_autoptr(json_t) sizes = json_array();
	for (size_t side = 0; side <= last; side++) {
		json_t *size = json_pack("{ss}", "letter", side_label((int)side));
		for (const struct column *column = columns; column->key; column++)
			json_object_set(
				size, column->key,
				json_array_get(json_object_get(comparison, column->key), side));
		json_array_append_new(sizes, size);
	}
	table_print(out, report, &(struct layout){columns, "Run", size_label, NO_COUNTS}, sizes);
	fputc('\n', out);
	print_losses(out, report, comparison, "functions", "Seconds by function", top_or(top, 10));
	print_losses(out, report, comparison, "mpi", "Seconds by MPI call", top_or(top, 4));
}
