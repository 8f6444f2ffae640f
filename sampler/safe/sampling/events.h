// What interrupts one thread: its time source and any other events, and their periods. The hardware
// source takes its time from the task clock too, as a cycle's length varies with the code.
// Signal-safe. Only the owning thread calls these, with our signal blocked, unless said otherwise.
#pragma once

#include "sampler/safe/sampling/counter.h"
#include "sampler/safe/states/kernel_ticks.h"

#include <signal.h>

struct events {
	enum raw_source source;
	bool running;
	bool is_put_off; // only the timer runs, and its first signal starts the rest
	// The third source. Beside the other two it finds kernel time, and as a watchdog it notices
	// that they fell silent.
	bool has_timer, heard;
	int timer;
	uint64_t period_ns;    // of the time source, on average
	uint64_t user_ns;      // at the watchdog's last check
	uint64_t unwatched_ns; // CPU time since then
	uint64_t unheard_ns;   // of CPU time, since the clock last gave a sample or got a period
	struct batch {
		uint32_t samples, known_frames;
		uint64_t sampled_ns, cost_ns;
	} batch; // since we last judged what samples cost
	uint64_t random;
	uint32_t signals; // that have come
	// Another thread has sent the program's own SAMPLE_SIGNAL, which has not arrived yet.
	bool is_owed_signal;
	uint32_t sender_lock; // held while one is being sent
	pthread_t thread;
	uint64_t clock_ticks;          // at the task clock's last sample
	bool was_hidden;               // that sample
	uint32_t samples_since_cycles; // of the task clock
	struct counter clock;
	struct counter counters[RAW_MAX_EVENTS]; // as in process.events
};

// One signal, explained.
struct overflow {
	enum {
		OVERFLOW_NONE,
		OVERFLOW_SILENCE,
		OVERFLOW_LATE, // it stands for time that went by somewhere else
		OVERFLOW_SAMPLE
	} kind;
	enum raw_metric metric;
	uint64_t weight;
	uint64_t time_ns; // 0 unless it came from the time source
	struct counter *counter;
	struct kernel_time in_kernel; // has a reason if the timer's sample is of the kernel
};

void events_start(struct events *events);
// For a thread that is likely to end within microseconds, less than it takes to open an event.
void events_start_at_first_tick(struct events *events);
// Also for a forked child to let go of its parent's events, which it leaves running.
void events_stop(struct events *events);
// Reads the exact counts. Any thread of the program may.
void events_read(struct events *events);

// How long the time source's event has been on a CPU; 0 for the timer.
uint64_t events_scheduled_ns(struct events *events);

// False for a signal that the program or someone else sent.
bool events_sent(const siginfo_t *info);
struct overflow events_explain(struct events *events, const siginfo_t *info);
// The task clock's overflow, if that has come together with a hardware event's, whose signal then
// stands for both.
struct overflow events_explain_hidden(struct events *events, const struct overflow *signalled);
// Keeps the event going, at a period that suits what the sample cost.
void events_rearm(struct events *events, const struct overflow *overflow, uint64_t cost_ticks);
