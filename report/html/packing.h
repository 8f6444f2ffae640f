// Makes tables small for the page, whose data.js unpacks them: stored by column, and with each
// string only once.
#pragma once

#include "report/records.h"

struct packing {
	json_t *data;
	json_t *strings, *tables; // members of the data
	json_t *string_ids;
};
typedef struct packing Packing;

// Takes over the data, an object.
void packing_init(struct packing *packing, json_t *data);
void packing_deinit(struct packing *packing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Packing, packing_deinit)

// Takes over the records, and keeps at most the first `most`. `count` is how many the whole table
// has.
void packing_add_part(struct packing *packing, const char *name, json_t *records, size_t most,
		      size_t count);
void packing_add(struct packing *packing, const char *name, json_t *records, size_t most);

// Which of the page's shades of grey a state has.
static inline int state_shade(int state)
{
	return state == STATE_NO_CPU ? 1 : state == STATE_BLOCKED ? 2 : 0;
}
