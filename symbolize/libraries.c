#include "symbolize/libraries.h"

#include "format/raw.h"

#include <glib.h>
#include <string.h>

#define RUNTIMES                                                                                   \
	"c|m|mvec|dl|rt|pthread|gcc_s|stdc\\+\\+|c\\+\\+|gfortran|quadmath|ifcore(mt)?|ifport|"    \
	"irc|intlc|imf|svml|flang[a-z_]*|pgmath|nvf|python[0-9]|gomp|i?omp5?|craymp|nvomp|"        \
	"tbb[a-z_]*|kokkos[a-z]*|RAJA|boost_[a-z_]*|jemalloc|tcmalloc[a-z_]*"
#define NUMERICS                                                                                   \
	"(open|c|flexi|scipy_open)?blas[a-z0-9_]*|(sca)?lapacke?|blis|flame|mkl_[a-z0-9_]*|"       \
	"sci_[a-z0-9_]*|armpl[a-z0-9_]*|fftw3[a-z_]*|gsl|elpa[a-z_]*|p?arpack|petsc[a-z_]*|"       \
	"slepc[a-z_]*|HYPRE[a-z_]*|superlu[a-z_]*|[sdcz]mumps|(par)?metis"
#define FILES_AND_MESSAGES                                                                         \
	"hdf5[a-z0-9_]*|p?netcdff?|z|darshan|mpi[a-z0-9_]*|open-(pal|rte)|open_mpi|pmix|hwloc|"    \
	"event_[a-z]*|uc[mpst]|fabric"

static bool starts_with_any(const char *text, const char *const *prefixes)
{
	while (*prefixes && !g_str_has_prefix(text, *prefixes))
		prefixes++;
	return *prefixes;
}

char *python_package_of(const char *file)
{
	const char *packages = g_strrstr(file, "/site-packages/");
	if (!packages)
		packages = g_strrstr(file, "/dist-packages/");
	if (packages) {
		const char *name = strchr(packages + 1, '/') + 1;
		return g_strndup(name, strcspn(name, "/."));
	}
	// Code that is made from a string has a name in brackets, as has what the user types.
	bool is_made = file[0] == '<' && !g_regex_match_simple("^<(string>|stdin|i?python-input)",
							       file, G_REGEX_RAW, 0);
	return is_made || strstr(file, "/lib/python3.") || strstr(file, "/lib64/python3.")
		       ? g_strdup("python")
		       : NULL;
}

bool module_is_interpreter(const char *name)
{
	const char *rest = name + (g_str_has_prefix(name, "lib") ? strlen("lib") : 0);
	return g_str_has_prefix(rest, "python") && g_ascii_isdigit(rest[strlen("python")]);
}

bool module_is_library(const char *path)
{
	g_autofree char *name = g_path_get_basename(path), *package = python_package_of(path);
	if (name[0] == '[')
		return strcmp(path, RAW_PYTHON_MODULE) != 0 &&
		       strcmp(path, RAW_GENERATED_MODULE) != 0;
	return package || module_is_interpreter(name) ||
	       g_regex_match_simple("^(ld-|mca_|lib(" RUNTIMES "|" NUMERICS "|" FILES_AND_MESSAGES
				    ")[-.])",
				    name, G_REGEX_RAW, 0);
}

bool path_is_packaged(const char *path)
{
	static const char *const homes[] = {
		"/usr/bin/",     "/usr/sbin/",    "/usr/lib/",   "/usr/lib64/",
		"/usr/libexec/", "/usr/include/", "/usr/share/", "/bin/",
		"/lib/",         "/lib64/",       NULL};
	return starts_with_any(path, homes);
}

bool routine_is_library(const char *name, const char *file)
{
	static const char *const namespaces[] = {
		"std::",    "__gnu_cxx::", "MPI::",   "tbb::",    "oneapi::",           "Kokkos::",
		"RAJA::",   "camp::",      "Eigen::", "thrust::", "Fortran::runtime::", "boost::",
		"__pstl::", NULL};
	// Static libraries. With a source file, such a name may well be the user's.
	static const char *const prefixes[] = {"_gfortran_", "_Fortran", "mkl_", "fftw_",
					       "fftwf_",     "H5",       NULL};
	if (starts_with_any(name, namespaces) || g_str_has_suffix(name, "@plt"))
		return true;
	if (!file)
		return starts_with_any(name, prefixes);
	return path_is_packaged(file) || strstr(file, "/include/c++/") ||
	       strstr(file, "/lib/gcc/") || strstr(file, "/lib/clang/") ||
	       g_str_has_prefix(file, "/rustc/") || g_str_has_prefix(file, "/usr/src/rustc") ||
	       strstr(file, "/.cargo/registry/");
}
