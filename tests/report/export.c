// sample-export: its formats as other programs read them, and what it must never overwrite.
#include "tests/report/export_support.h"
#include "tests/support/synthetic.h"

#define FORMATS "folded callgrind perfetto gnu"

static void write_two_ranks(void)
{
	synthetic_write("p/raw/0.raw",
			&(struct synthetic_process){
				0, 2, RAW_EXITED,
				.threads = {{"main;solve;sweep 300\nmain;solve;solve;sweep 100\n"
					     "main;solve;solve 50\nmain;MPI_Wait 70",
					     40}}});
	synthetic_write("p/raw/1.raw",
			&(struct synthetic_process){
				1, 2, RAW_EXITED,
				.threads = {{"main;solve;sweep 500\nmain;sweep 20\nmain 5", 0}}});
}

static void assert_refused(const char *command, int status, const char *message)
{
	struct outcome outcome = shell("%s", command);
	assert_contains(outcome.err, message);
	assert_int_equal(outcome.status, status);
	assert_string_equal(outcome.out, "");
}

static void folded_stacks_are_those_of_the_tree(void **state G_GNUC_UNUSED)
{
	write_two_ranks();
	assert_string_equal(must("sample-export --format folded --rank 0 p").out,
			    "[main];MPI_Wait 70000\n"
			    "[main];[solve];[solve] 50000\n"
			    "[main];[solve];[solve];[sweep] 100000\n"
			    "[main];[solve];[sweep] 300000\n"
			    "[not sampled] 40000\n");
	json_t *report = report_json("p");
	const char *boxes = flame_graph_boxes("p");
	assert_near(sum_of_lines_with(boxes, " all|") / 1e6,
		    number_of(json_object_get(report, "run"), "time_s"), 1e-6);
	assert_near(sum_of_lines_with(boxes, " [main]|") / 1e6,
		    number_of(row_of(report, "functions", "name", "[main]"), "total_s"), 1e-6);
}

static void callgrind_has_the_reports_times_also_with_recursion(void **state G_GNUC_UNUSED)
{
	write_two_ranks();
	const char *own = callgrind_annotation("p", ""),
		   *whole = callgrind_annotation("p", "--inclusive=yes");
	json_t *report = report_json("p");
	assert_near(sum_of_lines_with(own, "PROGRAM TOTALS") / 1e9,
		    number_of(json_object_get(report, "run"), "time_s"), 1e-6);
	const char *names[] = {"[main]", "[solve]", "[sweep]", "MPI_Wait", "[not sampled]"};
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		json_t *row = row_of(report, "functions", "name", names[i]);
		const char *key = text(":%s ", names[i]);
		assert_near(sum_of_lines_with(own, key) / 1e9, number_of(row, "self_s"), 1e-6);
		assert_near(sum_of_lines_with(whole, key) / 1e9, number_of(row, "total_s"), 1e-6);
	}
	assert_near(sum_of_lines_with(callgrind_annotation("--rank 1 p", ""), "PROGRAM TOTALS"),
		    525e6, 0);
}

static void wrong_usage_says_what_to_do(void **state G_GNUC_UNUSED)
{
	assert_refused("sample-export --format folded", 1, "no profile in this directory");
	write_two_ranks();
	assert_refused("sample-export p", 2, "give a --format: folded, callgrind");
	assert_refused("sample-export --format svg p", 2, "or gnu, not 'svg'");
	assert_refused("sample-export --format folded p out", 2, "the output with -o");
	assert_refused("sample-export --format otf2 p", 2, "-o needs the name of a directory");
	assert_refused("sample-export --format perfetto --region a p", 2, "takes no --region");
	assert_refused("sample-export --format folded --rank 2 p", 1, "no such rank");
	assert_refused("sample-export --format perfetto -o out p", 1, "has no timeline");
	assert_refused("sample-run --trace-size 0 true", 125, "from 1 to 100000, not '0'");
	assert_string_equal(must("ls").out, "p\n");
	skip_without_otf2();
	assert_refused("sample-export --format otf2 -o out p", 1, "with `sample-run --trace`");
	assert_string_equal(must("ls").out, "p\n");
}

static void nothing_is_destroyed_or_left_half_written(void **state G_GNUC_UNUSED)
{
	write_two_ranks();
	must("sample-merge --keep-raw p && cp p/profile.db copy.db && ln -s p/raw/0.raw link &&"
	     "echo mine > old && mkdir -p taken/traces");
	const char *contents = "find . | sort; cat old copy.db p/profile.db p/raw/* | cksum";
	const char *before = must("%s", contents).out;
	const char *parts[] = {"p/profile.db", "copy.db", "link", "p/raw/new", "p/trace"};
	for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
		assert_refused(text("sample-export --format folded -o %s p", parts[i]), 1,
			       "part of a profile");
	assert_refused("sample-export --format folded -o p p", 1, "cannot write p: Is a directory");
	assert_refused("sample-export --format folded -o no/such p", 1, "No such file");
	assert_refused("sample-export --format folded p > /dev/full", 1, "No space left");
	assert_contains(
		shell("(ulimit -f 0; sample-export --format folded -o old p) 2>&1 | cat").out,
		"cannot write old: File too large");
	assert_refused("sample-export --format otf2 -o taken p", 1, "taken/traces exists");
	assert_refused("sample-export --format otf2 -o p/raw p", 1, "part of a profile");
	assert_string_equal(must("%s", contents).out, before);
	assert_contains(must("sample-export --format folded -o old p && cat old").out,
			"[main] 5000");
}

// Each, and how it comes out where a format has no escapes.
#define ODD "</script>\"a;b\"7: 'c'\nfn=(1):2:3: \xff 4"
#define PRINTED "</script>\"a;b\"7: 'c'?fn=(1):2:3: \xef\xbf\xbd 4"
#define ODD_FILE "</script>'a;b'\\n\\377.c"
#define PRINTED_FILE "</script>'a;b'?\xef\xbf\xbd.c"

static void profile_odd_names(void)
{
	write_file("name", ODD);
	write_file("odd.c", text("#line 1 \"" ODD_FILE "\"\n%s",
				 must("cat \"$PROGRAMS/export/odd_names.c\"").out));
	must("gcc -O0 -g -fopenmp odd.c -o odd && objcopy --redefine-sym \"marked=$(cat name)\" "
	     "odd &&"
	     "OMP_WAIT_POLICY=passive sample-run -q -r 1000 --trace -o p ./odd");
}

static void check_vim(json_t *report)
{
	skip_without("vim");
	const char *list =
		must("sample-export --format gnu -o findings p && LC_ALL=C.UTF-8 vim -Nesu "
		     "NONE -i NONE -c 'cgetfile findings' -c \"call writefile(map(filter("
		     "getqflist(), 'v:val.valid'), {_, e -> bufname(e.bufnr) . '|' . "
		     "e.lnum . '|' . e.text}), 'list')\" -c q; cat list")
			.out;
	json_t *finding = row_of(report, "findings", "property", "unoptimized");
	assert_contains(list, text(PRINTED_FILE "|%.0f| warning: ~%.0f%% of the time. ",
				   number_of(finding, "line"), number_of(finding, "severity_pct")));
	assert_contains(list, "</script>'a;b'7: 'c'?fn=(1) :2:3 : \xef\xbf\xbd 4");
}

static void odd_names_stay_text_in_every_format(void **state G_GNUC_UNUSED)
{
	profile_odd_names();
	const char *name = "</script>\"a;b\"7: 'c'\nfn=(1):2:3: \xef\xbf\xbd 4";
	json_t *report = report_json("p");
	json_t *function = row_of(report, "functions", "name", name);
	assert_true(g_utf8_validate(
		must("for format in " FORMATS "; do sample-export -f $format p || exit; done").out,
		-1, NULL));

	// Slices of samples are as long as the thread's slots make them.
	json_t *trace = command_json("sample-export --format perfetto p");
	double total_s = number_of(function, "total_s");
	assert_between(
		(sum_of_events(trace, "E", name, "ts") - sum_of_events(trace, "B", name, "ts")) /
			1e6,
		number_of(function, "self_s") / 2,
		2 * number_of(json_object_get(report, "run"), "wall_s"));
	assert_near(sum_of_events(trace, "X", "omp parallel", NULL), 2, 0);

	assert_near(sum_of_lines_with(callgrind_annotation("p", "--inclusive=yes"),
				      PRINTED_FILE ":" PRINTED) /
			    1e9,
		    total_s, 1e-6);
	assert_near(sum_of_lines_with(flame_graph_boxes("p"), "&quot;a:b&quot;7: 'c'?fn=(1):2:3: "
							      "\xef\xbf\xbd_4|") /
			    1e6,
		    total_s, 1e-4);
	assert_int_equal(must("grep -c '</script>' graph.svg").out[0], '1'); // its own
	check_vim(report);
	skip_without_otf2();
	assert_contains(
		must("sample-export --format otf2 -o t.otf2 p && otf2-print -Werror -A t.otf2").out,
		PRINTED_FILE "\"");
}

static void a_stored_trace_still_opens(void **state G_GNUC_UNUSED)
{
	must("cp -r \"$SOURCE/tests/formats/trace-1\" p");
	json_t *trace = command_json("sample-export --format perfetto p");
	assert_near(sum_of_events(trace, "X", "MPI_Waitall", "dur") / 1e6,
		    number_of(row_of(report_json("p"), "mpi", "call", "MPI_Waitall"), "time_s"),
		    1e-7);
	assert_near(sum_of_events(trace, "X", "MPI_Iprobe (polling)", NULL), 1, 0);
	assert_near(sum_of_events(trace, "f", "message", NULL), 3, 0);
	assert_near(sum_of_events(trace, "X", "omp parallel", NULL), 2, 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(folded_stacks_are_those_of_the_tree),
		SCRATCH_TEST(callgrind_has_the_reports_times_also_with_recursion),
		SCRATCH_TEST(wrong_usage_says_what_to_do),
		SCRATCH_TEST(nothing_is_destroyed_or_left_half_written),
		SCRATCH_TEST(a_stored_trace_still_opens),
		SCRATCH_TEST(odd_names_stay_text_in_every_format),
	};
	return RUN_TESTS(tests, argc, argv);
}
