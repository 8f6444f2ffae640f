// Numbers as reports show them, whatever the locale. The caller frees each result.
#pragma once

char *text_count(double count);     // "6,190"
char *text_seconds(double seconds); // "7.69", "0.004", "1234"
char *text_bytes(double bytes);     // "1.2 MB"
char *text_percent(double percent); // "31.0%"
