// `refuse CALL ERRNO COMMAND...` runs the command with one system call failing, as containers do.
// The CALL executable_memory is any mmap or mprotect that is both writable and executable.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef SYS_epoll_wait
#define SYS_epoll_wait SYS_epoll_pwait
#endif

int main(int argc, char **argv)
{
	if (argc < 4)
		return 2;
	unsigned call = SYS_process_vm_readv;
	if (!strcmp(argv[1], "perf_event_open"))
		call = SYS_perf_event_open;
	if (!strcmp(argv[1], "epoll_wait"))
		call = SYS_epoll_wait;
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | strtoul(argv[2], NULL, 10)),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
	struct sock_filter memory_filter[] = {
		filter[0],
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mmap, 1, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 4),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
		BPF_STMT(BPF_ALU | BPF_AND | BPF_K, PROT_WRITE | PROT_EXEC),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, PROT_WRITE | PROT_EXEC, 0, 1),
		filter[2],
		filter[3]};
	struct sock_fprog program = strcmp(argv[1], "executable_memory")
					    ? (struct sock_fprog){4, filter}
					    : (struct sock_fprog){8, memory_filter};
	if (!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
	    !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
		execvp(argv[3], argv + 3);
	perror("refuse");
	return 1;
}
