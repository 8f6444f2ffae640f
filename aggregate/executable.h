// Why a program cannot be profiled, from its file.
#pragma once

// Such as "is statically linked, so ..."; NULL if nothing is known to stand in the way.
const char *executable_obstacle(const char *path);
