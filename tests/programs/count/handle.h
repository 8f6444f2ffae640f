// Sets a signal's handler, and checks that the program reads back its own.
#pragma once

#include "../harm/cases.h"

static inline void handle(int number, void (*handler)(int, siginfo_t *, void *))
{
	struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO}, back;
	REQUIRE(!sigaction(number, &action, NULL) && !sigaction(number, NULL, &back));
	REQUIRE(back.sa_sigaction == handler);
}
