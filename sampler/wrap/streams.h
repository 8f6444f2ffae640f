// The C library's streams reach the kernel without passing our wrappers, through tables of
// functions.
#pragma once

// Points those tables at functions that time the calls.
void streams_hook(void);
