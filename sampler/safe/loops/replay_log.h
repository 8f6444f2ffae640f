// The records of replays, kept for every rewrite of the raw file. Only for the helper thread.
#pragma once

#include "sampler/safe/output/raw_writer.h"
#include "sampler/safe/stacks/frames.h"

enum {
	REPLAY_LOG_BYTES = 512 << 10
};

// A record that does not fit is dropped, with all that follow. Its first field is the frame's
// module + 1, or 0 without a frame.
void replay_log_begin(enum raw_record type, const struct frame *frame);
void replay_log_number(uint64_t number);
void replay_log_end(void);

static inline void replay_log_pair(enum raw_record type, uint64_t first, uint64_t second)
{
	replay_log_begin(type, NULL);
	replay_log_number(first);
	replay_log_number(second);
	replay_log_end();
}

size_t replay_log_size(void);
void replay_log_after_fork(void);

// `write_module` describes a frame's module, and returns its index + 1.
void replay_log_write(struct raw_writer *writer, bool whole,
		      uint32_t (*write_module)(struct raw_writer *, const struct frame *));
