#include "analysis/build.h"

#include <string.h>

static int level_of(const char *suffix)
{
	return g_ascii_isdigit(*suffix)           ? MIN(*suffix - '0', 3)
	       : !strcmp(suffix, "fast")          ? 3
	       : *suffix == 's' || *suffix == 'z' ? 2
						  : 1;
}

static bool names_a_cpu(const char *flag)
{
	static const char *const baselines[] = {"-march=x86-64", "-march=x86-64-v2",
						"-march=nocona", "-march=armv8-a", NULL};
	return g_str_has_prefix(flag, "-mavx") || g_str_has_prefix(flag, "-mcpu=") ||
	       !strcmp(flag, "-xHost") ||
	       (g_str_has_prefix(flag, "-march=") && !g_strv_contains(baselines, flag));
}

static void read_flag(struct build *build, const char *flag)
{
	if (g_str_has_prefix(flag, "-O")) {
		build->level = level_of(flag + 2);
		build->level_flag = g_intern_string(flag);
	}
	if (g_str_has_prefix(flag, "-march=") && strcmp(flag, "-march=x86-64") != 0)
		build->machine_flag = g_intern_string(flag);
	if (!strcmp(flag, "-ffast-math"))
		build->fast_math_flag = g_intern_string(flag);
	static GRegex *checks; // every loop's flags are read
	if (!checks)
		checks = g_regex_new("^-f(check=.*(bounds|all)|bounds-check|sanitize=)",
				     G_REGEX_RAW, 0, NULL);
	if (g_regex_match(checks, flag, 0, NULL))
		build->check_flag = g_intern_string(flag);
	build->is_for_cpu |= names_a_cpu(flag);
	build->has_fast_math |= !strcmp(flag, "-Ofast") || build->fast_math_flag;
	build->is_link_time |= !strcmp(flag, "-fltrans");
	if (!strcmp(flag, "-ftree-vectorize") || !strcmp(flag, "-ftree-loop-vectorize")) {
		build->vectorizes = true;
		build->no_vectors = NULL;
	}
	if (!strcmp(flag, "-fno-tree-vectorize") || !strcmp(flag, "-fno-tree-loop-vectorize") ||
	    !strcmp(flag, "-fno-vectorize"))
		build->no_vectors = g_intern_string(flag);
}

static struct build read_flags(const char *flags)
{
	struct build build = {.is_known = flags && *flags, .level = NONE};
	g_auto(GStrv) words = g_strsplit(flags ? flags : "", " ", -1);
	for (char **flag = words; *flag; flag++)
		read_flag(&build, *flag);
	return build;
}

struct build build_of(const struct profile *profile, int function)
{
	int id = function_at(profile, function)->compiler;
	const char *name = id == NONE ? NULL : compiler_at(profile, id)->name;
	if (!name)
		return read_flags(NULL);
	struct build build = read_flags(compiler_at(profile, id)->flags);
	build.is_gcc = g_str_has_prefix(name, "gcc ") || g_str_has_prefix(name, "g++ ") ||
		       g_str_has_prefix(name, "gfortran ");
	// Other compilers optimise by default, and a link-time unit need not repeat its level.
	if (build.is_known && !build.level_flag && !build.is_link_time &&
	    (build.is_gcc || g_str_has_prefix(name, "clang ")))
		build.level = 0;
	build.vectorizes =
		!build.no_vectors && (build.vectorizes || build.level >= (build.is_gcc ? 3 : 2));
	return build;
}

char *compiler_summary(const struct profile *profile, int id)
{
	if (id == NONE)
		return NULL;
	const struct compiler *compiler = compiler_at(profile, id);
	struct build build = read_flags(compiler->flags);
	GString *summary = g_string_new(compiler->name);
	const char *shown[] = {build.level_flag, build.machine_flag, build.fast_math_flag,
			       build.check_flag};
	for (size_t i = 0; i < G_N_ELEMENTS(shown); i++)
		if (shown[i])
			g_string_append_printf(summary, " %s", shown[i]);
	return g_string_free(summary, FALSE);
}

static bool all_have_flag(const GPtrArray *builds, const char *flag)
{
	for (guint i = 0; i < builds->len; i++) {
		g_auto(GStrv) words =
			g_strsplit(builds->pdata[i] ? builds->pdata[i] : flag, " ", -1);
		if (!g_strv_contains((const char *const *)words, flag))
			return false;
	}
	return true;
}

void build_append_own_flags(GString *line, const char *flags, const GPtrArray *builds)
{
	const int most = 6; // fit on a line
	struct build build = read_flags(flags);
	g_auto(GStrv) words = g_strsplit(flags ? flags : "", " ", -1);
	int count = 0;
	for (char **flag = words; *flag; flag++) {
		// What -march=native stands for would fill the screen.
		bool is_implied =
			g_str_has_prefix(*flag, "-mtune=") || g_str_has_prefix(*flag, "-march=") ||
			(build.machine_flag &&
			 (g_str_has_prefix(*flag, "-m") || g_str_has_prefix(*flag, "--param")));
		bool is_in_summary = !g_strcmp0(*flag, build.level_flag) ||
				     !g_strcmp0(*flag, build.fast_math_flag) ||
				     !g_strcmp0(*flag, build.check_flag);
		bool is_path = g_regex_match_simple("^-([IJ]|fintrinsic-modules-path|fpre-include)",
						    *flag, G_REGEX_RAW, 0);
		if (**flag == '-' && !is_path && !is_implied && !is_in_summary &&
		    !all_have_flag(builds, *flag) && count++ <= most)
			g_string_append_printf(line, " %s", count > most ? "..." : *flag);
	}
}
