// A user's own OMPT tool, which only says that it was started.
#include <stdio.h>

static int initialize(void)
{
	puts("the tool runs");
	return 1;
}

static void finalize(void)
{
}

void *ompt_start_tool(void)
{
	static void *tool[] = {initialize, finalize, NULL};
	return tool;
}
