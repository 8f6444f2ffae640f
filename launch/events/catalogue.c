#include "launch/events/catalogue.h"

#include "base/arrays.h"
#include "base/error.h"
#include "report/text.h"

#include <dlfcn.h>
#include <perfmon/pfmlib_perf_event.h>
#include <string.h>

#define LIBRARY "libpfm.so.4"
#define PFM(name) ((__typeof__(pfm_##name) *)dlsym(library, "pfm_" #name))

static void *library;

// Loaded on first use: its tables take milliseconds to relocate, and most ranks need none of them.
static int start_library(void)
{
	library = library ? library : dlopen(LIBRARY, RTLD_NOW);
	return library ? PFM(initialize)() : PFM_ERR_NOINIT;
}

static int encode(const char *name, struct perf_event_attr *attributes)
{
	*attributes = (struct perf_event_attr){.size = sizeof *attributes};
	pfm_perf_encode_arg_t argument = {.attr = attributes, .size = sizeof argument};
	int status = start_library();
	return status ? status
		      : PFM(get_os_event_encoding)(name, PFM_PLM3, PFM_OS_PERF_EVENT, &argument);
}

static struct event_code code_of(const struct perf_event_attr *attributes)
{
	return (struct event_code){attributes->type, attributes->config, attributes->config1,
				   attributes->config2};
}

// Only user mode is counted: a signal from inside the kernel would break into the program's calls.
static bool needs_kernel(const struct perf_event_attr *attributes)
{
	enum {
		CGROUP_SWITCHES = 11
	}; // newer than some headers
	bool is_scheduling = attributes->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
			     attributes->config == CGROUP_SWITCHES ||
			     attributes->config == PERF_COUNT_SW_CPU_MIGRATIONS;
	return attributes->exclude_user || attributes->type == PERF_TYPE_TRACEPOINT ||
	       (attributes->type == PERF_TYPE_SOFTWARE && is_scheduling);
}

static bool is_core(pfm_pmu_t pmu, pfm_pmu_info_t *info)
{
	*info = (pfm_pmu_info_t){.size = sizeof *info};
	return !start_library() && !PFM(get_pmu_info)(pmu, info) && info->is_present &&
	       (info->type == PFM_PMU_TYPE_CORE || pmu == PFM_PMU_PERF_EVENT) &&
	       strcmp(info->name, "rapl") != 0;
}

const char *catalogue_cpu(void)
{
	pfm_pmu_info_t info;
	for (pfm_pmu_t pmu = PFM_PMU_NONE; pmu < PFM_PMU_MAX; pmu++)
		if (pmu != PFM_PMU_PERF_EVENT && pmu != PFM_PMU_PERF_EVENT_RAW &&
		    pmu != PFM_PMU_INTEL_X86_ARCH && is_core(pmu, &info))
			return info.name;
	return NULL;
}

struct entry {
	const char *name, *description;
};

// Takes over the name.
static void add_entry(GArray *entries, char *name, const char *description)
{
	g_array_append_vals(entries, &(struct entry){g_intern_string(name), description}, 1);
	g_free(name);
}

static void add_event(GArray *entries, int index, bool is_generic)
{
	pfm_event_info_t event = {.size = sizeof event};
	// The generic events are listed by their short names, which are perf's.
	if (PFM(get_event_info)(index, PFM_OS_PERF_EVENT, &event) ||
	    (is_generic && g_str_has_prefix(event.name, "PERF_COUNT_")))
		return;
	add_entry(entries, is_generic ? g_ascii_strdown(event.name, -1) : g_strdup(event.name),
		  is_generic ? "" : event.desc);
	for (int i = 0; !is_generic && i < event.nattrs; i++) {
		pfm_event_attr_info_t mask = {.size = sizeof mask};
		if (!PFM(get_event_attr_info)(index, i, PFM_OS_PERF_EVENT, &mask) &&
		    mask.type == PFM_ATTR_UMASK)
			add_entry(entries, g_strconcat(event.name, ":", mask.name, NULL),
				  mask.desc);
	}
}

static GArray *all_entries(void)
{
	GArray *entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
	pfm_pmu_info_t info;
	for (pfm_pmu_t pmu = PFM_PMU_NONE; pmu < PFM_PMU_MAX; pmu++)
		for (int index = is_core(pmu, &info) ? info.first_event : -1; index >= 0;
		     index = PFM(get_event_next)(index))
			add_event(entries, index, pmu == PFM_PMU_PERF_EVENT);
	return entries;
}

// Levenshtein's, in any letter case.
static size_t distance(const char *a, const char *b)
{
	size_t length = strlen(b);
	g_autofree size_t *row = g_new0(size_t, length + 1);
	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;
		for (size_t j = 1; j <= length; j++) {
			size_t replaced =
				diagonal + (g_ascii_tolower(*a) != g_ascii_tolower(b[j - 1]));
			diagonal = row[j];
			row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[length];
}

static const char *nearest_name(const char *name)
{
	g_autoptr(GArray) entries = all_entries();
	for (const char **group = (const char *[]){"cache", "branch", NULL}; *group; group++)
		add_entry(entries, g_strdup(*group), "");
	const char *nearest = NULL;
	size_t least = strlen(name) / 3 + 1;
	for_each (const struct entry, other, entries)
		if (distance(name, other->name) < least) {
			least = distance(name, other->name);
			nearest = other->name;
		}
	return nearest;
}

bool catalogue_encode(const char *name, struct event_code *code, GError **error)
{
	struct perf_event_attr attributes;
	int status = encode(name, &attributes);
	*code = code_of(&attributes);
	if (!library)
		return fail_with(error, "cannot use event '%s': " LIBRARY " is not installed",
				 name);
	if (!status)
		return !needs_kernel(&attributes) ||
		       fail_with(error,
				 "event '%s' happens in the kernel, and only the program's own "
				 "code is counted; "
				 "`sample-report --view states` shows its time in the kernel and "
				 "off the CPU",
				 name);
	const char *nearest = nearest_name(name);
	if (nearest && g_ascii_strcasecmp(nearest, name))
		return fail_with(error,
				 "unknown event '%s'; did you mean '%s'? --list-events lists them",
				 name, nearest);
	if (status == PFM_ERR_NOTFOUND)
		return fail_with(error,
				 "unknown event '%s'; --list-events lists those of this machine",
				 name);
	return fail_with(error,
			 "cannot use event '%s': %s; --list-events lists those of this machine",
			 name, PFM(strerror)(status));
}

void catalogue_print(FILE *out)
{
	g_autoptr(GArray) entries = all_entries();
	int absent = 0;
	for_each (const struct entry, entry, entries) {
		struct perf_event_attr attributes;
		if (encode(entry->name, &attributes) || needs_kernel(&attributes))
			continue;
		if (event_try(code_of(&attributes))) {
			absent++;
			continue;
		}
		g_autofree char *name = g_strdup_printf("%-40s ", entry->name),
				*description = text_printable(entry->description);
		text_row(out, name, description);
	}
	if (absent)
		text_paragraph(out, "",
			       "%d more names are known but cannot be sampled here; `sample-run "
			       "--check` says why.",
			       absent);
}
