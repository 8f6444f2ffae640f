#include "report/export/otf2/definitions.h"

#include "analysis/wording.h"
#include "profile/call_kinds.h"
#include "report/export/otf2/roles.h"
#include "report/text.h"

struct otf2_region {
	OTF2_StringRef name, file;
	uint32_t line;
	OTF2_RegionRole role;
	OTF2_Paradigm paradigm;
};

void definitions_init(struct definitions *definitions, const struct profile *profile,
		      struct communicators *communicators)
{
	*definitions = (struct definitions){
		profile,
		communicators,
		g_ptr_array_new_with_free_func(g_free),
		g_hash_table_new(g_str_hash, g_str_equal),
		g_array_new(FALSE, FALSE, sizeof(struct otf2_region)),
		.locations = g_array_new(FALSE, FALSE, sizeof(struct otf2_location))};
	for_each (const int, thread, communicators->ranks)
		g_array_append_vals(definitions->locations, &(struct otf2_location){*thread, 0}, 1);
	for_each (const int, thread, communicators->other_threads)
		g_array_append_vals(definitions->locations, &(struct otf2_location){*thread, 0}, 1);
}

void definitions_deinit(struct definitions *definitions)
{
	g_hash_table_unref(definitions->string_ids);
	g_ptr_array_unref(definitions->strings);
	g_array_unref(definitions->regions);
	g_array_unref(definitions->locations);
	interner_deinit(&definitions->region_ids);
}

OTF2_StringRef definitions_string(struct definitions *definitions, const char *text)
{
	g_autofree char *safe = text_printable(text);
	void *id;
	if (g_hash_table_lookup_extended(definitions->string_ids, safe, NULL, &id))
		return GPOINTER_TO_UINT(id);
	g_hash_table_insert(definitions->string_ids, safe,
			    GUINT_TO_POINTER(definitions->strings->len));
	g_ptr_array_add(definitions->strings, g_steal_pointer(&safe));
	return definitions->strings->len - 1;
}

static OTF2_RegionRef region_for(struct definitions *definitions, const char *name,
				 const char *file, int line, OTF2_RegionRole role,
				 OTF2_Paradigm paradigm)
{
	struct otf2_region region = {definitions_string(definitions, name), 0, line, role,
				     paradigm};
	region.file = definitions_string(definitions, file);
	int *id = INTERNED(&definitions->region_ids, region.name, region.file, region.line);
	if (*id == NONE)
		*id = (int)g_array_append_val(definitions->regions, region)->len - 1;
	return *id;
}

// As viewers expect, an MPI function is one region, and each construct is one of its own.
OTF2_RegionRef definitions_region(struct definitions *definitions, const struct span_label *label)
{
	enum time_kind kind = call_type_of(label->name).time;
	if (label->construct == NONE)
		return region_for(definitions, label->name, time_kinds[kind].heading, 0,
				  region_role(label),
				  kind == TIME_MPI ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_UNKNOWN);
	const struct frame *frame = label->frame;
	g_autofree char *place = frame ? frame_place(definitions->profile, frame) : NULL;
	g_autofree char *name = g_strjoin(" @", label->name, place, NULL);
	bool has_line = frame && frame->file != NONE;
	const char *file = has_line ? source_file_at(definitions->profile, frame->file)->path : "";
	return region_for(definitions, name, file, has_line ? frame->line : 0, region_role(label),
			  OTF2_PARADIGM_OPENMP);
}

OTF2_RegionRef definitions_program(struct definitions *definitions)
{
	return region_for(definitions, run_of(definitions->profile)->program, "", 0,
			  OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_USER);
}

// OTF2 wants the references of one kind to count up from 0, so each is given out as it is written.
struct writing {
	struct definitions *definitions;
	OTF2_GlobalDefWriter *writer;
	guint written_strings, nodes, groups;
	struct interner ids; // of the nodes and groups
};

// A definition may refer only to those before it.
static void write_new_strings(struct writing *writing)
{
	const GPtrArray *strings = writing->definitions->strings;
	for (; writing->written_strings < strings->len; writing->written_strings++)
		OTF2_GlobalDefWriter_WriteString(writing->writer, writing->written_strings,
						 strings->pdata[writing->written_strings]);
}

G_GNUC_PRINTF(2, 3) static OTF2_StringRef string(struct writing *writing, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	OTF2_StringRef id = definitions_string(writing->definitions, text);
	write_new_strings(writing);
	return id;
}

static OTF2_SystemTreeNodeRef node_of(struct writing *writing, const char *host)
{
	int *id = INTERNED(&writing->ids, (intptr_t)host);
	if (*id == NONE)
		OTF2_GlobalDefWriter_WriteSystemTreeNode(
			writing->writer, *id = (int)writing->nodes++, string(writing, "%s", host),
			string(writing, "node"), 0);
	return *id;
}

// All processes of a rank are one group.
static OTF2_LocationGroupRef group_of(struct writing *writing, const struct otf2_location *location)
{
	const struct profile *profile = writing->definitions->profile;
	int process_id = thread_at(profile, location->thread)->process;
	const struct process *process = process_at(profile, process_id);
	int *id = INTERNED(&writing->ids, process->rank, process->rank == NONE ? process_id : 0);
	if (*id == NONE)
		OTF2_GlobalDefWriter_WriteLocationGroup(
			writing->writer, *id = (int)writing->groups++,
			process->rank == NONE ? string(writing, "Process %d", process->pid)
					      : string(writing, "MPI Rank %d", process->rank),
			OTF2_LOCATION_GROUP_TYPE_PROCESS, node_of(writing, process->host),
			OTF2_UNDEFINED_LOCATION_GROUP);
	return *id;
}

static void write_locations(struct writing *writing)
{
	const struct definitions *definitions = writing->definitions;
	const struct otf2_location *locations = (void *)definitions->locations->data;
	OTF2_GlobalDefWriter_WriteSystemTreeNode(writing->writer, 0, string(writing, "job"),
						 string(writing, "machine"),
						 OTF2_UNDEFINED_SYSTEM_TREE_NODE);
	for_each (const struct otf2_location, location, definitions->locations)
		group_of(writing, location);
	for (guint i = 0; i < definitions->locations->len; i++)
		OTF2_GlobalDefWriter_WriteLocation(
			writing->writer, i,
			string(writing, "Thread %d",
			       thread_at(definitions->profile, locations[i].thread)->number),
			OTF2_LOCATION_TYPE_CPU_THREAD, locations[i].events,
			group_of(writing, &locations[i]));
	interner_deinit(&writing->ids);
}

// Events name their peers by world rank, which is also all that ViTE understands.
static void write_communicators(struct writing *writing)
{
	const struct communicators *communicators = writing->definitions->communicators;
	guint ranks = communicators->ranks->len;
	if (!communicators->all->len)
		return;
	g_autofree uint64_t *members = g_new(uint64_t, ranks + 1);
	for (guint i = 0; i < ranks; i++)
		members[i] = i;
	OTF2_GlobalDefWriter_WriteGroup(writing->writer, 0, string(writing, "MPI"),
					OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
					OTF2_GROUP_FLAG_NONE, ranks, members);
	for (guint id = 0; id < communicators->all->len; id++) {
		const GArray *own = communicators->all->pdata[id];
		for (guint i = 0; i < own->len; i++)
			members[i] = g_array_index(own, int, i);
		OTF2_StringRef name = string(writing, "Communicator %u", id);
		OTF2_GlobalDefWriter_WriteGroup(writing->writer, id + 1, name,
						OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
						OTF2_GROUP_FLAG_GLOBAL_MEMBERS, own->len, members);
		OTF2_GlobalDefWriter_WriteComm(writing->writer, id, name, id + 1,
					       OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
	}
}

void definitions_write(struct definitions *definitions, OTF2_GlobalDefWriter *writer)
{
	struct writing writing = {definitions, writer, .nodes = 1};
	OTF2_GlobalDefWriter_WriteClockProperties(writer, 1000000000, 0, definitions->end + 1,
						  OTF2_UNDEFINED_TIMESTAMP);
	OTF2_GlobalDefWriter_WriteAttribute(writer, ATTRIBUTE_SITE, string(&writing, "site"),
					    string(&writing, "Where the call was made"),
					    OTF2_TYPE_STRING);
	OTF2_GlobalDefWriter_WriteAttribute(writer, ATTRIBUTE_POLLS, string(&writing, "polls"),
					    string(&writing, "Calls that found nothing"),
					    OTF2_TYPE_UINT64);
	OTF2_GlobalDefWriter_WriteAttribute(
		writer, ATTRIBUTE_IN_POLLS, string(&writing, "ns in polls"),
		string(&writing, "The time inside those calls"), OTF2_TYPE_UINT64);
	write_locations(&writing);
	OTF2_StringRef nothing = string(&writing, "%s", "");
	for (guint id = 0; id < definitions->regions->len; id++) {
		const struct otf2_region *region =
			&g_array_index(definitions->regions, struct otf2_region, id);
		OTF2_GlobalDefWriter_WriteRegion(writer, id, region->name, region->name, nothing,
						 region->role, region->paradigm,
						 OTF2_REGION_FLAG_NONE, region->file, region->line,
						 region->line);
	}
	write_communicators(&writing);
}
