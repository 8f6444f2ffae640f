#include "analysis/summaries/attribution.h"

#include "analysis/summaries/call_tree.h"
#include "base/interner.h"
#include "profile/tree_nodes.h"

#include <string.h>

// How a context was reached from the user's code.
struct entry {
	const struct frame *call; // the user's last, or NULL
	int function;             // the first with a name since the user's modules, or NONE
	bool is_called;           // from those at all, and not from the start of a thread
};

struct walk {
	struct profile *profile;
	GArray *links;
	struct interner rows;
	GArray *open; // by row: whether a context on the current path holds its total
	struct call_tree tree;
	int *tree_rows;  // by node: its row plus 1, or 0
	GArray *entries; // of the contexts on the current path
	int context;     // at hand, or NONE
};

static struct row_key key_for(enum view view, int function)
{
	return (struct row_key){view, NONE, function, NONE, NONE, NONE,
				NONE, NONE, NONE,     NONE, NONE};
}

static int add_row(struct walk *walk, struct row_key key, GBytes *folded)
{
	int id = profile_add(
		walk->profile, TABLE_ROWS,
		&(struct row){.key = key, .slowest_rank = NONE, .context = NONE, .folded = folded});
	g_array_set_size(walk->open, id + 1);
	return id;
}

static void add_link(struct walk *walk, int id, bool self)
{
	// Until the sums are known, the last context stands for the row.
	struct row *row = row_at(walk->profile, id);
	if (self && walk->context > row->context)
		row->context = walk->context;
	bool *open = &g_array_index(walk->open, bool, id);
	bool is_passed = walk->context != NONE && walk->tree.is_passed[walk->context];
	struct link link = {id, self && !is_passed, !*open};
	*open = true;
	if (link.self || link.total)
		g_array_append_val(walk->links, link);
}

static int link_to(struct walk *walk, struct row_key key, bool self)
{
	int *id = interner_slot(&walk->rows, &key, sizeof key);
	if (*id == NONE)
		*id = add_row(walk, key, NULL);
	add_link(walk, *id, self);
	return *id;
}

// Appends the folded nodes that end in `id`, and returns the row above them.
static int append_folded(const struct walk *walk, int id, GByteArray *folded)
{
	if (id == NONE || !walk->tree.is_folded[id])
		return id == NONE ? NONE : walk->tree_rows[id] - 1;
	const struct call_node *node = call_node_at(&walk->tree, id);
	int above = append_folded(walk, node->parent, folded);
	blob_append(folded, &folded_node_format,
		    &(struct folded_node){node->function, node->inlined}, NULL);
	return above;
}

static int add_tree_row(struct walk *walk, const struct call_node *node)
{
	g_autoptr(GByteArray) folded = g_byte_array_new();
	struct row_key key = key_for(VIEW_TREE, node->function);
	key.parent = append_folded(walk, node->parent, folded);
	key.inlined = node->inlined;
	return add_row(walk, key, folded->len ? g_bytes_new(folded->data, folded->len) : NULL);
}

// Links the nodes of a location's frames, of which `id` is the innermost.
static void link_tree(struct walk *walk, int id, bool self)
{
	const struct call_node *node = call_node_at(&walk->tree, id);
	if (node->inlined)
		link_tree(walk, node->parent, false);
	if (walk->tree.is_folded[id])
		return;
	if (!walk->tree_rows[id])
		walk->tree_rows[id] = 1 + add_tree_row(walk, node);
	add_link(walk, walk->tree_rows[id] - 1, self);
}

static struct row_key key_at_frame(enum view view, int function, const struct frame *frame)
{
	struct row_key key = key_for(view, function);
	key.caller = frame->function;
	key.file = frame->file;
	key.line = frame->line;
	return key;
}

// For a state or a call on files, whose location has the reason or the file.
static void link_by_users_line(struct walk *walk, enum view view, int context)
{
	const struct profile *profile = walk->profile;
	int function = context_function(profile, context),
	    caller = context_in_user_code(profile, context);
	struct row_key key = caller == NONE
				     ? key_for(view, function)
				     : key_at_frame(view, function, context_frame(profile, caller));
	if (view != VIEW_IO_SITES)
		key.location = context_at(profile, context)->location;
	link_to(walk, key, true);
}

static struct entry entry_of(const struct walk *walk, int context)
{
	const struct profile *profile = walk->profile;
	int parent = attribution_parent(profile, context),
	    id = context_at(profile, context)->location;
	struct entry entry =
		parent == NONE ? (struct entry){.function = NONE}
			       : g_array_index(walk->entries, struct entry, walk->entries->len - 1);
	const struct location *location = location_at(profile, id);
	// The outermost frame is the program's entry point.
	for (int i = 0; parent != NONE && i < location->frame_count; i++) {
		const struct frame *frame = frame_at(profile, location->first_frame + i);
		const struct function *function = function_at(profile, frame->function);
		if (function->kind != FUNCTION_CODE)
			break;
		if (!function_is_library(profile, frame->function))
			entry = (struct entry){function_is_user_written(profile, frame->function)
						       ? frame
						       : entry.call,
					       NONE, true};
		else if (entry.function == NONE && entry.is_called &&
			 !function_is_nameless(profile, function) &&
			 !strstr(function->name, ".<locals>.")) // as a Python decorator's
			entry.function = frame->function;
	}
	return entry;
}

// False for a library's code.
static bool link_routine(struct walk *walk, int location)
{
	const struct profile *profile = walk->profile;
	int function = location_function(profile, location);
	struct row_key key = key_for(VIEW_ROUTINES, location_routine(profile, location));
	if (key.function == NONE && function_is_library(profile, function))
		return false;
	if (key.function == NONE && function_is_nameless(profile, function_at(profile, function)))
		key.module = function_at(profile, function)->module;
	else if (key.function == NONE)
		key.function = function;
	link_to(walk, key, true);
	return true;
}

static void link_entry(struct walk *walk, int context, struct entry entry)
{
	struct row_key key = entry.call ? key_at_frame(VIEW_ENTRIES, entry.function, entry.call)
					: key_for(VIEW_ENTRIES, entry.function);
	if (entry.function == NONE)
		key.module = function_in(walk->profile, context)->module;
	if (entry.function == NONE && key.module == NONE)
		key.function = context_function(walk->profile, context);
	link_to(walk, key, true);
}

static void link_mpi(struct walk *walk, int parent, int function)
{
	struct row_key key = key_for(VIEW_MPI, function);
	// The last call of a region's body may have left no frame of it.
	if (parent != NONE && function_in(walk->profile, parent)->kind == FUNCTION_OPENMP)
		parent = context_at(walk->profile, parent)->parent;
	while (parent != NONE && function_is_mpi_binding(function_in(walk->profile, parent)))
		parent = context_at(walk->profile, parent)->parent;
	if (parent != NONE) {
		key = key_at_frame(VIEW_MPI, function, context_frame(walk->profile, parent));
		key.location =
			key.file == NONE ? context_at(walk->profile, parent)->location : NONE;
	}
	int site = link_to(walk, key, true);
	const struct frame *frames[2];
	int count = context_user_frames(walk->profile, parent, frames, 2);
	// The first is the site itself, unless a library made the call.
	int caller = count && frames[0] == context_frame(walk->profile, parent);
	if (caller < count) {
		key = key_at_frame(VIEW_MPI_CALLERS, function, frames[caller]);
		key.parent = site;
		link_to(walk, key, true);
	}
}

static void link_library(struct walk *walk, int context, int module)
{
	const struct frame *frame;
	if (!context_user_frames(walk->profile, context, &frame, 1))
		return;
	struct row_key key = key_at_frame(VIEW_LIBRARIES, frame->function, frame);
	key.caller = NONE;
	key.module = module;
	link_to(walk, key, true);
}

static void link_code(struct walk *walk, int location_id)
{
	const struct profile *profile = walk->profile;
	const struct location *location = location_at(profile, location_id);
	const struct frame *frames = frame_at(profile, location->first_frame);
	struct row_key key = key_for(VIEW_ADDRESSES, frames->function);
	key.location = location_id;
	link_to(walk, key, true);
	for (int loop = location->loop; loop != NONE; loop = loop_at(profile, loop)->parent) {
		key = key_for(VIEW_LOOPS, frames->function);
		key.loop = loop;
		link_to(walk, key, loop == location->loop);
	}
	// The own time goes to the innermost line, and the innermost class, that there is.
	bool has_line = false, has_class = false;
	for (const struct frame *frame = frames + location->frame_count; frame-- > frames;) {
		if (frame->file != NONE) {
			key = key_at_frame(VIEW_LINES, frame->function, frame);
			key.caller = NONE;
			link_to(walk, key, !has_line);
			has_line = true;
		}
		key = key_for(VIEW_CLASSES, NONE);
		key.class = function_at(profile, frame->function)->class;
		if (key.class != NONE) {
			link_to(walk, key, !has_class);
			has_class = true;
		}
	}
}

bool attribution_is_start_up(const struct profile *profile, int context)
{
	return function_in(profile, context)->kind == FUNCTION_CODE &&
	       (context_at(profile, context)->parent == NONE ||
		function_in(profile, context)->is_starter ||
		!function_is_users(profile, context_function(profile, context)));
}

static void link_context(struct walk *walk, int id)
{
	walk->context = id;
	const struct profile *profile = walk->profile;
	struct context context = *context_at(profile, id);
	context.parent = attribution_parent(profile, id);
	int function = context_function(profile, id);
	enum function_kind kind = function_at(profile, function)->kind;
	if (kind != FUNCTION_MARK)
		link_to(walk, key_for(VIEW_FUNCTIONS, function), true);
	if (kind == FUNCTION_STATE)
		link_by_users_line(walk, VIEW_STATES, id);
	if (kind == FUNCTION_IO) {
		link_by_users_line(walk, VIEW_IO, id);
		link_by_users_line(walk, VIEW_IO_SITES, id);
	}
	struct entry entry = entry_of(walk, id);
	g_array_append_val(walk->entries, entry);
	if (kind != FUNCTION_MARK && !link_routine(walk, context.location))
		link_entry(walk, id, entry);
	struct row_key key = key_for(VIEW_MODULES, NONE);
	key.module = function_at(profile, function)->module;
	if (key.module != NONE)
		link_to(walk, key, true);
	if (kind == FUNCTION_CODE && key.module != NONE && !function_is_users(profile, function))
		link_library(walk, id, key.module);
	if (context.parent != NONE) {
		key = key_for(VIEW_CALLS, function);
		key.caller = context_function(profile, context.parent);
		link_to(walk, key, true);
	}
	if (function_is_mpi(function_at(profile, function)))
		link_mpi(walk, context.parent, function);
	if (kind == FUNCTION_CODE)
		link_code(walk, context.location);
	if (walk->tree.last_nodes[id] != NONE)
		link_tree(walk, walk->tree.last_nodes[id], true);
}

int attribution_parent(const struct profile *profile, int context)
{
	bool is_state = function_in(profile, context)->kind == FUNCTION_STATE;
	return is_state && !run_of(profile)->places_states ? NONE
							   : context_at(profile, context)->parent;
}

static void close_totals(struct walk *walk, struct span span)
{
	for_each_link (link, walk, span)
		if (link->total)
			g_array_index(walk->open, bool, link->row) = false;
}

static struct span link_work(struct walk *walk, int location)
{
	walk->context = NONE;
	guint first = walk->links->len;
	int function = location_function(walk->profile, location);
	link_to(walk, key_for(VIEW_FUNCTIONS, function), true);
	link_routine(walk, location);
	struct row_key key = key_for(VIEW_MODULES, NONE);
	key.module = function_at(walk->profile, function)->module;
	if (key.module != NONE)
		link_to(walk, key, true);
	key = key_for(VIEW_CLASSES, NONE);
	key.class = function_at(walk->profile, function)->class;
	if (location_at(walk->profile, location)->work) // one instruction, and no whole function
		link_code(walk, location);
	else if (key.class != NONE)
		link_to(walk, key, true);
	struct span span = {first, walk->links->len - first};
	close_totals(walk, span);
	return span;
}

// Depth first, so that `open` follows the path.
static void link_contexts(struct walk *walk, struct span *of_context)
{
	const struct profile *profile = walk->profile;
	int count = profile_count(profile, TABLE_CONTEXTS), next = NONE;
	g_autofree int *first_child = g_new(int, count + 1), *sibling = g_new(int, count + 1);
	for (int id = 0; id < count; id++)
		first_child[id] = NONE;
	for (int id = count - 1; id >= 0; id--) {
		int parent = attribution_parent(profile, id);
		int *list = parent == NONE ? &next : &first_child[parent];
		sibling[id] = *list;
		*list = id;
	}
	for (guint first = 0; next != NONE;) {
		int id = next;
		link_context(walk, id);
		if (!walk->tree.is_passed[id]) {
			of_context[id] = (struct span){first, walk->links->len - first};
			first = walk->links->len;
		}
		for (next = first_child[id]; next == NONE && id != NONE;
		     id = attribution_parent(profile, id)) {
			close_totals(walk, of_context[id]);
			g_array_set_size(walk->entries, walk->entries->len - 1);
			next = sibling[id];
		}
	}
}

static void give_slots(struct attribution *attribution, const struct profile *profile,
		       const bool *is_passed)
{
	int count = profile_count(profile, TABLE_CONTEXTS);
	for (int id = 0; id < count; id++)
		attribution->slots += !is_passed[id];
	attribution->slot_of = g_new(int, count + 1);
	attribution->contexts = g_new(int, attribution->slots + 1);
	attribution->parents = g_new(int, attribution->slots + 1);
	for (int id = 0, slot = 0; id < count; id++) {
		attribution->slot_of[id] = is_passed[id] ? attribution->slots : slot;
		if (is_passed[id])
			continue;
		int parent = attribution_parent(profile, id);
		while (parent != NONE && is_passed[parent])
			parent = attribution_parent(profile, parent);
		attribution->contexts[slot] = id;
		attribution->parents[slot++] = parent == NONE ? NONE : attribution->slot_of[parent];
	}
}

void attribution_init(struct attribution *attribution, struct profile *profile,
		      const GArray *threads, const bool *has_work)
{
	profile_clear(profile, TABLE_ROWS);
	*attribution = (struct attribution){
		g_array_new(FALSE, FALSE, sizeof(struct link)),
		g_new0(struct span, profile_count(profile, TABLE_CONTEXTS) + 1),
		.of_location = g_new0(struct span, profile_count(profile, TABLE_LOCATIONS) + 1)};
	g_autoptr(GArray) open = g_array_new(FALSE, TRUE, sizeof(bool)),
			  entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
	struct walk walk = {profile, attribution->links, .open = open, .entries = entries};
	call_tree_init(&walk.tree, profile, threads);
	g_autofree int *tree_rows = walk.tree_rows = g_new0(int, walk.tree.nodes->len + 1);
	link_contexts(&walk, attribution->of_context);
	for (int id = 0; has_work && id < profile_count(profile, TABLE_LOCATIONS); id++)
		if (has_work[id])
			attribution->of_location[id] = link_work(&walk, id);
	give_slots(attribution, profile, walk.tree.is_passed);
	call_tree_deinit(&walk.tree);
	interner_deinit(&walk.rows);
}

void attribution_deinit(struct attribution *attribution)
{
	g_array_unref(attribution->links);
	g_free(attribution->of_context);
	g_free(attribution->of_location);
	g_free(attribution->slot_of);
	g_free(attribution->contexts);
	g_free(attribution->parents);
}
