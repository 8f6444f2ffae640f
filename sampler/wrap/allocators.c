#include "sampler/wrap/allocators.h"

#include "sampler/imports.h"
#include "sampler/safe/sampling/thread_state.h"
#include "sampler/safe/system/process.h"

#include <gnu/lib-names.h>
#include <string.h>

// None takes more than three arguments.
typedef void *any_call(size_t, size_t, size_t);

// ALLOCATES(symbol, size). C++'s operators follow, with their forms for arrays, std::nothrow,
// alignment and a known size.
#define C_CALLS                                                                                    \
	ALLOCATES(malloc, a)                                                                       \
	ALLOCATES(calloc, (a) * (b))                                                               \
	ALLOCATES(aligned_alloc, b)                                                                \
	ALLOCATES(memalign, b)                                                                     \
	ALLOCATES(valloc, a)                                                                       \
	FREES(free)                                                                                \
	BY_HAND(realloc)                                                                           \
	BY_HAND(posix_memalign)
#define OPERATORS(new, delete)                                                                     \
	ALLOCATES(new##m, a)                                                                       \
	ALLOCATES(new##mRKSt9nothrow_t, a)                                                         \
	ALLOCATES(new##mSt11align_val_t, a)                                                        \
	ALLOCATES(new##mSt11align_val_tRKSt9nothrow_t, a)                                          \
	FREES(delete##Pv)                                                                          \
	FREES(delete##Pvm)                                                                         \
	FREES(delete##PvRKSt9nothrow_t)                                                            \
	FREES(delete##PvSt11align_val_t)                                                           \
	FREES(delete##PvmSt11align_val_t)                                                          \
	FREES(delete##PvSt11align_val_tRKSt9nothrow_t)
#define CALLS C_CALLS OPERATORS(_Znw, _Zdl) OPERATORS(_Zna, _Zda)

static __attribute__((noinline)) void *sample(void *block, size_t size, const void *return_address)
{
	struct thread_state *thread = own_thread;
	if (!block || !thread || thread->busy)
		return block;
	thread_set_busy(thread, true);
	struct weight weight = allocations_weigh(&thread->allocations, size);
	if (weight.bytes) {
		struct walker walker;
		walker_from_here(&walker, thread->stack);
		const struct frame *from =
			frames_find(arch_code_address((uint64_t)return_address) - 1);
		allocations_add(&thread->allocations, thread_add_stack(thread, &walker, &from),
				block, weight);
	}
	thread_set_busy(thread, false);
	return block;
}

static inline bool is_passed_over(size_t size)
{
	if (__builtin_expect(size >= allocations_countdown, 0))
		return false;
	allocations_countdown -= size;
	return true;
}

static inline bool may_be_sampled(size_t block)
{
	return __builtin_expect(LOAD(*allocations_bucket((void *)block)) != NULL, 0);
}

// These two keep the usual way through a hook free of a stack frame.
static __attribute__((noinline)) void *allocate(size_t a, size_t b, size_t c, any_call *real,
						size_t size, const void *return_address)
{
	return sample(real(a, b, c), size, return_address);
}

static __attribute__((noinline)) void *release(size_t a, size_t b, size_t c, any_call *real)
{
	allocations_remove((void *)a);
	return real(a, b, c);
}

// Within one cache line, a hook costs a cycle less.
#define HOOK static __attribute__((aligned(64))) void *
#define BY_HAND(symbol) static any_call *real_##symbol;
#define ALLOCATES(symbol, size)                                                                    \
	BY_HAND(symbol)                                                                            \
	HOOK hook_##symbol(size_t a, size_t b, size_t c)                                           \
	{                                                                                          \
		if (is_passed_over(size))                                                          \
			return real_##symbol(a, b, c);                                             \
		return allocate(a, b, c, real_##symbol, size, __builtin_return_address(0));        \
	}
#define FREES(symbol)                                                                              \
	BY_HAND(symbol)                                                                            \
	HOOK hook_##symbol(size_t a, size_t b, size_t c)                                           \
	{                                                                                          \
		if (may_be_sampled(a))                                                             \
			return release(a, b, c, real_##symbol);                                    \
		return real_##symbol(a, b, c);                                                     \
	}
CALLS
#undef BY_HAND
#undef ALLOCATES
#undef FREES

static void *hook_realloc(size_t block, size_t size, size_t c)
{
	if (may_be_sampled(block))
		allocations_remove((void *)block);
	if (is_passed_over(size))
		return real_realloc(block, size, c);
	return allocate(block, size, c, real_realloc, size, __builtin_return_address(0));
}

static int hook_posix_memalign(void **block, size_t alignment, size_t size)
{
	int error = (int)(intptr_t)real_posix_memalign((size_t)block, alignment, size);
	if (!error && !is_passed_over(size))
		sample(*block, size, __builtin_return_address(0));
	return error;
}

static const struct allocator_call {
	const char *name;
	any_call **real;
	const void *hook;
} calls[] = {
#define BY_HAND(symbol) {#symbol, &real_##symbol, hook_##symbol},
#define ALLOCATES(symbol, size) BY_HAND(symbol)
#define FREES BY_HAND
	CALLS};

static uintptr_t allocator_base;
static bool is_hooking;

static void hook_slot(const struct dso *dso, const char *name, const void **slot)
{
	for (const struct allocator_call *call = calls; call < calls + LENGTH(calls); call++) {
		if (!*call->real || name[0] != call->name[0] || strcmp(name, call->name) != 0)
			continue;
		// A call that is bound lazily still leads into its own module.
		bool is_unbound =
			dso_segment(dso, PT_LOAD, *slot) && *slot != dso_symbol(dso, name);
		if (*slot == *call->real || (is_unbound && imports_is_call(dso, slot)))
			imports_set_slot(dso, slot, call->hook);
	}
}

static void hook_only_free(const struct dso *dso, const char *name, const void **slot)
{
	if (!strcmp(name, "free"))
		hook_slot(dso, name, slot);
}

// An allocator's own calls are parts of one that has been seen. The C library has other callers,
// and so has a library that replaces malloc alone.
static void hook_module(const struct dso *dso)
{
	if (!dso->is_ours && (dso->base != allocator_base || !strcmp(dso->soname, LIBC_SO)))
		imports_visit_slots(dso, hook_slot);
	else if (!dso->is_ours && !dso_symbol(dso, "free"))
		imports_visit_slots(dso, hook_only_free);
}

void allocators_hook_new_modules(void)
{
	static struct load_history seen;
	if (is_hooking)
		imports_visit_new(&seen, hook_module);
}

static bool defines(const struct dso *dso, void *name)
{
	return dso_next_version(dso, name, NULL);
}

// The C++ library's operators call malloc, and need no hooks of their own.
void allocators_start(void)
{
	struct dso allocator, owner;
	if (!process.allocator || !dso_find(defines, "malloc", &allocator))
		return;
	if (!allocator.index) {
		process.allocator = RAW_ALLOCATOR_BUILT_IN;
		return;
	}
	allocator_base = allocator.base;
	for (const struct allocator_call *call = calls; call < calls + LENGTH(calls); call++) {
		// A library may replace malloc alone, and leave the other calls to the C library.
		if (!dso_find(defines, (void *)call->name, &owner) ||
		    (owner.index != allocator.index && strcmp(owner.soname, LIBC_SO) != 0))
			continue;
		const ElfW(Sym) *symbol = dso_next_version(&owner, call->name, NULL);
		if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC)
			*call->real = (any_call *)(owner.base + symbol->st_value);
	}
	is_hooking = real_free && allocations_start();
	if (!is_hooking)
		process_lose(RAW_LOST_ALLOCATIONS);
	allocators_hook_new_modules();
}
