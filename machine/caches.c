#include "machine/caches.h"

#include "base/files.h"
#include "machine/kernels.h"

// Beyond the last cache even where the kernel does not tell of it, or a hypervisor understates it.
static const size_t LEAST_MEMORY = 256 << 20, LEAST_MEMORY_EACH = 32 << 20;

static int count_cpus(const char *hex_map)
{
	int count = 0;
	for (; *hex_map; hex_map++)
		count += __builtin_popcount(MAX(g_ascii_xdigit_value(*hex_map), 0));
	return count;
}

void caches_working_sets(const char *directory, int workers, size_t sizes[CACHE_LEVELS])
{
	size_t shares[CACHE_LEVELS] = {0}, before = 0;
	for (int index = 0;; index++) {
		g_autofree char *cache = g_strdup_printf("%s/index%d", directory, index);
		g_autofree char *type = file_text(cache, "type"),
				*number = file_text(cache, "level"),
				*kib = file_text(cache, "size"),
				*cpus = file_text(cache, "shared_cpu_map");
		if (!*type)
			break;
		guint64 level = g_ascii_strtoull(number, NULL, 10) - 1;
		if (level < IN_MEMORY && !g_str_has_prefix(type, "Instruction"))
			shares[level] = g_ascii_strtoull(kib, NULL, 10) * 1024 /
					CLAMP(count_cpus(cpus), 1, workers);
	}
	for (enum cache_level level = 0; level < IN_MEMORY; level++) {
		// As little as will do, since other programs use a shared cache too.
		size_t size = before ? MIN(shares[level] / 2, 4 * before) : shares[level] / 2;
		sizes[level] = 2 * size >= 3 * before ? size - size % BYTE_KERNEL_UNIT : 0;
		before = MAX(before, shares[level]);
	}
	sizes[IN_MEMORY] = MAX(4 * before, MAX(LEAST_MEMORY / workers, LEAST_MEMORY_EACH));
}
