// The part of sample-run --check about the MPI and the launchers that are on PATH.
#pragma once

#include <stdio.h>

void check_launcher_print(FILE *out, const char *installation);
