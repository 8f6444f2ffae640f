#include "aggregate/openmp/lines.h"

#include "analysis/build.h"
#include "symbolize/source/directives.h"

#include <string.h>

// The code that leads to a barrier, or follows the start of a construct, votes for the directive
// that its lines are under.
struct election {
	struct binary *binary;
	const GArray *code, *directives;
	const char *path;
	enum raw_construct_kind kind;
	bool *is_reached;
};

static const struct code_instruction *code_at(const struct election *election, guint index)
{
	return &g_array_index(election->code, struct code_instruction, index);
}

// The instruction that holds the address, which must not lie before the code.
static guint index_of(const struct election *election, uint64_t address)
{
	guint count =
		count_leading(struct code_instruction, election->code, item->address <= address);
	return count ? count - 1 : 0;
}

static bool is_backwards(const struct election *election)
{
	return election->kind == RAW_OMP_BARRIER || election->kind == RAW_OMP_TASKGROUP;
}

static bool is_boundary(const struct election *election, guint index)
{
	const char *callee = strstr(code_at(election, index)->text, "<GOMP_");
	if (!callee || !is_backwards(election))
		return callee;
	if (election->kind == RAW_OMP_TASKGROUP)
		return strstr(callee, "taskgroup_start");
	return (strstr(callee, "barrier") || strstr(callee, "loop_end") ||
		strstr(callee, "sections_end")) &&
	       !strstr(callee, "nowait");
}

static bool spread(struct election *election, guint from, guint to)
{
	guint reached = is_backwards(election) ? to : from,
	      next = is_backwards(election) ? from : to;
	if (!election->is_reached[reached] || election->is_reached[next] ||
	    is_boundary(election, next))
		return false;
	return election->is_reached[next] = true;
}

static void reach_voters(struct election *election)
{
	guint count = election->code->len;
	for (bool has_grown = true; has_grown;) {
		has_grown = false;
		for (guint step = 0; step < count; step++) {
			guint i = is_backwards(election) ? count - 1 - step : step;
			const struct code_instruction *at = code_at(election, i);
			if (at->goes_on && i + 1 < count)
				has_grown |= spread(election, i, i + 1);
			if (at->jumps_to >= code_at(election, 0)->address &&
			    at->jumps_to <= code_at(election, count - 1)->address)
				has_grown |= spread(election, i, index_of(election, at->jumps_to));
		}
	}
}

static const struct directive *vote_of(const struct election *election, guint index)
{
	struct code_place place =
		binary_resolve(election->binary, code_at(election, index)->address);
	for (size_t i = place.frame_count; i--;) {
		const struct directive *directive =
			g_strcmp0(place.frames[i].file, election->path)
				? NULL
				: directive_around(election->directives, election->kind,
						   place.frames[i].line);
		if (directive)
			return directive;
	}
	return NULL;
}

// Code without a line inherits the line before it, so only a line's first instruction is evidence.
static bool starts_line(const struct election *election, guint index)
{
	const struct code_instruction *at = code_at(election, index);
	return !index || at->line != at[-1].line || at->file != at[-1].file;
}

static const struct directive *elect(struct election election, uint64_t site)
{
	g_autoptr(GArray) code =
		binary_disassemble(election.binary, binary_symbol(election.binary, site));
	if (!code->len)
		return NULL;
	g_autofree bool *is_reached = g_new0(bool, code->len);
	g_autofree guint *votes = g_new0(guint, election.directives->len);
	election.code = code;
	election.is_reached = is_reached;
	guint call = index_of(&election, site);
	is_reached[call] = true;
	reach_voters(&election);
	guint start = call;
	while (!starts_line(&election, start) && is_reached[start])
		start--;
	const struct directive *first = (const void *)election.directives->data,
			       *winner = vote_of(&election, call);
	if (winner && winner->is_barrier && is_reached[start])
		return winner;
	winner = NULL;
	for (guint i = 0; i < code->len; i++) {
		const struct directive *vote =
			is_reached[i] && starts_line(&election, i) ? vote_of(&election, i) : NULL;
		if (vote && !vote->is_barrier &&
		    ++votes[vote - first] > (winner ? votes[winner - first] : 0))
			winner = vote;
	}
	// Threads that skip a single may have their own copy of its barrier.
	for (guint i = 0; !winner && election.kind == RAW_OMP_BARRIER && i < code->len; i++)
		if (is_reached[i] && strstr(code_at(&election, i)->text, "<GOMP_single_start")) {
			election.kind = RAW_OMP_SINGLE;
			winner = elect(election, code_at(&election, i)->address);
		}
	return winner;
}

// The next directive of that kind in the same parallel region, or NULL.
static const struct directive *directive_after(const GArray *directives,
					       enum raw_construct_kind kind, int line)
{
	const struct directive *region = directive_around(directives, RAW_OMP_PARALLEL, line);
	for_each (const struct directive, next, directives)
		if (region && next->kinds >> kind & 1 && next->line > line &&
		    next->line < region->last_line)
			return next;
	return NULL;
}

void construct_line_fix(struct places *places, int id, enum raw_construct_kind kind)
{
	struct profile *profile = places->profile;
	int *done = INTERNED(&places->names, TABLE_CONSTRUCTS, id);
	const struct location *location = location_at(profile, id);
	bool is_body = kind == RAW_OMP_PARALLEL || kind == RAW_OMP_TASK;
	struct frame *frame = frame_at(profile, location_innermost_frame(location));
	const struct function *compiled = function_at(profile, location_function(profile, id));
	if (*done != NONE || frame->file == NONE || kind == RAW_OMP_LOCK ||
	    kind == RAW_OMP_TASKWAIT)
		return;
	*done = id;
	struct binary *binary = places_module_source(places, compiled->module)->binary;
	// A body may begin with a call that was inlined into it.
	if (is_body && binary &&
	    binary_symbol(binary, (uint64_t)location->address)->start ==
		    (uint64_t)location->address) {
		location_at(profile, id)->frame_count = 1;
		frame = frame_at(profile, location->first_frame);
	}
	// A call without a line inherits the line before it, which may be in any file.
	int own = function_at(profile, frame->function)->file,
	    file_id = own == NONE ? frame->file : own;
	const struct source_file *file =
		file_id == NONE ? NULL : places_source(places, file_id, compiled->module);
	if (!binary || !file || !file->text || file->problem)
		return;
	g_autoptr(SourceText) text = source_text_scan(file->path, file->text);
	g_autoptr(GArray) directives = directives_find(text);
	const struct directive *found =
		file_id == frame->file ? directive_around(directives, kind, frame->line) : NULL;
	bool has_own_line = is_body || !build_of(profile, location_function(profile, id)).is_gcc ||
			    kind == RAW_OMP_CRITICAL || kind == RAW_OMP_TASKLOOP;
	if (directives->len && !has_own_line) {
		const struct directive *elected =
			elect((struct election){binary, .directives = directives,
						.path = file->path, .kind = kind},
			      (uint64_t)location->address);
		if (elected)
			found = elected;
		if (!found && kind != RAW_OMP_BARRIER && file_id == frame->file)
			found = directive_after(directives, kind, frame->line);
	}
	if (found)
		*frame = (struct frame){frame->function, file_id, found->line};
}
