#include "format/layout.h"
#include "tests/bench/synthesize/rank_parts.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <unistd.h>

enum {
	HALO_BYTES = 32768,
	SHARED_PCT = 85, // of a rank's contexts, which all others have too
	IDLE_THREADS = 2 // as MPI libraries have
};

static uint32_t put_node(struct rank *rank, uint32_t parent, enum raw_node_kind kind,
			 unsigned which, uint64_t address)
{
	rank->nodes++;
	raw_put(rank->writer, RAW_NODE, N(rank->nodes), N(parent), N(kind), N(which), N(address));
	return rank->nodes;
}

static void put_cell(struct rank *rank, uint32_t node, unsigned metric, uint64_t count, uint64_t ns)
{
	uint32_t cell = put_node(rank, node, RAW_CELL, metric, 0);
	raw_put(rank->writer, RAW_VALUE, N(cell), N(count), N(ns));
}

// Counts the places that were new in *added.
static uint32_t node_of(struct rank *rank, int index, int *added)
{
	if (index < 0 || rank->place_nodes[index])
		return index < 0 ? 0 : rank->place_nodes[index];
	const struct place *place = program_place(&rank->job->program, index);
	uint32_t parent = node_of(rank, place->parent, added);
	++*added;
	return rank->place_nodes[index] = put_node(rank, parent, RAW_FRAME, 1, place->address);
}

static void put_samples(struct rank *rank, uint32_t node, uint64_t count)
{
	uint64_t jitter = raw_mix((uint64_t)rank->number << 32 | node) % (PERIOD_NS / 8);
	put_cell(rank, node, RAW_SAMPLED_NS, count, count * PERIOD_NS + jitter - PERIOD_NS / 16);
}

// The places that all ranks have take time by Zipf's law, and the rest are hit once, by chance.
static void put_solver(struct rank *rank, int added)
{
	const struct program *program = &rank->job->program;
	int shared = rank->job->contexts * SHARED_PCT / 100;
	double samples = -0.8 * rank->job->contexts;
	for (int i = 0; i < STEPS; i++)
		samples += (double)(rank->steps[i].solved - rank->steps[i].start) / PERIOD_NS;
	double hottest = MAX(samples, 0) / (log(shared) + 0.5), owed = 0;
	for (int i = program->first_of_solver, leaves = 0; added < rank->job->contexts; i++) {
		int index = i < shared ? i
				       : shared + (int)(raw_mix((uint64_t)rank->number << 32 | i) %
							(program->places->len - shared));
		if (!program_place(program, index)->is_leaf || rank->place_nodes[index])
			continue;
		owed += 1 + (i < shared ? hottest / ++leaves : 0);
		uint64_t count = (uint64_t)owed;
		owed -= (double)count;
		uint32_t node = node_of(rank, index, &added);
		put_samples(rank, node, count);
		while (count--)
			g_array_append_val(rank->samples, node);
	}
}

static void put_remesh(struct rank *rank, int *added)
{
	uint64_t ns = 0;
	for (int i = 0; i < STEPS; i++)
		ns += rank->steps[i].ready - rank->steps[i].solved;
	for (int i = 0; ns && i < REMESH_LEAVES; i++)
		put_samples(rank, node_of(rank, rank->job->program.remesh[i], added),
			    ns / PERIOD_NS / REMESH_LEAVES);
}

static void put_site(struct rank *rank, int phase, enum call call, int *added)
{
	static const char *const names[] = {"MPI_Irecv", "MPI_Isend", "MPI_Waitall",
					    "MPI_Allreduce"};
	static const uint64_t sizes[] = {[ISEND] = HALO_BYTES, [ALLREDUCE] = sizeof(double)};
	uint64_t counts[RAW_CLASSES] = {0}, lengths[RAW_CLASSES] = {0}, calls = 0, ns = 0;
	for (const struct step *step = rank->steps + phase; step < rank->steps + STEPS;
	     step += PHASES) {
		uint64_t times = call < WAITALL ? NEIGHBOURS : 1;
		uint64_t length = call == WAITALL     ? step->exchanged - step->ready
				  : call == ALLREDUCE ? step->end - step->reducing
						      : POST_NS;
		counts[g_bit_storage(length)] += times;
		lengths[g_bit_storage(length)] += times * length;
		calls += times;
		ns += times * length;
	}
	int site = phase * CALLS + (int)call, caller = rank->job->program.callers[phase][call];
	raw_put(rank->writer, RAW_SITE, N(site), S(names[call]), N(1),
		N(program_place(&rank->job->program, caller)->address), N(calls), N(ns),
		N(calls * sizes[call]), N(0), N(0), N(0), N(call < WAITALL ? 0 : calls));
	if (sizes[call])
		raw_put(rank->writer, RAW_SITE_CLASS, N(site), N(RAW_BY_SIZE),
			N(g_bit_storage(sizes[call])), N(calls), N(calls * sizes[call]));
	uint32_t node = rank->call_nodes[phase][call] =
		put_node(rank, node_of(rank, caller, added), RAW_CALL, site, 0);
	put_cell(rank, node, RAW_CALL_NS, calls, ns);
	if (ns > PERIOD_NS)
		put_samples(rank, node, ns / PERIOD_NS);
	for (int class = 0; class < RAW_CLASSES; class ++) {
		if (counts[class])
			raw_put(rank->writer, RAW_SITE_CLASS, N(site), N(RAW_BY_DURATION), N(class),
				N(counts[class]), N(lengths[class]));
		if (counts[class] && class >= RAW_FIRST_LONG_CLASS)
			put_cell(rank, node, RAW_FIRST_CLASS_NS + class, counts[class],
				 lengths[class]);
	}
}

static void put_threads(struct rank *rank, uint64_t wall)
{
	raw_put(rank->writer, RAW_THREAD, N(0));
	int added = 0;
	for (int phase = 0; phase < PHASES; phase++)
		for (enum call call = 0; call < CALLS; call++)
			put_site(rank, phase, call, &added);
	put_remesh(rank, &added);
	put_solver(rank, added);
	rank_write_logs(rank);
	raw_put(rank->writer, RAW_TIMES, N(RAW_CLOCK), N(1), N(wall), N(wall), N(wall));
	for (int thread = 1; thread <= IDLE_THREADS; thread++) {
		raw_put(rank->writer, RAW_THREAD, N(thread));
		raw_put(rank->writer, RAW_TIMES, N(RAW_CLOCK), N(1), N(wall), N(0), N(0), N(0),
			N(0), N(0), N(0), N(wall));
	}
}

static void put_process(struct rank *rank, const char *host, int pid, uint64_t start_ns)
{
	const struct course *course = &rank->job->course;
	const struct elf_file *file = rank->job->program.file;
	uint64_t wall = course->starts[STEPS];
	raw_put(rank->writer, RAW_PROCESS, S(host), S(JOB_KEY), S(file->path), S(file->path),
		N(pid), N(1), N(0), N(start_ns), N(RATE_HZ));
	raw_put(rank->writer, RAW_RANK, N(rank->number + 1), N(course->ranks), N(RAW_MPI_FINISHED),
		S("an invented MPI"));
	raw_put(rank->writer, RAW_CLOCK_RATE, N(rank->origin), N(start_ns), N(1ULL << 32));
	raw_put(rank->writer, RAW_MODULE, N(0), S(file->path), S(file->build_id), N(file->size),
		N(file->mtime_ns));
	for (int i = 0; i < NEIGHBOURS; i++)
		raw_put(rank->writer, RAW_CHANNEL, N(i),
			N(course_neighbour(course, rank->number, i)), N(STEPS),
			N((uint64_t)STEPS * HALO_BYTES));
	put_threads(rank, wall);
	raw_put(rank->writer, RAW_STATUS, N(RAW_EXITED), N(0), S(""), N(wall), N(0), N(wall),
		N(500000), N(RAW_CLOCK));
}

bool rank_write(const struct invention *job, int number, GError **error)
{
	static struct raw_writer writer;
	int of_host = CLAMP(job->course.ranks / 4, 1, 64), host = number / of_host;
	int pid = 1000 + number % of_host;
	// The hosts' clocks are up to 50 ms apart.
	uint64_t start_ns = 1700000000000000000U + raw_mix(host + 1) % 50000000;
	g_autofree char *name = g_strdup_printf("invented%d", host);
	g_autofree char *path = g_strdup_printf("%s/%s-%d-%" G_GUINT64_FORMAT RAW_SUFFIX,
						job->raw_directory, name, pid, start_ns);
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL, 0666);
	if (fd < 0)
		return fail_with(error, "%s: %s", path, g_strerror(errno));
	g_autofree uint32_t *place_nodes = g_new0(uint32_t, job->program.places->len);
	g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	struct rank rank = {job,
			    number,
			    (1ULL << 50) + raw_mix(host + 1) % (1ULL << 48),
			    &writer,
			    .place_nodes = place_nodes,
			    .samples = samples};
	for (int step = 0; step < STEPS; step++)
		rank.steps[step] = course_step(&job->course, number, step);
	raw_writer_begin(&writer, fd, 0);
	put_process(&rank, name, pid, start_ns);
	int cause = raw_writer_end(&writer);
	cause = close(fd) && !cause ? errno : cause;
	return !cause || fail_with(error, "%s: %s", path, g_strerror(cause));
}
