#include "launch/events/hybrid.h"

#include "base/files.h"
#include "base/number_list.h"

char *hybrid_obstacle(const char *pmu_directory, const cpu_set_t *affinity)
{
	g_autoptr(GDir) pmus = g_dir_open(pmu_directory, 0, NULL);
	int kinds = 0;
	for (const char *pmu; pmus && (pmu = g_dir_read_name(pmus));) {
		g_autofree char *name = g_build_filename(pmu, "cpus", NULL),
				*cpus = file_text(pmu_directory, name);
		kinds += *cpus != '\0'; // only the counters of a kind of core have a list of CPUs
	}
	if (kinds < 2)
		return NULL;
	// Intel's generic events go to the performance cores.
	g_autofree char *counted = file_text(pmu_directory, "cpu_core/cpus");
	g_autoptr(GArray) list = number_list_parse(counted, NULL);
	for (int cpu = 0; list && cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, affinity) && !number_list_has(list, cpu))
			return g_steal_pointer(&counted);
	return list ? NULL : g_strdup("");
}
