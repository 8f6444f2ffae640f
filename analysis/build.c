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
		build->has_level = true;
	}
	build->is_for_cpu |= names_a_cpu(flag);
	build->has_fast_math |= !strcmp(flag, "-Ofast") || !strcmp(flag, "-ffast-math");
	if (!strcmp(flag, "-ftree-vectorize") || !strcmp(flag, "-ftree-loop-vectorize")) {
		build->vectorizes = true;
		build->no_vectors = NULL;
	}
	if (!strcmp(flag, "-fno-tree-vectorize") || !strcmp(flag, "-fno-tree-loop-vectorize") ||
	    !strcmp(flag, "-fno-vectorize"))
		build->no_vectors = g_intern_string(flag);
}

struct build build_of(const struct profile *profile, int function)
{
	int id = function_at(profile, function)->compiler;
	const struct compiler *compiler = id == NONE ? NULL : compiler_at(profile, id);
	struct build build = {.level = NONE};
	if (!compiler || !compiler->name || !compiler->flags || !*compiler->flags)
		return build;
	build.is_known = true;
	build.is_gcc = g_str_has_prefix(compiler->name, "gcc ") ||
		       g_str_has_prefix(compiler->name, "g++ ") ||
		       g_str_has_prefix(compiler->name, "gfortran ");
	g_auto(GStrv) flags = g_strsplit(compiler->flags, " ", -1);
	for (char **flag = flags; *flag; flag++)
		read_flag(&build, *flag);
	// Other compilers optimise by default, and a link-time unit need not repeat its level.
	if (!build.has_level && (build.is_gcc || g_str_has_prefix(compiler->name, "clang ")) &&
	    !g_strv_contains((const char *const *)flags, "-fltrans"))
		build.level = 0;
	build.vectorizes =
		!build.no_vectors && (build.vectorizes || build.level >= (build.is_gcc ? 3 : 2));
	return build;
}
