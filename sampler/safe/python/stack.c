#include "sampler/safe/python/stack.h"

enum {
	NEXT_THREAD = 8, // in a thread's state, in every version
	MOST_INTERPRETERS = 64,
	THREAD_HEAD = 184, // bytes that hold all the fields that we read
	FRAME_HEAD = 104,
	REFERENCE_TAGS = 7,
	OWNED_BY_INTERPRETER = 3
};

THREAD_LOCAL struct python_thread *python_own_main;

struct position {
	uint64_t frame;
	uint64_t c_frame; // before 3.13, one for each call of the interpreter
};

// False unless that state is the thread's, and is running Python.
static bool begin_at(struct python_reader *reader, uint64_t state, uint64_t id, struct position *at)
{
	const struct python_layout *layout = &interpreter.layout;
	uint8_t copy[THREAD_HEAD];
	if (!python_read(reader, copy, state, sizeof copy) ||
	    python_field(copy, layout->thread_id) != id)
		return false;
	at->c_frame = python_field(copy, layout->thread_c_frame);
	at->frame = layout->thread_frame ? python_field(copy, layout->thread_frame)
					 : python_word(reader, at->c_frame + layout->c_frame_frame);
	return at->frame;
}

static uint64_t find_state(uint64_t id)
{
	const struct python_layout *layout = &interpreter.layout;
	struct python_reader reader = {0};
	struct position unused;
	uint64_t one = python_word(&reader, interpreter.runtime + layout->first_interpreter);
	for (int i = 0; one && i < MOST_INTERPRETERS; i++) {
		uint64_t state = python_word(&reader, one + layout->first_thread);
		for (int j = 0; state && j < RAW_MAX_THREADS; j++) {
			if (begin_at(&reader, state, id, &unused))
				return state;
			state = python_word(&reader, state + NEXT_THREAD);
		}
		one = python_word(&reader, one + layout->next_interpreter);
	}
	return 0;
}

// Where `frame` is the first that its call of the interpreter ran, returns that call's anchor.
static uint64_t take_anchor(struct python_reader *reader, struct position *at, const uint8_t *frame)
{
	const struct python_layout *layout = &interpreter.layout;
	if (layout->minor >= 12) // each call begins with a frame of its own on the C stack
		return frame[layout->owner] >= OWNED_BY_INTERPRETER ? at->frame : 0;
	if (layout->owner && !frame[layout->owner])
		return 0;
	// The last C frame is no call's. The two lists are out of step while a call begins or ends.
	uint64_t anchor = at->c_frame, next = python_word(reader, anchor + layout->c_frame_caller);
	if (python_word(reader, next + layout->c_frame_caller))
		at->c_frame = next;
	return anchor;
}

void python_stack_read(struct python_stack *stack, struct python_thread *thread, bool is_direct,
		       uint32_t most)
{
	const struct python_layout *layout = &interpreter.layout;
	struct python_reader reader = {.is_direct = is_direct};
	struct position at;
	stack->count = 0;
	if (!begin_at(&reader, LOAD(thread->state), thread->id, &at)) {
		STORE(thread->state, find_state(thread->id));
		if (!begin_at(&reader, LOAD(thread->state), thread->id, &at))
			return;
	}
	uint8_t frame[FRAME_HEAD];
	size_t size = MAX(layout->instruction + sizeof(uint64_t), layout->owner + 1U);
	for (uint32_t anchored = 0, steps = 0; stack->count < most && steps < 2 * RAW_MAX_DEPTH &&
					       python_read(&reader, frame, at.frame, size);
	     steps++, at.frame = python_field(frame, layout->caller)) {
		uint64_t anchor = take_anchor(&reader, &at, frame);
		const struct python_line *line =
			anchor == at.frame
				? NULL
				: python_line_at(&reader,
						 python_field(frame, layout->code) &
							 ~REFERENCE_TAGS,
						 python_field(frame, layout->instruction));
		if (line && line->frame)
			stack->frames[stack->count++] = (struct python_frame){line, UINT64_MAX};
		while (anchor && anchored < stack->count)
			stack->frames[anchored++].anchor = anchor;
	}
}

struct frame *python_stack_caller(struct python_stack *scratch, struct python_thread *thread)
{
	bool is_direct = thread == python_own_main;
	python_stack_read(scratch, thread, is_direct, 1);
	if (!scratch->count)
		return NULL;
	uint32_t caller = 0;
	if (scratch->frames[0].line->is_importing)
		python_stack_read(scratch, thread, is_direct, RAW_MAX_DEPTH);
	for (uint32_t i = 1; i < scratch->count; i++)
		if (scratch->frames[i - 1].line->is_importing)
			caller = i;
	return scratch->frames[caller].line->frame;
}
