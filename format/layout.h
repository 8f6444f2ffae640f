// The names in a profile's directory (docs/internals/profile-format.md).
#pragma once

#define RAW_DIRECTORY "raw"
#define COUNTED_DIRECTORY "counted" // the raw files of a counted run
#define TRACE_DIRECTORY "trace"
#define RAW_SUFFIX ".raw"
#define TRACE_SUFFIX ".trace"
#define JOB_FILE "job" // among the raw files
#define DATABASE_FILE "profile.db"
#define PAGE_FILE "profile.html" // goes when profile.db changes
// In raw/, a copy of a binary has this name, followed by its build ID or else by "SIZE-MTIME_NS".
#define BINARY_COPY_PREFIX ".binary-"

#define HOW_TO_GATHER                                                                              \
	"A host that does not share this directory keeps its files at the same path there: copy "  \
	"its raw/*.raw into raw/ here, and run sample-merge."
