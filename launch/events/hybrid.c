#include "launch/events/hybrid.h"

#include "analysis/selection.h"

// Only the counters of a kind of core have a list of CPUs.
static char *cpus_of(const char *pmu_directory, const char *pmu)
{
	g_autofree char *path = g_build_filename(pmu_directory, pmu, "cpus", NULL);
	char *cpus = NULL;
	return g_file_get_contents(path, &cpus, NULL, NULL) ? g_strstrip(cpus) : NULL;
}

char *hybrid_obstacle(const char *pmu_directory, const cpu_set_t *affinity)
{
	g_autoptr(GDir) pmus = g_dir_open(pmu_directory, 0, NULL);
	int kinds = 0;
	for (const char *pmu; pmus && (pmu = g_dir_read_name(pmus));) {
		g_autofree char *cpus = cpus_of(pmu_directory, pmu);
		kinds += cpus && *cpus;
	}
	if (kinds < 2)
		return NULL;
	// Intel's generic events go to the performance cores.
	g_autofree char *counted = cpus_of(pmu_directory, "cpu_core");
	g_autoptr(GArray) list = counted ? number_list_parse(counted, NULL) : NULL;
	for (int cpu = 0; list && cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, affinity) && !number_list_has(list, cpu))
			return g_steal_pointer(&counted);
	return list ? NULL : g_strdup("");
}
