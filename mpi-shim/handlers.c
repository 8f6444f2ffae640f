// Stands between MPI and the program's error handlers. A handler may never return, and once it has,
// MPICH 5 reports success: only here is it seen that the call failed, and when.
#include "mpi-shim/wrapper.h"

enum {
	MOST_HANDLERS = 16 // different functions; further ones are called directly
};

// MPI passes a handle and the error code, and may pass more.
typedef void handler(void *handle, void *code, void *, void *, void *, void *);

static struct slot {
	handler *function;
	bool takes_value; // of the code, as MPICH's own kind of handler does, and not its address
} slots[MOST_HANDLERS];

static void run_handler(const struct slot *slot, void *handle, void *code, void *c, void *d,
			void *e, void *f)
{
	struct open_call *open = &sample_run_mpi_open_call;
	int error = slot->takes_value ? (int)(intptr_t)code : *(const int *)code;
	struct call_site *site = open->site;
	call_end(site, 0);
	slot->function(handle, code, c, d, e, f);
	if (site)
		open->handled_error = error;
}

#define EACH_SLOT(each)                                                                            \
	each(0) each(1) each(2) each(3) each(4) each(5) each(6) each(7) each(8) each(9) each(10)   \
		each(11) each(12) each(13) each(14) each(15)
#define DEFINE(index)                                                                              \
	static void handler_##index(void *handle, void *code, void *c, void *d, void *e, void *f)  \
	{                                                                                          \
		run_handler(&slots[index], handle, code, c, d, e, f);                              \
	}
EACH_SLOT(DEFINE)
#define LIST(index) handler_##index,
static handler *const handlers[MOST_HANDLERS] = {EACH_SLOT(LIST)};

static handler *stand_before(handler *function, bool takes_value)
{
	for (int i = 0; function && i < MOST_HANDLERS; i++) {
		handler *present = NULL;
		// The function is one of ours if another tool lies between our two entries.
		if (function == handlers[i])
			break;
		if (__atomic_compare_exchange_n(&slots[i].function, &present, function, false,
						__ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE) ||
		    present == function) {
			slots[i].takes_value = takes_value;
			return handlers[i];
		}
	}
	return function;
}

#define CREATES(symbol, takes_value)                                                               \
	int timed_##symbol(void *function, void *b, void *c, void *d)                              \
	{                                                                                          \
		int (*next)(handler *, void *, void *, void *) = next_definitions[ENTRY_##symbol]; \
		return next(stand_before(function, takes_value), b, c, d);                         \
	}
#define HANDLERS(object)                                                                           \
	CREATES(MPI_##object##_create_errhandler, false)                                           \
	CREATES(PMPI_##object##_create_errhandler, false)                                          \
	CREATES(MPIX_##object##_create_errhandler_x, true)
#define CALL(name, kind, parameters, bytes)
#define BY_HAND(name, kind)
#include "format/calls.def"
