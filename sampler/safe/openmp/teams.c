#include "sampler/safe/openmp/teams.h"

#include "sampler/safe/openmp/arrivals.h"
#include "sampler/safe/openmp/stacks.h"
#include "sampler/safe/system/process.h"

enum {
	// A thread that comes to a barrier this soon after a single has done nothing in between.
	SOON_NS = 50 * NS_PER_US,
	// The master takes about this long to leave one region and open the next.
	NO_GAP_NS = NS_PER_US
};

static struct omp_thread *record_of(struct thread_state *thread)
{
	if (!thread->omp)
		STORE(thread->omp, sys_map(sizeof *thread->omp));
	if (!thread->omp)
		process_lose(RAW_LOST_MEMORY);
	else if (!thread->omp->thread)
		thread->omp->thread = thread;
	return thread->omp;
}

// Around each change that the raw writer must not see half done.
static void note_change(struct omp_thread *omp)
{
	STORE(omp->changes, omp->changes + 1);
	__atomic_thread_fence(__ATOMIC_RELEASE);
}

static uint64_t all_lost(const struct construct_sums *sums)
{
	uint64_t ticks = 0;
	for (int i = 0; i < RAW_OVERHEADS; i++)
		ticks += sums->lost[i];
	return ticks;
}

// Arrivals say nothing where threads run tasks inside the barrier.
static uint64_t longest_of(const struct member *member)
{
	return member->size == 1               ? 0
	       : LOAD(member->team->has_tasks) ? OMP_ARRIVAL_UNKNOWN
					       : omp_longest_arrival(member);
}

static bool read_ending(const struct member *member, struct ending *ending)
{
	const struct ending *shared = &member->team->endings[member->size % OMP_ENDINGS];
	if (member->opener_sp || LOAD(shared->serial) != member->serial)
		return false;
	*ending = *shared;
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	return LOAD(shared->serial) == member->serial;
}

// When a worker's open wait ended, or `now` if it has not.
static struct ending ending_of(const struct omp_thread *omp, const struct member *member,
			       uint64_t now)
{
	struct ending ending;
	if (read_ending(member, &ending)) {
		ending.ticks = MIN(MAX(ending.ticks, omp->since), now);
		return ending;
	}
	// Its ending is overwritten only after other teams have run without this worker.
	bool is_lost = !member->opener_sp && LOAD(member->team->serial) != member->serial &&
		       !read_ending(member, &ending);
	return (struct ending){.ticks = is_lost ? omp->since : now, .longest = OMP_ARRIVAL_UNKNOWN};
}

// `waited` and `own` are the thread's waits up to `end`: all, and those charged to the region.
static void add_stay(struct construct_sums *sums, const struct member *member, uint64_t end,
		     uint64_t waited, uint64_t own)
{
	uint64_t stay = ticks_between(member->began, end);
	sums->totals[RAW_INSIDE_NS] += ticks_between(own - member->own_before, stay);
	sums->totals[RAW_WORK_NS] += ticks_between(waited - member->waited_before, stay);
}

// A region that is entered again from inside itself counts once.
static bool is_outermost(const struct omp_thread *omp, const struct member *member)
{
	for (const struct member *outer = omp->members; outer < member; outer++)
		if (outer->region == member->region)
			return false;
	return true;
}

// A team_census in one word, with the workers in the low half. Only masters touch it.
static _Alignas(CACHE_LINE) uint64_t census;

void omp_after_fork(void)
{
	census = 0;
}

// What a master's team adds to the census. A master that is in an outer team is counted there.
static uint64_t census_of(const struct omp_thread *omp, const struct member *member)
{
	uint64_t workers = member->size - 1, threads = member->size;
	for (const struct member *outer = omp->members; outer < member; outer++)
		if (outer->size > 1)
			threads = workers;
	return threads << 32 | workers;
}

static void raise_to(uint32_t *most, uint32_t count)
{
	if (count > *most)
		STORE(*most, count);
}

static void count_team(struct omp_thread *omp, const struct member *member)
{
	raise_to(&omp->largest_team, member->size);
	if (!member->opener_sp || member->size < 2)
		return;
	uint64_t now = __atomic_add_fetch(&census, census_of(omp, member), __ATOMIC_RELAXED);
	raise_to(&omp->most.threads, now >> 32);
	raise_to(&omp->most.workers, (uint32_t)now);
}

static void leave(struct omp_thread *omp, uint64_t end)
{
	struct member *member = omp_member(omp);
	if (member->opener_sp && member->size > 1)
		__atomic_sub_fetch(&census, census_of(omp, member), __ATOMIC_RELAXED);
	if (member->size && is_outermost(omp, member))
		add_stay(&member->region->sums, member, end, omp->waited,
			 all_lost(&member->region->sums));
	STORE(omp->depth, omp->depth - 1);
	if (trace_is_on())
		trace_add_span(TRACE_INSIDE, member->region->index, member->began, end);
}

static void charge_start(struct omp_thread *omp, struct construct *region, uint64_t now)
{
	region->sums.lost[RAW_MANAGEMENT] += omp_close_wait(omp, now);
}

uint64_t omp_charge_wait(struct omp_thread *omp, uint64_t now)
{
	struct construct *construct = omp->waiting;
	note_change(omp);
	uint64_t ticks = omp_close_wait(omp, now);
	omp_class_wait(construct, ticks, construct->sums.lost, NULL, 0);
	note_change(omp);
	return ticks;
}

// A worker's last wait, and its idle time from then until `now`.
static void settle_worker(struct thread_state *thread, uint64_t now)
{
	struct omp_thread *omp = thread->omp;
	struct member *member = omp_member(omp);
	struct construct *construct = omp->waiting;
	struct ending ending =
		construct ? ending_of(omp, member, now) : (struct ending){.ticks = now};
	if (ticks_to_ns(now - ending.ticks) < NO_GAP_NS)
		ending.ticks = now;
	uint64_t ticks = construct ? omp_close_wait(omp, ending.ticks) : 0;
	if (construct)
		omp_class_wait(construct, ticks, construct->sums.lost, member, ending.longest);
	leave(omp, ending.ticks);
	uint64_t idle = ticks_between(ending.ticks, now);
	omp->idle->sums.lost[RAW_LIMITED] += idle;
	STORE(omp->waited, omp->waited + idle);
	omp_show_wait(omp, omp->idle, ending.ticks, now);
	if (construct)
		omp_place_afterwards(thread, member, construct, ending.node, ticks);
}

void omp_abandon_wait(struct thread_state *thread)
{
	struct omp_thread *omp = thread->omp;
	if (!omp || !omp->waiting)
		return;
	const struct member *member = omp_member(omp);
	struct ending ending;
	if (member && !member->opener_sp &&
	    (read_ending(member, &ending) || LOAD(member->team->serial) != member->serial)) {
		note_change(omp);
		settle_worker(thread, ticks_now());
		note_change(omp);
	} else {
		omp_charge_wait(omp, ticks_now());
	}
}

static void settle_all(struct thread_state *thread, uint64_t now)
{
	struct omp_thread *omp = thread->omp;
	while (omp->depth)
		if (omp_member(omp)->opener_sp)
			leave(omp, now);
		else
			settle_worker(thread, now);
	STORE(omp->waiting, NULL);
	omp->task = NULL;
	omp->untimed = 0;
}

void omp_end_thread(struct thread_state *thread)
{
	if (!thread->omp)
		return;
	note_change(thread->omp);
	settle_all(thread, ticks_now());
	thread->omp->held_count = 0;
	note_change(thread->omp);
}

struct node *omp_locate_wait(struct thread_state *thread, const struct frame *frame)
{
	struct omp_thread *omp = thread->omp;
	if (!omp || !omp->waiting)
		return NULL;
	// A region or task that we have no hook for has got this thread, or a signal handler has.
	if (frame && !omp_runtime_is_embedded && omp_code_owner(frame->pc) == CODE_OF_PROGRAM) {
		omp_abandon_wait(thread);
		return NULL;
	}
	struct ending ending;
	const struct construct *construct =
		omp->depth && read_ending(omp_member(omp), &ending) ? omp->idle : omp->waiting;
	return tree_child(&thread->tree, tree_root(&thread->tree), RAW_OPENMP, construct->index);
}

static struct member *push_member(struct omp_thread *omp, struct team *team,
				  struct construct *region, uint64_t opener_sp, uint64_t began)
{
	struct member *member = &omp->members[omp->depth];
	member->team = team;
	member->region = region;
	member->serial = team->serial;
	member->size = 0;
	member->opener_sp = opener_sp;
	member->began = began;
	member->waited_before = omp->waited;
	member->own_before = all_lost(&region->sums);
	member->is_hooked = team->is_hooked;
	member->single = NULL;
	member->phase = 1;
	STORE(omp->depth, omp->depth + 1);
	return member;
}

static void begin_phase(const struct omp_thread *omp, struct member *member, uint64_t now)
{
	member->phase_began = now;
	member->locked_before = omp->locked;
}

struct team *omp_begin_team(struct thread_state *thread, const struct opener *opener, uint64_t site,
			    bool is_hooked)
{
	struct omp_thread *omp = record_of(thread);
	if (!omp)
		return NULL;
	omp_abandon_wait(thread);
	struct team *team = &omp->teams[omp->depth];
	bool has_room = !omp->untimed && omp->depth < OMP_MOST_DEPTH && !thread->open_site;
	struct construct *region =
		has_room && opener ? omp_construct(thread, RAW_OMP_PARALLEL, frames_find(site), 0)
				   : NULL;
	if (!region) {
		omp->untimed++;
		if (!thread->open_site)
			process_lose(RAW_LOST_CONSTRUCTS);
		return NULL;
	}
	if (!team->master) { // written once, so that workers keep their copy of the line
		team->master = thread;
		team->master_number = thread->number;
	}
	team->outer = omp_member(omp);
	team->opener = *opener;
	uint64_t now = ticks_now();
	team->frame = region->frame;
	team->began = now;
	team->longest[0] = team->longest[1] = 0;
	team->single_phase = 0;
	team->has_tasks = false;
	team->is_hooked = is_hooked;
	STORE(team->serial, team->serial + 1 ? team->serial + 1 : 1);
	region->sums.totals[RAW_INSTANCES]++;
	push_member(omp, team, region, opener->sp, now);
	omp_open_wait(omp, region, now);
	return team;
}

static struct member *enter_as_worker(struct thread_state *thread, struct team *team, uint64_t now)
{
	struct omp_thread *omp = thread->omp;
	uint64_t began = team->began, earliest = omp->waiting ? omp->since : thread->first_ticks;
	began = began < earliest ? earliest : began > now ? now : began;
	settle_all(thread, began);
	if (!omp->idle || omp->idle->master != team->master_number) {
		struct construct *idle = omp_construct(
			thread, RAW_OMP_IDLE, frames_at(FRAME_UNKNOWN), team->master_number);
		if (!idle)
			return NULL;
		STORE(omp->idle, idle);
	}
	struct construct *region = omp_construct(thread, RAW_OMP_PARALLEL, team->frame, 0);
	if (!region)
		return NULL;
	omp_open_wait(omp, region, began);
	return push_member(omp, team, region, 0, began);
}

void omp_enter_team(struct thread_state *thread, struct team *team, unsigned size)
{
	struct omp_thread *omp = record_of(thread);
	if (!omp)
		return;
	uint64_t now = ticks_now();
	note_change(omp);
	struct member *member =
		team->master == thread ? omp_member(omp) : enter_as_worker(thread, team, now);
	if (member) {
		member->size = size;
		count_team(omp, member);
		for (size_t i = 0; i < LENGTH(omp->sinks) && omp->sinks[i].caller; i++)
			omp->sinks[i].caller = NULL;
		if (omp->waiting)
			charge_start(omp, member->region, now);
		begin_phase(omp, member, now);
	}
	note_change(omp);
	if (member && !member->region->node)
		omp_place_here(thread, member->region, 0);
}

void omp_note_single(struct thread_state *thread, const struct frame *site, bool runs_it)
{
	struct member *member = omp_member(thread->omp);
	struct construct *single = member->single = omp_construct(thread, RAW_OMP_SINGLE, site, 0);
	if (!single)
		return;
	single->sums.totals[RAW_INSTANCES] += runs_it;
	if (!single->node)
		omp_place_here(thread, single, 0);
	member->runs_single = runs_it;
	member->single_waited_before = thread->omp->waited;
	member->single_began = ticks_now();
}

// libgomp does not say where a single ends. One that others went straight on from to a barrier has
// no nowait. Returns whether this barrier is its own.
static bool ends_single(const struct omp_thread *omp, struct member *member, uint64_t now)
{
	uint64_t ticks = ticks_between(member->single_began, now);
	bool is_soon = ticks_to_ns(ticks) < SOON_NS;
	if (!member->runs_single) {
		if (is_soon && LOAD(member->team->single_phase) != member->phase)
			STORE(member->team->single_phase, member->phase);
		return is_soon;
	}
	if (!is_soon && LOAD(member->team->single_phase) != member->phase)
		return false;
	if (trace_is_on())
		trace_add_span(TRACE_INSIDE, member->single->index, member->single_began, now);
	member->single->sums.totals[RAW_INSIDE_NS] += ticks;
	member->single->sums.totals[RAW_WORK_NS] +=
		ticks_between(omp->waited - member->single_waited_before, ticks);
	return true;
}

void omp_begin_barrier(struct thread_state *thread, const struct frame *site, uint64_t now)
{
	struct omp_thread *omp = thread->omp;
	struct member *member = omp_member(omp);
	struct construct *construct = omp_construct(thread, RAW_OMP_BARRIER, site, 0);
	if (construct)
		construct->sums.totals[RAW_INSTANCES] += member->opener_sp != 0;
	if (construct && !construct->node)
		omp_place_here(thread, construct, 0);
	if (!construct)
		construct = member->region;
	member->arrival = ticks_between(member->phase_began, now);
	member->arrival_locked = omp->locked - member->locked_before;
	if (member->single && ends_single(omp, member, now))
		construct = member->single;
	construct->sums.totals[RAW_TO_BARRIER_NS] += member->arrival;
	member->single = NULL;
	omp_offer_arrival(member);
	omp_open_wait(omp, construct, now);
}

static void close_barrier(struct thread_state *thread, struct member *member, uint64_t now)
{
	struct omp_thread *omp = thread->omp;
	struct construct *construct = omp->waiting;
	note_change(omp);
	uint64_t ticks = omp_close_wait(omp, now), managed = construct->sums.lost[RAW_MANAGEMENT];
	// The shared line is not worth fetching for a wait that cannot be mostly imbalance.
	omp_class_wait(construct, ticks, construct->sums.lost, member,
		       ticks_to_ns(ticks) > NS_PER_US ? longest_of(member) : 0);
	note_change(omp);
	const struct node *node = omp_place_here(thread, construct, ticks);
	// The team's work may be why this thread comes late to an MPI call.
	uint64_t ns = ticks_to_ns(ticks - (construct->sums.lost[RAW_MANAGEMENT] - managed));
	if (node && ns)
		thread_remember(thread,
				(struct interval){now - ticks, now, ns, node->index, RAW_RAN});
}

void omp_end_barrier(struct thread_state *thread)
{
	struct member *member = omp_member(thread->omp);
	uint64_t now = ticks_now();
	if (thread->omp->waiting)
		close_barrier(thread, member, now);
	member->phase++;
	begin_phase(thread->omp, member, now);
}

void omp_end_team(struct thread_state *thread)
{
	struct omp_thread *omp = thread->omp;
	struct member *member = omp_member(omp);
	if (omp && omp->untimed) {
		omp->untimed--;
		return;
	}
	if (!member || !member->opener_sp) // in a child that was forked inside the region
		return;
	uint64_t now = ticks_now();
	struct team *team = member->team;
	struct construct *region = member->region;
	if (omp->waiting)
		close_barrier(thread, member, now);
	if (member->size > 1) {
		if (omp_ticks_due(&region->unseen, ticks_between(member->began, now)))
			region->node = omp_region_node(thread, member);
		struct ending *ending = &team->endings[member->size % OMP_ENDINGS];
		STORE(ending->serial, 0);
		__atomic_thread_fence(__ATOMIC_RELEASE);
		*ending = (struct ending){0, now, longest_of(member), region->node};
		STORE(ending->serial, member->serial);
	}
	note_change(omp);
	leave(omp, now);
	note_change(omp);
}

static void add_open(const struct omp_thread *omp, const struct construct *construct,
		     struct construct_sums *sums)
{
	uint32_t depth = LOAD(omp->depth);
	const struct construct *waiting = LOAD(omp->waiting);
	if (!depth)
		return;
	const struct member *member = &omp->members[depth - 1];
	uint64_t now = ticks_now();
	struct ending ending =
		waiting ? ending_of(omp, member, now) : (struct ending){.ticks = now};
	uint64_t ticks = waiting ? ticks_between(LOAD(omp->since), ending.ticks) : 0;
	if (construct == waiting && !member->size)
		sums->lost[RAW_MANAGEMENT] += ticks;
	else if (construct == waiting)
		omp_class_wait(construct, ticks, sums->lost, member, ending.longest);
	if (construct == LOAD(omp->idle))
		sums->lost[RAW_LIMITED] += ticks_between(ending.ticks, now);
	for (member = omp->members; member < omp->members + depth; member++)
		if (member->region == construct) {
			add_stay(sums, member, ending.ticks, LOAD(omp->waited) + ticks,
				 all_lost(sums));
			return;
		}
}

size_t omp_open_spans(const struct omp_thread *omp, struct trace_span *spans)
{
	uint32_t changes = LOAD(omp->changes), depth = LOAD(omp->depth);
	const struct construct *waiting = LOAD(omp->waiting);
	if (!depth || changes % 2)
		return 0;
	uint64_t now = ticks_now();
	uint64_t end = waiting ? ending_of(omp, &omp->members[depth - 1], now).ticks : now;
	size_t count = 0;
	for (const struct member *member = omp->members; member < omp->members + depth; member++)
		spans[count++] = (struct trace_span){TRACE_INSIDE, member->region->index,
						     member->began, end};
	if (waiting)
		spans[count++] =
			(struct trace_span){TRACE_WAIT, waiting->index, LOAD(omp->since), end};
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	return changes == LOAD(omp->changes) ? count : 0;
}

struct construct_sums omp_sums_now(const struct omp_thread *omp, const struct construct *construct)
{
	// A thread that keeps changing has nothing long open, and one that is stopped never ends.
	for (int tries = 0; tries < 4; tries++) {
		uint32_t changes = LOAD(omp->changes);
		struct construct_sums sums = construct->sums;
		if (changes % 2)
			continue;
		add_open(omp, construct, &sums);
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		if (changes == LOAD(omp->changes))
			return sums;
	}
	return construct->sums;
}
