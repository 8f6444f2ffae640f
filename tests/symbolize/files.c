// The forms that binaries and their debug information take on disk.
#include <inttypes.h>

#include "tests/programs/symbolize/inspect.h"

#define SMALL " -g -O2 " INPUTS "/small.c"

// Checks `path`, which has the code of "app".
static void check_whole(const char *path)
{
	struct binary *binary = open_binary(path);
	g_autoptr(GArray) code = all_instructions(binary, "app");
	struct code_place place = marked_call(binary, code, "small.c", "// in helper");
	assert_string_equal(or_none(binary_problem(binary)), "(none)");
	assert_true(place.frame_count >= 2);
	const struct source_frame *callee = innermost(place), *caller = callee - 1;
	assert_string_equal(callee->routine.name, "helper");
	assert_int_equal(callee->routine.line, marked_line("small.c", "// start of helper"));
	assert_string_equal(caller->routine.name, "exported");
	assert_int_equal(caller->line, marked_line("small.c", "// call of helper"));
	assert_string_equal(or_none(caller->file), SOURCE_DIR "/tests/programs/symbolize/small.c");
	assert_ptr_equal(caller->file, callee->routine.file);
	assert_non_null(place.symbol->compiler);
	binary_close(binary);
}

// `problem` is NULL if there should be none.
static void check_names_only(const char *path, const char *problem)
{
	struct binary *binary = open_binary(path);
	struct code_place place = binary_resolve(binary, address_of("app", "exported"));
	assert_string_equal(place.symbol->routine.name, "exported");
	assert_int_equal(place.frame_count, 1);
	assert_contains(or_none(binary_problem(binary)), or_none(problem));
	binary_close(binary);
}

static void check_forms(const char *compiler)
{
	static const char *const forms[] = {
		"-gdwarf-4",
		"-gdwarf-5",
		"-gz=zlib",
		"-fno-pie -no-pie",
		"-gdwarf-4 -gsplit-dwarf",
		"-gdwarf-5 -gsplit-dwarf",
		"-ffunction-sections -Wl,--gc-sections",
	};
	for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
		must("%s -c" SMALL " %s && %s small.o %s -o app", compiler, forms[i], compiler,
		     forms[i]);
		check_whole("app");
	}
}

static void every_form_from_gcc(void **state G_GNUC_UNUSED)
{
	check_forms("gcc");
}

static void every_form_from_clang(void **state G_GNUC_UNUSED)
{
	skip_unless("command -v clang", "clang is not installed");
	check_forms("clang");
}

static void check_stub(const char *path)
{
	struct binary *binary = open_binary(path);
	g_autoptr(GArray) code = all_instructions(binary, "app");
	uint64_t stub = 0;
	for (size_t i = 0; i < code->len; i++) {
		const char *shown = g_array_index(code, struct code_instruction, i).text;
		if (g_str_has_suffix(shown, " <puts@plt>"))
			stub = g_ascii_strtoull(strstr(shown, "0x"), NULL, 16);
	}
	const struct symbol *symbol = binary_resolve(binary, stub + 4).symbol;
	assert_string_equal(symbol->routine.name, "puts@plt");
	assert_int_equal(symbol->start, stub);
	binary_close(binary);
}

static void check_linker(const char *linker)
{
	static const char *const forms[] = {"-pie -fPIE", "-no-pie", "-shared -fPIC"};
	skip_unless(text("command -v ld.%s", linker), "that linker is not installed");
	for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
		must("gcc" SMALL " -fuse-ld=%s %s -o app", linker, forms[i]);
		check_whole("app");
		check_stub("app");
	}
}

static void linked_by_bfd(void **state G_GNUC_UNUSED)
{
	check_linker("bfd");
	must("gcc" SMALL " -fcf-protection -Wl,-z,ibtplt -o app");
	check_stub("app");
}

static void linked_by_gold(void **state G_GNUC_UNUSED)
{
	check_linker("gold");
}

static void linked_by_lld(void **state G_GNUC_UNUSED)
{
	check_linker("lld");
}

static void a_missing_dwo_leaves_names_and_lines(void **state G_GNUC_UNUSED)
{
	must("gcc -c -gsplit-dwarf" SMALL " && gcc small.o -o app && rm small.dwo");
	check_names_only("app", "small.dwo is missing");
	struct binary *binary = open_binary("app");
	g_autoptr(GArray) code = all_instructions(binary, "app");
	assert_int_equal(innermost(marked_call(binary, code, "small.c", "// in helper"))->line,
			 marked_line("small.c", "// in helper"));
	binary_close(binary);

	must("mkfifo small.dwo");
	check_names_only("app", "small.dwo is missing");
}

static void zstd_is_read_or_explained(void **state G_GNUC_UNUSED)
{
	must("gcc" SMALL " -o app");
	skip_unless("objcopy --compress-debug-sections=zstd app packed", "objcopy has no zstd");
	struct binary *binary = open_binary("packed");
	bool is_read = binary_resolve(binary, address_of("app", "exported")).frames[0].file;
	binary_close(binary);
	if (is_read)
		check_whole("packed");
	else
		check_names_only("packed", "compressed with zstd");
}

static void a_debug_link_is_followed_and_checked(void **state G_GNUC_UNUSED)
{
	static const char *const ids[] = {"sha1", "none"};
	for (size_t i = 0; i < G_N_ELEMENTS(ids); i++) {
		must("gcc" SMALL " -rdynamic -Wl,--build-id=%s -o app && "
		     "objcopy --only-keep-debug app app.debug && "
		     "objcopy --strip-all --add-gnu-debuglink=app.debug app stripped",
		     ids[i]);
		check_whole("stripped");
		must("mkdir -p .debug && mv app.debug .debug");
		check_whole("stripped");
		must("gcc" SMALL " -O0 -Wl,--build-id=%s -o .debug/app.debug", ids[i]);
		check_names_only("stripped", "app.debug is from another build");
		must("rm .debug/app.debug");
		check_names_only("stripped", NULL);
	}
}

static void a_debug_file_is_found_by_build_id(void **state G_GNUC_UNUSED)
{
	must("gcc" SMALL " -Wl,--build-id=0xabcdef0123456789 -o app && strip app -o stripped && "
	     "mkdir -p store/.build-id/ab && "
	     "objcopy --only-keep-debug app store/.build-id/ab/cdef0123456789.debug");
	g_setenv("SAMPLE_DEBUG_DIRS", "nowhere:store", TRUE);
	check_whole("stripped");
	g_unsetenv("SAMPLE_DEBUG_DIRS");
}

static void what_dwz_shares_is_found(void **state G_GNUC_UNUSED)
{
	skip_unless("command -v dwz", "dwz is not installed");
	must("gcc" SMALL " -o app && cp app twin && dwz -m common.debug app twin");
	check_whole("app");
	must("rm common.debug && mkfifo common.debug");
	check_names_only("app", "common.debug, which is missing");
}

static void a_stripped_static_function_stands_alone(void **state G_GNUC_UNUSED)
{
	must("gcc" SMALL " -fno-toplevel-reorder -shared -fPIC -o app && strip app -o lib.so");
	uint64_t start = address_of("app", "concealed");
	assert_true(start > address_of("app", "exported"));
	check_names_only("lib.so", NULL);
	check_stub("lib.so");

	struct binary *binary = open_binary("lib.so");
	const struct symbol *symbol = binary_resolve(binary, start + 9).symbol;
	assert_false(symbol->named);
	assert_string_equal(symbol->routine.name, text("lib.so+0x%" PRIx64, start));
	assert_ptr_equal(binary_resolve(binary, start).symbol, symbol);
	binary_close(binary);
}

static void relative_source_paths_become_absolute(void **state G_GNUC_UNUSED)
{
	must("mkdir 'my src' build && cp " INPUTS "/small.c 'my src' && cd build && "
	     "gcc -g '../my src/small.c' -o ../app");
	struct binary *binary = open_binary("app");
	g_autofree char *here = g_get_current_dir();
	assert_string_equal(
		or_none(binary_resolve(binary, address_of("app", "mark")).frames[0].file),
		text("%s/my src/small.c", here));
	binary_close(binary);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(every_form_from_gcc),
		SCRATCH_TEST(every_form_from_clang),
		SCRATCH_TEST(linked_by_bfd),
		SCRATCH_TEST(linked_by_gold),
		SCRATCH_TEST(linked_by_lld),
		SCRATCH_TEST(a_missing_dwo_leaves_names_and_lines),
		SCRATCH_TEST(zstd_is_read_or_explained),
		SCRATCH_TEST(a_debug_link_is_followed_and_checked),
		SCRATCH_TEST(a_debug_file_is_found_by_build_id),
		SCRATCH_TEST(what_dwz_shares_is_found),
		SCRATCH_TEST(a_stripped_static_function_stands_alone),
		SCRATCH_TEST(relative_source_paths_become_absolute),
	};
	return RUN_TESTS(tests, argc, argv);
}
