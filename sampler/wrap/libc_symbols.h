// A library that is loaded with RTLD_DEEPBIND, and a look-up in the C library's own handle, find
// the C library's functions before our wrappers. Threads that were started so would not be sampled.
#pragma once

// Points the C library's symbol table at our wrappers, for all later look-ups.
void libc_symbols_redirect(void);
