// sample-run --check: what this user gets on this node, why, and how to get more.
#pragma once

#include <stdio.h>

void check_print(FILE *out, const char *installation);
