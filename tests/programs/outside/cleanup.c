// Sleeps for a second, until a signal whose handler works for a while and ends the program.
#include "tests/programs/profile/spin.h"

#include <signal.h>
#include <unistd.h>

static void clean_up(int number)
{
	spin(0.2);
	_exit(number != SIGALRM);
}

static __attribute__((noinline)) void await_work(void)
{
	alarm(1);
	pause();
	_exit(1);
}

int main(void)
{
	signal(SIGALRM, clean_up);
	await_work();
}
