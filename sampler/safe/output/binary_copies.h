// Copies the user's own program and libraries beside the raw files, as the job may remove or
// rebuild them before the merge reads their names. The first process to come makes the copy for
// all. Signal-safe; one caller at a time.
#pragma once

// Of the modules that have no copy yet, as many as the time so far pays for.
void binary_copies_make(void);
