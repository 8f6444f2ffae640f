// The records of a thread's call tree, timed calls, constructs, times and counts.
#include "aggregate/raw/records.h"

static uint32_t module_reference(struct reader *reader)
{
	GArray *modules = reader->process->modules;
	uint32_t module = below(reader, modules->len + 1);
	if (module && !g_array_index(modules, struct binary_identity, module - 1).path)
		reader->fields.failed = true;
	return module;
}

static void read_site(struct reader *reader)
{
	GArray *sites = reader->thread->sites;
	uint32_t index = below(reader, sites->len + 1);
	// Its classes are written only as they change.
	struct raw_site site = index < sites->len ? g_array_index(sites, struct raw_site, index)
						  : (struct raw_site){0};
	site.name = string(reader);
	site.module = module_reference(reader);
	site.address = number(reader);
	site.calls = duration(reader);
	site.ns = duration(reader);
	site.bytes = below(reader, 1ULL << 62);
	site.failed_polls = duration(reader);
	site.failed_ns = duration(reader);
	site.between_polls_ns = duration(reader);
	site.with_comm_events = duration(reader);
	site.region = below(reader, RAW_MAX_REGIONS + 1);
	put_at(reader, sites, index, &site);
}

static void read_construct(struct reader *reader)
{
	GArray *constructs = reader->thread->constructs;
	uint32_t index = below(reader, MIN(constructs->len + 1, RAW_MAX_CONSTRUCTS));
	struct raw_construct construct = {.kind = below(reader, RAW_OMP_IDLE + 1)};
	construct.module = module_reference(reader);
	construct.address = number(reader);
	construct.region = below(reader, RAW_MAX_REGIONS + 1);
	construct.holder_module = module_reference(reader);
	construct.holder_address = number(reader);
	construct.master = below(reader, RAW_MAX_THREADS);
	for (int i = 0; i < RAW_TOTALS; i++)
		construct.totals[i] = duration(reader);
	for (int i = 0; i < RAW_OVERHEADS; i++)
		construct.lost_ns[i] = duration(reader);
	construct.is_open = number(reader);
	put_at(reader, constructs, index, &construct);
}

static void read_node(struct reader *reader)
{
	struct raw_thread *thread = reader->thread;
	bool in_order = below(reader, RAW_MAX_NODES) == reader->tree->len;
	struct raw_node node = {.parent = below(reader, reader->tree->len)};
	node.kind = below(reader, RAW_OPENMP_ALONE + 1);
	const struct raw_node *parent = &g_array_index(reader->tree, struct raw_node, node.parent);
	node.depth = parent->depth + 1;
	if (node.kind == RAW_FRAME) {
		node.which = module_reference(reader);
		node.address = number(reader);
	} else if (node.kind >= RAW_OPENMP) {
		node.which = below(reader, thread->constructs->len);
	} else {
		node.which = below(reader, node.kind == RAW_CALL ? thread->sites->len
					   : node.kind == RAW_MARK
						   ? RAW_FIRST_REGION_MARK + RAW_MAX_REGIONS + 1
						   : RAW_FIRST_CLASS_NS + RAW_CLASSES);
		reader->fields.failed |= node.kind == RAW_CELL && node.which >= RAW_METRICS &&
					 node.which < RAW_GROWTH_KIB;
	}
	if (raw_node_is_cell_of(&node, RAW_KERNEL_NS) ||
	    raw_node_is_cell_of(&node, RAW_BLOCKED_NS)) {
		const char *reason = string(reader);
		node.reason = *reason ? reason : NULL;
	}
	// A region, a mark, the frames, a call and a cell, in that order. A parallel region among
	// the frames may be followed by a mark again.
	bool fits = parent->kind != RAW_CELL &&
		    (!raw_node_is_timed(parent) || node.kind == RAW_CELL) &&
		    (node.kind != RAW_MARK || !node.parent || parent->kind >= RAW_OPENMP ||
		     (parent->kind == RAW_MARK && parent->which > RAW_FIRST_REGION_MARK)) &&
		    node.depth <= RAW_MAX_DEPTH + 8;
	reader->fields.failed |= !in_order || !fits;
	if (!reader->fields.failed)
		g_array_append_val(reader->tree, node);
}

static void read_value(struct reader *reader)
{
	struct raw_node *node =
		&g_array_index(reader->tree, struct raw_node, below(reader, reader->tree->len));
	uint64_t count = below(reader, 1ULL << 32), value = below(reader, 1ULL << 62);
	reader->fields.failed |= node->kind != RAW_CELL;
	if (!reader->fields.failed) {
		node->count = count;
		node->value = value;
	}
}

static void read_times(struct reader *reader)
{
	struct raw_thread *thread = reader->thread;
	thread->source = below(reader, RAW_NO_SOURCE + 1);
	thread->threads = below(reader, INT_MAX);
	uint64_t *durations[] = {&thread->wall_ns,           &thread->cpu_ns,
				 &thread->user_ticks_ns,     &thread->kernel_ticks_ns,
				 &thread->no_cpu_ns,         &thread->outside_kernel_ns,
				 &thread->outside_no_cpu_ns, &thread->outside_blocked_ns};
	for (size_t i = 0; i < G_N_ELEMENTS(durations); i++)
		*durations[i] = duration(reader);
	thread->open_site = below(reader, thread->sites->len + 1);
	thread->open_ns = duration(reader);
	thread->last_node = below(reader, thread->nodes->len);
	thread->alive = number(reader);
	thread->faulted = number(reader);
	thread->unseen_ns = number(reader);
	thread->clock_khz = (int)below(reader, INT_MAX);
	thread->cpus = string(reader);
	thread->start_ticks = number(reader);
	thread->is_mpi_helper = number(reader);
	thread->largest_team = (int)below(reader, INT_MAX);
	thread->most_in_teams = (int)below(reader, INT_MAX);
	thread->most_workers = (int)below(reader, INT_MAX);
	thread->is_in_league = number(reader);
	thread->open_file = below(reader, reader->process->files->len + 1);
	g_array_set_size(thread->partners, 0);
}

static void read_file_use(struct reader *reader)
{
	GArray *uses = reader->thread->file_uses;
	guint index = below(reader, MIN(uses->len + 1, RAW_MAX_FILE_USES));
	struct raw_file_use use = {.site = below(reader, reader->thread->sites->len)};
	use.file = below(reader, reader->process->files->len + 1);
	use.calls = duration(reader);
	use.ns = duration(reader);
	use.bytes = below(reader, 1ULL << 62);
	put_at(reader, uses, index, &use);
}

static void read_looks(struct reader *reader)
{
	reader->tree = reader->thread->looks;
}

static void read_asleep(struct reader *reader)
{
	struct raw_thread *thread = reader->thread;
	thread->asleep_node = below(reader, thread->looks->len);
	thread->asleep_ns = duration(reader);
	thread->uncounted_ns = duration(reader);
	thread->awaited = below(reader, RAW_AWAITED_KINDS);
	thread->awaited_thread = below(reader, RAW_MAX_THREADS);
}

static void read_partner(struct reader *reader)
{
	struct raw_thread *thread = reader->thread;
	struct raw_partner partner = {.node = below(reader, thread->nodes->len)};
	partner.ns = duration(reader);
	partner.role = below(reader, RAW_ROLES);
	partner.peer = (int)below(reader, RAW_MAX_RANKS + RAW_PEER_BIAS) - RAW_PEER_BIAS;
	partner.tag = (int)(number(reader) - RAW_TAG_BIAS);
	partner.bytes = (int64_t)below(reader, 1ULL << 62) - 1;
	partner.communicator = number(reader);
	partner.members = (int)below(reader, INT_MAX);
	partner.is_optional = number(reader);
	reader->fields.failed |= raw_node_at(thread, partner.node)->kind != RAW_CALL ||
				 thread->partners->len == RAW_MAX_PARTNERS;
	put_at(reader, thread->partners, thread->partners->len, &partner);
}

static void read_allocations(struct reader *reader)
{
	GArray *all = reader->thread->allocations;
	guint index = below(reader, MIN(all->len + 1, RAW_MAX_NODES));
	struct raw_allocations site = {.node = below(reader, reader->thread->nodes->len)};
	site.allocations = number(reader);
	site.allocated = number(reader);
	site.at_peak = number(reader);
	site.live = number(reader);
	put_at(reader, all, index, &site);
}

static void read_region_times(struct reader *reader)
{
	GArray *regions = reader->thread->regions;
	uint32_t region = below(reader, RAW_MAX_REGIONS + 1);
	g_array_set_size(regions, MAX(regions->len, region + 1));
	struct raw_region_times *times = &g_array_index(regions, struct raw_region_times, region);
	times->self_ns = duration(reader);
	times->off_cpu_ns = duration(reader);
	times->blocked_ns = duration(reader);
}

static void read_code_block(struct reader *reader)
{
	GArray *blocks = reader->thread->blocks, *modules = reader->process->code_modules;
	uint32_t index = below(reader, RAW_MAX_CODE_BLOCKS);
	struct raw_code_block block = {.count = below(reader, 1ULL << 62)};
	block.module = below(reader, modules->len);
	block.address = below(reader, 1ULL << 62);
	block.size = below(reader, 1 << 24);
	block.kind = below(reader, RAW_BLOCK_REPEATS + 1);
	if (reader->fields.failed ||
	    !g_array_index(modules, struct binary_identity, block.module).path) {
		reader->fields.failed = true;
		return;
	}
	// Indices are sparse, so an array by index would cost each thread the whole program's size.
	int *slot = INTERNED(&reader->block_slots, reader->thread->number, index);
	if (*slot < 0) {
		*slot = (int)blocks->len;
		g_array_set_size(blocks, blocks->len + 1);
	}
	g_array_index(blocks, struct raw_code_block, *slot) = block;
}

static void read_count(struct reader *reader)
{
	struct raw_count *count = &reader->thread->counts[below(reader, RAW_MAX_EVENTS)];
	count->count = below(reader, 1ULL << 62);
	count->enabled_ns = duration(reader);
	count->running_ns = duration(reader);
}

record_reader *const thread_records[RECORD_TYPES] = {
	[RAW_SITE] = read_site,
	[RAW_CONSTRUCT] = read_construct,
	[RAW_NODE] = read_node,
	[RAW_VALUE] = read_value,
	[RAW_TIMES] = read_times,
	[RAW_REGION_TIMES] = read_region_times,
	[RAW_CODE_BLOCK] = read_code_block,
	[RAW_COUNT] = read_count,
	[RAW_FILE_USE] = read_file_use,
	[RAW_LOOKS] = read_looks,
	[RAW_ASLEEP] = read_asleep,
	[RAW_PARTNER] = read_partner,
	[RAW_ALLOCATIONS] = read_allocations,
};
