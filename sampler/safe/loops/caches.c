#include "sampler/safe/loops/caches.h"

#include "sampler/safe/loops/replay_log.h"
#include "sampler/safe/system/text.h"

static const char *read_fact(unsigned cpu, unsigned cache, const char *name)
{
	static char text[256];
	char path[128] = "/sys/devices/system/cpu/cpu";
	text_append_number(path, sizeof path, cpu);
	text_append(path, sizeof path, "/cache/index");
	text_append_number(path, sizeof path, cache);
	text_append(path, sizeof path, name);
	sys_read_file(path, text, sizeof text);
	return text;
}

static uint64_t read_number(unsigned cpu, unsigned cache, const char *name)
{
	const char *text = read_fact(cpu, cache, name);
	return text_take_number(&text);
}

// Of a list such as "0-7,16-23".
static uint64_t count_cpus(const char *list)
{
	uint64_t count = 0;
	while (*list >= '0' && *list <= '9') {
		uint64_t first = text_take_number(&list);
		count += list[-1] == '-' ? text_take_number(&list) - first + 1 : 1;
	}
	return count;
}

void caches_log(void)
{
	const unsigned most_caches = 6;
	unsigned cpu = 0;
	sys(SYS_getcpu, &cpu);
	replay_log_pair(RAW_VECTORS, arch_vector_bits(), 0);
	for (unsigned cache = 0; cache < most_caches; cache++) {
		char type = *read_fact(cpu, cache, "/type");
		if (type != 'D' && type != 'U') // data, or unified
			continue;
		replay_log_begin(RAW_CACHE, NULL);
		replay_log_number(read_number(cpu, cache, "/level"));
		replay_log_number(read_number(cpu, cache, "/size"));
		replay_log_number(count_cpus(read_fact(cpu, cache, "/shared_cpu_list")));
		replay_log_end();
	}
}
