// Machine files as they are written, saved by editors, and damaged.
#include "machine/file.h"
#include "machine/caches.h"
#include "tests/support/support.h"

#include <string.h>

#define KEPT SOURCE_DIR "/tests/formats/machine-1.machine"
#define LEAST                                                                                      \
	"sample-machine 1\ncores 2\nflops scalar double fma 8 -\nflops scalar single fma 8 -\n"    \
	"bandwidth memory 10 6\n"

static const char *read_back(const char *path)
{
	struct machine machine;
	g_autoptr(GError) error = NULL;
	g_autofree char *clean =
		machine_load(&machine, path, &error) ? machine_format(&machine) : NULL;
	return text("%s", clean ? clean : error->message);
}

static void format_1_still_opens(void **state G_GNUC_UNUSED)
{
	struct machine machine;
	assert_true(machine_load(&machine, KEPT, NULL));
	assert_string_equal(machine.cpu, "Intel(R) Xeon(R) Processor @ 2.00GHz");
	assert_string_equal(machine.mpi, "Open MPI v4.1.4");
	assert_true(machine.cores == 2 && machine.ranks == 2 && machine.hosts == 1);
	assert_true(machine.clock_ghz == 2.379);
	assert_true(machine.gflops[WIDTH_256][PRECISION_SINGLE][ARITHMETIC_FMA].alone == 69.68);
	assert_true(machine.gb_per_s[IN_MEMORY].together == 13.56);
	assert_true(machine.barrier_us == 0.5545 && machine.poll_us == 0.211);
	assert_int_equal(machine.size_count, 20);
	assert_true(machine.sizes[19].bytes == 4 << 20);
	assert_true(machine.sizes[19].us[PATTERN_ALLREDUCE] == 18530);
}

static void what_is_saved_is_read_back(void **state G_GNUC_UNUSED)
{
	struct machine machine, again;
	assert_true(machine_load(&machine, KEPT, NULL));
	must("echo old > target && ln -s target link");
	assert_true(machine_save(&machine, "link", NULL));
	assert_true(machine_load(&again, "target", NULL));
	assert_memory_equal(&machine, &again, sizeof machine);
	must("mkfifo pipe");
	assert_false(machine_save(&machine, "pipe", NULL));
	assert_false(machine_save(&machine, "absent/file", NULL));
	assert_string_equal(must("test -p pipe && test -L link && ls").out, "link\npipe\ntarget\n");
}

static void any_editor_gives_the_same_machine(void **state G_GNUC_UNUSED)
{
	static const char *const editors[] = {
		"sed 's/$/\\r/'",
		"tr '\\n' '\\r'",
		"sed '1s/^/\\xef\\xbb\\xbf/'",
		"sed 's/$/ \\t /; s/^/  /'",
		"sed 's/  */\\t/g'",
		"sed 's/ /\\xc2\\xa0/g'",
		"sed 's/$/ # caf\\xe9/; G'",
		"sed 's/^flops.*/\\U&/'",
		"head -c -1",
		"sed '/^message  *8 /{h;d}; /^end/{x;G}'",
		"sed 's/$/\\r/; 1s/^/\\xef\\xbb\\xbf/' | iconv -f UTF-8 -t UTF-16LE",
		"sed '1s/^/\\xef\\xbb\\xbf/' | iconv -f UTF-8 -t UTF-16BE"};
	for (size_t i = 0; i < G_N_ELEMENTS(editors); i++) {
		must("export LC_ALL=C; (%s) < '%s' > saved && ! cmp -s saved '%s'", editors[i],
		     KEPT, KEPT);
		assert_string_equal(read_back("saved"), read_back(KEPT));
	}
}

static void damage_names_its_line_and_cause(void **state G_GNUC_UNUSED)
{
	static const char *const cases[][2] = {
		{"", "line 1: the file is empty"},
		{"\nhello\n", "line 2: not a machine file"},
		{"sample-machine 2\n", "line 1: format 2 needs a newer sample-run"},
		{LEAST, "line 5: the file is cut short"},
		{LEAST "clock_ghz 2,5\n",
		 "line 6: clock_ghz is '2,5', not a number; write it without"},
		{LEAST "\r\n\r\nclock_ghz 2.5 GHz\n", "line 8: 'GHz' is one word too many"},
		{LEAST "clock_ghz -2\n", "line 6: clock_ghz is -2; it must lie between"},
		{LEAST "clock_ghz nan\n", "line 6: clock_ghz is nan; it must"},
		{LEAST "clock_ghz 0\n", "line 6: clock_ghz is 0; it must"},
		{LEAST "ranks 2.5\n", "line 6: ranks is 2.5, not a whole number"},
		{LEAST "cores 4\n", "line 6: cores was given on an earlier line"},
		{LEAST "bandwith L1 1 1\n",
		 "line 6: the first word is 'bandwith', not one of cpu,"},
		{LEAST "bandwidth L4 1 1\n",
		 "line 6: the level is 'L4', not one of L1, L2, L3, memory"},
		{LEAST "bandwidth L1 100\n", "line 6: the line ends before the rate together"},
		{LEAST "message 8 - 1 1 1\n", "line 6: the one-way time is '-', not a number"},
		{LEAST "message 8 1 - - -\nmessage 8 2 - - -\n", "line 7: the size 8 was given"},
		{LEAST "message 8 1 - - -\nend\n", "line 7: no `ranks` line"},
		{LEAST "end\ncpu new\n", "line 7: text after `end`"},
		{"sample-machine 1\nend\n", "line 2: no `flops scalar double` line"}};
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		write_file("bad", cases[i][0]);
		assert_contains(read_back("bad"), text("bad: %s", cases[i][1]));
	}
	write_file("least", LEAST);
	must("(cat least; seq -f 'message %%g 1 - - -' 65) > many; (cat least; printf 'hosts "
	     "1\\0002') > nul");
	assert_contains(read_back("many"), "line 70: more than 64 message sizes");
	assert_contains(read_back("nul"), "line 6: hosts is '1");
	assert_contains(read_back("absent"), "cannot read the machine file absent: No such file");
}

static void working_sets_fit_one_cache_and_not_the_one_before(void **state G_GNUC_UNUSED)
{
	must("cache() { mkdir index$1; echo $2 > index$1/type; echo $3 > index$1/level;"
	     " echo $4 > index$1/size; echo $5 > index$1/shared_cpu_map; };"
	     "cache 0 Data 1 48K 1; cache 1 Instruction 1 32K 1; cache 2 Unified 2 1024K 1;"
	     "cache 3 Unified 3 81920K ff,ffffffff");
	size_t sizes[CACHE_LEVELS];
	caches_working_sets(".", 1, sizes);
	assert_memory_equal(sizes, ((size_t[]){24 << 10, 192 << 10, 4 << 20, 320 << 20}),
			    sizeof sizes);
	caches_working_sets(".", 40, sizes); // half of a core's share of L3 would fit its L2
	assert_memory_equal(sizes, ((size_t[]){24 << 10, 192 << 10, 0, 32 << 20}), sizeof sizes);
	caches_working_sets("absent", 1, sizes);
	assert_memory_equal(sizes, ((size_t[]){0, 0, 0, 256 << 20}), sizeof sizes);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(format_1_still_opens),
		SCRATCH_TEST(what_is_saved_is_read_back),
		SCRATCH_TEST(any_editor_gives_the_same_machine),
		SCRATCH_TEST(damage_names_its_line_and_cause),
		SCRATCH_TEST(working_sets_fit_one_cache_and_not_the_one_before),
	};
	return RUN_TESTS(tests, argc, argv);
}
