#include "sampler/safe/signals/quiet.h"

#include "sampler/safe/signals/signals.h"

struct quiet quiet_begin(const sigset_t *mask)
{
	struct quiet quiet = {.thread = own_thread, .program_blocked = signals_program_blocks};
	if (!quiet.thread || signals_given_up)
		return quiet;
	bool program_blocks =
		mask ? *(const uint64_t *)mask & SAMPLE_SIGNAL_BIT : signals_program_blocks;
	bool has_handler = signals_program_handles_ours();
	if (program_blocks || !has_handler) {
		bool was_blocked =
			sys_mask_signals(SIG_BLOCK, SAMPLE_SIGNAL_BIT) & SAMPLE_SIGNAL_BIT;
		quiet.blocks = true;
		// That also mends the mask after a handler has jumped out of an earlier wait.
		quiet.unblock = !was_blocked || !has_handler;
		return quiet;
	}
	// The program may be waiting for this very signal, so our events rest instead.
	uint64_t before = sys_block_signals();
	quiet.restart = quiet.thread->events.running && process_is_recording();
	if (quiet.restart) {
		events_stop(&quiet.thread->events);
		signals_drain();
	}
	// One that comes before the call must wait for it, as the program has asked.
	quiet.unblock = quiet.program_blocked && !(before & SAMPLE_SIGNAL_BIT);
	signals_program_blocks = false;
	sys_mask_signals(SIG_SETMASK, quiet.unblock ? before | SAMPLE_SIGNAL_BIT : before);
	return quiet;
}

void quiet_end(struct quiet quiet)
{
	signals_program_blocks = quiet.program_blocked;
	if (signals_given_up)
		return;
	if (quiet.restart && quiet.thread == own_thread) {
		uint64_t before = sys_block_signals();
		events_start(&quiet.thread->events);
		sys_mask_signals(SIG_SETMASK, before);
	}
	if (quiet.unblock)
		sys_mask_signals(SIG_UNBLOCK, SAMPLE_SIGNAL_BIT);
}
