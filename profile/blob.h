// The one codec of the blobs in a profile. A blob is a list of records, and a record is the fields
// of a struct as LEB128 numbers. A format (profile/blob_formats.def) describes those fields, and is
// all that is needed to write, read, check and renumber a blob.
#pragma once

#include "base/cursor.h"
#include "profile/profile.h"

enum blob_coding {
	BLOB_PLAIN,    // an int, a uint64_t, or an array of uint64_t
	BLOB_PLUS_ONE, // an int, so that NONE is stored as 0
	BLOB_STEP,   // an int64_t, less that of the record before, with the sign in the lowest bit
	BLOB_SPARSE, // an array of int64_t: a mask of the items that are not 0, and then those
};

struct blob_field {
	size_t offset, size;
	enum blob_coding coding;
	unsigned kinds; // if not 0, a bit for each value of the record's first field that has this
			// one
	uint64_t limit; // if not 0, one more than its highest value
	enum table table; // of an id
	bool is_id, is_rank;
	bool is_optional; // may be NONE
};

struct blob_format {
	const struct blob_field *fields;
	int field_count;
	// In a blob of several lists, each begins with its number of records, and none is ever
	// dropped.
	bool has_count;
	const struct blob_format *next_list;
};

// NULL is an empty blob.
static inline struct cursor blob_begin(GBytes *blob)
{
	return blob ? cursor_over(g_bytes_get_data(blob, NULL), g_bytes_get_size(blob))
		    : (struct cursor){0};
}

// Frees the array. Its spare room, a third on average, would add up over a large job's threads.
GBytes *blob_finish(GByteArray *array);

// `previous` is needed only by a format with steps, where the first record follows one of zeros.
void blob_append(GByteArray *blob, const struct blob_format *format, const void *record,
		 const void *previous);
// False at the end. For a format with steps, `record` must hold the previous one. Leaves alone the
// fields that the record's kind lacks.
bool blob_next(struct cursor *cursor, const struct blob_format *format, void *record);

// Whether it is whole, with every number in its range. The other functions take that for granted.
bool blob_is_valid(const struct profile *profile, const struct blob_format *format, GBytes *blob);
// `new_ids` has an array of ints for each table. A record is dropped if an id of it becomes NONE.
GByteArray *blob_renumber(const struct blob_format *format, struct cursor blob,
			  GArray *const new_ids[TABLES]);
