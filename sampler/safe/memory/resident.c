#include "sampler/safe/memory/resident.h"

#include "sampler/safe/system/process.h"
#include "sampler/safe/system/text.h"

#include <time.h>

enum {
	FIRST_SLOT_NS = 10 * NS_PER_MS,
	// Reading the file takes some 10 us.
	LONGEST_UNREAD_NS = 100 * NS_PER_MS,
	NOTABLE_GROWTH_SHARE = 8,
	NOTABLE_GROWTH_KIB = 64 << 10,
};

// Each slot of time keeps its highest reading.
static struct {
	struct reading {
		uint64_t ns, kib;
	} slots[RAW_MAX_RESIDENT - 1], last;
	uint32_t count, written, halvings;
	uint64_t peak_kib, written_kib;
} resident;

void resident_after_fork(void)
{
	memset(&resident, 0, sizeof resident);
}

static uint64_t number_after(const char *text, const char *label)
{
	const char *at = strstr(text, label);
	if (!at)
		return 0;
	for (at += strlen(label); *at == ' ' || *at == '\t';)
		at++;
	return text_take_number(&at);
}

static uint64_t slot_ns(void)
{
	return (uint64_t)FIRST_SLOT_NS << resident.halvings;
}

static void keep(struct reading reading)
{
	struct reading *last = resident.count ? &resident.slots[resident.count - 1] : NULL;
	if (!last || last->ns / slot_ns() != reading.ns / slot_ns())
		resident.slots[resident.count++] = reading;
	else if (reading.kib >= last->kib)
		*last = reading;
}

static void take_reading(uint64_t ns)
{
	// Unlike getrusage, this leaves out the program from before an exec.
	static char status[8192];
	sys_read_file("/proc/thread-self/status", status, sizeof status);
	resident.last = (struct reading){ns, number_after(status, "\nVmRSS:")};
	resident.peak_kib = MAX(resident.peak_kib, number_after(status, "\nVmHWM:"));
	while (resident.count == LENGTH(resident.slots)) {
		resident.count = resident.written = 0;
		resident.halvings++;
		for (size_t i = 0; i < LENGTH(resident.slots); i++)
			keep(resident.slots[i]);
	}
	if (resident.last.kib)
		keep(resident.last);
}

bool resident_watch(void)
{
	uint64_t ns = sys_clock_ns(CLOCK_MONOTONIC) - process.start_ns;
	if (ns - resident.last.ns < MIN(slot_ns(), LONGEST_UNREAD_NS))
		return false;
	take_reading(ns);
	return resident.last.kib >
	       resident.written_kib +
		       MAX(resident.written_kib / NOTABLE_GROWTH_SHARE, NOTABLE_GROWTH_KIB);
}

static void put(struct raw_writer *writer, uint32_t index, struct reading reading)
{
	if (reading.kib)
		raw_put(writer, RAW_RESIDENT, RAW_NUMBER(index), RAW_NUMBER(reading.ns),
			RAW_NUMBER(reading.kib));
}

uint64_t resident_write(struct raw_writer *writer, bool whole)
{
	take_reading(sys_clock_ns(CLOCK_MONOTONIC) - process.start_ns);
	for (uint32_t i = whole ? 0 : resident.written; i < resident.count; i++)
		put(writer, i, resident.slots[i]);
	put(writer, resident.count, resident.last);
	// The last slot may still change.
	resident.written = resident.count ? resident.count - 1 : 0;
	resident.written_kib = resident.last.kib;
	return resident.peak_kib;
}
