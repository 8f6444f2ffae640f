#include "kernel.h"

#include <stdexcept>

KERNEL(in_destructor);
KERNEL(in_catch);
KERNEL(after_throw);

namespace
{

struct guard {
	~guard()
	{
		in_destructor(TRIPS);
	}
};

__attribute__((noinline)) void fall(int depth)
{
	guard on_the_way;
	if (!depth)
		throw std::runtime_error("bottom");
	if (depth > 0)
		fall(depth - 1);
	after_throw(TRIPS);
}

} // namespace

extern "C" void throw_and_catch()
{
	for (int i = 0; i < 100; i++)
		try {
			try {
				fall(4);
			} catch (...) {
				in_catch(TRIPS);
				throw;
			}
		} catch (const std::exception &) {
			in_catch(TRIPS);
		}
	EXPECT_CALLS(in_destructor, 500);
	EXPECT_CALLS(in_catch, 200);
	EXPECT_CALLS(after_throw, 0);
}
