#include "machine/ranks.h"

#include "base/error.h"
#include "format/launchers.h"
#include "launch/installation.h"
#include "launch/rank_form.h"

#include <dlfcn.h>
#include <signal.h>

static char *library_path(const char *family)
{
	g_autofree char *prefix = installation_prefix(g_get_prgname(), NULL);
	return g_strdup_printf("%s/" LIBRARY_FOLDER "/libsample-machine-%s.so",
			       prefix ? prefix : "", family);
}

// srun starts either, and is taken to speak PMI to MPICH and PMIx to Open MPI.
static const char *launchers_family(void)
{
	if (g_getenv("OMPI_COMM_WORLD_RANK"))
		return "openmpi";
	g_autofree char *open_mpi = library_path("openmpi");
	return g_getenv("PMI_RANK") || g_getenv("PALS_RANKID") ||
			       !g_file_test(open_mpi, G_FILE_TEST_EXISTS)
		       ? "mpich"
		       : "openmpi";
}

bool ranks_can_use(const char *family)
{
	g_autofree char *path = library_path(family ? family : launchers_family());
	return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool ranks_init(struct ranks *ranks, const char *family, GError **error)
{
	*ranks = (struct ranks){0};
	g_auto(RankForm) form = {0};
	if (!rank_form_detect(&form) || !g_strcmp0(rank_variables_find().size, "1"))
		return true;
	family = family ? family : launchers_family();
	g_autofree char *path = library_path(family);
	// Open MPI's components look for its symbols in the global scope.
	void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
	ranks->link = library ? dlsym(library, LINK_SYMBOL) : NULL;
	if (!ranks->link)
		return fail_with(
			error,
			"cannot use %s (%s); rebuild sample-run with MPICC set to its mpicc, "
			"or run without a launcher",
			family, dlerror());
	ranks->link->start(&ranks->place);
	if (ranks->place.sizes[GROUP_WORLD] > 1)
		return true;
	ranks_deinit(ranks);
	return fail_with(error,
			 "with %s each process is a job of its own, so the launcher belongs to "
			 "another MPI; name that with --mpi",
			 family);
}

// Before MPI_Init, Hydra ends a job only for a signal. One that comes while it is still starting
// the job can make it drop the error message.
void ranks_give_up(void)
{
	if (!g_getenv("PMI_FD") && !g_getenv("PMI_PORT"))
		return;
	g_usleep(G_USEC_PER_SEC / 2);
	raise(SIGTERM);
}

void ranks_deinit(struct ranks *ranks)
{
	if (ranks->link)
		ranks->link->stop();
	ranks->link = NULL;
}

struct team ranks_team(const struct ranks *ranks)
{
	const struct link *link = ranks->link;
	if (!link)
		return (struct team){.size = 1};
	return (struct team){ranks->place.rank, ranks->place.sizes[GROUP_WORLD],
			     link->send,        link->receive,
			     link->stop,        false};
}

static void most_of_group(const struct workers *workers, double values[], int count)
{
	const struct ranks *ranks = workers->data;
	ranks->link->most(workers->group, values, count);
}

struct workers ranks_workers(const struct ranks *ranks, enum group group)
{
	if (!ranks->link)
		return (struct workers){.size = 1};
	return (struct workers){ranks->place.sizes[group], group == GROUP_HOST, most_of_group,
				(void *)ranks, group};
}
