// Finds a CPython among the loaded modules, whether it is the program or comes later.
#pragma once

void python_find_in_new_modules(void);
