// The files that are installed beside the preloaded library.
#pragma once

// Valid until the next call. For start-up alone, which has one thread.
const char *own_file_path(const char *name);
