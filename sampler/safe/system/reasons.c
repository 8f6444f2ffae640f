#include "sampler/safe/system/reasons.h"

#include "sampler/safe/system/sys.h"

// Those that a program is likely to spend time in.
// clang-format off
#define SYSTEM_CALLS(X) \
	X(accept) X(accept4) X(brk) X(chdir) X(clock_gettime) X(clock_nanosleep) X(clone) X(close) \
	X(connect) X(copy_file_range) X(dup) X(dup3) X(epoll_ctl) X(epoll_pwait) X(execve) \
	X(faccessat) X(fallocate) X(fcntl) X(fdatasync) X(flock) X(fstat) X(fsync) X(ftruncate) \
	X(futex) X(getcwd) X(getdents64) X(getegid) X(geteuid) X(getgid) X(getpid) X(getppid) \
	X(getrandom) X(getrusage) X(gettid) X(gettimeofday) X(getuid) X(io_getevents) X(io_submit) \
	X(ioctl) X(kill) X(lseek) X(madvise) X(mbind) X(mincore) X(mkdirat) X(mlock) X(mlockall) \
	X(mmap) X(move_pages) X(mprotect) X(mq_timedreceive) X(mq_timedsend) X(mremap) X(msgrcv) \
	X(msgsnd) X(msync) X(munlock) X(munmap) X(nanosleep) X(newfstatat) X(openat) X(pipe2) \
	X(ppoll) X(prctl) X(pread64) X(preadv) X(process_vm_readv) X(process_vm_writev) \
	X(pselect6) X(pwrite64) X(pwritev) X(read) X(readlinkat) X(readv) X(recvfrom) X(recvmmsg) \
	X(recvmsg) X(rt_sigaction) X(rt_sigprocmask) X(rt_sigsuspend) X(rt_sigtimedwait) \
	X(sched_getaffinity) X(sched_setaffinity) X(sched_yield) X(semop) X(semtimedop) \
	X(sendfile) X(sendmmsg) X(sendmsg) X(sendto) X(shmat) X(shmdt) X(socket) X(splice) \
	X(statfs) X(statx) X(sync) X(sysinfo) X(tgkill) X(times) X(uname) X(unlinkat) X(wait4) \
	X(waitid) X(write) X(writev) ARCH_SYSTEM_CALLS(X)
// clang-format on

const char *reason_name(uint32_t reason)
{
#define ROW(name) {FIRST_NUMBERED_REASON + SYS_##name, #name},
	static const struct {
		uint16_t reason;
		char name[18];
	} rows[] = {{REASON_UNKNOWN, ""}, {REASON_PAGE_FAULT, RAW_PAGE_FAULT}, SYSTEM_CALLS(ROW)};
	for (size_t i = 0; i < LENGTH(rows); i++)
		if (rows[i].reason == reason)
			return rows[i].name;
	return "system call";
}
