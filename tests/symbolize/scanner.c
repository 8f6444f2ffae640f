// The scanner of source text, and the OpenMP directives that are found with it.
#include "symbolize/source/directives.h"
#include "tests/support/support.h"

#include <string.h>

static struct source_text *scan(const char *path, const char *source)
{
	g_autoptr(GBytes) bytes = g_bytes_new(source, strlen(source));
	return source_text_scan(path, bytes);
}

// A letter for each line's kind.
static const char *kinds_of(const char *path, const char *source)
{
	g_autoptr(SourceText) scanned = scan(path, source);
	g_autoptr(GString) kinds = g_string_new(NULL);
	for (int line = 1; line <= scanned->line_count; line++)
		g_string_append_c(kinds, ".&$:cLSeWE"[scanned->lines[line].kind]);
	return text("%s", kinds->str);
}

static const char *code_of(const char *path, const char *source, int line)
{
	g_autoptr(SourceText) scanned = scan(path, source);
	return text("%s", scanned->lines[line].code);
}

static const char C_SOURCE[] = "#pragma omp parallel \\\n  for // nowait\n"
			       "for (;;)\n{ // do\n  /* for\n  do */ f(\"for \\\" //\");\n"
			       "  again: do {\n  } while (x);\n#define LOOP \\\n  for (;;)\n}";
static const char FREE_FORM[] =
	"!$omp parallel &\n!$omp do\nrows: DO i = 1, & ! end do\n\n  & n\n"
	"  print *, 'it''s ! &\n  &do', \"'\"\n  dose = f(1, 2)\nend do rows\nend";
static const char FIXED_FORM[] = "C$OMP PARALLEL\nC$OMP+DO\n      DO 10 I = 1,\ncall\n     ! N\n"
				 "      DO 10 I = 1.5\n   10 CONTINUE\n      END";

static void comments_and_strings_are_no_code(void **state G_GNUC_UNUSED)
{
	assert_string_equal(kinds_of("a.c", C_SOURCE), "$&L:.cLW.&e");
	assert_string_equal(code_of("a.c", C_SOURCE, 1), "parallel   for");
	assert_string_equal(code_of("a.c", C_SOURCE, 6), "f(\");");
}

static void continuation_lines_are_joined(void **state G_GNUC_UNUSED)
{
	assert_string_equal(kinds_of("a.f90", FREE_FORM), "$&L&&c&ceE");
	assert_string_equal(code_of("a.f90", FREE_FORM, 3), "rows:doi=1,n");
	assert_string_equal(code_of("a.f90", FREE_FORM, 6), "print*,,");
	assert_string_equal(kinds_of("a.f", FIXED_FORM), "$&L&&ceE");
	assert_string_equal(code_of("a.f", FIXED_FORM, 3), "do10i=1,n");
}

static void the_suffix_tells_the_form_unless_the_text_does(void **state G_GNUC_UNUSED)
{
	for (const char *const *path = (const char *[]){"a.F", "a.for", "a.ftn", "a.f77", NULL};
	     *path; path++)
		assert_string_equal(kinds_of(*path, "call f()"), ".");
	assert_string_equal(kinds_of("a.F90", "call f()"), "c");
	assert_string_equal(kinds_of("a.F", "call f()\n  call g(1, &\n 2)"), "cc&");
	assert_string_equal(kinds_of("a.inc", "do i = 1, n\n! it's\nend do"), "L.e");
	assert_string_equal(kinds_of("a.inc", "if (a &&\n! b)"), "cc");
}

static void check_saved_otherwise(const char *path, const char *source)
{
	const char *kinds = kinds_of(path, source);
	g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
	g_autofree char *crlf = g_strjoinv("\r\n", lines), *cr = g_strjoinv("\r", lines);
	assert_string_equal(kinds_of(path, crlf), kinds);
	assert_string_equal(kinds_of(path, cr), kinds);
	assert_string_equal(kinds_of(path, text("\xef\xbb\xbf%s", crlf)), kinds);
	assert_string_equal(kinds_of(path, text("%s\n", source)), text("%s.", kinds));
}

static void line_ends_and_a_byte_order_mark_change_nothing(void **state G_GNUC_UNUSED)
{
	check_saved_otherwise("a.c", C_SOURCE);
	check_saved_otherwise("a.f90", FREE_FORM);
	check_saved_otherwise("a.f", FIXED_FORM);
	assert_string_equal(kinds_of("a.f", ""), "");
	assert_string_equal(kinds_of("a.f90", "! caf\xe9\nx = '\xe9' &"), ".c");
}

static void tabs_indent_and_mark_continuations(void **state G_GNUC_UNUSED)
{
	const char *source = "\tDO 10 I = 1,\n\t1 N\n10\tCONTINUE\n \t\tEND";
	assert_string_equal(kinds_of("a.f", source), "L&eE");
	g_autoptr(SourceText) scanned = scan("a.f", source);
	assert_int_equal(scanned->lines[1].indent, 8);
	assert_int_equal(scanned->lines[3].indent, 8);
	assert_int_equal(scanned->lines[4].indent, 16);
	assert_string_equal(kinds_of("a.c", "\t#\tpragma\tomp\tfor\n\tfor\t(;;);"), "$L");
}

static void fortran_blocks_nest_and_end_with_their_routine(void **state G_GNUC_UNUSED)
{
	const char *source =
		"interface\nend subroutine\nend interface\ndo 5 i = 1, n\ndo 5 j = 1, n\n"
		"5 call f()\nif (a == b) then\nselect case (i)\nend select\nelse\n"
		"if (a) call g()\nend subroutine\ncall h()";
	assert_string_equal(kinds_of("a.f90", source), "ceeLLccSeccEc");
	g_autoptr(SourceText) scanned = scan("a.f90", source);
	g_autoptr(GString) blocks = g_string_new(NULL), ends = g_string_new(NULL);
	for (int line = 1; line <= scanned->line_count; line++) {
		g_string_append_printf(blocks, "%x", scanned->lines[line].block);
		g_string_append_printf(ends, "%x", scanned->lines[line].block_end);
	}
	assert_string_equal(blocks->str, "0000450780aa0");
	assert_string_equal(ends->str, "000660990c000");
}

// For each line, the line of the directive of that kind around it.
static const char *lines_around(const char *path, const char *source, enum raw_construct_kind kind)
{
	g_autoptr(SourceText) scanned = scan(path, source);
	g_autoptr(GArray) directives = directives_find(scanned);
	g_autoptr(GString) found = g_string_new(NULL);
	for (int line = 1; line <= scanned->line_count; line++) {
		const struct directive *directive = directive_around(directives, kind, line);
		g_string_append_printf(found, "%x", directive ? directive->line : 0);
	}
	return text("%s", found->str);
}

static void directives_in_c_apply_to_one_statement(void **state G_GNUC_UNUSED)
{
	const char *source =
		" # pragma omp parallel \\\n private(i)\n{\n#pragma omp for // nowait\n"
		"for (i = 0; i < n; i++) /* ; */\n f(\"};\");\n#pragma omp for nowait\n"
		"for (;;) {\n}\n#pragma omp barrier\n}\ng();";
	assert_string_equal(lines_around("a.c", source, RAW_OMP_PARALLEL), "111111111110");
	assert_string_equal(lines_around("a.c", source, RAW_OMP_BARRIER), "000444000a00");
}

static void directives_in_fortran_need_no_end_after_a_loop(void **state G_GNUC_UNUSED)
{
	const char *source =
		"C$OMP PARALLEL\nC$OMP& PRIVATE(J)\nC$OMP DO\n      DO 10 I = 1, N\n  "
		"    DO 10 J = 1, N\n"
		"   10 CONTINUE\n      DOSE = 1\n!$omp do\n      rows: do i = 1, n\n      do "
		"j = 1, n\n      enddo\n"
		"      end do rows\n!$omp end do nowait\n!$omp end parallel\n      x = 1";
	assert_string_equal(lines_around("a.F", source, RAW_OMP_PARALLEL), "111111111111110");
	assert_string_equal(lines_around("a.F", source, RAW_OMP_BARRIER), "003333000000000");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(comments_and_strings_are_no_code),
		SCRATCH_TEST(continuation_lines_are_joined),
		SCRATCH_TEST(the_suffix_tells_the_form_unless_the_text_does),
		SCRATCH_TEST(line_ends_and_a_byte_order_mark_change_nothing),
		SCRATCH_TEST(tabs_indent_and_mark_continuations),
		SCRATCH_TEST(fortran_blocks_nest_and_end_with_their_routine),
		SCRATCH_TEST(directives_in_c_apply_to_one_statement),
		SCRATCH_TEST(directives_in_fortran_need_no_end_after_a_loop),
	};
	return RUN_TESTS(tests, argc, argv);
}
