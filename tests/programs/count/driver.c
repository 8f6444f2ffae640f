// `driver ROUNDS [signals [changing]]` runs what generate.py made. Prints a hash of the registers
// and data after every round, and the instructions that the generated code says that it executed.
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <ucontext.h>

extern const char generated_start[], generated_end[], run_round_end[];
void run_round(void);

_Alignas(64) uint64_t data[32];
uint64_t registers[12], instructions;
volatile sig_atomic_t in_round;
static volatile sig_atomic_t signals, strays, changes_context;

enum {
	ID_FLAG = 1 << 21
};

#ifdef FAR
// Leaves no room for a copy of the code within reach of its data.
char ballast[3UL << 30];
#endif

__asm__(".macro each_register move\n"
	".set offset, 0\n"
	".irp name, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12\n"
	"\\move %\\name, registers + offset(%rip)\n"
	".set offset, offset + 8\n"
	".endr\n"
	".endm\n"
	".text\n"
	".type run_round, @function\n"
	"run_round:\n"
	".irp name, rbx, rbp, r12, r13, r14, r15\n push %\\name\n .endr\n"
	".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
	"movaps data + 16 * \\n(%rip), %xmm\\n\n"
	".endr\n"
	"each_register xchg\n"
	"mov $8, %r13\n mov $8, %r14\n mov instructions(%rip), %r15\n"
	"cmp %rax, %rbx\n"
	"movl $1, in_round(%rip)\n call gen_0\n movl $0, in_round(%rip)\n"
	"mov %r15, instructions(%rip)\n"
	"each_register mov\n"
	".irp name, r15, r14, r13, r12, rbp, rbx\n pop %\\name\n .endr\n"
	"ret\n"
	"run_round_end = .\n"
	".size run_round, . - run_round");

static void on_alarm(int number, siginfo_t *info, void *context)
{
	(void)number, (void)info;
	greg_t *saved = ((ucontext_t *)context)->uc_mcontext.gregs;
	const char *pc = (const char *)saved[REG_RIP];
	// The kernel ignores this flag. But a context that was changed must be gone on from as the
	// handler saw it, which shows whether all of it was right.
	saved[REG_EFL] ^= changes_context ? ID_FLAG : 0;
	signals++;
	strays += in_round && !(pc >= generated_start && pc < generated_end) &&
		  !(pc >= (const char *)run_round && pc < run_round_end);
}

// Hashes the words and replaces them, so that no round starts from values that have decayed to 0.
static uint64_t stir(uint64_t hash, uint64_t *words, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		hash = (hash ^ words[i]) * 0x9e3779b97f4a7c15 + 1;
		words[i] = hash ^= hash >> 29;
	}
	return hash;
}

int main(int argc, char **argv)
{
	if (argc > 2) {
		changes_context = argc > 3;
		sigaction(SIGALRM,
			  &(struct sigaction){.sa_sigaction = on_alarm,
					      .sa_flags = SA_SIGINFO | SA_RESTART},
			  NULL);
		setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
	}
	uint64_t hash = 1;
	for (long round = argc > 1 ? strtol(argv[1], NULL, 10) : 1; round > 0; round--) {
		run_round();
		hash = stir(stir(hash, registers, 12), data, 32);
	}
	setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
	printf("hash %016" PRIx64 ", instructions %" PRIu64 ", signals outside the program %d\n",
	       hash, instructions, strays);
	fprintf(stderr, "signals %d\n", signals);
	return 0;
}
