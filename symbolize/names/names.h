// From the names that compilers make to the names that users wrote. Only text is looked at.
#pragma once

#include <glib.h>
#include <stdbool.h>

struct name {
	char *text;
	char *qualifier;  // the module, class or namespace that holds it, or NULL
	bool is_in_scope; // the qualifier is known to be a module or class, and not a namespace
};

void name_clear(struct name *name);

// Without a symbol version, and without the suffix of a clone, cold part or OpenMP body.
char *linker_name_base(const char *linker_name);
// `maybe_fortran` lets a trailing underscore be taken for a Fortran compiler's.
struct name name_from_linker(const char *linker_name, bool maybe_fortran);
// `module` may be NULL, or a submodule as "module.submodule".
struct name name_from_fortran(const char *module, const char *routine, bool is_contained);
// Whether a compiler made this function from an OpenMP construct or a parallelised loop.
bool name_is_outlined(const char *name);

// The text is NULL if the name is not a mangled one.
struct name name_from_mangled(const char *mangled);
// Takes a qualified name as the demangler or as gcc spells it, and gives one spelling for both.
struct name name_from_cxx(const char *spelling);
// The class whose existence a symbol proves, or NULL. The caller frees it.
char *cxx_class_shown_by(const char *linker_name);
// By C++ or Rust.
bool name_is_mangled(const char *name);
