#include "machine/cores.h"

#include "base/error.h"
#include "machine/caches.h"
#include "machine/kernels.h"
#include ARCH_HEADER

#include <sys/mman.h>

enum {
	MEMORY_PIECE = 2 << 20 // a trial takes the next few, as a whole pass is too long for one
};

struct core_probe {
	struct probe probe;
	double *rate;  // gets the best of its probes, in units of 1e9 a second
	double amount; // of one repeat
	int chain;
	struct flop_kernel flops;
	struct byte_kernel bytes;
	struct buffer *buffer;
	size_t size;
};

struct buffer {
	char *start;
	size_t size, next_piece;
};

static void run_chain(struct probe *probe, long repeats)
{
	arch_run_chain(((struct core_probe *)probe)->chain, (uint32_t)repeats);
}

static void run_flops(struct probe *probe, long repeats)
{
	((struct core_probe *)probe)->flops.run(repeats);
}

static void run_in_cache(struct probe *probe, long repeats)
{
	const struct core_probe *core = (struct core_probe *)probe;
	core->bytes.run(core->buffer->start, core->size, repeats);
}

static void run_in_memory(struct probe *probe, long repeats)
{
	const struct core_probe *core = (struct core_probe *)probe;
	struct buffer *buffer = core->buffer;
	// The start of the buffer is left to the caches' probes, which keep it warm.
	size_t pieces = buffer->size / MEMORY_PIECE, first = pieces / 4;
	while (repeats--)
		core->bytes.run(buffer->start + (first + buffer->next_piece++ % (pieces - first)) *
							MEMORY_PIECE,
				MEMORY_PIECE, 1);
}

static void add(GPtrArray *probes, struct core_probe probe)
{
	g_ptr_array_add(probes, g_memdup(&probe, sizeof probe));
}

static double *side_of(struct core_rate *rate, const struct workers *workers)
{
	return workers->size > 1 ? &rate->together : &rate->alone;
}

static void add_flops(GPtrArray *probes, struct machine *machine, const struct workers *workers,
		      enum width width)
{
	for (enum precision precision = 0; precision < PRECISIONS; precision++)
		for (enum arithmetic arithmetic = 0; arithmetic < ARITHMETICS; arithmetic++) {
			struct flop_kernel kernel = flop_kernel(width, precision, arithmetic);
			struct core_rate *rate = &machine->gflops[width][precision][arithmetic];
			if (kernel.run)
				add(probes, (struct core_probe){{.run = run_flops},
								side_of(rate, workers),
								kernel.flops_a_round,
								.flops = kernel});
		}
}

static void add_bytes(GPtrArray *probes, double *rate, struct buffer *buffer,
		      enum cache_level level, size_t size)
{
	bool in_memory = level == IN_MEMORY;
	for (enum access access = 0; access < ACCESSES; access++) {
		struct byte_kernel kernel = byte_kernel(access);
		add(probes, (struct core_probe){{.run = in_memory ? run_in_memory : run_in_cache},
						rate,
						kernel.moved_a_byte *
							(double)(in_memory ? MEMORY_PIECE : size),
						.bytes = kernel,
						buffer,
						size});
	}
}

// By the thread that uses it, so that its pages lie near that core.
static void fill(struct buffer *buffer)
{
	madvise(buffer->start, buffer->size, MADV_HUGEPAGE);
	for (size_t i = 0; i < buffer->size / sizeof(double); i++)
		((double *)buffer->start)[i] = (double)(i + 1);
}

bool cores_measure(struct machine *machine, const struct workers *workers, double seconds,
		   GError **error)
{
	size_t sizes[CACHE_LEVELS];
	caches_working_sets(FIRST_CPU_CACHES, workers->size, sizes);
	struct buffer buffer = {.size = sizes[IN_MEMORY] / 3 * 4};
	g_autofree char *memory = g_try_malloc(buffer.size + MEMORY_PIECE);
	if (workers_any(workers, !memory) || !memory)
		return fail_with(error, "cannot allocate %zu MiB a core to measure memory with",
				 buffer.size >> 20);
	buffer.start = memory + -(uintptr_t)memory % MEMORY_PIECE;
	fill(&buffer);

	g_autoptr(GPtrArray) probes = g_ptr_array_new_with_free_func(g_free);
	// Wide vectors can lower the clock for a while, so from narrow to wide, and memory last.
	for (int chain = 0; chain < ARCH_CHAINS && workers->size == 1; chain++)
		add(probes, (struct core_probe){{.run = run_chain},
						&machine->clock_ghz,
						ARCH_ROUND_CYCLES,
						.chain = chain});
	for (enum width width = 0; width < WIDTHS; width++)
		add_flops(probes, machine, workers, width);
	for (enum cache_level level = 0; level < CACHE_LEVELS; level++)
		if (sizes[level])
			add_bytes(probes, side_of(&machine->gb_per_s[level], workers), &buffer,
				  level, sizes[level]);
	trials_run(workers, probes, seconds);
	for_each_pointer (const struct core_probe, core, probes)
		*core->rate = MAX(*core->rate, core->amount / core->probe.best_s / 1e9);
	machine->cores = MAX(machine->cores, workers->size);
	return true;
}
