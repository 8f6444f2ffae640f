#include "machine/network.h"

#include <string.h>

enum {
	SMALLEST = 8,
	LARGEST = 4 << 20
};

struct network_probe {
	struct probe probe;
	double *us;
	const struct link *link;
	char *buffers; // two of the largest size
	int bytes;
};

static void run_round_trips(struct probe *probe, long repeats)
{
	const struct network_probe *self = (struct network_probe *)probe;
	while (repeats--)
		self->link->round_trip(self->buffers, self->bytes);
}

// The buffers swap, since programs send what they have just written, and that costs more.
static char *buffer_of(const struct network_probe *self, long turn)
{
	return self->buffers + turn % 2 * LARGEST;
}

static void exchange(struct network_probe *self, long repeats, bool times_send)
{
	self->probe.part_s = 0;
	while (repeats--)
		self->link->exchange(buffer_of(self, repeats + 1), buffer_of(self, repeats),
				     self->bytes, times_send ? &self->probe.part_s : NULL);
}

static void run_exchanges(struct probe *probe, long repeats)
{
	exchange((struct network_probe *)probe, repeats, false);
}

static void run_sends(struct probe *probe, long repeats)
{
	exchange((struct network_probe *)probe, repeats, true);
}

static void run_polls(struct probe *probe, long repeats)
{
	((struct network_probe *)probe)->link->poll(repeats);
}

static void run_barriers(struct probe *probe, long repeats)
{
	while (repeats--)
		((struct network_probe *)probe)->link->barrier();
}

static void run_allreduces(struct probe *probe, long repeats)
{
	const struct network_probe *self = (struct network_probe *)probe;
	while (repeats--)
		self->link->allreduce(buffer_of(self, repeats + 1), buffer_of(self, repeats),
				      self->bytes);
}

static void add(GPtrArray *probes, const struct network_probe *model,
		void (*run)(struct probe *, long), double *us)
{
	struct network_probe *probe = g_memdup(model, sizeof *model);
	probe->probe.run = run;
	probe->us = us;
	g_ptr_array_add(probes, probe);
}

static void run_in_group(const struct ranks *ranks, enum group group, const GPtrArray *probes,
			 double seconds)
{
	struct workers workers = ranks_workers(ranks, group);
	if (workers.size)
		trials_run(&workers, probes, seconds);
	for_each_pointer (const struct network_probe, self, probes)
		*self->us = self->probe.best_s * 1e6 / (self->probe.run == run_round_trips ? 2 : 1);
	ranks->link->rest();
}

void network_measure(struct machine *machine, const struct ranks *ranks, double seconds, int step)
{
	g_autofree char *buffers = g_malloc(2 * LARGEST);
	explicit_bzero(buffers, 2 * LARGEST); // untouched pages would all be the same one
	g_autoptr(GPtrArray) of_pair = g_ptr_array_new_with_free_func(g_free),
			     of_world = g_ptr_array_new_with_free_func(g_free);
	struct network_probe model = {.link = ranks->link, buffers};
	add(of_pair, &model, run_polls, &machine->poll_us);
	add(of_world, &model, run_barriers, &machine->barrier_us);
	for (model.bytes = SMALLEST; model.bytes <= LARGEST; model.bytes *= step) {
		struct message_times *size = &machine->sizes[machine->size_count++];
		size->bytes = model.bytes;
		add(of_pair, &model, run_round_trips, &size->us[PATTERN_ONE_WAY]);
		add(of_pair, &model, run_exchanges, &size->us[PATTERN_EXCHANGE]);
		add(of_pair, &model, run_sends, &size->us[PATTERN_SEND]);
		add(of_world, &model, run_allreduces, &size->us[PATTERN_ALLREDUCE]);
	}
	run_in_group(ranks, GROUP_PAIR, of_pair, seconds * 3 / 4);
	run_in_group(ranks, GROUP_WORLD, of_world, seconds / 4);
	machine->ranks = ranks->place.sizes[GROUP_WORLD];
	machine->hosts = ranks->place.hosts;
	// "Open MPI v4.1.4", without the pages that follow.
	const char *version = ranks->place.library;
	g_autofree char *name = g_strndup(version, strcspn(version, ",\n"));
	machine_set_text(machine->mpi, name);
}
