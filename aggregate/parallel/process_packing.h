// An imported process as it travels to the first of a team, without its threads' values, pauses and
// logs. Whatever is added to struct imported_thread must be packed here, and its ids translated.
#pragma once

#include "aggregate/parallel/translation.h"

void process_pack(GByteArray *out, const struct imported_process *process,
		  const struct profile *profile, struct sent_counts *sent_counts);
// The same as process_import would have given here, but its raw process has only the head and the
// few fields that process_pack adds. It must not outlive the message.
struct imported_process *process_unpack(struct cursor *in, int owner,
					struct translation *translation, struct places *places);
