// A program that handles SAMPLE_SIGNAL may send it to its own threads, and the kernel drops such a
// signal if a sample is pending. So its calls of pthread_kill are noted, for signals.c to make up
// for. The function is not wrapped in every program, as its two versions differ.
#pragma once

// For after the program has set its handler, and after a dlopen.
void thread_signals_hook_new_modules(void);
