// One HTML file that holds the page's script, its style and its data, and asks for nothing else.
#pragma once

#include <stdio.h>

// `data` is a json_t, whose text stays text. Nothing else of the user's is printed.
void document_print(FILE *out, const void *data);
