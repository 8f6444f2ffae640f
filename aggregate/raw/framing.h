// The header, blocks and records that raw and trace files are made of (format/raw.h).
#pragma once

#include "base/cursor.h"
#include "format/raw.h"

// Fails `fields` if the record is impossible. `whole` is the record with its type and size.
typedef void record_taker(void *data, uint64_t type, struct cursor *fields, struct cursor whole);

bool raw_take_header(struct cursor *file, struct raw_header *header, GError **error);
// Both stop at the first damage. Returns whether there was none.
bool raw_take_records(struct cursor records, record_taker *take, void *data);
// `rest` is what follows the header. Returns what is damaged and at which byte, or NULL.
char *raw_take_blocks(struct cursor rest, const void *file_start, record_taker *take, void *data);
