// What loops are judged against: the CPU's data caches and its widest vectors. Signal-safe.
#pragma once

// Adds RAW_CACHE and RAW_VECTORS to the log of replays.
void caches_log(void);
