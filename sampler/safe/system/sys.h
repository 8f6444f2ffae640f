// The kernel, without the C library. Everything in sampler/safe/ is signal-safe and goes through
// here: it touches no errno, is no cancellation point, and meets none of the program's wrappers.
#pragma once

#include ARCH_HEADER

#include <stddef.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>

// sys(SYS_x, ...) returns the result, or minus the error number.
#define sys(...) sys_padded(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define sys_padded(n, a, b, c, d, e, f, ...)                                                       \
	arch_syscall(n, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)
// The C library's evaluate an argument twice, and another thread may change it in between.
#undef MIN
#undef MAX
#define MIN(a, b) CHOOSE(a, <, b, __COUNTER__)
#define MAX(a, b) CHOOSE(a, >, b, __COUNTER__)
#define CHOOSE(a, over, b, unique) CHOOSE_AS(a, over, b, unique)
#define CHOOSE_AS(a, over, b, unique)                                                              \
	({                                                                                         \
		__typeof__((a) + (b)) first##unique = (a), second##unique = (b);                   \
		first##unique over second##unique ? first##unique : second##unique;                \
	})
#define LENGTH(array) (sizeof(array) / sizeof *(array))
// Keeps the compiler from moving memory accesses past a point where our handler may look.
#define SIGNAL_FENCE() __atomic_signal_fence(__ATOMIC_SEQ_CST)
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

enum {
	CACHE_LINE = 64,
	SMALLEST_PAGE = 4096,
	NS_PER_US = 1000,
	NS_PER_MS = 1000000,
	NS_PER_S = 1000000000
};

// value * times / over, without overflow on the way. Floating point would raise the program's
// flags, or its traps, wherever we run outside a handler.
static inline uint64_t scaled(uint64_t value, uint64_t times, uint64_t over)
{
	return (uint64_t)((unsigned __int128)value * times / over);
}

// The soft limit of a resource.
static inline uint64_t sys_limit(int resource)
{
	struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
	sys(SYS_prlimit64, 0, resource, 0, &limit);
	return limit.rlim_cur;
}

// Zeroed private memory, or NULL: also past our small share of a limit on the process's memory.
void *sys_map(size_t size);
// The same for what may grow large: it leaves half of that share to the rest.
void *sys_map_spare(size_t size);
void sys_unmap(void *memory, size_t size);
bool sys_memory_is_limited(void);
// Copies memory that may be unmapped, even while it is being read.
bool sys_copy(void *to, uint64_t address, size_t size);
// Whether the bytes can be read now. Costs a system call a page.
bool sys_readable(uint64_t address, size_t size);
// 0 if the clock cannot be read.
uint64_t sys_clock_ns(int clock);
// Reads a small file into a terminated string, which is empty on failure.
void sys_read_file(const char *path, char *text, size_t size);

// Signal masks in the kernel's form. Both return the mask from before.
uint64_t sys_mask_signals(int how, uint64_t mask);
uint64_t sys_block_signals(void);

// The C library's clone, by the name that sanitizers leave alone: they take a clone for a fork.
// It sets errno.
int __clone(int (*function)(void *), void *stack_top, int flags, void *argument, ...);

// Waits while *word is `seen`, for at most the given time.
void sys_wait(uint32_t *word, uint32_t seen, uint64_t timeout_ns);
void sys_wake(uint32_t *word);

// A lock whose holder does only short work. Taking it fails after about patience_ms.
bool sys_lock(uint32_t *lock, unsigned patience_ms);
void sys_unlock(uint32_t *lock);
