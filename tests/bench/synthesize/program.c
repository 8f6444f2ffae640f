#include "tests/bench/synthesize/program.h"

#include "base/error.h"
#include "format/raw.h"
#include "symbolize/symbolize.h"

enum {
	FEWEST_CALLS = 5,
	FEWEST_OTHERS = 40,
	MOST_FUNCTIONS = 2000,
	DEEPEST = 16
};

struct function {
	GArray *addresses[2]; // of its calls, and of its other instructions
};

// A function on one call path.
struct activation {
	int caller, depth;
	const struct function *function;
	guint used[2];
};

struct growth {
	struct program *program;
	GArray *functions, *activations;
	uint64_t draws;
};

static void clear_function(void *item)
{
	g_array_unref(((struct function *)item)->addresses[0]);
	g_array_unref(((struct function *)item)->addresses[1]);
}

// Returns an address past the symbol's start.
static uint64_t add_function(GArray *functions, struct binary *binary, uint64_t address)
{
	const struct symbol *symbol = binary_symbol(binary, address);
	if (symbol->start != address || !symbol->routine.file || symbol->entry != ENTRY_CALL)
		return address + 1;
	g_autoptr(GArray) code = binary_disassemble(binary, symbol);
	struct function function = {{g_array_new(FALSE, FALSE, sizeof address),
				     g_array_new(FALSE, FALSE, sizeof address)}};
	for (guint i = 0; i < code->len; i++) {
		const struct code_instruction *at = &g_array_index(code, typeof(*at), i);
		g_array_append_val(function.addresses[!g_str_has_prefix(at->text, "call")],
				   at->address);
	}
	if (function.addresses[0]->len >= FEWEST_CALLS &&
	    function.addresses[1]->len >= FEWEST_OTHERS)
		g_array_append_val(functions, function);
	else
		clear_function(&function);
	return address + code->len + 1;
}

static guint draw(struct growth *growth, guint count)
{
	return raw_mix(++growth->draws) % count;
}

static struct activation *activation_at(const struct growth *growth, guint index)
{
	return &g_array_index(growth->activations, struct activation, index);
}

static guint activate(struct growth *growth, int caller, int depth)
{
	struct activation fresh = {caller, depth,
				   .function =
					   &g_array_index(growth->functions, struct function,
							  draw(growth, growth->functions->len))};
	return g_array_append_val(growth->activations, fresh)->len - 1;
}

// -1 if the function has no such instruction left. Leaves are spread over all of it.
static int add_place(struct growth *growth, guint index, bool is_leaf)
{
	struct activation *in = activation_at(growth, index);
	const GArray *addresses = in->function->addresses[is_leaf];
	guint at = in->used[is_leaf]++ * (is_leaf ? addresses->len / FEWEST_OTHERS : 1);
	if (at >= addresses->len)
		return -1;
	struct place place = {in->caller, g_array_index(addresses, uint64_t, at), is_leaf};
	return (int)g_array_append_val(growth->program->places, place)->len - 1;
}

static guint call_from(struct growth *growth, guint index)
{
	int caller = add_place(growth, index, false);
	return caller < 0 ? index
			  : activate(growth, caller, activation_at(growth, index)->depth + 1);
}

static void grow(struct growth *growth, int places)
{
	struct program *program = growth->program;
	guint step = call_from(growth, call_from(growth, activate(growth, -1, 0)));
	guint exchange = call_from(growth, step), remesh = call_from(growth, step);
	for (int phase = 0; phase < PHASES; phase++) {
		guint routine = call_from(growth, exchange);
		for (int call = 0; call < CALLS; call++)
			program->callers[phase][call] = add_place(growth, routine, false);
	}
	for (int i = 0; i < REMESH_LEAVES; i++)
		program->remesh[i] = add_place(growth, remesh, true);
	guint solver = call_from(growth, step);
	program->first_of_solver = (int)program->places->len;
	add_place(growth, solver, true);
	while ((int)program->places->len < places) {
		guint index = solver + draw(growth, growth->activations->len - solver);
		if (!draw(growth, 5) && activation_at(growth, index)->depth < DEEPEST)
			index = call_from(growth, index);
		add_place(growth, index, true);
	}
}

bool program_init(struct program *program, const char *path, int places, GError **error)
{
	struct elf_file *file = elf_file_open(path, error);
	struct binary *binary =
		file ? binary_open(&(struct binary_identity){file->path, file->build_id, file->size,
							     file->mtime_ns},
				   NULL, error)
		     : NULL;
	*program =
		(struct program){file, .places = g_array_new(FALSE, FALSE, sizeof(struct place))};
	if (!binary)
		return false;
	g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(struct function));
	g_array_set_clear_func(functions, clear_function);
	for (guint i = 0; i < file->code->len; i++) {
		const struct range *code = &g_array_index(file->code, struct range, i);
		for (uint64_t at = code->start; at < code->end && functions->len < MOST_FUNCTIONS;)
			at = add_function(functions, binary, at);
	}
	binary_close(binary);
	if (!functions->len)
		return fail_with(error, "%s has no x86-64 functions with debug information", path);
	g_autoptr(GArray) activations = g_array_new(FALSE, FALSE, sizeof(struct activation));
	grow(&(struct growth){program, functions, activations, 0}, places);
	return true;
}

void program_deinit(struct program *program)
{
	g_clear_pointer(&program->file, elf_file_close);
	g_array_unref(program->places);
}
