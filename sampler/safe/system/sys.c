#include "sampler/safe/system/sys.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <time.h>

enum {
	MEMORY_SHARE = 16
};

static uint64_t memory_limit(void)
{
	return MIN(sys_limit(RLIMIT_AS), sys_limit(RLIMIT_DATA));
}

bool sys_memory_is_limited(void)
{
	return memory_limit() != RLIM_INFINITY;
}

static uint64_t mapped;

void *sys_map(size_t size)
{
	long address = -ENOMEM;
	if (__atomic_add_fetch(&mapped, size, __ATOMIC_RELAXED) <= memory_limit() / MEMORY_SHARE)
		address = sys(SYS_mmap, 0, size, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (address >= 0)
		return (void *)address;
	__atomic_sub_fetch(&mapped, size, __ATOMIC_RELAXED);
	return NULL;
}

void *sys_map_spare(size_t size)
{
	return LOAD(mapped) + size <= memory_limit() / MEMORY_SHARE / 2 ? sys_map(size) : NULL;
}

void sys_unmap(void *memory, size_t size)
{
	if (!sys(SYS_munmap, memory, size))
		__atomic_sub_fetch(&mapped, size, __ATOMIC_RELAXED);
}

bool sys_copy(void *to, uint64_t address, size_t size)
{
	struct iovec local = {to, size}, remote = {(void *)address, size};
	long copied = sys(SYS_process_vm_readv, sys(SYS_gettid), &local, 1, &remote, 1, 0);
	if (copied >= 0)
		return (size_t)copied == size;
	// Some containers refuse that call.
	if (copied == -EFAULT || !sys_readable(address, size))
		return false;
	memcpy(to, (const void *)address, size);
	return true;
}

bool sys_readable(uint64_t address, size_t size)
{
	if (address < SMALLEST_PAGE || address + size < address)
		return false;
	// The kernel copies the mask before it rejects the invalid request, which tells the two
	// apart.
	for (uint64_t page = address & -SMALLEST_PAGE; page < address + size; page += SMALLEST_PAGE)
		if (sys(SYS_rt_sigprocmask, -1, page, 0, sizeof(uint64_t)) != -EINVAL)
			return false;
	return true;
}

uint64_t sys_clock_ns(int clock)
{
	struct timespec time = {0};
	sys(SYS_clock_gettime, clock, &time);
	return (uint64_t)time.tv_sec * NS_PER_S + time.tv_nsec;
}

void sys_read_file(const char *path, char *text, size_t size)
{
	long length = 0, fd = sys(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
	if (fd >= 0) {
		length = sys(SYS_read, fd, text, size - 1);
		sys(SYS_close, fd);
	}
	text[length > 0 ? length : 0] = '\0';
}

uint64_t sys_mask_signals(int how, uint64_t mask)
{
	uint64_t before = 0;
	sys(SYS_rt_sigprocmask, how, &mask, &before, sizeof mask);
	return before;
}

uint64_t sys_block_signals(void)
{
	return sys_mask_signals(SIG_BLOCK, UINT64_MAX);
}

void sys_wait(uint32_t *word, uint32_t seen, uint64_t timeout_ns)
{
	struct timespec timeout = {timeout_ns / NS_PER_S, timeout_ns % NS_PER_S};
	sys(SYS_futex, word, FUTEX_WAIT_PRIVATE, seen, &timeout);
}

void sys_wake(uint32_t *word)
{
	sys(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

bool sys_lock(uint32_t *lock, unsigned patience_ms)
{
	enum {
		SPINS = 20000,
		NAPS_PER_MS = 10
	};
	for (uint64_t tries = 0; tries < SPINS + (uint64_t)patience_ms * NAPS_PER_MS; tries++) {
		if (!LOAD(*lock) && !__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE))
			return true;
		if (tries >= SPINS)
			sys_wait(lock, 1, NS_PER_MS / NAPS_PER_MS);
	}
	return false;
}

void sys_unlock(uint32_t *lock)
{
	STORE(*lock, 0);
}
