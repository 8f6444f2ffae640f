// What can be told from the user's command line before it runs.
#pragma once

#include <glib.h>
#include <stdbool.h>

// 0 if it can be started; otherwise the status that a shell would give, with the error set.
int command_check(char *const *argv, GError **error);

// The word that most likely names the user's program, behind launchers, wrappers and interpreters.
const char *command_program(char *const *argv);
// That program as ENV_PROGRAM has it, or NULL. The caller frees it.
char *command_original(char *const *argv);
// Why that program will have no profile, or NULL. The caller frees it.
char *command_warning(char *const *argv);

// As it would be typed. The caller frees it.
char *command_quote(char *const *argv);

bool command_is_valgrind(char *const *argv);
