#include "analysis/work_sharing.h"

// The counted run adds the program's stub of each call that it makes to a runtime.
static bool is_scheduled_dynamically(const struct profile *profile)
{
	for_each (const struct function, function, profile->tables[TABLE_FUNCTIONS]) {
		const char *name = function->name;
		if ((g_str_has_prefix(name, "GOMP_") || g_str_has_prefix(name, "__kmpc_")) &&
		    g_regex_match_simple("dynamic|guided|runtime|sections|task|dispatch", name,
					 G_REGEX_RAW, 0))
			return true;
	}
	return false;
}

// The threads of a process are together.
static bool is_whole_process(const struct profile *profile, const int *threads, guint count)
{
	int process = thread_at(profile, threads[0])->process, id = threads[0];
	while (id && thread_at(profile, id - 1)->process == process)
		id--;
	guint next = 0;
	for (; id < profile_count(profile, TABLE_THREADS) &&
	       thread_at(profile, id)->process == process;
	     id++)
		if (next < count && threads[next] == id)
			next++;
		else if (thread_at(profile, id)->in_teams)
			return false;
	return true;
}

bool work_fits_threads(const struct profile *profile, const int *threads, guint count)
{
	for (guint i = 0; run_of(profile)->counting && i < count; i++) {
		bool is_first = !i || thread_at(profile, threads[i - 1])->process !=
					      thread_at(profile, threads[i])->process;
		if (is_first && !is_whole_process(profile, threads + i, count - i))
			return !is_scheduled_dynamically(profile);
	}
	return true;
}
