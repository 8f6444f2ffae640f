// A C++ plug-in for a C program.
#include <pthread.h>
#include <semaphore.h>
#include <stdexcept>
#include <string>
#include <unistd.h>

extern "C" {
sem_t ready;
int destroyed;
}

namespace
{
struct guard {
	~guard()
	{
		destroyed++;
	}
};

void dawdle()
{
	for (int i = 0; i < 1000000; i++)
		__asm__ volatile("");
}

void leave(const std::string &way)
{
	guard counted;
	sem_post(&ready);
	dawdle();
	if (way == "exit")
		pthread_exit(nullptr);
	if (way == "throw")
		throw std::runtime_error(way);
	while (way == "sleep")
		sleep(100);
	for (;; dawdle())
		pthread_testcancel();
}
} // namespace

extern "C" void *leave_through_destructor(void *way)
{
	try {
		leave(static_cast<const char *>(way));
	} catch (const std::runtime_error &) {
		return way;
	}
	return nullptr;
}

extern "C" void throw_and_catch()
{
	try {
		throw std::runtime_error("expected");
	} catch (const std::runtime_error &) {
		return;
	}
}
