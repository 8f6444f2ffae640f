#include "tests/support/synthetic.h"

#include "sampler/safe/output/raw_writer.h"
#include "symbolize/elf/elf_file.h"
#include "tests/support/support.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define N RAW_NUMBER
#define S RAW_STRING

enum {
	MS = 1000000,
	ADDRESS = 0x1000
};

static struct raw_writer writer;

struct progress {
	GHashTable *modules;
	unsigned nodes, sites;
	uint64_t ns, address; // the latter of the next frame, if it is real code
	const struct synthetic_event *events;
	uint64_t counts[RAW_MAX_EVENTS];
	bool is_timed_by_cycles;
};

static void put_real_module(enum raw_record type, unsigned index, const char *path)
{
	struct elf_file *file = elf_file_open(path, NULL);
	assert_non_null(file);
	raw_put(&writer, type, N(index), S(file->path), S(file->build_id), N(file->size),
		N(file->mtime_ns));
	elf_file_close(file);
}

static uint64_t address_of(const char *path, const char *symbol)
{
	const char *line = must("nm %s | grep ' %s$'", path, symbol).out;
	return g_ascii_strtoull(line, NULL, 16);
}

static unsigned module_of(struct progress *progress, const char *name)
{
	unsigned module = GPOINTER_TO_UINT(g_hash_table_lookup(progress->modules, name));
	if (module)
		return module;
	module = g_hash_table_size(progress->modules) + 1;
	g_hash_table_insert(progress->modules, g_strdup(name), GUINT_TO_POINTER(module));
	if (g_file_test(name, G_FILE_TEST_IS_REGULAR))
		put_real_module(RAW_MODULE, module - 1, name);
	else // like the vDSO's, a path in brackets is not looked for
		raw_put(&writer, RAW_MODULE, N(module - 1), S(text("[synthetic]/%s", name)),
			S(text("%08x", g_str_hash(name))));
	return module;
}

static unsigned put_node(struct progress *progress, unsigned parent, enum raw_node_kind kind,
			 unsigned which)
{
	progress->nodes++;
	raw_put(&writer, RAW_NODE, N(progress->nodes), N(parent), N(kind), N(which),
		N(progress->address ? progress->address : ADDRESS));
	progress->address = 0;
	return progress->nodes;
}

static void put_stack(struct progress *progress, char *line)
{
	char *space = strchr(line, ' '), *rest;
	uint64_t ms = g_ascii_strtoull(space + 1, &rest, 10);
	*space = '\0';
	g_auto(GStrv) names = g_strsplit(line, ";", -1);
	unsigned module = module_of(progress, "start"),
		 node = put_node(progress, 0, RAW_FRAME, module);
	bool is_call = false;
	for (char **name = names; *name; name++) {
		is_call = g_str_has_prefix(*name, "MPI_");
		char *symbol = strchr(*name, '@');
		if (symbol) {
			*symbol = '\0';
			progress->address = address_of(*name, symbol + 1);
		}
		if (**name == '#') {
			node = put_node(progress, node, RAW_OPENMP,
					g_ascii_strtoull(*name + 1, NULL, 10));
			if (name[1])
				continue;
			node = put_node(progress, node, RAW_CELL, RAW_CALL_NS);
			raw_put(&writer, RAW_VALUE, N(node), N(1), N(ms * MS));
			return;
		}
		if (g_str_equal(*name, "copies")) {
			node = put_node(progress, 0, RAW_MARK, RAW_MARK_PROFILER);
			continue;
		}
		if (is_call)
			raw_put(&writer, RAW_SITE, N(progress->sites), S(*name), N(module),
				N(ADDRESS), N(1), N(ms * MS), N(8));
		else
			module = module_of(progress, *name);
		node = is_call ? put_node(progress, node, RAW_CALL, progress->sites++)
			       : put_node(progress, node, RAW_FRAME, module);
	}
	for (unsigned i = 0; *rest; i++) {
		uint64_t seen = (uint64_t)(g_ascii_strtod(rest, &rest) *
					   progress->events[i].running_pct / 100);
		unsigned cell = put_node(progress, node, RAW_CELL, RAW_FIRST_EVENT + i);
		raw_put(&writer, RAW_VALUE, N(cell), N(seen ? ms : 0), N(seen));
		progress->counts[i] += seen;
	}
	if (progress->is_timed_by_cycles && !is_call) {
		progress->ns += ms * MS;
		return;
	}
	node = put_node(progress, node, RAW_CELL, is_call ? RAW_CALL_NS : RAW_SAMPLED_NS);
	raw_put(&writer, RAW_VALUE, N(node), N(is_call ? 1 : ms), N(ms * MS));
	progress->ns += ms * MS;
}

static void put_construct(struct progress *progress, unsigned index,
			  const struct synthetic_construct *construct)
{
	unsigned module = *construct->site ? module_of(progress, construct->site) : 0;
	unsigned holder = construct->holder ? module_of(progress, construct->holder) : 0;
	struct raw_field fields[8 + RAW_TOTALS + RAW_OVERHEADS] = {
		N(index), N(construct->kind), N(module),  N(ADDRESS),
		N(0),     N(holder),          N(ADDRESS), N(0)};
	for (int i = 0; i < RAW_TOTALS; i++)
		fields[8 + i] = N((uint64_t)construct->totals[i] * (i == RAW_INSTANCES ? 1 : MS));
	for (int i = 0; i < RAW_OVERHEADS; i++) {
		fields[8 + RAW_TOTALS + i] = N((uint64_t)construct->lost[i] * MS);
		progress->ns += (uint64_t)construct->lost[i] * MS;
	}
	raw_writer_put(&writer, RAW_CONSTRUCT, fields, G_N_ELEMENTS(fields));
}

// Each block has a module of its own.
static void put_block(unsigned index, const char *line)
{
	g_auto(GStrv) words = g_strsplit_set(line, "@ ", -1);
	uint64_t from = address_of(words[0], words[1]);
	enum raw_block_kind kind = !words[4]                        ? RAW_BLOCK_RUNS
				   : g_str_equal(words[4], "falls") ? RAW_BLOCK_FALLS
								    : RAW_BLOCK_REPEATS;
	put_real_module(RAW_CODE_MODULE, index, words[0]);
	raw_put(&writer, RAW_CODE_BLOCK, N(index), N(g_ascii_strtoull(words[3], NULL, 10)),
		N(index), N(from), N(address_of(words[0], words[2]) - from), N(kind));
}

static enum raw_source source_of(const struct synthetic_process *process)
{
	return process->events->name && !process->hardware_error ? RAW_HARDWARE : RAW_CLOCK;
}

static uint64_t put_thread(GHashTable *modules, unsigned number,
			   const struct synthetic_process *process)
{
	const struct synthetic_thread *thread = &process->threads[number];
	struct progress progress = {.modules = modules,
				    .events = process->events,
				    .is_timed_by_cycles =
					    process->is_version_1 && process->events->name};
	raw_put(&writer, RAW_THREAD, N(number));
	for (unsigned i = 0; i < G_N_ELEMENTS(thread->constructs) && thread->constructs[i].site;
	     i++)
		put_construct(&progress, i, &thread->constructs[i]);
	uint64_t asleep = progress.ns, waiting = (uint64_t)thread->without_cpu_ms * MS;
	g_auto(GStrv) lines = g_strsplit(thread->stacks, "\n", -1);
	for (char **line = lines; *line; line++)
		if (**line)
			put_stack(&progress, *line);
	g_auto(GStrv) blocks = g_strsplit(thread->blocks ? thread->blocks : "", "\n", -1);
	for (unsigned i = 0; blocks[i] && *blocks[i]; i++)
		put_block(100 * number + i, blocks[i]);
	uint64_t blocked = (uint64_t)thread->blocked_ms * MS;
	for (unsigned i = 0; process->events[i].name; i++)
		if (!process->events[i].error)
			raw_put(&writer, RAW_COUNT, N(i), N(progress.counts[i]), N(progress.ns),
				N(progress.ns * process->events[i].running_pct / 100));
	raw_put(&writer, RAW_TIMES, N(source_of(process)), N(1), N(progress.ns + blocked + waiting),
		N(progress.ns - asleep), N(progress.ns - asleep), N(0), N(waiting), N(0),
		N(waiting), N(blocked), N(0), N(0), N(0), N(0), N(0), N(0), N(process->clock_khz));
	assert_int_equal(raw_writer_end(&writer), 0);
	return progress.ns + blocked + waiting;
}

void synthetic_write(const char *path, const struct synthetic_process *process)
{
	g_autofree char *directory = g_path_get_dirname(path);
	assert_int_equal(g_mkdir_with_parents(directory, 0777), 0);
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
	raw_writer_begin(&writer, fd, 0);
	raw_put(&writer, RAW_PROCESS, S("node"), S(process->job ? process->job : "job"),
		S(process->program ? process->program : "/absent/app"), S("app"),
		N(100 + process->rank), N(1), N(0), N(1700000000ULL * 1000 * MS), N(1000), N(0),
		N(process->max_rate_hz), S(""), S(""), S(""), N(0), N(process->cpu_code));
	for (const struct synthetic_event *event = process->events; event->name; event++)
		raw_put(&writer, RAW_EVENT, N(event - process->events), S(event->name),
			N(event->role), N(event->flops), N(event->error));
	raw_put(&writer, RAW_RANK, N(process->size ? process->rank + 1 : 0), N(process->size),
		N(process->size ? RAW_MPI_FINISHED : RAW_MPI_NONE));
	g_autoptr(GHashTable) modules =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	uint64_t wall_ns = 0;
	for (unsigned i = 0; i < G_N_ELEMENTS(process->threads) && process->threads[i].stacks;
	     i++) {
		uint64_t ns = put_thread(modules, i, process);
		wall_ns = MAX(wall_ns, ns);
	}
	if (process->not_counted)
		raw_put(&writer, RAW_COUNTING, N(process->departures), S(process->not_counted));
	raw_put(&writer, RAW_STATUS, N(process->ending), N(process->code), S(""), N(wall_ns), N(0),
		N(0), N(1024), N(source_of(process)), N(process->hardware_error));
	assert_int_equal(raw_writer_end(&writer), 0);
	if (process->is_version_1)
		assert_int_equal(pwrite(fd, "\1", 1, offsetof(struct raw_header, version)), 1);
	assert_int_equal(close(fd), 0);
}
