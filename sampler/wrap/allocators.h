// With --memory, binds each module's calls of the allocator to hooks of ours. Exporting malloc
// would cost every run, and operator new may belong to a library that only a plug-in sees.
#pragma once

void allocators_start(void);
// Does nothing before allocators_start.
void allocators_hook_new_modules(void);
