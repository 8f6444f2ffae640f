#include "report/machine.h"

#include "report/records.h"
#include "report/text.h"

static json_t *whole_figure(double figure)
{
	return figure ? json_integer((json_int_t)figure) : json_null();
}

static json_t *flop_records(const struct machine *machine)
{
	json_t *records = json_array();
	for (enum precision precision = 0; precision < PRECISIONS; precision++)
		for (enum width width = 0; width < WIDTHS; width++)
			for (enum arithmetic kind = 0; kind < ARITHMETICS; kind++) {
				struct core_rate rate = machine->gflops[width][precision][kind];
				if (rate.alone)
					json_array_append_new(
						records,
						json_pack("{ss ss sb sf so}", "width",
							  width_names[width], "precision",
							  precision_names[precision], "fma",
							  kind == ARITHMETIC_FMA, "gflops",
							  rate.alone, "together_gflops",
							  json_positive(rate.together)));
			}
	return records;
}

json_t *machine_record(const struct machine *machine)
{
	if (!machine)
		return json_null();
	json_t *levels = json_array(), *sizes = json_array();
	for (enum cache_level level = 0; level < CACHE_LEVELS; level++) {
		struct core_rate rate = machine->gb_per_s[level];
		if (rate.alone)
			json_array_append_new(levels,
					      json_pack("{ss sf so}", "level", level_names[level],
							"gb_per_s", rate.alone, "together_gb_per_s",
							json_positive(rate.together)));
	}
	for (int i = 0; i < machine->size_count; i++) {
		const double *us = machine->sizes[i].us;
		json_array_append_new(sizes,
				      json_pack("{so so so so so}", "bytes",
						whole_figure(machine->sizes[i].bytes), "one_way_us",
						json_positive(us[PATTERN_ONE_WAY]), "exchange_us",
						json_positive(us[PATTERN_EXCHANGE]), "send_us",
						json_positive(us[PATTERN_SEND]), "allreduce_us",
						json_positive(us[PATTERN_ALLREDUCE])));
	}
	return json_pack("{si so so so so so so so so so so so}", "format", MACHINE_FORMAT, "cpu",
			 json_text(*machine->cpu ? machine->cpu : NULL), "cores",
			 whole_figure(machine->cores), "clock_ghz",
			 json_positive(machine->clock_ghz), "flops", flop_records(machine),
			 "bandwidth", levels, "mpi", json_text(*machine->mpi ? machine->mpi : NULL),
			 "ranks", whole_figure(machine->ranks), "hosts",
			 whole_figure(machine->hosts), "barrier_us",
			 json_positive(machine->barrier_us), "poll_us",
			 json_positive(machine->poll_us), "messages", sizes);
}

void machine_print_json(FILE *out, const struct machine *machine)
{
	g_autoptr(json_t) record = machine_record(machine);
	json_dumpf(record, out, JSON_INDENT(1) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(4));
	fputc('\n', out);
}

char *text_figure(double figure)
{
	int decimals = figure >= 99.95 ? 0 : figure >= 9.995 ? 1 : figure >= 0.1 ? 2 : 3;
	return figure ? g_strdup_printf("%.*f", decimals, figure) : g_strdup("-");
}

static void print_row(FILE *out, const double figures[], int count, const char *label)
{
	for (int i = 0; i < count; i++) {
		g_autofree char *figure = text_figure(figures[i]);
		fprintf(out, "%10s", figure);
	}
	fprintf(out, "  %s\n", label);
}

static void print_cores(FILE *out, const struct machine *machine)
{
	fputc('\n', out);
	text_heading(
		out,
		"    Double  with FMA  Together    Single  with FMA  Together  Gflop/s a core");
	for (enum width width = 0; width < WIDTHS; width++) {
		double row[PRECISIONS * 3], *cell = row;
		for (enum precision precision = 0; precision < PRECISIONS; precision++) {
			const struct core_rate *rates = machine->gflops[width][precision];
			*cell++ = rates[ARITHMETIC_PLAIN].alone;
			*cell++ = rates[ARITHMETIC_FMA].alone;
			*cell++ = MAX(rates[ARITHMETIC_PLAIN].together,
				      rates[ARITHMETIC_FMA].together);
		}
		if (machine_gflops(machine, width, PRECISION_DOUBLE, 1))
			print_row(out, row, G_N_ELEMENTS(row), width_names[width]);
	}
	fputc('\n', out);
	text_heading(out, "     Alone  Together    In all  GB/s a core");
	for (enum cache_level level = 0; level < CACHE_LEVELS; level++) {
		struct core_rate rate = machine->gb_per_s[level];
		if (rate.alone)
			print_row(out,
				  (double[]){rate.alone, rate.together,
					     rate.together * machine->cores},
				  3, level_names[level]);
	}
}

static void print_network(FILE *out, const struct machine *machine)
{
	enum {
		SHOWN_STEP = 8
	};
	g_autofree char *barrier = text_figure(machine->barrier_us);
	text_paragraph(out, "", "%s, %.0f ranks on %.0f host%s. A barrier takes %s us.",
		       machine->mpi, machine->ranks, machine->hosts, machine->hosts == 1 ? "" : "s",
		       barrier);
	text_heading(out, "   One way      GB/s  Exchange Allreduce  Message; times in us");
	double shown = 0;
	for (int i = 0; i < machine->size_count; i++) {
		const struct message_times *size = &machine->sizes[i];
		if (size->bytes < SHOWN_STEP * shown)
			continue;
		shown = size->bytes;
		int unit = (shown >= 1 << 10) + (shown >= 1 << 20);
		g_autofree char *label = g_strdup_printf("%.0f %s", shown / (1 << 10 * unit),
							 (const char *[]){"B", "KiB", "MiB"}[unit]);
		const double *us = size->us;
		print_row(out,
			  (double[]){us[PATTERN_ONE_WAY], shown / us[PATTERN_ONE_WAY] / 1e3,
				     us[PATTERN_EXCHANGE], us[PATTERN_ALLREDUCE]},
			  4, label);
	}
}

void machine_print(FILE *out, const struct machine *machine)
{
	g_autoptr(GString) head = g_string_new(*machine->cpu ? machine->cpu : "This CPU");
	if (machine->clock_ghz)
		g_string_append_printf(head, ", measured at %.2f GHz", machine->clock_ghz);
	if (machine->cores > 1)
		g_string_append_printf(head, ". Together: %.0f cores at once", machine->cores);
	text_paragraph(out, "", "%s.", head->str);
	print_cores(out, machine);
	fputc('\n', out);
	if (machine->size_count)
		print_network(out, machine);
	else
		text_paragraph(out, "",
			       "MPI was not measured: `mpirun -np 2 sample-machine` does that.");
}
