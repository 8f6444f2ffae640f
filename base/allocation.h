// One place that sees every failed allocation. libdw, Jansson, SQLite and PCRE go on without the
// memory, and give results with parts missing; GLib ends the process with a trap.
#pragma once

// From here on `handler`, which must not return, is called when malloc or its like fails.
void allocation_on_failure(void (*handler)(void));
