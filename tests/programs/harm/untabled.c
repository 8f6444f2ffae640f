// Built without unwind tables.
#include "cases.h"

WORKER(work_without_tables)
